//===- Exceptions.cpp - Stop a kernel that throws -------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A thread that throws says what was thrown and where, and stops the kernel.
/// That ends the GPU's context. A module that defines GPUCompiler's hooks gets
/// them called instead, and only the thread ends. Where nothing can stop a
/// kernel, only the hooks can tell the host of a throw.
///
//===----------------------------------------------------------------------===//

#include "../Analysis/CallPaths.h"
#include "../Analysis/Messages.h"
#include "../DeviceModule.h"
#include "../Hooks.h"
#include "../Symbols.h"
#include "FailureSites.h"
#include "MergeThrows.h"
#include "Unwind.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include <map>

using namespace llvm;
using namespace llvm::julia;

namespace {
struct StringTable {
  GlobalVariable *operator()(StringRef Text, unsigned AddrSpace);

  Module &M;
  std::map<unsigned, StringMap<GlobalVariable *>> Strings = {};
};

class ThrowLowering {
public:
  explicit ThrowLowering(DeviceModule &DM)
      : DM(DM), Report(getHook(DM, hook::Report)),
        ReportName(getHook(DM, hook::ReportName)),
        ReportFrame(getHook(DM, hook::ReportFrame)),
        ReportText(getHook(DM, hook::ReportText)),
        Signal(getHook(DM, hook::Signal)),
        HasState(any_of(DM.M, [](const Function &F) {
          return F.hasFnAttribute(HasStateAttr);
        })) {}

  void run();

private:
  Constant *getString(StringRef Text);
  void callHooks(IRBuilderBase &B, StringRef Exception, StringRef Message,
                 ArrayRef<SourceFrame> Frames);
  void reportText(IRBuilderBase &B, StringRef Format, ArrayRef<Value *> Values);
  void lower(ThrowInst &Throw, bool UseHooks);

  DeviceModule &DM;
  Function *Report;
  Function *ReportName;
  Function *ReportFrame;
  Function *ReportText;
  Function *Signal;
  bool HasState;
  StringTable Strings = {DM.M};
  std::optional<ThreadExit> Exit = DM.Target.getThreadExit();
  FailureSites Sites = {DM, Strings};
  /// By the number of values.
  DenseMap<size_t, Function *> Printers;
  /// Where a thread has to end that has no instruction for it.
  SmallVector<UnreachableInst *> Exits;
};
} // namespace

static SmallVector<CallInst *> getThrows(Module &M) {
  return getDirectCalls(M.getFunction(ThrowInst::Name));
}

static void warnIfAlwaysThrowing(Function &Kernel) {
  const ThrowInst *First = nullptr;
  for (Instruction &I : instructions(Kernel)) {
    if (isa<ReturnInst>(I))
      return;
    if (!First)
      First = dyn_cast<ThrowInst>(&I);
  }
  if (First)
    Kernel.getContext().diagnose(DiagnosticInfoJulia(
        ErrorKind::Device,
        "the kernel " + escapeName(Kernel.getName()) + " throws on every path",
        Kernel.getName(),
        {{escapeName(First->getException()), "",
          getSourceFrames(First->getDebugLoc())}},
        DS_Warning));
}

/// \p Roots and the functions that they call, callers first.
static SmallSetVector<Function *, 8> withCallees(ArrayRef<Function *> Roots) {
  SmallSetVector<Function *, 8> Found(Roots.begin(), Roots.end());
  for (size_t Next = 0; Next != Found.size(); ++Next)
    for (Instruction &I : instructions(*Found[Next]))
      if (auto *Call = dyn_cast<CallInst>(&I);
          Call && Call->getCalledFunction())
        Found.insert(Call->getCalledFunction());
  return Found;
}

/// Moves the throws into the kernels, where a return ends just one thread.
/// Those in functions that are recursive, or too large to copy, stay where they
/// are.
static void inlineThrowers(DeviceModule &DM,
                           const SmallSetVector<Function *, 8> &Except) {
  constexpr uint64_t MaxGrowth = 20000;
  SmallSetVector<Function *, 8> Throwers;
  for (CallInst *Throw : getThrows(DM.M))
    Throwers.insert(Throw->getFunction());
  addCallers(Throwers);
  // Each function is inlined once, everywhere. In a cycle, the last one left
  // has come to call itself.
  for (Function *F : Throwers) {
    if (Except.contains(F) || !isInlineViable(*F).isSuccess() ||
        uint64_t(F->getInstructionCount()) * F->getNumUses() > MaxGrowth)
      continue;
    for (CallInst *Call : getDirectCalls(F)) {
      InlineFunctionInfo Info;
      if (Call->getCalledFunction())
        InlineFunction(*Call, Info);
    }
  }
}

