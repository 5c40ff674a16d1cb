//===- ExpandAtomicModify.cpp - Lower julia.atomicmodify ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// julia.atomicmodify replaces a value in memory by a function of it. A
/// compare-exchange loop around a call of that function is always right, but
/// one atomicrmw is faster, and the function is often a mere addition behind a
/// few wrappers.
///
/// So the pass calls the function on a tentative atomicrmw and inlines the call
/// if that looks promising. The inlined code then either is an operation that
/// the atomicrmw can take over, or hands the old value to another call, which
/// is treated alike. After a few rounds the call that is still pending goes
/// into a loop. Code that was inlined by then does not depend on the old value,
/// so it stays ahead of the loop.
///
//===----------------------------------------------------------------------===//

#include "AtomicShapes.h"
#include "LoweringUtils.h"
#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MemoryModelRelaxationAnnotations.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/Intrinsics.h"
#include "llvm/Transforms/Julia/RuntimeLowering.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr unsigned MaxInlinings = 4;

namespace {
using ProspectCache = DenseMap<std::pair<Function *, unsigned>, Prospect>;

/// Lowers one call that has passed checkCall.
class ModifyExpansion {
public:
  ModifyExpansion(AtomicModifyInst &Modify, ProspectCache &Prospects);

  /// After an error, which has been reported, the call remains.
  void run();

private:
  enum class Outcome : uint8_t { Done, NeedsLoop, Failed };

  void createPendingCall();
  Prospect getPendingProspect();
  bool inlinePendingCall();
  Outcome tryAtomicRMW();
  Outcome finishAtomicRMW(const AtomicShape &Shape, bool AtEnd);
  void emitLoop(Align A);
  void copyMetadataTo(Instruction &Atomic) const;
  Outcome fail(const Twine &Why) const;

  AtomicModifyInst &Modify;
  ProspectCache &Prospects;
  Type *Ty;
  AtomicOrdering Ordering;
  SyncScope::ID Scope;
  IRBuilder<InstSimplifyFolder, IRBuilderCallbackInserter> B;

  /// The call that is still to compute the new value, and its old value.
  Use *PendingArg = nullptr;
  CallInst *getPendingCall() const {
    return cast<CallInst>(PendingArg->getUser());
  }
  AtomicRMWInst *RMW = nullptr;
  Value *Old = nullptr;
  Value *New = nullptr;
};
} // namespace

static std::string quote(const Type *Ty) {
  std::string Text;
  raw_string_ostream(Text) << "'" << *Ty << "'";
  return Text;
}

static void refuse(const CallInst &Call, const Twine &Why) {
  reportError(Call, ErrorKind::Lowering,
              "cannot expand an atomic modify: " + Why);
}

static std::optional<std::string> checkValueType(const AtomicModifyInst &Call) {
  Type *Ty = Call.getType()->getStructElementType(0);
  if (!Ty->isIntOrPtrTy() && !Ty->isFloatingPointTy())
    return "the type " + quote(Ty) +
           " is not a scalar integer, floating-point or pointer type";
  uint64_t Bits = Call.getDataLayout().getTypeSizeInBits(Ty);
  if (Bits < 8 || !isPowerOf2_64(Bits))
    return "the size of the type " + quote(Ty) +
           " is not a power of two of bytes";
  return std::nullopt;
}

/// Whether \p Operation can be called with an old value and the extra arguments
/// of \p Call, and returns a new value.
static bool fitsCall(const Function &Operation, const AtomicModifyInst &Call) {
  SmallVector<Type *> Args = {Call.getType()->getStructElementType(0)};
  for (const Value *Extra : Call.getExtraArguments())
    Args.push_back(Extra->getType());
  FunctionType *Ty = Operation.getFunctionType();
  if (Ty->isVarArg() && Args.size() > Ty->getNumParams())
    Args.truncate(Ty->getNumParams());
  return Ty->getReturnType() == Args.front() && equal(Ty->params(), Args);
}

/// Why \p Call cannot be lowered. Nothing if it can.
static std::optional<std::string> checkCall(const CallInst &Call,
                                            size_t NumScopes) {
  if (std::optional<std::string> Why = checkIntrinsicUse(
          Call.getCalledOperandUse(), IntrinsicKind::AtomicModify))
    return "it takes an address, a function, a constant ordering and a "
           "constant scope, so " +
           *Why;
  const auto &Modify = cast<AtomicModifyInst>(Call);
  const auto *Operation = dyn_cast<Function>(Modify.getOperation());
  if (!Operation || Operation->arg_empty())
    return "the operation is not a function with a parameter for the old value";

  uint64_t Ordering = Modify.getRawOrdering()->getLimitedValue();
  // 3 is reserved for consume.
  if (Ordering == 0 || Ordering == 3 ||
      Ordering > static_cast<uint64_t>(AtomicOrdering::LAST))
    return "the ordering " + std::to_string(Ordering) + " is invalid";
  uint64_t Scope = Modify.getRawSyncScope()->getLimitedValue();
  if (Scope >= NumScopes)
    return "the synchronization scope " + std::to_string(Scope) +
           " does not exist";
  if (std::optional<std::string> Why = checkValueType(Modify))
    return Why;
  if (!fitsCall(*Operation, Modify))
    return "the operation's type " + quote(Operation->getFunctionType()) +
           " does not fit the value and the extra arguments";
  return std::nullopt;
}

