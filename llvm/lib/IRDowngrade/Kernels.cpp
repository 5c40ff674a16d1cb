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

using namespace llvm;
using namespace llvm::downgrade;

static Metadata *getNumber(LLVMContext &Ctx, uint32_t Number) {
  return ConstantAsMetadata::get(
      ConstantInt::get(Type::getInt32Ty(Ctx), Number));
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

/// Moves \p F into a new function of type \p Ty. A parameter whose type changes
/// must be unused.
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
    if (From.getType() == To.getType())
      From.replaceAllUsesWith(&To);
    else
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

/// libNVVM compiles `ret half` to code that returns nothing. An i16 is returned
/// in the same place.
static void returnHalfAsInteger(Function &F) {
  auto WithResult = [](FunctionType *Ty, Type *Result) {
    return FunctionType::get(Result, Ty->params(), Ty->isVarArg());
  };
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    IRBuilder<> B(&I);
    if (isa<ReturnInst>(I) && I.getNumOperands())
      I.setOperand(
          0, castFields(B, I.getOperand(0), replaceHalf(F.getReturnType())));
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || Call->isInlineAsm() || isa<IntrinsicInst>(Call) ||
        replaceHalf(I.getType()) == I.getType())
      continue;
    CallInst *Copy = B.Insert(cast<CallInst>(Call->clone()));
    Copy->mutateFunctionType(
        WithResult(Call->getFunctionType(), replaceHalf(I.getType())));
    I.replaceAllUsesWith(castFields(B, Copy, I.getType()));
    I.eraseFromParent();
  }
  if (Type *Result = replaceHalf(F.getReturnType());
      Result != F.getReturnType() && !F.isIntrinsic())
    retype(F, WithResult(F.getFunctionType(), Result));
}

void downgrade::legalizeKernels(Downgrade &D) {
  for (Function &F : make_early_inc_range(D.M)) {
    D.setPlace(&F);
    if (D.isPTX())
      annotate(D, F);
    if (D.Target == DowngradeTarget::NVVM)
      returnHalfAsInteger(F);
    else if (F.getCallingConv() == CallingConv::AMDGPU_KERNEL && !F.empty() &&
             F.getAttributes().hasAttrSomewhere(Attribute::ByRef))
      lowerByRef(D, F);
  }
}
