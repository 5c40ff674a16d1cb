//===- Control.cpp - Branches, calls, barriers and warp instructions ------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

using namespace ptx;

static constexpr Type U32 = {'u', 32};

static void branchIndexed(Thread &T, const Instruction &) {
  uint64_t Index = T.read(0, U32);
  const std::vector<Operand> &Targets = T.operand(1).Items;
  if (Index >= Targets.size())
    return T.fail(IllegalInstruction, "there is no such target");
  T.jump(T.read(Targets[Index]));
}

static void call(Thread &T, const Instruction &) {
  uint64_t Address = T.read(T.operand(T.operand(0).Kind == Operand::List));
  for (const auto &Entry : T.B.L.M->Functions)
    if (reinterpret_cast<uint64_t>(&Entry.second) == Address &&
        !Entry.second.IsKernel)
      return T.call(Entry.second);
  T.fail(IllegalAddress, "there is no function at that address");
}

static void barrier(Thread &T, const Instruction &I) {
  if (I.has("warp"))
    return T.joinWarp(T.read(0, U32), [](const Warp &) {});
  bool Reduces = I.has("red");
  if (I.Operands.size() != (Reduces ? 3 : 1))
    return T.fail(IllegalInstruction, "unknown: a barrier for some threads");
  T.State = Thread::AtBarrier;
  T.Mask = T.read(Reduces, U32);
}

static auto present(const Warp &Lanes) {
  return llvm::make_filter_range(Lanes, [](Thread *T) { return T; });
}

/// The lanes for which \p Holds is true.
static uint32_t ballot(const Warp &Lanes,
                       llvm::function_ref<bool(Thread &)> Holds) {
  uint32_t Mask = 0;
  for (Thread *T : present(Lanes))
    Mask |= uint32_t(Holds(*T)) << T->getLane();
  return Mask;
}

static uint32_t getMask(const Warp &Lanes) {
  return ballot(Lanes, [](Thread &) { return true; });
}

/// Operand 1 of each lane. A lane that is not there has garbage.
static std::array<uint64_t, WarpSize> gather(const Warp &Lanes) {
  std::array<uint64_t, WarpSize> Values;
  Values.fill(GarbageWord);
  for (Thread *T : present(Lanes))
    Values[T->getLane()] = T->read(1, T->Current->Types.back());
  return Values;
}

/// Writes `d` or `d|p`.
static void writePair(Thread &T, uint64_t Value, bool Predicate) {
  const Operand &Result = T.operand(0);
  if (Result.Kind != Operand::List)
    return T.write(Result, Value);
  T.write(Result.Items.front(), Value);
  T.write(Result.Items.back(), Predicate);
}

static void shuffle(const Warp &Lanes) {
  std::array<uint64_t, WarpSize> Values = gather(Lanes);
  for (Thread *T : present(Lanes)) {
    const Instruction &I = *T->Current;
    auto Field = [&](unsigned N, unsigned Shift) {
      return static_cast<int>(T->read(N, U32) >> Shift & 31);
    };
    int Own = static_cast<int>(T->getLane());
    int Distance = Field(2, 0), Segment = Field(3, 8);
    int Limit = (Own & Segment) | (Field(3, 0) & ~Segment);
    int From = I.has("up")     ? Own - Distance
               : I.has("down") ? Own + Distance
               : I.has("bfly") ? Own ^ Distance
                               : (Own & Segment) | (Distance & ~Segment);
    bool IsValid = I.has("up") ? From >= Limit : From <= Limit;
    writePair(*T, Values[IsValid ? From : Own], IsValid);
  }
}

static void vote(const Warp &Lanes) {
  uint32_t All = getMask(Lanes);
  uint32_t Yes = ballot(Lanes, [](Thread &T) { return T.read(1, {'p', 1}); });
  for (Thread *T : present(Lanes)) {
    const Instruction &I = *T->Current;
    T->write(T->operand(0), I.has("ballot") ? Yes
                            : I.has("any")  ? Yes != 0
                            : I.has("all")  ? Yes == All
                                            : Yes == All || Yes == 0);
  }
}

static void match(const Warp &Lanes) {
  std::array<uint64_t, WarpSize> Values = gather(Lanes);
  for (Thread *T : present(Lanes)) {
    uint32_t Same = ballot(Lanes, [&](Thread &Other) {
      return Values[Other.getLane()] == Values[T->getLane()];
    });
    bool AllSame = Same == getMask(Lanes);
    writePair(*T, T->Current->has("any") || AllSame ? Same : 0, AllSame);
  }
}

static void activeMask(Thread &T, const Instruction &) {
  T.State = Thread::Converging;
  T.Pending = [](const Warp &Lanes) {
    for (Thread *Lane : present(Lanes))
      Lane->write(getMask(Lanes), U32);
  };
}

/// The last operand of such an instruction is the mask.
template <Collective Action>
static void inWarp(Thread &T, const Instruction &I) {
  if (!I.has("sync"))
    return T.fail(IllegalInstruction, "unknown without .sync");
  T.joinWarp(T.read(I.Operands.size() - 1, U32), Action);
}

static void nothing(Thread &, const Instruction &) {}

llvm::ArrayRef<Semantics> ptx::getControlInstructions() {
  using I = const Instruction &;
  static constexpr llvm::StringLiteral Barrier =
      "cta sync aligned warp red and or popc";
  static const Semantics Table[] = {
      {"bra", "uni", [](Thread &T, I) { T.jump(T.read(T.operand(0))); }},
      {"brx", "idx uni", branchIndexed},
      {"call", "uni", call},
      {"ret", "uni", [](Thread &T, I) { T.leave(); }},
      {"exit", "", [](Thread &T, I) { T.State = Thread::Exited; }},
      {"trap", "", [](Thread &T, I) { T.fail(LaunchFailed, "a trap"); }},
      {"bar", Barrier, barrier},
      {"barrier", Barrier, barrier},
      {"shfl", "sync up down bfly idx", inWarp<shuffle>},
      {"vote", "sync all any uni ballot", inWarp<vote>},
      {"match", "sync all any", inWarp<match>},
      {"activemask", "", activeMask},
      // Every access is seen by all at once.
      {"membar", "cta gl sys", nothing},
      {"fence", "sc acq_rel acquire release cta cluster gpu sys", nothing},
      {"griddepcontrol", "wait launch_dependents", nothing},
      {"nanosleep", "", nothing},
  };
  return Table;
}
