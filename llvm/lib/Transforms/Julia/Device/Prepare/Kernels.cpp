//===- Kernels.cpp - Make kernel entries ----------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Finds a module's kernels and gives them the signatures that Julia's GPU
/// packages launch: the host passes the bytes of each Julia value. Julia
/// passes a struct by reference, so
///
///   ptr addrspace(11) align 8 dereferenceable(16) %a
///     ->  ptr byval([16 x i8]) align 8 %a
///
//===----------------------------------------------------------------------===//

#include "../Analysis/HostObjects.h"
#include "../Analysis/Identities.h"
#include "../DeviceModule.h"
#include "../Hooks.h"
#include "../Placeholders.h"
#include "../Symbols.h"
#include "Layout.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
struct KernelList {
  SmallSetVector<Function *, 4> Functions;
  /// Those whose entry takes the name of the Julia function.
  SmallPtrSet<Function *, 4> Renamed;
};
} // namespace

static Function *getListedFunction(const MDNode &Node) {
  if (Node.getNumOperands() == 0)
    return nullptr;
  auto *C = mdconst::dyn_extract_or_null<Constant>(Node.getOperand(0));
  return C ? dyn_cast<Function>(C->stripPointerCasts()) : nullptr;
}

static bool isKernelAnnotation(const MDNode &Node) {
  for (unsigned I = 1; I + 1 < Node.getNumOperands(); I += 2) {
    auto *Value =
        mdconst::dyn_extract_or_null<ConstantInt>(Node.getOperand(I + 1));
    auto *Key = dyn_cast_if_present<MDString>(Node.getOperand(I).get());
    if (Key && Key->getString() == "kernel" && Value && Value->isOne())
      return true;
  }
  return false;
}

static Error addMarkedKernels(DeviceModule &DM, KernelList &Kernels) {
  Module &M = DM.M;
  if (NamedMDNode *List = M.getNamedMetadata(md::Kernels)) {
    for (const MDNode *Node : List->operands()) {
      // The entry of a function that has been deleted.
      if (Node->getNumOperands() == 1 && !Node->getOperand(0))
        continue;
      Function *F = getListedFunction(*Node);
      if (!F || F->isDeclaration())
        return createStringError("each entry of !julia.kernel must be a "
                                 "function that the module defines");
      Kernels.Functions.insert(F);
    }
    List->eraseFromParent();
  }
  if (NamedMDNode *List = M.getNamedMetadata(KernelAnnotations))
    for (const MDNode *Node : List->operands())
      if (Function *F = getListedFunction(*Node);
          F && !F->isDeclaration() && isKernelAnnotation(*Node))
        Kernels.Functions.insert(F);
  for (Function &F : M)
    if (!F.isDeclaration() && (hasKernelConvention(F) || DM.isKernel(F)))
      Kernels.Functions.insert(&F);
  return Error::success();
}

static bool isExportedMethod(const Function &F) {
  return getSymbolKind(F) == SymbolKind::Method && !F.hasLocalLinkage();
}

/// \p Name is a symbol, or the name of a Julia function.
static Error addNamedKernel(Module &M, StringRef Name, KernelList &Kernels) {
  if (Function *F = M.getFunction(Name); F && !F->isDeclaration()) {
    Kernels.Functions.insert(F);
    return Error::success();
  }
  SmallVector<Function *> Matches;
  for (Function &F : M)
    if (isExportedMethod(F) && getSourceName(F) == Name)
      Matches.push_back(&F);
  if (Matches.empty())
    return createStringError("the kernel '" + Name +
                             "' is not defined in this module");
  if (Matches.size() > 1)
    return createStringError("the kernel '" + Name +
                             "' is ambiguous; name its symbol, such as '" +
                             Matches.front()->getName() + "'");
  Kernels.Functions.insert(Matches.front());
  Kernels.Renamed.insert(Matches.front());
  return Error::success();
}

/// The one method that no other calls, if it returns nothing.
static Function *inferKernel(Module &M) {
  Function *Root = nullptr;
  for (Function &F : M) {
    auto IsInWrapper = [&](User *U) {
      auto *I = dyn_cast<Instruction>(U);
      return !I || I->getFunction() == &F ||
             getSymbolKind(*I->getFunction()) == SymbolKind::Wrapper;
    };
    if (isExportedMethod(F) && all_of(F.users(), IsInWrapper) &&
        std::exchange(Root, &F))
      return nullptr;
  }
  if (!Root || !Root->getReturnType()->isVoidTy() || Root->hasStructRetAttr())
    return nullptr;
  return Root;
}

