//===- ParserFuzzer.cpp - Fuzz what the passes parse ----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The first byte of an input chooses the parser. What a parser accepts must
/// read back the same once it has been printed.
///
//===----------------------------------------------------------------------===//

#include "Harness.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Constants.h"
#include "llvm/Passes/JuliaPipelines.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

template <typename ParseT, typename PrintT>
static void roundTrip(StringRef Text, ParseT Parse, PrintT Print) {
  auto First = expectedToOptional(Parse(Text));
  if (!First)
    return;
  std::string Printed = Print(*First);
  auto Second = Parse(Printed);
  if (!Second)
    fuzz::fail("cannot read back '" + Printed +
               "': " + toString(Second.takeError()));
  if (Print(*Second) != Printed)
    fuzz::fail("'" + Printed + "' reads back as '" + Print(*Second) + "'");
}

static void fuzzOptions(StringRef Text) {
  static constexpr StringLiteral OfAnyPass =
#define JULIA_PASS(KIND, NAME, CLASS, PARAMS) PARAMS
#include "llvm/Passes/JuliaPassRegistry.def"
      ;
  auto Print = [](const auto &Opts) { return join(Opts.getItems(), ";"); };
  roundTrip(
      Text, [](StringRef T) { return PassOptions::parse("", T, OfAnyPass); },
      Print);
  roundTrip(Text, PipelineOptions::parse, Print);
  roundTrip(Text, [](StringRef T) { return parseDeviceOptions("", T); }, Print);
}

static void fuzzVersion(StringRef Text) {
  getVersionOfProducer(Text);
  roundTrip(Text, Version::parse, [](Version V) {
    if (ReleaseSet::of(V).empty())
      fuzz::fail("no release for " + V.str());
    return V.str();
  });
}

static void fuzzFacts(StringRef Text) {
  roundTrip(Text, FactsFile::parse, [](const FactsFile &File) {
    std::string Printed;
    raw_string_ostream OS(Printed);
    File.write(OS);
    return Printed;
  });
}

/// Reads metadata in a notation that any text fits: words, and tuples of them
/// in parentheses. A word is "null", "@f", a number with an optional width such
/// as "7:64", or else a string.
static Metadata *readMetadata(StringRef &Text, Module &M, unsigned Depth = 0) {
  LLVMContext &Ctx = M.getContext();
  Text = Text.ltrim(' ');
  if (Depth < 8 && Text.consume_front("(")) {
    SmallVector<Metadata *> Items;
    while (!Text.empty() && !Text.consume_front(")"))
      Items.push_back(readMetadata(Text, M, Depth + 1));
    return MDTuple::get(Ctx, Items);
  }
  StringRef Word = Text.take_front(Text.find_first_of(" )"));
  Text = Text.drop_front(Word.size()).ltrim(' ');
  if (Word == "null")
    return nullptr;
  if (Word == "@f")
    return ConstantAsMetadata::get(M.getFunction("f"));
  auto [Digits, Bits] = Word.split(':');
  APInt Number;
  if (Digits.getAsInteger(10, Number))
    return MDString::get(Ctx, Word);
  uint8_t Width = 0;
  if (Bits.getAsInteger(10, Width) || Width == 0)
    Width = 32;
  return ConstantAsMetadata::get(
      ConstantInt::get(Ctx, Number.zextOrTrunc(Width)));
}

/// Needs a runtime fact of each kind.
static constexpr StringLiteral UsesRuntime = R"(
declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare void @julia.write_barrier(ptr addrspace(10), ...)
declare {i32, ptr} @julia.except_enter(ptr)
define void @f(ptr addrspace(10) %t) {
  %s = call ptr @julia.get_pgcstack()
  call {i32, ptr} @julia.except_enter(ptr %s)
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %s, i64 8, ptr addrspace(10) %t)
  call void @f(ptr addrspace(10) %o) ["gc-transition"()]
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %t, ptr addrspace(10) %o)
  ret void
})";

static constexpr StringLiteral Image = R"(
@jl_fvars = global [1 x ptr] [ptr @f]
@jl_gvars = global [0 x ptr] zeroinitializer
@jl_fvar_idxs = constant [1 x i32] [i32 0]
@jl_gvar_idxs = constant [0 x i32] zeroinitializer
define void @f() {
  call void @g(<2 x half> zeroinitializer)
  ret void
}
define void @g(<2 x half> %x) {
  fneg fast <2 x half> %x
  ret void
})";

/// Each line of \p Text is a name and its metadata. "clones" sets the attribute
/// julia.mv.clones, and any other name a module flag that starts with \p
/// Prefix.
static void fuzzFlags(StringRef Text, StringRef IR, StringRef Prefix,
                      StringRef Passes) {
  LLVMContext Ctx;
  SMDiagnostic Error;
  std::unique_ptr<Module> M = parseAssemblyString(IR, Error, Ctx);
  for (StringRef Line : split(Text, '\n')) {
    auto [Name, Value] = Line.split(' ');
    if (Name == "clones")
      M->getFunctionList().back().addFnAttr("julia.mv.clones", Value);
    else if (Name == "version")
      M->setModuleFlag(Module::Error, VersionFlag, readMetadata(Value, *M));
    else if (Metadata *MD = readMetadata(Value, *M))
      M->setModuleFlag(Module::Error, (Prefix + Name).str(), MD);
  }
  if (fuzz::isValid(*M))
    fuzz::runPasses(*M, "cpu", Passes);
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  if (Size == 0)
    return -1;
  StringRef Text = toStringRef(ArrayRef(Data, Size).drop_front());
  switch (Data[0]) {
  case 'o':
    fuzzOptions(Text);
    return 0;
  case 'v':
    fuzzVersion(Text);
    return 0;
  case 'f':
    fuzzFacts(Text);
    return 0;
  case 's':
    fuzzFlags(Text, Image, "julia.mv.", "jl-multiversioning");
    return 0;
  case 'm':
    fuzzFlags(Text, UsesRuntime, "julia.",
              "function(jl-lower-exc-handlers,jl-late-lower-gc-frame,"
              "jl-final-lower-gc),jl-lower-ptls");
    return 0;
  default:
    return -1;
  }
}
