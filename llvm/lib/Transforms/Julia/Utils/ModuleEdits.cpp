//===- ModuleEdits.cpp - Edits that several device passes make ------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/Utils/ModuleEdits.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::julia;

SmallVector<CallInst *> julia::getDirectCalls(Function *F) {
  SmallVector<CallInst *> Calls;
  if (F)
    for (Use &U : F->uses())
      if (auto *Call = dyn_cast<CallInst>(U.getUser());
          Call && Call->isCallee(&U))
        Calls.push_back(Call);
  return Calls;
}

void julia::addCallers(SmallSetVector<Function *, 8> &Functions) {
  for (size_t Next = 0; Next != Functions.size(); ++Next)
    for (CallInst *Call : getDirectCalls(Functions[Next]))
      Functions.insert(Call->getFunction());
}

void julia::moveAlloca(AllocaInst &Old, unsigned AddrSpace) {
  IRBuilder<> B(&Old);
  AllocaInst *New =
      B.CreateAlloca(Old.getAllocatedType(), AddrSpace, Old.getArraySize());
  New->setAlignment(Old.getAlign());
  New->takeName(&Old);
  // Lifetime markers must name the alloca itself.
  for (User *U : make_early_inc_range(Old.users())) {
    auto *Marker = dyn_cast<LifetimeIntrinsic>(U);
    if (!Marker)
      continue;
    Marker->replaceUsesOfWith(&Old, New);
    Marker->setCalledFunction(declareIntrinsic(
        *Old.getModule(), Marker->getIntrinsicID(), New->getType()));
  }
  Old.replaceAllUsesWith(B.CreateAddrSpaceCast(New, Old.getType()));
  Old.eraseFromParent();
}

void julia::foldConstantBranches(Function &F) {
  for (BasicBlock &BB : F)
    SimplifyInstructionsInBlock(&BB);
  removeUnreachableBlocks(F);
}

void julia::removeAllCode(Module &M) {
  // Nothing could replace a function in a constant such as no_cfi.
  M.dropAllReferences();
  for (GlobalValue *GV : to_vector(make_pointer_range(M.global_values()))) {
    GV->removeDeadConstantUsers();
    GV->eraseFromParent();
  }
  if (NamedMDNode *Annotations = M.getNamedMetadata(KernelAnnotations))
    Annotations->eraseFromParent();
}

void julia::exportSymbol(GlobalValue &GV, GlobalValue::LinkageTypes Linkage) {
  // Local linkage implies dso_local, which a code object's symbol cannot keep.
  bool WasLocal = GV.hasLocalLinkage();
  GV.setLinkage(Linkage);
  if (WasLocal)
    GV.setDSOLocal(false);
}

void julia::removeUnusedGlobals(Module &M) {
  // It asks for no analysis.
  ModuleAnalysisManager MAM;
  GlobalDCEPass().run(M, MAM);
}

void julia::moveBody(Function &From, Function &To, ArrayRef<Value *> Args) {
  To.splice(To.begin(), &From);
  for (auto [Old, New] : zip_equal(From.args(), Args)) {
    if (Old.hasName() && !isa<Constant>(New))
      New->takeName(&Old);
    Old.replaceAllUsesWith(New);
  }
  // musttail demands the old prototype and calling convention.
  for (BasicBlock &BB : To)
    if (CallInst *Call = BB.getTerminatingMustTailCall())
      Call->setTailCallKind(CallInst::TCK_None);
  if (From.hasPersonalityFn())
    To.setPersonalityFn(From.getPersonalityFn());
  To.copyMetadata(&From, 0);
  To.takeName(&From);
  From.replaceAllUsesWith(&To);
  From.eraseFromParent();
}

void julia::replaceBodyWithTrap(Function &F) {
  GlobalValue::LinkageTypes Linkage = F.getLinkage();
  F.deleteBody();
  F.setLinkage(Linkage);
  F.removeFnAttr(Attribute::Memory);
  F.removeFnAttr(Attribute::WillReturn);
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "", &F));
  B.CreateCall(declareIntrinsic(*F.getParent(), Intrinsic::trap));
  B.CreateUnreachable();
}

void julia::forceInlining(Function &F) {
  F.removeFnAttr(Attribute::NoInline);
  F.removeFnAttr(Attribute::OptimizeNone);
  F.addFnAttr(Attribute::AlwaysInline);
  for (CallInst *Call : getDirectCalls(&F))
    Call->removeFnAttr(Attribute::NoInline);
}

