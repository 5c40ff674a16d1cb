//===- GCInvariantVerifier.cpp - Check the GC invariants ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Root placement finds the object behind each pointer by following the IR. The
/// rules checked here keep that possible: an interior pointer never passes
/// through memory, an integer or a return, where its base would be lost.
///
/// Julia's own tests match the messages, so they keep their capital letter.
///
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/GCInvariantVerifier.h"
#include "llvm/IR/InstVisitor.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/Intrinsics.h"
#include "llvm/Transforms/Julia/Validation.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
class InvariantChecker : public InstVisitor<InvariantChecker> {
public:
  InvariantChecker(const PassOptions &Opts,
                   function_ref<const Dialect *()> GetDialect)
      : Opts(Opts), GetDialect(GetDialect) {}

  void visitAddrSpaceCastInst(AddrSpaceCastInst &I);
  void visitLoadInst(LoadInst &I);
  void visitStoreInst(StoreInst &I) {
    checkWrite(I, I.getValueOperand(), I.getPointerAddressSpace());
  }
  void visitAtomicRMWInst(AtomicRMWInst &I) {
    checkWrite(I, I.getValOperand(), I.getPointerAddressSpace());
  }
  void visitAtomicCmpXchgInst(AtomicCmpXchgInst &I) {
    checkWrite(I, I.getNewValOperand(), I.getPointerAddressSpace());
  }
  void visitReturnInst(ReturnInst &I);
  void visitGetElementPtrInst(GetElementPtrInst &I);
  void visitIntToPtrInst(IntToPtrInst &I) {
    reportIf(isSpecialAddrSpace(I.getAddressSpace()), I, "Illegal inttoptr");
  }
  void visitPtrToIntInst(PtrToIntInst &I) {
    reportIf(isSpecialAddrSpace(I.getPointerAddressSpace()), I,
             "Illegal ptrtoint");
  }
  void visitCallInst(CallInst &I);

  SmallVector<std::pair<const Instruction *, StringRef>, 0> Violations;
  /// The calls with a variable in place of a constant.
  SmallVector<std::pair<const Instruction *, std::string>, 0> Misuses;

private:
  void reportIf(bool Violated, const Instruction &I, StringRef Message) {
    if (Violated)
      Violations.emplace_back(&I, Message);
  }

  /// To be asked last, so that valid IR needs no version.
  bool has(Feature F) const {
    const Dialect *D = GetDialect();
    return D && D->has(F);
  }

  bool isCheckedPointer(const Value *V, unsigned FirstAS,
                        unsigned LastAS) const;
  bool isDecayed(const Value *V) const {
    return isCheckedPointer(V, AddrSpace::Derived, AddrSpace::CalleeRooted);
  }
  bool isTracked(const Value *V) const {
    return isCheckedPointer(V, AddrSpace::Tracked, AddrSpace::Tracked);
  }

  void checkWrite(Instruction &I, const Value *Written, unsigned AS);
  void checkFieldBarrier(CallInst &Call);
  void checkGenericCall(CallInst &Call, IntrinsicKind Kind);

  const PassOptions &Opts;
  function_ref<const Dialect *()> GetDialect;
};
} // namespace

/// Whether the rules apply to \p V, and it is in one of the given spaces.
bool InvariantChecker::isCheckedPointer(const Value *V, unsigned FirstAS,
                                        unsigned LastAS) const {
  Type *Ty = V->getType();
  if (!Ty->isPtrOrPtrVectorTy())
    return false;
  unsigned AS = Ty->getPointerAddressSpace();
  return AS >= FirstAS && AS <= LastAS &&
         (Ty->isPointerTy() || has(Feature::VerifyVectors));
}

static bool isDecayedSpace(unsigned AS) {
  return AS == AddrSpace::Derived || AS == AddrSpace::CalleeRooted;
}

void InvariantChecker::visitAddrSpaceCastInst(AddrSpaceCastInst &I) {
  unsigned From = I.getSrcAddressSpace(), To = I.getDestAddressSpace();
  if (From == AddrSpace::Generic)
    return;
  reportIf(From == AddrSpace::Loaded || To == AddrSpace::Loaded, I,
           "Illegal address space cast involving loaded ptr");
  reportIf(From == AddrSpace::Tracked && !isDecayedSpace(To), I,
           "Illegal address space cast from tracked ptr");
  reportIf(isDecayedSpace(From), I,
           "Illegal address space cast from decayed ptr");
}

void InvariantChecker::visitLoadInst(LoadInst &I) {
  reportIf(isDecayed(&I), I, "Illegal load of gc relevant value");
  reportIf(I.getPointerAddressSpace() == AddrSpace::CalleeRooted, I,
           "Illegal load of callee rooted value");
}

void InvariantChecker::checkWrite(Instruction &I, const Value *Written,
                                  unsigned AS) {
  reportIf(isDecayed(Written), I, "Illegal store of decayed value");
  reportIf(AS == AddrSpace::CalleeRooted, I,
           "Illegal store to callee rooted value");
}

