//===- Integers.cpp - Integer and bit instructions ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "llvm/ADT/APInt.h"

using namespace ptx;
using llvm::maskTrailingOnes;

static constexpr Type U32 = {'u', 32};

namespace {
/// One lane of the operands, extended to 64 bits.
struct Inputs {
  Thread &T;
  const Instruction &I;
  Type Ty;
  uint64_t A, B;

  bool isLess() const {
    return Ty.isSigned() ? int64_t(A) < int64_t(B) : A < B;
  }
  llvm::APInt widen(uint64_t Value) const {
    return llvm::APInt(128, Value, Ty.isSigned());
  }
};
} // namespace

template <uint64_t (*Compute)(const Inputs &)>
static void forLanes(Thread &T, const Instruction &I) {
  Type Whole = I.Types.front(), Ty = {Whole.Kind, Whole.Bits};
  uint64_t A = T.read(1, Whole);
  uint64_t B = I.Operands.size() > 2 ? T.read(2, Whole) : 0;
  uint64_t Result = 0;
  for (unsigned Shift = 0; Shift != Ty.Bits * Whole.Lanes; Shift += Ty.Bits)
    Result |=
        (Compute({T, I, Ty, Ty.extend(A >> Shift), Ty.extend(B >> Shift)}) &
         maskTrailingOnes<uint64_t>(Ty.Bits))
        << Shift;
  T.write(Result, Whole);
}

/// Adds or subtracts, with the carry flag if \p I reads or writes it.
static uint64_t addWithCarry(Thread &T, const Instruction &I, unsigned Bits,
                             uint64_t A, uint64_t B, bool Subtracts) {
  // A GPU adds the complement, so its flag is the opposite of a borrow.
  // NVIDIA's own division relies on that, by mixing the two operations.
  uint64_t Mask = maskTrailingOnes<uint64_t>(Bits);
  A &= Mask;
  B = (Subtracts ? ~B : B) & Mask;
  bool In = I.Name.ends_with("c") ? T.Carry : Subtracts;
  uint64_t Result = (A + B + In) & Mask;
  if (I.has("cc"))
    T.Carry = Result < A || (In && Result == A);
  return Result;
}

static uint64_t add(const Inputs &X) {
  return addWithCarry(X.T, X.I, X.Ty.Bits, X.A, X.B,
                      X.I.Name.starts_with("sub"));
}

static void multiply(Thread &T, const Instruction &I) {
  Type Ty = I.Types.front(), Result = Ty;
  Type Factor = {Ty.Kind, I.Name.ends_with("24") ? 24 : Ty.Bits};
  auto Read = [&](unsigned N) {
    return llvm::APInt(128, T.read(N, Factor), Ty.isSigned());
  };
  unsigned Shift = !I.has("hi") ? 0 : Factor.Bits == 24 ? 16 : Ty.Bits;
  uint64_t Product = (Read(1) * Read(2)).extractBitsAsZExtValue(64, Shift);
  Result.Bits *= I.has("wide") ? 2 : 1;
  if (I.Name.starts_with("mad"))
    Product =
        addWithCarry(T, I, Result.Bits, Product, T.read(3, Result), false);
  T.write(Product, Result);
}

/// A division by zero gives an unspecified value, and no fault.
static uint64_t divide(const Inputs &X) {
  if (!X.B)
    return GarbageWord;
  llvm::APInt A = X.widen(X.A), B = X.widen(X.B);
  return (X.I.Name == "div" ? A.sdiv(B) : A.srem(B)).trunc(64).getZExtValue();
}

static uint64_t choose(const Inputs &X) {
  uint64_t Result = X.isLess() == (X.I.Name == "min") ? X.A : X.B;
  return X.I.has("relu") && int64_t(Result) < 0 ? 0 : Result;
}

/// The amount has 32 bits whatever the type is, and is not masked.
static uint64_t shift(const Inputs &X) {
  uint64_t Amount = X.T.read(2, U32);
  llvm::APInt A = X.widen(X.A);
  Amount = std::min<uint64_t>(Amount, X.Ty.Bits);
  return (X.I.Name == "shl" ? A.shl(Amount) : A.ashr(Amount))
      .trunc(64)
      .getZExtValue();
}

