//===- Heap.cpp - Memory that a thread gives back -------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The allocator is two functions of IR:
///
///   ptr  julia.heap.allocate(ptr List, i64 Size)   null if there is no memory
///   void julia.heap.release(i64 First)
///
/// The list is a word on the stack of the outermost function.
///
//===----------------------------------------------------------------------===//

#include "Heap.h"
#include "../Hooks.h"
#include "../Placeholders.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr StringLiteral AllocateName = "julia.heap.allocate";
static constexpr StringLiteral ReleaseName = "julia.heap.release";
/// Stands for the thread's list until the functions have got it as a parameter.
static constexpr StringLiteral ListName = "julia.heap.list";
static constexpr StringLiteral CounterName = "julia_heap_used";

/// The arena is a ring of units of 16 bytes, with a bit for each that is taken.
/// A counter of all requests proposes a place, which is most likely free again
/// by the time that the ring comes round. A thread gives up when it has tried
/// often, and the whole ring has been proposed twice. The first word of a block
/// has its length in 24 bits, and one more than the place of the next above.
///
/// {0} is the number of units, {1} that of words of bits, {2} the scope.
static constexpr StringLiteral ArenaIR = R"(
@julia_heap = internal addrspace(1) global [{0} x [2 x i64]] zeroinitializer, align 16
@julia_heap_taken = internal addrspace(1) global [{1} x i64] zeroinitializer, align 8
@julia_heap_used = weak addrspace(1) externally_initialized global i64 0, align 8

