//===- CloneAnnotation.cpp - Choose what to clone -------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Decides which targets clone which function. Julia does this on a whole image
/// and clones after splitting it into partitions, so the decisions travel as
/// function attributes.
///
//===----------------------------------------------------------------------===//

#include "ClonePlan.h"
#include "ConstantUses.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/AbstractCallSite.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
/// A node of the call graph. Edges are positions in the list of definitions.
struct Definition {
  Function *F;
  /// The flags of CloneTarget that would select it.
  unsigned Categories = 0;
  SmallVector<unsigned, 4> Callees = {};
  SmallVector<unsigned, 4> Callers = {};
};
} // namespace

bool julia::hasVectorSignature(const FunctionType &Ty) {
  return any_of(Ty.subtypes(), [](const Type *T) { return T->isVectorTy(); });
}

static unsigned classifyCallee(const Function &Callee) {
  StringRef Name = Callee.getName();
  // Julia's own rule has "muladd", and so leaves out llvm.fmuladd.
  if (Name.starts_with("llvm.fma.") || Name.starts_with("llvm.muladd."))
    return CloneTarget::Math;
  if (!Name.starts_with("julia.cpu."))
    return 0;
  bool SameEverywhere = classifyName(Callee) == IntrinsicKind::HaveFMA &&
                        getTriple(*Callee.getParent()).isAArch64();
  return SameEverywhere ? 0U : CloneTarget::CPUQueries;
}

static unsigned classifyInstruction(const Instruction &I) {
  unsigned Categories = 0;
  const auto *Store = dyn_cast<StoreInst>(&I);
  if ((Store ? Store->getValueOperand() : &I)->getType()->isVectorTy())
    Categories |= CloneTarget::Vectors;
  if (isa<FPMathOperator>(I) && I.getFastMathFlags().any())
    Categories |= CloneTarget::Math;
  for (const Value *Operand : I.operands()) {
    if (Operand->getType()->isHalfTy())
      Categories |= CloneTarget::Float16;
    else if (Operand->getType()->isBFloatTy())
      Categories |= CloneTarget::BFloat16;
  }
  if (const auto *Call = dyn_cast<CallInst>(&I))
    if (const Function *Callee = Call->getCalledFunction())
      Categories |= classifyCallee(*Callee);
  return Categories;
}

static bool hasVectorCalls(const Function &F) {
  return hasVectorSignature(*F.getFunctionType()) ||
         any_of(instructions(F), [](const Instruction &I) {
           const auto *Call = dyn_cast<CallInst>(&I);
           return Call && hasVectorSignature(*Call->getFunctionType());
         });
}

/// Finds those categories of \p Def that are among \p Wanted.
static void findCategories(Definition &Def, unsigned Wanted, const Dialect &D,
                           FunctionAnalysisManager &FAM) {
  for (const Instruction &I : instructions(*Def.F))
    Def.Categories |= classifyInstruction(I);
  if ((Wanted & CloneTarget::Loops) &&
      !FAM.getResult<LoopAnalysis>(*Def.F).empty())
    Def.Categories |= CloneTarget::Loops;
  Def.Categories &= Wanted;
  if ((Def.Categories & CloneTarget::BFloat16) && !D.has(Feature::BFloatClones))
    Def.Categories &= ~CloneTarget::BFloat16;
}

static void addCallEdges(MutableArrayRef<Definition> Defs) {
  DenseMap<const Function *, unsigned> Positions;
  for (auto [Position, Def] : enumerate(Defs))
    Positions[Def.F] = Position;
  for (unsigned Caller = 0; Caller != Defs.size(); ++Caller) {
    auto AddEdge = [&](const Function *Callee) {
      if (auto It = Positions.find(Callee); It != Positions.end()) {
        Defs[Caller].Callees.push_back(It->second);
        Defs[It->second].Callers.push_back(Caller);
      }
    };
    for (const Instruction &I : instructions(*Defs[Caller].F)) {
      if (const auto *Call = dyn_cast<CallBase>(&I)) {
        AddEdge(Call->getCalledFunction());
        forEachCallbackFunction(*Call, AddEdge);
      }
    }
  }
}

/// The definitions that the partial target \p Target clones: those in one of
/// its categories, and those that stand between two that it clones, which would
/// otherwise make the call of the second one indirect.
static BitVector selectPartial(ArrayRef<Definition> Defs,
                               const CloneTarget &Target) {
  BitVector Selected(Defs.size()), Called(Defs.size()), Calling(Defs.size());
  SmallVector<unsigned> Worklist;
  auto SelectIf = [&](bool Condition, unsigned Position) {
    if (Condition && !Selected[Position]) {
      Selected.set(Position);
      Worklist.push_back(Position);
    }
  };
  for (auto [Position, Def] : enumerate(Defs))
    SelectIf(Def.Categories & Target.Flags, Position);
  while (!Worklist.empty()) {
    const Definition &Def = Defs[Worklist.pop_back_val()];
    for (unsigned Callee : Def.Callees) {
      Called.set(Callee);
      SelectIf(Calling[Callee], Callee);
    }
    for (unsigned Caller : Def.Callers) {
      Calling.set(Caller);
      SelectIf(Called[Caller], Caller);
    }
  }
  return Selected;
}

