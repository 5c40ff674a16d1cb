//===- AMDGPUJuliaGuards.cpp - Work around the faults of AMDGPU -----------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Most of these faults are combines that conclude too much from what is known
/// of a value. The guard takes that knowledge away, for one scalar register and
/// at most one addition.
///
//===----------------------------------------------------------------------===//

#include "AMDGPUJulia.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Julia/Utils/Atomics.h"
#include "llvm/Transforms/Julia/Utils/IntrinsicTables.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::PatternMatch;

/// A zero of the integer type \p Ty that the back end knows nothing of, except
/// that all threads have the same if \p IsUniform.
static Value *createHiddenZero(IRBuilderBase &B, Type *Ty,
                               bool IsUniform = true) {
  Type *Register = B.getIntNTy(Ty->getScalarSizeInBits() > 32 ? 64 : 32);
  CallInst *Call = B.CreateCall(
      InlineAsm::get(FunctionType::get(Register, Register, /*isVarArg=*/false),
                     "", IsUniform ? "=s,0" : "=v,0", /*hasSideEffects=*/false),
      Constant::getNullValue(Register));
  Call->setDoesNotAccessMemory();
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
  Value *Zero = B.CreateSExtOrTrunc(Call, Ty->getScalarType());
  auto *Vector = dyn_cast<VectorType>(Ty);
  return Vector ? B.CreateVectorSplat(Vector->getElementCount(), Zero) : Zero;
}

/// The value of \p V, with nothing known of where it comes from.
static Value *hide(IRBuilderBase &B, Value *V) {
  Type *Ty = V->getType();
  Type *BitsTy = Ty->getWithNewType(B.getIntNTy(Ty->getScalarSizeInBits()));
  Value *Bits = B.CreateBitCast(V, BitsTy);
  return B.CreateBitCast(B.CreateAdd(Bits, createHiddenZero(B, BitsTy)), Ty);
}

static void hide(Use &U) {
  IRBuilder<> B(cast<Instruction>(U.getUser()));
  U.set(hide(B, U.get()));
}

/// Hides \p I, an integer that is no phi, from all of its users.
static void hideResult(Instruction &I) {
  IRBuilder<> B(I.getNextNode());
  Value *Hidden = hide(B, &I);
  I.replaceUsesWithIf(Hidden, [&](Use &U) { return U.getUser() != Hidden; });
}

namespace {
/// What is known of an operand of a division, after it has been extended to the
/// width in which the back end divides.
struct Magnitude {
  Magnitude(const Use &U, bool IsSigned, unsigned Width, AssumptionCache &AC) {
    const auto &I = *cast<Instruction>(U.getUser());
    KnownBits Known = getKnownBitsAt(U, I, AC);
    if (!IsSigned)
      Known = Known.zext(Width);
    MayBeNegative = !Known.isNonNegative();
    Bits = MayBeNegative ? getSignificantBitsAt(U, I, AC)
                         : Known.countMaxActiveBits() + 1;
  }

  /// With the sign.
  unsigned Bits;
  bool MayBeNegative;
};
} // namespace

/// A division whose operands are known to be narrow is done in float, or in 32
/// bits. In LLVM 19 and 22, the first is inexact from 2^22 on (#202753), and
/// both overflow when the least number is divided by -1 (#203436, #204469).
/// Small negative numbers also pass for narrow unsigned ones (#196418).
static void guardDivision(BinaryOperator &I, AssumptionCache &AC) {
  const unsigned OwnWidth = I.getType()->getScalarSizeInBits();
  const unsigned Width = OwnWidth > 32 ? 64 : 32;
  Value *Divisor = I.getOperand(1);
  // Those by a constant become multiplications or shifts.
  if (OwnWidth > 64 ||
      (Width == 32 ? isa<Constant>(Divisor) : match(Divisor, m_Power2())))
    return;
  const bool IsSigned =
      is_contained({Instruction::SDiv, Instruction::SRem}, I.getOpcode());
  const unsigned NarrowBits = Width == 32 ? 25 : 33;
  const Magnitude X(I.getOperandUse(0), IsSigned, Width, AC);
  const Magnitude Y(I.getOperandUse(1), IsSigned, Width, AC);
  if (X.Bits > NarrowBits)
    return;
  const bool IsInexact = X.Bits == 24 || X.Bits == 25;
  const bool Overflows = I.getOpcode() == Instruction::SDiv &&
                         X.MayBeNegative && Y.MayBeNegative &&
                         Y.Bits <= X.Bits && X.Bits < OwnWidth;
  const bool SeemsNarrow =
      !IsSigned &&
      (X.MayBeNegative || (Y.MayBeNegative && Y.Bits <= NarrowBits));
  if (!IsInexact && !Overflows && !SeemsNarrow)
    return;
  IRBuilder<> B(&I);
  Type *Ty = I.getType()->getWithNewBitWidth(Width);
  Value *Dividend = hide(B, B.CreateIntCast(I.getOperand(0), Ty, IsSigned));
  Value *Result = B.CreateBinOp(I.getOpcode(), Dividend,
                                B.CreateIntCast(Divisor, Ty, IsSigned));
  I.replaceAllUsesWith(B.CreateTrunc(Result, I.getType()));
  I.eraseFromParent();
}

