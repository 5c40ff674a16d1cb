//===- SPIRVJuliaGlobals.cpp - Variables for SPIR-V -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// In an initializer, the back end writes only one form of address correctly: a
/// variable, plus an offset in bytes, cast to another address space. It takes
/// the offset for an index, so the variable must be an array of bytes. It also
/// gives all pointers in an array the type of one, so a variable that holds
/// addresses must be a struct.
///
//===----------------------------------------------------------------------===//

#include "SPIRVJulia.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Julia/Utils/GlobalBytes.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::PatternMatch;

/// A limit of SPIR-V.
static constexpr unsigned MaxStructMembers = 16383;

using GlobalSet = SmallSetVector<GlobalVariable *, 8>;

namespace {
struct Address {
  GlobalVariable *Base;
  APInt Offset;
  Type *PointerTy;
};
} // namespace

/// Where \p C, a pointer or an integer of that size, points to.
static std::optional<Address> getAddress(Constant *C, const DataLayout &DL) {
  APInt Offset(64, 0);
  Value *V = C;
  if (C->getType()->isIntegerTy(64)) {
    for (const APInt *Step;
         isa<AddOperator>(V) &&
         match(cast<User>(V)->getOperand(1), m_APInt(Step));) {
      Offset += *Step;
      V = cast<User>(V)->getOperand(0);
    }
    match(V, m_PtrToInt(m_Value(V)));
  }
  Type *Ty = V->getType();
  if (!Ty->isPointerTy())
    return std::nullopt;
  auto *Base = dyn_cast<GlobalVariable>(V->stripAndAccumulateConstantOffsets(
      DL, Offset, /*AllowNonInbounds=*/true));
  if (!Base)
    return std::nullopt;
  return Address{Base, Offset, Ty};
}

/// A constant with the bytes of \p C, in which each address is a pointer of the
/// form above, and each other expression a number. Adds the variables that it
/// points into to \p Entered.
static Constant *simplify(Constant *C, const DataLayout &DL,
                          GlobalSet &Entered) {
  LLVMContext &Ctx = C->getContext();
  if (isa<ConstantArray, ConstantStruct>(C)) {
    SmallVector<Constant *> Parts;
    for (Value *Part : C->operand_values())
      Parts.push_back(simplify(cast<Constant>(Part), DL, Entered));
    if (equal(Parts, C->operand_values()))
      return C;
    auto *Struct = dyn_cast<StructType>(C->getType());
    return ConstantStruct::getAnon(Ctx, Parts, Struct && Struct->isPacked());
  }
  if (std::optional<Address> To = getAddress(C, DL)) {
    if (!To->Offset.isZero())
      Entered.insert(To->Base);
    return ConstantExpr::getPointerCast(
        ConstantExpr::getGetElementPtr(Type::getInt8Ty(Ctx), To->Base,
                                       ConstantInt::get(Ctx, To->Offset)),
        To->PointerTy);
  }
  C = ConstantFoldConstant(C, DL);
  if (!isa<ConstantExpr>(C) || !C->getType()->isPointerTy())
    return C;
  APInt Offset(64, 0);
  Value *Base = C->stripAndAccumulateConstantOffsets(DL, Offset,
                                                     /*AllowNonInbounds=*/true);
  if (const APInt *Number; match(Base, m_IntToPtr(m_APInt(Number))))
    return ConstantInt::get(Ctx, Number->zextOrTrunc(64) + Offset);
  return isa<ConstantPointerNull>(Base) ? ConstantInt::get(Ctx, Offset) : C;
}

static bool hasContents(const GlobalVariable &GV) {
  return GV.hasInitializer() && !GV.hasAppendingLinkage();
}

static bool holdsAddress(const GlobalVariable &GV) {
  return hasContents(GV) && GV.getInitializer()->needsRelocation();
}

void spirv::simplifyGlobals(Module &M) {
  GlobalSet Retyped;
  for (GlobalVariable &GV : M.globals()) {
    Type *Ty = GV.getValueType();
    if (hasContents(GV))
      GV.replaceInitializer(
          simplify(GV.getInitializer(), M.getDataLayout(), Retyped));
    if (Ty != GV.getValueType() || hasNoLayout(Ty) || holdsAddress(GV))
      Retyped.insert(&GV);
  }
  for (GlobalVariable *GV : Retyped)
    retypeAsBytes(*GV);
}

void spirv::guardGlobals(CodeGenModule &CM) {
  constexpr StringLiteral Hint = "store that address in the kernel";
  GlobalSet Entered;
  // The addresses in a variable that lead to others, and the reverse.
  MapVector<GlobalVariable *, unsigned> Pending;
  DenseMap<GlobalVariable *, SmallVector<GlobalVariable *, 1>> Holders;
  SmallVector<GlobalVariable *> Ends;
  for (GlobalVariable &GV : make_filter_range(CM.M.globals(), holdsAddress)) {
    bool IsWritable = true;
    for (Value *Part : GV.getInitializer()->operand_values()) {
      if (isa<ConstantData>(Part))
        continue;
      std::optional<Address> To =
          getAddress(cast<Constant>(Part), GV.getDataLayout());
      IsWritable &= To && (To->Base->getAddressSpace() != ConstantAddrSpace ||
                           To->Base->getType() == To->PointerTy);
      if (!To || !holdsAddress(*To->Base))
        continue;
      if (!To->Offset.isZero())
        Entered.insert(To->Base);
      ++Pending[&GV];
      Holders[To->Base].push_back(&GV);
    }
    if (!Pending.contains(&GV))
      Ends.push_back(&GV);
    if (!IsWritable)
      CM.refuse(GV,
                "its initial value has a pointer to a function, a generic "
                "pointer to constant memory, or arithmetic on addresses",
                "compute the value in the kernel");
    if (GV.getInitializer()->getNumOperands() > MaxStructMembers)
      CM.refuse(GV, "its initial value has too many addresses",
                "store offsets in it instead");
  }
  for (const GlobalVariable *GV : Entered)
    CM.refuse(*GV,
              "it holds addresses, and an initial value points into its middle",
              Hint);

  // The type of a pointer includes that of the variable, so it would be
  // infinite in a cycle.
  while (!Ends.empty())
    for (GlobalVariable *Holder : Holders.lookup(Ends.pop_back_val()))
      if (!--Pending[Holder])
        Ends.push_back(Holder);
  for (auto [GV, Count] : Pending)
    if (Count)
      CM.refuse(*GV, "its initial value leads to a cycle of addresses", Hint);
}
