//===- Calls.cpp - Prepare for optimization across calls ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Julia optimizes one function at a time, and its IR relies on that.
///
/// A callee reads a struct that is passed by reference with !invariant.load, an
/// immutable TBAA tag and scopes that exclude the stack, although the struct is
/// on its caller's stack. After inlining, or once function-attrs has concluded
/// that the callee reads nothing, the caller's stores would be deleted as dead.
/// The same goes for objects that one function fills and another reads.
///
/// Nor does Julia mark a function that reaches a barrier as convergent. And it
/// keeps some short functions out of line, as suits a CPU.
///
//===----------------------------------------------------------------------===//

#include "../DeviceModule.h"
#include "../Symbols.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Annotations.h"

using namespace llvm;
using namespace llvm::julia;

static void dropJuliaScopes(Instruction &I, unsigned Kind) {
  MDNode *List = I.getMetadata(Kind);
  if (!List)
    return;
  SmallVector<Metadata *> Kept;
  for (const MDOperand &Op : List->operands())
    if (auto *Scope = dyn_cast_if_present<MDNode>(Op.get());
        Scope && getJuliaScopeName(*Scope).empty())
      Kept.push_back(Scope);
  I.setMetadata(Kind,
                Kept.empty() ? nullptr : MDNode::get(I.getContext(), Kept));
}

/// Drops what Julia's code generator attached, and keeps what a device library
/// or @aliasscope says. An access that cannot reach another function's memory
/// is one of an alloca or a kernel parameter, which LLVM tells apart by itself.
static void dropJuliaAliasInfo(const DeviceModule &DM, Instruction &I) {
  bool HasJuliaTag = hasJuliaTBAA(I);
  if (HasJuliaTag)
    I.setMetadata(LLVMContext::MD_tbaa, nullptr);
  dropJuliaScopes(I, LLVMContext::MD_alias_scope);
  dropJuliaScopes(I, LLVMContext::MD_noalias);

  if (auto *Load = dyn_cast<LoadInst>(&I)) {
    unsigned AS = Load->getPointerAddressSpace();
    if (HasJuliaTag || isSpecialAddrSpace(AS) ||
        AS == DM.Target.Spaces.Generic || AS == DM.Target.Spaces.Private)
      I.setMetadata(LLVMContext::MD_invariant_load, nullptr);
  }
}

/// Whether \p Call may wait for other threads without being marked so.
static bool mayHideBarrier(const CallBase &Call) {
  if (Call.isInlineAsm())
    return Call.mayHaveSideEffects();
  const Function *Callee = Call.getCalledFunction();
  return !Callee || (Callee->isDeclaration() && !Callee->isIntrinsic() &&
                     !Callee->getName().starts_with("julia.") &&
                     getSymbolKind(*Callee) != SymbolKind::Runtime &&
                     Call.mayHaveSideEffects());
}

static void markConvergent(Module &M) {
  SmallVector<Function *> Worklist;
  SmallPtrSet<Function *, 16> Seen;
  auto Mark = [&](CallBase &Call) {
    if (!Call.isConvergent())
      Call.setConvergent();
    // Or else instcombine takes the mark off the call.
    if (Function *Callee = Call.getCalledFunction();
        Callee && Callee->isDeclaration() && !Callee->isIntrinsic() &&
        mayHideBarrier(Call))
      Callee->setConvergent();
    if (Seen.insert(Call.getFunction()).second)
      Worklist.push_back(Call.getFunction());
  };
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && (Call->isConvergent() || mayHideBarrier(*Call)))
        Mark(*Call);
  while (!Worklist.empty()) {
    Function *F = Worklist.pop_back_val();
    F->setConvergent();
    // A julia.call has its target as an argument.
    for (User *U : F->users())
      if (auto *Call = dyn_cast<CallBase>(U))
        Mark(*Call);
  }
}

/// Whether \p F is one of Base's exponentials and logarithms, which are marked
/// @noinline.
static bool isShortMath(const Function &F) {
  const DISubprogram *Source = F.getSubprogram();
  return Source && is_contained({"exp.jl", "log.jl"}, Source->getFilename()) &&
         is_contained({"exp", "exp10", "exp2", "log", "log10", "log2"},
                      Source->getName());
}

void DeviceCallsPass::lower(DeviceModule &DM) {
  for (Function &F : DM.M) {
    DM.Target.annotate(F);
    if (F.isDeclaration())
      continue;
    F.setDoesNotThrow();
    if (isShortMath(F) && !F.hasOptNone())
      F.removeFnAttr(Attribute::NoInline);
    for (Instruction &I : instructions(F))
      if (I.hasMetadataOtherThanDebugLoc())
        dropJuliaAliasInfo(DM, I);
  }
  markConvergent(DM.M);
}
