//===- LowerPTLS.cpp - Lower the getters of the GC stack ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The GC stack of the current task is in a thread-local variable of the
/// runtime. Code reaches it at an offset from the thread pointer where that is
/// possible, and otherwise calls a function of the runtime. JIT code can have
/// the offset or the function built in; an image reads them from variables, the
/// slots, which its loader fills.
///
/// The whole module is checked, and all facts looked up, before anything is
/// changed.
///
//===----------------------------------------------------------------------===//

#include "ThreadAdoption.h"
#include "ThreadPointer.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Julia/Declarations.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/RuntimeIR.h"
#include "llvm/Transforms/Julia/RuntimeLowering.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::julia;

/// The value of tls-offset if the thread pointer cannot be used.
static constexpr int64_t NoTLSOffset = -1;

namespace {
/// How code gets the GC stack.
enum class Access : uint8_t {
  FixedOffset,  ///< At a constant offset from the thread pointer.
  SlotOffset,   ///< At the offset in a slot if there is one, else as below.
  SlotGetter,   ///< From the function in a slot.
  FixedGetter,  ///< From the function at a constant address.
  SymbolGetter, ///< From a function that the JIT links.
};

struct Slot {
  StringRef Name;
  Type *Ty;
  GlobalVariable *Variable = nullptr;
};

struct GetterCall {
  CallInst *Call;
  /// The parameter that has the GC stack already, if any.
  Argument *Parameter;
  /// Whether the call must adopt a foreign thread.
  bool Adopts;
};

class PTLSLowering {
public:
  PTLSLowering(Module &M, const Dialect &D, const PassOptions &Opts);

  /// Plans the lowering of \p Getters. Reports an error if there is none.
  bool plan(ArrayRef<Function *> Getters, ModuleAnalysisManager &AM);
  /// Returns whether the CFG changed.
  bool run();

private:
  bool collectCalls(Function &Getter);
  Argument *getStackParameter(Function &F) const;
  bool checkSlot(const Slot &S) const;
  bool chooseAccess(CallInst &Call);
  std::optional<Access> chooseSlotAccess(RuntimeEmitter &Runtime) const;
  std::optional<Access> chooseJITAccess(const CallInst &Call,
                                        RuntimeEmitter &Runtime);
  std::optional<bool> hasInlineTLS(RuntimeEmitter &Runtime) const;
  Constant *getWordFact(Fact Id, const CallInst &Call,
                        RuntimeEmitter &Runtime) const;

  void declareSlot(Slot &S);
  Value *loadSlot(IRBuilderBase &B, const Slot &S) const;
  Value *loadFromThreadPointer(IRBuilderBase &B, Value *Offset, Type *Ty);
  void lowerWithFallback(IRBuilderBase &B, CallInst &Call);
  void lowerCall(CallInst &Call);

  Module &M;
  const Dialect &D;
  const PassOptions &Opts;
  Triple Target;
  IntegerType *Word;

  SmallVector<GetterCall> Calls;
  /// Empty unless the module is to have slots.
  SmallVector<Slot, 3> Slots;
  enum { GetterSlot, KeySlot, OffsetSlot };
  /// Nothing if no call needs it.
  std::optional<Access> Chosen;
  Constant *FixedOffset = nullptr;
  Constant *FixedGetter = nullptr;
  Constant *FixedKey = nullptr;
  SmallDenseMap<const Function *, bool, 4> CallsSetjmp;
};
} // namespace

PTLSLowering::PTLSLowering(Module &M, const Dialect &D, const PassOptions &Opts)
    : M(M), D(D), Opts(Opts), Target(getTriple(M)),
      Word(M.getDataLayout().getIntPtrType(M.getContext())) {
  if (Target.str().empty())
    Target = Triple(sys::getProcessTriple());
}

Argument *PTLSLowering::getStackParameter(Function &F) const {
  Argument *Marked = getGCStackParameter(F);
  Argument *Self = find_if(F.args(), [](const Argument &Arg) {
    return Arg.hasSwiftSelfAttr() && Arg.getType()->isPointerTy();
  });
  if (Self == F.arg_end())
    Self = nullptr;
  return Marked == Self || D.has(Feature::GCStackParameter) ? Marked : Self;
}