GlobalVariable *StringTable::operator()(StringRef Text, unsigned AddrSpace) {
  GlobalVariable *&GV = Strings[AddrSpace][Text];
  if (!GV) {
    Constant *Bytes = ConstantDataArray::getString(M.getContext(), Text);
    GV =
        new GlobalVariable(M, Bytes->getType(), /*isConstant=*/true,
                           GlobalValue::InternalLinkage, Bytes, "julia_message",
                           nullptr, GlobalValue::NotThreadLocal, AddrSpace);
    GV->setAlignment(Align(1));
    GV->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  }
  return GV;
}

Constant *ThrowLowering::getString(StringRef Text) {
  return ConstantExpr::getAddrSpaceCast(
      Strings(Text, DM.Target.Spaces.Global),
      PointerType::get(DM.M.getContext(), DM.Target.Spaces.Generic));
}

void ThrowLowering::callHooks(IRBuilderBase &B, StringRef Exception,
                              StringRef Message, ArrayRef<SourceFrame> Frames) {
  if (ReportName && ReportFrame) {
    callHook(B, *ReportName, getString(Exception));
    for (auto [Depth, Frame] : enumerate(Frames))
      callHook(B, *ReportFrame,
               {B.getInt32(Depth + 1), getString(escapeName(Frame.Function)),
                getString(escapeName(Frame.File)), B.getInt32(Frame.Line)});
  } else if (Report) {
    // A client, which has a kernel state, puts the text into a sentence.
    callHook(B, *Report, getString(HasState ? Exception : Message));
  } else {
    DM.Target.print(B, Message, Strings);
  }
}

/// The buffer for the values is in a function of its own, which all throws
/// share.
void ThrowLowering::reportText(IRBuilderBase &B, StringRef Format,
                               ArrayRef<Value *> Values) {
  Type *String = B.getPtrTy(DM.Target.Spaces.Generic);
  Function *&Printer = Printers[Values.size()];
  if (!Printer) {
    SmallVector<Type *> Params = {String};
    Params.append(Values.size(), B.getInt64Ty());
    Printer =
        Function::Create(FunctionType::get(B.getVoidTy(), Params, false),
                         GlobalValue::InternalLinkage, "julia_print", DM.M);
    Printer->addFnAttr(Attribute::NoInline);
    IRBuilder<> Body(BasicBlock::Create(B.getContext(), "", Printer));
    SmallVector<Value *> Own(make_pointer_range(drop_begin(Printer->args())));
    callHook(Body, *ReportText,
             {Printer->getArg(0), storeValues(Body, Own, String)});
    Body.CreateRetVoid();
  }
  SmallVector<Value *> Args = {getString(Format)};
  append_range(Args, Values);
  B.CreateCall(Printer, Args)->addFnAttr(Attribute::Cold);
}

/// The line that shows \p Exception with its \p Text, as a format of C.
static std::string getFormat(StringRef Exception, const ExceptionText &Text) {
  return join(split(Exception, '%'), "%%") + ": " + Text.Format + "\n";
}

void ThrowLowering::lower(ThrowInst &Throw, bool UseHooks) {
  Function &F = *Throw.getFunction();
  std::vector<SourceFrame> Frames = getSourceFrames(Throw.getDebugLoc());
  std::string Exception = escapeName(Throw.getException());
  ExceptionText Text = Throw.getText();
  bool UseSites = !UseHooks && DM.Target.canReportFailure();
  bool PrintsText =
      UseHooks ? ReportText && !Text.Format.empty()
               : UseSites && DM.Target.canPrintValues() && !Text.Values.empty();
  if (!PrintsText && !Text.Format.empty())
    Exception += ": " + formatWithoutValues(Text.Format);
  std::string Message = Exception;
  for (auto [Depth, Frame] : enumerate(Frames))
    Message += "\n [" + std::to_string(Depth + 1) + "] " + Frame.str();

  IRBuilder<> B(&Throw);
  BasicBlock *BB = Throw.getParent();
  if (UseSites) {
    SourceFrame Place =
        Frames.empty()
            ? SourceFrame{getSourceName(F).str(), DM.M.getSourceFileName(), 0}
            : Frames.back();
    Sites.fail(B, Message, Place, getFormat(Exception, Text),
               PrintsText ? ArrayRef(Text.Values) : ArrayRef<Value *>());
    changeToUnreachable(&Throw);
    return;
  }
  if (UseHooks) {
    callHooks(B, Exception, Message, Frames);
    if (PrintsText)
      reportText(B, getFormat(Exception, Text), Text.Values);
    callHook(B, *Signal, {});
  } else {
    DM.Target.print(B, Message, Strings);
  }
  if (!Exit) {
    changeToUnreachable(&Throw);
    Exits.push_back(cast<UnreachableInst>(BB->getTerminator()));
    return;
  }
  bool Returns = UseHooks && Exit->EndsWave && DM.isKernel(F);
  if (!Returns)
    B.CreateCall(declareIntrinsic(DM.M, UseHooks ? Exit->ID : Intrinsic::trap));
  changeToUnreachable(&Throw);
  if (Returns)
    ReplaceInstWithInst(BB->getTerminator(),
                        ReturnInst::Create(B.getContext()));
}

