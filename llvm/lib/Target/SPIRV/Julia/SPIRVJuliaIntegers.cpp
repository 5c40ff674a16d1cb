//===- SPIRVJuliaIntegers.cpp - Integers for SPIR-V -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// SPIR-V has integers of 8, 16, 32 and 64 bits, and its back end legalizes no
/// others. Julia has Int128, even in sin(::Float64), and LLVM sums 1:n in an
/// i65. Each such value becomes a list of 64-bit words, lowest first, in which
/// the bits beyond its width are zero.
///
//===----------------------------------------------------------------------===//

#include "SPIRVJulia.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/IntegerDivision.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::julia::spirv;

static constexpr unsigned WordBits = 64;

namespace {
class IntegerSplitter {
public:
  explicit IntegerSplitter(Function &F)
      : F(F), B(F.getContext()), Word(B.getInt64Ty()), Zero(B.getInt64(0)) {}

  void run();

private:
  using Words = SmallVector<Value *, 2>;

  /// The words of any integer. With \p IsSigned, the bits beyond its width are
  /// copies of its sign.
  Words get(Value *V, bool IsSigned = false);
  /// Cuts \p W to the width of \p I, and makes it the value of \p I.
  void set(Instruction &I, Words W);
  Value *getSign(const Words &W) {
    return B.CreateAShr(W.back(), WordBits - 1);
  }

  /// Adds \p V to the words of \p Sum from \p Index up.
  void accumulate(Words &Sum, size_t Index, Value *V);
  Words multiply(const Words &X, const Words &Y);
  Words shift(BinaryOperator &I);
  Words splitBinary(BinaryOperator &I);
  Value *compare(ICmpInst &I);
  void splitCast(CastInst &I);
  void splitAccess(Instruction &I);
  void splitSwitch(SwitchInst &I);
  void split(Instruction &I);

  Function &F;
  IRBuilder<> B;
  IntegerType *Word;
  Value *Zero;
  DenseMap<Value *, Words> Known;
};
} // namespace

static unsigned getWidth(const Value *V) {
  return V->getType()->getIntegerBitWidth();
}

static size_t countWords(const Value *V) {
  return divideCeil(getWidth(V), WordBits);
}

IntegerSplitter::Words IntegerSplitter::get(Value *V, bool IsSigned) {
  if (!isIllegalInteger(V->getType()))
    return {B.CreateIntCast(V, Word, IsSigned)};
  Words W = Known.lookup(V);
  if (auto *Number = dyn_cast<ConstantInt>(V))
    for (size_t I = 0; I != countWords(V); ++I)
      W.push_back(B.getInt64(Number->getValue().getRawData()[I]));
  // What is left is undefined.
  W.resize(countWords(V), Zero);
  if (unsigned Spare = -getWidth(V) % WordBits; Spare && IsSigned)
    W.back() = B.CreateAShr(B.CreateShl(W.back(), Spare), Spare);
  return W;
}

void IntegerSplitter::set(Instruction &I, Words W) {
  if (!isIllegalInteger(I.getType()))
    return I.replaceAllUsesWith(B.CreateTrunc(W.front(), I.getType()));
  W.resize(countWords(&I), Zero);
  if (unsigned Used = getWidth(&I) % WordBits)
    W.back() = B.CreateAnd(W.back(), maskTrailingOnes<uint64_t>(Used));
  Known[&I] = std::move(W);
}

void IntegerSplitter::accumulate(Words &Sum, size_t Index, Value *V) {
  for (Value *&Part : drop_begin(Sum, Index)) {
    Part = B.CreateAdd(Part, V);
    V = B.CreateZExt(B.CreateICmpULT(Part, V), Word);
  }
}

IntegerSplitter::Words IntegerSplitter::multiply(const Words &X,
                                                 const Words &Y) {
  Words Product(X.size(), Zero);
  for (size_t I = 0; I != X.size(); ++I) {
    for (size_t J = 0; I + J != X.size(); ++J) {
      accumulate(Product, I + J, B.CreateMul(X[I], Y[J]));
      if (I + J + 1 != X.size())
        accumulate(Product, I + J + 1,
                   callBuiltin(B, "mul_hi", Word, {X[I], Y[J]},
                               /*IsSigned=*/false));
    }
  }
  return Product;
}

