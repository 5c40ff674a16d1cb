//===- Accesses.cpp - Moves, loads, stores and atomics --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include <cstring>

using namespace ptx;

static constexpr Type U64 = {'u', 64};

Space ptx::getSpace(const Instruction &I) {
  static constexpr std::pair<llvm::StringLiteral, Space> Names[] = {
      {"global", Space::Global}, {"shared", Space::Shared},
      {"param", Space::Param},   {"local", Space::Local},
      {"const", Space::Const},   {"shared::cta", Space::Shared}};
  for (llvm::StringRef Modifier : I.Modifiers)
    for (auto [Name, In] : Names)
      if (Modifier == Name)
        return In;
  return Space::Generic;
}

static uint64_t getWindow(Space In) {
  if (In == Space::Shared)
    return SharedWindow;
  return In == Space::Local || In == Space::Param ? LocalWindow : 0;
}

static llvm::ArrayRef<Operand> getItems(const Operand &Op) {
  return Op.Kind == Operand::List ? llvm::ArrayRef(Op.Items)
                                  : llvm::ArrayRef(Op);
}

static void move(Thread &T, const Instruction &I) {
  Type Ty = I.Types.front();
  llvm::ArrayRef<Operand> From = getItems(T.operand(1));
  llvm::ArrayRef<Operand> To = getItems(T.operand(0));
  Type Part = {'b', unsigned(Ty.Bits * Ty.Lanes / From.size())};
  uint64_t Whole = 0;
  for (auto [N, Op] : llvm::enumerate(From))
    Whole |= Part.extend(T.read(Op)) << (N * Part.Bits);
  Part.Bits = Ty.Bits * Ty.Lanes / To.size();
  for (auto [N, Op] : llvm::enumerate(To))
    T.write(Op, Part.extend(Whole >> (N * Part.Bits)));
}

static char *access(Thread &T, const Instruction &I, const Operand &Address,
                    uint64_t Size) {
  Space In = getSpace(I);
  if (Address.Kind == Operand::Frame && Size > Address.Size) {
    T.fail(IllegalAddress, "the access goes beyond " + Address.Name);
    return nullptr;
  }
  // A variable's name stands for its generic address too.
  if (In == Space::Generic)
    In = Address.In;
  // ptxas places a parameter in registers, or splits the access.
  bool IsNamedParameter = In == Space::Param && Address.Kind == Operand::Frame;
  return T.access(In, T.read(Address), Size, IsNamedParameter ? 1 : Size);
}

static void load(Thread &T, const Instruction &I) {
  Type Ty = I.Types.front();
  llvm::ArrayRef<Operand> To = getItems(T.operand(0));
  const char *Bytes = access(T, I, T.operand(1), To.size() * Ty.getBytes());
  for (size_t N = 0; Bytes && N != To.size(); ++N) {
    uint64_t Value = 0;
    std::memcpy(&Value, Bytes + N * Ty.getBytes(), Ty.getBytes());
    T.write(To[N], Ty.extend(Value));
  }
}

static void store(Thread &T, const Instruction &I) {
  unsigned Size = I.Types.front().getBytes();
  llvm::ArrayRef<Operand> From = getItems(T.operand(1));
  char *Bytes = access(T, I, T.operand(0), From.size() * Size);
  for (size_t N = 0; Bytes && N != From.size(); ++N) {
    uint64_t Value = T.read(From[N]);
    std::memcpy(Bytes + N * Size, &Value, Size);
  }
}

static uint64_t combine(const Instruction &I, uint64_t Old, uint64_t Value) {
  Type Ty = I.Types.front();
  if (Ty.isFloat())
    return addFloats(Old, Value, Ty, Ty.Bits == 32);
  bool IsLess = Ty.isSigned() ? int64_t(Old) < int64_t(Value) : Old < Value;
  if (I.has("min") || I.has("max"))
    return IsLess == I.has("min") ? Old : Value;
  if (I.has("inc"))
    return IsLess ? Old + 1 : 0;
  if (I.has("dec"))
    return Old == 0 || Old > Value ? Value : Old - 1;
  return I.has("add")   ? Old + Value
         : I.has("and") ? Old & Value
         : I.has("or")  ? Old | Value
         : I.has("xor") ? Old ^ Value
                        : Value;
}

static void atomic(Thread &T, const Instruction &I) {
  Type Ty = I.Types.front();
  unsigned First = I.Name == "atom";
  const Operand &Address = T.operand(First);
  if (getSpace(I) == Space::Generic &&
      (T.read(Address) & -WindowSize) == LocalWindow)
    return T.fail(InvalidAddressSpace, "an atomic operation on the stack");
  char *Bytes = access(T, I, Address, Ty.getBytes());
  if (!Bytes)
    return;
  uint64_t Old = 0;
  std::memcpy(&Old, Bytes, Ty.getBytes());
  Old = Ty.extend(Old);
  uint64_t New = T.read(First + 1, Ty);
  if (I.has("cas"))
    New = Old == New ? T.read(First + 2, Ty) : Old;
  else
    New = combine(I, Old, New);
  std::memcpy(Bytes, &New, Ty.getBytes());
  if (First)
    T.write(Old, Ty);
}

/// The copy is complete at once, so there is nothing to wait for.
static void copyToShared(Thread &T, const Instruction &I) {
  if (!I.has("shared"))
    return;
  if (I.Operands.size() != 3)
    return T.fail(IllegalInstruction, "unknown: a partial copy");
  uint64_t Size = T.read(2, U64);
  char *To = T.access(Space::Shared, T.read(0, U64), Size, Size);
  const char *From = T.access(Space::Global, T.read(1, U64), Size, Size);
  if (To && From)
    std::memcpy(To, From, Size);
}

static void convertAddress(Thread &T, const Instruction &I) {
  uint64_t Window = getWindow(getSpace(I));
  T.write(T.read(1, U64) + (I.has("to") ? -Window : Window), I.Types.front());
}

static void testSpace(Thread &T, const Instruction &I) {
  uint64_t Window = T.read(1, U64) & -WindowSize;
  if (Window != SharedWindow && Window != LocalWindow)
    Window = 0;
  T.write(T.operand(0), Window == getWindow(getSpace(I)));
}

static void select(Thread &T, const Instruction &I) {
  Type Ty = I.Types.front();
  T.write(T.read(T.read(T.operand(3)) & 1 ? 1 : 2, Ty), Ty);
}

#define ORDERINGS                                                              \
  "weak volatile relaxed acquire release acq_rel cta cluster gpu sys "
#define SPACES "global shared shared::cta "

llvm::ArrayRef<Semantics> ptx::getMemoryInstructions() {
  static constexpr llvm::StringLiteral Atomic =
      ORDERINGS SPACES "noftz add inc dec min max and or xor exch cas";
  static const Semantics Table[] = {
      {"mov", "", move},
      {"selp", "", select},
      {"ld", ORDERINGS SPACES "local param const nc ca cg cs lu cv v2 v4 v8",
       load},
      {"ldu", "global v2 v4", load},
      {"st", ORDERINGS SPACES "local param wb cg cs wt v2 v4 v8", store},
      {"atom", Atomic, atomic},
      {"red", Atomic, atomic},
      {"cp", "async ca cg shared global commit_group wait_group wait_all",
       copyToShared},
      {"cvta", SPACES "to local param const", convertAddress},
      {"isspacep", SPACES "local", testSpace},
  };
  return Table;
}
