//===- Kernels.cpp - Conventions of GPU functions -------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Downgrade.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace llvm::downgrade;

static Metadata *getNumber(LLVMContext &Ctx, uint32_t Number) {
  return ConstantAsMetadata::get(
      ConstantInt::get(Type::getInt32Ty(Ctx), Number));
}

/// Gives the keys of \p Entry, which is a global and then pairs of a key and a
/// value, the names that the reader knows.
static MDNode *translateAnnotation(Downgrade &D, const MDNode &Entry) {
  SmallVector<Metadata *> Ops(Entry.operands());
  for (size_t N = 1; N < Ops.size() && Ops.front(); N += 2) {
    const auto *Key = dyn_cast_if_present<MDString>(Ops[N]);
    StringRef Name = Key ? Key->getString() : "";
    D.setPlace(mdconst::dyn_extract<GlobalValue>(Ops.front()));
    if (D.Target != DowngradeTarget::NVVM &&
        (Name.contains("cluster") || Name == "grid_constant"))
      D.refuse("the annotation '" + Name + "'");
    if (Name == "maxclusterrank")
      Ops[N] = MDString::get(D.M.getContext(), "cluster_max_blocks");
  }
  return MDNode::get(D.M.getContext(), Ops);
}

/// Says in !nvvm.annotations what \p F says with its convention and attributes.
static void annotate(Downgrade &D, Function &F) {
  LLVMContext &Ctx = F.getContext();
  auto Add = [&](const Twine &Key, Metadata *Value) {
    NamedMDNode *List = D.M.getOrInsertNamedMetadata("nvvm.annotations");
    MDNode *Entry = MDNode::get(
        Ctx, {ValueAsMetadata::get(&F), MDString::get(Ctx, Key.str()), Value});
    if (!is_contained(List->operands(), Entry))
      List->addOperand(Entry);
  };
  if (F.getCallingConv() == CallingConv::PTX_Kernel)
    Add("kernel", getNumber(Ctx, 1));

  for (Attribute A : F.getAttributes().getFnAttrs()) {
    StringRef Name = A.isStringAttribute() ? A.getKindAsString() : "";
    if (!Name.consume_front("nvvm."))
      continue;
    bool HasAxes = is_contained({"maxntid", "reqntid", "cluster_dim"}, Name);
    bool Known = Name.contains("cluster")
                     ? D.Target == DowngradeTarget::NVVM &&
                           (HasAxes || Name == "maxclusterrank")
                     : HasAxes || Name == "minctasm" || Name == "maxnreg";
    SmallVector<StringRef> Values;
    SplitString(A.getValueAsString(), Values, ", ");
    for (auto [Axis, Text] : zip(StringRef("xyz"), Values)) {
      uint32_t Number;
      Known &= !Text.getAsInteger(10, Number);
      if (!Known)
        break;
      if (HasAxes)
        Add(Name + (Name == "cluster_dim" ? "_" : "") + Twine(Axis),
            getNumber(Ctx, Number));
      else
        Add(Name == "maxclusterrank" ? "cluster_max_blocks" : Name,
            getNumber(Ctx, Number));
    }
    if (!Known)
      D.refuse("the attribute '" + A.getAsString() + "'");
  }

  SmallVector<Metadata *> GridConstants;
  for (unsigned N : seq<unsigned>(F.arg_size())) {
    if (F.getAttributes().hasParamAttr(N, "nvvm.grid_constant"))
      GridConstants.push_back(getNumber(Ctx, N + 1));
    if (MaybeAlign A = F.getParamStackAlign(N)) {
      Add("align", getNumber(Ctx, (N + 1) << 16 | A->value()));
      F.removeParamAttr(N, Attribute::StackAlignment);
    }
  }
  if (GridConstants.empty())
    return;
  if (D.Target != DowngradeTarget::NVVM)
    D.refuse("the attribute 'nvvm.grid_constant'");
  Add("grid_constant", MDNode::get(Ctx, GridConstants));
}

