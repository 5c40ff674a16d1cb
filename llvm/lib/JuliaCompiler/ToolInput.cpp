//===- ToolInput.cpp - Read Julia IR for llc ------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TargetChoice.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/JuliaCompiler/Input.h"
#include "llvm/Passes/JuliaPipelines.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Julia/Intrinsics.h"
#include "llvm/Transforms/Julia/PrintedIR.h"

using namespace llvm;
using namespace llvm::julia;

/// Bitcode has its symbols and the strings of its metadata as plain text too.
static bool showsSignsOfJulia(StringRef Contents) {
  static constexpr StringLiteral Signs[] = {
      "@julia_", "@\"julia_",     "@japi1_",       "jfptr_",
      "jtbaa",   "julia.version", "julia.get_pgc", "julia.gpu."};
  // LLVM's own reader takes no UTF-16 at all.
  return hasUTF16ByteOrderMark({Contents.data(), Contents.size()}) ||
         any_of(Signs, [&](StringRef Sign) { return Contents.contains(Sign); });
}

static Error checkForCodeGen(const Module &M, const Triple &Target,
                             StringRef OwnLayout) {
  if (getDeviceFlags().Selection == DeviceSelection::Off)
    return Error::success();
  if (isDeviceTriple(Target)) {
    if (Error E = checkIsRaw(M))
      return E;
    return checkIsUnoptimized(M, OwnLayout);
  }
  for (const Function &F : M)
    if (!F.use_empty() && classifyName(F) != IntrinsicKind::None)
      return createStringError(
          M.getModuleIdentifier() + ": there is no code for " + F.getName() +
          " on " + (Target.str().empty() ? "this CPU" : Target.str()) +
          "\n  hint: name a GPU, as with -mcpu=sm_90 or -mcpu=gfx90a, or lower "
          "the module with jlopt first");
  return Error::success();
}

static Expected<std::unique_ptr<Module>>
readJuliaInput(MemoryBufferRef Buffer, LLVMContext &Ctx,
               const ParserCallbacks &Callbacks, StringRef NamedTriple,
               bool ForCodeGen) {
  Triple Target(Triple::normalize(NamedTriple));
  if (std::string Name = codegen::getMArch(); !Name.empty())
    Target.setArch(Triple::getArchTypeForLLVMName(Name));
  bool IsNamed = !NamedTriple.empty() || !codegen::getMArch().empty();

  std::string OwnLayout;
  auto ChooseLayout = [&](StringRef OwnTriple,
                          StringRef Layout) -> std::optional<std::string> {
    OwnLayout = Layout.str();
    if (!IsNamed)
      Target = getTripleFor(codegen::getMCPU(), Triple(OwnTriple));
    if (!Callbacks.DataLayout)
      return std::nullopt;
    return (*Callbacks.DataLayout)(IsNamed ? OwnTriple : Target.str(), Layout);
  };
  Expected<InputModule> Input = readModule(Buffer, Ctx, ChooseLayout);
  if (!Input)
    return Input.takeError();
  if (!IsNamed)
    Input->M->setTargetTriple(asTripleArgument(Target));
  if (Error E = ForCodeGen ? checkForCodeGen(*Input->M, Target, OwnLayout)
                           : Error::success())
    return std::move(E);
  return std::move(Input->M);
}

std::unique_ptr<Module>
julia::readToolInput(StringRef Path, SMDiagnostic &Problem, LLVMContext &Ctx,
                     ParserCallbacks Callbacks, StringRef NamedTriple,
                     bool ForCodeGen) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> File =
      MemoryBuffer::getFileOrSTDIN(Path);
  if (!File) {
    Problem =
        SMDiagnostic(Path, SourceMgr::DK_Error,
                     "Could not open input file: " + File.getError().message());
    return nullptr;
  }
  if (!showsSignsOfJulia((*File)->getBuffer()))
    return parseIR(**File, Problem, Ctx, std::move(Callbacks));
  std::unique_ptr<Module> M;
  if (Error E = readJuliaInput(**File, Ctx, Callbacks, NamedTriple, ForCodeGen)
                    .moveInto(M))
    Problem = SMDiagnostic("", SourceMgr::DK_Error, toString(std::move(E)));
  return M;
}
