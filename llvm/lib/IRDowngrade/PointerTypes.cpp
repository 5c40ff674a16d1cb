//===- PointerTypes.cpp - Recovering pointer types ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PointerTypes.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/TypedPointerType.h"

using namespace llvm;
using namespace llvm::downgrade;

Type *downgrade::getPointee(Type *Ty) {
  auto *Typed = dyn_cast<TypedPointerType>(Ty);
  return Typed ? Typed->getElementType() : Type::getInt8Ty(Ty->getContext());
}

/// \p Ty with \p Pointee, if it is a pointer and there is one.
static Type *pointTo(Type *Ty, Type *Pointee) {
  if (!Ty->isPointerTy() || !Pointee || Pointee->isIntegerTy(8) ||
      !TypedPointerType::isValidElementType(Pointee))
    return Ty;
  return TypedPointerType::get(Pointee, Ty->getPointerAddressSpace());
}

/// What the user of \p U takes it to address, if that is plain.
static Type *getAccessedType(const Use &U) {
  const User *Access = U.getUser();
  if (const auto *GEP = dyn_cast<GEPOperator>(Access))
    return U.getOperandNo() == 0 ? GEP->getSourceElementType() : nullptr;
  if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(Access) ||
      U.getOperandNo() != (isa<StoreInst>(Access) ? 1 : 0))
    return nullptr;
  return cast<Instruction>(Access)->getAccessType();
}

/// What the attributes of parameter \p N say that it points to.
static Type *getAttributeType(LLVMContext &Ctx, AttributeList List,
                              unsigned N) {
  AttributeSet Attrs = List.getParamAttrs(N);
  if (Attrs.hasAttribute(Attribute::SwiftError))
    return PointerType::getUnqual(Ctx);
  for (Type *Ty :
       {Attrs.getByValType(), Attrs.getStructRetType(), Attrs.getElementType()})
    if (Ty)
      return Ty;
  return nullptr;
}

/// Only the lists of constructors and destructors need a typed pointer in
/// memory.
static Type *getValueType(const GlobalValue &GV) {
  Type *Ty = GV.getValueType();
  if (!isStructorList(GV))
    return Ty;
  LLVMContext &Ctx = GV.getContext();
  SmallVector<Type *> Fields(Ty->getArrayElementType()->subtypes());
  Fields[1] = pointTo(
      Fields[1], FunctionType::get(Type::getVoidTy(Ctx), /*isVarArg=*/false));
  return ArrayType::get(StructType::get(Ctx, Fields),
                        Ty->getArrayNumElements());
}

/// Whether \p U is one of the values that its user chooses from.
static bool isAlternative(const Use &U) {
  return isa<PHINode>(U.getUser()) ||
         (isa<SelectInst>(U.getUser()) && U.getOperandNo() != 0);
}

Type *PointerTypes::getType(const Value *V) {
  Type *Ty = V->getType();
  if (!Ty->isPointerTy())
    return Ty;
  if (Type *Known = Chosen.lookup(V))
    return Known;
  if (const auto *Arg = dyn_cast<Argument>(V))
    return getSignature(*Arg->getParent())->getParamType(Arg->getArgNo());
  if (const auto *F = dyn_cast<Function>(V))
    return pointTo(Ty, getSignature(*F));
  if (const auto *Alias = dyn_cast<GlobalAlias>(V))
    return getType(Alias->getAliasee());
  if (const auto *GV = dyn_cast<GlobalValue>(V))
    return pointTo(Ty, getValueType(*GV));
  if (const auto *Slot = dyn_cast<AllocaInst>(V))
    return pointTo(Ty, Slot->getAllocatedType());
  if (const auto *GEP = dyn_cast<GEPOperator>(V))
    return pointTo(Ty, GEP->getResultElementType());
  if (const auto *Cast = dyn_cast<AddrSpaceCastOperator>(V))
    if (isa<Constant>(V))
      return pointTo(Ty, getPointee(getType(Cast->getPointerOperand())));
  return Ty;
}

/// What the pointer parameters of \p F point to if it is in libdevice.
static Type *getLibdevicePointee(const Function &F) {
  StringRef Name = F.getName();
  if (!Name.consume_front("__nv_") || F.arg_size() < 2)
    return nullptr;
  if (Name.starts_with("frexp") || Name.starts_with("remquo"))
    return Type::getInt32Ty(F.getContext());
  return F.getArg(0)->getType();
}

FunctionType *PointerTypes::getSignature(const Function &F) {
  FunctionType *&Signature = Signatures[&F];
  if (Signature)
    return Signature;
  const OldIntrinsic *Intrinsic = D.getOldIntrinsic(F);
  SmallVector<Type *> Params;
  for (const Argument &Arg : F.args()) {
    Type *Pointee =
        getAttributeType(F.getContext(), F.getAttributes(), Arg.getArgNo());
    if (!Pointee)
      Pointee = Intrinsic ? Intrinsic->Pointee : getLibdevicePointee(F);
    Params.push_back(pointTo(Arg.getType(), Pointee));
  }
  // Instructions are in the same order however the module was read. Uses are
  // not.
  SmallPtrSet<const Argument *, 8> Seen;
  for (const Instruction &I : instructions(F))
    for (const Use &U : I.operands())
      if (const auto *Arg = dyn_cast<Argument>(U);
          Arg && getAccessedType(U) && Seen.insert(Arg).second &&
          !getAttributeType(F.getContext(), F.getAttributes(), Arg->getArgNo()))
        Params[Arg->getArgNo()] = pointTo(Arg->getType(), getAccessedType(U));
  return Signature = FunctionType::get(F.getReturnType(), Params, F.isVarArg());
}

