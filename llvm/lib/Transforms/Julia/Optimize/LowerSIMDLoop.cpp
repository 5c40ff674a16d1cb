//===- LowerSIMDLoop.cpp - Lower the marks of SIMD loops ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Julia marks a loop with bare strings in its loop ID. "julia.ivdep" promises
/// that iterations do not depend on each other through memory. "julia.simdloop"
/// allows a reduction to be reordered, but no other arithmetic, so this pass
/// has to find the reductions before it can set their fast-math flags.
///
//===----------------------------------------------------------------------===//

#include "Contraction.h"
#include "SourcePlace.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Arithmetic.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

#define DEBUG_TYPE "lower_simd_loop"

/// The remarks of DEBUG_TYPE have the words of Julia's own pass. These speak of
/// the programmer's lines.
static constexpr const char *ForProgrammers = "julia-simd";

namespace {
enum class Family : uint8_t { None, Additive, Multiplicative };

/// Where and why a walk along the only uses in a loop ends.
struct Stop {
  enum : uint8_t { SecondUse, NoUse, NotArithmetic, WrongOpcode } Reason;
  Instruction *At;
};

class ReductionMarker {
public:
  ReductionMarker(Loop &L, ScalarEvolution &SE, OptimizationRemarkEmitter &ORE,
                  function_ref<const Dialect *()> GetDialect)
      : L(L), SE(SE), ORE(ORE), GetDialect(GetDialect) {}

  void visit(PHINode &Phi);

private:
  SmallVector<Use *, 2> getFirstUsesInLoop(Instruction &I) const;
  Stop walk(PHINode &Phi);
  void explain(Stop End);
  void explainToProgrammer(Stop End);
  void mark(Instruction &Member);

  Loop &L;
  ScalarEvolution &SE;
  OptimizationRemarkEmitter &ORE;
  function_ref<const Dialect *()> GetDialect;
  /// The end of the walk through an instruction, since many phis may feed one
  /// long chain.
  DenseMap<Instruction *, Stop> Ends;
};
} // namespace

/// The kind of reduction that may have its running value in \p U.
static Family getFamily(const Use &U) {
  switch (cast<Instruction>(U.getUser())->getOpcode()) {
  case Instruction::FAdd:
    return Family::Additive;
  case Instruction::FSub:
    return U.getOperandNo() == 0 ? Family::Additive : Family::None;
  case Instruction::FMul:
    return Family::Multiplicative;
  case Instruction::FDiv:
    return U.getOperandNo() == 0 ? Family::Multiplicative : Family::None;
  default:
    return Family::None;
  }
}

static Instruction *getUser(const Use *U) {
  return cast<Instruction>(U->getUser());
}

/// At most two uses of \p I.
SmallVector<Use *, 2>
ReductionMarker::getFirstUsesInLoop(Instruction &I) const {
  SmallVector<Use *, 2> Uses;
  for (Use &U : I.uses()) {
    if (L.contains(getUser(&U)))
      Uses.push_back(&U);
    if (Uses.size() == 2)
      break;
  }
  return Uses;
}

/// Every cycle in a loop has a phi, and no phi is in a family, so this ends.
/// For a reduction it ends at \p Phi.
Stop ReductionMarker::walk(PHINode &Phi) {
  SmallVector<Instruction *, 4> Chain;
  auto Finish = [&](Stop End) {
    for (Instruction *Member : Chain)
      Ends[Member] = End;
    return End;
  };
  Family ChainFamily = Family::None;
  for (Instruction *Current = &Phi;; Chain.push_back(Current)) {
    SmallVector<Use *, 2> Uses = getFirstUsesInLoop(*Current);
    if (Uses.empty())
      return Finish({Stop::NoUse, Current});
    Current = getUser(Uses.back());
    if (Uses.size() > 1)
      return Finish({Stop::SecondUse, Current});
    Family Next = getFamily(*Uses.back());
    if (Chain.empty() && Next == Family::None)
      return {Stop::NotArithmetic, Current};
    if (!Chain.empty() && Next != ChainFamily)
      return Finish({Stop::WrongOpcode, Current});
    ChainFamily = Next;
    if (auto Known = Ends.find(Current); Known != Ends.end())
      return Finish(Known->second);
  }
}

