//===- FrameBuilder.cpp - Emit a GC frame ---------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FrameBuilder.h"
#include "UndefinedRoots.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Declarations.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

/// The alignment that a frame has anyway.
static constexpr unsigned DefaultFrameAlignment = 16;
/// From this many adjacent slots on, a memset resets them.
static constexpr unsigned MinResetRun = 4;

namespace {
class FrameBuilder {
public:
  FrameBuilder(Function &F, const GCRoots &Roots, const FrameLayout &Layout,
               RootValues &Values, const Dialect &D)
      : F(F), Roots(Roots), Layout(Layout), Values(Values), D(D),
        B(F.getContext()),
        Stores(Roots.Stack.FrameStores.begin(), Roots.Stack.FrameStores.end()) {
  }

  void removeNullStores();
  void createFrame(Value *GCStack);
  void moveAlloca(AllocaInst &Alloca, unsigned Slot);
  void mirrorStores();
  void storeRoots();
  void popFrame();
  ArrayRef<WeakVH> getStores() const { return Stores; }

private:
  void moveBefore(Instruction *I);
  CallInst *emitCall(IntrinsicKind Kind, Type *Result, ArrayRef<Value *> Args);
  CallInst *emitSlotAddress(unsigned Slot, StringRef NamePrefix = "");
  Value *emitCopyNumber(StoreInst &Store, ArrayRef<StackRoots::Span> Spans,
                        unsigned &Copies);
  void storeToSlot(unsigned Slot, RootId Id, CallBase &Before);
  void resetSlots(MutableArrayRef<unsigned> Slots, CallBase &Before);
  void updateSlots(unsigned Safepoint);

  Function &F;
  const GCRoots &Roots;
  const FrameLayout &Layout;
  RootValues &Values;
  const Dialect &D;
  IRBuilder<> B;
  CallInst *Frame = nullptr;
  FunctionCallee GetSlot;
  /// The stores of references to the frame. Null for one that was erased.
  SmallVector<WeakVH> Stores;
};
} // namespace

void FrameBuilder::moveBefore(Instruction *I) {
  B.SetInsertPoint(I);
  B.SetCurrentDebugLocation({});
}

CallInst *FrameBuilder::emitCall(IntrinsicKind Kind, Type *Result,
                                 ArrayRef<Value *> Args) {
  SmallVector<Type *, 2> Params;
  for (Value *Arg : Args)
    Params.push_back(Arg->getType());
  return B.CreateCall(FunctionType::get(Result, Params, false),
                      declare(*F.getParent(), Kind, D), Args);
}

CallInst *FrameBuilder::emitSlotAddress(unsigned Slot, StringRef NamePrefix) {
  if (!GetSlot)
    GetSlot = {
        FunctionType::get(B.getPtrTy(), {B.getPtrTy(), B.getInt32Ty()}, false),
        declare(*F.getParent(), IntrinsicKind::GetFrameSlot, D)};
  CallInst *Address = B.CreateCall(GetSlot, {Frame, B.getInt32(Slot)});
  if (!NamePrefix.empty() && D.mayHave(Feature::NamedLoweredValues))
    Address->setName(NamePrefix + Twine(Slot));
  return Address;
}

/// A new frame is zeroed, so the allocas in it need not be.
void FrameBuilder::removeNullStores() {
  if (Layout.Allocas.empty() || !D.mayHave(Feature::NullStoreRemoval))
    return;
  OffsetStripper Stripper(OffsetStripper::InBounds);
  // The allocas that may have been written in a way that is not followed here.
  SmallPtrSet<Value *, 4> Exposed;
  for (Instruction &I : make_early_inc_range(F.getEntryBlock())) {
    auto *Store = dyn_cast<StoreInst>(&I);
    auto *Fill = dyn_cast<MemSetInst>(&I);
    if (Store && Store->getValueOperand()->getType()->isPointerTy())
      Exposed.insert(Stripper.strip(Store->getValueOperand()));
    if (!Store &&
        (!Fill || Fill->hasOperandBundles() || Fill->canReturnTwice())) {
      if (I.mayWriteToMemory() || isa<SelectInst>(I))
        for (Value *Operand : I.operands())
          if (Operand->getType()->isPointerTy())
            Exposed.insert(Stripper.strip(Operand));
      continue;
    }
    Value *Target =
        Stripper.strip(Store ? Store->getPointerOperand() : Fill->getRawDest());
    if (isa<GetElementPtrInst>(Target))
      return;
    auto *Alloca = dyn_cast<AllocaInst>(Target);
    if (!Alloca || !Roots.Stack.Moved.contains(Alloca))
      continue;
    auto *Stored =
        dyn_cast<Constant>(Store ? Store->getValueOperand() : Fill->getValue());
    if (I.isVolatile() || !Stored || !Stored->isNullValue())
      return;
    if (!Exposed.contains(Alloca) &&
        !(Store && Roots.Stack.Mirrored.contains(Store)) &&
        D.has(Feature::NullStoreRemoval))
      I.eraseFromParent();
  }
}

