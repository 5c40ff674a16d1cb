//===- Peephole.cpp - Cheaper forms of indices and comparisons ------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Rewrites that pay on a GPU. InstCombine would undo them, so they come last.
///
/// Julia counts threads from 1 and takes the 1 off again for an address:
///
///   %t = add nuw i32 %tid, 1             %wide = zext i32 %tid to i64
///   %wide = zext i32 %t to i64      ->   %k = add i64 %start, %wide
///   %i = add i64 %start, %wide           %i = add i64 %k, 1
///   %k = add i64 %i, -1
///
/// InstCombine moves the first constant into the narrowest type, where it never
/// meets the second. A short kernel then spends more instructions on its 64-bit
/// indices than on its work. So the constant is moved outward, until it cancels
/// or becomes the offset of an access.
///
//===----------------------------------------------------------------------===//

#include "Copies.h"
#include "MergeThrows.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::PatternMatch;

namespace {
/// Rest + Offset. A constant has no rest.
struct Sum {
  Value *Rest;
  APInt Offset;
  /// Whether the addition is free of unsigned overflow.
  bool Exact;
};

class PositionRewriter {
public:
  /// Returns what replaces \p I, or null. Its operands must have been visited.
  Value *visit(Instruction &I);

private:
  Sum split(Value *V) const;
  Value *join(IRBuilderBase &B, const Sum &S);
  Value *visitAdd(IRBuilderBase &B, BinaryOperator &Add);
  Value *visitCompare(IRBuilderBase &B, ICmpInst &Compare);
  Value *visitAddress(IRBuilderBase &B, GetElementPtrInst &Column);

  /// The values that add a constant to something made of a thread's position.
  DenseMap<Value *, Sum> Positions;
};
} // namespace

Sum PositionRewriter::split(Value *V) const {
  if (auto It = Positions.find(V); It != Positions.end())
    return It->second;
  if (auto *C = dyn_cast<ConstantInt>(V))
    return {nullptr, C->getValue(), true};
  return {V, APInt(V->getType()->getIntegerBitWidth(), 0), true};
}

Value *PositionRewriter::join(IRBuilderBase &B, const Sum &S) {
  if (S.Offset.isZero())
    return S.Rest;
  Value *Result = B.CreateAdd(S.Rest, B.getInt(S.Offset), "", S.Exact);
  Positions.try_emplace(Result, S);
  return Result;
}

Value *PositionRewriter::visitAdd(IRBuilderBase &B, BinaryOperator &Add) {
  Value *Left = Add.getOperand(0);
  Value *Right = Add.getOperand(1);
  bool Exact = Add.hasNoUnsignedWrap();
  if (auto *Query = dyn_cast<IntrinsicInst>(Left);
      Query && Query->arg_empty() && isa<ConstantInt>(Right))
    Positions.try_emplace(&Add, Sum{Left, split(Right).Offset, Exact});
  if (!Positions.contains(Left) && !Positions.contains(Right))
    return nullptr;

  Sum L = split(Left);
  Sum R = split(Right);
  Exact &= L.Exact && R.Exact;
  Value *Rest = L.Rest ? L.Rest : R.Rest;
  if (L.Rest && R.Rest)
    Rest = B.CreateAdd(L.Rest, R.Rest, "", Exact);
  return join(B, {Rest, L.Offset + R.Offset, Exact});
}

/// `1 < i` and `i <= length(x)` need no addition.
Value *PositionRewriter::visitCompare(IRBuilderBase &B, ICmpInst &Compare) {
  Value *Position = Compare.getOperand(0);
  Value *Limit = Compare.getOperand(1);
  CmpInst::Predicate Pred = Compare.getPredicate();
  if (!Positions.contains(Position)) {
    std::swap(Position, Limit);
    Pred = Compare.getSwappedPredicate();
  }
  auto It = Positions.find(Position);
  if (It == Positions.end())
    return nullptr;
  const Sum &S = It->second;
  if (auto *C = dyn_cast<ConstantInt>(Limit);
      C && S.Exact && !CmpInst::isSigned(Pred) && C->getValue().uge(S.Offset))
    return B.CreateICmp(Pred, S.Rest, B.getInt(C->getValue() - S.Offset));
  // Adding 1 can overflow only to a negative number.
  if (!S.Offset.isOne() ||
      (Pred != CmpInst::ICMP_SGT && Pred != CmpInst::ICMP_SLE) ||
      !isKnownNonNegative(Position, Compare.getDataLayout()))
    return nullptr;
  return B.CreateICmp(CmpInst::getFlippedStrictnessPredicate(Pred), S.Rest,
                      Limit);
}

/// The address of a[i, j] is two steps, by row and by column, each with a shift
/// and an addition of 64 bits. In one step, the row joins the multiplication.
Value *PositionRewriter::visitAddress(IRBuilderBase &B,
                                      GetElementPtrInst &Column) {
  const DataLayout &DL = Column.getDataLayout();
  APInt Bytes(DL.getIndexTypeSizeInBits(Column.getType()), 0);
  auto *Row = dyn_cast<GetElementPtrInst>(
      Column.getPointerOperand()->stripAndAccumulateConstantOffsets(
          DL, Bytes, /*AllowNonInbounds=*/true));
  Type *Element = Column.getSourceElementType();
  auto IsStep = [&](GetElementPtrInst &GEP) {
    return GEP.getNumIndices() == 1 && GEP.getSourceElementType() == Element &&
           GEP.getType() == Column.getType() &&
           GEP.getOperand(1)->getType()->isIntegerTy(Bytes.getBitWidth());
  };
  // Across blocks, the first step may be out of a loop.
  if (!Row || Row->getParent() != Column.getParent() || !IsStep(*Row) ||
      !IsStep(Column) || !Positions.contains(Row->getOperand(1)) ||
      !match(Column.getOperand(1), m_Mul(m_Value(), m_Value())))
    return nullptr;
  Sum S = split(Row->getOperand(1));
  Value *Address = B.CreateGEP(Element, Row->getPointerOperand(),
                               B.CreateAdd(Column.getOperand(1), S.Rest));
  Address = B.CreateGEP(Element, Address, B.getInt(S.Offset));
  return Bytes.isZero() ? Address : B.CreatePtrAdd(Address, B.getInt(Bytes));
}

