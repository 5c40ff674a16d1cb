//===- Validation.cpp - Find malformed constructs of the dialect ----------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/Validation.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Intrinsics.h"
#include "llvm/Transforms/Julia/PinConstants.h"
#include "llvm/Transforms/Julia/RuntimeFacts.h"

using namespace llvm;
using namespace llvm::julia;

using Fault = std::optional<std::string>;

static bool isInteger(const Value *V) { return V->getType()->isIntegerTy(); }

static bool isConstantInteger(const Value *V) {
  return isa<ConstantInt>(V) && isInteger(V);
}

/// \p GetType gives the types of the \p Count parameters or arguments.
static Fault checkAttributes(AttributeList Attrs, unsigned Count,
                             function_ref<Type *(unsigned)> GetType) {
  for (unsigned I : seq(Count)) {
    AttributeSet Set = Attrs.getParamAttrs(I);
    if (!Set.hasAttributes())
      continue;
    for (StringRef Name : {attr::GCStack, attr::ReturnRoots})
      if (!GetType(I)->isPointerTy() && Set.hasAttribute(Name))
        return ("the attribute \"" + Name + "\" needs a pointer").str();
    Attribute Roots = Set.getAttribute(attr::ReturnRoots);
    uint64_t NumRoots;
    if (Roots.isValid() && Roots.getValueAsString().getAsInteger(10, NumRoots))
      return ("the attribute \"" + attr::ReturnRoots + "\" must be a number")
          .str();
  }
  return std::nullopt;
}

static Fault checkBundle(const CallBase &Call, OperandBundleUse Bundle) {
  StringRef Tag = Bundle.getTagName();
  auto Needs = [&](StringRef What) {
    return ("the bundle " + Tag + " needs " + What).str();
  };
  bool IsOffsets = Tag == bundle::PointerOffsets;
  if (!IsOffsets && Tag != bundle::ZeroInit && Tag != bundle::ZeroInitIndirect)
    return std::nullopt;
  if (Tag != bundle::ZeroInitIndirect && !isa<AllocObjInst>(Call))
    return Needs("a call of julia.gc_alloc_obj");
  if (!isa<CallInst>(Call) || !Call.getType()->isPointerTy())
    return Needs("a call that yields an object");

  if (!IsOffsets &&
      (Bundle.Inputs.size() != 2 || !all_of(Bundle.Inputs, isInteger)))
    return Needs("an offset and a size");
  return std::nullopt;
}

Fault julia::findVariableOperand(const CallBase &Call,
                                 function_ref<const Dialect *()> GetDialect) {
  for (unsigned I : seq(Call.getNumOperandBundles()))
    if (OperandBundleUse Bundle = Call.getOperandBundleAt(I);
        Bundle.getTagName() == bundle::PointerOffsets &&
        !all_of(Bundle.Inputs, isConstantInteger))
      return ("the bundle " + bundle::PointerOffsets +
              " needs constant integers")
          .str();
  const auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  if (!Callee || Callee->isIntrinsic() || Call.arg_empty())
    return std::nullopt;
  for (uint32_t Rest = getConstantArguments(*Callee, Call.arg_size()); Rest;
       Rest &= Rest - 1) {
    unsigned ArgNo = countr_zero(Rest);
    if (isConstantInteger(Call.getArgOperand(ArgNo)))
      continue;
    // In another Julia, the name of an intrinsic is an ordinary function's.
    if (const Dialect *D = GetDialect();
        D && classifyName(*Callee, *D) == classifyName(*Callee))
      return ("argument " + Twine(ArgNo) + " of " + Callee->getName() +
              " must be a constant integer")
          .str();
  }
  return std::nullopt;
}

static Fault checkCall(const CallBase &Call, const Dialect &D) {
  for (unsigned I : seq(Call.getNumOperandBundles()))
    if (Fault Why = checkBundle(Call, Call.getOperandBundleAt(I)))
      return Why;
  if (Fault Why = findVariableOperand(Call, [&] { return &D; }))
    return Why;
  return checkAttributes(
      Call.getAttributes(), Call.arg_size(),
      [&](unsigned I) { return Call.getArgOperand(I)->getType(); });
}