; The bits for the units from %from to %to that are in the word of the first.
define internal i64 @julia.heap.mask(i64 %from, i64 %to) alwaysinline {{
  %count = sub i64 %to, %from
  %some = call i64 @llvm.umin.i64(i64 %count, i64 64)
  %others = sub i64 64, %some
  %ones = lshr i64 -1, %others
  %bit = and i64 %from, 63
  %mask = shl i64 %ones, %bit
  ret i64 %mask
}

define internal void @julia.heap.clear(i64 %start, i64 %end) {{
entry:
  br label %test
test:
  %unit = phi i64 [ %start, %entry ], [ %next, %clear ]
  %more = icmp ult i64 %unit, %end
  br i1 %more, label %clear, label %done
clear:
  %mask = call i64 @julia.heap.mask(i64 %unit, i64 %end)
  %keep = xor i64 %mask, -1
  %index = lshr i64 %unit, 6
  %word = getelementptr i64, ptr addrspace(1) @julia_heap_taken, i64 %index
  fence syncscope("{2}") release
  %old = atomicrmw and ptr addrspace(1) %word, i64 %keep syncscope("{2}") monotonic
  %last = or i64 %unit, 63
  %next = add i64 %last, 1
  br label %test
done:
  ret void
}

define ptr @julia.heap.allocate(ptr %list, i64 %size) noinline {{
entry:
  %rounded = add i64 %size, 31
  %bytes = and i64 %rounded, -16
  %count = lshr i64 %rounded, 4
  %most = call i64 @llvm.umin.i64(i64 {0}, i64 16777215)
  %large = icmp ugt i64 %count, %most
  br i1 %large, label %fail, label %propose
propose:
  %tries = phi i64 [ 0, %entry ], [ %tried, %undo ]
  %began = phi i64 [ -1, %entry ], [ %first, %undo ]
  %used = atomicrmw add ptr addrspace(1) @julia_heap_used, i64 %bytes syncscope("{2}") monotonic
  %cursor = lshr i64 %used, 4
  %first = call i64 @llvm.umin.i64(i64 %began, i64 %cursor)
  %place = urem i64 %cursor, {0}
  %room = sub i64 {0}, %place
  %wraps = icmp ugt i64 %count, %room
  %start = select i1 %wraps, i64 0, i64 %place
  %end = add i64 %start, %count
  br label %claim
claim:
  %unit = phi i64 [ %start, %propose ], [ %next, %claimed ]
  %mask = call i64 @julia.heap.mask(i64 %unit, i64 %end)
  %index = lshr i64 %unit, 6
  %word = getelementptr i64, ptr addrspace(1) @julia_heap_taken, i64 %index
  %old = atomicrmw or ptr addrspace(1) %word, i64 %mask syncscope("{2}") monotonic
  %clash = and i64 %old, %mask
  %free = icmp eq i64 %clash, 0
  br i1 %free, label %claimed, label %undo
claimed:
  %last = or i64 %unit, 63
  %next = add i64 %last, 1
  %more = icmp ult i64 %next, %end
  br i1 %more, label %claim, label %link
undo:
  %outside = xor i64 %mask, -1
  %keep = or i64 %outside, %old
  %undone = atomicrmw and ptr addrspace(1) %word, i64 %keep syncscope("{2}") monotonic
  call void @julia.heap.clear(i64 %start, i64 %unit)
  %tried = add i64 %tries, 1
  %distance = sub i64 %cursor, %first
  %half = lshr i64 %distance, 1
  %near = icmp ult i64 %half, {0}
  %few = icmp ult i64 %tried, 1024
  %again = or i1 %near, %few
  br i1 %again, label %propose, label %fail
link:
  fence syncscope("{2}") acquire
  %block = getelementptr [2 x i64], ptr addrspace(1) @julia_heap, i64 %start
  %others = load i64, ptr %list
  %shifted = shl i64 %others, 24
  %header = or i64 %shifted, %count
  store i64 %header, ptr addrspace(1) %block
  %own = add i64 %start, 1
  store i64 %own, ptr %list
  %payload = getelementptr i8, ptr addrspace(1) %block, i64 16
  %object = addrspacecast ptr addrspace(1) %payload to ptr
  ret ptr %object
fail:
  ret ptr null
}

define void @julia.heap.release(i64 %first) noinline {{
entry:
  br label %test
test:
  %own = phi i64 [ %first, %entry ], [ %next, %free ]
  %empty = icmp eq i64 %own, 0
  br i1 %empty, label %done, label %free
free:
  %start = sub i64 %own, 1
  %block = getelementptr [2 x i64], ptr addrspace(1) @julia_heap, i64 %start
  %header = load i64, ptr addrspace(1) %block
  %next = lshr i64 %header, 24
  %count = and i64 %header, 16777215
  %end = add i64 %start, %count
  call void @julia.heap.clear(i64 %start, i64 %end)
  br label %test
done:
  ret void
}
)";

/// A block starts with the address of the next. This assumes no more than that
/// gpu_malloc aligns to 8.
static constexpr StringLiteral MallocIR = R"(
declare ptr @julia.heap.malloc(i64)
declare void @julia.heap.free(ptr)

define ptr @julia.heap.allocate(ptr %list, i64 %size) {
  %bytes = add i64 %size, 24
  %block = call ptr @julia.heap.malloc(i64 %bytes)
  %failed = icmp eq ptr %block, null
  br i1 %failed, label %fail, label %link
link:
  %others = load i64, ptr %list
  store i64 %others, ptr %block
  %own = ptrtoint ptr %block to i64
  store i64 %own, ptr %list
  %misalignment = and i64 %own, 8
  %offset = add i64 %misalignment, 16
  %object = getelementptr i8, ptr %block, i64 %offset
  ret ptr %object
fail:
  ret ptr null
}

define void @julia.heap.release(i64 %first) {
entry:
  br label %test
test:
  %own = phi i64 [ %first, %entry ], [ %next, %free ]
  %empty = icmp eq i64 %own, 0
  br i1 %empty, label %done, label %free
free:
  %block = inttoptr i64 %own to ptr
  %next = load i64, ptr %block
  call void @julia.heap.free(ptr %block)
  br label %test
done:
  ret void
}
)";

Value *Heap::allocate(IRBuilderBase &B, Value *Size) {
  Value *List = B.CreateCall(DM.M.getOrInsertFunction(ListName, B.getPtrTy()));
  Value *Object =
      B.CreateCall(DM.M.getOrInsertFunction(AllocateName, B.getPtrTy(),
                                            B.getPtrTy(), B.getInt64Ty()),
                   {List, Size});
  throwIf(B, B.CreateIsNull(Object), "OutOfMemoryError");
  return Object;
}

static void linkAllocator(DeviceModule &DM, StringRef Text) {
  LLVMContext &Ctx = DM.M.getContext();
  bool Discards = Ctx.shouldDiscardValueNames();
  Ctx.setDiscardValueNames(false);
  SMDiagnostic Problem;
  std::unique_ptr<Module> Allocator = parseAssemblyString(
      ("target datalayout = \"" + DM.M.getDataLayoutStr() + "\"" + Text).str(),
      Problem, Ctx);
  Ctx.setDiscardValueNames(Discards);
  Allocator->setTargetTriple(asTripleArgument(getTriple(DM.M)));
  // A clash of names has been reported.
  if (Linker::linkModules(DM.M, std::move(Allocator)))
    return;
  for (StringRef Name : {AllocateName, ReleaseName})
    DM.M.getFunction(Name)->setLinkage(GlobalValue::InternalLinkage);
}

/// Replaces the calls of \p Name with those of \p Hook, which may be null.
static void bindToHook(Module &M, StringRef Name, Function *Hook) {
  for (CallInst *Call : getDirectCalls(M.getFunction(Name))) {
    IRBuilder<> B(Call);
    Value *Result = Hook ? callHook(B, *Hook, Call->getArgOperand(0)) : nullptr;
    if (!Call->use_empty())
      Call->replaceAllUsesWith(
          Result->getType()->isPointerTy()
              ? B.CreateAddrSpaceCast(Result, Call->getType())
              : B.CreateIntToPtr(Result, Call->getType()));
    Call->eraseFromParent();
  }
}

static bool endsThread(const Instruction &I, const DeviceTarget &Target) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call)
    return false;
  if (const auto *Code = dyn_cast<InlineAsm>(Call->getCalledOperand()))
    return StringRef(Code->getAsmString()).trim() == "exit;";
  std::optional<ThreadExit> Exit = Target.getThreadExit();
  return isa<ThrowInst>(Call) || (Exit && Call->getIntrinsicID() == Exit->ID);
}