FunctionType *PointerTypes::getSignature(const CallBase &Call) {
  FunctionType *Ty = Call.getFunctionType();
  const Function *Callee = Call.getCalledFunction();
  SmallVector<Type *> Params(Callee ? getSignature(*Callee)->params()
                                    : Ty->params());
  for (auto [N, Param] : enumerate(Params))
    if (Type *Pointee =
            getAttributeType(Call.getContext(), Call.getAttributes(), N))
      Param = pointTo(Ty->getParamType(N), Pointee);
  return FunctionType::get(Ty->getReturnType(), Params, Ty->isVarArg());
}

Type *PointerTypes::getDemandedType(const Use &U) {
  Type *Ty = U->getType();
  const User *Consumer = U.getUser();
  if (!Ty->isPointerTy())
    return Ty;
  if (Type *Accessed = getAccessedType(U))
    return pointTo(Ty, Accessed);
  if (isAlternative(U))
    return getType(Consumer);
  if (const auto *Call = dyn_cast<CallBase>(Consumer)) {
    FunctionType *Signature = getSignature(*Call);
    unsigned N = U.getOperandNo();
    if (Call->isCallee(&U))
      return pointTo(Ty, Signature);
    if (N < Signature->getNumParams())
      return Signature->getParamType(N);
    return pointTo(
        Ty, getAttributeType(Call->getContext(), Call->getAttributes(), N));
  }
  if (isa<ICmpInst>(Consumer))
    return getType(Consumer->getOperand(0));
  // A cast takes any pointer.
  if (Instruction::isCast(Operator::getOpcode(Consumer)))
    return getType(U);
  return Ty;
}

void PointerTypes::inferTypes(Function &F) {
  auto IsFree = [](const Value *V) {
    return V->getType()->isPointerTy() &&
           (isa<PHINode, SelectInst, CastInst>(V));
  };
  for (Instruction &I : instructions(F))
    for (const Use &U : I.operands())
      if (Type *Accessed = getAccessedType(U); Accessed && IsFree(U))
        Chosen.try_emplace(U, pointTo(U->getType(), Accessed));
  // What is never accessed has the type of its source.
  for (Instruction &I : instructions(F))
    if (IsFree(&I) && I.getNumOperands()) {
      Value *Source = I.getOperand(isa<SelectInst>(I) ? 1 : 0);
      Chosen.try_emplace(&I, pointTo(I.getType(), getPointee(getType(Source))));
    }
}

void PointerTypes::insertCasts(Function &F) {
  DenseMap<std::pair<Value *, Type *>, Instruction *> Casts;
  SmallVector<Instruction *> All(make_pointer_range(instructions(F)));
  for (Instruction *I : All)
    for (Use &U : I->operands()) {
      if (!isa<Argument, Instruction>(U))
        continue;
      Type *Demanded = getDemandedType(U);
      if (Demanded == getType(U))
        continue;
      // Right after the definition, one cast serves all uses, even in phis.
      Instruction *&Cast = Casts[{U, Demanded}];
      if (!Cast) {
        auto *Def = dyn_cast<Instruction>(U);
        std::optional<BasicBlock::iterator> Place =
            Def ? Def->getInsertionPointAfterDef()
                : F.getEntryBlock().getFirstInsertionPt();
        // Only instructions that the writer refuses leave no place.
        if (!Place)
          continue;
        Cast = new BitCastInst(U, U->getType(), "", *Place);
        Chosen[Cast] = Demanded;
      }
      U = Cast;
    }
}

/// Gives the result of each invoke a block in which to cast it.
static void splitNormalEdges(Function &F) {
  for (BasicBlock &BB : F) {
    auto *Invoke = dyn_cast<InvokeInst>(BB.getTerminator());
    if (!Invoke || !Invoke->getType()->isPointerTy())
      continue;
    BasicBlock *Normal = Invoke->getNormalDest();
    if (Normal->getSinglePredecessor() && Normal->phis().empty())
      continue;
    BasicBlock *Between = BasicBlock::Create(F.getContext(), "", &F, Normal);
    IRBuilder<>(Between).CreateBr(Normal);
    Invoke->setNormalDest(Between);
    Normal->replacePhiUsesWith(&BB, Between);
  }
}

PointerTypes::PointerTypes(Downgrade &D) : D(D) {
  // Before any cast hides how a parameter is used.
  for (Function &F : D.M)
    getSignature(F);
  for (Function &F : D.M) {
    splitNormalEdges(F);
    inferTypes(F);
    insertCasts(F);
  }
}
