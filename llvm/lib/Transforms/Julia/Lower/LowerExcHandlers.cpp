//===- LowerExcHandlers.cpp - Lower try blocks ----------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A try block starts at julia.except_enter and ends where the runtime is told
/// to pop its handler. Each handler needs a buffer on the stack for as long as
/// it is active. Handlers nest, so one buffer for each level of nesting is
/// enough, and since every path reaches a block at the same depth, one walk of
/// the CFG finds the level of each.
///
//===----------------------------------------------------------------------===//

#include "LoweringUtils.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/Transforms/Julia/Declarations.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/RuntimeIR.h"
#include "llvm/Transforms/Julia/RuntimeLowering.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr unsigned MinBufferAlignment = 16;

namespace {
enum class Role : uint8_t { None, Enter, Leave };

/// The handlers of one function, and the levels that they occupy.
struct Nesting {
  struct Enter {
    ExceptEnterInst *Call;
    unsigned Level;
  };
  struct Leave {
    CallInst *Call;
    unsigned FirstLevel;
    unsigned NumLevels;
  };

  SmallVector<Enter> Enters;
  SmallVector<Leave> Leaves;
  unsigned MaxDepth = 0;
};
} // namespace

static Role getRole(const Instruction &I, const Dialect &D) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const auto *Callee =
      Call ? dyn_cast<Function>(Call->getCalledOperand()) : nullptr;
  if (!Callee)
    return Role::None;
  RuntimeFunction Kind = classifyRuntimeFunction(*Callee, D);
  if (Kind == RuntimeFunction::PopHandler ||
      Kind == RuntimeFunction::PopHandlerNoExcept)
    return Role::Leave;
  return classifyName(*Callee) == IntrinsicKind::ExceptEnter ? Role::Enter
                                                             : Role::None;
}

static bool checkEnter(const CallInst &Call, const Dialect &D) {
  LLVMContext &Ctx = Call.getContext();
  Type *Result = Type::getInt32Ty(Ctx);
  if (D.has(Feature::ExceptEnterYieldsBuffer))
    Result = StructType::get(Result, PointerType::getUnqual(Ctx));
  bool TakesTask = D.has(Feature::HandlersTakeTask);
  if (isa<ExceptEnterInst>(Call) && Call.getType() == Result &&
      Call.arg_size() == (TakesTask ? 1 : 0))
    return true;
  std::string Message;
  raw_string_ostream(Message)
      << getIntrinsicName(IntrinsicKind::ExceptEnter) << " of Julia "
      << D.getReleases().str() << " must have the type '" << *Result
      << (TakesTask ? " (ptr)'" : " ()'");
  reportError(Call, ErrorKind::Malformed, Message);
  return false;
}

/// The number of handlers that \p Leave pops, if it is valid at \p Depth.
static std::optional<unsigned> getPopCount(const CallInst &Leave,
                                           unsigned Depth, const Dialect &D) {
  auto Refuse = [&](ErrorKind Kind, const Twine &Why) {
    reportError(Leave, Kind, Why);
    return std::nullopt;
  };
  unsigned NumArgs = D.has(Feature::HandlersTakeTask) ? 2 : 1;
  if (Leave.arg_size() != NumArgs)
    return Refuse(ErrorKind::Malformed,
                  Leave.getCalledOperand()->getName() + " of Julia " +
                      D.getReleases().str() + " cannot take " +
                      Twine(Leave.arg_size()) + " arguments");
  const auto *Count = dyn_cast<ConstantInt>(Leave.getArgOperand(NumArgs - 1));
  if (!Count)
    return Refuse(ErrorKind::Lowering, "the number of exception handlers to "
                                       "leave is not a constant integer");
  if (Count->isNegative() || Count->getValue().ugt(Depth))
    return Refuse(ErrorKind::Lowering,
                  "the number of exception handlers to leave exceeds the "
                  "current depth of " +
                      Twine(Depth));
  return Count->getZExtValue();
}

/// Nothing after an error.
static std::optional<Nesting> findNesting(Function &F, const Dialect &D) {
  Nesting Result;
  DenseMap<const BasicBlock *, unsigned> FinalDepths;
  for (BasicBlock *BB : depth_first(&F)) {
    unsigned Depth = 0;
    for (const BasicBlock *Pred : predecessors(BB)) {
      if (auto It = FinalDepths.find(Pred); It != FinalDepths.end()) {
        Depth = It->second;
        break;
      }
    }
    for (Instruction &I : *BB) {
      Role R = getRole(I, D);
      if (R == Role::None)
        continue;
      auto &Call = cast<CallInst>(I);
      if (R == Role::Enter) {
        if (!checkEnter(Call, D))
          return std::nullopt;
        Result.Enters.push_back({cast<ExceptEnterInst>(&Call), Depth++});
        Result.MaxDepth = std::max(Result.MaxDepth, Depth);
        continue;
      }
      std::optional<unsigned> Count = getPopCount(Call, Depth, D);
      if (!Count)
        return std::nullopt;
      Depth -= *Count;
      Result.Leaves.push_back({&Call, Depth, *Count});
    }
    FinalDepths[BB] = Depth;
  }
  return Result;
}

