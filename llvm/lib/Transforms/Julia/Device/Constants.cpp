//===- Constants.cpp - Fold host constants --------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Julia loads the address of a type, symbol or global object from a variable.
/// On the device that address is only an identity, so the load becomes the
/// number. The runtime's singletons, whose addresses the module does not hold,
/// become small objects on the device.
///
//===----------------------------------------------------------------------===//

#include "DeviceModule.h"
#include "Symbols.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/GlobalAlias.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"

#include "llvm/Transforms/Julia/ObjectLayout.h"
#include "llvm/Transforms/Julia/SmallTags.h"
#include "llvm/Transforms/Utils/GlobalStatus.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
class HostConstantFolder {
public:
  explicit HostConstantFolder(DeviceModule &DM)
      : DM(DM), Word(Type::getInt64Ty(DM.M.getContext())),
        Pointer(PointerType::get(DM.M.getContext(), AddrSpace::Generic)) {}

  void run();

private:
  Constant *getAddress(uint64_t Number) const {
    return ConstantExpr::getIntToPtr(ConstantInt::get(Word, Number), Pointer);
  }
  Constant *getTag(StringRef CoreType);
  SmallVector<Constant *> createObjects(StringRef Name, Constant *Tag,
                                        ArrayRef<uint64_t> Payloads);
  Constant *getHostValue(GlobalVariable &GV);
  Constant *getRuntimeValue(GlobalVariable &GV);

  DeviceModule &DM;
  IntegerType *Word;
  PointerType *Pointer;
  DenseMap<GlobalVariable *, Constant *> Values;
  /// The first few unnamed tags are those of boxes.
  unsigned NextUnnamed = 16;
};
} // namespace

Constant *HostConstantFolder::getTag(StringRef CoreType) {
  if (std::optional<uint64_t> Small = getSmallTag(CoreType.lower(), DM.D))
    return getAddress(*Small);
  if (GlobalVariable *GV = findCoreType(DM.M, CoreType))
    return getHostValue(*GV);
  return getAddress(getUnnamedTag(NextUnnamed++));
}

/// One object of a word for each of \p Payloads. A payload and the next tag
/// share 16 bytes.
SmallVector<Constant *>
HostConstantFolder::createObjects(StringRef Name, Constant *Tag,
                                  ArrayRef<uint64_t> Payloads) {
  SmallVector<Constant *> Words = {ConstantInt::get(Word, 0)};
  for (uint64_t Payload : Payloads)
    Words.append({ConstantExpr::getPtrToInt(Tag, Word),
                  ConstantInt::get(Word, Payload)});
  GlobalVariable *Storage = DM.createGlobal(
      ConstantArray::get(ArrayType::get(Word, Words.size()), Words),
      /*IsConstant=*/true, Align(HeapAlignment), "julia_object_" + Name);
  SmallVector<Constant *> Objects;
  for (size_t I = 1; I <= Payloads.size(); ++I)
    Objects.push_back(ConstantExpr::getAddrSpaceCast(
        ConstantExpr::getInBoundsGetElementPtr(Word, Storage,
                                               ConstantInt::get(Word, 2 * I)),
        Pointer));
  return Objects;
}

Constant *HostConstantFolder::getHostValue(GlobalVariable &GV) {
  Constant *&Value = Values[&GV];
  if (Value)
    return Value;
  // In an image, the loader fills the variable. Any distinct number will do for
  // a type.
  if (!GV.hasInitializer() || GV.getInitializer()->isNullValue())
    return Value = getAddress(getUnnamedTag(NextUnnamed++));
  return Value = GV.getInitializer();
}

Constant *HostConstantFolder::getRuntimeValue(GlobalVariable &GV) {
  StringRef Name = getRuntimeName(GV);
  if (Name == "true" || Name == "false")
    return createObjects(Name, getAddress(*getSmallTag("bool", DM.D)),
                         Name == "true")[0];
  if (StringRef Type = Name;
      Type.consume_front("boxed_") && Type.consume_back("_cache")) {
    SmallVector<Constant *> Boxes =
        createObjects(Type, getAddress(*getSmallTag(Type, DM.D)),
                      to_vector(seq<uint64_t>(0, 256)));
    return ConstantArray::get(ArrayType::get(Pointer, Boxes.size()), Boxes);
  }
  StringRef Type = Name == "nothing" ? "Nothing" : getSingletonException(GV);
  return createObjects(Name, getTag(Type), 0)[0];
}

