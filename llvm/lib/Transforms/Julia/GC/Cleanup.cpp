//===- Cleanup.cpp - Remove what served implicit roots --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Cleanup.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
class Cleanup {
public:
  Cleanup(Function &F, const Dialect &D, RuntimeCallLowering *Runtime)
      : F(F), D(D), Runtime(Runtime),
        PointerAlign(F.getDataLayout().getPointerABIAlignment(0)) {}

  bool run();

private:
  void withdrawImmutability(Instruction &I);
  bool isTiedToObject(const MDNode &Tag) const;
  Value *lowerCall(CallInst &Call);
  Value *lowerGenericCall(GenericCallInst &Call);
  AllocaInst *getArgumentArray(unsigned Count);
  Value *lowerBundles(CallInst &Call);
  void zeroIndirectly(CallInst &Call);

  Function &F;
  const Dialect &D;
  RuntimeCallLowering *Runtime;
  Align PointerAlign;
  /// What replaces each immutable access tag met so far.
  SmallDenseMap<MDNode *, MDNode *, 8> MutableTags;
  /// The boxed arguments of all generic calls.
  AllocaInst *ArgumentArray = nullptr;
  bool Changed = false;
};
} // namespace

SmallVector<OperandBundleDef, 1>
julia::getForeignBundles(const CallBase &Call) {
  SmallVector<OperandBundleDef, 1> Bundles;
  for (unsigned I = 0, E = Call.getNumOperandBundles(); I != E; ++I)
    if (!isJuliaBundle(Call.getOperandBundleAt(I).getTagName()))
      Bundles.emplace_back(Call.getOperandBundleAt(I));
  return Bundles;
}

std::optional<ZeroedRange> julia::getZeroedRange(const CallInst &Call,
                                                 StringRef Tag) {
  unsigned Count = Call.countOperandBundlesOfType(Tag);
  if (Count == 0)
    return std::nullopt;
  ArrayRef<Use> Inputs;
  if (Count == 1)
    Inputs = Call.getOperandBundle(Tag)->Inputs;
  if (Inputs.size() != 2 || !Inputs[0]->getType()->isIntegerTy() ||
      !Inputs[1]->getType()->isIntegerTy()) {
    reportError(Call, ErrorKind::Malformed,
                "expected one " + Tag + " bundle with an offset and a size");
    return std::nullopt;
  }
  if (auto *Size = dyn_cast<ConstantInt>(Inputs[1]); Size && Size->isZero())
    return std::nullopt;
  return ZeroedRange{Inputs[0], Inputs[1]};
}

Value *julia::emitDerivedPointer(IRBuilderBase &B, Value *Object) {
  return B.CreateAddrSpaceCast(Object, B.getPtrTy(AddrSpace::Derived));
}

void julia::emitZeroFill(IRBuilderBase &B, Value *Pointer, Value *Size) {
  const DataLayout &DL = B.GetInsertBlock()->getDataLayout();
  B.CreateMemSet(Pointer, B.getInt8(0), Size, DL.getPointerABIAlignment(0));
}

/// Whether the memory of \p Tag is only immutable while its object lives.
/// Mutable is always true, so the version need not be known.
bool Cleanup::isTiedToObject(const MDNode &Tag) const {
  return anyTBAAAncestor(&Tag, [&](StringRef Name) {
    if (Name == "jtbaa_memoryptr" || Name == "jtbaa_memorylen")
      return D.mayHave(Feature::MemoryHeaderTBAA);
    if (Name == "jtbaa_memory")
      return D.mayHave(Feature::ImmutableScopes);
    return Name == "jtbaa_const";
  });
}

