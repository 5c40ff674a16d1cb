//===- RuntimeLoweringTest.cpp - Errors of the lowerings ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// opt stops at the first error. These tests go on, to see the IR that an error
/// leaves behind and how often it is reported.
///
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/RuntimeLowering.h"
#include "RunPass.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Verifier.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr StringLiteral Declarations = R"(
  declare ptr @julia.get_pgcstack()
  declare ptr @julia.get_pgcstack_or_new()
  declare ptr @julia.new_gc_frame(i32)
  declare void @julia.push_gc_frame(ptr, i32)
  declare ptr addrspace(10) @julia.gc_alloc_bytes(ptr, i64, i64)
  declare void @julia.object_write_barrier(ptr addrspace(10), ptr addrspace(10))
  declare i32 @julia.except_enter(ptr)
  declare void @ijl_pop_handler(ptr, i32)
  declare i32 @julia.cancellation_point()
  declare {i32, i32} @julia.atomicmodify.any(ptr, ptr, i8, i8, ...)
  declare void @use(ptr)
)";

/// \p Body in a function that returns void.
static std::string function(const Twine &Body, const Twine &Name = "f") {
  return ("define void @" + Name +
          "(ptr %p, i32 %n, i1 %c, ptr addrspace(10) %x) personality ptr @use "
          "{" +
          Body + "\nret void }\n")
      .str();
}

/// \p Body after a call of the getter.
static std::string withStack(const Twine &Body, const Twine &Name = "f") {
  return function("%s = call ptr @julia.get_pgcstack()\n" + Body, Name);
}

namespace {
enum Leaves { Unchanged, Valid };
} // namespace

/// Expects that \p PassT reports one error, with all of \p Fragments.
template <typename PassT>
static void expectError(StringRef Options, const std::string &IR,
                        ArrayRef<StringRef> Fragments,
                        Leaves After = Unchanged) {
  SCOPED_TRACE(IR);
  bool IsComplete = StringRef(IR).contains("declare ");
  TestModule M(IR + (IsComplete ? "" : Declarations.str()));
  ASSERT_FALSE(verifyModule(*M, &errs()));
  std::string Before = printModule(*M);

  PassT Pass(cantFail(PassOptions::parse("test", Options, Options)));
  if constexpr (is_one_of<PassT, FinalLowerGCPass, LowerPTLSPass>::value)
    runPass(*M, std::move(Pass));
  else
    runPass(*M, createModuleToFunctionPassAdaptor(std::move(Pass)));

  ASSERT_EQ(M.Diagnostics.size(), 1u);
  std::string Message;
  raw_string_ostream OS(Message);
  DiagnosticPrinterRawOStream Printer(OS);
  M.Diagnostics.front().print(Printer);
  for (StringRef Fragment : Fragments)
    EXPECT_TRUE(StringRef(Message).contains(Fragment)) << Message;
  if (After == Unchanged)
    EXPECT_EQ(printModule(*M), Before);
}

TEST(RuntimeLowering, FinalLowerGCErrors) {
  auto Expect = [](const std::string &IR, ArrayRef<StringRef> Fragments) {
    expectError<FinalLowerGCPass>("julia=1.14", IR, Fragments);
  };
  std::string Good = withStack("call ptr @julia.new_gc_frame(i32 1)", "good");
  Expect(Good + "define void @ijl_gc_big_alloc() { ret void }",
         {"ijl_gc_big_alloc", "'ptr addrspace(10) (ptr, i64, i64)'",
          "not 'void ()'"});
  std::string Queue = "define void @julia.queue_gc_root(ptr) { ret void }";
  StringRef Mismatch =
      "must have the type 'void (ptr addrspace(10))', not 'void (ptr)'";
  Expect(Good + Queue + withStack("call void @julia.queue_gc_root(ptr %p)"),
         Mismatch);
  Expect(Good + Queue +
             withStack("call void @julia.object_write_barrier("
                       "ptr addrspace(10) %x, ptr addrspace(10) %x)"),
         Mismatch);
  Expect(withStack("call ptr @julia.new_gc_frame(i32 %n)"),
         {"must be a constant integer", "@julia.new_gc_frame(i32 %n)"});
  Expect(withStack("call void @julia.push_gc_frame(ptr %p, i32 %n)"),
         {"must be a constant integer"});
  Expect(withStack("call ptr @julia.new_gc_frame(i32 -1)"),
         {"this many roots"});
  Expect(function("call void @julia.push_gc_frame(ptr %p, i32 1)\n"
                  "call ptr @julia.get_pgcstack()"),
         {"before the GC stack is fetched"});
  std::string Alloc = "call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, ";
  Expect(withStack(Alloc + "i64 8)"), {"must pass its type"});
  Expect(withStack(Alloc + "i64 8, i64 0)"), {"tls-gc-pools=VALUE"});
  Expect("target datalayout = \"p:32:32\"" + withStack(Alloc + "i64 8, i64 0)"),
         {"only for 64-bit"});
}