/// #198729, LLVM 19 and 22: a 24-bit multiplication needs no masks on its
/// factors. They stay away when it becomes a full multiply-add of 64 bits.
static void guardWideProduct(BinaryOperator &I, AssumptionCache &AC) {
  constexpr unsigned FactorBits = 24;
  if (I.getType()->getScalarSizeInBits() <= 32)
    return;
  for (Use &Factor : I.operands()) {
    const unsigned Bits = getKnownBitsAt(Factor, I, AC).countMaxActiveBits();
    const APInt *Mask = nullptr;
    const bool IsMasked =
        match(Factor.get(), m_ZExtOrSelf(m_And(m_Value(), m_APInt(Mask)))) &&
        Mask->getActiveBits() >= FactorBits;
    if (isa<Constant>(Factor) || Bits > FactorBits ||
        (Bits < FactorBits && !IsMasked))
      continue;
    IRBuilder<> B(&I);
    Value *Low = B.CreateTrunc(Factor, I.getType()->getWithNewBitWidth(32));
    Factor.set(B.CreateZExt(hide(B, Low), I.getType()));
    return;
  }
}

/// #198491, LLVM 19 and 22: a signed byte that was extended to 16 bits, and
/// from there with zeros, is read with its sign extended to 32 bits.
static void guardSignedByte(Instruction &I) {
  if (I.getType()->isIntOrIntVectorTy(16) &&
      match(&I, m_AShr(m_Value(), m_SpecificInt(8))))
    return hide(I.getOperandUse(1));
  if (isa<ZExtInst, UIToFPInst>(I) && isa<SExtInst>(I.getOperand(0)) &&
      I.getOperand(0)->getType()->isIntOrIntVectorTy(16))
    hide(I.getOperandUse(0));
}

/// #198708, LLVM 19 and 22: where an `or` of masks and shifts becomes a
/// permutation of bytes, those that are copies of a sign are taken for zero or
/// for other bytes. \p U is an operand at \p Depth in such a tree, and \p Moved
/// says whether a mask or a shift lies on the way.
static void guardSignBytes(Use &U, unsigned Depth, bool Moved) {
  // The back end looks no further.
  constexpr unsigned MaxDepth = 12;
  auto *I = dyn_cast<Instruction>(U);
  if (!I || Depth == MaxDepth)
    return;
  const APInt *Amount = nullptr;
  const bool ShiftsBytes =
      match(I, m_Shift(m_Value(), m_APInt(Amount))) && Amount->urem(8) == 0;
  if (isa<SExtInst>(I)
          ? Moved && I->getOperand(0)->getType()->getScalarSizeInBits() >= 8
          : ShiftsBytes && I->isArithmeticShift())
    return hide(U);
  if (isa<ZExtInst, TruncInst>(I))
    guardSignBytes(I->getOperandUse(0), Depth + 1, Moved);
  else if (ShiftsBytes || match(I, m_And(m_Value(), m_Constant())) ||
           match(I, m_BSwap(m_Value())))
    guardSignBytes(I->getOperandUse(0), Depth + 1, /*Moved=*/true);
}

/// #204362, LLVM 19 and 22: the carry out of (x + y) + carry becomes that of
/// x + y + carry, although x + y may wrap. The same goes for a borrow.
static void guardCarry(Instruction &I) {
  if (!isa<WithOverflowInst>(I) && none_of(I.users(), IsaPred<ICmpInst>))
    return;
  for (unsigned Side : {0, 1}) {
    Value *Carry = nullptr;
    auto *Sum = dyn_cast<BinaryOperator>(I.getOperand(Side));
    if (Sum &&
        is_contained({Instruction::Add, Instruction::Sub}, Sum->getOpcode()) &&
        match(I.getOperand(1 - Side), m_ZExt(m_Value(Carry))) &&
        Carry->getType()->isIntOrIntVectorTy(1))
      hide(I.getOperandUse(Side));
  }
}

