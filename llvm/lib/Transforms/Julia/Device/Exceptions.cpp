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
/// On NVPTX that is a failed assertion, which the driver prints, and on AMDGPU
/// a trap. Both end the GPU's context. A module that defines GPUCompiler's
/// hooks gets them called instead, and only the thread ends. SPIR-V has no way
/// to stop a kernel, so there only the hooks can tell the host of a throw.
///
//===----------------------------------------------------------------------===//

#include "../LLVMCompat.h"
#include "CallPaths.h"
#include "DeviceModule.h"
#include "Hooks.h"
#include "Messages.h"
#include "Symbols.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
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
  void callAssertFail(IRBuilderBase &B, StringRef Message, SourceFrame Outer);
  void callPrintf(IRBuilderBase &B, StringRef Message);
  void callHooks(IRBuilderBase &B, StringRef Exception, StringRef Message,
                 ArrayRef<SourceFrame> Frames);
  void printText(IRBuilderBase &B, ThrowInst &Throw, bool UseHooks);
  void lower(ThrowInst &Throw, bool UseHooks);

  DeviceModule &DM;
  Function *Report;
  Function *ReportName;
  Function *ReportFrame;
  Function *ReportText;
  Function *Signal;
  bool HasState;
  StringMap<Constant *> Strings;
  StringMap<Constant *> Formats;
  /// By the number of values, and whether they go to the hook.
  DenseMap<std::pair<size_t, unsigned>, Function *> Printers;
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
  for (size_t Next = 0; Next != Throwers.size(); ++Next)
    for (CallInst *Call : getDirectCalls(Throwers[Next]))
      Throwers.insert(Call->getFunction());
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

Constant *ThrowLowering::getString(StringRef Text) {
  Constant *&String = Strings[Text];
  if (!String) {
    GlobalVariable *GV =
        DM.createGlobal(ConstantDataArray::getString(DM.M.getContext(), Text),
                        /*IsConstant=*/true, Align(1), "julia_message");
    GV->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    String = ConstantExpr::getAddrSpaceCast(
        GV, PointerType::get(DM.M.getContext(), DM.Target.GenericAddrSpace));
  }
  return String;
}

static CallInst *callDriver(IRBuilderBase &B, StringRef Name, Type *Result,
                            ArrayRef<Value *> Given) {
  SmallVector<Value *> Args(Given);
  SmallVector<Type *> Params(
      map_range(Args, [](Value *Arg) { return Arg->getType(); }));
  FunctionCallee Callee = B.GetInsertBlock()->getModule()->getOrInsertFunction(
      Name, FunctionType::get(Result, Params, /*isVarArg=*/false));

  // The user's own declaration takes integers up to Julia 1.11.
  auto *Own = dyn_cast<Function>(Callee.getCallee());
  if (Own && !Own->isVarArg() &&
      all_of_zip(Params, Own->args(), [](Type *Ty, Argument &Param) {
        return Param.getType() == Ty ||
               (Ty->isPointerTy() && Param.getType()->isIntegerTy(64));
      })) {
    Callee = Own;
    for (auto [Arg, Param] : zip_equal(Args, Own->args()))
      Arg = B.CreateBitOrPointerCast(Arg, Param.getType());
  }
  return B.CreateCall(Callee, Args);
}

void ThrowLowering::callAssertFail(IRBuilderBase &B, StringRef Message,
                                   SourceFrame Outer) {
  CallInst *Call =
      callDriver(B, "__assertfail", B.getVoidTy(),
                 {getString(Message), getString(escapeName(Outer.File)),
                  B.getInt32(Outer.Line), getString(escapeName(Outer.Function)),
                  /*CharSize=*/B.getInt64(1)});
  Call->addFnAttr(Attribute::Cold);
  Call->setDoesNotThrow();
}

void ThrowLowering::callPrintf(IRBuilderBase &B, StringRef Message) {
  Constant *&Format = Formats[Message];
  if (!Format) {
    SmallVector<StringRef> Pieces;
    Message.split(Pieces, '%');
    Format = B.CreateGlobalString("ERROR: " + join(Pieces, "%%") + "\n",
                                  "julia_message", DM.Target.ConstantAddrSpace);
  }
  FunctionCallee Printf = DM.M.getOrInsertFunction(
      DM.Target.Printf,
      FunctionType::get(B.getInt32Ty(), Format->getType(), /*isVarArg=*/true));
  CallInst *Call = B.CreateCall(Printf, Format);
  if (auto *F = dyn_cast<Function>(Printf.getCallee()))
    Call->setCallingConv(F->getCallingConv());
  Call->addFnAttr(Attribute::Cold);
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
  } else if (!DM.Target.Printf.empty()) {
    callPrintf(B, Message);
  }
}