TEST(RuntimeLowering, HandlerErrors) {
  auto Expect = [](StringRef Leave, ArrayRef<StringRef> Fragments) {
    expectError<LowerExcHandlersPass>(
        "julia=1.11",
        function("call i32 @julia.except_enter(ptr %p)\n"
                 "call void @ijl_pop_handler(" +
                 Leave + ")"),
        Fragments);
  };
  Expect("ptr %p, i32 %n", {"not a constant", "function f", "i32 %n)"});
  Expect("ptr %p, i32 2", {"exceeds the current depth of 1"});
  Expect("ptr %p, i32 -1", {"exceeds the current depth of 1"});
  Expect("i32 1", {"cannot take 1 arguments"});
  expectError<LowerExcHandlersPass>(
      "julia=1.12", function("call i32 @julia.except_enter(ptr %p)"),
      {"must have the type '{ i32, ptr } (ptr)'"});
}

TEST(RuntimeLowering, MissingFactIsReportedOnce) {
  std::string IR;
  for (unsigned I = 0; I != 100; ++I)
    IR += function("call i32 @julia.except_enter(ptr %p)", "f" + Twine(I));
  expectError<LowerExcHandlersPass>("julia=1.11;handler-size=8;handler-align=8",
                                    IR, {"function f0", "setjmp=VALUE"});
}

TEST(RuntimeLowering, PTLSErrors) {
  auto Expect = [](const std::string &IR, ArrayRef<StringRef> Fragments,
                   StringRef Options = "julia=1.12;imaging") {
    expectError<LowerPTLSPass>(Options, IR, Fragments);
  };
  Expect("declare void @f()", {"tls-getters"}, "julia=1.13;tls-getters");
  Expect("declare i64 @julia.get_pgcstack()", {"returns a pointer"});
  Expect("@g = global ptr @julia.get_pgcstack",
         {"julia.get_pgcstack may only be the callee", "@g = "});
  Expect(function("call ptr @julia.get_pgcstack(ptr @julia.get_pgcstack)"),
         {"may only be the callee"});
  Expect(
      function("invoke ptr @julia.get_pgcstack() to label %a unwind label %b "
               "b: landingpad i8 cleanup unreachable a:"),
      {"may only be the callee", "invoke"});
  for (StringRef Found :
       {"global i64 0", "external global i32",
        "external thread_local global i64", "external addrspace(1) global i64"})
    Expect("@jl_tls_offset = " + Found.str(), {"of type 'i64'", Found});

  std::string Adopt = "%s = call ptr @julia.get_pgcstack_or_new()\n"
                      "call void @use(ptr %s)\n";
  Expect("@ijl_autoinit_and_adopt_thread = global i8 0\n" + function(Adopt),
         {"ijl_autoinit_and_adopt_thread must be a function", "_or_new"});
  Expect(function("%s = call ptr addrspace(1) @julia.get_pgcstack_or_new()\n"
                  "load i8, ptr addrspace(1) %s"),
         {"another type than its declaration"});
  Expect(
      function("br i1 %c, label %a, label %b a: " + Adopt + "br label %b b:"),
      {"does not dominate every return", "function f"});
  Expect(function(Adopt + "musttail call void @f(ptr %p, i32 %n, i1 %c, "
                          "ptr addrspace(10) %x)"),
         {"a call that must come last"});

  auto On = [](StringRef Triple) {
    return ("target triple = \"" + Triple + "\"").str() +
           withStack("call void @use(ptr %s)");
  };
  Expect(On("powerpc64le-unknown-linux"),
         {"'powerpc64le-unknown-linux'", "tls-offset=-1", "tls-elf-support=no",
          "tls-getters"},
         "julia=1.12;tls-offset=-8");
  Expect(On("riscv64"), {"thread pointer"}, "julia=1.11;tls-offset=-8");
  Expect(On("thumbv7"), {"thread pointer"}, "julia=1.12;tls-offset=-8");
  // No table has the facts of a process.
  Expect(On("x86_64-linux-gnu"), {"tls-offset=VALUE"}, "julia=1.12.5");
}

