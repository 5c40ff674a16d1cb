//===- Matrices.cpp - The wmma instructions -------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// PTX does not say which lane holds which element of a matrix. Here the
/// registers of the lanes, one after the other, hold it row by row, as often as
/// it fits.
///
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include <cstring>

using namespace ptx;

namespace {
struct Matrix {
  unsigned Rows, Columns;
  Type Element;
  std::vector<uint64_t> Bits = std::vector<uint64_t>(size_t(Rows) * Columns);

  uint64_t &at(unsigned Row, unsigned Column) {
    return Bits[size_t(Row) * Columns + Column];
  }
  double get(unsigned Row, unsigned Column) {
    uint64_t Value = at(Row, Column);
    return Element.isFloat() ? toDouble(Value, Element)
                             : double(int64_t(Element.extend(Value)));
  }
};
} // namespace

/// The matrix 'a', 'b', or another for the accumulator, of the shape of \p I.
static Matrix makeMatrix(const Instruction &I, char Which, Type Element) {
  unsigned M = I.has("m8n32k16") ? 8 : I.has("m32n8k16") ? 32 : 16;
  unsigned N = 256 / M, K = 16;
  return {Which == 'b' ? K : M, Which == 'a' ? K : N, Element};
}

static void readFragments(const Warp &Lanes, unsigned N, Matrix &To) {
  size_t Next = 0;
  for (Thread *T : Lanes)
    for (const Operand &Register : T->operand(N).Items)
      for (unsigned Shift = 0; Shift != 32; Shift += To.Element.Bits)
        To.Bits[Next++ % To.Bits.size()] = T->read(Register) >> Shift;
}

static void writeFragments(const Warp &Lanes, const Matrix &From) {
  Type Plain = {'b', From.Element.Bits};
  size_t Next = 0;
  for (Thread *T : Lanes) {
    for (const Operand &Register : T->operand(0).Items) {
      uint64_t Packed = 0;
      for (unsigned Shift = 0; Shift != 32; Shift += Plain.Bits)
        Packed |= Plain.extend(From.Bits[Next++ % From.Bits.size()]) << Shift;
      T->write(Register, Packed);
    }
  }
}

static void transfer(const Warp &Lanes) {
  Thread &T = *Lanes[0];
  const Instruction &I = *T.Current;
  bool Loads = I.has("load"), ByRow = I.has("row");
  Matrix X = makeMatrix(I, I.Modifiers[1][0], I.Types.front());
  uint64_t Address = T.read(T.operand(Loads)), Size = X.Element.getBytes();
  uint64_t Stride = I.Operands.size() > 2 ? T.read(2, {'u', 32})
                    : ByRow               ? X.Columns
                                          : X.Rows;
  if (!Loads)
    readFragments(Lanes, 1, X);
  for (unsigned Row = 0; Row != X.Rows; ++Row) {
    for (unsigned Column = 0; Column != X.Columns; ++Column) {
      uint64_t Index = ByRow ? Row * Stride + Column : Column * Stride + Row;
      char *Bytes = T.access(getSpace(I), Address + Index * Size, Size, Size);
      if (Bytes && Loads)
        std::memcpy(&X.at(Row, Column), Bytes, Size);
      else if (Bytes)
        std::memcpy(Bytes, &X.at(Row, Column), Size);
    }
  }
  if (Loads)
    writeFragments(Lanes, X);
}

static void multiply(const Warp &Lanes) {
  const Instruction &I = *Lanes[0]->Current;
  // Factors of f16 are not named.
  Type Factor = I.Types.size() == 2 ? Type{'f', 16} : I.Types[1];
  Matrix A = makeMatrix(I, 'a', Factor), B = makeMatrix(I, 'b', Factor);
  Matrix C = makeMatrix(I, 'c', I.Types.back());
  Matrix D = makeMatrix(I, 'd', I.Types.front());
  readFragments(Lanes, 1, A);
  readFragments(Lanes, 2, B);
  readFragments(Lanes, 3, C);
  for (unsigned Row = 0; Row != D.Rows; ++Row) {
    for (unsigned Column = 0; Column != D.Columns; ++Column) {
      double Sum = C.get(Row, Column);
      for (unsigned K = 0; K != A.Columns; ++K)
        Sum += A.get(Row, K) * B.get(K, Column);
      D.at(Row, Column) =
          D.Element.isFloat() ? fromDouble(Sum, D.Element) : int64_t(Sum);
    }
  }
  writeFragments(Lanes, D);
}

static void execute(const Warp &Lanes) {
  Thread *First = *llvm::find_if(Lanes, [](Thread *T) { return T; });
  if (llvm::any_of(
          Lanes, [&](Thread *T) { return !T || T->Current != First->Current; }))
    return First->fail(IllegalInstruction, "the warp has diverged");
  (First->Current->has("mma") ? multiply : transfer)(Lanes);
}

llvm::ArrayRef<Semantics> ptx::getMatrixInstructions() {
  static const Semantics Table[] = {
      {"wmma",
       "load store mma a b c d sync aligned row col global shared m16n16k16 "
       "m8n32k16 m32n8k16",
       [](Thread &T, const Instruction &) { T.joinWarp(~0U, execute); }},
  };
  return Table;
}
