//===- Attributes.h - Attributes as the reader spells them ------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Each function returns a list in which a space precedes every attribute.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_IRDOWNGRADE_ATTRIBUTES_H
#define LLVM_LIB_IRDOWNGRADE_ATTRIBUTES_H

#include "Downgrade.h"

namespace llvm::downgrade {

/// For a parameter, an argument or a result.
std::string spellValueAttributes(Downgrade &D, AttributeSet Attrs);
std::string spellFunctionAttributes(Downgrade &D, const Function &F);
std::string spellCallAttributes(Downgrade &D, const CallBase &Call);
std::string spellCallingConv(Downgrade &D, CallingConv::ID Convention);

} // namespace llvm::downgrade

#endif // LLVM_LIB_IRDOWNGRADE_ATTRIBUTES_H
