//===- Link.cpp - Link device libraries -----------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Links what a module needs from bitcode libraries such as libdevice, and
/// gives it internal linkage. The libraries may need each other, in any order.
///
//===----------------------------------------------------------------------===//

#include "../LLVMCompat.h"
#include "Hooks.h"
#include "Legalize.h"
#include "Symbols.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
/// The linker consumes a module. Its names outlast it, so that the library is
/// opened again only if more is needed from it.
struct Library {
  MemoryBufferRef Buffer;
  std::unique_ptr<Module> Opened = nullptr;
  StringSet<> Defined = {};
};
} // namespace

/// Reads no function's body yet.
static Error openLibrary(DeviceModule &DM, Library &Lib) {
  SMDiagnostic Fault;
  Lib.Opened = getLazyIRModule(MemoryBuffer::getMemBuffer(Lib.Buffer), Fault,
                               DM.M.getContext());
  if (!Lib.Opened)
    return createStringError(Fault.getMessage());
  Triple Own = getTriple(DM.M);
  Triple Other = getTriple(*Lib.Opened);
  // Old versions of libdevice say nvptx for any pointer size.
  if (Other.getArch() != Triple::UnknownArch &&
      Other.get64BitArchVariant().getArch() != Own.getArch())
    return createStringError("it is for " + Other.str() + ", not for " +
                             Own.str());
  Lib.Opened->setTargetTriple(asTripleArgument(Own));
  Lib.Opened->setDataLayout(DM.M.getDataLayout());

  for (const GlobalValue &GV : Lib.Opened->global_values())
    if (!GV.isDeclaration() && !GV.hasLocalLinkage())
      Lib.Defined.insert(GV.getName());
  // Nothing calls the hooks until after optimization.
  for (StringRef Name : hook::All)
    if (const Function *Hook = Lib.Opened->getFunction(Name);
        Hook && Lib.Defined.contains(Name))
      DM.M.getOrInsertFunction(Name, Hook->getFunctionType());
  return Error::success();
}

/// Reads the functions that \p User can reach in \p Lib, and verifies those.
/// The linker trusts its input.
static Error verifyNeededParts(Module &Lib, const Module &User) {
  for (bool Progress = true; std::exchange(Progress, false);) {
    for (Function &F : Lib) {
      if (!F.isMaterializable() ||
          (F.materialized_use_empty() && !User.getNamedValue(F.getName())))
        continue;
      if (Error E = F.materialize())
        return E;
      Progress = true;
    }
  }
  std::string Findings;
  raw_string_ostream OS(Findings);
  bool HasBrokenDebugInfo = false;
  if (verifyModule(Lib, &OS, &HasBrokenDebugInfo))
    return createStringError("it is not valid IR\n" +
                             StringRef(Findings).rtrim());
  return Error::success();
}

/// Returns whether anything was taken from the library.
static Expected<bool> linkLibrary(DeviceModule &DM, Library &Lib,
                                  StringSet<> &Linked) {
  for (Function &F : DM.M)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (std::optional<std::string> Name = getLibraryFunction(DM, I);
          Name && Lib.Defined.contains(*Name) && F.getName() != *Name)
        callLibraryFunction(DM, I);
  if (none_of(DM.M.global_values(), [&](const GlobalValue &GV) {
        return GV.isDeclaration() && Lib.Defined.contains(GV.getName());
      }))
    return false;
  if (!Lib.Opened)
    if (Error E = openLibrary(DM, Lib))
      return std::move(E);

  if (Error E = verifyNeededParts(*Lib.Opened, DM.M))
    return std::move(E);

  size_t Before = Linked.size();
  auto Record = [&](Module &, const StringSet<> &Names) {
    for (const auto &Name : Names)
      Linked.insert(Name.getKey());
  };
  if (Linker::linkModules(DM.M, std::move(Lib.Opened), Linker::LinkOnlyNeeded,
                          Record))
    return createStringError("the linker refuses it");
  return Linked.size() != Before;
}

static constexpr StringLiteral ReflectNames[] = {
    "__nvvm_reflect", "__nvvm_reflect_ocl", "llvm.nvvm.reflect"};

/// Whether \p U is the callee of a call that passes a constant C string.
static bool isWellFormedQuery(const Use &U) {
  const auto *Query = dyn_cast<CallInst>(U.getUser());
  if (!Query || !Query->isCallee(&U) || !Query->getCalledFunction() ||
      Query->getNumOperands() != 2 || !Query->getType()->isIntegerTy())
    return false;
  const Value *Key = Query->getArgOperand(0);
  // Old versions of libdevice cast the string with an intrinsic.
  if (const auto *Cast = dyn_cast<IntrinsicInst>(Key);
      Cast && Cast->arg_size() == 1)
    Key = Cast->getArgOperand(0);
  const auto *GV = dyn_cast<GlobalVariable>(Key->stripPointerCasts());
  const auto *Text =
      GV && GV->hasInitializer()
          ? dyn_cast<ConstantDataSequential>(GV->getInitializer())
          : nullptr;
  return Text && Text->isCString();
}

/// A function of ReflectNames that would make nvvm-reflect abort, or null.
static const Function *findMisusedReflect(const Module &M) {
  for (StringRef Name : ReflectNames) {
    const Function *F = M.getFunction(Name);
    if (!F)
      continue;
    F->removeDeadConstantUsers();
    if (!F->isDeclaration() || !all_of(F->uses(), isWellFormedQuery))
      return F;
  }
  return nullptr;
}

