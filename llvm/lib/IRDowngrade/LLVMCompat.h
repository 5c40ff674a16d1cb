//===- LLVMCompat.h - Differences between LLVM versions ---------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The only file of the library that may test LLVM's version.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_IRDOWNGRADE_LLVMCOMPAT_H
#define LLVM_LIB_IRDOWNGRADE_LLVMCOMPAT_H

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Attributes.h"

namespace llvm::downgrade {

/// Whether \p A says that a pointer is not captured in any way.
inline bool isNoCapture(Attribute A) {
#if LLVM_VERSION_MAJOR >= 21
  return A.hasAttribute(Attribute::Captures) &&
         capturesNothing(A.getCaptureInfo());
#else
  return A.hasAttribute(Attribute::NoCapture);
#endif
}

/// Whether llvm.masked.* have an operand for the alignment, after the address.
inline constexpr bool MaskedAccessHasAlignmentOperand = LLVM_VERSION_MAJOR < 22;

} // namespace llvm::downgrade

#endif // LLVM_LIB_IRDOWNGRADE_LLVMCOMPAT_H
