//===- CompileBindings.cpp - C API: compiling in one call -----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm-c/Transforms/Julia.h"
#include "llvm/IR/Module.h"
#include "llvm/JuliaCompiler/Compile.h"
#include "llvm/JuliaCompiler/Errors.h"
#include "llvm/Passes/JuliaPipelines.h"
#include "llvm/Support/CBindingWrapping.h"
#include "llvm/Support/ErrorHandling.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
/// The setters cannot fail, so the device's options are put together last.
struct PendingOptions {
  CompileOptions Settled;
  unsigned Output = LLVMJuliaOutputNative;
  std::string PassOptions;
  std::vector<std::string> Kernels;
  std::vector<std::unique_ptr<MemoryBuffer>> Libraries;
};
} // namespace

namespace llvm {
DEFINE_SIMPLE_CONVERSION_FUNCTIONS(PendingOptions, LLVMJuliaCompileOptionsRef)
} // namespace llvm

static_assert(LLVMJuliaOutputBitcode == static_cast<int>(OutputKind::Bitcode),
              "the two enumerations are in the same order");

LLVMJuliaCompileOptionsRef LLVMJuliaCreateCompileOptions() {
  return wrap(new PendingOptions);
}

void LLVMJuliaDisposeCompileOptions(LLVMJuliaCompileOptionsRef Options) {
  delete unwrap(Options);
}

void LLVMJuliaCompileOptionsSetTarget(LLVMJuliaCompileOptionsRef Options,
                                      const char *Triple, const char *Processor,
                                      const char *Features) {
  CompileOptions &Opts = unwrap(Options)->Settled;
  Opts.Triple = StringRef(Triple);
  Opts.Processor = StringRef(Processor);
  Opts.Features = StringRef(Features);
}

void LLVMJuliaCompileOptionsSetPassOptions(LLVMJuliaCompileOptionsRef Options,
                                           const char *PassOptions) {
  unwrap(Options)->PassOptions = StringRef(PassOptions);
}

void LLVMJuliaCompileOptionsAddKernel(LLVMJuliaCompileOptionsRef Options,
                                      const char *Name) {
  unwrap(Options)->Kernels.emplace_back(StringRef(Name));
}

void LLVMJuliaCompileOptionsAddLibrary(LLVMJuliaCompileOptionsRef Options,
                                       LLVMMemoryBufferRef Library) {
  const MemoryBuffer &Given = *unwrap(Library);
  unwrap(Options)->Libraries.push_back(MemoryBuffer::getMemBufferCopy(
      Given.getBuffer(), Given.getBufferIdentifier()));
}

void LLVMJuliaCompileOptionsSetMaxThreads(LLVMJuliaCompileOptionsRef Options,
                                          unsigned MaxThreads) {
  unwrap(Options)->Settled.MaxThreads = MaxThreads;
}

void LLVMJuliaCompileOptionsSetFuseMultiplyAdd(
    LLVMJuliaCompileOptionsRef Options, LLVMBool Fuse) {
  unwrap(Options)->Settled.FuseMultiplyAdd = Fuse;
}

void LLVMJuliaCompileOptionsSetOutput(LLVMJuliaCompileOptionsRef Options,
                                      LLVMJuliaOutputKind Kind) {
  unwrap(Options)->Output = Kind;
}

void LLVMJuliaCompileOptionsSetPipeline(LLVMJuliaCompileOptionsRef Options,
                                        const char *Passes) {
  unwrap(Options)->Settled.Pipeline =
      Passes ? std::optional<std::string>(Passes) : std::nullopt;
}

LLVMErrorRef
LLVMJuliaCompileOptionsSetDefaultFacts(LLVMJuliaCompileOptionsRef Options,
                                       const char *JSON, size_t Length) {
  return wrap(FactsFile::parse(StringRef(JSON, Length))
                  .moveInto(unwrap(Options)->Settled.DefaultFacts));
}

void LLVMJuliaCompileOptionsSetDiagnosticHandler(
    LLVMJuliaCompileOptionsRef Options, LLVMDiagnosticHandler Handler,
    void *DiagnosticContext) {
  CompileOptions &Opts = unwrap(Options)->Settled;
  // As in LLVMContextSetDiagnosticHandler.
  Opts.OnWarning =
      reinterpret_cast<DiagnosticHandler::DiagnosticHandlerTy>(Handler);
  Opts.OnWarningContext = DiagnosticContext;
}

void LLVMJuliaCompileOptionsSetModuleHandler(LLVMJuliaCompileOptionsRef Options,
                                             LLVMJuliaModuleHandler Handler,
                                             void *Context) {
  unwrap(Options)->Settled.OnLowered = [Handler, Context](const Module &M) {
    if (Handler)
      Handler(wrap(&M), Context);
  };
}

static Expected<CompileOptions> settle(const PendingOptions &Pending) {
  CompileOptions Opts = Pending.Settled;
  if (Pending.Output > LLVMJuliaOutputBitcode)
    return createStringError("unknown kind of output");
  Opts.Output = static_cast<OutputKind>(Pending.Output);
  if (Error E = parseDeviceOptions("julia-device", Pending.PassOptions)
                    .moveInto(Opts.Device))
    return std::move(E);
  append_range(Opts.Device.Kernels, Pending.Kernels);
  for (const std::unique_ptr<MemoryBuffer> &Library : Pending.Libraries)
    Opts.Device.Libraries.push_back({"", MemoryBuffer::getMemBuffer(*Library)});
  return Opts;
}

LLVMErrorRef LLVMJuliaCompile(LLVMMemoryBufferRef Input,
                              LLVMJuliaCompileOptionsRef Options,
                              LLVMMemoryBufferRef *Output) {
  Expected<CompileOptions> Opts = settle(*unwrap(Options));
  if (!Opts)
    return wrap(Opts.takeError());
  Expected<std::unique_ptr<MemoryBuffer>> Code = compile(*unwrap(Input), *Opts);
  if (!Code)
    return wrap(Code.takeError());
  *Output = wrap(Code->release());
  return LLVMErrorSuccess;
}

void LLVMJuliaInstallFatalErrorHandler(LLVMFatalErrorHandler Fallback) {
  remove_fatal_error_handler();
  install_fatal_error_handler(recoverFromFatalError,
                              reinterpret_cast<void *>(Fallback));
}
