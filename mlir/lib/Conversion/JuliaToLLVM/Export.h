//===- Export.h - From the LLVM dialect to Julia's IR -----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef MLIR_LIB_CONVERSION_JULIATOLLVM_EXPORT_H
#define MLIR_LIB_CONVERSION_JULIATOLLVM_EXPORT_H

#include "mlir/IR/Operation.h"
#include "llvm/IR/Module.h"

namespace mlir::julia {

/// Translates `module`, a module or a `gpu.module`, and leaves it as it is.
/// Returns null after an error.
std::unique_ptr<llvm::Module> exportModule(Operation *module,
                                           llvm::LLVMContext &context);

/// Puts back what the import into MLIR has dropped from Julia's IR.
void restoreAnnotations(llvm::Module &module);

/// The function that was in `!julia.kernel` before the import, if that shows.
llvm::Function *findCapturedKernel(llvm::Module &module);

} // namespace mlir::julia

#endif // MLIR_LIB_CONVERSION_JULIATOLLVM_EXPORT_H
