//===- Detection.cpp - Recognize unmarked Julia modules -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Julia writes no version into a module. But nearly every release changed the
/// IR somewhere, so each construct that a module uses narrows down the releases
/// that can have written it. A declaration counts only if it is used.
///
//===----------------------------------------------------------------------===//

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Dialect.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;

static bool hasJuliaUnit(const Module &M) {
  // Module::debug_compile_units skips units without debug info.
  const NamedMDNode *Units = M.getNamedMetadata("llvm.dbg.cu");
  return Units && any_of(Units->operands(), [](const MDNode *N) {
           const auto *Unit = dyn_cast<DICompileUnit>(N);
           return Unit && getLanguage(*Unit) == dwarf::DW_LANG_Julia;
         });
}

static bool usesSpecialSpaces(const Function &F) {
  auto IsSpecial = [](const Value *V) {
    return containsSpecialPointer(V->getType());
  };
  return any_of(F.getFunctionType()->subtypes(), containsSpecialPointer) ||
         any_of(instructions(F), [&](const Instruction &I) {
           return IsSpecial(&I) || (isa<LoadInst, StoreInst>(I) &&
                                    any_of(I.operands(), IsSpecial));
         });
}

static bool usesJuliaTBAA(const Function &F) {
  return any_of(instructions(F), hasJuliaTBAA);
}

bool julia::looksLikeJulia(const Module &M) {
  for (const Function &F : M)
    if (!F.use_empty() && classifyName(F) != IntrinsicKind::None)
      return true;
  return any_of(M, usesSpecialSpaces) &&
         (hasJuliaUnit(M) || any_of(M, usesJuliaTBAA));
}

namespace {
class ClueCollector {
public:
  ReleaseSet run(const Module &M);

private:
  void note(ReleaseSet Releases) { Open = Open & Releases; }
  void note(Feature F, bool Present = true) {
    note(Present ? getReleases(F) : ~getReleases(F));
  }

  void visitIntrinsic(const Function &F, IntrinsicKind Kind);
  void visitRuntimeFunction(const Function &F);
  void visitSignature(const Function &F);
  void visitTaskAddress(const GetElementPtrInst &GEP);
  void visitCall(const CallBase &Call);
  void visitAliasInfo(const Instruction &I);

  ReleaseSet Open = ReleaseSet::all();
  SmallPtrSet<const MDNode *, 32> SeenNodes;
};
} // namespace

void ClueCollector::visitIntrinsic(const Function &F, IntrinsicKind Kind) {
  note(getRequiredFeature(Kind));
  switch (Kind) {
  case IntrinsicKind::ExceptEnter:
    note(Feature::HandlersTakeTask, !F.arg_empty());
    note(Feature::ExceptEnterYieldsBuffer, F.getReturnType()->isStructTy());
    break;
  case IntrinsicKind::AllocBytes:
    note(Feature::AllocatorTakesType, F.arg_size() > 2);
    break;
  case IntrinsicKind::AllocObj:
    if ((F.getAttributes().getAllocKind() & AllocFnKind::Aligned) !=
        AllocFnKind::Unknown)
      note(ReleaseSet::only(10));
    break;
  case IntrinsicKind::Blackbox:
    note(ReleaseSet::since(14));
    break;
  default:
    break;
  }
}

void ClueCollector::visitRuntimeFunction(const Function &F) {
  StringRef Name = F.getName();
  if (Name == "ijl_pop_handler") {
    note(Feature::HandlersTakeTask, F.arg_size() > 1);
  } else if (Name == "ijl_enter_handler") {
    // jl-lower-exc-handlers calls it too, but leaves this declaration behind.
    const Module &M = *F.getParent();
    if (!M.getFunction(getIntrinsicName(IntrinsicKind::ExceptEnter)))
      note(Feature::ExceptEnter, false);
  } else {
    note(StringSwitch<ReleaseSet>(Name)
             .Case("ijl_gc_pool_alloc", ReleaseSet::only(10))
             .Case("ijl_gc_pool_alloc_instrumented", ReleaseSet::only(11))
             .Case("ijl_gc_big_alloc_instrumented", ReleaseSet::only(11))
             .Case("ijl_gc_small_alloc", getReleases(Feature::SmallAlloc))
             .Default(ReleaseSet::all()));
  }
}

void ClueCollector::visitSignature(const Function &F) {
  if (F.hasFnAttribute(attr::Signature))
    note(ReleaseSet::since(11));
  for (const Argument &Arg : F.args()) {
    AttributeSet Attrs = F.getAttributes().getParamAttrs(Arg.getArgNo());
    if (Attrs.hasAttribute(attr::GCStack))
      note(Feature::GCStackParameter);
    else if (Arg.hasSwiftSelfAttr() && F.getName().starts_with("julia_"))
      note(Feature::GCStackParameter, false);
    if (Attrs.hasAttribute(attr::ReturnRoots))
      note(Feature::ReturnRootsAttribute);
  }
}