static uint64_t funnelShift(const Inputs &X) {
  uint64_t Amount = X.T.read(3, U32), Both = X.B << 32 | X.A;
  Amount = X.I.has("clamp") ? std::min<uint64_t>(Amount, 32) : Amount & 31;
  return X.I.has("l") ? Both << Amount >> 32 : Both >> Amount;
}

static uint64_t extractBits(const Inputs &X) {
  uint64_t Start = X.T.read(2, U32) & 255, Length = X.T.read(3, U32) & 255;
  if (!Length)
    return 0;
  Type Field = {X.Ty.Kind, unsigned(std::min<uint64_t>(Length, 64))};
  return Field.extend(X.widen(X.A)
                          .ashr(std::min<uint64_t>(Start, 64))
                          .trunc(64)
                          .getZExtValue());
}

static uint64_t insertBits(const Inputs &X) {
  uint64_t Start = X.T.read(3, U32) & 255, Length = X.T.read(4, U32) & 255;
  if (Start >= X.Ty.Bits)
    return X.B;
  uint64_t Mask = maskTrailingOnes<uint64_t>(std::min<uint64_t>(Length, 64))
                  << Start;
  return (X.B & ~Mask) | (X.A << Start & Mask);
}

static uint64_t findBit(const Inputs &X) {
  uint64_t A = X.Ty.isSigned() && int64_t(X.A) < 0 ? ~X.A : X.A;
  if (!A)
    return 0xFFFFFFFF;
  return X.I.has("shiftamt") ? X.Ty.Bits - 1 - llvm::Log2_64(A)
                             : llvm::Log2_64(A);
}

/// The position of the set bit that is so many set bits away from a position.
static uint64_t findNthBit(const Inputs &X) {
  auto Count = static_cast<int32_t>(X.T.read(3, U32));
  if (Count == 0)
    return X.B < 32 && (X.A >> X.B & 1) ? X.B : 0xFFFFFFFF;
  int Step = Count > 0 ? 1 : -1;
  for (uint64_t Position = X.B; Position < 32; Position += Step) {
    Count -= X.A >> Position & 1 ? Step : 0;
    if (Count == 0)
      return Position;
  }
  return 0xFFFFFFFF;
}

static uint64_t permute(const Inputs &X) {
  uint64_t Both = X.B << 32 | X.A, Selectors = X.T.read(3, U32), Result = 0;
  for (unsigned N = 0; N != 4; ++N, Selectors >>= 4) {
    uint64_t Byte = Both >> (Selectors & 7) * 8 & 255;
    Result |= (Selectors & 8 ? (Byte >> 7) * 255 : Byte) << N * 8;
  }
  return Result;
}

static uint64_t lookUp(const Inputs &X) {
  uint64_t C = X.T.read(3, U32), Table = X.T.read(4, U32), Result = 0;
  for (unsigned Row = 0; Row != 8; ++Row)
    if (Table >> Row & 1)
      Result |=
          (Row & 4 ? X.A : ~X.A) & (Row & 2 ? X.B : ~X.B) & (Row & 1 ? C : ~C);
  return Result;
}

static void dotProduct(Thread &T, const Instruction &I) {
  Type Left = {I.Types.front().Kind, 8}, Right = {I.Types.back().Kind, 8};
  uint64_t Sum = T.read(3, U32);
  for (unsigned Shift = 0; Shift != 32; Shift += 8)
    Sum += Left.extend(T.read(1, U32) >> Shift) *
           Right.extend(T.read(2, U32) >> Shift);
  T.write(Sum, U32);
}

static void convert(Thread &T, const Instruction &I) {
  Type To = I.Types.front(), From = I.Types.back();
  llvm::APInt Value(128, T.read(1, From), From.isSigned());
  if (I.has("sat") && To.isSigned())
    Value = Value.truncSSat(To.Bits);
  else if (I.has("sat"))
    Value = Value.isNegative() ? llvm::APInt(64, 0) : Value.truncUSat(To.Bits);
  T.write(Value.zextOrTrunc(64).getZExtValue(), To);
}