void ReductionMarker::explain(Stop End) {
  ORE.emit([&] {
    auto Remark = [&](StringRef Name) {
      return OptimizationRemarkMissed(DEBUG_TYPE, Name, End.At);
    };
    ore::NV Opcode("Instruction", End.At->getOpcodeName());
    switch (End.Reason) {
    case Stop::SecondUse:
      return Remark("NotReductionVar")
             << "not a reduction variable because operation has two internal "
                "uses";
    case Stop::NoUse:
      return Remark("ChainPrematurelyTerminated")
             << "chain prematurely terminated at " << Opcode;
    case Stop::NotArithmetic:
      return Remark("FirstArithmeticOpInChainIsUninteresting")
             << "first arithmetic op in chain is uninteresting";
    case Stop::WrongOpcode:
      return Remark("ChainBroke")
             << "chain broke at " << Opcode << " because of wrong opcode";
    }
    llvm_unreachable("covered switch");
  });
}

void ReductionMarker::explainToProgrammer(Stop End) {
  auto [Name, Why] = [&]() -> std::pair<StringRef, std::string> {
    if (End.Reason == Stop::SecondUse)
      return {"SecondUse", "it is read twice in one iteration, or is updated "
                           "only under a condition"};
    if (const auto *Call = dyn_cast<CallBase>(End.At))
      return {"Call", "it is passed to " + describeCallee(*Call)};
    if (End.Reason == Stop::NoUse)
      return {"Unused", "its next value does not come from the last one"};
    if (!isa<BinaryOperator>(End.At) ||
        End.At->getOpcode() == Instruction::FRem)
      return {"Operation",
              std::string("it is used by ") + End.At->getOpcodeName()};
    if (End.Reason == Stop::NotArithmetic)
      return {"Operand", "it is on the right of a subtraction or division"};
    return {"Mixed", "its updates are neither all sums nor all products of it"};
  }();
  ORE.emit(OptimizationRemarkMissed(ForProgrammers, Name, getOwnLine(*End.At),
                                    L.getHeader())
           << "@simd cannot reorder the updates of a floating-point variable: "
           << ore::NV("Reason", Why) << describePlace("Use", *End.At));
}

void ReductionMarker::mark(Instruction &Member) {
  ORE.emit([&] {
    return OptimizationRemark(DEBUG_TYPE, "MarkedUnsafeAlgebra", &Member)
           << "marked unsafe algebra on " << ore::NV("Instruction", &Member);
  });
  Member.setHasAllowReassoc(true);
  Member.setHasAllowContract(true);
  SE.forgetValue(&Member);

  if (getFamily(Member.getOperandUse(0)) != Family::Additive)
    return;
  for (Value *Operand : Member.operands()) {
    auto *Product = dyn_cast<Instruction>(Operand);
    if (!Product || Product->getOpcode() != Instruction::FMul ||
        !L.contains(Product))
      continue;
    const Dialect *D = GetDialect();
    if (D && D->mayHave(Feature::SIMDLoopContracts) &&
        needsContraction(*Product, ORE, DEBUG_TYPE) &&
        D->has(Feature::SIMDLoopContracts))
      allowContraction(*Product, ORE, DEBUG_TYPE);
  }
}

void ReductionMarker::visit(PHINode &Phi) {
  Stop End = walk(Phi);
  if (End.At != &Phi || End.Reason == Stop::SecondUse ||
      End.Reason == Stop::NoUse) {
    // Integer arithmetic needs no permission to be reordered.
    if (Phi.getType()->isFPOrFPVectorTy() &&
        ORE.allowExtraAnalysis(ForProgrammers))
      explainToProgrammer(End);
    return explain(End);
  }
  auto Next = [&](Instruction &I) { return getUser(getFirstUsesInLoop(I)[0]); };
  for (Instruction *Member = Next(Phi); Member != &Phi; Member = Next(*Member))
    mark(*Member);
}

