//===- NVPTXJuliaGuards.cpp - Work around the faults of NVPTX -------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NVPTXJulia.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Julia/Utils/GlobalBytes.h"
#include "llvm/Transforms/Utils/LowerMemIntrinsics.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::PatternMatch;

/// From this size in bytes, the back end copies memory in a loop.
static constexpr uint64_t LoopedCopySize = 128;

/// #201177, LLVM 19 and 22: a large load that is only stored becomes a forward
/// copy at the store, although the source may overlap or have changed by then.
static void guardLargeValue(LoadInst &Load) {
  // Up to this size, the value goes through registers.
  constexpr uint64_t MaxRegisterSize = 1024;
  const uint64_t Size = Load.getDataLayout().getTypeStoreSize(Load.getType());
  if (Size < LoopedCopySize || none_of(Load.users(), IsaPred<StoreInst>))
    return;
  IRBuilder<> B(Load.getNextNode());
  auto *Store = dyn_cast<StoreInst>(Load.user_back());
  if (Size <= MaxRegisterSize || !Load.hasOneUse()) {
    Load.setMetadata(LLVMContext::MD_noundef, nullptr);
    Value *Frozen = B.CreateFreeze(&Load);
    Load.replaceUsesWithIf(Frozen,
                           [&](Use &U) { return U.getUser() != Frozen; });
    return;
  }
  BasicBlock &Entry = Load.getFunction()->getEntryBlock();
  AllocaInst *Slot = IRBuilder<>(&Entry, Entry.begin())
                         .CreateAlloca(ArrayType::get(B.getInt8Ty(), Size));
  B.CreateMemCpy(Slot, Align(1), Load.getPointerOperand(), Load.getAlign(),
                 Size, Load.isVolatile());
  IRBuilder<>(Store).CreateMemCpy(Store->getPointerOperand(), Store->getAlign(),
                                  Slot, Align(1), Size, Store->isVolatile());
  Store->eraseFromParent();
  Load.eraseFromParent();
}

/// #200469, LLVM 19 and 22: a memmove that needs a loop is dropped if its
/// operands are in different address spaces, given or inferred.
static void guardMove(MemMoveInst &Move, const TargetMachine &TM) {
  if (auto *Length = dyn_cast<ConstantInt>(Move.getLength());
      Length && Length->getValue().ult(LoopedCopySize))
    return;
  IRBuilder<> B(&Move);
  Value *To = B.CreateAddrSpaceCast(Move.getRawDest(), B.getPtrTy());
  Value *From = B.CreateAddrSpaceCast(Move.getRawSource(), B.getPtrTy());
  auto *Generic = cast<MemMoveInst>(
      B.CreateMemMove(To, Move.getDestAlign(), From, Move.getSourceAlign(),
                      Move.getLength(), Move.isVolatile()));
  Move.eraseFromParent();
  if (expandMemMoveAsLoop(Generic,
                          TM.getTargetTransformInfo(*Generic->getFunction())))
    Generic->eraseFromParent();
}

/// #201165, LLVM 22: PTX's shifts give zero for large amounts, so the select
/// that does the same goes. But they see only the low 32 bits of the amount.
/// An arithmetic shift of a value that is not negative becomes such a shift.
static void guardShiftAmount(BinaryOperator &Shift) {
  const unsigned Width = Shift.getType()->getScalarSizeInBits();
  Value *Amount = Shift.getOperand(1);
  Value *Whole = Amount;
  match(Amount, m_Trunc(m_Value(Whole)));
  if (Width > 64 || !isPowerOf2_32(Width) ||
      computeKnownBits(Whole, Shift.getDataLayout()).countMaxActiveBits() <= 32)
    return;
  Shift.setOperand(1, IRBuilder<>(&Shift).CreateAnd(Amount, Width - 1));
}

