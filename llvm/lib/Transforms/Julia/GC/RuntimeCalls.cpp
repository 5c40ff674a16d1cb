//===- RuntimeCalls.cpp - Lower calls that need the runtime ---------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RuntimeCalls.h"
#include "../Analysis/Escape.h"
#include "../Analysis/Lifetimes.h"
#include "WriteBarriers.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Declarations.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/ObjectLayout.h"

using namespace llvm;
using namespace llvm::julia;

bool RuntimeCalls::prepare(const CallInst &Call, IntrinsicKind Kind) {
  if (Kind == IntrinsicKind::AllocObj || Kind == IntrinsicKind::AllocMemory)
    return Emitter.require(Fact::TaskPTLS);
  if (!Call.countOperandBundlesOfType(LLVMContext::OB_gc_transition) ||
      !D.has(Feature::GCTransitions))
    return true;

  auto Refuse = [&](StringRef Why) {
    reportError(Call, ErrorKind::Malformed,
                "jl-late-lower-gc-frame cannot lower a gc-transition bundle " +
                    Why);
    return false;
  };
  if (Call.isMustTailCall())
    return Refuse("on a musttail call");
  if (!D.has(Feature::TransitionHasThreadState))
    return Emitter.require({Fact::TaskGCStack, Fact::TaskPTLS,
                            Fact::TLSSafepoint, Fact::TLSGCState});
  ArrayRef<Use> Inputs = Call.getOperandBundle(bundle::Transition)->Inputs;
  if (Inputs.empty() || !Inputs.front()->getType()->isPointerTy())
    return Refuse("without the thread state");
  return Emitter.require({Fact::TLSSafepoint, Fact::TLSGCState});
}

/// Calls \p Callee, with its attributes if \p Args fit its type.
static CallInst *emitAllocatorCall(IRBuilderBase &B, Function *Callee,
                                   ArrayRef<Value *> Args,
                                   ArrayRef<OperandBundleDef> Bundles = {}) {
  SmallVector<Type *, 3> Params;
  for (Value *Arg : Args)
    Params.push_back(Arg->getType());
  auto *Ty = FunctionType::get(B.getPtrTy(AddrSpace::Tracked), Params, false);
  CallInst *Call = B.CreateCall(Ty, Callee, Args, Bundles);
  if (Ty == Callee->getFunctionType())
    Call->setAttributes(Callee->getAttributes());
  return Call;
}

/// Converts \p Size to what \p Callee takes as its second parameter.
static Value *emitSizeArgument(IRBuilderBase &B, Value *Size, Function *Callee,
                               Type *Word) {
  Type *Declared = Callee->arg_size() > 1 ? Callee->getArg(1)->getType() : Word;
  return B.CreateZExtOrTrunc(Size, Declared->isIntegerTy() ? Declared : Word);
}

/// The header for an object of the type \p Type, as a pointer or an integer.
/// Tells LLVM that the collector's bits in it are clear.
Value *RuntimeCalls::getTag(IRBuilderBase &B, Value *Type) {
  Value *Tag = Type->stripPointerCastsAndAliases();
  if (auto *Expr = dyn_cast<ConstantExpr>(Tag);
      Expr && Expr->getOpcode() == Instruction::IntToPtr)
    return B.CreateZExtOrTrunc(Expr->getOperand(0), Emitter.getWordType());

  const DataLayout &DL = F.getDataLayout();
  if (Tag->getPointerAlignment(DL) >= HeapAlignment)
    return Tag;
  auto *Load = dyn_cast<LoadInst>(Tag);
  if (Load && LoadLifetimes(D).getGlobalLifetime(*Load) != Lifetime::Unknown)
    Load->setMetadata(
        LLVMContext::MD_align,
        MDNode::get(F.getContext(),
                    ConstantAsMetadata::get(B.getInt64(HeapAlignment))));
  else
    B.CreateAlignmentAssumption(DL, Tag, HeapAlignment);
  return Tag;
}

