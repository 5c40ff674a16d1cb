//===- Scheduler.cpp - Run the threads of a launch ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Threads take turns, each as far as it can go. So the lanes of a warp are not
/// in step unless they synchronize.
///
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include <cstring>
#include <list>

using namespace ptx;

/// So many threads exist at a time. Blocks that wait for each other must fit.
static constexpr uint64_t ResidentThreads = 4096;
/// A launch that takes more instructions is taken not to end.
static constexpr uint64_t MaxInstructions = uint64_t(1) << 32;

static Warp getWarp(Block &B, size_t First) {
  Warp Lanes = {};
  for (size_t N = First; N != std::min(First + WarpSize, B.Threads.size()); ++N)
    if (B.Threads[N].State != Thread::Exited)
      Lanes[N - First] = &B.Threads[N];
  return Lanes;
}

/// Executes what \p Leader waits for, if all whom it waits for are there.
static bool meet(Warp Lanes, const Thread &Leader) {
  for (auto [Lane, T] : llvm::enumerate(Lanes)) {
    if (!T)
      continue;
    if (Leader.State == Thread::Converging) {
      // Any of the lanes may be active together.
      T = T->State == Thread::Converging && T->Current == Leader.Current
              ? T
              : nullptr;
    } else if (!(Leader.Mask >> Lane & 1)) {
      T = nullptr;
    } else if (T->State != Thread::InWarp || T->Pending != Leader.Pending ||
               T->Mask != Leader.Mask) {
      return false;
    }
  }
  Leader.Pending(Lanes);
  for (Thread *T : Lanes)
    if (T)
      T->State = Thread::Running;
  return true;
}

/// `bar` and `barrier.aligned` demand that the whole block executes the very
/// same instruction.
static void checkConvergence(Block &B) {
  auto IsAligned = [](const Instruction *I) {
    return I->Name == "bar" || I->has("aligned");
  };
  const Instruction *Seen = nullptr;
  for (Thread &T : B.Threads) {
    if (T.State == Thread::Exited)
      continue;
    if (Seen && Seen != T.Current && (IsAligned(Seen) || IsAligned(T.Current)))
      T.fail(IllegalInstruction,
             "an aligned barrier has diverged: other threads wait at line " +
                 llvm::Twine(Seen->Line));
    Seen = T.Current;
  }
}

static void releaseBarrier(Block &B) {
  checkConvergence(B);
  uint64_t Count = 0, Votes = 0;
  for (Thread &T : B.Threads) {
    if (T.State == Thread::Exited)
      continue;
    ++Count;
    if (T.Current->has("red"))
      Votes += T.read(T.Current->Operands.back()) & 1;
  }
  for (Thread &T : B.Threads) {
    if (T.State == Thread::Exited)
      continue;
    if (const Instruction &I = *T.Current; I.has("red"))
      T.write(T.operand(0), I.has("and")  ? Votes == Count
                            : I.has("or") ? Votes != 0
                                          : Votes);
    T.State = Thread::Running;
  }
}

/// Gives each thread a turn. Returns whether the block has ended.
static bool step(Block &B) {
  bool Progress = false;
  for (Thread &T : B.Threads) {
    Progress |= T.State == Thread::Running;
    T.run();
  }
  for (size_t First = 0; First < B.Threads.size(); First += WarpSize) {
    Warp Lanes = getWarp(B, First);
    for (Thread *T : Lanes)
      if (T && (T->State == Thread::InWarp || T->State == Thread::Converging))
        Progress |= meet(Lanes, *T);
  }
  auto Live = llvm::make_filter_range(
      B.Threads, [](const Thread &T) { return T.State != Thread::Exited; });
  if (Live.empty())
    return true;
  Thread &First = *Live.begin();
  if (llvm::all_of(Live, [&](const Thread &T) {
        return T.State == Thread::AtBarrier && T.Mask == First.Mask;
      }))
    releaseBarrier(B);
  else if (!Progress)
    First.fail(LaunchFailed, "the threads wait for each other in vain");
  return false;
}

static void run(Device &D, const Launch &L) {
  uint64_t Threads = getVolume(L.Block), Started = 0, Start = D.Clock;
  std::list<Block> Resident;
  while (!D.Fault && (Started != getVolume(L.Grid) || !Resident.empty())) {
    for (; Started != getVolume(L.Grid) &&
           Resident.size() * Threads < ResidentThreads;
         ++Started) {
      Shape Position = {uint32_t(Started % L.Grid[0]),
                        uint32_t(Started / L.Grid[0] % L.Grid[1]),
                        uint32_t(Started / L.Grid[0] / L.Grid[1])};
      Block &B = Resident.emplace_back(Block{D, L, Position, {}, {}, {}});
      B.DynamicShared.resize(L.DynamicShared, Garbage);
      B.StaticShared.resize(L.M->SharedEnd - SharedStart - MaxDynamicShared,
                            Garbage);
      for (unsigned Index = 0; Index != Threads; ++Index)
        B.Threads.emplace_back(B, Index);
    }
    Resident.remove_if(step);
    if (D.Clock - Start > MaxInstructions && !Resident.empty())
      Resident.front().Threads.front().fail(LaunchTimeout,
                                            "the kernel does not end");
  }
}

void Device::run() {
  // Its size, and the counter of a barrier.
  constexpr uint32_t Fresh[] = {8, 0};
  if (!Workspace)
    Workspace = Memory.allocate(sizeof(Fresh));
  for (; !Queue.empty(); Queue.pop_front()) {
    std::memcpy(Memory.find(Workspace, sizeof(Fresh)), Fresh, sizeof(Fresh));
    ::run(*this, Queue.front());
  }
}