/// #200924, LLVM 22: a shift into the sign bit that is then extended becomes a
/// wide multiplication by a factor that is negative.
static void guardShiftIntoSign(BinaryOperator &Shift) {
  // In a vector, each lane has an amount of its own.
  if (Shift.getType()->isVectorTy() ||
      match(Shift.getOperand(1),
            m_SpecificInt(Shift.getType()->getScalarSizeInBits() - 1)))
    Shift.setHasNoSignedWrap(false);
}

/// Whether anything can tell one NaN in \p V from another.
static bool areBitsSeen(const Value &V) {
  SmallSetVector<const Value *, 8> Copies;
  Copies.insert(&V);
  for (size_t Next = 0; Next != Copies.size(); ++Next) {
    for (const User *U : Copies[Next]->users()) {
      const auto *Call = dyn_cast<IntrinsicInst>(U);
      if (isa<PHINode, SelectInst, FreezeInst, UnaryOperator,
              ExtractElementInst, InsertElementInst, ShuffleVectorInst>(U) ||
          match(U, m_FAbs(m_Value())))
        Copies.insert(U);
      else if (Call ? !isTriviallyVectorizable(Call->getIntrinsicID()) ||
                          Call->getIntrinsicID() == Intrinsic::copysign
                    : isa<BitCastInst>(U) ||
                          !isa<BinaryOperator, CmpInst, CastInst>(U))
        return true;
    }
  }
  return false;
}

/// The scalar \p V, out of the back end's sight. ptxas sees it again.
static Value *hide(IRBuilderBase &B, Value *V) {
  const unsigned Width = V->getType()->getScalarSizeInBits();
  Type *BitsTy = B.getIntNTy(Width);
  CallInst *Call = B.CreateCall(
      InlineAsm::get(FunctionType::get(BitsTy, BitsTy, /*isVarArg=*/false),
                     "mov.b" + std::to_string(Width) + " $0, $1;",
                     Width == 16   ? "=h,h"
                     : Width == 32 ? "=r,r"
                                   : "=l,l",
                     /*hasSideEffects=*/false),
      B.CreateBitCast(V, BitsTy));
  Call->setDoesNotAccessMemory();
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
  return B.CreateBitCast(Call, V->getType());
}

static Value *hideMask(IRBuilderBase &B, Type *Ty, const APInt &Mask) {
  Value *Hidden = hide(B, B.getInt(Mask));
  auto *Vector = dyn_cast<VectorType>(Ty);
  return Vector ? B.CreateVectorSplat(Vector->getElementCount(), Hidden)
                : Hidden;
}

/// #219089, LLVM 19 and 22: PTX's neg and abs give any NaN for a NaN, where
/// only the sign bit may change. The back end also makes them of copysign, and
/// of the same operations on an integer.
static void guardSignBit(Instruction &I) {
  Type *Ty = I.getType();
  const unsigned Width = Ty->getScalarSizeInBits();
  if (!Ty->isFPOrFPVectorTy() || Width > 64)
    return;
  const APInt Sign = APInt::getSignMask(Width);
  const APInt *Mask = nullptr;
  if (match(&I,
            m_BitCast(m_BitwiseLogic(m_BitCast(m_Value()), m_APInt(Mask))))) {
    auto *Logic = dyn_cast<Instruction>(I.getOperand(0));
    if (Logic && Mask->getBitWidth() == Width &&
        (*Mask == Sign || *Mask == ~Sign) && areBitsSeen(I)) {
      IRBuilder<> B(Logic);
      Logic->setOperand(1, hideMask(B, Logic->getType(), *Mask));
    }
    return;
  }

  const bool Negates = I.getOpcode() == Instruction::FNeg;
  const bool Copies = match(&I, m_CopySign(m_Value(), m_Value()));
  if ((!Negates && !Copies && !match(&I, m_FAbs(m_Value()))) || I.hasNoNaNs() ||
      !areBitsSeen(I))
    return;
  IRBuilder<> B(&I);
  Type *BitsTy = Ty->getWithNewType(B.getIntNTy(Width));
  Value *Bits = B.CreateBitCast(I.getOperand(0), BitsTy);
  Value *Hidden = hideMask(B, BitsTy, Negates ? Sign : ~Sign);
  Bits = Negates ? B.CreateXor(Bits, Hidden) : B.CreateAnd(Bits, Hidden);
  if (Copies)
    Bits = B.CreateOr(
        Bits, B.CreateAnd(B.CreateBitCast(I.getOperand(1), BitsTy), Sign));
  I.replaceAllUsesWith(B.CreateBitCast(Bits, Ty));
  I.eraseFromParent();
}