bool PTLSLowering::collectCalls(Function &Getter) {
  StringRef Name = Getter.getName();
  if (!Getter.isDeclaration() || !Getter.getReturnType()->isPointerTy()) {
    reportError(M, ErrorKind::Malformed,
                Name + " must be a declaration that returns a pointer");
    return false;
  }
  IntrinsicKind Kind = classifyName(Getter);
  bool Adopts = Kind == IntrinsicKind::GetPGCStackOrNew;
  Getter.removeDeadConstantUsers();
  for (Use &U : Getter.uses()) {
    auto *Call = dyn_cast<CallInst>(U.getUser());
    if (!Call || !Call->isCallee(&U)) {
      std::string Why =
          (Name + " may only be the callee of a call instruction").str();
      if (auto *I = dyn_cast<Instruction>(U.getUser()))
        reportError(*I, ErrorKind::Malformed, Why);
      else
        reportError(M, ErrorKind::Malformed,
                    Why + ", but is used by " + printValue(*U.getUser()));
      return false;
    }
    if (!Call->getType()->isPointerTy()) {
      reportError(*Call, ErrorKind::Malformed,
                  "a call of " + Name + " must return a pointer");
      return false;
    }
    if (std::optional<std::string> Why = checkIntrinsicUse(U, Kind)) {
      reportError(*Call, ErrorKind::Malformed, *Why);
      return false;
    }
    Calls.push_back({Call, getStackParameter(*Call->getFunction()), Adopts});
  }
  return true;
}

bool PTLSLowering::checkSlot(const Slot &S) const {
  const GlobalValue *Existing = M.getNamedValue(S.Name);
  unsigned AS = M.getDataLayout().getDefaultGlobalsAddressSpace();
  if (!Existing ||
      (isa<GlobalVariable>(Existing) && Existing->isDeclaration() &&
       Existing->hasExternalLinkage() && !Existing->isThreadLocal() &&
       Existing->getValueType() == S.Ty && Existing->getAddressSpace() == AS))
    return true;
  std::string Message;
  raw_string_ostream OS(Message);
  OS << S.Name << " must be the declaration of an external variable of type '"
     << *S.Ty << "' in address space " << AS
     << " that is not thread-local, not ";
  if (isa<Function>(Existing))
    OS << "a function of type '" << *Existing->getValueType() << "'";
  else
    OS << "'" << StringRef(printValue(*Existing)).trim() << "'";
  reportError(M, ErrorKind::Lowering, Message);
  return false;
}

/// Whether the variable can be at a fixed offset from the thread pointer.
std::optional<bool> PTLSLowering::hasInlineTLS(RuntimeEmitter &Runtime) const {
  if (Target.isOSDarwin() && D.has(Feature::DarwinThreadPointer))
    return Target.isAArch64();
  if (!Runtime.require(Fact::TLSELFSupport))
    return std::nullopt;
  return Runtime.getNumber(Fact::TLSELFSupport) != 0;
}

/// The fact \p Id as a pointer-sized integer, or null after an error.
Constant *PTLSLowering::getWordFact(Fact Id, const CallInst &Call,
                                    RuntimeEmitter &Runtime) const {
  if (!Runtime.require(Id))
    return nullptr;
  const FactValue &Value = Runtime.getFact(Id);
  bool IsSigned = Id == Fact::TLSOffset;
  if (IsSigned ? isIntN(Word->getBitWidth(), Value.Number)
               : isUIntN(Word->getBitWidth(), Value.Number))
    return ConstantInt::get(Word, Value.Number, IsSigned);
  reportError(Call, ErrorKind::RuntimeFact,
              getFactName(Id) + "=" + Value.Text + " does not fit a pointer");
  return nullptr;
}

std::optional<Access>
PTLSLowering::chooseSlotAccess(RuntimeEmitter &Runtime) const {
  if (Opts.TLSGetters && D.has(Feature::TLSSlotsInJIT))
    return Access::SlotGetter;
  std::optional<bool> Inline = hasInlineTLS(Runtime);
  if (!Inline)
    return std::nullopt;
  return *Inline ? Access::SlotOffset : Access::SlotGetter;
}

std::optional<Access> PTLSLowering::chooseJITAccess(const CallInst &Call,
                                                    RuntimeEmitter &Runtime) {
  if (Opts.TLSGetters)
    return Access::SymbolGetter;
  FixedOffset = getWordFact(Fact::TLSOffset, Call, Runtime);
  if (!FixedOffset)
    return std::nullopt;
  bool HasOffset = Runtime.getNumber(Fact::TLSOffset) != NoTLSOffset;
  if (D.has(Feature::TLSGetters)) {
    std::optional<bool> Inline = HasOffset ? hasInlineTLS(Runtime) : false;
    if (!Inline)
      return std::nullopt;
    return *Inline ? Access::FixedOffset : Access::SymbolGetter;
  }
  if (HasOffset)
    return Access::FixedOffset;
  FixedGetter = getWordFact(Fact::PGCStackGetter, Call, Runtime);
  if (Target.isOSDarwin())
    FixedKey = getWordFact(Fact::PGCStackKey, Call, Runtime);
  if (!FixedGetter || (Target.isOSDarwin() && !FixedKey))
    return std::nullopt;
  return Access::FixedGetter;
}