ModifyExpansion::ModifyExpansion(AtomicModifyInst &Modify,
                                 ProspectCache &Prospects)
    : Modify(Modify), Prospects(Prospects),
      Ty(Modify.getType()->getStructElementType(0)),
      Ordering(getMergedAtomicOrdering(
          AtomicOrdering::Monotonic,
          static_cast<AtomicOrdering>(
              Modify.getRawOrdering()->getZExtValue()))),
      Scope(Modify.getRawSyncScope()->getZExtValue()),
      B(Modify.getContext(), InstSimplifyFolder(Modify.getDataLayout()),
        IRBuilderCallbackInserter([&Modify](Instruction *I) {
          I->copyMetadata(Modify, LLVMContext::MD_pcsections);
          if (canInstructionHaveMMRAs(*I))
            I->copyMetadata(Modify, LLVMContext::MD_mmra);
        })) {
  B.SetInsertPoint(&Modify);
}

ModifyExpansion::Outcome ModifyExpansion::fail(const Twine &Why) const {
  refuse(Modify, Why);
  return Outcome::Failed;
}

void ModifyExpansion::copyMetadataTo(Instruction &Atomic) const {
  Atomic.copyMetadata(Modify);
  // These are valid on calls only.
  for (unsigned Kind : {LLVMContext::MD_prof, LLVMContext::MD_memprof,
                        LLVMContext::MD_callsite, LLVMContext::MD_fpmath})
    Atomic.setMetadata(Kind, nullptr);
}

void ModifyExpansion::createPendingCall() {
  auto *Operation = cast<Function>(Modify.getOperation());
  SmallVector<Value *> Args = {PoisonValue::get(Ty)};
  append_range(Args, Modify.getExtraArguments());
  SmallVector<OperandBundleDef> Bundles;
  Modify.getOperandBundlesAsDefs(Bundles);
  CallInst *Call = B.CreateCall(Operation, Args, Bundles);
  Call->setCallingConv(Operation->getCallingConv());
  Function &Caller = *Modify.getFunction();
  if (Caller.hasFnAttribute(Attribute::StrictFP))
    Call->addFnAttr(Attribute::StrictFP);
  // Between two functions with debug info, a call must have a location.
  DISubprogram *Scope = Caller.getSubprogram();
  if (!Call->getDebugLoc() && Scope && Operation->getSubprogram())
    Call->setDebugLoc(DILocation::get(Caller.getContext(), 0, 0, Scope));
  PendingArg = &Call->getArgOperandUse(0);
}

Prospect ModifyExpansion::getPendingProspect() {
  Function *Callee = getPendingCall()->getCalledFunction();
  if (!Callee || Callee == Modify.getFunction() ||
      getPendingCall()->isByValArgument(PendingArg->getOperandNo()))
    return Prospect::None;
  auto [It, IsNew] =
      Prospects.try_emplace({Callee, PendingArg->getOperandNo()});
  if (IsNew)
    It->second = getProspect(*Callee, PendingArg->getOperandNo());
  return It->second;
}

/// On success, sets New to what the call returned.
bool ModifyExpansion::inlinePendingCall() {
  CallInst *Call = getPendingCall();
  // The inliner tells the result only to the users of the call.
  auto *Result = new FreezeInst(Call);
  InlineFunctionInfo Info;
  bool Inlined = InlineFunction(*Call, Info).isSuccess();
  New = Result->getOperand(0);
  Result->deleteValue();
  return Inlined;
}

static void moveBefore(Instruction &I, Instruction &Position) {
  I.moveBeforePreserving(*Position.getParent(), Position.getIterator());
}

ModifyExpansion::Outcome
ModifyExpansion::finishAtomicRMW(const AtomicShape &Shape, bool AtEnd) {
  if (!Shape.Operand && !Ty->isIntegerTy())
    return fail("an operation that returns the old value needs an integer, "
                "not the type " +
                quote(Ty));
  if (Instruction *Key = Shape.getKeyInstruction()) {
    if (AtEnd) {
      moveBefore(*Key, Modify);
      if (New != Key)
        moveBefore(*cast<Instruction>(New), Modify);
    }
    moveBefore(*RMW, *Key);
  } else if (Shape.Operand) {
    moveBefore(*RMW, Modify);
  }
  RMW->setOperation(Shape.Operation);
  RMW->setOperand(1,
                  Shape.Operand ? Shape.Operand : Constant::getNullValue(Ty));
  Old = RMW;
  return Outcome::Done;
}