/// LLVM silently ignores a loop ID that does not begin with itself.
static Fault checkLoopID(const MDNode &ID) {
  for (const MDOperand &Op : ID.operands())
    for (StringRef Mark : {md::SIMDLoop, md::IVDep})
      if (Op && Op.equalsStr(Mark) && ID.getOperand(0) != &ID)
        return ("a loop ID with " + Mark + " must begin with itself").str();
  return std::nullopt;
}

static Fault findMisuse(const Instruction &I, const Dialect &D) {
  for (const Use &U : I.operands()) {
    const auto *F = dyn_cast<Function>(U);
    IntrinsicKind Kind = F ? classifyName(*F, D) : IntrinsicKind::None;
    if (Kind != IntrinsicKind::None)
      if (Fault Why = checkIntrinsicUse(U, Kind))
        return Why;
  }
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return checkCall(*Call, D);
  if (I.isTerminator())
    if (const MDNode *ID = I.getMetadata(LLVMContext::MD_loop))
      return checkLoopID(*ID);
  return std::nullopt;
}

static Fault checkFunction(const Function &F, const Dialect &D) {
  if (IntrinsicKind Kind = classifyName(F, D); Kind != IntrinsicKind::None) {
    for (const Use &U : F.uses())
      if (const auto *C = dyn_cast<Constant>(U.getUser());
          C && (isa<GlobalValue>(C) || C->isConstantUsed()))
        return checkIntrinsicUse(U, Kind);
    // The error about a call says more.
    if (F.hasZeroLiveUses())
      return checkIntrinsicDeclaration(F, Kind);
  }
  return checkAttributes(F.getAttributes(), F.arg_size(),
                         [&](unsigned I) { return F.getArg(I)->getType(); });
}

/// A pass would read a fact only if it needs it. Reports its own errors.
static bool verifyFactFlags(const Dialect &D) {
  const Module &M = D.getModule();
  SmallVector<Module::ModuleFlagEntry, 8> Flags;
  M.getModuleFlagsMetadata(Flags);
  for (const Module::ModuleFlagEntry &Flag : Flags) {
    StringRef Name = Flag.Key->getString();
    if (M.empty() || !Name.consume_front("julia.runtime."))
      continue;
    if (std::optional<Fact> Id = findFact(Name);
        Id && !requireFact(*Id, {}, D, *M.begin()))
      return false;
  }
  return true;
}

bool julia::verifyDialect(const Dialect &D) {
  const Module &M = D.getModule();
  std::vector<Finding> Findings;
  auto Add = [&](const Twine &Place, const Twine &Why) -> Finding & {
    return Findings.emplace_back(Finding{("in " + Place + ": " + Why).str()});
  };

  if (const Metadata *Level = M.getModuleFlag(md::DebugLevelFlag);
      Level && !mdconst::dyn_extract<ConstantInt>(Level))
    Add(md::DebugLevelFlag, "the module flag must be an integer");

#define JULIA_INTRINSIC(Kind, Name, Feature, Shape)                            \
  if (M.getNamedValue(Name) && !M.getFunction(Name))                           \
    Add(Name, "the name of an intrinsic must be a function's");
#include "llvm/Transforms/Julia/Intrinsics.def"

  ModuleSlotTracker Slots(&M);
  for (const Function &F : M) {
    if (Fault Why = checkFunction(F, D))
      Add(F.getName(), *Why);
    for (const Instruction &I : instructions(F)) {
      if (Fault Why = findMisuse(I, D)) {
        Finding &Found = Add(F.getName(), *Why);
        Found.IR = printValue(I, Slots);
        Found.Frames = getSourceFrames(I.getDebugLoc());
      }
    }
  }
  if (Findings.empty())
    return verifyFactFlags(D);
  M.getContext().diagnose(DiagnosticInfoJulia(
      ErrorKind::Malformed,
      M.getModuleIdentifier() + ": the module is not valid Julia IR", "",
      std::move(Findings)));
  return false;
}

PreservedAnalyses VerifyDialectPass::run(Module &M, ModuleAnalysisManager &) {
  if (const Dialect *D = getDialect(M); D && verifyLimits(M))
    verifyDialect(*D);
  return PreservedAnalyses::all();
}
