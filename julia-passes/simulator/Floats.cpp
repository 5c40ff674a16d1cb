//===- Floats.cpp - Floating-point instructions ---------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Where PTX leaves a choice, this takes one that IEEE 754 would not, so that
/// code that relies on the other shows. What is approximate is rounded toward
/// zero. A multiplication and an addition that name no rounding are fused. A
/// NaN loses its payload.
///
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include <cmath>

using namespace ptx;
using llvm::APFloat;
using llvm::RoundingMode;

static const llvm::fltSemantics &getSemantics(Type Ty) {
  return Ty.Kind == 'h'  ? APFloat::BFloat()
         : Ty.Bits == 16 ? APFloat::IEEEhalf()
         : Ty.Bits == 32 ? APFloat::IEEEsingle()
                         : APFloat::IEEEdouble();
}

static APFloat flush(APFloat Value, bool FlushesToZero) {
  return FlushesToZero && Value.isDenormal()
             ? APFloat::getZero(Value.getSemantics(), Value.isNegative())
             : Value;
}

static APFloat decode(uint64_t Bits, Type Ty, bool FlushesToZero = false) {
  return flush(APFloat(getSemantics(Ty), llvm::APInt(64, Bits).trunc(Ty.Bits)),
               FlushesToZero);
}

static uint64_t getBits(const APFloat &Value) {
  return Value.bitcastToAPInt().getZExtValue();
}

static APFloat convertTo(APFloat Value, Type Ty,
                         RoundingMode Mode = APFloat::rmNearestTiesToEven) {
  bool IsInexact = false;
  Value.convert(getSemantics(Ty), Mode, &IsInexact);
  return Value;
}

static double asDouble(const APFloat &Value) {
  return convertTo(Value, {'f', 64}).convertToDouble();
}

double ptx::toDouble(uint64_t Bits, Type Ty) {
  return asDouble(decode(Bits, Ty));
}

uint64_t ptx::fromDouble(double Value, Type Ty) {
  return getBits(convertTo(APFloat(Value), Ty));
}

uint64_t ptx::addFloats(uint64_t A, uint64_t B, Type Ty, bool FlushesToZero) {
  uint64_t Result = 0;
  for (unsigned Shift = 0; Shift != Ty.Bits * Ty.Lanes; Shift += Ty.Bits)
    Result |= getBits(flush(decode(A >> Shift, Ty, FlushesToZero) +
                                decode(B >> Shift, Ty, FlushesToZero),
                            FlushesToZero))
              << Shift;
  return Result;
}

static RoundingMode getRounding(const Instruction &I) {
  return I.has("rz") || I.has("rzi")   ? APFloat::rmTowardZero
         : I.has("rm") || I.has("rmi") ? APFloat::rmTowardNegative
         : I.has("rp") || I.has("rpi") ? APFloat::rmTowardPositive
                                       : APFloat::rmNearestTiesToEven;
}

/// Applies the modifiers of \p I that concern a result.
static uint64_t encode(APFloat Value, const Instruction &I, Type Ty,
                       bool FlushesToZero) {
  const llvm::fltSemantics &Format = Value.getSemantics();
  APFloat One(Format, 1);
  if (I.has("sat") && Value > One)
    Value = One;
  if ((I.has("sat") && Value.isNaN()) ||
      ((I.has("sat") || I.has("relu")) && Value.isNegative() && !Value.isNaN()))
    return 0;
  if (Value.isNaN() && Ty.Bits != 64)
    return llvm::maskTrailingOnes<uint64_t>(Ty.Bits - 1);
  return getBits(flush(Value, FlushesToZero));
}

namespace {
/// One lane of the operands.
struct Inputs {
  const Thread &T;
  const Instruction &I;
  Type Ty;
  unsigned Shift;
  RoundingMode Mode;
  llvm::SmallVector<APFloat, 3> Values;
};
} // namespace

template <APFloat (*Compute)(Inputs &)>
static void forLanes(Thread &T, const Instruction &I) {
  Type Ty = I.Types.front();
  bool FlushesToZero = I.has("ftz");
  bool IsApproximate = I.has("approx") || I.has("full");
  // rcp and rsqrt have a form that knows only the upper half of a double.
  uint64_t Known =
      IsApproximate && FlushesToZero && Ty.Bits == 64 ? ~0ULL << 32 : ~0ULL;
  uint64_t Result = 0;
  for (unsigned Shift = 0; Shift != Ty.Bits * Ty.Lanes; Shift += Ty.Bits) {
    auto Round = [&](RoundingMode Mode) {
      Inputs X = {T, I, Ty, Shift, Mode, {}};
      for (const Operand &Op : llvm::drop_begin(I.Operands))
        X.Values.push_back(
            decode((T.read(Op) & Known) >> Shift, Ty, FlushesToZero));
      return Compute(X);
    };
    APFloat Value = Round(getRounding(I));
    // NVIDIA's own integer division needs the nearest reciprocal of a float.
    if (IsApproximate && Value.isNormal() && (I.Name != "rcp" || Ty.Bits != 32))
      Value = Round(APFloat::rmTowardZero);
    Result |= encode(Value, I, Ty, FlushesToZero) << Shift;
  }
  T.write(Result & Known, Ty);
}