/// Allocates \p Size bytes for \p Call and writes the header.
CallInst *RuntimeCalls::emitAllocation(IRBuilderBase &B, AllocInst &Call,
                                       Value *Size, uint64_t KnownBytes) {
  bool TakesType = D.has(Feature::AllocatorTakesType);
  Value *Tag = TakesType ? getTag(B, Call.getTypeTag()) : nullptr;
  Function *Callee = declare(*F.getParent(), IntrinsicKind::AllocBytes, D);
  SmallVector<Value *, 3> Args = {Emitter.emitThreadState(B, Call.getTask())};
  Args.push_back(emitSizeArgument(B, Size, Callee, Emitter.getWordType()));
  if (TakesType)
    Args.push_back(B.CreateBitOrPointerCast(Tag, Emitter.getWordType()));
  CallInst *Object =
      emitAllocatorCall(B, Callee, Args, getForeignBundles(Call));
  Object->takeName(&Call);
  if (!TakesType) {
    Object->setAttributes({});
    Tag = getTag(B, Call.getTypeTag());
  } else if (KnownBytes != 0) {
    Object->addDereferenceableRetAttr(KnownBytes);
  }
  if (D.mayHave(Feature::Cancellation))
    Object->setMetadata(md::ResetRegion, Call.getMetadata(md::ResetRegion));

  StoreInst *Header =
      B.CreateAlignedStore(Tag, emitTagAddress(B, Tag->getType(), Object, D),
                           Emitter.getWordAlign());
  Header->setOrdering(AtomicOrdering::Unordered);
  setAccessTag(*Header, AccessTag::Header);
  return Object;
}

Value *RuntimeCalls::lowerObject(IRBuilderBase &B, AllocObjInst &Call) {
  CallInst *Object = emitAllocation(B, Call, Call.getSize(),
                                    Call.getRetDereferenceableBytes());
  for (unsigned I : seq(Call.getNumOperandBundles())) {
    OperandBundleUse Bundle = Call.getOperandBundleAt(I);
    if (Bundle.getTagName() != bundle::PointerOffsets)
      continue;
    Value *Fields = emitDerivedPointer(B, Object);
    for (Value *Offset : Bundle.Inputs)
      if (isa<ConstantInt>(Offset) && Offset->getType()->isIntegerTy())
        B.CreateAlignedStore(
            Constant::getNullValue(Object->getType()),
            B.CreateInBoundsGEP(
                B.getInt8Ty(), Fields,
                B.CreateSExtOrTrunc(Offset, Emitter.getWordType())),
            Emitter.getWordAlign());
  }
  if (std::optional<ZeroedRange> Range = getZeroedRange(Call, bundle::ZeroInit))
    emitZeroFill(B,
                 B.CreateInBoundsGEP(B.getInt8Ty(),
                                     emitDerivedPointer(B, Object),
                                     Range->Offset),
                 Range->Size);
  // The allocator clears nothing, but optimizers have relied on this promise.
  if (hasAllocKind(Call, AllocFnKind::Zeroed))
    emitZeroFill(B, emitDerivedPointer(B, Object), Call.getSize());
  return Object;
}

/// A Memory holds its length and a pointer to its data. Small data follows
/// these in the same object.
Value *RuntimeCalls::lowerMemory(IRBuilderBase &B, AllocMemoryInst &Call) {
  IntegerType *Word = Emitter.getWordType();
  Align WordAlign = Emitter.getWordAlign();
  unsigned WordSize = Word->getBitWidth() / 8;
  unsigned DataOffset = getInlineDataOffset(WordSize);
  auto EmitField = [&](Value *Base, unsigned Offset) {
    return B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Base, Offset);
  };

  Value *Bytes = Call.getSize();
  auto *KnownBytes = dyn_cast<ConstantInt>(Bytes);
  CallInst *Memory;
  Value *Fields, *Data;
  if (KnownBytes && hasInlineData(KnownBytes->getLimitedValue(), WordSize)) {
    uint64_t Size = DataOffset + KnownBytes->getZExtValue();
    Memory = emitAllocation(B, Call, ConstantInt::get(Word, Size), Size);
    Fields = emitDerivedPointer(B, Memory);
    Data = EmitField(B.CreateAddrSpaceCast(Fields, B.getPtrTy()), DataOffset);
    B.CreateAlignedStore(Data, EmitField(Fields, WordSize), WordAlign);
  } else {
    Function *Callee = declare(*F.getParent(), RuntimeFunction::MemoryAlloc, D);
    Memory = emitAllocatorCall(
        B, Callee,
        {Emitter.emitThreadState(B, Call.getTask()),
         emitSizeArgument(B, Bytes, Callee, Word),
         B.CreateAddrSpaceCast(Call.getTypeTag(), B.getPtrTy())});
    Memory->addRetAttr(
        Attribute::getWithAlignment(F.getContext(), Align(HeapAlignment)));
    Memory->addDereferenceableRetAttr(2 * WordSize);
    Fields = emitDerivedPointer(B, Memory);
    Data = B.CreateAlignedLoad(B.getPtrTy(), EmitField(Fields, WordSize),
                               WordAlign);
  }

  Value *Zero = Call.getZeroFlag();
  auto *KnownZero = dyn_cast<ConstantInt>(Zero);
  if (!(KnownZero && KnownZero->isZero()) &&
      !(KnownBytes && KnownBytes->isZero())) {
    if (!KnownZero)
      Bytes = B.CreateSelect(
          Zero->getType()->isIntegerTy(1) ? Zero : B.CreateIsNotNull(Zero),
          Bytes, Constant::getNullValue(Bytes->getType()));
    emitZeroFill(B, Data, Bytes);
  }
  Value *Length = B.CreateZExtOrTrunc(Call.getLength(), Word);
  B.CreateAlignedStore(Length, EmitField(Fields, 0), WordAlign);
  return Memory;
}