/// Casts \p V field by field.
static Value *castFields(IRBuilderBase &B, Value *V, Type *Ty) {
  if (V->getType() == Ty || !Ty->isAggregateType())
    return B.CreateBitCast(V, Ty);
  Value *Result = PoisonValue::get(Ty);
  for (unsigned N = 0; Type *Field = ExtractValueInst::getIndexedType(Ty, N);
       ++N)
    Result = B.CreateInsertValue(
        Result, castFields(B, B.CreateExtractValue(V, N), Field), N);
  return Result;
}

/// Moves \p F into a new function of type \p Ty. A parameter whose type changes
/// loses its attributes, and must be unused or fit for castFields.
static Function &retype(Function &F, FunctionType *Ty) {
  Function *New = Function::Create(Ty, F.getLinkage(), F.getAddressSpace());
  F.getParent()->getFunctionList().insert(F.getIterator(), New);
  New->copyAttributesFrom(&F);
  New->copyMetadata(&F, 0);
  New->setComdat(F.getComdat());
  New->takeName(&F);
  New->splice(New->begin(), &F);
  for (auto [From, To] : zip(F.args(), New->args())) {
    To.takeName(&From);
    if (!From.use_empty()) {
      IRBuilder<> B(&*New->getEntryBlock().getFirstInsertionPt());
      From.replaceAllUsesWith(castFields(B, &To, From.getType()));
    }
    if (From.getType() != To.getType())
      New->setAttributes(New->getAttributes().removeParamAttributes(
          F.getContext(), To.getArgNo()));
  }
  F.replaceAllUsesWith(New);
  F.eraseFromParent();
  return *New;
}

/// An AMDGPU kernel's byref parameter is the address of its place among the
/// arguments. It becomes an unused value of the same size and alignment, and
/// the address is computed.
static void lowerByRef(Downgrade &D, Function &F) {
  const DataLayout &DL = D.M.getDataLayout();
  IRBuilder<> B(&F.getEntryBlock(), F.getEntryBlock().getFirstInsertionPt());
  SmallVector<Type *> Params;
  uint64_t End = 0;
  for (Argument &Arg : F.args()) {
    Type *Ty = Arg.getType();
    if (Arg.hasByRefAttr()) {
      Type *Pointee = Arg.getParamByRefType();
      uint64_t Size = DL.getTypeAllocSize(Pointee);
      uint64_t Unit =
          DL.getValueOrABITypeAlignment(Arg.getParamAlign(), Pointee).value();
      Type *Word =
          Unit > 8 ? cast<Type>(FixedVectorType::get(B.getInt32Ty(), Unit / 4))
                   : B.getIntNTy(8 * Unit);
      if (D.TT.getOS() != Triple::AMDHSA || Size % Unit)
        D.refuse("this use of the attribute 'byref'");
      Value *Arguments =
          D.callOldIntrinsic(B, "llvm.amdgcn.kernarg.segment.ptr",
                             B.getPtrTy(AMDGPUAS::CONSTANT_ADDRESS), {});
      Arg.replaceAllUsesWith(B.CreateAddrSpaceCast(
          B.CreateInBoundsPtrAdd(Arguments, B.getInt64(alignTo(End, Unit))),
          Ty));
      Ty = ArrayType::get(Word, Size / Unit);
    }
    End = alignTo(End, DL.getABITypeAlign(Ty)) + DL.getTypeAllocSize(Ty);
    Params.push_back(Ty);
  }
  retype(F, FunctionType::get(F.getReturnType(), Params, F.isVarArg()));
}

static Type *replaceHalf(Type *Ty) {
  if (Ty->getScalarType()->isHalfTy())
    return Ty->getWithNewType(Type::getInt16Ty(Ty->getContext()));
  if (!Ty->isAggregateType())
    return Ty;
  SmallVector<Type *> Parts(map_range(Ty->subtypes(), replaceHalf));
  if (equal(Parts, Ty->subtypes()))
    return Ty;
  if (Ty->isArrayTy())
    return ArrayType::get(Parts.front(), Ty->getArrayNumElements());
  return StructType::get(Ty->getContext(), Parts,
                         cast<StructType>(Ty)->isPacked());
}