static Expected<KernelList> findKernels(DeviceModule &DM) {
  KernelList Kernels;
  if (Error E = addMarkedKernels(DM, Kernels))
    return std::move(E);
  for (StringRef Name : DM.Opts.Kernels)
    if (!Name.empty())
      if (Error E = addNamedKernel(DM.M, Name, Kernels))
        return std::move(E);
  if (Kernels.Functions.empty() && DM.Opts.Kernels.empty()) {
    if (Function *F = inferKernel(DM.M)) {
      Kernels.Functions.insert(F);
      Kernels.Renamed.insert(F);
    }
  }
  return Kernels;
}

static void dropUnreachableJuliaCode(Module &M, const KernelList &Kernels) {
  SmallVector<GlobalValue *> Used;
  collectUsedGlobalVariables(M, Used, /*CompilerUsed=*/false);
  for (GlobalValue &GV : M.global_values()) {
    auto *F = dyn_cast<Function>(&GV);
    SymbolKind Kind = getSymbolKind(GV);
    if (F && Kernels.Functions.contains(F)) {
      if (F->isDiscardableIfUnused())
        exportSymbol(*F);
      continue;
    }
    if (GV.isDeclaration() || Kind == SymbolKind::Other ||
        (Kind == SymbolKind::Method && Kernels.Functions.empty()) ||
        // The tag of a box that jl-device-boxes has yet to spell out.
        getTypeName(GV).starts_with("Core.Float") || is_contained(Used, &GV))
      continue;
    GV.setLinkage(GlobalValue::InternalLinkage);
    GV.setDLLStorageClass(GlobalValue::DefaultStorageClass);
  }
  for (StringRef Name : hook::All)
    if (Function *F = M.getFunction(Name); F && F->isDiscardableIfUnused())
      keepHook(*F);
  // A client passes the state even if only dead code asks for it.
  Function *Getter = M.getFunction(StateGetterName);
  FunctionType *GetterType = Getter ? Getter->getFunctionType() : nullptr;
  removeUnusedGlobals(M);
  if (GetterType)
    M.getOrInsertFunction(StateGetterName, GetterType);
}

/// The size of the struct that \p Arg refers to, or 0 if it is not known.
static uint64_t getStructSize(const Argument &Arg, const DataLayout &DL) {
  if (Type *Ty = Arg.getPointeeInMemoryValueType())
    return DL.getTypeAllocSize(Ty);
  return Arg.getDereferenceableBytes();
}

static bool isStructReference(const Argument &Arg) {
  return isPointerIn(Arg.getType(), AddrSpace::Derived) || Arg.hasByValAttr() ||
         Arg.hasByRefAttr();
}

/// Emits a refusal for each reason why \p F cannot be a kernel.
static void refuseSignature(DeviceModule &DM, IRBuilderBase &B,
                            const Function &F) {
  if (!F.getReturnType()->isVoidTy() || F.hasStructRetAttr())
    RefusalInst::create(B, "a kernel must return nothing",
                        "end the function with `return nothing`");
  if (F.isVarArg())
    RefusalInst::create(B, "a kernel cannot take C varargs", "");
  for (const Argument &Arg : F.args()) {
    std::string Which = describeArgument(Arg);
    if (!isStructReference(Arg)) {
      // jl-device-check sees what is done with a plain reference.
      if (containsSpecialPointer(Arg.getType()) &&
          !isTrackedPointer(Arg.getType()))
        RefusalInst::create(B, Which + HostArgumentReason, HostArgumentHint);
      else if (!hasJuliaLayout(DM, Arg.getType()))
        RefusalInst::create(B,
                            Which + " of the kernel has another layout on " +
                                DM.Target.Name + " than in Julia",
                            "pass it by reference, as Julia does");
    } else if (!getStructSize(Arg, F.getDataLayout())) {
      RefusalInst::create(B, Which + " of the kernel has no known size",
                          "keep the dereferenceable attribute that Julia gives "
                          "it; code_llvm needs raw=true");
    }
  }
}

static Function *createEntry(DeviceModule &DM, Function &F,
                             ArrayRef<Type *> Params) {
  Function *Entry = Function::Create(
      FunctionType::get(Type::getVoidTy(F.getContext()), Params, false),
      F.getLinkage(), F.getAddressSpace());
  DM.M.getFunctionList().insert(F.getIterator(), Entry);
  Entry->setCallingConv(DM.Target.getKernelConvention());
  Entry->setVisibility(F.getVisibility());
  Entry->addFnAttrs(
      AttrBuilder(F.getContext(), F.getAttributes().getFnAttrs()));
  // A throw ends the thread, and not every target allows this on an entry.
  Entry->removeFnAttr(Attribute::NoReturn);
  return Entry;
}