Value *PositionRewriter::visit(Instruction &I) {
  if (!I.getType()->isIntOrPtrTy())
    return nullptr;
  IRBuilder<> B(&I);
  if (auto *GEP = dyn_cast<GetElementPtrInst>(&I))
    return visitAddress(B, *GEP);
  if (I.getOpcode() == Instruction::Add)
    return visitAdd(B, cast<BinaryOperator>(I));
  if (auto *Compare = dyn_cast<ICmpInst>(&I))
    return visitCompare(B, *Compare);
  if (!isa<ZExtInst>(I) || !Positions.contains(I.getOperand(0)))
    return nullptr;
  Sum Narrow = split(I.getOperand(0));
  if (!Narrow.Exact)
    return nullptr;
  return join(B, {B.CreateZExt(Narrow.Rest, I.getType()),
                  Narrow.Offset.zext(I.getType()->getIntegerBitWidth()), true});
}

/// Whether \p V is a square or a sum of squares, as abs2 gives: not below +0.
static bool isSumOfSquares(Value *V, unsigned Depth = 0) {
  Value *X = nullptr;
  Value *Y = nullptr;
  if (match(V, m_FMul(m_Value(X), m_Deferred(X))))
    return !cast<FPMathOperator>(V)->hasNoSignedZeros();
  return Depth < 4 && match(V, m_FAdd(m_Value(X), m_Value(Y))) &&
         !cast<FPMathOperator>(V)->hasNoSignedZeros() &&
         isSumOfSquares(X, Depth + 1) && isSumOfSquares(Y, Depth + 1);
}

/// A GPU has few units for double precision, and its integer units would wait
/// for them. Doubles from +0 up are ordered as their bits are, and the bits of
/// every NaN come after those.
static Value *compareAsIntegers(Instruction &I) {
  auto *Compare = dyn_cast<FCmpInst>(&I);
  auto *Limit = Compare ? dyn_cast<ConstantFP>(I.getOperand(1)) : nullptr;
  if (!Limit || !Limit->getType()->isDoubleTy() || Limit->isNegative() ||
      !Limit->getValue().isNormal() || !isSumOfSquares(I.getOperand(0)))
    return nullptr;
  static constexpr std::pair<CmpInst::Predicate, CmpInst::Predicate> Same[] = {
      {CmpInst::FCMP_OLT, CmpInst::ICMP_ULT},
      {CmpInst::FCMP_OLE, CmpInst::ICMP_ULE},
      {CmpInst::FCMP_UGT, CmpInst::ICMP_UGT},
      {CmpInst::FCMP_UGE, CmpInst::ICMP_UGE}};
  IRBuilder<> B(&I);
  for (auto [Float, Integer] : Same)
    if (Float == Compare->getPredicate())
      return B.CreateICmp(Integer,
                          B.CreateBitCast(I.getOperand(0), B.getInt64Ty()),
                          B.CreateBitCast(Limit, B.getInt64Ty()));
  return nullptr;
}

/// A back end fuses only within a block, and hoisting takes the product of a
/// muladd away from its sum.
static Value *rejoinProduct(Instruction &Sum) {
  Type *Ty = Sum.getType()->getScalarType();
  if (Sum.getOpcode() != Instruction::FAdd || !Sum.hasAllowContract() ||
      !(Ty->isFloatTy() || Ty->isDoubleTy()))
    return nullptr;
  for (unsigned Side : {0, 1}) {
    auto *Product = dyn_cast<Instruction>(Sum.getOperand(Side));
    if (!Product || Product->getOpcode() != Instruction::FMul ||
        !Product->hasAllowContract() || !Product->hasOneUse() ||
        Product->getParent() == Sum.getParent())
      continue;
    return IRBuilder<>(&Sum).CreateIntrinsic(Intrinsic::fmuladd, Sum.getType(),
                                             {Product->getOperand(0),
                                              Product->getOperand(1),
                                              Sum.getOperand(1 - Side)});
  }
  return nullptr;
}

void DevicePeepholePass::lower(DeviceModule &DM) {
  for (Function &F : DM.M) {
    if (F.isDeclaration() || F.hasOptNone())
      continue;
    if (DM.isKernel(F))
      readChosenParameters(F);
    expandCopies(DM, F);
    mergeTraps(F);
    remarkOnUnaligned(F);
    PositionRewriter Positions;
    SmallVector<WeakTrackingVH> Dead;
    for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F)) {
      for (Instruction &I : *BB) {
        Value *New = Positions.visit(I);
        if (!New)
          New = compareAsIntegers(I);
        if (!New)
          New = rejoinProduct(I);
        if (!New)
          continue;
        I.replaceAllUsesWith(New);
        Dead.push_back(&I);
      }
    }
    // Users first, since a division by a root is one operation.
    for (BasicBlock *BB : post_order(&F))
      for (Instruction &I : make_early_inc_range(reverse(*BB)))
        if (Value *New = DM.Target.approximate(I)) {
          I.replaceAllUsesWith(New);
          Dead.push_back(&I);
        }
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(Dead);
  }
}