template <APFloat::opStatus (APFloat::*Operation)(const APFloat &,
                                                  RoundingMode)>
static APFloat binary(Inputs &X) {
  (X.Values[0].*Operation)(X.Values[1], X.Mode);
  return X.Values[0];
}

static bool mayFuse(const Instruction &I) {
  return llvm::all_of(I.Modifiers,
                      [](llvm::StringRef Name) { return Name == "ftz"; });
}

static void multiply(Thread &T, const Instruction &I) {
  Thread::Factors Values = {T.read(T.operand(1)), T.read(T.operand(2))};
  forLanes<binary<&APFloat::multiply>>(T, I);
  if (mayFuse(I))
    T.setFactors(T.operand(0), Values);
}

static APFloat addOrSubtract(Inputs &X) {
  bool Subtracts = X.I.Name == "sub";
  for (unsigned N = 0; N != 2 && mayFuse(X.I); ++N) {
    std::optional<Thread::Factors> Product =
        X.T.getFactors(X.I.Operands[N + 1]);
    if (!Product)
      continue;
    auto Factor = [&](uint64_t Bits) {
      return decode(Bits >> X.Shift, X.Ty, X.I.has("ftz"));
    };
    X.Values[N] = Factor(Product->first);
    if (Subtracts)
      X.Values[1].changeSign();
    X.Values[N].fusedMultiplyAdd(Factor(Product->second), X.Values[1 - N],
                                 X.Mode);
    return X.Values[N];
  }
  return Subtracts ? binary<&APFloat::subtract>(X) : binary<&APFloat::add>(X);
}

static APFloat fuse(Inputs &X) {
  X.Values[0].fusedMultiplyAdd(X.Values[1], X.Values[2], X.Mode);
  return X.Values[0];
}

static APFloat reciprocal(Inputs &X) {
  APFloat Result(getSemantics(X.Ty), 1);
  Result.divide(X.Values[0], X.Mode);
  return Result;
}

static APFloat squareRoot(Inputs &X) {
  const APFloat &Square = X.Values[0];
  APFloat Root = convertTo(APFloat(std::sqrt(asDouble(Square))), X.Ty);
  if (X.Mode == APFloat::rmNearestTiesToEven || !Root.isFiniteNonZero())
    return Root;
  // Four times the precision holds the exact square.
  bool IsInexact = false;
  APFloat Wide = Root, Wanted = Square;
  Wide.convert(APFloat::IEEEquad(), X.Mode, &IsInexact);
  Wanted.convert(APFloat::IEEEquad(), X.Mode, &IsInexact);
  bool RoundsUp = X.Mode == APFloat::rmTowardPositive;
  if (RoundsUp ? Wide * Wide < Wanted : Wide * Wide > Wanted)
    Root.next(/*nextDown=*/!RoundsUp);
  return Root;
}

static APFloat approximate(Inputs &X) {
  double A = asDouble(X.Values[0]);
  llvm::StringRef Name = X.I.Name;
  return convertTo(APFloat(Name == "sin"    ? std::sin(A)
                           : Name == "cos"  ? std::cos(A)
                           : Name == "lg2"  ? std::log2(A)
                           : Name == "ex2"  ? std::exp2(A)
                           : Name == "tanh" ? std::tanh(A)
                                            : 1 / std::sqrt(A)),
                   X.Ty, X.Mode);
}

static APFloat choose(Inputs &X) {
  APFloat Result = X.Values[0];
  for (const APFloat &Next : llvm::drop_begin(X.Values)) {
    if (!X.I.has("NaN") && (Result.isNaN() || Next.isNaN()))
      Result = Result.isNaN() ? Next : Result;
    else
      Result =
          X.I.Name == "min" ? minimum(Result, Next) : maximum(Result, Next);
  }
  return Result;
}

static void changeSign(Thread &T, const Instruction &I) {
  Type Ty = I.Types.front();
  uint64_t Result = 0;
  for (unsigned Shift = 0; Shift != Ty.Bits * Ty.Lanes; Shift += Ty.Bits) {
    auto Read = [&](unsigned N) {
      return decode(T.read(N, Ty) >> Shift, Ty, I.has("ftz"));
    };
    APFloat Value = I.Name == "neg"   ? neg(Read(1))
                    : I.Name == "abs" ? abs(Read(1))
                                      : APFloat::copySign(Read(2), Read(1));
    // abs.f64 passes a NaN on. The other NaNs of abs and neg are unspecified.
    if (Value.isNaN() && I.Name == "abs" && Ty.Bits == 64)
      Value = Read(1);
    else if (Value.isNaN() && I.Name != "copysign")
      Value = APFloat::getNaN(getSemantics(Ty), !Value.isNegative(), ~0ULL);
    Result |= getBits(Value) << Shift;
  }
  T.write(Result, Ty);
}

