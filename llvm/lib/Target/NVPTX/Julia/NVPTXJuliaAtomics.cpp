//===- NVPTXJuliaAtomics.cpp - Guard the atomic accesses of NVPTX ---------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NVPTXJulia.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/Transforms/Julia/Utils/Atomics.h"
#include "llvm/Transforms/Utils/ExplicitFences.h"

using namespace llvm;
using namespace llvm::julia;

/// #200732, LLVM 19 and 22: in global memory, atom.add.f32 takes subnormal
/// operands and results for zero. That makes no difference if the addend is
/// large enough: a subnormal is less than a quarter of its last bit, and a sum
/// that cancels is a multiple of half that bit, which is normal.
static void guardSubnormals(AtomicRMWInst &Add) {
  constexpr float Large = 0x1p-100F;
  Value *Addend = Add.getValOperand();
  if (auto *Known = dyn_cast<ConstantFP>(Addend);
      Known && abs(Known->getValue()) >= APFloat(Large))
    return;
  IRBuilder<> B(&Add);
  Value *IsSmall =
      B.CreateFCmpOLT(B.CreateUnaryIntrinsic(Intrinsic::fabs, Addend),
                      ConstantFP::get(Add.getType(), Large));
  Instruction &Small = copyForCase(Add, IsSmall);

  // Zero is a common addend, for which a loop would be slow. It changes only
  // -0.0, so one exchange does it.
  B.SetInsertPoint(&Small);
  Instruction &Zero = copyForCase(
      Small, B.CreateFCmpOEQ(Addend, ConstantFP::getZero(Add.getType())));
  expandOnWord(Small);
  B.SetInsertPoint(&Zero);
  Value *Exchange = B.CreateAtomicCmpXchg(
      Add.getPointerOperand(), B.getInt(APInt::getSignMask(32)),
      B.CreateBitCast(Addend, B.getInt32Ty()), Add.getAlign(),
      Add.getOrdering(),
      AtomicCmpXchgInst::getStrongestFailureOrdering(Add.getOrdering()),
      Add.getSyncScopeID());
  Zero.replaceAllUsesWith(
      B.CreateBitCast(B.CreateExtractValue(Exchange, 0), Add.getType()));
  Zero.eraseFromParent();
}

/// The end of the name of the instruction for \p RMW, if PTX has one.
static std::string getOperation(const AtomicRMWInst &RMW,
                                const TargetMachine &TM) {
  Type *Ty = RMW.getType();
  const std::string Bits =
      std::to_string(RMW.getDataLayout().getTypeSizeInBits(Ty));
  if (RMW.getOperation() == AtomicRMWInst::FAdd) {
    const unsigned SM = getComputeCapability(TM);
    if (Ty->isHalfTy() && SM >= 70 && getPTXVersion(TM) >= 63)
      return "add.noftz.f16";
    if (Ty->isBFloatTy() && SM >= 90)
      return "add.noftz.bf16";
    return Ty->isFloatTy() || Ty->isDoubleTy() ? "add.f" + Bits : "";
  }
  if (isPartOfWord(RMW))
    return "";
  switch (RMW.getOperation()) {
  case AtomicRMWInst::Xchg:
    return "exch.b" + Bits;
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
    return "add.u" + Bits;
  case AtomicRMWInst::And:
    return "and.b" + Bits;
  case AtomicRMWInst::Or:
    return "or.b" + Bits;
  case AtomicRMWInst::Xor:
    return "xor.b" + Bits;
  case AtomicRMWInst::Min:
    return "min.s" + Bits;
  case AtomicRMWInst::Max:
    return "max.s" + Bits;
  case AtomicRMWInst::UMin:
    return "min.u" + Bits;
  case AtomicRMWInst::UMax:
    return "max.u" + Bits;
  case AtomicRMWInst::UIncWrap:
    return Ty->isIntegerTy(32) ? "inc.u32" : "";
  case AtomicRMWInst::UDecWrap:
    return Ty->isIntegerTy(32) ? "dec.u32" : "";
  default:
    return "";
  }
}