bool PTLSLowering::chooseAccess(CallInst &Call) {
  RuntimeEmitter Runtime(*Call.getFunction(), D, Opts.Facts);
  Chosen = Slots.empty() ? chooseJITAccess(Call, Runtime)
                         : chooseSlotAccess(Runtime);
  if (Chosen != Access::FixedOffset && Chosen != Access::SlotOffset)
    return Chosen.has_value();
  if (hasThreadPointer(Target, D))
    return true;
  reportError(M, ErrorKind::Option,
              "cannot read the thread pointer on '" + Target.str() +
                  "'; select a getter function with the option tls-offset=-1 "
                  "for the JIT, tls-elf-support=no for an image, or "
                  "tls-getters from Julia 1.14 on");
  return false;
}

/// Whether \p C needs code that finds the GC stack.
static bool isLive(const GetterCall &C) {
  return !C.Parameter && !C.Call->use_empty();
}

bool PTLSLowering::plan(ArrayRef<Function *> Getters,
                        ModuleAnalysisManager &AM) {
  if (!all_of(Getters, [&](Function *F) { return collectCalls(*F); }))
    return false;

  // Slots that nothing reads are no reason to ask for the version.
  const GetterCall *FirstLive = find_if(Calls, isLive);
  bool AnyLive = FirstLive != Calls.end();
  auto Has = [&](Feature F) { return AnyLive ? D.has(F) : D.mustHave(F); };
  if (Opts.Imaging || Has(Feature::TLSSlotsInJIT))
    Slots = {
        {"jl_pgcstack_func_slot", PointerType::getUnqual(M.getContext())},
        {"jl_pgcstack_key_slot", Word},
        {Has(Feature::ImageTLSOffset) ? "jl_image_tls_offset" : "jl_tls_offset",
         Word}};
  if (!all_of(Slots, [&](const Slot &S) { return checkSlot(S); }))
    return false;

  for (const GetterCall &C : Calls) {
    auto GetDomTree = [&]() -> const DominatorTree & {
      return AM.getResult<FunctionAnalysisManagerModuleProxy>(M)
          .getManager()
          .getResult<DominatorTreeAnalysis>(*C.Call->getFunction());
    };
    if (C.Adopts && isLive(C) &&
        !checkAdoption(*C.Call, D, Opts.Facts, GetDomTree))
      return false;
  }
  return !AnyLive || chooseAccess(*FirstLive->Call);
}

void PTLSLowering::declareSlot(Slot &S) {
  S.Variable = M.getNamedGlobal(S.Name);
  if (!S.Variable) {
    S.Variable =
        new GlobalVariable(M, S.Ty, /*isConstant=*/false,
                           GlobalValue::ExternalLinkage, nullptr, S.Name);
    if (Target.isOSWindows())
      S.Variable->setDLLStorageClass(GlobalValue::DLLImportStorageClass);
  }
  // An image defines its own slots.
  if (Opts.Imaging) {
    S.Variable->setDLLStorageClass(GlobalValue::DefaultStorageClass);
    S.Variable->setVisibility(GlobalValue::HiddenVisibility);
  }
}

Value *PTLSLowering::loadSlot(IRBuilderBase &B, const Slot &S) const {
  LoadInst *Load = B.CreateLoad(S.Ty, S.Variable);
  setAccessTag(*Load, AccessTag::Constant);
  return Load;
}

Value *PTLSLowering::loadFromThreadPointer(IRBuilderBase &B, Value *Offset,
                                           Type *Ty) {
  const Function *F = B.GetInsertBlock()->getParent();
  auto [It, IsNew] = CallsSetjmp.try_emplace(F);
  if (IsNew)
    It->second = F->callsFunctionThatReturnsTwice();
  return B.CreateLoad(Ty,
                      emitThreadLocalAddress(B, Offset, It->second, Target, D),
                      "tls_pgcstack");
}

/// Makes \p Call a call of the runtime's \p Getter, which takes \p Key unless
/// that is null. \p B must be at \p Call if there is a key.
static void callGetter(IRBuilderBase &B, CallInst *Call, Value *Getter,
                       Value *Key = nullptr) {
  if (Key) {
    CallInst *WithKey = B.CreateCall(
        FunctionType::get(Call->getType(), Key->getType(), /*isVarArg=*/false),
        Getter, Key);
    WithKey->takeName(Call);
    Call->replaceAllUsesWith(WithKey);
    std::exchange(Call, WithKey)->eraseFromParent();
  }
  Call->setCalledOperand(Getter);
  // The GC stack of a task never moves.
  Call->setDoesNotThrow();
  Call->setMemoryEffects(MemoryEffects::none());
}

