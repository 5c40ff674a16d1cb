//===- RootUses.cpp - Uses of roots, and safepoints -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RootUses.h"
#include "SafepointCalls.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
class Scanner {
public:
  Scanner(const Dialect &D, BasePointers &Bases, RootUses &Result)
      : D(D), Bases(Bases), Types(Bases.getComponents()), Result(Result) {}

  void run(Function &F);

  /// Whether an instruction that was passed over has got a root since.
  bool missedRoot() const {
    return any_of(Skipped, [&](Value *V) { return Bases.isResolved(V); });
  }

private:
  void visit(Instruction &I);
  void visitCall(CallInst &Call);
  void visitPhi(PHINode &Phi);
  void visitExtractElement(ExtractElementInst &Extract);
  void addSafepoint(CallBase &Call);
  bool define(Instruction &I);
  void use(Value *V);
  void useOperands(Instruction &I);
  unsigned getPreserve(Value *Begin);

  template <typename CallbackT> void forEachRoot(Value *V, CallbackT Callback) {
    if (Types.hasAny(V->getType()))
      for (RootId Id : Bases.resolve(V))
        if (isRoot(Id))
          Callback(Id);
  }

  const Dialect &D;
  BasePointers &Bases;
  const Components &Types;
  RootUses &Result;
  SmallDenseMap<Value *, unsigned, 4> PreserveIds;
  SmallVector<Value *, 0> Skipped;
};
} // namespace

/// Whether \p Call only passes pointers on, or tells LLVM about them.
static bool usesNothing(const CallInst &Call, IntrinsicKind Kind) {
  if (const auto *Load = dyn_cast<MaskedLoadInst>(&Call))
    return Load->loadsDataPointers() && !Choice::match(Call);
  return Kind == IntrinsicKind::GCLoaded || Call.isLifetimeStartOrEnd() ||
         Call.getIntrinsicID() == Intrinsic::vector_extract ||
         Call.getIntrinsicID() == Intrinsic::vector_insert;
}

/// Returns whether \p I has a root of its own.
bool Scanner::define(Instruction &I) {
  bool Defines = false;
  forEachRoot(&I, [&](RootId Id) {
    if (Bases.roots()[Id].Def != &I)
      return;
    Result.Events.push_back({RootEvent::Def, Id});
    Defines = true;
  });
  return Defines;
}

void Scanner::use(Value *V) {
  forEachRoot(
      V, [&](RootId Id) { Result.Events.push_back({RootEvent::Use, Id}); });
}

void Scanner::useOperands(Instruction &I) {
  for (Value *Operand : I.operands())
    use(Operand);
}

unsigned Scanner::getPreserve(Value *Begin) {
  auto [It, IsNew] = PreserveIds.try_emplace(Begin, Result.Preserves.size());
  if (IsNew)
    Result.Preserves.emplace_back();
  return It->second;
}

void Scanner::addSafepoint(CallBase &Call) {
  unsigned Id = Result.Safepoints.size();
  Result.Events.push_back({RootEvent::Safepoint, Id});
  Result.Safepoints.push_back({&Call});
  // A transition polls before the callee can root anything.
  if (hasTransition(Call, D))
    return;
  for (Value *Arg : Call.args()) {
    if (!isPointerIn(Arg->getType(), AddrSpace::CalleeRooted))
      continue;
    Value *Object = Arg->stripPointerCasts();
    if (isTrackedPointer(Object->getType()))
      forEachRoot(Object, [&](RootId Root) {
        Result.Safepoints.back().CalleeRooted.push_back(Root);
      });
  }
}

void Scanner::visitCall(CallInst &Call) {
  IntrinsicKind Kind = classifyCallee(Call, D);
  if (usesNothing(Call, Kind))
    return;
  // Backwards, so the operands are live at the safepoint and the result is not.
  define(Call);
  useOperands(Call);
  if (isSafepoint(Call, Kind, D))
    addSafepoint(Call);

  if (Kind == IntrinsicKind::PreserveBegin) {
    unsigned Id = getPreserve(&Call);
    Result.Events.push_back({RootEvent::PreserveBegin, Id});
    for (Value *Arg : Call.args())
      forEachRoot(Arg, [&](RootId Root) {
        Result.Preserves[Id].Roots.push_back(Root);
      });
  } else if (Kind == IntrinsicKind::PreserveEnd) {
    unsigned Id = getPreserve(cast<PreserveEndInst>(Call).getToken());
    Result.Events.push_back({RootEvent::PreserveEnd, Id});
    Result.Preserves[Id].HasEnd = true;
  } else if (!Call.arg_empty()) {
    Result.Writers.push_back(&Call);
  }
}

void Scanner::visitPhi(PHINode &Phi) {
  if (!Types.hasAny(Phi.getType()))
    return;
  for (const Use &Input : Phi.incoming_values())
    forEachRoot(Input, [&](RootId Id) {
      Result.PhiInputs.emplace_back(Phi.getIncomingBlock(Input), Id);
    });
  define(Phi);
}

void Scanner::visitExtractElement(ExtractElementInst &Extract) {
  if (!isSpecialPointer(Extract.getType()) ||
      isa<ConstantInt>(Extract.getIndexOperand()))
    return;
  // An interior pointer gets a shadow only if something needs its root.
  if (!isTrackedPointer(Extract.getType()) && !Bases.isResolved(&Extract))
    Skipped.push_back(&Extract);
  else if (define(Extract))
    useOperands(Extract);
}

void Scanner::visit(Instruction &I) {
  switch (I.getOpcode()) {
  case Instruction::Call:
    return visitCall(cast<CallInst>(I));
  case Instruction::Invoke:
  case Instruction::CallBr:
    useOperands(I);
    if (isSafepoint(cast<CallBase>(I), IntrinsicKind::None, D))
      addSafepoint(cast<CallBase>(I));
    return;
  case Instruction::PHI:
    return visitPhi(cast<PHINode>(I));
  case Instruction::ExtractElement:
    return visitExtractElement(cast<ExtractElementInst>(I));
  case Instruction::Store:
    if (Types.hasAny(cast<StoreInst>(I).getValueOperand()->getType()))
      Result.Writers.push_back(&I);
    return useOperands(I);
  case Instruction::Load:
  case Instruction::AtomicCmpXchg:
  case Instruction::AtomicRMW:
  case Instruction::Select:
    define(I);
    return useOperands(I);
  case Instruction::Ret:
    Result.Returns.push_back(cast<ReturnInst>(&I));
    return useOperands(I);
  case Instruction::Alloca:
    return Result.Allocas.push_back(cast<AllocaInst>(&I));
  case Instruction::AddrSpaceCast:
    if (!Types.hasAny(I.getOperand(0)->getType()))
      define(I);
    return;
  case Instruction::IntToPtr:
  case Instruction::VAArg:
  case Instruction::LandingPad:
    define(I);
    return;
  default:
    return;
  }
}

void Scanner::run(Function &F) {
  for (BasicBlock &BB : F) {
    Result.BlockStarts.push_back(Result.Events.size());
    for (Instruction &I : reverse(BB))
      visit(I);
  }
  Result.BlockStarts.push_back(Result.Events.size());
}

RootUses RootUses::compute(Function &F, const Dialect &D, BasePointers &Bases) {
  RootUses Result;
  Scanner First(D, Bases, Result);
  First.run(F);
  // Resolving an extraction resolves its vector too, so the second scan finds
  // no further roots.
  if (First.missedRoot()) {
    Result = RootUses();
    Scanner(D, Bases, Result).run(F);
  }
  return Result;
}