void FrameBuilder::createFrame(Value *GCStack) {
  Value *Size = B.getInt32(Layout.size());
  B.SetInsertPoint(&F.getEntryBlock(), F.getEntryBlock().begin());
  B.SetCurrentDebugLocation({});
  Frame = emitCall(IntrinsicKind::NewFrame, B.getPtrTy(), Size);
  Frame->setName("gcframe");
  if (Layout.Alignment > DefaultFrameAlignment)
    Frame->addRetAttr(
        Attribute::getWithAlignment(F.getContext(), Layout.Alignment));
  auto *Getter = dyn_cast<Instruction>(GCStack);
  moveBefore((Getter ? Getter : Frame)->getNextNode());
  emitCall(IntrinsicKind::PushFrame, B.getVoidTy(), {Frame, Size});
}

void FrameBuilder::moveAlloca(AllocaInst &Alloca, unsigned Slot) {
  auto EmitAddress = [&](Instruction *Before) {
    moveBefore(Before);
    return cast<Instruction>(
        B.CreateAddrSpaceCast(emitSlotAddress(Slot), Alloca.getType()));
  };
  Instruction *Address = EmitAddress(Frame->getNextNode());

  // An address for the whole function would occupy a register or spill slot.
  SmallDenseMap<BasicBlock *, Instruction *, 4> Copies;
  for (Use &U : make_early_inc_range(Alloca.uses())) {
    auto *Phi = dyn_cast<PHINode>(U.getUser());
    BasicBlock *BB = Phi ? Phi->getIncomingBlock(U)
                         : cast<Instruction>(U.getUser())->getParent();
    if (BB->isEntryBlock() || !D.has(Feature::SlotAddressesPerBlock) ||
        BB->getFirstInsertionPt() == BB->end())
      continue;
    Instruction *&Copy = Copies[BB];
    if (!Copy) {
      Copy = EmitAddress(&*BB->getFirstInsertionPt());
      Copy->setName(Alloca.getName());
    }
    U.set(Copy);
  }

  Address->takeName(&Alloca);
  Alloca.replaceAllUsesWith(Address);
  Alloca.eraseFromParent();
  if (Address->use_empty() && !Address->isUsedByMetadata() &&
      D.has(Feature::SlotAddressesPerBlock)) {
    auto *Call = cast<Instruction>(Address->stripPointerCasts());
    if (Call != Address)
      Address->eraseFromParent();
    Call->eraseFromParent();
  }
}

/// Numbers the words of \p Spans from 1 on, and emits the number of the one
/// that
/// \p Store writes, or 0 if it writes elsewhere. Adds them all to \p Copies.
Value *FrameBuilder::emitCopyNumber(StoreInst &Store,
                                    ArrayRef<StackRoots::Span> Spans,
                                    unsigned &Copies) {
  const DataLayout &DL = F.getDataLayout();
  Type *IntPtrTy = B.getIntPtrTy(DL);
  auto Int = [&](uint64_t N) { return ConstantInt::get(IntPtrTy, N); };
  auto AsInteger = [&](Value *Pointer) {
    return B.CreatePtrToInt(B.CreateAddrSpaceCast(Pointer, B.getPtrTy()),
                            IntPtrTy);
  };
  moveBefore(&Store);
  Value *Address = AsInteger(Store.getPointerOperand());
  Value *Number = Int(0);
  for (auto [Alloca, Words] : Spans) {
    Value *Offset = B.CreateSub(Address, AsInteger(Alloca));
    Value *Word = B.CreateUDiv(Offset, Int(DL.getPointerSize()));
    Value *IsInside = B.CreateICmpULT(Word, Int(Words));
    Number = B.CreateSelect(IsInside, B.CreateAdd(Word, Int(Copies)), Number);
    Copies += Words;
  }
  return Number;
}