static void lowerHandlers(Function &F, const Nesting &Handlers,
                          const Dialect &D, RuntimeEmitter &Runtime,
                          bool SaveMask) {
  Module &M = *F.getParent();
  IRBuilder<> B(F.getContext());
  StringRef EnterName =
      getRuntimeFunctionName(RuntimeFunction::EnterHandler, D);
  auto DeclareEnter = [&](Value *Task) {
    if (!Task)
      return M.getOrInsertFunction(
          EnterName, getRuntimeFunctionType(RuntimeFunction::EnterHandler, D));
    return M.getOrInsertFunction(EnterName, B.getVoidTy(), Task->getType(),
                                 B.getPtrTy());
  };
  DeclareEnter(Handlers.Enters.empty()
                   ? nullptr
                   : Handlers.Enters.front().Call->getTask());
  Prototype P = getSetjmpPrototype(
      F.getContext(), Runtime.getFact(Fact::Setjmp).Text, SaveMask);
  FunctionCallee Setjmp = M.getOrInsertFunction(P.Name, P.Type, P.Attributes);
  for (Intrinsic::ID ID : {Intrinsic::lifetime_start, Intrinsic::lifetime_end})
    declareIntrinsic(M, ID, B.getPtrTy());

  uint64_t Size = Runtime.getNumber(Fact::HandlerSize);
  Align Alignment(std::max<uint64_t>(MinBufferAlignment,
                                     Runtime.getNumber(Fact::HandlerAlign)));
  SmallVector<Value *> Buffers;
  B.SetInsertPoint(&F.getEntryBlock(), F.getEntryBlock().begin());
  B.SetCurrentDebugLocation(DebugLoc());
  while (Buffers.size() != Handlers.MaxDepth) {
    AllocaInst *Memory = B.CreateAlloca(B.getInt8Ty(), B.getInt32(Size));
    Memory->setAlignment(Alignment);
    Buffers.push_back(B.CreateAddrSpaceCast(Memory, B.getPtrTy()));
  }
  auto Mark = [&](Intrinsic::ID Marker, unsigned Level) {
    B.SetCurrentDebugLocation(DebugLoc());
    createLifetimeMarker(B, Marker, Buffers[Level], Size);
  };

  for (auto [Enter, Level] : Handlers.Enters) {
    Value *Buffer = Buffers[Level];
    B.SetInsertPoint(Enter);
    Mark(Intrinsic::lifetime_start, Level);
    B.SetCurrentDebugLocation(Enter->getDebugLoc());
    SmallVector<Value *, 2> Args(Enter->args());
    Args.push_back(Buffer);
    B.CreateCall(DeclareEnter(Enter->getTask()), Args);
    Value *HasThrown = emitSetjmp(B, Setjmp, Buffer);
    B.SetCurrentDebugLocation(DebugLoc());
    if (Enter->getType()->isStructTy())
      replacePair(B, *Enter, HasThrown, Buffer);
    else
      Enter->replaceAllUsesWith(HasThrown);
    Enter->eraseFromParent();
  }

  for (auto [Leave, FirstLevel, NumLevels] : Handlers.Leaves) {
    // Nothing may follow this call, and the whole frame ends with it.
    if (Leave->isMustTailCall())
      continue;
    B.SetInsertPoint(Leave->getParent(), getPointRightAfter(*Leave));
    for (unsigned Level : seq(FirstLevel, FirstLevel + NumLevels))
      Mark(Intrinsic::lifetime_end, Level);
  }
}

PreservedAnalyses LowerExcHandlersPass::run(Function &F,
                                            FunctionAnalysisManager &) {
  Module &M = *F.getParent();
  if (!M.getFunction(getIntrinsicName(IntrinsicKind::ExceptEnter)))
    return PreservedAnalyses::all();
  const Dialect *D = getDialect(M);
  auto HasRole = [&](Instruction &I) { return getRole(I, *D) != Role::None; };
  if (!D || none_of(instructions(F), HasRole) || !D->has(Feature::ExceptEnter))
    return PreservedAnalyses::all();

  std::optional<Nesting> Handlers = findNesting(F, *D);
  if (!Handlers || (Handlers->Enters.empty() && Handlers->Leaves.empty()))
    return PreservedAnalyses::all();
  RuntimeEmitter Runtime(F, *D, Opts.Facts);
  if (!Runtime.require({Fact::HandlerSize, Fact::HandlerAlign, Fact::Setjmp}))
    return PreservedAnalyses::all();
  lowerHandlers(F, *Handlers, *D, Runtime,
                Opts.SetjmpSaveMask.value_or(setjmpTakesSaveMask(M)));
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}