/// LLVM 19 accesses a lane that is chosen at run time where the vector was
/// loaded or stored, and takes that address for a generic one. Choosing among
/// registers also keeps the vector off the stack.
static void guardChosenLane(Instruction &I) {
  Value *Vector = I.getOperand(0);
  Value *Index = I.getOperand(I.getNumOperands() - 1);
  auto *Ty = dyn_cast<FixedVectorType>(Vector->getType());
  if (!Ty || isa<Constant>(Index))
    return;
  IRBuilder<> B(&I);
  Index = B.CreateZExtOrTrunc(Index, B.getInt32Ty());
  Value *Result = PoisonValue::get(I.getType());
  for (unsigned Lane = 0; Lane != Ty->getNumElements(); ++Lane) {
    Value *IsChosen = B.CreateICmpEQ(Index, B.getInt32(Lane));
    Value *Old = B.CreateExtractElement(Vector, Lane);
    if (isa<ExtractElementInst>(I))
      Result = B.CreateSelect(IsChosen, Old, Result);
    else
      Result = B.CreateInsertElement(
          Result, B.CreateSelect(IsChosen, I.getOperand(1), Old), Lane);
  }
  I.replaceAllUsesWith(Result);
  I.eraseFromParent();
}

static bool hasShortFloat(Type *Ty) {
  return Ty->is16bitFPTy() ||
         (Ty->isAggregateType() && any_of(Ty->subtypes(), hasShortFloat));
}

static Value *hideShortFloats(IRBuilderBase &B, Value *V) {
  Type *Ty = V->getType();
  if (Ty->is16bitFPTy())
    return hide(B, V);
  for (unsigned I = 0; Type *Part = ExtractValueInst::getIndexedType(Ty, I);
       ++I)
    if (hasShortFloat(Part))
      V = B.CreateInsertValue(V, hideShortFloats(B, B.CreateExtractValue(V, I)),
                              I);
  return V;
}

/// LLVM 19 passes garbage, or aborts, for an argument that is a constant bfloat
/// or has a constant float of 16 bits among its members.
static void guardArguments(CallInst &Call) {
  IRBuilder<> B(&Call);
  for (Use &Arg : Call.args())
    if (!Arg->getType()->isHalfTy() && hasShortFloat(Arg->getType()))
      Arg.set(hideShortFloats(B, Arg));
}

static bool hasOddLayout(Type *Ty) {
  if (Ty->isIntegerTy())
    return !is_contained({8U, 16U, 32U, 64U, 128U}, Ty->getIntegerBitWidth());
  return Ty->isVectorTy() || any_of(Ty->subtypes(), hasOddLayout);
}

/// LLVM 19 prints a sum of offsets with parentheses, which PTX does not have.
/// Returns \p C with each address in it as a symbol and one offset.
static Constant *joinOffsets(Constant *C, const DataLayout &DL) {
  if (!isa<ConstantExpr, ConstantAggregate>(C))
    return C;
  if (C->getType()->isPointerTy()) {
    APInt Offset(DL.getIndexTypeSizeInBits(C->getType()), 0);
    auto *Symbol = dyn_cast<GlobalValue>(C->stripAndAccumulateConstantOffsets(
        DL, Offset, /*AllowNonInbounds=*/true));
    if (!Symbol)
      return C;
    return ConstantExpr::getGetElementPtr(
        Type::getInt8Ty(C->getContext()),
        ConstantExpr::getPointerCast(Symbol, C->getType()),
        ConstantInt::get(C->getContext(), Offset));
  }
  ValueToValueMapTy Joined;
  for (Value *Part : C->operands())
    Joined[Part] = joinOffsets(cast<Constant>(Part), DL);
  return MapValue(C, Joined);
}

