//===- AddressSpaces.cpp - Julia's address spaces -------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/SmallVector.h"

using namespace llvm;
using namespace llvm::julia;

static bool containsLeaf(Type *Ty, bool (*Matches)(const Type *)) {
  if (!Ty->isAggregateType())
    return Matches(Ty->getScalarType());
  SmallVector<Type *, 8> Worklist = {Ty};
  SmallPtrSet<Type *, 8> Seen;
  while (!Worklist.empty()) {
    for (Type *Element : Worklist.pop_back_val()->subtypes()) {
      if (Matches(Element->getScalarType()))
        return true;
      if (Element->isAggregateType() && Seen.insert(Element).second)
        Worklist.push_back(Element);
    }
  }
  return false;
}

bool julia::containsTrackedPointer(Type *Ty) {
  return containsLeaf(Ty, isTrackedPointer);
}

bool julia::containsSpecialPointer(Type *Ty) {
  return containsLeaf(Ty, isSpecialPointer);
}