void PTLSLowering::lowerWithFallback(IRBuilderBase &B, CallInst &Call) {
  Value *Offset = loadSlot(B, Slots[OffsetSlot]);
  Value *HasOffset = B.CreateICmpNE(
      Offset, ConstantInt::getSigned(
                  Word, D.has(Feature::ImageTLSOffset) ? NoTLSOffset : 0));
  Instruction *FastEnd = nullptr;
  Instruction *SlowEnd = nullptr;
  SplitBlockAndInsertIfThenElse(HasOffset, Call.getIterator(), &FastEnd,
                                &SlowEnd, getFastPathWeights(M.getContext()));
  BasicBlock *Join = Call.getParent();

  B.SetInsertPoint(FastEnd);
  Value *Fast = loadFromThreadPointer(B, Offset, Call.getType());
  B.SetInsertPoint(SlowEnd);
  callGetter(B, &Call, loadSlot(B, Slots[GetterSlot]));
  Call.moveBefore(*SlowEnd->getParent(), SlowEnd->getIterator());
  if (Call.isMustTailCall())
    Call.setTailCall();

  PHINode *GCStack =
      PHINode::Create(Call.getType(), 2, "pgcstack", Join->begin());
  GCStack->setDebugLoc(Call.getDebugLoc());
  Call.replaceAllUsesWith(GCStack);
  GCStack->addIncoming(Fast, FastEnd->getParent());
  GCStack->addIncoming(&Call, SlowEnd->getParent());
}

void PTLSLowering::lowerCall(CallInst &Call) {
  IRBuilder<> B(&Call);
  switch (*Chosen) {
  case Access::FixedOffset:
    Call.replaceAllUsesWith(
        loadFromThreadPointer(B, FixedOffset, Call.getType()));
    Call.eraseFromParent();
    return;
  case Access::SlotOffset:
    return lowerWithFallback(B, Call);
  case Access::SlotGetter: {
    Value *Getter = loadSlot(B, Slots[GetterSlot]);
    return callGetter(B, &Call, Getter,
                      Target.isOSDarwin() ? loadSlot(B, Slots[KeySlot])
                                          : nullptr);
  }
  case Access::FixedGetter:
    B.SetCurrentDebugLocation(DebugLoc());
    return callGetter(B, &Call, B.CreateIntToPtr(FixedGetter, B.getPtrTy()),
                      FixedKey);
  case Access::SymbolGetter: {
    Prototype P = getPrototype(RuntimeFunction::ResolvedGetter, D);
    return callGetter(B, &Call,
                      M.getOrInsertFunction(P.Name, P.Type).getCallee());
  }
  }
}

bool PTLSLowering::run() {
  for (Slot &S : Slots)
    declareSlot(S);

  // Erasing one call may take the last use from another, but never adds one.
  bool ChangedCFG = false;
  for (const GetterCall &C : Calls) {
    CallInst &Call = *C.Call;
    if (isLive(C)) {
      ChangedCFG |= C.Adopts || Chosen == Access::SlotOffset;
      if (C.Adopts)
        emitAdoption(Call, D, Opts.Facts);
      lowerCall(Call);
      continue;
    }
    if (C.Parameter) {
      if (D.has(Feature::NamedLoweredValues))
        C.Parameter->takeName(&Call);
      Call.replaceAllUsesWith(
          IRBuilder<>(&Call).CreateAddrSpaceCast(C.Parameter, Call.getType()));
    }
    Call.eraseFromParent();
  }
  return ChangedCFG;
}

PreservedAnalyses LowerPTLSPass::run(Module &M, ModuleAnalysisManager &AM) {
  SmallVector<Function *, 2> Getters;
  for (IntrinsicKind Kind :
       {IntrinsicKind::GetPGCStack, IntrinsicKind::GetPGCStackOrNew})
    if (Function *Getter = M.getFunction(getIntrinsicName(Kind)))
      Getters.push_back(Getter);
  if (Getters.empty() && !Opts.TLSGetters)
    return PreservedAnalyses::all();

  const Dialect *D = getDialect(M);
  if (!D)
    return PreservedAnalyses::all();
  if (Opts.TLSGetters && !D->has(Feature::TLSGetters)) {
    reportError(M, ErrorKind::Option,
                "the option tls-getters is for Julia " +
                    getReleases(Feature::TLSGetters).str() + ", not " +
                    D->getReleases().str());
    return PreservedAnalyses::all();
  }

  PTLSLowering Lowering(M, *D, Opts);
  if (Getters.empty() || !Lowering.plan(Getters, AM))
    return PreservedAnalyses::all();
  bool ChangedCFG = Lowering.run();
  auto *Proxy = AM.getCachedResult<FunctionAnalysisManagerModuleProxy>(M);
  for (Function *Getter : Getters) {
    if (Proxy)
      Proxy->getManager().clear(*Getter, Getter->getName());
    Getter->eraseFromParent();
  }
  PreservedAnalyses PA;
  PA.preserve<FunctionAnalysisManagerModuleProxy>();
  if (!ChangedCFG)
    PA.preserveSet<CFGAnalyses>();
  return PA;
}
