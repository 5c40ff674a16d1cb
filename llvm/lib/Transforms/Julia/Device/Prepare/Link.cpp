//===- Link.cpp - Link device libraries -----------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Links what a module needs from the vendor's bitcode libraries, and
/// gives it internal linkage. The libraries may need each other, in any order.
///
//===----------------------------------------------------------------------===//

#include "../Hooks.h"
#include "../Lower/Legalize.h"
#include "../Symbols.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMCompat.h"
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
  // Some libraries name the 32-bit architecture for any pointer size.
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

/// Whether the GPU's own approximation serves for the math function \p I. In a
/// library, which has the exact one too, that is what the intrinsic means.
static bool keepsInstruction(const DeviceModule &DM, Instruction &I,
                             bool IsInLibrary) {
  if (!isa<IntrinsicInst>(I))
    return false;
  const FastMathFlags Flags = I.getFastMathFlags();
  if (IsInLibrary && checkArithmetic(DM, I))
    I.setHasApproxFunc(true);
  if (I.hasApproxFunc() && !checkArithmetic(DM, I))
    return true;
  I.copyFastMathFlags(Flags);
  return false;
}

/// Returns whether anything was taken from the library.
static Expected<bool> linkLibrary(DeviceModule &DM, Library &Lib,
                                  StringSet<> &Linked) {
  for (Function &F : DM.M)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (std::optional<std::string> Name = getLibraryFunction(DM, I);
          Name && Lib.Defined.contains(*Name) && F.getName() != *Name &&
          !keepsInstruction(DM, I, Linked.contains(F.getName())))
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
  SmallVector<Library, 2> Libraries;
  for (const DeviceLibrary &Given : DM.Opts.Libraries) {
    if (!Given.Contents)
      return Refuse(Given.Path, "it has not been read");
    Libraries.push_back({*Given.Contents});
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
  for (GlobalObject &GO : DM.M.global_objects()) {
    if (!Linked.contains(GO.getName()) || GO.isDeclaration() ||
        GO.hasAppendingLinkage() || is_contained(hook::All, GO.getName()))
      continue;
    GO.setLinkage(GlobalValue::InternalLinkage);
    GO.setComdat(nullptr);
    if (auto *F = dyn_cast<Function>(&GO))
      addOwnFeatures(*F, DM.TM);
  }
  auto User = find_if(DM.M, [&](const Function &F) {
    return !F.isDeclaration() && !Linked.contains(F.getName());
  });
  if (Error E = DM.Target.configureLibraries(
          DM.M, DM.Opts.PreLink || User == DM.M.end() ? nullptr : &*User))
    return abandon(DM.M, ErrorKind::Malformed, toString(std::move(E)));
  for (StringRef Name : hook::All)
    if (Linked.contains(Name))
      keepHook(*DM.M.getNamedValue(Name));
}