static bool holds(llvm::StringRef Relation, APFloat::cmpResult Order) {
  if (Order == APFloat::cmpUnordered)
    return Relation == "nan" || Relation.ends_with("u");
  Relation.consume_back("u");
  return Relation == "num" ||
         (Order == APFloat::cmpEqual
              ? llvm::is_contained({"eq", "le", "ge"}, Relation)
          : Order == APFloat::cmpLessThan
              ? llvm::is_contained({"ne", "lt", "le"}, Relation)
              : llvm::is_contained({"ne", "gt", "ge"}, Relation));
}

static void compare(Thread &T, const Instruction &I) {
  Type Ty = I.Types.back();
  if (!Ty.isFloat() || (Ty.Lanes != 1 && I.Operands[0].Items.size() != 2))
    return T.fail(IllegalInstruction, "unknown with these types");
  auto Compare = [&](unsigned Shift) {
    auto Read = [&](unsigned N) {
      return decode(T.read(N, Ty) >> Shift, Ty, I.has("ftz"));
    };
    return holds(I.Modifiers.front(), Read(1).compare(Read(2)));
  };
  if (Ty.Lanes == 1)
    return writeComparison(T, I, Compare(0));
  for (auto [Lane, To] : llvm::enumerate(I.Operands[0].Items))
    T.write(To, Compare(Lane * Ty.Bits));
}

static void test(Thread &T, const Instruction &I) {
  APFloat A = decode(T.read(T.operand(1)), I.Types.front());
  T.write(T.operand(0), I.has("finite")       ? A.isFinite()
                        : I.has("infinite")   ? A.isInfinity()
                        : I.has("number")     ? !A.isNaN()
                        : I.has("notanumber") ? A.isNaN()
                        : I.has("subnormal")  ? A.isDenormal()
                                              : A.isNormal() || A.isZero());
}

static uint64_t convertOne(const Instruction &I, uint64_t Bits) {
  Type To = I.Types.front(), From = I.Types.back();
  RoundingMode Mode = getRounding(I);
  auto Flushes = [&](Type Ty) { return I.has("ftz") && Ty.Bits == 32; };
  if (!From.isFloat()) {
    APFloat Value(getSemantics(To));
    Value.convertFromAPInt(llvm::APInt(64, Bits), From.isSigned(), Mode);
    return encode(Value, I, To, false);
  }
  APFloat Value = decode(Bits, From, Flushes(From));
  if (!To.isFloat()) {
    if (Value.isNaN())
      return From.Bits == 64 || To.Bits == 64 ? uint64_t(1) << (To.Bits - 1)
                                              : 0;
    // This saturates, as the instruction does.
    llvm::APSInt Integer(To.Bits, !To.isSigned());
    bool IsExact = false;
    Value.convertToInteger(Integer, Mode, &IsExact);
    return Integer.getZExtValue();
  }
  if (I.has("rni") || I.has("rzi") || I.has("rmi") || I.has("rpi"))
    Value.roundToIntegral(Mode);
  return encode(convertTo(Value, To, Mode), I, To, Flushes(To));
}

static void convert(Thread &T, const Instruction &I) {
  Type To = I.Types.front(), From = I.Types.back();
  uint64_t Result = convertOne(I, T.read(1, From));
  if (To.Lanes == 2)
    Result = Result << To.Bits | convertOne(I, T.read(2, From));
  T.write(Result, To);
}

#define ROUNDING "rn rz rm rp ftz "

llvm::ArrayRef<Semantics> ptx::getFloatInstructions() {
  static constexpr llvm::StringLiteral Relations =
      "eq ne lt le gt ge equ neu ltu leu gtu geu num nan and or xor ftz";
  static const Semantics Table[] = {
      {"add", ROUNDING "sat", forLanes<addOrSubtract>},
      {"sub", ROUNDING "sat", forLanes<addOrSubtract>},
      {"mul", ROUNDING "sat", multiply},
      {"div", ROUNDING "approx full", forLanes<binary<&APFloat::divide>>},
      {"fma", ROUNDING "sat relu", forLanes<fuse>},
      {"mad", ROUNDING "sat", forLanes<fuse>},
      {"rcp", ROUNDING "approx", forLanes<reciprocal>},
      {"sqrt", ROUNDING "approx", forLanes<squareRoot>},
      {"rsqrt", "approx ftz", forLanes<approximate>},
      {"sin", "approx ftz", forLanes<approximate>},
      {"cos", "approx ftz", forLanes<approximate>},
      {"lg2", "approx ftz", forLanes<approximate>},
      {"ex2", "approx ftz", forLanes<approximate>},
      {"tanh", "approx", forLanes<approximate>},
      {"min", "ftz NaN", forLanes<choose>},
      {"max", "ftz NaN", forLanes<choose>},
      {"neg", "ftz", changeSign},
      {"abs", "ftz", changeSign},
      {"copysign", "", changeSign},
      {"testp", "finite infinite number notanumber normal subnormal", test},
      {"setp", Relations, compare},
      {"set", Relations, compare},
      {"cvt", ROUNDING "rni rzi rmi rpi sat relu", convert},
  };
  return Table;
}