void ptx::writeComparison(Thread &T, const Instruction &I, bool Result) {
  auto Combine = [&](bool Own) -> bool {
    if (I.Operands.size() < 4)
      return Own;
    bool Other = T.read(T.operand(3)) & 1;
    return I.has("and") ? Own & Other : I.has("or") ? Own | Other : Own ^ Other;
  };
  const Operand &To = T.operand(0);
  bool First = Combine(Result), Second = Combine(!Result);
  if (Type Ty = I.Types.front(); I.Name == "set")
    return T.write(!First ? 0 : Ty.isFloat() ? fromDouble(1, Ty) : -1, Ty);
  if (To.Kind != Operand::List)
    return T.write(To, First);
  T.write(To.Items.front(), First);
  T.write(To.Items.back(), Second);
}

static void compare(Thread &T, const Instruction &I) {
  Type Ty = I.Types.back();
  Inputs X = {T, I, Ty, T.read(1, Ty), T.read(2, Ty)};
  llvm::StringRef Relation = I.Modifiers.front();
  writeComparison(
      T, I,
      X.A == X.B ? llvm::is_contained({"eq", "le", "ls", "ge", "hs"}, Relation)
      : X.isLess()
          ? llvm::is_contained({"ne", "lt", "lo", "le", "ls"}, Relation)
          : llvm::is_contained({"ne", "gt", "hi", "ge", "hs"}, Relation));
}

#define LANES(Expression)                                                      \
  [](Thread &T, const Instruction &I) {                                        \
    struct Local {                                                             \
      static uint64_t compute(const Inputs &X) { return (Expression); }        \
    };                                                                         \
    forLanes<Local::compute>(T, I);                                            \
  }

llvm::ArrayRef<Semantics> ptx::getIntegerInstructions() {
  static constexpr llvm::StringLiteral Relations =
      "eq ne lt le gt ge lo ls hi hs and or xor";
  static const Semantics Table[] = {
      {"add", "cc", forLanes<add>},
      {"addc", "cc", forLanes<add>},
      {"sub", "cc", forLanes<add>},
      {"subc", "cc", forLanes<add>},
      {"mul", "lo hi wide", multiply},
      {"mul24", "lo hi", multiply},
      {"mad", "lo hi wide cc", multiply},
      {"madc", "lo hi cc", multiply},
      {"div", "", forLanes<divide>},
      {"rem", "", forLanes<divide>},
      {"min", "relu", forLanes<choose>},
      {"max", "relu", forLanes<choose>},
      {"abs", "", LANES(int64_t(X.A) < 0 ? -X.A : X.A)},
      {"neg", "", LANES(-X.A)},
      {"sad", "",
       LANES((X.isLess() ? X.B - X.A : X.A - X.B) + X.T.read(3, X.Ty))},
      {"and", "", LANES(X.A & X.B)},
      {"or", "", LANES(X.A | X.B)},
      {"xor", "", LANES(X.A ^ X.B)},
      {"not", "", LANES(~X.A)},
      {"popc", "", LANES(llvm::popcount(X.A))},
      {"clz", "", LANES(llvm::countl_zero(X.A) - (64 - X.Ty.Bits))},
      {"brev", "", LANES(llvm::reverseBits(X.A) >> (64 - X.Ty.Bits))},
      {"bfind", "shiftamt", forLanes<findBit>},
      {"fns", "", forLanes<findNthBit>},
      {"shl", "", forLanes<shift>},
      {"shr", "", forLanes<shift>},
      {"shf", "l r clamp wrap", forLanes<funnelShift>},
      {"bfe", "", forLanes<extractBits>},
      {"bfi", "", forLanes<insertBits>},
      {"prmt", "", forLanes<permute>},
      {"lop3", "", forLanes<lookUp>},
      {"dp4a", "", dotProduct},
      {"cvt", "sat", convert},
      {"setp", Relations, compare},
      {"set", Relations, compare},
  };
  return Table;
}
