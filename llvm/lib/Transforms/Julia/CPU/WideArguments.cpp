//===- WideArguments.cpp - Wide integer arguments on x86 ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Julia's own calling convention passes an Int128 as an i128. Where the x86
/// back end puts one for which the registers do not suffice has changed:
///
///   LLVM 17 and older   word by word, even if that splits it
///   LLVM 18 and 19      in an aligned stack slot; the last register stays
///   unused LLVM 20 and later   the same, but a later argument takes that
///   register
///
/// Wider integers go word by word, except in LLVM 18 and 19. On 32-bit x86, all
/// do up to LLVM 20.
///
/// Every version passes an array word by word. So such a parameter becomes an
/// array of words, which begins with those that Julia's LLVM leaves unused.
///
//===----------------------------------------------------------------------===//

#include "WideArguments.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr unsigned StackAlignment = 16;

static bool isWide(Type *Ty) {
  return Ty->isIntegerTy() && Ty->getIntegerBitWidth() > 64;
}

namespace {
/// Follows the System V convention of x86-64 through a list of parameters.
class Places {
public:
  Places(const DataLayout &DL, const Dialect &D) : DL(DL), D(D) {}

  void skip(Type *Ty, AttributeSet Attrs, CallingConv::ID Convention);

  /// Places the wide integer \p Ty. Returns the unused words before it, or
  /// nothing if it needs no pinning.
  std::optional<unsigned> placeWide(Type *Ty);

  /// Whether an argument has a place that this LLVM cannot be made to choose.
  bool isOutOfReach() const { return OutOfReach; }

private:
  void skip(Type *Ty);
  void takeWords(uint64_t Count);
  void takeStack(uint64_t Size, Align A) {
    StackSize = alignTo(StackSize, A) + alignTo(Size, 8);
  }

  const DataLayout &DL;
  const Dialect &D;
  unsigned FreeIntegers = 6;
  unsigned FreeVectors = 8;
  uint64_t StackSize = 0;
  bool HasSkippedRegister = false;
  bool OutOfReach = false;
};

class Pinner {
public:
  Pinner(const Triple &T, const Dialect &D)
      : D(D), DL(D.getModule().getDataLayout()), Is64Bit(T.isArch64Bit()),
        Word(Type::getIntNTy(D.getModule().getContext(), Is64Bit ? 64 : 32)) {}

  bool pin(CallBase &Call);
  bool pin(Function &F);

private:
  /// The type that takes the place of \p Ty, which may be \p Ty itself.
  FunctionType *getPinnedType(FunctionType *Ty, AttributeList Attrs,
                              CallingConv::ID Convention, const Function &In);
  unsigned countWords(Type *Wide) const {
    return divideCeil(Wide->getIntegerBitWidth(), Word->getBitWidth());
  }
  Value *pack(IRBuilderBase &B, Value *Wide, Type *Words, bool IsSigned) const;
  Value *unpack(IRBuilderBase &B, Value *Words, Type *Wide) const;

  const Dialect &D;
  const DataLayout &DL;
  bool Is64Bit;
  IntegerType *Word;
};
} // namespace

void Places::takeWords(uint64_t Count) {
  uint64_t InRegisters = std::min<uint64_t>(Count, FreeIntegers);
  OutOfReach |= HasSkippedRegister && !X86FillsLastRegister;
  FreeIntegers -= InRegisters;
  StackSize += 8 * (Count - InRegisters);
}

void Places::skip(Type *Ty) {
  if (Ty->isArrayTy()) {
    for (uint64_t I = 0, E = Ty->getArrayNumElements(); I != E; ++I)
      skip(Ty->getArrayElementType());
  } else if (Ty->isStructTy()) {
    for (Type *Member : Ty->subtypes())
      skip(Member);
  } else if (Ty->isIntOrPtrTy()) {
    takeWords(divideCeil(DL.getTypeSizeInBits(Ty), 64));
  } else if (FreeVectors && !Ty->isX86_FP80Ty()) {
    --FreeVectors;
  } else if (Ty->isVectorTy() || Ty->getPrimitiveSizeInBits() > 64) {
    takeStack(StackAlignment, Align(StackAlignment));
  } else {
    takeStack(8, Align(8));
  }
}