void julia::forgetInferredEffects(Module &M) {
  AttributeMask Inferred;
  for (Attribute::AttrKind Kind :
       {Attribute::Memory, Attribute::NoFree, Attribute::NoSync,
        Attribute::WillReturn, Attribute::Speculatable})
    Inferred.addAttribute(Kind);
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    F.removeFnAttrs(Inferred);
    // julia.typeof has become a load.
    for (Argument &Arg : F.args()) {
      Arg.removeAttr(Attribute::ReadNone);
      Arg.removeAttr(Attribute::WriteOnly);
    }
  }
}

AttributeList julia::prependParamAttrs(LLVMContext &Ctx, AttributeList Attrs,
                                       unsigned NumParams) {
  SmallVector<AttributeSet> Params(1);
  // Only the first two parameters may be sret, and allocsize counts them.
  for (unsigned I = 0; I != NumParams; ++I)
    Params.push_back(I == 1 ? Attrs.getParamAttrs(I).removeAttribute(
                                  Ctx, Attribute::StructRet)
                            : Attrs.getParamAttrs(I));
  return AttributeList::get(
      Ctx, Attrs.getFnAttrs().removeAttribute(Ctx, Attribute::AllocSize),
      Attrs.getRetAttrs(), Params);
}

Function *julia::prependParameter(Function &F, Type *Ty, const Twine &Name) {
  SmallVector<Type *> Params = {Ty};
  append_range(Params, F.getFunctionType()->params());
  Function *New = Function::Create(
      FunctionType::get(F.getReturnType(), Params, F.isVarArg()),
      F.getLinkage(), F.getAddressSpace());
  F.getParent()->getFunctionList().insert(F.getIterator(), New);
  New->copyAttributesFrom(&F);
  New->setAttributes(
      prependParamAttrs(F.getContext(), F.getAttributes(), F.arg_size()));
  moveBody(F, *New,
           to_vector_of<Value *>(make_pointer_range(drop_begin(New->args()))));
  New->getArg(0)->setName(Name);
  return New;
}

CallInst *julia::replaceCall(CallInst &Call, FunctionType *Ty,
                             ArrayRef<Value *> Args, AttributeList Attrs) {
  SmallVector<OperandBundleDef> Bundles;
  Call.getOperandBundlesAsDefs(Bundles);
  CallInst *New = CallInst::Create(Ty, Call.getCalledOperand(), Args, Bundles,
                                   "", Call.getIterator());
  New->setAttributes(Attrs);
  New->setCallingConv(Call.getCallingConv());
  New->copyMetadata(Call);
  New->takeName(&Call);
  Call.replaceAllUsesWith(New);
  Call.eraseFromParent();
  return New;
}

void julia::returnInstead(Instruction &Terminator) {
  Type *Ty = Terminator.getFunction()->getReturnType();
  ReplaceInstWithInst(
      &Terminator, ReturnInst::Create(
                       Ty->getContext(),
                       Ty->isVoidTy() ? nullptr : Constant::getNullValue(Ty)));
}

void julia::prependArgument(Function &Callee,
                            function_ref<Value *(Function &)> GetArgument) {
  for (CallInst *Call : getDirectCalls(&Callee)) {
    SmallVector<Value *> Args = {GetArgument(*Call->getFunction())};
    append_range(Args, Call->args());
    replaceCall(*Call, Callee.getFunctionType(), Args,
                prependParamAttrs(Call->getContext(), Call->getAttributes(),
                                  Call->arg_size()));
  }
}

Function *julia::splitOffCallers(Function &F) {
  if (getDirectCalls(&F).empty())
    return nullptr;
  ValueToValueMapTy Map;
  Function *Copy = CloneFunction(&F, Map);
  Copy->setLinkage(GlobalValue::InternalLinkage);
  Copy->setCallingConv(CallingConv::C);
  for (CallInst *Call : getDirectCalls(&F)) {
    Call->setCalledOperand(Copy);
    Call->setCallingConv(CallingConv::C);
  }
  return Copy;
}

void julia::stateAlignments(Module &M) {
  for (GlobalVariable &GV : M.globals())
    if (GV.hasInitializer() && !GV.hasAppendingLinkage() && !GV.getAlign())
      GV.setAlignment(M.getDataLayout().getPreferredAlign(&GV));
}