/// Replaces \p F with an entry that holds only its refusals, if it has any.
static bool refuseKernel(DeviceModule &DM, Function &F) {
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "", &F));
  BasicBlock *Refusals = B.GetInsertBlock();
  if (DISubprogram *SP = F.getSubprogram())
    B.SetCurrentDebugLocation(
        DILocation::get(F.getContext(), SP->getLine(), 0, SP));
  refuseSignature(DM, B, F);
  if (Refusals->empty()) {
    Refusals->eraseFromParent();
    return false;
  }
  B.CreateRetVoid();
  Function *Entry = createEntry(DM, F, {});
  Entry->splice(Entry->end(), &F, Refusals->getIterator());
  Entry->setSubprogram(F.getSubprogram());
  Entry->takeName(&F);
  F.replaceAllUsesWith(Entry);
  F.eraseFromParent();
  return true;
}

static Type *getParameterType(const DeviceTarget &Target, const Argument &Arg) {
  Type *Ty = Target.getParameterType(Arg.getType());
  if (Ty && !isStructReference(Arg))
    return Ty;
  return PointerType::get(Arg.getContext(),
                          Target.getBytesParameter().AddrSpace);
}

static void makeEntry(DeviceModule &DM, Function &F) {
  LLVMContext &Ctx = F.getContext();
  const DataLayout &DL = DM.M.getDataLayout();
  SmallVector<Type *> Params;
  for (Argument &Arg : F.args())
    if (!Arg.getType()->isEmptyTy())
      Params.push_back(getParameterType(DM.Target, Arg));
  Function *Entry = createEntry(DM, F, Params);

  IRBuilder<> B(Ctx);
  B.SetInsertPointPastAllocas(&F);
  SmallVector<Value *> Args;
  Argument *Next = Entry->arg_begin();
  for (Argument &Old : F.args()) {
    if (Old.getType()->isEmptyTy()) {
      Args.push_back(Constant::getNullValue(Old.getType()));
      continue;
    }
    Argument &New = *Next++;
    auto TakeBytes = [&](uint64_t Size, Align Alignment) {
      New.addAttr(Attribute::get(Ctx, DM.Target.getBytesParameter().Kind,
                                 DM.Target.getBytesType(Ctx, Size, Alignment)));
      New.addAttr(Attribute::getWithAlignment(Ctx, Alignment));
    };
    New.takeName(&Old);
    if (!DM.Target.getParameterType(Old.getType())) {
      uint64_t Size = DL.getTypeStoreSize(Old.getType());
      Align Alignment(Size <= 8                          ? PowerOf2Ceil(Size)
                      : DM.D.has(Feature::Int128Align16) ? 16
                                                         : 8);
      if (!Old.getType()->isIntegerTy()) {
        Size = DL.getTypeAllocSize(Old.getType());
        Alignment = DL.getABITypeAlign(Old.getType());
      }
      TakeBytes(Size, Alignment);
      Args.push_back(B.CreateAlignedLoad(Old.getType(), &New, Alignment));
      continue;
    }
    if (!isStructReference(Old)) {
      Entry->addParamAttrs(
          New.getArgNo(),
          AttrBuilder(Ctx, F.getAttributes().getParamAttrs(Old.getArgNo())));
      Args.push_back(B.CreateAddrSpaceCast(&New, Old.getType()));
      continue;
    }
    Type *Given = Old.getPointeeInMemoryValueType();
    Align Alignment = Old.getParamAlign().value_or(
        Given ? DL.getABITypeAlign(Given) : Align(1));
    uint64_t Size = getStructSize(Old, DL);
    TakeBytes(Size, Alignment);
    // Without these, LLVM has to find that the address does not escape, and
    // gives up in a large kernel.
    if (Old.onlyReadsMemory()) {
      New.addAttr(Attribute::NoAlias);
      New.addAttr(Attribute::ReadOnly);
    }
    Value *Address = &New;
    // Unlike byval memory, byref memory may be read-only.
    if (Old.hasByValAttr() && !New.hasByValAttr() && !Old.onlyReadsMemory()) {
      AllocaInst *Copy = B.CreateAlloca(New.getPointeeInMemoryValueType());
      Copy->setAlignment(Alignment);
      B.CreateMemCpy(Copy, Alignment, &New, Alignment, Size);
      Address = Copy;
    }
    Args.push_back(B.CreateAddrSpaceCast(Address, Old.getType()));
  }
  moveBody(F, *Entry, Args);
}

void DeviceKernelsPass::lower(DeviceModule &DM) {
  Expected<KernelList> Kernels = findKernels(DM);
  if (!Kernels)
    return abandon(DM.M, ErrorKind::Option, toString(Kernels.takeError()));
  HostObjects(DM.M).findSingletons();
  dropUnreachableJuliaCode(DM.M, *Kernels);
  for (Function *F : Kernels->Functions) {
    // A kernel cannot be called.
    splitOffCallers(*F);
    if (Kernels->Renamed.contains(F))
      F->setName(getSourceName(*F).str());
    if (!refuseKernel(DM, *F))
      makeEntry(DM, *F);
  }
}
