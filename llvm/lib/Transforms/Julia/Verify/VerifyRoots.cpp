//===- VerifyRoots.cpp - Check that no GC root is lost --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// jl-verify-roots: refuses the functions that it cannot check, and reports the
/// lost and the stray roots of the others.
///
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/VerifyRoots.h"
#include "Safepoints.h"
#include "StrayRoots.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Declarations.h"
#include "llvm/Transforms/Julia/Diagnostic.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::julia::verify;

/// Whether root placement would have removed \p I.
static bool precedesPlacement(const Instruction &I, const Dialect &D) {
  using IK = IntrinsicKind;
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && (Call->getOperandBundle(bundle::Roots) ||
                  is_contained({IK::AllocObj, IK::AllocMemory, IK::TypeOf,
                                IK::WriteBarrier, IK::PointerFromObjref,
                                IK::GCLoaded, IK::PreserveBegin, IK::RootFlush,
                                IK::Call, IK::Call2, IK::Call3, IK::Blackbox},
                               classify(Call, D)));
}

/// Whether \p F is named like a function that takes or returns objects, but has
/// only ordinary pointers.
static bool hasLostAddressSpaces(const Function &F, const Dialect &D) {
  using RF = RuntimeFunction;
  auto Begins = [&](StringRef Prefix) {
    return F.getName().starts_with(Prefix);
  };
  bool HasObjects =
      is_contained({RF::QueueRoot, RF::PoolAlloc, RF::BigAlloc, RF::TypedAlloc,
                    RF::MemoryAlloc},
                   classifyRuntimeFunction(F, D)) ||
      any_of<ArrayRef<StringRef>>({"jfptr_", "japi1_", "japi3_", "jl_f_",
                                   "ijl_apply_generic", "ijl_invoke",
                                   "ijl_box_", "ijl_throw"},
                                  Begins);
  ArrayRef<Type *> Types = F.getFunctionType()->subtypes();
  return HasObjects && none_of(Types, containsSpecialPointer) &&
         any_of(Types, [](Type *Ty) { return Ty->isPointerTy(); });
}

namespace {
/// The findings about one function.
class Checker {
public:
  Checker(Function &F, const Dialect &D, const DominatorTree &DT,
          ModuleSlotTracker &Names)
      : F(F), D(D), DT(DT), Names(Names), Refs(D, DT) {}

  /// Returns the summary, without the function's name, if there are findings.
  StringRef run();

  std::vector<Finding> Findings;

private:
  bool canCheck();
  void addAddressSpacesGone(const Value &Witness);
  void addLoss(const LostRoot &Loss);
  void add(const Twine &Message, const Value &V, StringRef Hint = "");
  std::string getName(const Value &V);

  Function &F;
  const Dialect &D;
  const DominatorTree &DT;
  ModuleSlotTracker &Names;
  References Refs;
};
} // namespace

std::string Checker::getName(const Value &V) {
  std::string Name;
  raw_string_ostream OS(Name);
  Names.incorporateFunction(F);
  V.printAsOperand(OS, /*PrintType=*/false, Names);
  return Name;
}

void Checker::add(const Twine &Message, const Value &V, StringRef Hint) {
  const auto *I = dyn_cast<Instruction>(&V);
  Findings.push_back({Message.str(), I ? printValue(V, Names) : getName(V),
                      getSourceFrames(I ? I->getDebugLoc().get() : nullptr),
                      Hint.str()});
}

void Checker::addAddressSpacesGone(const Value &Witness) {
  add("references can no longer be told from other pointers", Witness,
      "run jl-verify-roots before jl-remove-addrspaces");
}

bool Checker::canCheck() {
  if (hasLostAddressSpaces(F, D)) {
    addAddressSpacesGone(F);
    return false;
  }
  for (const Instruction &I : instructions(F)) {
    const auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (precedesPlacement(I, D))
      add("the roots have not been placed yet", I,
          "run jl-verify-roots after jl-late-lower-gc-frame");
    else if (Callee && hasLostAddressSpaces(*Callee, D))
      addAddressSpacesGone(I);
    else if (Refs.count(I.getType()) > References::MaxPointers ||
             any_of(I.operands(), [&](const Value *V) {
               return Refs.count(V->getType()) > References::MaxPointers;
             }))
      add("a value has more than " + Twine(References::MaxPointers) +
              " references",
          I);
    else if (I.getType()->isScalableTy() && Refs.count(I.getType()))
      add("a scalable vector has an unknown number of references", I);
    if (!Findings.empty())
      return false;
  }
  return true;
}