Value *RuntimeCalls::lowerIntrinsic(CallInst &Call, IntrinsicKind Kind) {
  IRBuilder<> B(&Call);
  if (Kind == IntrinsicKind::AllocObj)
    return lowerObject(B, cast<AllocObjInst>(Call));
  if (Kind == IntrinsicKind::AllocMemory)
    return lowerMemory(B, cast<AllocMemoryInst>(Call));

  Value *Address;
  if (Kind == IntrinsicKind::TypeOf) {
    Value *Tag = emitTagLoad(B, cast<TypeOfInst>(Call).getObject(), D);
    Value *Mask = ConstantInt::getSigned(Tag->getType(), -int(HeapAlignment));
    Address = B.CreateIntToPtr(B.CreateAnd(Tag, Mask), B.getPtrTy());
  } else {
    auto *Identity = InlineAsm::get(
        FunctionType::get(B.getPtrTy(), B.getPtrTy(), false), "", "=r,0",
        /*hasSideEffects=*/false);
    Address = B.CreateCall(
        Identity, B.CreateAddrSpaceCast(cast<BlackboxInst>(Call).getObject(),
                                        B.getPtrTy()));
  }
  return B.CreateAddrSpaceCast(Address, Call.getType());
}

/// The GC stack, as a value that dominates \p User and all that follows it.
Value *RuntimeCalls::getGCStack(CallInst &User) {
  if (std::exchange(HasUsedGCStack, true))
    return GCStack;
  auto *Getter = dyn_cast_if_present<Instruction>(GCStack);
  if (!GCStack || (Getter && Getter->getParent() == User.getParent() &&
                   !Getter->comesBefore(&User)))
    GCStack = CallInst::Create(
        FunctionType::get(PointerType::getUnqual(F.getContext()), false),
        declare(*F.getParent(), IntrinsicKind::GetPGCStack, D), "",
        F.getEntryBlock().begin());
  return GCStack;
}

void RuntimeCalls::emitTransition(CallInst &Call) {
  if (!D.has(Feature::GCTransitions))
    return;
  IRBuilder<> B(&Call);
  Value *Thread =
      D.has(Feature::TransitionHasThreadState)
          ? Call.getOperandBundle(bundle::Transition)->Inputs.front().get()
          : Emitter.emitThreadState(B, Emitter.emitTask(B, getGCStack(Call)));
  auto Poll = [&] {
    Emitter.emitPoll(B, Thread, RuntimeEmitter::PollForm::Intrinsic,
                     AccessTag::Constant);
  };
  Value *Address = Emitter.emitGCStateAddress(B, Thread);
  Align Alignment = Emitter.getGCStateAlign();
  Value *Previous = RuntimeEmitter::emitGCStateLoad(B, Address, Alignment);
  RuntimeEmitter::emitGCStateStore(B, Address, Alignment, GCState::Safe);
  Poll();
  B.SetInsertPoint(Call.getNextNode());
  RuntimeEmitter::emitGCStateStore(B, Address, Alignment, Previous);
  Poll();
}