IntegerSplitter::Words IntegerSplitter::shift(BinaryOperator &I) {
  const bool IsSigned = I.getOpcode() == Instruction::AShr;
  const bool IsLeft = I.getOpcode() == Instruction::Shl;
  Words X = get(I.getOperand(0), IsSigned);
  Value *Fill = IsSigned ? getSign(X) : Zero;
  Value *Amount = get(I.getOperand(1)).front();
  Value *Skipped = B.CreateLShr(Amount, Log2_32(WordBits));
  Value *Bits = B.CreateAnd(Amount, WordBits - 1);
  Value *Rest = B.CreateXor(Bits, WordBits - 1);

  // In this order, words move towards the front.
  if (IsLeft)
    std::reverse(X.begin(), X.end());
  Words Moved(X.size() + 1, Fill);
  for (size_t To = 0; To != X.size(); ++To)
    for (size_t From = To; From != X.size(); ++From)
      Moved[To] = B.CreateSelect(B.CreateICmpEQ(Skipped, B.getInt64(From - To)),
                                 X[From], Moved[To]);
  // The neighbor moves in two steps, because a shift by 64 is undefined.
  auto Along = IsLeft ? Instruction::Shl : Instruction::LShr;
  auto Against = IsLeft ? Instruction::LShr : Instruction::Shl;
  for (size_t To = 0; To != X.size(); ++To) {
    Value *Own = B.CreateBinOp(Along, Moved[To], Bits);
    Value *Next = B.CreateBinOp(Against, Moved[To + 1], B.getInt64(1));
    X[To] = B.CreateOr(Own, B.CreateBinOp(Against, Next, Rest));
  }
  if (IsLeft)
    std::reverse(X.begin(), X.end());
  return X;
}

IntegerSplitter::Words IntegerSplitter::splitBinary(BinaryOperator &I) {
  if (I.isShift())
    return shift(I);
  Instruction::BinaryOps Opcode = I.getOpcode();
  bool IsSigned = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
  Words X = get(I.getOperand(0), IsSigned);
  Words Y = get(I.getOperand(1), IsSigned);
  if (X.size() == 1 || I.isBitwiseLogicOp()) {
    for (auto [Left, Right] : zip_equal(X, Y))
      Left = B.CreateBinOp(Opcode, Left, Right);
    return X;
  }
  if (Opcode == Instruction::Mul)
    return multiply(X, Y);
  bool IsSub = Opcode == Instruction::Sub;
  for (auto [Index, V] : enumerate(Y))
    accumulate(X, Index, IsSub ? B.CreateNot(V) : V);
  if (IsSub)
    accumulate(X, 0, B.getInt64(1));
  return X;
}

/// The highest words that differ decide.
Value *IntegerSplitter::compare(ICmpInst &I) {
  Words X = get(I.getOperand(0), I.isSigned());
  Words Y = get(I.getOperand(1), I.isSigned());
  Value *Result = nullptr;
  for (size_t K = 0; K != X.size(); ++K) {
    Value *Here = B.CreateICmp(K + 1 == X.size() ? I.getPredicate()
                                                 : I.getUnsignedPredicate(),
                               X[K], Y[K]);
    Result =
        K ? B.CreateSelect(B.CreateICmpEQ(X[K], Y[K]), Result, Here) : Here;
  }
  return Result;
}

void IntegerSplitter::splitCast(CastInst &I) {
  Value *Source = I.getOperand(0);
  if (!Source->getType()->isIntegerTy())
    return set(I, {B.CreateCast(I.getOpcode(), Source, Word)});
  bool IsSigned = isa<SExtInst, SIToFPInst>(I);
  Words W = get(Source, IsSigned);
  if (!I.getType()->isIntegerTy())
    return I.replaceAllUsesWith(
        B.CreateCast(I.getOpcode(), W.front(), I.getType()));
  W.resize(countWords(&I), IsSigned ? getSign(W) : Zero);
  set(I, std::move(W));
}