static StringRef getString(const Metadata *MD) {
  const auto *Text = dyn_cast_if_present<MDString>(MD);
  return Text ? Text->getString() : "";
}

static bool hasMark(const MDNode &ID, StringRef Mark) {
  return any_of(ID.operands(),
                [&](const Metadata *Op) { return getString(Op) == Mark; });
}

static MDNode *withoutMarks(const MDNode &ID) {
  SmallVector<Metadata *, 4> Operands = {nullptr};
  for (Metadata *Op : drop_begin(ID.operands()))
    if (!getString(Op).starts_with("julia"))
      Operands.push_back(Op);
  MDNode *NewID = MDNode::getDistinct(ID.getContext(), Operands);
  NewID->replaceOperandWith(0, NewID);
  return NewID;
}

static void markAccessesParallel(Loop &L, MDNode *ID) {
  MDNode *Loops = MDNode::get(ID->getContext(), ID);
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB)
      if (I.mayReadOrWriteMemory())
        I.setMetadata(LLVMContext::MD_mem_parallel_loop_access, Loops);
}

/// A loop has an ID only if all of its back edges agree on it.
static void explainLostMark(const Loop &L, const LoopInfo &LI) {
  const Function &F = *L.getHeader()->getParent();
  if (!OptimizationRemarkEmitter::allowExtraAnalysis(F, ForProgrammers))
    return;
  for (const BasicBlock *BB : L.blocks()) {
    const Instruction &Branch = *BB->getTerminator();
    const MDNode *ID = Branch.getMetadata(LLVMContext::MD_loop);
    // A branch that leaves the loop may be the back edge of an outer one.
    if (!ID || !hasMark(*ID, md::SIMDLoop) || LI.getLoopFor(BB) != &L ||
        (L.isLoopExiting(BB) && !L.isLoopLatch(BB) && !L.isOutermost()))
      continue;
    return OptimizationRemarkEmitter(&F).emit(
        OptimizationRemarkMissed(ForProgrammers, "LostMark", getOwnLine(Branch),
                                 L.getHeader())
        << "@simd has no effect: the branch that carries it"
        << describePlace("Branch", Branch)
        << " is not the loop's only way back to its start");
  }
}

PreservedAnalyses LowerSIMDLoopPass::run(Loop &L, LoopAnalysisManager &,
                                         LoopStandardAnalysisResults &AR,
                                         LPMUpdater &) {
  MDNode *ID = L.getLoopID();
  bool SIMD = ID && hasMark(*ID, md::SIMDLoop);
  bool IVDep = ID && hasMark(*ID, md::IVDep);
  if (!SIMD && !IVDep) {
    explainLostMark(L, AR.LI);
    return PreservedAnalyses::all();
  }
  ID = withoutMarks(*ID);
  L.setLoopID(ID);

  BasicBlock *Header = L.getHeader();
  OptimizationRemarkEmitter ORE(Header->getParent());
  ORE.emit([&] {
    return OptimizationRemarkAnalysis(DEBUG_TYPE, "Loop SIMD Flags",
                                      L.getStartLoc(), Header)
           << "Loop marked for SIMD vectorization with flags { \"simd\": "
           << ore::NV("simd", SIMD)
           << ", \"ivdep\": " << ore::NV("ivdep", IVDep) << " }";
  });

  if (IVDep)
    markAccessesParallel(L, ID);
  if (SIMD) {
    auto GetDialect = [&] { return getDialect(*Header->getModule()); };
    ReductionMarker Marker(L, AR.SE, ORE, GetDialect);
    for (PHINode &Phi : Header->phis())
      Marker.visit(Phi);
    AR.SE.forgetLoopDispositions();
  }

  PreservedAnalyses PA = getLoopPassPreservedAnalyses();
  PA.preserveSet<CFGAnalyses>();
  PA.preserve<MemorySSAAnalysis>();
  return PA;
}
