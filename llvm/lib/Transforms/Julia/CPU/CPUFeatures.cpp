//===- CPUFeatures.cpp - Answer questions about the CPU -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Each call is answered for the function that holds it, so that the clones of
/// a multiversioned function get their own answers. Older Julias go by the text
/// of a feature string. Newer ones ask LLVM's subtarget, which also knows the
/// defaults of a CPU and the features that imply others.
///
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/CPUFeatures.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
/// A target feature that brings a fused multiply-add.
struct FMAFeature {
  StringLiteral Name;
  bool Single;
  bool Double;

  bool covers(StringRef Type) const { return Type == "f32" ? Single : Double; }
};

class Oracle {
public:
  Oracle(const Module &M, const Dialect &D, const PassOptions &Opts,
         const TargetMachine *TM);

  /// Whether \p Caller has a fused multiply-add for \p Type, such as "f32".
  Expected<bool> hasFMA(const Function &Caller, StringRef Type);

  /// Whether \p Caller has each feature of the comma-separated \p List.
  bool supports(const Function &Caller, StringRef List);

private:
  StringRef getFeatures(const Function &Caller) const;
  const MCSubtargetInfo *getSubtarget(const Function &Caller);
  bool hasFMAByText(const Function &Caller, StringRef Type) const;
  Expected<bool> hasFMABySubtarget(const Function &Caller, StringRef Type);

  const Dialect &D;
  const TargetMachine *TM;
  StringRef DefaultCPU;
  StringRef DefaultFeatures;
  Triple ModuleTriple;
  /// The module's triple, or else that of the given target.
  Triple TargetTriple;
  DenseMap<std::pair<StringRef, StringRef>, std::unique_ptr<MCSubtargetInfo>>
      Subtargets;
};
} // namespace

static ArrayRef<FMAFeature> getFMAFeatures(const Triple &T) {
  static constexpr FMAFeature X86[] = {{"fma", true, true},
                                       {"fma4", true, true}};
  static constexpr FMAFeature ARM[] = {{"vfp4", true, true},
                                       {"vfp4sp", true, false}};
  static constexpr FMAFeature RISCV[] = {{"f", true, false},
                                         {"d", false, true}};
  if (T.isX86())
    return X86;
  if (T.isARM())
    return ARM;
  if (T.isRISCV())
    return RISCV;
  return {};
}

/// Nothing if the target of \p STI does not know the feature \p Name.
static std::optional<bool> isEnabled(const MCSubtargetInfo &STI,
                                     StringRef Name) {
  ArrayRef<SubtargetFeatureKV> Known = STI.getAllProcessorFeatures();
  const auto *It = lower_bound(Known, Name);
  if (It == Known.end() || Name != It->Key)
    return std::nullopt;
  return STI.hasFeature(It->Value);
}

static StringRef getAttributeOr(const Function &F, StringRef Name,
                                StringRef Default) {
  Attribute Attr = F.getFnAttribute(Name);
  return Attr.isValid() ? Attr.getValueAsString() : Default;
}

/// A subtarget requires a sign on each feature. One without is not enabled.
static std::string withSigns(StringRef Features) {
  SubtargetFeatures Signed;
  for (StringRef Item : split(Features, ','))
    Signed.AddFeature(Item, /*Enable=*/false);
  return Signed.getString();
}

Oracle::Oracle(const Module &M, const Dialect &D, const PassOptions &Opts,
               const TargetMachine *TM)
    : D(D), TM(TM), ModuleTriple(getTriple(M)), TargetTriple(ModuleTriple) {
  if (TM)
    DefaultFeatures = TM->getTargetFeatureString();
  if (Opts.TargetCPU)
    DefaultCPU = *Opts.TargetCPU;
  if (Opts.TargetFeatures)
    DefaultFeatures = *Opts.TargetFeatures;
  if (!ModuleTriple.str().empty())
    return;
  if (TM)
    TargetTriple = TM->getTargetTriple();
  else if (Opts.TargetCPU || Opts.TargetFeatures)
    TargetTriple = Triple(sys::getProcessTriple());
}

StringRef Oracle::getFeatures(const Function &Caller) const {
  return getAttributeOr(Caller, "target-features", DefaultFeatures);
}

const MCSubtargetInfo *Oracle::getSubtarget(const Function &Caller) {
  if (TM)
    return TM->getSubtargetImpl(Caller);
  StringRef CPU = getAttributeOr(Caller, "target-cpu", DefaultCPU);
  StringRef Features = getFeatures(Caller);
  auto [It, IsNew] = Subtargets.try_emplace({CPU, Features});
  if (IsNew) {
    auto Key = asTripleArgument(TargetTriple);
    std::string Ignored;
    if (const Target *T = TargetRegistry::lookupTarget(Key, Ignored))
      It->second.reset(T->createMCSubtargetInfo(Key, CPU, withSigns(Features)));
  }
  return It->second.get();
}

bool Oracle::hasFMAByText(const Function &Caller, StringRef Type) const {
  if (ModuleTriple.isAArch64())
    return true;
  if (ModuleTriple.isRISCV())
    return false;
  for (StringRef Item : split(getFeatures(Caller), ','))
    if (Item.consume_front("+"))
      for (const FMAFeature &Candidate : getFMAFeatures(ModuleTriple))
        if (Item == Candidate.Name)
          return Candidate.covers(Type);
  return false;
}