ModifyExpansion::Outcome ModifyExpansion::tryAtomicRMW() {
  bool AtEnd = false;
  for (unsigned Round = 0; Round != MaxInlinings; ++Round) {
    Prospect P = getPendingProspect();
    if (P == Prospect::None)
      break;
    AtEnd |= P == Prospect::AtEnd;
    if (!RMW) {
      IRBuilderBase::InsertPointGuard Guard(B);
      B.SetInsertPoint(getPendingCall());
      RMW = B.CreateAtomicRMW(AtomicRMWInst::Xchg, Modify.getPointer(),
                              PoisonValue::get(Ty), Modify.getPointerAlign(),
                              Ordering, Scope);
      copyMetadataTo(*RMW);
      PendingArg->set(RMW);
    }
    if (!inlinePendingCall())
      break;

    std::optional<AtomicShape> Shape = matchAtomicShape(RMW, New);
    if (!Shape)
      return fail("inlining the operation gave code that matches no atomicrmw");
    if (!Shape->isForwarding())
      return finishAtomicRMW(*Shape, AtEnd);
    PendingArg = Shape->Key;
    moveBefore(*RMW, *getPendingCall());
  }
  return Outcome::NeedsLoop;
}

void ModifyExpansion::emitLoop(Align A) {
  Value *Address = Modify.getPointer();
  BasicBlock *Before = Modify.getParent();
  B.SetInsertPoint(&Modify);
  LoadInst *Initial = B.CreateAlignedLoad(Ty, Address, A);
  Initial->setOrdering(AtomicOrdering::Unordered);
  BasicBlock *End = Before->splitBasicBlock(&Modify, "atomicrmw.end");
  auto *Loop = BasicBlock::Create(B.getContext(), "atomicrmw.start",
                                  Before->getParent(), End);
  Before->getTerminator()->setSuccessor(0, Loop);
  Before->getTerminator()->copyMetadata(Modify, LLVMContext::MD_pcsections);

  B.SetInsertPoint(Loop);
  PHINode *Loaded = B.CreatePHI(Ty, 2, "loaded");
  CallInst *Call = getPendingCall();
  Call->moveBeforePreserving(*Loop, Loop->end());
  PendingArg->set(Loaded);
  New = Call;

  Type *Bits =
      Ty->isFloatingPointTy() ? B.getIntNTy(Ty->getPrimitiveSizeInBits()) : Ty;
  Value *Desired = B.CreateBitCast(New, Bits);
  Value *Expected = B.CreateBitCast(Loaded, Bits);
  AtomicCmpXchgInst *Exchange =
      B.CreateAtomicCmpXchg(Address, Expected, Desired, A, Ordering,
                            AtomicOrdering::Monotonic, Scope);
  copyMetadataTo(*Exchange);
  Value *Success = B.CreateExtractValue(Exchange, 1, "success");
  Old = B.CreateBitCast(B.CreateExtractValue(Exchange, 0, "newloaded"), Ty);
  B.CreateCondBr(Success, End, Loop);
  Loaded->addIncoming(Initial, Before);
  Loaded->addIncoming(Old, Loop);
}

void ModifyExpansion::run() {
  createPendingCall();
  Outcome Result = tryAtomicRMW();
  if (Result != Outcome::Done && RMW) {
    RMW->replaceAllUsesWith(PoisonValue::get(Ty));
    RMW->eraseFromParent();
  }
  if (Result == Outcome::Failed)
    return;
  if (Result == Outcome::NeedsLoop) {
    if (!Modify.getPointerAlign()) {
      getPendingCall()->eraseFromParent();
      fail("a compare-exchange loop needs an align attribute on the address");
      return;
    }
    emitLoop(*Modify.getPointerAlign());
  }
  B.SetInsertPoint(&Modify);
  replacePair(B, Modify, Old, New);
  Modify.eraseFromParent();
}

PreservedAnalyses ExpandAtomicModifyPass::run(Function &F,
                                              FunctionAnalysisManager &) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallInst>(&I);
    auto *Callee =
        Call ? dyn_cast<Function>(Call->getCalledOperand()) : nullptr;
    if (Callee && classifyName(*Callee) == IntrinsicKind::AtomicModify)
      Calls.push_back(Call);
  }
  const Dialect *D = Calls.empty() ? nullptr : getDialect(*F.getParent());
  if (!D || !D->has(Feature::AtomicModify))
    return PreservedAnalyses::all();

  SmallVector<StringRef> Scopes;
  F.getContext().getSyncScopeNames(Scopes);
  for (CallInst *Call : Calls) {
    if (std::optional<std::string> Why = checkCall(*Call, Scopes.size())) {
      refuse(*Call, *Why);
      return PreservedAnalyses::all();
    }
  }

  // An expansion may split its block, which moves all that follows. To stay
  // linear, set aside what starts at the next call until it is that one's turn.
  SmallVector<BasicBlock *> SetAside(Calls.size());
  for (size_t I = Calls.size() - 1; I != 0; --I)
    if (Calls[I]->getParent() == Calls[I - 1]->getParent())
      SetAside[I] = Calls[I]->getParent()->splitBasicBlock(Calls[I]);

  ProspectCache Prospects;
  for (auto [Call, Rest] : zip_equal(Calls, SetAside)) {
    if (Rest)
      MergeBlockIntoPredecessor(Rest);
    ModifyExpansion(*cast<AtomicModifyInst>(Call), Prospects).run();
  }
  return PreservedAnalyses::none();
}