/// The functions that need the thread's list: those that allocate, those that
/// end a thread which may have allocated, and their callers.
static SmallSetVector<Function *, 8> findListUsers(const DeviceModule &DM) {
  SmallSetVector<Function *, 8> Users;
  auto AddCallers = [&] {
    for (size_t Next = 0; Next != Users.size(); ++Next)
      for (CallInst *Call : getDirectCalls(Users[Next]))
        Users.insert(Call->getFunction());
  };
  for (CallInst *Call : getDirectCalls(DM.M.getFunction(ListName)))
    Users.insert(Call->getFunction());
  AddCallers();

  SmallSetVector<Function *, 8> Reached = Users;
  for (size_t Next = 0; Next != Reached.size(); ++Next) {
    for (Instruction &I : instructions(*Reached[Next])) {
      if (endsThread(I, DM.Target))
        Users.insert(Reached[Next]);
      else if (auto *Call = dyn_cast<CallInst>(&I);
               Call && Call->getCalledFunction())
        Reached.insert(Call->getCalledFunction());
    }
  }
  AddCallers();
  return Users;
}

void Heap::finish(const SmallPtrSetImpl<const Function *> &Givers) {
  Module &M = DM.M;
  if (!M.getFunction(AllocateName))
    return;
  IRBuilder<> B(M.getContext());
  FunctionCallee Release =
      M.getOrInsertFunction(ReleaseName, B.getVoidTy(), B.getInt64Ty());
  auto ReleaseBefore = [&](Instruction &I, Value *List) {
    B.SetInsertPoint(&I);
    B.CreateCall(Release, B.CreateLoad(B.getInt64Ty(), List));
  };

  // What others call has a list of its own, and our calls go to a copy.
  for (Function *F : findListUsers(DM))
    if (isCalledFromOutside(*F))
      splitOffCallers(*F);

  DenseMap<Function *, Value *> Lists;
  SmallVector<Function *> Users = findListUsers(DM).takeVector();
  for (Function *&F : Users) {
    if (!isCalledFromOutside(*F)) {
      F = prependParameter(*F, B.getPtrTy(), "objects");
      Lists[F] = F->getArg(0);
      continue;
    }
    B.SetInsertPoint(&F->getEntryBlock(), F->getEntryBlock().begin());
    B.SetCurrentDebugLocation(DebugLoc());
    Value *Word = B.CreateAlloca(B.getInt64Ty(), nullptr, "objects");
    B.SetInsertPointPastAllocas(F);
    B.CreateStore(B.getInt64(0), Word);
    Lists[F] = B.CreateAddrSpaceCast(Word, B.getPtrTy());
    for (BasicBlock &BB : *F)
      if (isa<ReturnInst>(BB.getTerminator()) && !Givers.contains(F))
        ReleaseBefore(*BB.getTerminator(), Lists[F]);
  }
  for (Function *F : Users) {
    if (isa<Argument>(Lists[F]))
      prependArgument(*F, [&](Function &Caller) { return Lists[&Caller]; });
    for (Instruction &I : instructions(*F))
      if (endsThread(I, DM.Target))
        ReleaseBefore(I, Lists[F]);
  }
  for (CallInst *Call : getDirectCalls(M.getFunction(ListName))) {
    Call->replaceAllUsesWith(Lists[Call->getFunction()]);
    Call->eraseFromParent();
  }

  if (Function *Malloc = getHook(DM, hook::Malloc)) {
    linkAllocator(DM, MallocIR);
    bindToHook(M, "julia.heap.malloc", Malloc);
    bindToHook(M, "julia.heap.free", getHook(DM, hook::Free));
    return;
  }
  // The header has 40 bits for a place.
  uint64_t Units =
      std::clamp<uint64_t>(DM.Opts.HeapSize / 16, 1, maxUIntN(40) - 1);
  linkAllocator(DM, formatv(ArenaIR.data(), Units, divideCeil(Units, 64),
                            DM.Target.getDeviceScope())
                        .str());
  if (GlobalValue *Counter = M.getNamedValue(CounterName))
    exportSymbol(*Counter);
}