Expected<bool> Oracle::hasFMABySubtarget(const Function &Caller,
                                         StringRef Type) {
  if (TargetTriple.isAArch64())
    return getSubtarget(Caller) != nullptr;
  for (const FMAFeature &Candidate : getFMAFeatures(TargetTriple)) {
    const MCSubtargetInfo *STI = getSubtarget(Caller);
    if (!STI || !Candidate.covers(Type))
      continue;
    std::optional<bool> Enabled = isEnabled(*STI, Candidate.Name);
    if (!Enabled)
      return createStringError(
          "the target machine for " + STI->getTargetTriple().str() +
          " does not know the feature '" + Candidate.Name +
          "' of the module's target " + TargetTriple.str());
    if (*Enabled)
      return true;
  }
  return false;
}

Expected<bool> Oracle::hasFMA(const Function &Caller, StringRef Type) {
  if (Type != "f32" && Type != "f64")
    return false;
  bool ByText = hasFMAByText(Caller, Type);
  if (!D.mayHave(Feature::SubtargetFeatures))
    return ByText;
  // The version matters only if the two ways disagree.
  Expected<bool> BySubtarget = hasFMABySubtarget(Caller, Type);
  if ((BySubtarget && *BySubtarget == ByText) ||
      D.has(Feature::SubtargetFeatures))
    return BySubtarget;
  consumeError(BySubtarget.takeError());
  return ByText;
}

bool Oracle::supports(const Function &Caller, StringRef List) {
  const MCSubtargetInfo *STI = getSubtarget(Caller);
  SmallVector<StringRef, 4> Names;
  List.split(Names, ',');
  return STI && all_of(Names, [&](StringRef Name) {
           return isEnabled(*STI, Name).value_or(false);
         });
}

/// Reports \p U, a use of a query, unless it is the callee of a call that a
/// constant can replace.
static bool checkUse(const Use &U, const Module &M) {
  const auto *Call = dyn_cast<CallInst>(U.getUser());
  bool IsCalled = Call && Call->isCallee(&U);
  const auto &Query = *cast<Function>(U);
  StringRef Fault;
  if (!IsCalled || Call->hasArgument(&Query))
    Fault = " may only be the callee of a call";
  else if (!Call->getType()->isIntegerTy() ||
           !Query.getReturnType()->isIntegerTy())
    Fault = " must return an integer";
  else if (!Call->arg_empty() || !Query.arg_empty())
    Fault = " takes no arguments";
  else
    return true;

  std::string Message = (Query.getName() + Fault).str();
  if (const auto *I = dyn_cast<Instruction>(U.getUser())) {
    reportError(*I, ErrorKind::CPUFeatures, Message);
    return false;
  }
  raw_string_ostream OS(Message);
  OS << ", but is used by ";
  U.getUser()->printAsOperand(OS, /*PrintType=*/false, &M);
  reportError(M, ErrorKind::CPUFeatures, Message);
  return false;
}

static bool isDeadConstant(const User *U) {
  const auto *C = dyn_cast<Constant>(U);
  return C && !isa<GlobalValue>(C) && !C->isConstantUsed();
}

PreservedAnalyses CPUFeaturesPass::run(Module &M, ModuleAnalysisManager &) {
  if (TM && (Opts.TargetCPU || Opts.TargetFeatures)) {
    reportError(M, ErrorKind::Option,
                "jl-cpu-features takes either a target machine or a CPU and "
                "features, not both");
    return PreservedAnalyses::all();
  }

  std::optional<Oracle> Target;
  SmallVector<std::pair<CallInst *, bool>> Answers;
  for (Function &Query : M) {
    IntrinsicKind Kind = classifyName(Query);
    if ((Kind != IntrinsicKind::HaveFMA &&
         Kind != IntrinsicKind::CPUSupports) ||
        Query.use_empty())
      continue;
    const Dialect *D = getDialect(M);
    if (!D)
      return PreservedAnalyses::all();
    if (!D->has(getRequiredFeature(Kind)))
      continue;
    if (!Target)
      Target.emplace(M, *D, Opts, TM);

    StringRef Subject =
        Query.getName().drop_front(getIntrinsicName(Kind).size());
    for (Use &U : Query.uses()) {
      if (isDeadConstant(U.getUser()))
        continue;
      if (!checkUse(U, M))
        return PreservedAnalyses::all();
      auto *Call = cast<CallInst>(U.getUser());
      const Function &Caller = *Call->getFunction();
      Expected<bool> Answer = Kind == IntrinsicKind::HaveFMA
                                  ? Target->hasFMA(Caller, Subject)
                                  : Target->supports(Caller, Subject);
      if (!Answer) {
        reportError(*Call, ErrorKind::CPUFeatures,
                    toString(Answer.takeError()));
        return PreservedAnalyses::all();
      }
      Answers.emplace_back(Call, *Answer);
    }
  }

  if (Answers.empty())
    return PreservedAnalyses::all();
  for (auto [Call, Answer] : Answers) {
    Call->replaceAllUsesWith(ConstantInt::get(Call->getType(), Answer));
    Call->eraseFromParent();
  }
  PreservedAnalyses PA = PreservedAnalyses::allInSet<CFGAnalyses>();
  PA.preserve<FunctionAnalysisManagerModuleProxy>();
  return PA;
}
