//===- Input.cpp - Reading IR as people save it ---------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// LLVM's readers end with UpgradeDebugInfo, which aborts on a module that does
/// not verify. So both are stopped short of it until the module is verified.
///
//===----------------------------------------------------------------------===//

#include "llvm/JuliaCompiler/Input.h"
#include "SavedText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/AsmParser/LLParser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Julia/Device.h"
#include "llvm/Transforms/Julia/PrintedIR.h"

using namespace llvm;
using namespace llvm::julia;

static Error refuse(const Twine &Message, const Twine &Hint) {
  return createStringError(Message + "\n  hint: " + Hint);
}

Error julia::verifyInput(Module &M) {
  Triple Own = getTriple(M);
  if (isDeviceTriple(Own))
    M.setTargetTriple(asTripleArgument(Triple()));
  auto Verify = [&]() -> Error {
    std::string Findings;
    raw_string_ostream OS(Findings);
    bool BrokenDebugInfo = false;
    if (verifyModule(M, &OS, &BrokenDebugInfo))
      return createStringError(M.getModuleIdentifier() +
                               ": the input module is broken\n" +
                               StringRef(Findings).rtrim());
    if (M.getMaterializer())
      return M.materializeAll();
    if (BrokenDebugInfo ||
        getDebugMetadataVersionFromModule(M) != DEBUG_METADATA_VERSION)
      UpgradeDebugInfo(M);
    return Error::success();
  };
  Error Result = Verify();
  M.setTargetTriple(asTripleArgument(Own));
  return Result;
}

static Expected<InputModule>
readText(MemoryBufferRef Buffer, LLVMContext &Ctx,
         const DataLayoutCallbackFuncTy &ChooseLayout) {
  StringRef Name = Buffer.getBufferIdentifier();
  Expected<std::string> Text = cleanText(Buffer.getBuffer());
  if (!Text)
    return createStringError(Name + ": " + toString(Text.takeError()));
  if (StringRef(*Text).trim().empty())
    return refuse(Name + ": the input is empty",
                  "see whether the command that wrote it failed; code_llvm "
                  "takes the stream to write to as its first argument");
  if (isLoneFunction(*Text))
    return refuse(Name + ": this is one function without its module",
                  CodeLLVMHint);

  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(*Text, Name), SMLoc());
  SMDiagnostic Problem;
  auto M = std::make_unique<Module>(Name, Ctx);
  if (!LLParser(*Text, Sources, Problem, M.get(), /*Index=*/nullptr, Ctx)
           .Run(/*UpgradeDebugInfo=*/false, ChooseLayout))
    return InputModule{std::move(M), ""};
  std::string Message;
  raw_string_ostream OS(Message);
  Problem.print(/*ProgName=*/nullptr, OS, /*ShowColors=*/false);
  // The line that is quoted may be binary.
  StringRef Printed = StringRef(Message).rtrim();
  if (StringRef(*Text).contains('\0'))
    Printed = Printed.split('\n').first;
  const char *At = Problem.getLoc().getPointer();
  return refuse(Printed, explainSyntaxError(*Text, At ? At - Text->data() : 0,
                                            Problem.getMessage()));
}

/// Leaves the last step of reading to verifyInput.
static Expected<InputModule>
readBitcode(MemoryBufferRef Buffer, LLVMContext &Ctx,
            const DataLayoutCallbackFuncTy &ChooseLayout) {
  InputModule Input;
  consumeError(getBitcodeProducerString(Buffer).moveInto(Input.Producer));
  auto Read = [&]() -> Error {
    if (Error E = getLazyBitcodeModule(
                      Buffer, Ctx, /*ShouldLazyLoadMetadata=*/false,
                      /*IsImporting=*/false, ParserCallbacks(ChooseLayout))
                      .moveInto(Input.M))
      return E;
    for (Function &F : *Input.M)
      if (Error E = F.materialize())
        return E;
    return Input.M->materializeMetadata();
  };
  Error Failure = Read();
  if (!Failure)
    return std::move(Input);

  StringRef Writer = Input.Producer;
  unsigned Major = 0;
  bool IsNewer = Writer.consume_front("LLVM") &&
                 !Writer.consumeInteger(10, Major) &&
                 Major > LLVM_VERSION_MAJOR;
  return refuse(Buffer.getBufferIdentifier() + ": cannot read the bitcode: " +
                    toString(std::move(Failure)),
                IsNewer ? "it is from LLVM " + utostr(Major) +
                              ", which is newer than this LLVM " +
                              LLVM_VERSION_STRING
                              "; use a build for an LLVM at least as new"
                        : "it is truncated or damaged; write or copy it "
                          "again, in binary mode");
}