/// Whether the host has passed \p Address to a kernel, alone or in a struct.
/// The back end takes such a pointer for a global one.
static bool isFromHost(const Value *Address) {
  const Value *Object = getUnderlyingObject(Address);
  const auto *Load = dyn_cast<LoadInst>(Object);
  const auto *Arg = dyn_cast<Argument>(
      Load ? getUnderlyingObject(Load->getPointerOperand()) : Object);
  return Arg && Arg->getParent()->getCallingConv() == CallingConv::PTX_Kernel &&
         (Load ? Arg->hasByValAttr() && Arg->onlyReadsMemory()
               : !Arg->hasByValAttr());
}

/// The ordering and the scope of \p I, as modifiers.
static std::string getModifiers(const Instruction &I) {
  const AtomicOrdering Ordering = AtomicAccess(I).Ordering;
  const SyncScope::ID Scope = *getAtomicSyncScopeID(&I);
  LLVMContext &Ctx = I.getContext();
  return std::string(!isReleaseOrStronger(Ordering)
                         ? isAcquireOrStronger(Ordering) ? ".acquire" : ""
                     : isAcquireOrStronger(Ordering) ? ".acq_rel"
                                                     : ".release") +
         (Scope == Ctx.getOrInsertSyncScopeID("block")    ? ".cta"
          : Scope == Ctx.getOrInsertSyncScopeID("device") ? ".gpu"
                                                          : ".sys");
}

/// Emits the access \p I in assembly, as \p Operation. Returns the old value.
static Value *createAtomic(IRBuilderBase &B, const Instruction &I,
                           StringRef Operation, ArrayRef<Value *> Operands,
                           const DeviceTarget &Target) {
  Value *Address = AtomicAccess(I).Address;
  if (Address->getType() == B.getPtrTy() && isFromHost(Address))
    Address = B.CreateAddrSpaceCast(Address, B.getPtrTy(Target.Spaces.Global));
  const unsigned AS = Address->getType()->getPointerAddressSpace();
  StringRef Space = AS == Target.Spaces.Global   ? ".global"
                    : AS == Target.Spaces.Shared ? ".shared"
                                                 : "";
  if (Space.empty())
    Address = B.CreateAddrSpaceCast(Address, B.getPtrTy());
  const bool IsShort =
      I.getDataLayout().getPointerTypeSize(Address->getType()) == 4;
  Type *Ty = Operands.front()->getType();
  const uint64_t Width =
      B.GetInsertBlock()->getDataLayout().getTypeSizeInBits(Ty);
  Type *BitsTy = B.getIntNTy(Width);
  const std::string Register = Width == 16 ? "h" : Width == 32 ? "r" : "l";

  std::string Text =
      ("atom" + getModifiers(I) + Space + "." + Operation + " $0, [$1]").str();
  std::string Constraints = "=" + Register + (IsShort ? ",r" : ",l");
  SmallVector<Value *> Args = {Address};
  SmallVector<Type *> Params = {Address->getType()};
  for (Value *Operand : Operands) {
    Args.push_back(B.CreateBitOrPointerCast(Operand, BitsTy));
    Params.push_back(BitsTy);
    Text += ", $" + std::to_string(Args.size());
    Constraints += "," + Register;
  }
  CallInst *Call = B.CreateCall(
      InlineAsm::get(FunctionType::get(BitsTy, Params, /*isVarArg=*/false),
                     Text + ";", Constraints + ",~{memory}",
                     /*hasSideEffects=*/true),
      Args);
  Call->setDoesNotThrow();
  return B.CreateBitOrPointerCast(Call, Ty);
}

static bool mayBeGlobal(const Instruction &I, const DeviceTarget &Target) {
  return is_contained(
      {Target.Spaces.Generic, Target.Spaces.Global},
      AtomicAccess(I).Address->getType()->getPointerAddressSpace());
}

bool julia::hasOrderedForm(const AtomicRMWInst &RMW, const TargetMachine &TM) {
  // A sequentially consistent access needs a fence in any case.
  return getComputeCapability(TM) >= 70 && !isPartOfWord(RMW) &&
         RMW.getOrdering() != AtomicOrdering::SequentiallyConsistent &&
         !getOperation(RMW, TM).empty();
}

