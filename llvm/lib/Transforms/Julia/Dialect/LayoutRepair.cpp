//===- LayoutRepair.cpp - Keep Julia's field offsets ----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/LayoutRepair.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"

using namespace llvm;
using namespace llvm::julia;

LayoutRepair::LayoutRepair(const DataLayout &Target, Align Other,
                           std::function<bool()> HasOther)
    : ExplicitLayout(DataLayout(Target.getStringRepresentation() +
                                "-i128:" + std::to_string(8 * Other.value())),
                     Target),
      HasOther(std::move(HasOther)) {}

/// Root placement finds references by the type of their memory.
bool LayoutRepair::needsFields(Type *Ty) { return containsSpecialPointer(Ty); }