/// Julia finds the task at a negative offset from its GC stack. Only the forms
/// that its code generator writes count: instcombine turns every GEP into one
/// over i8, with an i64 index.
void ClueCollector::visitTaskAddress(const GetElementPtrInst &GEP) {
  const auto *Index = dyn_cast<ConstantInt>(GEP.getOperand(GEP.hasIndices()));
  if (GEP.getNumIndices() != 1 || !Index || !Index->isNegative() ||
      Index->getValue().getSignificantBits() > 32)
    return;
  const Value *Base = GEP.getPointerOperand();
  if (const auto *Cast = dyn_cast<BitCastInst>(Base))
    Base = Cast->getOperand(0);
  const auto *Param = dyn_cast<Argument>(Base);
  if (Param ? !Param->getParent()->getAttributes().hasParamAttr(
                  Param->getArgNo(), attr::GCStack)
            : !isa<GetPGCStackInst>(Base))
    return;
  Type *Element = GEP.getSourceElementType();
  int64_t Offset = -Index->getValue().getSExtValue();
  if (Element->isPointerTy() && Offset == 14)
    note(Feature::ByteOffsetGEPs, false);
  if (!Element->isIntegerTy(8) || Index->getBitWidth() != 32)
    return;
  note(Feature::ByteOffsetGEPs);
  // The offsets of x86-64 Linux, which a module for a GPU has from its host.
  if (GEP.getDataLayout().getPointerSize() != 8)
    return;
  if (Offset == 152)
    note(ReleaseSet::between(12, 13));
  else if (Offset == 192)
    note(ReleaseSet::since(14));
}

void ClueCollector::visitCall(const CallBase &Call) {
  for (AttributeSet Attrs : Call.getAttributes())
    if (Attrs.hasAttribute(attr::ReturnRoots))
      note(Feature::ReturnRootsAttribute);
  for (unsigned I = 0, E = Call.getNumOperandBundles(); I != E; ++I) {
    OperandBundleUse Bundle = Call.getOperandBundleAt(I);
    StringRef Tag = Bundle.getTagName();
    if (Tag == bundle::Transition) {
      note(Feature::GCTransitions);
      note(Feature::TransitionHasThreadState, !Bundle.Inputs.empty());
    } else if (Tag != bundle::Roots && isJuliaBundle(Tag)) {
      note(ReleaseSet::since(13, 4));
    }
  }
}

static ReleaseSet getReleasesWithType(StringRef Name) {
  if (!Name.consume_front("jtbaa_"))
    return ReleaseSet::all();
  if (Name == "arraylen" || Name == "arrayflags" || Name == "arrayoffset")
    return ReleaseSet::only(10);
  if (Name.starts_with("memory"))
    return ReleaseSet::since(11);
  return Name == "field" ? ReleaseSet::since(14) : ReleaseSet::all();
}

static ReleaseSet getReleasesWithScope(StringRef Name) {
  if (!Name.consume_front("jnoalias_"))
    return ReleaseSet::all();
  if (is_contained({"data", "stack", "const", "typemd"}, Name))
    return ~getReleases(Feature::ImmutableScopes);
  if (is_contained({"mutdata", "mutconstdata", "immutdata", "memorybuf"}, Name))
    return getReleases(Feature::ImmutableScopes);
  return ReleaseSet::all();
}

void ClueCollector::visitAliasInfo(const Instruction &I) {
  AAMDNodes Info = I.getAAMetadata();
  if (Info.TBAA && SeenNodes.insert(Info.TBAA).second)
    anyTBAAAncestor(Info.TBAA, [&](StringRef Name) {
      note(getReleasesWithType(Name));
      return false;
    });
  for (const MDNode *List : {Info.Scope, Info.NoAlias}) {
    if (!List || !SeenNodes.insert(List).second)
      continue;
    for (const MDOperand &Op : List->operands())
      if (const auto *Scope = dyn_cast_if_present<MDNode>(Op.get()))
        note(getReleasesWithScope(getJuliaScopeName(*Scope)));
  }
}

ReleaseSet ClueCollector::run(const Module &M) {
  if (M.getModuleFlag(md::DebugLevelFlag))
    note(ReleaseSet::upTo(11));
  for (const Function &F : M) {
    if (F.isDeclaration() && F.use_empty())
      continue;
    visitSignature(F);
    if (IntrinsicKind Kind = classifyName(F); Kind != IntrinsicKind::None)
      visitIntrinsic(F, Kind);
    else if (F.isDeclaration())
      visitRuntimeFunction(F);

    for (const Instruction &I : instructions(F)) {
      if (const auto *Call = dyn_cast<CallBase>(&I))
        visitCall(*Call);
      else if (const auto *GEP = dyn_cast<GetElementPtrInst>(&I))
        visitTaskAddress(*GEP);
      visitAliasInfo(I);
    }
  }
  return Open;
}

ReleaseSet julia::detectReleases(const Module &M) {
  return ClueCollector().run(M);
}

std::optional<Version> julia::getVersionOfProducer(StringRef Producer) {
  if (!Producer.consume_front("LLVM") || !Producer.ends_with("jl"))
    return std::nullopt;
  // LLVM 21 and later are those of both 1.14 and 1.15.
  unsigned Minor = StringSwitch<unsigned>(Producer.split('.').first)
                       .Case("15", 10)
                       .Case("16", 11)
                       .Case("18", 12)
                       .Case("20", 13)
                       .Default(0);
  if (!Minor)
    return std::nullopt;
  return Version{Minor, std::nullopt};
}
