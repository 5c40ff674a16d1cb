//===- SPIRVJuliaGlobals.cpp - Variables for SPIR-V -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A variable becomes an array of bytes if SPIR-V lacks its type. So does one
/// that an initializer points into, because there the back end takes the offset
/// in bytes for an index.
///
//===----------------------------------------------------------------------===//

#include "SPIRVJulia.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Utils/GlobalBytes.h"

using namespace llvm;
using namespace llvm::julia;

using GlobalSet = SmallSetVector<GlobalVariable *, 8>;

/// Folds the expressions in \p C, such as the ptrtoint of inttoptr that the
/// back end cannot write. Adds what they point into to \p Entered.
static Constant *fold(Constant *C, const DataLayout &DL, GlobalSet &Entered) {
  if (isa<ConstantArray, ConstantStruct>(C)) {
    SmallVector<Constant *> Parts;
    for (Value *Part : C->operand_values())
      Parts.push_back(fold(cast<Constant>(Part), DL, Entered));
    if (auto *Struct = dyn_cast<StructType>(C->getType()))
      return ConstantStruct::get(Struct, Parts);
    return ConstantArray::get(cast<ArrayType>(C->getType()), Parts);
  }
  C = ConstantFoldConstant(C, DL);
  GlobalValue *Base = nullptr;
  APInt Offset;
  if (IsConstantOffsetFromGlobal(C->stripPointerCasts(), Base, Offset, DL) &&
      isa<GlobalVariable>(Base) && !Offset.isZero())
    Entered.insert(cast<GlobalVariable>(Base));
  return C;
}

static bool holdsAddress(const GlobalVariable &GV) {
  return GV.hasInitializer() && GV.getInitializer()->needsRelocation();
}

void spirv::simplifyGlobals(Module &M) {
  GlobalSet Retyped;
  for (GlobalVariable &GV : M.globals()) {
    if (GV.hasInitializer())
      GV.setInitializer(fold(GV.getInitializer(), M.getDataLayout(), Retyped));
    if (hasNoLayout(GV.getValueType()))
      Retyped.insert(&GV);
  }
  for (GlobalVariable *GV : Retyped)
    if (!holdsAddress(*GV))
      retypeAsBytes(*GV);
}

SmallVector<GlobalVariable *> spirv::findUnaddressable(Module &M) {
  GlobalSet Entered;
  for (GlobalVariable &GV : M.globals())
    if (GV.hasInitializer())
      fold(GV.getInitializer(), M.getDataLayout(), Entered);
  Entered.remove_if([](GlobalVariable *GV) { return !holdsAddress(*GV); });
  return SmallVector<GlobalVariable *>(Entered.getArrayRef());
}