void ThrowLowering::run() {
  // A throw inside a hook must not call the hooks again.
  SmallSetVector<Function *, 8> InHooks;
  if (Signal) {
    SmallVector<Function *, 4> Hooks = {Report, ReportName, ReportFrame,
                                        ReportText, Signal};
    llvm::erase(Hooks, nullptr);
    InHooks = withCallees(Hooks);
    if (Exit && Exit->EndsWave)
      inlineThrowers(DM, InHooks);
  }
  for (Function &F : DM.M) {
    // A client's report has no place in it, unless it asks for the frames.
    if (Signal && !InHooks.contains(&F) && !(ReportName && ReportFrame) &&
        (Report ? HasState : Exit.has_value()))
      mergeThrows(F);
    for (BasicBlock &BB : F) {
      // Lowering a throw deletes the rest of its block.
      auto It = find_if(BB, [](Instruction &I) { return isa<ThrowInst>(I); });
      if (It != BB.end())
        lower(cast<ThrowInst>(*It), Signal && !InHooks.contains(&F));
    }
  }
  Sites.finish();
  exitByReturning(Exits);
  forgetInferredEffects(DM.M);
}

static void replaceTraps(Module &M) {
  for (CallInst *Trap : getDirectCalls(M.getFunction("llvm.trap"))) {
    IRBuilder<> B(Trap);
    ThrowInst::create(B, "trap");
    Trap->eraseFromParent();
  }
}

/// Reports the throws for which \p IsRefused holds.
static void refuseThrows(DeviceModule &DM,
                         function_ref<bool(Instruction &)> IsRefused,
                         const Twine &Why, const Twine &Hint) {
  CallPaths Paths(DM);
  std::vector<Finding> Findings;
  for (Function &F : DM.M) {
    // One for each function is enough, since the remedy is the same for all.
    auto Throw = find_if(instructions(F), [&](Instruction &I) {
      return isa<ThrowInst>(&I) && IsRefused(I);
    });
    if (Throw == inst_end(F))
      continue;
    Findings.push_back(
        refuse(escapeName(("in " + getShortName(F) + ": a throw (" +
                           cast<ThrowInst>(*Throw).getException() + ") " + Why)
                              .str()),
               Hint));
    Findings.back().Frames = Paths.getFrames(*Throw);
  }
  if (!Findings.empty())
    reportRefusals(DM.M, DM.Target, std::move(Findings));
}

void DeviceExceptionsPass::lower(DeviceModule &DM) {
  for (Function &F : DM.M)
    if (DM.isKernel(F))
      warnIfAlwaysThrowing(F);
  if (!DM.Target.getThreadExit())
    replaceTraps(DM.M);
  if (getThrows(DM.M).empty())
    return;
  if (!DM.Target.getThreadExit() && !getHook(DM, hook::Signal))
    refuseThrows(
        DM, [](Instruction &) { return true; }, "cannot make the launch fail",
        "define " + hook::Signal + " to tell the host, or remove the throw");
  else if (!DM.Target.getThreadExit())
    refuseThrows(
        DM, [&](Instruction &I) { return DM.Target.leavesOthersWaiting(I); },
        "may leave other threads waiting at a barrier",
        "remove the check, as with @inbounds, or have it depend only on the "
        "kernel's arguments");
  ThrowLowering(DM).run();
}
