//===- NoNativeTarget.h - libLLVMGPU has no CPU target ----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Comes before each further source. The library leaves out the host's target
/// even if LLVM has it, so InitializeNativeTarget and its like must fail.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TOOLS_LLVM_GPU_SHLIB_NONATIVETARGET_H
#define LLVM_TOOLS_LLVM_GPU_SHLIB_NONATIVETARGET_H

#include "llvm/Config/llvm-config.h"

#undef LLVM_NATIVE_ASMPARSER
#undef LLVM_NATIVE_ASMPRINTER
#undef LLVM_NATIVE_DISASSEMBLER
#undef LLVM_NATIVE_TARGET
#undef LLVM_NATIVE_TARGETMCA

#endif // LLVM_TOOLS_LLVM_GPU_SHLIB_NONATIVETARGET_H