/// Folds the branches on constants. This has to happen at every level.
static void dropCodeForOtherGPUs(Function &F) {
  for (BasicBlock &BB : F)
    SimplifyInstructionsInBlock(&BB);
  removeUnreachableBlocks(F);
}

/// Answers the libraries' and the module's questions about the GPU.
/// nvvm-reflect answers the others, but when it is run by name it does not know
/// this one.
static void foldArchitecture(DeviceModule &DM) {
  if (!DM.Target.GetArchitecture)
    return;
  SmallSetVector<Function *, 8> Changed;
  for (StringRef Name : ReflectNames) {
    for (CallInst *Query : getDirectCalls(DM.M.getFunction(Name))) {
      StringRef Key;
      if (Query->arg_size() != 1 || !Query->getType()->isIntegerTy(32) ||
          !Query->getArgOperand(0)->getType()->isPointerTy() ||
          !getConstantStringInfo(Query->getArgOperand(0)->stripPointerCasts(),
                                 Key) ||
          Key != "__CUDA_ARCH")
        continue;
      Changed.insert(Query->getFunction());
      Query->replaceAllUsesWith(
          ConstantInt::get(Query->getType(), DM.Target.GetArchitecture(DM.TM)));
      Query->eraseFromParent();
    }
  }
  for (Function *F : Changed)
    dropCodeForOtherGPUs(*F);
}

/// Defines the libraries' settings that are still missing.
static void defineSettings(DeviceModule &DM, const StringSet<> &Linked) {
  auto Own = find_if(DM.M, [&](const Function &F) {
    return !F.isDeclaration() && !Linked.contains(F.getName());
  });
  if (!DM.Target.GetLibrarySetting || DM.Opts.PreLink || Own == DM.M.end())
    return;
  SmallSetVector<Function *, 8> Readers;
  for (GlobalVariable &GV : DM.M.globals()) {
    std::optional<uint64_t> Value =
        DM.Target.GetLibrarySetting(GV.getName(), *Own, DM.TM);
    if (!Value || !GV.getValueType()->isIntegerTy())
      continue;
    if (GV.isDeclaration()) {
      GV.setInitializer(ConstantInt::get(
          DM.M.getContext(),
          APInt(64, *Value)
              .zextOrTrunc(GV.getValueType()->getIntegerBitWidth())));
      GV.setConstant(true);
      GV.setLinkage(GlobalValue::InternalLinkage);
    }
    for (User *U : GV.users())
      if (auto *Load = dyn_cast<LoadInst>(U))
        Readers.insert(Load->getFunction());
  }
  for (Function *F : Readers)
    dropCodeForOtherGPUs(*F);
}

/// The features that a function names replace those of the target machine, such
/// as the size of a wave. A library's function means them as additions.
static void addOwnFeatures(Function &F, const TargetMachine &TM) {
  StringRef Given = TM.getTargetFeatureString();
  StringRef Named = F.getFnAttribute("target-features").getValueAsString();
  if (!Given.empty() && !Named.empty())
    F.addFnAttr("target-features", (Given + "," + Named).str());
}

void DeviceLinkPass::lower(DeviceModule &DM) {
  auto Refuse = [&](StringRef Name, const Twine &Reason) {
    abandon(DM.M, ErrorKind::Option, "cannot link '" + Name + "': " + Reason);
  };
  SmallVector<std::unique_ptr<MemoryBuffer>> Files;
  SmallVector<Library, 2> Libraries;
  for (MemoryBufferRef Buffer : DM.Opts.LibraryBuffers)
    Libraries.push_back({Buffer});
  for (const std::string &Path : DM.Opts.Libraries) {
    ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Path);
    if (!File)
      return Refuse(Path,
                    "Could not open input file: " + File.getError().message());
    Libraries.push_back({*Files.emplace_back(std::move(*File))});
  }
  for (Library &Lib : Libraries)
    if (Error E = openLibrary(DM, Lib))
      return Refuse(Lib.Buffer.getBufferIdentifier(), toString(std::move(E)));

  StringSet<> Linked;
  for (bool Progress = true; std::exchange(Progress, false);) {
    for (Library &Lib : Libraries) {
      Expected<bool> Took = linkLibrary(DM, Lib, Linked);
      if (!Took)
        return Refuse(Lib.Buffer.getBufferIdentifier(),
                      toString(Took.takeError()));
      Progress |= *Took;
    }
  }
  if (const Function *F =
          DM.Target.GetArchitecture ? findMisusedReflect(DM.M) : nullptr)
    return abandon(DM.M, ErrorKind::Malformed,
                   F->getName() + " must be a declaration that is only called, "
                                  "with a constant string, for an integer");
  foldArchitecture(DM);
  for (GlobalObject &GO : DM.M.global_objects()) {
    if (!Linked.contains(GO.getName()) || GO.isDeclaration() ||
        GO.hasAppendingLinkage() || is_contained(hook::All, GO.getName()))
      continue;
    GO.setLinkage(GlobalValue::InternalLinkage);
    GO.setComdat(nullptr);
    if (auto *F = dyn_cast<Function>(&GO))
      addOwnFeatures(*F, DM.TM);
  }
  defineSettings(DM, Linked);
  for (StringRef Name : hook::All)
    if (Linked.contains(Name))
      keepHook(*DM.M.getNamedValue(Name));
}