/// LLVM 19 and 22 write an atomicrmw without its ordering and scope, and LLVM
/// 19 a cmpxchg too. It is then not atomic for the host, or for another GPU.
static void guardSystemScope(CodeGenModule &CM) {
  auto LosesScope = [&](const Instruction *I) {
    if (!isa<AtomicRMWInst>(I) &&
        (!isa<AtomicCmpXchgInst>(I) || CM.Target.selectsOrdering(*I)))
      return false;
    return (isStrongerThanMonotonic(AtomicAccess(*I).Ordering) &&
            getComputeCapability(CM.TM) >= 70) ||
           (getAtomicSyncScopeID(I) == SyncScope::System &&
            mayBeGlobal(*I, CM.Target));
  };
  for (Instruction *I : getAtomicAccesses(CM.M)) {
    auto *RMW = dyn_cast<AtomicRMWInst>(I);
    if (LosesScope(I) &&
        (RMW ? getOperation(*RMW, CM.TM).empty() : isPartOfWord(*I)))
      expandOnWord(*I);
  }
  for (Instruction *I : getAtomicAccesses(CM.M)) {
    if (!LosesScope(I))
      continue;
    IRBuilder<> B(I);
    Value *Operand = I->getOperand(1);
    Value *Result = nullptr;
    if (auto *RMW = dyn_cast<AtomicRMWInst>(I)) {
      if (RMW->getOperation() == AtomicRMWInst::Sub)
        Operand = B.CreateNeg(Operand);
      Result =
          createAtomic(B, *I, getOperation(*RMW, CM.TM), Operand, CM.Target);
    } else {
      const bool IsWord = Operand->getType()->isIntegerTy(32);
      Value *Old = createAtomic(B, *I, IsWord ? "cas.b32" : "cas.b64",
                                {Operand, I->getOperand(2)}, CM.Target);
      Result = B.CreateInsertValue(PoisonValue::get(I->getType()), Old, 0);
      Result = B.CreateInsertValue(Result, B.CreateICmpEQ(Old, Operand), 1);
    }
    I->replaceAllUsesWith(Result);
    I->eraseFromParent();
  }
}

static constexpr StringLiteral StandInName = "julia.stand_in";

/// They are calls, which no pass takes for a fence of the user's.
void julia::addStandInFences(Module &M, const DeviceTarget &Target) {
  for (Instruction *I : getAtomicAccesses(M)) {
    auto *RMW = dyn_cast<AtomicRMWInst>(I);
    if (!RMW || !hasOrderedForm(*RMW, Target.TM))
      continue;
    auto AddBefore = [&](Instruction &Next) {
      IRBuilder<> B(&Next);
      Target.createFence(B, getScopeName(*RMW));
      Next.getPrevNode()->setMetadata(StandInName,
                                      MDNode::get(M.getContext(), {}));
    };
    if (isReleaseOrStronger(RMW->getOrdering()))
      AddBefore(*RMW);
    if (isAcquireOrStronger(RMW->getOrdering()))
      AddBefore(*RMW->getNextNode());
  }
}

void julia::guardPTXAtomics(CodeGenModule &CM) {
  for (Function &F : CM.M)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (isa<IntrinsicInst>(I) && I.getMetadata(StandInName))
        I.eraseFromParent();
  // PTX has no atomic access to the stack, not even through a generic pointer.
  makePlainOnStack(CM.M, Intrinsic::nvvm_isspacep_local,
                   /*LoadsAndStores=*/true);
  for (Instruction *I : getAtomicAccesses(CM.M))
    if (auto *RMW = dyn_cast<AtomicRMWInst>(I);
        RMW && RMW->getOperation() == AtomicRMWInst::FAdd &&
        RMW->getType()->isFloatTy() && mayBeGlobal(*RMW, CM.Target) &&
        !I->getMetadata("julia.may_flush") &&
        I->getFunction()->getDenormalMode(APFloat::IEEEsingle()) ==
            DenormalMode::getIEEE())
      guardSubnormals(*RMW);
  // Older GPUs have only one scope.
  if (getComputeCapability(CM.TM) >= 60)
    guardSystemScope(CM);
}