void Cleanup::withdrawImmutability(Instruction &I) {
  if (auto *Load = dyn_cast<LoadInst>(&I);
      Load && Load->hasMetadata(LLVMContext::MD_invariant_load) &&
      (isSpecialAddrSpace(Load->getPointerAddressSpace()) ||
       !D.mayHave(Feature::OrdinaryLoadsStayInvariant))) {
    Load->setMetadata(LLVMContext::MD_invariant_load, nullptr);
    Changed = true;
  }
  MDNode *Tag = I.getMetadata(LLVMContext::MD_tbaa);
  // The fourth operand is the flag for immutable memory.
  if (!Tag || Tag->getNumOperands() != 4)
    return;
  auto [It, Inserted] = MutableTags.try_emplace(Tag, Tag);
  if (Inserted && isTiedToObject(*Tag))
    It->second = MDBuilder(F.getContext()).createMutableTBAAAccessTag(Tag);
  if (It->second != Tag) {
    I.setMetadata(LLVMContext::MD_tbaa, It->second);
    Changed = true;
  }
}

AllocaInst *Cleanup::getArgumentArray(unsigned Count) {
  LLVMContext &Ctx = F.getContext();
  Constant *Size = ConstantInt::get(Type::getInt32Ty(Ctx), Count);
  if (!ArgumentArray)
    ArgumentArray = new AllocaInst(
        getTrackedPointerType(Ctx), F.getDataLayout().getAllocaAddrSpace(),
        Size, D.mayHave(Feature::NamedLoweredValues) ? "jlcallframe" : "",
        F.getEntryBlock().begin());
  else if (cast<ConstantInt>(ArgumentArray->getArraySize())->getZExtValue() <
           Count)
    ArgumentArray->setOperand(0, Size);
  return ArgumentArray;
}

/// The attributes for the native call, with \p Args, that replaces \p Call.
static AttributeList getNativeAttributes(const GenericCallInst &Call,
                                         ArrayRef<Value *> Args) {
  LLVMContext &Ctx = Call.getContext();
  AttributeList Own = Call.getAttributes();
  AttributeList Declared;
  if (const Function *Callee = Call.getCalledFunction())
    Declared = Callee->getAttributes();
  SmallVector<AttributeSet, 4> Params;
  for (auto [I, Arg] : enumerate(Args))
    Params.push_back(Arg->getType()->isPointerTy() ? Declared.getParamAttrs(I)
                                                   : AttributeSet());
  return AttributeList::get(
      Ctx, Own.getFnAttrs().addAttributes(Ctx, Declared.getFnAttrs()),
      Own.getRetAttrs().addAttributes(Ctx, Declared.getRetAttrs()), Params);
}

Value *Cleanup::lowerGenericCall(GenericCallInst &Call) {
  IRBuilder<> B(&Call);
  auto Boxed = Call.getBoxedArguments();
  unsigned Count = size(Boxed);
  Value *Array = ConstantPointerNull::get(B.getPtrTy());
  if (Count != 0) {
    AllocaInst *Storage = getArgumentArray(Count);
    for (auto [I, Arg] : enumerate(Boxed))
      B.CreateAlignedStore(
          Arg,
          B.CreateConstInBoundsGEP1_32(Storage->getAllocatedType(), Storage, I),
          PointerAlign);
    Array = B.CreateAddrSpaceCast(Storage, B.getPtrTy());
  }

  SmallVector<Value *, 4> Args = {Call.getFunctionObject(), Array,
                                  B.getInt32(Count)};
  if (Value *Extra = Call.getExtra())
    Args.push_back(Extra);
  SmallVector<Type *, 4> Params;
  for (Value *Arg : Args)
    Params.push_back(Arg->getType());
  CallInst *Native =
      B.CreateCall(FunctionType::get(Call.getType(), Params, false),
                   Call.getTarget(), Args, getForeignBundles(Call));
  Native->setAttributes(getNativeAttributes(Call, Args));
  // musttail demands the caller's prototype, which the new call does not have.
  if (!Call.isMustTailCall())
    Native->setTailCallKind(Call.getTailCallKind());
  Native->copyMetadata(Call);
  return Native;
}