void FrameBuilder::mirrorStores() {
  const Components &Types = Roots.Bases.getComponents();
  unsigned Slot = Layout.FirstMirrorSlot;
  for (StoreInst *Store : Roots.Stack.Mirrored) {
    Value *Stored = Store->getValueOperand();
    unsigned Copies = 1;
    Value *Copy = nullptr;
    if (auto Spans = Roots.Stack.Roaming.find(Store);
        Spans != Roots.Stack.Roaming.end())
      Copy = emitCopyNumber(*Store, Spans->second, Copies);
    for (unsigned Component : seq<unsigned>(Types.count(Stored->getType()))) {
      moveBefore(D.has(Feature::SlotAddressesPerBlock) ? Store
                                                       : Frame->getNextNode());
      Value *Address = emitSlotAddress(Slot, "gc_slot_addr");
      Slot += Copies;
      ComponentPath Path = Types.locate(Stored->getType(), Component);
      Value *Object =
          Path.IsTracked
              ? Values.emitComponent(Stored, Path, Store)
              : Values.emitRoot(Roots.Bases.getRoot(Stored, Component), Store);
      moveBefore(Store);
      if (Copy)
        Address = B.CreateInBoundsGEP(Object->getType(), Address, Copy);
      Stores.push_back(B.CreateStore(Object, Address));
    }
  }
}

void FrameBuilder::storeToSlot(unsigned Slot, RootId Id, CallBase &Before) {
  Value *Address = emitSlotAddress(Slot, "gc_slot_addr_");
  StoreInst *Store = B.CreateStore(Values.emitRoot(Id, &Before), Address);
  if (isRoot(Id))
    Stores.push_back(Store);
}

void FrameBuilder::resetSlots(MutableArrayRef<unsigned> Slots,
                              CallBase &Before) {
  bool UsesRuns = D.has(Feature::SlotResetRuns);
  if (UsesRuns) {
    sort(Slots);
    B.SetCurrentDebugLocation(Before.getDebugLoc());
  }
  const DataLayout &DL = F.getDataLayout();
  while (!Slots.empty()) {
    size_t Run = 1;
    while (UsesRuns && Run != Slots.size() && Slots[Run] == Slots[0] + Run)
      ++Run;
    if (Run >= MinResetRun)
      B.CreateMemSet(emitSlotAddress(Slots[0], "gc_slot_addr_"), B.getInt8(0),
                     Run * DL.getPointerSize(), Align(DL.getPointerSize()));
    else
      for (unsigned Slot : Slots.take_front(Run))
        storeToSlot(Slot, ExternalRoot, Before);
    Slots = Slots.drop_front(Run);
  }
  B.SetCurrentDebugLocation({});
}

void FrameBuilder::updateSlots(unsigned Safepoint) {
  RootSet Held = Roots.Held.getHeld(Safepoint);
  RootSet Inherited = Roots.Held.getInherited(Safepoint);
  if (Held == Inherited)
    return;
  CallBase &Call = *Roots.Uses.Safepoints[Safepoint].Call;
  const RootSetPool &Sets = Roots.Held.getPool();
  moveBefore(&Call);
  SmallVector<unsigned, 8> Dead;
  if (D.mayHave(Feature::SlotResets))
    Sets.forEachNotIn(Inherited, Held, [&](RootId Id) {
      if (!Layout.Slots.isPinned(Id))
        Dead.push_back(Layout.getSlot(Id));
    });
  if (!Dead.empty() && D.has(Feature::SlotResets))
    resetSlots(Dead, Call);
  Sets.forEachNotIn(Held, Inherited, [&](RootId Id) {
    storeToSlot(Layout.getSlot(Id), Id, Call);
  });
}

void FrameBuilder::storeRoots() {
  for (unsigned Block : seq<unsigned>(Roots.Uses.BlockStarts.size() - 1))
    for (RootEvent Event : reverse(Roots.Uses.getEvents(Block)))
      if (Event.Kind == RootEvent::Safepoint)
        updateSlots(Event.Id);
}

void FrameBuilder::popFrame() {
  for (ReturnInst *Return : Roots.Uses.Returns) {
    BasicBlock &BB = *Return->getParent();
    // Nothing may come between these calls and the return.
    Instruction *Exit = BB.getTerminatingMustTailCall();
    if (!Exit)
      Exit = BB.getTerminatingDeoptimizeCall();
    moveBefore(Exit ? Exit : Return);
    emitCall(IntrinsicKind::PopFrame, B.getVoidTy(), Frame);
  }
}

void julia::emitFrame(Function &F, Value *GCStack, const GCRoots &Roots,
                      const FrameLayout &Layout, RootValues &Values,
                      const Dialect &D) {
  FrameBuilder Builder(F, Roots, Layout, Values, D);
  for (Instruction *Marker : Roots.Stack.LifetimeMarkers)
    Marker->eraseFromParent();
  Builder.removeNullStores();
  Builder.createFrame(GCStack);
  for (auto [Alloca, Slot] : Layout.Allocas)
    Builder.moveAlloca(*Alloca, Slot);
  Builder.mirrorStores();
  Builder.storeRoots();
  Builder.popFrame();

  UndefinedRoots Undefined;
  for (Value *Store : Builder.getStores())
    if (Store)
      Undefined.replaceWithNull(cast<StoreInst>(Store)->getOperandUse(0));
}