void Checker::addLoss(const LostRoot &Loss) {
  auto [Def, Index] = Loss.Object;
  std::string Name =
      Def->getType()->isVoidTy() ? "a returned reference" : getName(*Def);
  if (Refs.count(Def->getType()) > 1)
    Name += "#" + std::to_string(Index);
  if (Loss.Memory)
    Name += " in the unscanned memory " + getName(*Loss.Memory);
  add(Name + " has no root at this safepoint", *Loss.Safepoint);
  add("it comes from", *Def);
  if (Loss.Use != Loss.Safepoint)
    add("and is still used by", *Loss.Use);
}

StringRef Checker::run() {
  constexpr StringLiteral Unchecked = "jl-verify-roots cannot check the roots";
  if (!canCheck())
    return Unchecked;

  Frames Slots(F, DT, Refs);
  for (const Instruction &I : instructions(F)) {
    const auto *Frame = dyn_cast<AllocaInst>(&I);
    if (!Frame || !Slots.isFrame(Frame))
      continue;
    Type *Word = Frame->getAllocatedType();
    if (isPointerIn(Word->isArrayTy() ? Word->getArrayElementType() : Word,
                    AddrSpace::Generic)) {
      addAddressSpacesGone(I);
      return Unchecked;
    }
  }

  Safepoints Points(F, D, DT, Refs, Slots);
  SmallVector<LostRoot> Lost;
  findLostValues(F, DT, Refs, Slots, Points, Lost);
  findLostStackCopies(F, DT, Refs, Slots, Points, Lost);
  DenseSet<Ref> Reported;
  for (const LostRoot &Loss : Lost)
    if (Reported.insert(Loss.Object).second)
      addLoss(Loss);
  for (auto [Store, Source] : findStrayRoots(DT, Refs, Slots)) {
    add("the collector may follow an undefined pointer after this store",
        *Store);
    if (Source != Store)
      add("it comes from", *Source);
  }
  return Lost.empty() ? "a GC root is undefined" : "a GC root is missing";
}

/// Reports all that is wrong with \p Functions as one error, since a driver may
/// stop at the first.
static void verifyRoots(ArrayRef<Function *> Functions, const Dialect &D,
                        FunctionAnalysisManager &AM) {
  ModuleSlotTracker Names(&D.getModule(),
                          /*ShouldInitializeAllMetadata=*/false);
  const Function *First = nullptr;
  StringRef FirstSummary;
  std::vector<Finding> Findings;
  for (Function *F : Functions) {
    if (F->isDeclaration() || F->hasFnAttribute(attr::Thunk) ||
        !verifyIntrinsicCalls(*F, D))
      continue;
    Checker C(*F, D, AM.getResult<DominatorTreeAnalysis>(*F), Names);
    StringRef Summary = C.run();
    if (C.Findings.empty())
      continue;
    if (First) {
      Findings.push_back({(Summary + " in function " + F->getName()).str()});
    } else {
      First = F;
      FirstSummary = Summary;
    }
    append_range(Findings, C.Findings);
  }
  if (First)
    reportError(*First, ErrorKind::LostRoot, FirstSummary, std::move(Findings));
}

PreservedAnalyses VerifyRootsPass::run(Function &F,
                                       FunctionAnalysisManager &AM) {
  if (const Dialect *D = getDialect(*F.getParent()))
    verifyRoots(&F, *D, AM);
  return PreservedAnalyses::all();
}

PreservedAnalyses VerifyRootsPass::run(Module &M, ModuleAnalysisManager &AM) {
  if (const Dialect *D = getDialect(M))
    verifyRoots(
        to_vector(make_pointer_range(M)), *D,
        AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager());
  return PreservedAnalyses::all();
}