void Places::skip(Type *Ty, AttributeSet Attrs, CallingConv::ID Convention) {
  if (Type *Copied = Attrs.getByValType())
    return takeStack(DL.getTypeAllocSize(Copied),
                     Attrs.getAlignment().value_or(DL.getABITypeAlign(Copied)));
  bool HasOwnRegister =
      Attrs.hasAttribute(Attribute::SwiftSelf) ||
      Attrs.hasAttribute(Attribute::SwiftError) ||
      Attrs.hasAttribute(Attribute::SwiftAsync) ||
      Attrs.hasAttribute(Attribute::Nest) ||
      (Convention == CallingConv::Swift && Attrs.getStructRetType());
  if (!HasOwnRegister)
    skip(Ty);
}

std::optional<unsigned> Places::placeWide(Type *Ty) {
  unsigned Words = divideCeil(Ty->getIntegerBitWidth(), 64);
  if (Words <= FreeIntegers) {
    takeWords(Words);
    return std::nullopt;
  }
  // No array of words goes past a free register. This is the newest rule.
  if (Words == 2 && D.has(Feature::Int128ArgumentsAligned)) {
    HasSkippedRegister |= FreeIntegers != 0;
    takeStack(2 * 8, Align(StackAlignment));
    return std::nullopt;
  }
  unsigned Unused = 0;
  if (FreeIntegers < 2 && D.has(Feature::WideArgumentsAligned))
    Unused = FreeIntegers + (StackSize % StackAlignment != 0);
  takeWords(Unused + Words);
  return Unused;
}

FunctionType *Pinner::getPinnedType(FunctionType *Ty, AttributeList Attrs,
                                    CallingConv::ID Convention,
                                    const Function &In) {
  // Julia passes a variadic function no wide integer on the stack.
  if (none_of(Ty->params(), isWide) || Ty->isVarArg() ||
      (Convention != CallingConv::C && Convention != CallingConv::Swift) ||
      (!Is64Bit && D.has(Feature::Int128ArgumentsAlignedOnX86)))
    return Ty;
  Places Next(DL, D);
  SmallVector<Type *> Params(Ty->params());
  for (auto [ArgNo, Param] : enumerate(Params)) {
    if (!isWide(Param))
      Next.skip(Param, Attrs.getParamAttrs(ArgNo), Convention);
    else if (std::optional<unsigned> Unused =
                 Is64Bit ? Next.placeWide(Param) : 0)
      Param = ArrayType::get(Word, *Unused + countWords(Param));
  }
  if (Next.isOutOfReach()) {
    reportError(
        In, ErrorKind::Lowering,
        "it takes LLVM 20 or later to pass an argument after an i128 as "
        "this Julia does");
    return Ty;
  }
  return FunctionType::get(Ty->getReturnType(), Params, /*isVarArg=*/false);
}

Value *Pinner::pack(IRBuilderBase &B, Value *Wide, Type *Words,
                    bool IsSigned) const {
  unsigned Count = countWords(Wide->getType()), Bits = Word->getBitWidth();
  unsigned First = Words->getArrayNumElements() - Count;
  Wide = B.CreateIntCast(Wide, B.getIntNTy(Count * Bits), IsSigned);
  Value *Result = Constant::getNullValue(Words);
  for (unsigned I : seq(Count))
    Result = B.CreateInsertValue(
        Result, B.CreateTrunc(B.CreateLShr(Wide, uint64_t(I) * Bits), Word),
        First + I);
  return Result;
}