void Cleanup::zeroIndirectly(CallInst &Call) {
  std::optional<ZeroedRange> Range =
      getZeroedRange(Call, bundle::ZeroInitIndirect);
  if (!Range)
    return;
  if (!Call.getType()->isPointerTy() || Call.isMustTailCall()) {
    reportError(Call, ErrorKind::Malformed,
                "a " + bundle::ZeroInitIndirect +
                    " bundle needs a call that yields an object to its caller");
    return;
  }
  IRBuilder<> B(Call.getNextNode());
  B.SetCurrentDebugLocation(Call.getDebugLoc());
  Value *Field = B.CreateInBoundsGEP(
      B.getInt8Ty(), emitDerivedPointer(B, &Call), Range->Offset);
  emitZeroFill(B, B.CreateAlignedLoad(B.getPtrTy(), Field, PointerAlign),
               Range->Size);
}

Value *Cleanup::lowerBundles(CallInst &Call) {
  SmallVector<OperandBundleDef, 1> Foreign = getForeignBundles(Call);
  if (Foreign.size() == Call.getNumOperandBundles())
    return nullptr;
  // This order leaves no poll between the call and the zeroing of its result.
  if (Call.countOperandBundlesOfType(bundle::Transition))
    Runtime->emitTransition(Call);
  zeroIndirectly(Call);
  CallInst *Plain = CallInst::Create(&Call, Foreign, Call.getIterator());
  Plain->copyMetadata(Call);
  return Plain;
}

/// Returns what replaces \p Call, or null if it stays.
Value *Cleanup::lowerCall(CallInst &Call) {
  auto CastToResult = [&](Value *Pointer) {
    return CastInst::CreatePointerBitCastOrAddrSpaceCast(
        Pointer, Call.getType(), "", Call.getIterator());
  };
  switch (IntrinsicKind Kind = classifyCallee(Call, D)) {
  case IntrinsicKind::PreserveBegin:
  case IntrinsicKind::PreserveEnd:
  case IntrinsicKind::RootFlush:
    return UndefValue::get(Type::getTokenTy(F.getContext()));
  case IntrinsicKind::PointerFromObjref:
    return CastToResult(cast<PointerFromObjrefInst>(Call).getObject());
  case IntrinsicKind::GCLoaded:
    return CastToResult(cast<GCLoadedInst>(Call).getData());
  case IntrinsicKind::Call:
  case IntrinsicKind::Call2:
  case IntrinsicKind::Call3:
    return lowerGenericCall(cast<GenericCallInst>(Call));
  case IntrinsicKind::AllocObj:
  case IntrinsicKind::AllocMemory:
  case IntrinsicKind::TypeOf:
  case IntrinsicKind::Blackbox:
    return Runtime->lowerIntrinsic(Call, Kind);
  default:
    return Call.hasOperandBundles() ? lowerBundles(Call) : nullptr;
  }
}

bool Cleanup::run() {
  for (BasicBlock &BB : F) {
    for (auto It = BB.begin(); It != BB.end();) {
      if (It->hasMetadataOtherThanDebugLoc())
        withdrawImmutability(*It);
      // An undefined field could be a reference that gets stored to the frame.
      if (auto *Insert = dyn_cast<InsertValueInst>(It);
          Insert && isa<UndefValue>(Insert->getAggregateOperand())) {
        Insert->setOperand(InsertValueInst::getAggregateOperandIndex(),
                           Constant::getNullValue(Insert->getType()));
        Changed = true;
      }
      auto *Call = dyn_cast<CallInst>(It);
      Value *Replacement = Call ? lowerCall(*Call) : nullptr;
      // Advancing only now visits the code that was emitted after the call.
      ++It;
      if (!Replacement)
        continue;
      if (Call->hasName() && isa<Instruction>(Replacement))
        Replacement->takeName(Call);
      // Even without uses, so that value handles follow.
      if (Call->getType() == Replacement->getType())
        Call->replaceAllUsesWith(Replacement);
      Call->eraseFromParent();
      Changed = true;
    }
  }
  return Changed;
}

bool julia::cleanUp(Function &F, const Dialect &D,
                    RuntimeCallLowering *Runtime) {
  return Cleanup(F, D, Runtime).run();
}