Expected<InputModule> julia::readModule(MemoryBufferRef Buffer,
                                        LLVMContext &Ctx) {
  return readModule(Buffer, Ctx,
                    [](StringRef, StringRef) { return std::nullopt; });
}

Expected<InputModule>
julia::readModule(MemoryBufferRef Buffer, LLVMContext &Ctx,
                  const DataLayoutCallbackFuncTy &ChooseLayout) {
  ArrayRef<uint8_t> Bytes = arrayRefFromStringRef(Buffer.getBuffer());
  Expected<InputModule> Input =
      Bytes.size() >= 4 && isBitcode(Bytes.begin(), Bytes.end())
          ? readBitcode(Buffer, Ctx, ChooseLayout)
          : readText(Buffer, Ctx, ChooseLayout);
  if (Input)
    if (Error E = verifyInput(*Input->M))
      return std::move(E);
  return Input;
}

Expected<InputModule> julia::readModuleFile(StringRef Path, LLVMContext &Ctx) {
  // An empty file is an accident, but this one is meant.
  if (Path == "/dev/null")
    return InputModule{std::make_unique<Module>(Path, Ctx), ""};
  ErrorOr<std::unique_ptr<MemoryBuffer>> File =
      MemoryBuffer::getFileOrSTDIN(Path);
  if (!File)
    return createStringError(
        Path + ": Could not open input file: " + File.getError().message());
  return readModule(**File, Ctx);
}

static SmallVector<StringRef> getPassNames(StringRef Pipeline) {
  SmallVector<StringRef> Names;
  SplitString(Pipeline, Names, ",()");
  for (StringRef &Name : Names)
    Name = Name.split('<').first;
  return Names;
}

static bool isWholePipeline(StringRef Name) {
  return Name == "julia" || Name == "julia-device";
}

bool julia::hasJuliaPasses(StringRef Pipeline) {
  return any_of(getPassNames(Pipeline), [](StringRef Name) {
    return isWholePipeline(Name) || Name.starts_with("jl-");
  });
}

Error julia::checkNeedsNoTarget(StringRef Pipeline) {
  // The pass builder gives these its target machine, and does not tell.
  static constexpr StringLiteral CodeGenPasses[] = {
      "atomic-expand",
      "codegenprepare",
      "complex-deinterleaving",
      "dwarf-eh-prepare",
      "expand-ir-insts",
      "expand-large-div-rem",
      "expand-large-fp-convert",
      "expand-memcmp",
      "free-machine-function",
      "global-merge",
      "indirectbr-expand",
      "interleaved-access",
      "interleaved-load-combine",
      "machine-function",
      "pre-isel-intrinsic-lowering",
      "safe-stack",
      "select-optimize",
      "sjlj-eh-prepare",
      "stack-protector",
      "typepromotion"};
  for (StringRef Name : getPassNames(Pipeline))
    if (is_contained(CodeGenPasses, Name))
      return createStringError("the pass " + Name + " needs a target");
  return Error::success();
}

Error julia::checkFitsPipeline(const Module &M, StringRef Pipeline) {
  if (Error E = hasJuliaPasses(Pipeline) ? checkIsRaw(M) : Error::success())
    return E;
  return any_of(getPassNames(Pipeline), isWholePipeline)
             ? checkIsUnoptimized(M, M.getDataLayoutStr())
             : Error::success();
}