/// Touches exactly the bytes that \p I does.
void IntegerSplitter::splitAccess(Instruction &I) {
  const bool IsLoad = isa<LoadInst>(I);
  Value *Whole = IsLoad ? &I : I.getOperand(0);
  Words W = IsLoad ? Words(countWords(Whole), Zero) : get(Whole);
  const unsigned Size = divideCeil(getWidth(Whole), 8);
  for (unsigned Offset = 0, Step = 0; Offset != Size; Offset += Step) {
    Step = std::min(8U, llvm::bit_floor(Size - Offset));
    Type *Ty = B.getIntNTy(8 * Step);
    Value *Address = B.CreateInBoundsPtrAdd(getLoadStorePointerOperand(&I),
                                            B.getInt64(Offset));
    Align Alignment = commonAlignment(getLoadStoreAlignment(&I), Offset);
    Value *&Part = W[Offset / 8];
    uint64_t Shift = 8 * (Offset % 8);
    if (IsLoad) {
      Value *Piece =
          B.CreateAlignedLoad(Ty, Address, Alignment, I.isVolatile());
      Part = B.CreateOr(B.CreateShl(B.CreateZExt(Piece, Word), Shift), Part);
    } else {
      B.CreateAlignedStore(B.CreateTrunc(B.CreateLShr(Part, Shift), Ty),
                           Address, Alignment, I.isVolatile());
    }
  }
  if (IsLoad)
    set(I, std::move(W));
}

/// Switches on the number of the case instead.
void IntegerSplitter::splitSwitch(SwitchInst &I) {
  Words X = get(I.getCondition());
  Value *Number = B.getInt32(I.getNumCases());
  SwitchInst *New = SwitchInst::Create(Number, I.getDefaultDest(), 0);
  for (auto Case : I.cases()) {
    Words Equal = get(Case.getCaseValue());
    for (auto [Result, Part] : zip_equal(Equal, X))
      Result = B.CreateICmpEQ(Part, Result);
    ConstantInt *Own = B.getInt32(Case.getCaseIndex());
    Number = B.CreateSelect(B.CreateAnd(Equal), Own, Number);
    New->addCase(Own, Case.getCaseSuccessor());
  }
  New->setCondition(Number);
  B.Insert(New);
}

void IntegerSplitter::split(Instruction &I) {
  if (auto *Binary = dyn_cast<BinaryOperator>(&I))
    return set(I, splitBinary(*Binary));
  if (auto *Compare = dyn_cast<ICmpInst>(&I))
    return I.replaceAllUsesWith(compare(*Compare));
  if (auto *Cast = dyn_cast<CastInst>(&I))
    return splitCast(*Cast);
  if (auto *Switch = dyn_cast<SwitchInst>(&I))
    return splitSwitch(*Switch);
  if (isa<LoadInst, StoreInst>(I))
    return splitAccess(I);
  Words W(countWords(&I));
  for (auto [K, Part] : enumerate(W)) {
    if (isa<PHINode>(I))
      Part = B.CreatePHI(Word, I.getNumOperands());
    else if (isa<FreezeInst>(I))
      Part = B.CreateFreeze(get(I.getOperand(0))[K]);
    else
      Part = B.CreateSelect(I.getOperand(0), get(I.getOperand(1))[K],
                            get(I.getOperand(2))[K]);
  }
  Known[&I] = std::move(W);
}

static bool needsSplitting(Instruction &I) {
  // A bool has no size, so it cannot be in memory.
  if (isa<LoadInst, StoreInst>(I) && getLoadStoreType(&I)->isIntegerTy(1))
    return true;
  return isIllegalInteger(I.getType()) || any_of(I.operands(), [](Value *V) {
           return isIllegalInteger(V->getType());
         });
}

void IntegerSplitter::run() {
  SmallVector<Instruction *> Old;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : make_filter_range(*BB, needsSplitting))
      Old.push_back(&I);
  // The back end reports what has come in after jl-device-check.
  if (Old.empty() ||
      !all_of(Old,
              IsaPred<BinaryOperator, ICmpInst, CastInst, SwitchInst, LoadInst,
                      StoreInst, PHINode, FreezeInst, SelectInst>))
    return;
  for (Instruction *I : Old) {
    B.SetInsertPoint(I);
    split(*I);
  }
  for (Instruction *I : Old)
    if (auto *Phi = dyn_cast<PHINode>(I))
      for (auto [From, Whole] : zip(Phi->blocks(), Phi->incoming_values()))
        for (auto [Part, V] : zip_equal(get(Phi), get(Whole)))
          cast<PHINode>(Part)->addIncoming(V, From);
  for (Instruction *I : Old)
    I->dropAllReferences();
  for (Instruction *I : Old)
    I->eraseFromParent();
  for (BasicBlock &BB : F)
    SimplifyInstructionsInBlock(&BB);
}

