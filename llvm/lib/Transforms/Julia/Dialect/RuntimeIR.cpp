//===- RuntimeIR.cpp - Code that talks to Julia's runtime -----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/RuntimeIR.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Declarations.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

Argument *julia::getGCStackParameter(Function &F) {
  AttributeList Attrs = F.getAttributes();
  for (Argument &Arg : F.args())
    if (Arg.getType()->isPointerTy() &&
        Attrs.hasParamAttr(Arg.getArgNo(), attr::GCStack))
      return &Arg;
  return nullptr;
}

Value *julia::findGCStack(Function &F, const Dialect &D) {
  if (F.isDeclaration())
    return nullptr;
  for (Instruction &I : F.getEntryBlock())
    if (isa<GetPGCStackInst>(I))
      return &I;
  Argument *Param = getGCStackParameter(F);
  return Param && D.has(Feature::GCStackParameter) ? Param : nullptr;
}

bool julia::makeGCStackAvailable(Value &GCStack, const Instruction &User) {
  auto *Getter = dyn_cast<Instruction>(&GCStack);
  if (!Getter || Getter->getParent() != User.getParent() ||
      !User.comesBefore(Getter))
    return true;
  if (classify(Getter) == IntrinsicKind::GetPGCStackOrNew)
    return false;
  BasicBlock &Entry = *Getter->getParent();
  Getter->moveBefore(Entry, Entry.begin());
  return true;
}

void julia::setAccessTag(Instruction &Access, AccessTag Tag) {
  LLVMContext &Ctx = Access.getContext();
  Access.setMetadata(LLVMContext::MD_tbaa, getAccessTag(Ctx, Tag));
  if (Tag == AccessTag::Constant && isa<LoadInst>(Access))
    Access.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Ctx, {}));
}

RuntimeEmitter::RuntimeEmitter(Function &F, const Dialect &D,
                               const RuntimeFacts &Given)
    : F(F), D(D), Given(Given),
      Word(F.getDataLayout().getIntPtrType(F.getContext())),
      WordAlign(F.getDataLayout().getPointerABIAlignment(0)) {}

bool RuntimeEmitter::require(ArrayRef<Fact> Needed) {
  bool AllKnown = true;
  for (Fact Id : Needed) {
    auto [It, IsNew] = LookedUp.try_emplace(Id);
    if (IsNew)
      It->second = requireFact(Id, Given, D, F);
    AllKnown &= It->second.has_value();
  }
  return AllKnown;
}

const FactValue &RuntimeEmitter::getFact(Fact Id) {
  static const FactValue Unknown;
  return require(Id) ? *LookedUp[Id] : Unknown;
}

bool RuntimeEmitter::lacksFact() const {
  return any_of(LookedUp, [](const auto &Entry) { return !Entry.second; });
}

Value *RuntimeEmitter::emitField(IRBuilderBase &B, Value *Base, int64_t Offset,
                                 const Twine &Name) const {
  int64_t WordSize = Word->getBitWidth() / 8;
  if (Offset % WordSize != 0 || D.has(Feature::ByteOffsetGEPs))
    return B.CreateInBoundsGEP(B.getInt8Ty(), Base,
                               ConstantInt::getSigned(B.getInt32Ty(), Offset),
                               Name);
  return B.CreateInBoundsGEP(B.getPtrTy(), Base,
                             ConstantInt::getSigned(Word, Offset / WordSize),
                             Name);
}

Value *RuntimeEmitter::emitTask(IRBuilderBase &B, Value *GCStack) {
  return emitField(B, GCStack, -getNumber(Fact::TaskGCStack), "current_task");
}

Value *RuntimeEmitter::emitThreadState(IRBuilderBase &B, Value *Task) {
  Value *Field = emitField(B, Task, getNumber(Fact::TaskPTLS), "ptls_field");
  LoadInst *State =
      B.CreateAlignedLoad(B.getPtrTy(), Field, WordAlign, "ptls_load");
  setAccessTag(*State, AccessTag::Frame);
  return State;
}

Value *RuntimeEmitter::emitGCStateAddress(IRBuilderBase &B,
                                          Value *ThreadState) {
  return B.CreateConstInBoundsGEP1_32(B.getInt8Ty(), ThreadState,
                                      getNumber(Fact::TLSGCState), "gc_state");
}

Align RuntimeEmitter::getGCStateAlign() {
  return commonAlignment(WordAlign, getNumber(Fact::TLSGCState));
}

Value *RuntimeEmitter::emitGCStateLoad(IRBuilderBase &B, Value *Address,
                                       Align A, const Twine &Name) {
  LoadInst *State = B.CreateAlignedLoad(B.getInt8Ty(), Address, A, Name);
  State->setOrdering(AtomicOrdering::Monotonic);
  return State;
}

void RuntimeEmitter::emitGCStateStore(IRBuilderBase &B, Value *Address, Align A,
                                      Value *State) {
  B.CreateAlignedStore(State, Address, A)->setOrdering(AtomicOrdering::Release);
}

void RuntimeEmitter::emitGCStateStore(IRBuilderBase &B, Value *Address, Align A,
                                      GCState State) {
  emitGCStateStore(B, Address, A, B.getInt8(static_cast<uint8_t>(State)));
}

LoadInst *RuntimeEmitter::emitPoll(IRBuilderBase &B, Value *ThreadState,
                                   PollForm Form,
                                   std::optional<AccessTag> Tag) {
  Value *Field =
      emitField(B, ThreadState, getNumber(Fact::TLSSafepoint),
                D.has(Feature::NamedSafepointAddress) ? "safepoint_addr" : "");
  LoadInst *Page =
      B.CreateAlignedLoad(B.getPtrTy(), Field, WordAlign, "safepoint");
  if (D.has(Feature::AtomicSafepointLoad))
    Page->setOrdering(AtomicOrdering::Monotonic);
  if (Tag)
    setAccessTag(*Page, *Tag);

  emitSignalFence(B);
  if (Form == PollForm::Lowered)
    emitPageRead(B, Page);
  else
    B.CreateCall(FunctionType::get(B.getVoidTy(), B.getPtrTy(), false),
                 declare(*F.getParent(), IntrinsicKind::Safepoint, D), Page);
  emitSignalFence(B);
  return Page;
}

void RuntimeEmitter::emitPageRead(IRBuilderBase &B, Value *Page) const {
  B.CreateLoad(Word, Page, /*isVolatile=*/true);
}

void RuntimeEmitter::emitSignalFence(IRBuilderBase &B) {
  B.CreateFence(AtomicOrdering::SequentiallyConsistent,
                SyncScope::SingleThread);
}
