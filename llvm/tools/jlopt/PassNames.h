//===- PassNames.h - Julia's names for the passes ---------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TOOLS_JLOPT_PASSNAMES_H
#define LLVM_TOOLS_JLOPT_PASSNAMES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include <string>

namespace llvm::jlopt {

/// Replaces each pass name in \p Pipeline with what \p Rename returns for it.
/// Options, which are inside <...>, stay as they are.
std::string renamePasses(StringRef Pipeline,
                         function_ref<std::string(StringRef)> Rename);

/// \p Pipeline with a jl- name for each of Julia's.
std::string translateJuliaNames(StringRef Pipeline);

/// Whether \p Pipeline names a single pass that Julia has too.
bool hasPassOfJulia(StringRef Pipeline);

/// Whether the first pass of \p Pipeline is Julia's FinalLowerGC.
bool startsWithFinalLowerGC(StringRef Pipeline);

/// The flags that ran a pass in the legacy pass manager of Julia 1.10.
SmallVector<StringLiteral> getLegacyFlags();

/// The pipeline that the legacy flags \p Names stand for.
std::string getLegacyPipeline(ArrayRef<StringRef> Names);

} // namespace llvm::jlopt

#endif // LLVM_TOOLS_JLOPT_PASSNAMES_H