/// #198556, LLVM 22: v_bitop3 gets the wrong truth table if an inner operation
/// occurs twice in the expression. A zext may become a mask.
static void guardSharedLogic(Instruction &I) {
  if (!I.getType()->isIntOrIntVectorTy(1) && I.hasNUsesOrMore(2) &&
      (I.isBitwiseLogicOp() || isa<ZExtInst>(I)) &&
      any_of(I.users(), [](const User *U) {
        return cast<Instruction>(U)->isBitwiseLogicOp();
      }))
    hideResult(I);
}

static bool hasNegation(const Value *V, unsigned Depth = 3) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || Depth == 0)
    return false;
  return isa<UnaryOperator>(I) ||
         ((isa<FPExtInst, FPTruncInst>(I) ||
           is_contained({Instruction::FMul, Instruction::FDiv},
                        I->getOpcode())) &&
          any_of(I->operands(), [&](const Value *Operand) {
            return hasNegation(Operand, Depth - 1);
          }));
}

/// LLVM 19 and 22 fold 0.0 - x into its user as -x, which is -0.0 for 0.0.
static void guardDifferenceFromZero(BinaryOperator &I) {
  if (I.hasNoSignedZeros())
    return;
  for (unsigned Side : {0, 1})
    if (match(I.getOperand(Side), m_PosZeroFP()) &&
        (I.getOpcode() == Instruction::FSub
             ? Side == 0
             : hasNegation(I.getOperand(1 - Side))))
      hide(I.getOperandUse(Side));
}

/// #214544, LLVM 19 and 22: a product that is rounded to 16 bits becomes a
/// multiply-add of 0.0, which turns -0.0 into 0.0.
static void guardRoundedProduct(FPTruncInst &I) {
  auto *Product = dyn_cast<Instruction>(I.getOperand(0));
  if (Product && Product->getOpcode() == Instruction::FMul &&
      !Product->hasNoSignedZeros() &&
      Product->getType()->getScalarType()->isFloatTy())
    hide(I.getOperandUse(0));
}

/// LLVM 22 selects x in place of a constant unless x is less or greater than
/// it, and so also if x is NaN.
static void guardSelectedConstant(SelectInst &I) {
  auto *Compare = dyn_cast<FCmpInst>(I.getCondition());
  if (!Compare || !is_contained({FCmpInst::FCMP_ONE, FCmpInst::FCMP_UEQ},
                                Compare->getPredicate()))
    return;
  for (Use &Arm : drop_begin(I.operands()))
    if (isa<Constant>(Arm) && is_contained(Compare->operands(), Arm.get()))
      hide(Arm);
}

/// LLVM 19 and 22 abort on a ballot of 32 bits in a wave of 64, unless its
/// operand is a constant. It is the low half of the whole ballot.
static void widenBallot(Instruction &I) {
  IRBuilder<> B(&I);
  Value *Whole = B.CreateIntrinsic(B.getInt64Ty(), Intrinsic::amdgcn_ballot,
                                   {I.getOperand(0)});
  I.replaceAllUsesWith(B.CreateTrunc(Whole, I.getType()));
  I.eraseFromParent();
}

/// LLVM 19 has one lane do the atomic update of a wave whose lanes agree on the
/// operand, and aborts if that has fewer than 32 bits.
static void guardNarrowAtomic(AtomicRMWInst &I) {
  Type *Ty = I.getType();
  if (!Ty->isIntegerTy() || Ty->getIntegerBitWidth() >= 32)
    return;
  IRBuilder<> B(&I);
  I.setOperand(1, B.CreateAdd(I.getValOperand(),
                              createHiddenZero(B, Ty, /*IsUniform=*/false)));
}

/// GlobalISel, in LLVM 19 and 22, forms extending loads of more than 64 bits,
/// and then aborts on them.
static void guardWideLoad(Instruction &I) {
  if (!I.getType()->isIntegerTy() || I.getType()->getIntegerBitWidth() <= 64)
    return;
  if (isa<LoadInst>(I))
    hideResult(I);
  else if (isa<SExtInst, ZExtInst>(I))
    hide(I.getOperandUse(0));
}