static void annotateUses(Function &F, Annotation &A, const ClonePlan &Plan) {
  bool IsPartial = Plan.findPartialTarget(A).has_value();
  bool IsHeld = false;
  for (const HeldUse &U : ConstantUses(F, F.getDataLayout())) {
    const User *Holder = U.Operand->getUser();
    A.Reloc |=
        isa<GlobalAlias>(Holder) || (IsPartial && isa<Instruction>(Holder));
    IsHeld |= isa<GlobalValue>(Holder);
  }
  A.HeldByGlobal = IsHeld && !A.Reloc;
}

static Error checkVectorCallsFlag(const Module &M) {
  SmallVector<Module::ModuleFlagEntry> Flags;
  M.getModuleFlagsMetadata(Flags);
  for (const Module::ModuleFlagEntry &Flag : Flags) {
    if (Flag.Key->getString() != mvflag::VectorCalls)
      continue;
    auto *Value = mdconst::dyn_extract_or_null<ConstantInt>(Flag.Val);
    if (Flag.Behavior != Module::Max || !Value ||
        !Value->getType()->isIntegerTy(32) || !Value->isOne())
      return createStringError("the flag " + mvflag::VectorCalls +
                               " must be i32 1 with the behavior Max");
  }
  return Error::success();
}

Error julia::annotate(ClonePlan &Plan, const Dialect &D,
                      FunctionAnalysisManager &FAM) {
  unsigned NumTargets = Plan.Targets.size();
  unsigned Wanted = 0;
  for (unsigned Target = 1; Target != NumTargets; ++Target)
    if (!Plan.isLeader(Target))
      Wanted |= Plan.Targets[Target].Flags;

  std::vector<Definition> Defs;
  for (Function *F : make_first_range(Plan.Functions)) {
    if (F->isDeclaration())
      continue;
    bool VectorCalls = hasVectorCalls(*F);
    Plan.HasVectorCalls |= VectorCalls;
    Defs.push_back({F, VectorCalls ? CloneTarget::Vectors : 0U});
    if (Wanted)
      findCategories(Defs.back(), Wanted, D, FAM);
  }
  if (Wanted)
    addCallEdges(Defs);

  for (unsigned Target = 1; Target != NumTargets; ++Target) {
    BitVector Selected = Plan.isLeader(Target)
                             ? BitVector(Defs.size(), true)
                             : selectPartial(Defs, Plan.Targets[Target]);
    for (unsigned Position : Selected.set_bits()) {
      std::optional<APInt> &Clones = Plan.Functions[Defs[Position].F].Clones;
      if (!Clones)
        Clones = APInt::getZero(NumTargets);
      Clones->setBit(Target);
    }
  }
  if (NumTargets > 1)
    for (const Definition &Def : Defs)
      annotateUses(*Def.F, Plan.Functions[Def.F], Plan);

  return Plan.HasVectorCalls ? checkVectorCallsFlag(D.getModule())
                             : Error::success();
}

Error julia::readAnnotations(ClonePlan &Plan) {
  unsigned NumTargets = Plan.Targets.size();
  for (auto &[F, A] : Plan.Functions) {
    A.Reloc |= F->hasFnAttribute(mvattr::Reloc);
    Attribute Clones = F->getFnAttribute(mvattr::Clones);
    if (A.Clones || !Clones.isValid())
      continue;
    StringRef Text = Clones.getValueAsString();
    std::string Subject =
        (mvattr::Clones + "=\"" + Text + "\" of function " + F->getName())
            .str();
    APInt Bits;
    if (Text.getAsInteger(16, Bits))
      return createStringError(Subject + " is not hexadecimal");
    if (Bits.getActiveBits() > NumTargets)
      return createStringError(Subject + " has a bit beyond " +
                               Plan.describeTarget(NumTargets - 1));
    A.Clones = Bits.zextOrTrunc(NumTargets);
  }
  return Error::success();
}

void julia::writeAnnotations(const ClonePlan &Plan, Module &M) {
  for (const auto &[F, A] : Plan.Functions) {
    if (F->isDeclaration())
      continue;
    if (A.Clones)
      F->addFnAttr(mvattr::Clones, toString(*A.Clones, 16, /*Signed=*/false));
    if (A.Reloc)
      F->addFnAttr(mvattr::Reloc);
    if (A.HeldByGlobal)
      F->addFnAttr(mvattr::HeldByGlobal);
  }
  if (Plan.HasVectorCalls && !M.getModuleFlag(mvflag::VectorCalls))
    M.addModuleFlag(Module::Max, mvflag::VectorCalls, 1);
  M.addModuleFlag(Module::Error, mvflag::Annotated, 1);
}