/// Replaces the loads of \p Address, which holds \p Content.
static void foldLoads(Value &Address, Constant *Content) {
  for (User *U : make_early_inc_range(Address.users())) {
    if (isa<AddrSpaceCastOperator, BitCastOperator>(U)) {
      foldLoads(*U, Content);
    } else if (auto *Load = dyn_cast<LoadInst>(U);
               Load && Load->getType()->isPointerTy() &&
               Content->getType()->isPointerTy()) {
      Load->replaceAllUsesWith(ConstantExpr::getPointerBitCastOrAddrSpaceCast(
          Content, Load->getType()));
      Load->eraseFromParent();
    }
  }
}

void HostConstantFolder::run() {
  // The JIT names an address with an alias.
  for (GlobalAlias &Alias : make_early_inc_range(DM.M.aliases())) {
    if (Alias.hasLocalLinkage() && !Alias.getAliaseeObject()) {
      Alias.replaceAllUsesWith(Alias.getAliasee());
      Alias.eraseFromParent();
    }
  }

  SmallVector<std::pair<GlobalVariable *, Constant *>> Folded;
  for (GlobalVariable *GV : to_vector(make_pointer_range(DM.M.globals())))
    if (isFoldedOnDevice(*GV))
      Folded.emplace_back(GV, getRuntimeName(*GV).empty()
                                  ? getHostValue(*GV)
                                  : getRuntimeValue(*GV));
  for (auto [GV, Content] : Folded) {
    foldLoads(*GV, Content);
    GV->removeDeadConstantUsers();
    if (!GV->use_empty())
      GV->replaceAllUsesWith(ConstantExpr::getPointerBitCastOrAddrSpaceCast(
          DM.createGlobal(Content, /*IsConstant=*/true, Align(8),
                          "julia_constant"),
          GV->getType()));
    GV->eraseFromParent();
  }
}

/// Julia 1.10 keeps references in allocas, where jl-device-check would not see
/// a host address without optimization.
static void promoteReferences(Function &F) {
  SmallVector<AllocaInst *> Allocas;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Alloca = dyn_cast<AllocaInst>(&I);
        Alloca && isTrackedPointer(Alloca->getAllocatedType()) &&
        isAllocaPromotable(Alloca))
      Allocas.push_back(Alloca);
  if (Allocas.empty())
    return;
  DominatorTree DT(F);
  PromoteMemToReg(Allocas, DT);
}

/// A client tells its code about the GPU in variables that nothing writes.
static void markConstants(const DeviceModule &DM) {
  for (GlobalVariable &GV : DM.M.globals()) {
    GlobalStatus Status;
    if (GV.hasLocalLinkage() && GV.hasDefinitiveInitializer() &&
        GV.getAddressSpace() != DM.Target.SharedAddrSpace &&
        !GlobalStatus::analyzeGlobal(&GV, Status) &&
        Status.StoredType == GlobalStatus::NotStored)
      GV.setConstant(true);
  }
}

/// For Float16, Julia asks its runtime, which answers with a boxed Bool.
static void foldRuntimeHaveFMA(Module &M) {
  for (StringRef Name : {"jl_have_fma", "ijl_have_fma"}) {
    for (CallInst *Call : getDirectCalls(M.getFunction(Name))) {
      if (!Call->getType()->isPointerTy())
        continue;
      IRBuilder<> B(Call);
      Value *True = B.CreateLoad(B.getPtrTy(),
                                 M.getOrInsertGlobal("jl_true", B.getPtrTy()));
      Call->replaceAllUsesWith(B.CreateAddrSpaceCast(True, Call->getType()));
      Call->eraseFromParent();
    }
  }
}

void DeviceConstantsPass::lower(DeviceModule &DM) {
  foldRuntimeHaveFMA(DM.M);
  HostConstantFolder(DM).run();
  markConstants(DM);
  for (Function &F : DM.M)
    if (!F.isDeclaration())
      promoteReferences(F);

  // Every GPU has fma, and has none of a CPU's features.
  for (CPUQueryInst *Query : DM.getCalls<CPUQueryInst>()) {
    Query->replaceAllUsesWith(ConstantInt::get(
        Query->getType(), Query->getKind() == IntrinsicKind::HaveFMA));
    Query->eraseFromParent();
  }
}