void InvariantChecker::visitReturnInst(ReturnInst &I) {
  const Value *Result = I.getReturnValue();
  reportIf(Result &&
               isCheckedPointer(Result, AddrSpace::Derived, AddrSpace::Loaded),
           I, "Only gc tracked values may be directly returned");
}

void InvariantChecker::visitGetElementPtrInst(GetElementPtrInst &I) {
  reportIf(Opts.Strong && isTracked(&I), I,
           "GC tracked values may not appear in GEP expressions. You may have "
           "to decay the value first");
}

void InvariantChecker::checkFieldBarrier(CallInst &Call) {
  auto Require = [&](bool Holds, StringRef Message) {
    reportIf(!Holds && has(Feature::FieldBarriers), Call, Message);
  };
  StringRef Suffix = Call.getCalledOperand()->getName().drop_front(
      getIntrinsicName(IntrinsicKind::FieldWriteBarrier).size());
  unsigned SlotAS = Suffix == "p11" ? AddrSpace::Derived : AddrSpace::Loaded;
  unsigned Count = Call.arg_size();

  Require(Suffix == "p11" || Suffix == "p13",
          "Unknown field write barrier address space");
  Require(Count >= 3 && Count % 2 == 1,
          "Field write barrier must be (parent, slot, child) plus (slot, "
          "child) pairs");
  Require(Count == 0 || isTrackedPointer(Call.getArgOperand(0)->getType()),
          "Field write barrier requires a tracked parent");
  for (unsigned I = 1; I + 1 < Count; I += 2) {
    const Value *Slot = Call.getArgOperand(I);
    Require(
        isPointerIn(Slot->getType(), SlotAS),
        "Field write barrier slot address space must match its declaration");
    Require(isTrackedPointer(Call.getArgOperand(I + 1)->getType()),
            "Field write barrier requires tracked children");
    Require(!isa<ConstantPointerNull>(Slot->stripPointerCasts()),
            "Field write barrier requires non-null slots");
  }
}

void InvariantChecker::checkGenericCall(CallInst &Call, IntrinsicKind Kind) {
  unsigned NumFixed = Call.getFunctionType()->getNumParams();
  for (auto [Index, Arg] : enumerate(Call.args())) {
    bool BadIfAllChecked =
        Kind != IntrinsicKind::Call3 &&
        !isPointerIn(Arg->getType(),
                     Index == 0 ? AddrSpace::Generic : AddrSpace::Tracked);
    bool BadIfFixedFree = Index >= NumFixed && !isTracked(Arg);
    bool FixedFree = BadIfAllChecked == BadIfFixedFree ||
                     has(Feature::VerifyOnlyVariadicArguments);
    reportIf(FixedFree ? BadIfFixedFree : BadIfAllChecked, Call,
             "Invalid derived pointer in jlcall");
  }
}

void InvariantChecker::visitCallInst(CallInst &I) {
  if (std::optional<std::string> Why = findVariableOperand(I, GetDialect))
    Misuses.emplace_back(&I, std::move(*Why));
  const auto *Callee = dyn_cast<Function>(I.getCalledOperand());
  if (!Callee)
    return;

  switch (IntrinsicKind Kind = classifyName(*Callee)) {
  case IntrinsicKind::ObjectWriteBarrier:
    return reportIf(
        isFieldPrecise(Opts.Barrier) && has(Feature::FieldBarriers), I,
        "Object write barrier is not permitted with field-precise barriers");
  case IntrinsicKind::FieldWriteBarrier:
    return checkFieldBarrier(I);
  case IntrinsicKind::Call:
  case IntrinsicKind::Call2:
  case IntrinsicKind::Call3:
    return checkGenericCall(I, Kind);
  default:
    return;
  }
}

PreservedAnalyses GCInvariantVerifierPass::run(Function &F,
                                               FunctionAnalysisManager &) {
  auto GetDialect = [&] { return getDialect(*F.getParent()); };
  InvariantChecker Checker(Opts, GetDialect);
  Checker.visit(F);
  if (Checker.Violations.empty() && Checker.Misuses.empty())
    return PreservedAnalyses::all();

  ModuleSlotTracker Slots(F.getParent());
  std::vector<Finding> Findings;
  auto Report = [&](const auto &Faults, ErrorKind Kind, StringRef Summary) {
    for (const auto &[I, Message] : Faults)
      Findings.push_back({std::string(Message), printValue(*I, Slots),
                          getSourceFrames(I->getDebugLoc())});
    reportError(F, Kind, Summary, std::move(Findings));
  };
  if (Checker.Violations.empty())
    Report(Checker.Misuses, ErrorKind::Malformed, "Julia's dialect is misused");
  else
    Report(Checker.Violations, ErrorKind::GCInvariant,
           "GC invariants are violated");
  return PreservedAnalyses::all();
}