static FunctionType *replaceHalfInSignature(FunctionType *Ty) {
  SmallVector<Type *> Params(map_range(Ty->params(), replaceHalf));
  return FunctionType::get(replaceHalf(Ty->getReturnType()), Params,
                           Ty->isVarArg());
}

static AttributeList replaceHalfInByVal(LLVMContext &Ctx, AttributeList Attrs,
                                        unsigned NumParams) {
  for (unsigned N : seq(NumParams))
    if (Type *Ty = Attrs.getParamByValType(N))
      Attrs = Attrs.addParamAttributes(
          Ctx, N, AttrBuilder(Ctx).addByValAttr(replaceHalf(Ty)));
  return Attrs;
}

/// libNVVM emits no code to pass or return a half. An i16 has the same place.
static void passHalfAsInteger(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (Call ? Call->isInlineAsm() || isa<IntrinsicInst>(Call)
             : !isa<ReturnInst>(I))
      continue;
    IRBuilder<> B(&I);
    for (Use &Op : Call ? Call->args() : I.operands())
      Op = castFields(B, Op, replaceHalf(Op->getType()));
    if (!Call)
      continue;
    Call->setAttributes(replaceHalfInByVal(
        F.getContext(), Call->getAttributes(), Call->arg_size()));
    FunctionType *Ty = replaceHalfInSignature(Call->getFunctionType());
    if (Ty == Call->getFunctionType())
      continue;
    CallInst *Copy = B.Insert(cast<CallInst>(Call->clone()));
    Copy->mutateFunctionType(Ty);
    I.replaceAllUsesWith(castFields(B, Copy, I.getType()));
    I.eraseFromParent();
  }
  F.setAttributes(
      replaceHalfInByVal(F.getContext(), F.getAttributes(), F.arg_size()));
  if (FunctionType *Ty = replaceHalfInSignature(F.getFunctionType());
      Ty != F.getFunctionType() && !F.isIntrinsic())
    retype(F, Ty);
}

/// libNVVM's optimizer would replace a pointer parameter of a local function
/// with the half that is loaded from it, unless the function is listed as used.
static void preventHalfPromotion(Module &M) {
  auto HasHalf = [](const Instruction &I) {
    return replaceHalf(I.getType()) != I.getType();
  };
  SetVector<Function *> Found;
  for (Function &F : M)
    if (any_of(instructions(F), HasHalf))
      Found.insert(&F);
  // Inlining may bring the load into a caller.
  for (size_t N = 0; N != Found.size(); ++N)
    for (User *U : Found[N]->users())
      if (auto *Call = dyn_cast<CallInst>(U))
        Found.insert(Call->getFunction());

  SmallVector<GlobalValue *> Kept;
  for (Function &F : M)
    if (Found.contains(&F) && F.isDiscardableIfUnused() && !F.use_empty() &&
        !F.hasFnAttribute(Attribute::AlwaysInline) &&
        any_of(F.getFunctionType()->params(), IsaPred<PointerType>))
      Kept.push_back(&F);
  if (!Kept.empty())
    appendToUsed(M, Kept);
}

void downgrade::legalizeKernels(Downgrade &D) {
  if (NamedMDNode *List = D.M.getNamedMetadata("nvvm.annotations");
      List && D.isPTX())
    for (unsigned N : seq(List->getNumOperands()))
      List->setOperand(N, translateAnnotation(D, *List->getOperand(N)));
  for (Function &F : make_early_inc_range(D.M)) {
    D.setPlace(&F);
    if (D.isPTX())
      annotate(D, F);
    if (D.Target == DowngradeTarget::NVVM)
      passHalfAsInteger(F);
    else if (F.getCallingConv() == CallingConv::AMDGPU_KERNEL && !F.empty() &&
             F.getAttributes().hasAttrSomewhere(Attribute::ByRef))
      lowerByRef(D, F);
  }
  if (D.Target == DowngradeTarget::NVVM)
    preventHalfPromotion(D.M);
}
