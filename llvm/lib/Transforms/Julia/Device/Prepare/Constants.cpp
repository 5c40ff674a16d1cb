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
/// number. The runtime's singletons, and the objects whose bytes the module
/// has, become objects on the device.
///
//===----------------------------------------------------------------------===//

#include "../Analysis/HostObjects.h"
#include "../DeviceModule.h"
#include "../Symbols.h"
#include "llvm/IR/GlobalAlias.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"

#include "llvm/Transforms/Julia/ObjectLayout.h"
#include "llvm/Transforms/Julia/SmallTags.h"
#include "llvm/Transforms/Utils/GlobalStatus.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
class HostConstantFolder {
public:
  HostConstantFolder(DeviceModule &DM, HostObjects &Objects)
      : DM(DM), Objects(Objects), B(DM.M.getContext()) {}
  void run();

private:
  Constant *getByteBoxes(StringRef Type);
  Constant *getRuntimeValue(GlobalVariable &GV);

  DeviceModule &DM;
  HostObjects &Objects;
  IRBuilder<> B;
};
} // namespace

/// A box for each value of a byte. A payload and the next tag share 16 bytes.
Constant *HostConstantFolder::getByteBoxes(StringRef Type) {
  constexpr unsigned Count = 256;
  uint64_t Tag = *getSmallTag(Type, DM.D);
  SmallVector<uint64_t> Words;
  for (uint64_t Payload = 0; Payload != Count; ++Payload)
    Words.append({Payload, Tag});
  Constant *First =
      createConstantObject(DM, "_" + Type, B.getInt64(Tag),
                           ConstantDataArray::get(B.getContext(), Words));
  SmallVector<Constant *> Boxes;
  for (uint64_t Index = 0; Index != Count; ++Index)
    Boxes.push_back(ConstantExpr::getInBoundsGetElementPtr(
        B.getInt8Ty(), First, B.getInt64(Index * HeapAlignment)));
  return ConstantArray::get(ArrayType::get(B.getPtrTy(), Count), Boxes);
}

Constant *HostConstantFolder::getRuntimeValue(GlobalVariable &GV) {
  StringRef Name = getRuntimeName(GV);
  if (const HostObject *Described = Objects.find(HostObject::Runtime, Name))
    return makeLiteralAddress(B.getContext(), Described->Address);
  if (StringRef Type = Name;
      Type.consume_front("boxed_") && Type.consume_back("_cache"))
    return getByteBoxes(Type);
  if (Name == "true" || Name == "false")
    return createConstantObject(DM, "_" + Name,
                                B.getInt64(*getSmallTag("bool", DM.D)),
                                B.getInt64(Name == "true"));
  uint64_t Tag = getSmallTag(Name, DM.D).value_or(0);
  if (!Tag)
    Tag = Objects.getCoreTag(Name == "nothing" ? "Nothing"
                                               : getSingletonException(GV));
  if (!Tag)
    Tag = Objects.addStandIn(HostObject::Type, "", /*Tag=*/0).Address;
  return createConstantObject(DM, "_" + Name, B.getInt64(Tag), {});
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

  Objects.detachFromVariables();
  SmallVector<std::pair<GlobalVariable *, Constant *>> Folded;
  for (GlobalVariable *GV : to_vector(make_pointer_range(DM.M.globals())))
    if (isFoldedOnDevice(*GV))
      Folded.emplace_back(GV, getRuntimeName(*GV).empty()
                                  ? GV->getInitializer()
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

/// A client tells its code about the GPU in variables that nothing writes.
static void markConstants(const DeviceModule &DM) {
  for (GlobalVariable &GV : DM.M.globals()) {
    GlobalStatus Status;
    if (GV.hasLocalLinkage() && GV.hasDefinitiveInitializer() &&
        GV.getAddressSpace() != DM.Target.Spaces.Shared &&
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
  HostObjects Objects(DM.M);
  if (Objects.isMalformed())
    return abandon(DM.M, ErrorKind::Malformed,
                   "each entry of !julia.objects must have an address, a kind, "
                   "a name, a tag, and a size or else bytes and the ascending "
                   "offsets of addresses in them");
  HostConstantFolder(DM, Objects).run();
  copyConstantObjects(DM, Objects);
  markConstants(DM);

  // Every GPU has fma, and has none of a CPU's features.
  for (CPUQueryInst *Query : DM.getCalls<CPUQueryInst>()) {
    Query->replaceAllUsesWith(ConstantInt::get(
        Query->getType(), Query->getKind() == IntrinsicKind::HaveFMA));
    Query->eraseFromParent();
  }
}