/// The buffer for the values is in a function of its own, which all throws
/// share.
void ThrowLowering::printText(IRBuilderBase &B, ThrowInst &Throw,
                              bool UseHooks) {
  ExceptionText Text = Throw.getText();
  Type *String = B.getPtrTy(DM.Target.GenericAddrSpace);
  Function *&Printer = Printers[{Text.Values.size(), UseHooks}];
  if (!Printer) {
    SmallVector<Type *> Params = {String};
    Params.append(Text.Values.size(), B.getInt64Ty());
    Printer =
        Function::Create(FunctionType::get(B.getVoidTy(), Params, false),
                         GlobalValue::InternalLinkage, "julia_print", DM.M);
    Printer->addFnAttr(Attribute::NoInline);
    IRBuilder<> Body(BasicBlock::Create(B.getContext(), "", Printer));
    Value *Buffer =
        Body.CreateAlloca(ArrayType::get(B.getInt64Ty(), Text.Values.size()));
    for (auto [Index, Arg] : enumerate(drop_begin(Printer->args())))
      Body.CreateStore(&Arg,
                       Body.CreateConstGEP1_32(B.getInt64Ty(), Buffer, Index));
    Value *Args[] = {Printer->getArg(0),
                     Body.CreateAddrSpaceCast(Buffer, String)};
    if (UseHooks)
      callHook(Body, *ReportText, Args);
    else
      callDriver(Body, "vprintf", B.getInt32Ty(), Args);
    Body.CreateRetVoid();
  }
  SmallVector<StringRef> Pieces;
  std::string Exception = escapeName(Throw.getException());
  StringRef(Exception).split(Pieces, '%');
  SmallVector<Value *> Args = {
      getString(join(Pieces, "%%") + ": " + Text.Format + "\n")};
  append_range(Args, Text.Values);
  B.CreateCall(Printer, Args)->addFnAttr(Attribute::Cold);
}

void ThrowLowering::lower(ThrowInst &Throw, bool UseHooks) {
  Function &F = *Throw.getFunction();
  std::vector<SourceFrame> Frames = getSourceFrames(Throw.getDebugLoc());
  std::string Exception = escapeName(Throw.getException());
  ExceptionText Text = Throw.getText();
  bool PrintsText = UseHooks ? ReportText && !Text.Format.empty()
                             : DM.Target.HasAssertFail && !Text.Values.empty();
  if (!PrintsText && !Text.Format.empty())
    Exception += ": " + formatWithoutValues(Text.Format);
  std::string Message = Exception;
  for (auto [Depth, Frame] : enumerate(Frames))
    Message += "\n [" + std::to_string(Depth + 1) + "] " + Frame.str();

  IRBuilder<> B(&Throw);
  BasicBlock *BB = Throw.getParent();
  Intrinsic::ID Stop = Intrinsic::trap;
  if (UseHooks) {
    callHooks(B, Exception, Message, Frames);
    if (PrintsText)
      printText(B, Throw, UseHooks);
    callHook(B, *Signal, {});
    Stop = DM.Target.Exit;
  } else if (DM.Target.HasAssertFail) {
    if (PrintsText)
      printText(B, Throw, UseHooks);
    callAssertFail(B, Message,
                   Frames.empty() ? SourceFrame{getSourceName(F).str(),
                                                DM.M.getSourceFileName(), 0}
                                  : Frames.back());
  } else if (!DM.Target.Printf.empty()) {
    callPrintf(B, Message);
  }
  if (!DM.Target.Exit) {
    changeToUnreachable(&Throw);
    Exits.push_back(cast<UnreachableInst>(BB->getTerminator()));
    return;
  }
  bool Returns = UseHooks && !DM.Target.ExitIsPerThread && DM.isKernel(F);
  if (!Returns)
    B.CreateCall(declareIntrinsic(DM.M, Stop));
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
    if (DM.Target.Exit && !DM.Target.ExitIsPerThread)
      inlineThrowers(DM, InHooks);
  }
  for (Function &F : DM.M) {
    for (BasicBlock &BB : F) {
      // Lowering a throw deletes the rest of its block.
      auto It = find_if(BB, [](Instruction &I) { return isa<ThrowInst>(I); });
      if (It != BB.end())
        lower(cast<ThrowInst>(*It), Signal && !InHooks.contains(&F));
    }
  }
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

/// Reports the throws of a module in which the host would not learn of them.
static void refuseThrows(DeviceModule &DM) {
  CallPaths Paths(DM);
  std::vector<Finding> Findings;
  for (Function &F : DM.M) {
    // One for each function is enough, since the remedy is the same for all.
    auto Throw = find_if(instructions(F),
                         [](Instruction &I) { return isa<ThrowInst>(&I); });
    if (Throw == inst_end(F))
      continue;
    Findings.push_back(refuse(
        escapeName(("in " + getSourceName(F) + ": a throw (" +
                    cast<ThrowInst>(*Throw).getException() +
                    ") cannot make the launch fail")
                       .str()),
        "define " + hook::Signal + " to tell the host, or remove the throw"));
    Findings.back().Frames = Paths.getFrames(*Throw);
  }
  reportRefusals(DM.M, DM.Target, std::move(Findings));
}

void DeviceExceptionsPass::lower(DeviceModule &DM) {
  for (Function &F : DM.M)
    if (DM.isKernel(F))
      warnIfAlwaysThrowing(F);
  if (!DM.Target.Exit)
    replaceTraps(DM.M);
  if (getThrows(DM.M).empty())
    return;
  if (!DM.Target.Exit && !getHook(DM, hook::Signal))
    refuseThrows(DM);
  ThrowLowering(DM).run();
}