/// Spells out a bitcast between a vector and an integer, if SPIR-V lacks it.
static void expandBitCast(BitCastInst &I) {
  const bool ToInteger = I.getDestTy()->isIntegerTy();
  Type *Integer = ToInteger ? I.getDestTy() : I.getSrcTy();
  auto *Vector =
      dyn_cast<FixedVectorType>(ToInteger ? I.getSrcTy() : I.getDestTy());
  if (!Vector || !Integer->isIntegerTy() ||
      (!isIllegalInteger(Integer) && !Vector->isIntOrIntVectorTy(1)))
    return;
  IRBuilder<> B(&I);
  const uint64_t Bits = Vector->getScalarSizeInBits();
  Value *Source = I.getOperand(0);
  Value *Result = Constant::getNullValue(I.getType());
  for (unsigned Lane = 0; Lane != Vector->getNumElements(); ++Lane) {
    if (ToInteger) {
      Value *Piece = B.CreateBitCast(B.CreateExtractElement(Source, Lane),
                                     B.getIntNTy(Bits));
      Result = B.CreateOr(
          B.CreateShl(B.CreateZExt(Piece, Integer), Lane * Bits), Result);
    } else {
      Value *Piece =
          B.CreateTrunc(B.CreateLShr(Source, Lane * Bits), B.getIntNTy(Bits));
      Result = B.CreateInsertElement(
          Result, B.CreateBitCast(Piece, Vector->getElementType()), Lane);
    }
  }
  replaceInstruction(I, Result);
}

/// SPIR-V has only logic on bools. Each defined result of arithmetic is the
/// lowest bit of that for bytes.
static void widenBoolArithmetic(BinaryOperator &I) {
  if (!I.getType()->isIntOrIntVectorTy(1) || I.isBitwiseLogicOp())
    return;
  IRBuilder<> B(&I);
  Type *Ty = I.getType()->getWithNewBitWidth(8);
  Value *X = B.CreateZExt(I.getOperand(0), Ty);
  Value *Y = B.CreateZExt(I.getOperand(1), Ty);
  Value *Wide = B.CreateBinOp(I.getOpcode(), X, Y);
  replaceInstruction(I, B.CreateIsNotNull(B.CreateAnd(Wide, 1)));
}

/// In memory, a vector of bools has one bit for each.
static void packBoolVector(Instruction &Access) {
  auto *Vector = dyn_cast<FixedVectorType>(getLoadStoreType(&Access));
  if (!Vector || !Vector->isIntOrIntVectorTy(1))
    return;
  Type *Bits = Type::getIntNTy(Access.getContext(), Vector->getNumElements());
  if (isa<StoreInst>(Access)) {
    auto *Cast =
        new BitCastInst(Access.getOperand(0), Bits, "", Access.getIterator());
    Access.setOperand(0, Cast);
    return expandBitCast(*Cast);
  }
  IRBuilder<> B(&Access);
  auto *Cast = cast<BitCastInst>(B.CreateBitCast(
      B.CreateAlignedLoad(Bits, Access.getOperand(0),
                          getLoadStoreAlignment(&Access), Access.isVolatile()),
      Vector));
  replaceInstruction(Access, Cast);
  expandBitCast(*Cast);
}

void julia::spirv::expandWideDivisions(Function &F) {
  for (Instruction *I : to_vector(make_pointer_range(instructions(F)))) {
    if (!I->isIntDivRem() || !I->getType()->isIntegerTy() || countWords(I) == 1)
      continue;
    if (is_contained({Instruction::SDiv, Instruction::UDiv}, I->getOpcode()))
      expandDivision(cast<BinaryOperator>(I));
    else
      expandRemainder(cast<BinaryOperator>(I));
  }
}

void julia::spirv::splitIntegers(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Cast = dyn_cast<BitCastInst>(&I))
      expandBitCast(*Cast);
    else if (auto *Binary = dyn_cast<BinaryOperator>(&I))
      widenBoolArithmetic(*Binary);
    else if (isa<LoadInst, StoreInst>(I))
      packBoolVector(I);
  }
  IntegerSplitter(F).run();
}
