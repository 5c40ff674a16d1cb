//===- Compile.h - From Julia IR to GPU code in one call --------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_JULIACOMPILER_COMPILE_H
#define LLVM_JULIACOMPILER_COMPILE_H

#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Transforms/Julia/Device.h"

namespace llvm::julia {

enum class OutputKind : uint8_t {
  /// What the GPU's driver or linker takes: PTX, or else an object.
  Native,
  Assembly,
  /// The module that the code generator would get, as text.
  IR,
  Bitcode,
};

struct CompileOptions {
  /// By default the triple follows from the processor, or is the module's.
  std::string Triple;
  std::string Processor;
  std::string Features;

  /// Its level is also the code generator's.
  DeviceOptions Device;
  /// The most threads in a block, for the kernels without such a bound, or 0.
  unsigned MaxThreads = 0;
  /// Whether any multiplication may be fused with an addition.
  bool FuseMultiplyAdd = false;

  /// Passes to run in place of the device pipeline, as text. These need no
  /// target machine unless one of them, or the output, does.
  std::optional<std::string> Pipeline;
  /// For the Julia passes of Pipeline; see withDefaultFacts.
  std::optional<FactsFile> DefaultFacts;

  OutputKind Output = OutputKind::Native;

  /// Receives the warnings. By default they are printed.
  DiagnosticHandler::DiagnosticHandlerTy OnWarning = nullptr;
  void *OnWarningContext = nullptr;
  /// Looks at the module after the passes, unless they fail.
  std::function<void(const Module &)> OnLowered;
};

/// Reads \p Input as readModule does, lowers it and generates code. It works in
/// a context of its own and under catchFatalErrors, so threads may call it at
/// once. The first call registers the GPU targets.
Expected<std::unique_ptr<MemoryBuffer>> compile(MemoryBufferRef Input,
                                                const CompileOptions &Opts);

} // namespace llvm::julia

#endif // LLVM_JULIACOMPILER_COMPILE_H