/// #59179, #197135, #201184 and #222240, LLVM 19 and 22: an initializer lacks
/// the padding of vectors and of integers of odd widths, and the variable may
/// get a type that PTX does not have.
static void guardVariables(Module &M) {
  for (GlobalVariable &GV : M.globals())
    if (GV.hasInitializer())
      GV.setInitializer(joinOffsets(GV.getInitializer(), M.getDataLayout()));
  for (GlobalVariable &GV : make_early_inc_range(M.globals()))
    if (Type *Ty = GV.getValueType(); Ty->isSized() &&
                                      !GV.getName().starts_with("llvm.") &&
                                      (hasOddLayout(Ty) || Ty->is16bitFPTy()))
      retypeAsBytes(GV);
}

/// Whether \p Name is a barrier that the threads of a warp must run together.
static bool isAlignedBarrier(StringRef Name) {
  if (!Name.consume_front("llvm.nvvm."))
    return false;
  return Name.starts_with("barrier0") ||
         is_contained({"barrier", "barrier.n", "bar.sync"}, Name) ||
         (Name.starts_with("barrier.") && Name.contains(".aligned"));
}

/// The intrinsics go by name, because each version of LLVM has its own.
static bool addUnalignedBarrier(CallInst &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  IRBuilder<> B(&Call);
  SmallVector<Value *> Args(Call.args());
  auto [Front, Back] = Name.split(".aligned");
  std::string Unaligned = (Front + Back).str();
  if (Front == Name) {
    if (!Call.getType()->isVoidTy())
      return false;
    if (Args.empty())
      Args.push_back(B.getInt32(0));
    Unaligned = Args.size() == 1 ? "llvm.nvvm.barrier.sync"
                                 : "llvm.nvvm.barrier.sync.cnt";
  }
  SmallVector<Type *> Params;
  for (Value *Arg : Args)
    Params.push_back(Arg->getType());
  Call.replaceAllUsesWith(B.CreateCall(
      Call.getModule()->getOrInsertFunction(
          Unaligned, FunctionType::get(Call.getType(), Params, false)),
      Args));
  return true;
}

static void guardInstruction(Instruction &I, const TargetMachine &TM) {
  if (auto *Move = dyn_cast<MemMoveInst>(&I))
    return guardMove(*Move, TM);
  if (auto *Call = dyn_cast<CallInst>(&I);
      Call && !isa<IntrinsicInst>(Call) && !Call->isInlineAsm())
    return guardArguments(*Call);
  if (NVPTXLosesAddrSpaces && isa<ExtractElementInst, InsertElementInst>(I))
    return guardChosenLane(I);
  if (!I.isShift())
    return guardSignBit(I);
  if (!NVPTXFoldsShifts)
    return;
  if (I.getOpcode() == Instruction::Shl)
    guardShiftIntoSign(cast<BinaryOperator>(I));
  guardShiftAmount(cast<BinaryOperator>(I));
}

void julia::guardPTX(CodeGenModule &CM) {
  checkPTXLimits(CM);
  guardVariables(CM.M);
  guardPTXAtomics(CM);
  guardBarriers(CM, isAlignedBarrier, [&](CallInst &Call) {
    return getComputeCapability(CM.TM) >= 70 && addUnalignedBarrier(Call);
  });
  for (Function &F : CM.M) {
    SmallVector<LoadInst *> Loads;
    for (Instruction *I : listInstructions(F)) {
      if (auto *Load = dyn_cast<LoadInst>(I))
        Loads.push_back(Load);
      else
        guardInstruction(*I, CM.TM);
    }
    // These come last, because they erase other instructions.
    for (LoadInst *Load : Loads)
      guardLargeValue(*Load);
  }
}