Value *Pinner::unpack(IRBuilderBase &B, Value *Words, Type *Wide) const {
  unsigned Count = countWords(Wide);
  unsigned First = Words->getType()->getArrayNumElements() - Count;
  Value *Result = B.CreateZExt(B.CreateExtractValue(Words, First), Wide);
  for (unsigned I : seq(1u, Count)) {
    Value *Part = B.CreateZExt(B.CreateExtractValue(Words, First + I), Wide);
    Result = B.CreateOr(Result,
                        B.CreateShl(Part, uint64_t(I) * Word->getBitWidth()));
  }
  return Result;
}

/// Drops what an array cannot have from parameter \p ArgNo.
template <typename FunctionOrCallT>
static void dropIntegerAttributes(FunctionOrCallT &Holder, unsigned ArgNo) {
  for (Attribute::AttrKind Kind : {Attribute::SExt, Attribute::ZExt,
                                   Attribute::Range, Attribute::Returned})
    Holder.removeParamAttr(ArgNo, Kind);
}

/// Whether \p F stands for an instruction, and so has no convention.
static bool isPseudoFunction(const Function &F) {
  return F.isIntrinsic() || classifyName(F) != IntrinsicKind::None;
}

bool Pinner::pin(CallBase &Call) {
  FunctionType *Old = Call.getFunctionType();
  const Function *Callee = Call.getCalledFunction();
  if (none_of(Old->params(), isWide) || Call.isInlineAsm() ||
      (Callee && isPseudoFunction(*Callee)))
    return false;
  AttributeList Attrs = Call.getAttributes();
  if (Callee)
    Attrs =
        AttributeList::get(Call.getContext(), {Callee->getAttributes(), Attrs});
  FunctionType *New =
      getPinnedType(Old, Attrs, Call.getCallingConv(), *Call.getFunction());
  if (New == Old)
    return false;
  IRBuilder<> B(&Call);
  for (auto [ArgNo, Arg] : enumerate(Call.args())) {
    if (Arg->getType() == New->getParamType(ArgNo))
      continue;
    Arg.set(pack(B, Arg, New->getParamType(ArgNo),
                 Attrs.hasParamAttr(ArgNo, Attribute::SExt)));
    dropIntegerAttributes(Call, ArgNo);
  }
  Call.mutateFunctionType(New);
  return true;
}

bool Pinner::pin(Function &F) {
  if (isPseudoFunction(F))
    return false;
  FunctionType *Ty = getPinnedType(F.getFunctionType(), F.getAttributes(),
                                   F.getCallingConv(), F);
  if (Ty == F.getFunctionType())
    return false;
  Function *New = Function::Create(Ty, F.getLinkage(), F.getAddressSpace());
  F.getParent()->getFunctionList().insert(F.getIterator(), New);
  New->copyAttributesFrom(&F);
  New->setComdat(F.getComdat());
  New->copyMetadata(&F, 0);
  New->takeName(&F);
  New->splice(New->end(), &F);

  IRBuilder<> B(F.getContext());
  if (!New->empty())
    B.SetInsertPoint(&New->front(), New->front().begin());
  for (auto [From, To] : zip_equal(F.args(), New->args())) {
    To.takeName(&From);
    Value *Same = &To;
    if (From.getType() != To.getType()) {
      dropIntegerAttributes(*New, To.getArgNo());
      if (New->empty())
        continue;
      Same = unpack(B, &To, From.getType());
    }
    From.replaceAllUsesWith(Same);
  }
  F.replaceAllUsesWith(New);
  F.eraseFromParent();
  return true;
}

bool julia::pinWideArguments(Module &M, const Triple &T, const Dialect &D) {
  // The convention of 64-bit Windows has not changed.
  if (!T.isX86() || (T.isArch64Bit() && T.isOSWindows()))
    return false;
  Pinner P(T, D);
  bool Changed = false;
  // A call has its callee's attributes only while the two have one type.
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        Changed |= P.pin(*Call);
  for (Function &F : make_early_inc_range(M))
    Changed |= P.pin(F);
  return Changed;
}
