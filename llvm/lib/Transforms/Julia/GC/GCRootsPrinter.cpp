//===- GCRootsPrinter.cpp - Print the GC roots ----------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// print<jl-gc-roots>: shows what jl-late-lower-gc-frame would put into the
/// frame, and why the other roots need no slot.
///
//===----------------------------------------------------------------------===//

#include "FrameLayout.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Transforms/Julia/Intrinsics.h"
#include "llvm/Transforms/Julia/LateLowerGC.h"
#include "llvm/Transforms/Julia/RuntimeIR.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
class Printer {
public:
  Printer(raw_ostream &OS, const Function &F, const GCRoots &Roots)
      : OS(OS), Roots(Roots), Names(F.getParent()) {
    Names.incorporateFunction(F);
  }

  void printObstacles();
  void printRoots(const std::optional<FrameLayout> &Layout);
  void printSafepoints();
  void printFrame(const FrameLayout &Layout);

private:
  void printName(RootId Id);
  void printInstruction(const Instruction &I) {
    I.print(OS, Names);
    OS << '\n';
  }

  raw_ostream &OS;
  const GCRoots &Roots;
  ModuleSlotTracker Names;
};
} // namespace

void Printer::printName(RootId Id) {
  const Root &R = Roots.Bases.roots()[Id];
  OS << (R.IsShadow ? " base(" : " ");
  R.Def->printAsOperand(OS, /*PrintType=*/false, Names);
  if (!R.Def->getType()->isPointerTy())
    OS << '#' << R.Component;
  if (R.IsShadow)
    OS << ')';
}

void Printer::printObstacles() {
  for (const Obstacle &O : Roots.Obstacles) {
    OS << "  refused, " << O.Reason << ':';
    printInstruction(*O.At);
  }
}

void Printer::printRoots(const std::optional<FrameLayout> &Layout) {
  for (RootId Id : seq(Roots.Kept.size())) {
    OS << "  root";
    printName(Id);
    if (Lifetime L = Roots.Kept.getLifetime(Id); L != Lifetime::Unknown)
      OS << (L == Lifetime::Permanent ? ", permanent" : ", external");
    if (!Roots.Kept.getKeepers(Id).empty())
      OS << ", kept by";
    for (RootId Keeper : Roots.Kept.getKeepers(Id))
      printName(Keeper);
    if (Layout && Layout->Slots.Colors[Id] != SlotAssignment::NoColor)
      OS << (Layout->Slots.isPinned(Id) ? ", pinned in slot " : ", in slot ")
         << Layout->getSlot(Id);
    OS << '\n';
  }
}

void Printer::printSafepoints() {
  for (unsigned Block : seq<unsigned>(Roots.Uses.BlockStarts.size() - 1)) {
    for (RootEvent Event : reverse(Roots.Uses.getEvents(Block))) {
      if (Event.Kind != RootEvent::Safepoint)
        continue;
      OS << "  holds {";
      Roots.Held.getPool().forEach(Roots.Held.getHeld(Event.Id),
                                   [&](RootId Id) { printName(Id); });
      OS << " } at";
      printInstruction(*Roots.Uses.Safepoints[Event.Id].Call);
    }
  }
}

void Printer::printFrame(const FrameLayout &Layout) {
  for (auto [Alloca, Slot] : Layout.Allocas) {
    OS << "  moves to slot " << Slot << ':';
    printInstruction(*Alloca);
  }
  for (const StoreInst *Store : Roots.Stack.Mirrored) {
    OS << "  mirrors:";
    printInstruction(*Store);
  }
  OS << "  frame size " << Layout.size() << '\n';
}

PreservedAnalyses GCRootsPrinterPass::run(Function &F,
                                          FunctionAnalysisManager &AM) {
  const Dialect *D = getDialect(*F.getParent());
  if (!D || F.hasFnAttribute(attr::Thunk) || !findGCStack(F, *D) ||
      !verifyIntrinsicCalls(F, *D))
    return PreservedAnalyses::all();
  GCRoots Roots(F, *D, [&]() -> DominatorTree & {
    return AM.getResult<DominatorTreeAnalysis>(F);
  });
  std::optional<FrameLayout> Layout;
  if (Roots.Obstacles.empty())
    Layout = FrameLayout::compute(F, Roots, *D);

  OS << "GC roots of " << F.getName() << ":\n";
  Printer P(OS, F, Roots);
  if (!Roots.Obstacles.empty()) {
    P.printObstacles();
    return PreservedAnalyses::all();
  }
  P.printRoots(Layout);
  P.printSafepoints();
  if (Layout)
    P.printFrame(*Layout);
  else
    OS << "  no frame\n";
  return PreservedAnalyses::all();
}
