//===- ModuleBindings.cpp - C API: marking and optimizing -----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm-c/Transforms/Julia.h"
#include "llvm/IR/Module.h"
#include "llvm/JuliaCompiler/Errors.h"
#include "llvm/JuliaCompiler/Input.h"
#include "llvm/JuliaCompiler/Marking.h"
#include "llvm/JuliaCompiler/PassRunner.h"
#include "llvm/Passes/JuliaPipelines.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

LLVMErrorRef LLVMJuliaParseIR(LLVMContextRef C, LLVMMemoryBufferRef Input,
                              LLVMModuleRef *OutM) {
  InputModule Read;
  if (Error E = collectErrors(*unwrap(C), [&] {
        return readModule(*unwrap(Input), *unwrap(C)).moveInto(Read);
      }))
    return wrap(std::move(E));
  // The module would lose this clue.
  if (std::optional<Version> Writer = getVersionOfProducer(Read.Producer);
      Writer && !isMarked(*Read.M))
    cantFail(markModule(*Read.M, *Writer));
  *OutM = wrap(Read.M.release());
  return LLVMErrorSuccess;
}

LLVMErrorRef LLVMJuliaMarkModule(LLVMModuleRef M, const char *Version) {
  Expected<julia::Version> Julia = julia::Version::parse(Version);
  return wrap(Julia ? markModule(*unwrap(M), *Julia) : Julia.takeError());
}

LLVMErrorRef LLVMJuliaMarkKernel(LLVMValueRef Fn) {
  auto *F = dyn_cast_if_present<Function>(unwrap(Fn));
  return wrap(F ? markKernel(*F)
                : createStringError("a kernel must be a function"));
}

LLVMErrorRef LLVMJuliaSetRuntimeFact(LLVMModuleRef M, const char *Name,
                                     const char *Value) {
  std::optional<Fact> F = findFact(Name);
  if (!F)
    return wrap(
        createStringError("unknown runtime fact '" + Twine(Name) + "'"));
  Expected<FactValue> Parsed = parseFact(*F, Value);
  if (!Parsed)
    return wrap(Parsed.takeError());
  setFact(*unwrap(M), *F, *Parsed);
  return LLVMErrorSuccess;
}

LLVMErrorRef LLVMJuliaSetRuntimeFacts(LLVMModuleRef M, const char *JSON,
                                      size_t Length) {
  Expected<FactsFile> File = FactsFile::parse(StringRef(JSON, Length));
  return wrap(File ? setFacts(*unwrap(M), *File) : File.takeError());
}

LLVMErrorRef LLVMJuliaOptimize(LLVMModuleRef M, LLVMTargetMachineRef TM,
                               const char *Options) {
  Expected<PipelineOptions> Opts = PipelineOptions::parse(Options);
  if (!Opts)
    return wrap(Opts.takeError());
  return wrap(
      optimize(*unwrap(M), reinterpret_cast<TargetMachine *>(TM), *Opts));
}