static void guardFunction(Function &F, const TargetMachine &TM) {
  const MCSubtargetInfo &Info = *TM.getSubtargetImpl(F);
  if (isKnownFeature(Info, "bitop3-insts") &&
      Info.checkFeatures("+bitop3-insts"))
    for (Instruction *I : listInstructions(F))
      guardSharedLogic(*I);
  if (TM.Options.EnableGlobalISel)
    for (Instruction *I : listInstructions(F))
      guardWideLoad(*I);

  // Hiding a value can only make the other operations on it safe, so the order
  // does not matter.
  AssumptionCache AC(F);
  for (Instruction *I : listInstructions(F)) {
    const unsigned Opcode = I->getOpcode();
    if (I->isIntDivRem()) {
      guardDivision(*cast<BinaryOperator>(I), AC);
    } else if (Opcode == Instruction::Mul) {
      guardWideProduct(*cast<BinaryOperator>(I), AC);
    } else if (Opcode == Instruction::Add || Opcode == Instruction::Sub ||
               isa<WithOverflowInst>(I)) {
      guardCarry(*I);
    } else if (Opcode == Instruction::Or ||
               match(I, m_FShl(m_Value(), m_Value(), m_Constant())) ||
               match(I, m_FShr(m_Value(), m_Value(), m_Constant()))) {
      for (unsigned Side : {0, 1})
        guardSignBytes(I->getOperandUse(Side), 0, isa<CallInst>(I));
    } else if (Opcode == Instruction::FAdd || Opcode == Instruction::FSub) {
      guardDifferenceFromZero(*cast<BinaryOperator>(I));
    } else if (auto *Rounding = dyn_cast<FPTruncInst>(I)) {
      guardRoundedProduct(*Rounding);
    } else if (auto *Atomic = dyn_cast<AtomicRMWInst>(I)) {
      if (!AMDGPUSelectsNarrowAtomics)
        guardNarrowAtomic(*Atomic);
    } else if (auto *Select = dyn_cast<SelectInst>(I)) {
      if (AMDGPUSelectsComparedValues)
        guardSelectedConstant(*Select);
    } else if (match(I, m_Intrinsic<Intrinsic::amdgcn_ballot>())) {
      if (I->getType()->isIntegerTy(32) &&
          Info.checkFeatures("+wavefrontsize64"))
        widenBallot(*I);
    } else {
      guardSignedByte(*I);
    }
  }
}

static bool asksForDotProduct(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call)
    return false;
  if (const auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand()))
    return StringRef(Asm->getAsmString()).contains_insensitive("v_dot");
  return is_contained({Intrinsic::amdgcn_udot4, Intrinsic::amdgcn_udot8},
                      Call->getIntrinsicID());
}

/// #198412, LLVM 19 and 22: a sum of products becomes a dot product of bytes
/// even if a factor is wider, or if it is not a sum. The combine needs a
/// feature that has no other use, unless the module asks for its instructions.
static void guardDotProducts(Module &M, const TargetMachine &TM) {
  const bool NeedsFeature = any_of(M, [](const Function &F) {
    return any_of(instructions(F), asksForDotProduct);
  });
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    if (NeedsFeature) {
      for (Instruction *I : listInstructions(F))
        if (I->getOpcode() == Instruction::Mul)
          hideResult(*I);
      continue;
    }
    Attribute Own = F.getFnAttribute("target-features");
    StringRef Features =
        Own.isValid() ? Own.getValueAsString() : TM.getTargetFeatureString();
    F.addFnAttr(
        "target-features",
        (Features + (Features.empty() ? "" : ",") + "-dot7-insts").str());
  }
}

void julia::guardAMDGPU(CodeGenModule &CM) {
  // This is how AMDGPU.jl declares shared memory, which starts with any value.
  for (GlobalVariable &GV : CM.M.globals())
    if (GV.getAddressSpace() == CM.Target.Spaces.Shared &&
        GV.hasInitializer() && GV.getInitializer()->isNullValue())
      GV.setInitializer(UndefValue::get(GV.getValueType()));
  guardBarriers(CM, [](StringRef Name) {
    return Name == "llvm.amdgcn.s.barrier" ||
           Name == "llvm.amdgcn.s.barrier.wait";
  });
  // The stack takes loads and stores through a generic pointer, but no more.
  makePlainOnStack(CM.M, Intrinsic::amdgcn_is_private,
                   /*LoadsAndStores=*/false);
  guardDotProducts(CM.M, CM.TM);
  for (Function &F : CM.M)
    if (!F.isDeclaration())
      guardFunction(F, CM.TM);
}