TEST(RuntimeLowering, CancellationErrors) {
  auto Expect = [](const std::string &IR, ArrayRef<StringRef> Fragments) {
    expectError<CancellationLoweringPass>(
        "julia=1.15;task-gcstack=8;task-ptls=16;task-eh=24", IR, Fragments);
  };
  std::string Point = "call i32 @julia.cancellation_point()\n";
  std::string Getter = "call ptr @julia.get_pgcstack()\n";
  Expect(function("br label %a a: " + Getter + Point),
         {"needs a GC stack", "function f", "@julia.cancellation_point()"});
  Expect(function(Point + "call ptr @julia.get_pgcstack_or_new()\n"),
         {"before the GC stack is fetched"});
  Expect(withStack("invoke i32 @julia.cancellation_point() to label %a unwind "
                   "label %b b: landingpad i8 cleanup unreachable a:"),
         {"cannot lower an invoke"});
  Expect(withStack(Point), {"task-reset-ctx=VALUE"});
}

TEST(RuntimeLowering, AtomicModifyErrors) {
  auto Expect = [](StringRef Ty, StringRef Args, StringRef Fragment,
                   Leaves After = Unchanged) {
    std::string IR = R"(
      define i32 @square(i32 %x) { %y = mul i32 %x, %x
                                   ret i32 %y }
      define float @same(float %x) { ret float %x }
      define float @sum(float %x) { %y = fadd float %x, 1.0
                                    ret float %y }
      define void @nullary() { ret void })";
    IR += ("define void @f(ptr %p, i8 %n) strictfp { call {" + Ty + ", " + Ty +
           "} @julia.atomicmodify.any(ptr %p, " + Args + ") ret void }")
              .str();
    expectError<ExpandAtomicModifyPass>(
        "julia=1.13", IR, {Fragment, "function f", "@julia.atomicmodify.any("},
        After);
  };
  Expect("i32", "ptr %p, i8 7, i8 1", "is not a function");
  Expect("i32", "ptr @nullary, i8 7, i8 1", "with a parameter");
  Expect("i32", "ptr @square, i8 %n, i8 1", "must be a constant");
  Expect("i32", "ptr @square, i8 7, i8 %n", "must be a constant");
  Expect("i32", "ptr @square, i8 3, i8 1", "the ordering 3 is invalid");
  Expect("i32", "ptr @square, i8 7, i8 9", "scope 9 does not exist");
  Expect("<2 x i8>", "ptr @square, i8 7, i8 1", "'<2 x i8>' is not a scalar");
  Expect("i24", "ptr @square, i8 7, i8 1", "'i24' is not a power of two");
  Expect("i32", "ptr @square, i8 7, i8 1, i8 0", "does not fit");
  Expect("i32", "ptr @square, i8 7, i8 1", "needs an align attribute");
  Expect("float", "ptr @same, i8 7, i8 1", "not the type 'float'", Valid);
  Expect("float", "ptr @sum, i8 7, i8 1", "matches no atomicrmw", Valid);
}

TEST(RuntimeLowering, FactsFileRoundTrip) {
  StringRef Text = R"({
  "format": 1,
  "julia": "1.12.5",
  "task-gcstack": 152,
  "setjmp": "__sigsetjmp",
  "tls-elf-support": true,
  "tls-offset": -8,
  "pgcstack-getter": "0xffffffffffffff00"
}
)";
  std::string Written;
  raw_string_ostream OS(Written);
  cantFail(FactsFile::parse(Text)).write(OS);
  EXPECT_EQ(Written, Text);
}
