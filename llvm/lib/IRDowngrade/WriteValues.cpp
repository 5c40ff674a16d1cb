//===- WriteValues.cpp - Types, constants and operands --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Writer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/TypedPointerType.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Support/Format.h"

using namespace llvm;
using namespace llvm::downgrade;

void Writer::writeString(StringRef Text) {
  OS << '"';
  for (unsigned char C : Text)
    if (isPrint(C) && C != '"' && C != '\\')
      OS << C;
    else
      OS << '\\' << hexdigit(C >> 4) << hexdigit(C & 15);
  OS << '"';
}

void Writer::writeName(StringRef Sigil, StringRef Name) {
  OS << Sigil;
  auto IsPlain = [](char C) { return isAlnum(C) || C == '.' || C == '_'; };
  if (!Name.empty() && !isDigit(Name.front()) && all_of(Name, IsPlain))
    OS << Name;
  else
    writeString(Name);
}

void Writer::writeAlignment(StringRef Prefix, MaybeAlign Alignment) {
  if (!Alignment)
    return;
  if (*Alignment > MaxAlignment)
    D.refuse("the alignment " + Twine(Alignment->value()));
  OS << Prefix << "align " << Alignment->value();
}

void Writer::writeStructBody(StructType *Ty) {
  if (Ty->isOpaque()) {
    OS << "opaque";
    return;
  }
  OS << (Ty->isPacked() ? "<{" : "{");
  ListSeparator Comma(",");
  for (Type *Field : Ty->elements()) {
    OS << Comma << ' ';
    writeType(Field);
  }
  OS << (Ty->getNumElements() ? " " : "") << (Ty->isPacked() ? "}>" : "}");
}

void Writer::writeType(Type *Ty) {
  if (isStorageOnly(D, Ty)) {
    OS << "i16";
    return;
  }
  switch (Ty->getTypeID()) {
  case Type::VoidTyID:
  case Type::LabelTyID:
  case Type::IntegerTyID:
  case Type::HalfTyID:
  case Type::FloatTyID:
  case Type::DoubleTyID:
  case Type::X86_FP80TyID:
  case Type::FP128TyID:
  case Type::PPC_FP128TyID:
    return Ty->print(OS);
  case Type::PointerTyID:
  case Type::TypedPointerTyID: {
    writeType(getPointee(Ty));
    auto *Typed = dyn_cast<TypedPointerType>(Ty);
    if (unsigned Space =
            Typed ? Typed->getAddressSpace() : Ty->getPointerAddressSpace())
      OS << " addrspace(" << Space << ')';
    OS << '*';
    return;
  }
  case Type::ArrayTyID:
    OS << '[' << Ty->getArrayNumElements() << " x ";
    writeType(Ty->getArrayElementType());
    OS << ']';
    return;
  case Type::FixedVectorTyID:
    OS << '<' << cast<FixedVectorType>(Ty)->getNumElements() << " x ";
    writeType(Ty->getScalarType());
    OS << '>';
    return;
  case Type::StructTyID: {
    auto *Struct = cast<StructType>(Ty);
    if (Struct->isLiteral())
      return writeStructBody(Struct);
    auto [It, IsNew] = Structs.try_emplace(Struct, NumUnnamedStructs);
    if (Struct->hasName())
      return writeName("%", Struct->getName());
    NumUnnamedStructs += IsNew;
    OS << '%' << It->second;
    return;
  }
  case Type::FunctionTyID: {
    auto *Signature = cast<FunctionType>(Ty);
    writeType(Signature->getReturnType());
    OS << " (";
    ListSeparator Comma;
    for (Type *Param : Signature->params()) {
      OS << Comma;
      writeType(Param);
    }
    if (Signature->isVarArg())
      OS << Comma << "...";
    OS << ')';
    return;
  }
  default:
    D.refuse(*Ty);
  }
}

void Writer::writeFloat(const APFloat &Number) {
  APInt Bits = Number.bitcastToAPInt();
  auto WriteHex = [&](unsigned Width, unsigned Position) {
    OS << format_hex_no_prefix(Bits.extractBitsAsZExtValue(Width, Position),
                               Width / 4, /*Upper=*/true);
  };
  switch (Bits.getBitWidth()) {
  case 16:
    OS << "0xH";
    return WriteHex(16, 0);
  case 80:
    OS << "0xK";
    WriteHex(16, 64);
    return WriteHex(64, 0);
  case 128:
    OS << (&Number.getSemantics() == &APFloat::IEEEquad() ? "0xL" : "0xM");
    WriteHex(64, 0);
    return WriteHex(64, 64);
  }

  // A float is written as a double. Converting would quiet a signaling NaN.
  if (Bits.getBitWidth() == 32 && Number.isNaN())
    Bits = Bits.sext(64).shl(29) | APInt::getBitsSet(64, 52, 63);
  else if (Bits.getBitWidth() == 32)
    Bits = APFloat(Number.convertToDouble()).bitcastToAPInt();
  APFloat Double(APFloat::IEEEdouble(), Bits);
  SmallString<32> Decimal;
  Double.toString(Decimal, /*FormatPrecision=*/6, /*FormatMaxPadding=*/0,
                  /*TruncateZero=*/false);
  if (Double.isFinite() &&
      APFloat(APFloat::IEEEdouble(), Decimal).bitwiseIsEqual(Double)) {
    OS << Decimal;
    return;
  }
  OS << "0x";
  WriteHex(64, 0);
}

void Writer::writeAggregate(const Constant &C, Type *Ty) {
  if (const auto *Data = dyn_cast<ConstantDataArray>(&C);
      Data && Data->isString()) {
    OS << 'c';
    return writeString(Data->getAsString());
  }
  StringRef Open = "<", Close = ">";
  if (C.getType()->isArrayTy())
    Open = "[", Close = "]";
  else if (auto *Struct = dyn_cast<StructType>(C.getType()))
    Open = Struct->isPacked() ? "<{ " : "{ ",
    Close = Struct->isPacked() ? " }>" : " }";
  OS << Open;
  uint64_t Size = Ty->isStructTy() ? Ty->getStructNumElements()
                  : Ty->isArrayTy()
                      ? Ty->getArrayNumElements()
                      : cast<FixedVectorType>(Ty)->getNumElements();
  for (unsigned N : seq(Size)) {
    OS << (N ? ", " : "");
    writeTyped(*C.getAggregateElement(N),
               Ty->getContainedType(Ty->isStructTy() ? N : 0));
  }
  OS << Close;
}

void Writer::writeFlags(const User &U) {
  if (const auto *GEP = dyn_cast<GEPOperator>(&U); GEP && GEP->isInBounds())
    OS << " inbounds";
  if (const auto *Op = dyn_cast<OverflowingBinaryOperator>(&U);
      Op && Instruction::isBinaryOp(Op->getOpcode()))
    OS << (Op->hasNoUnsignedWrap() ? " nuw" : "")
       << (Op->hasNoSignedWrap() ? " nsw" : "");
  if (const auto *Op = dyn_cast<PossiblyExactOperator>(&U); Op && Op->isExact())
    OS << " exact";

  const auto *Op = dyn_cast<FPMathOperator>(&U);
  bool TookFlags = isa<BinaryOperator, FCmpInst>(U) ||
                   (isa<CallInst>(U) && U.getType()->isFPOrFPVectorTy() &&
                    !isStorageOnly(D, U.getType()->getScalarType()));
  if (!Op || !TookFlags || D.is32())
    return;
  if (Op->isFast()) {
    OS << " fast";
    return;
  }
  OS << (Op->hasAllowReassoc() ? " reassoc" : "")
     << (Op->hasNoNaNs() ? " nnan" : "") << (Op->hasNoInfs() ? " ninf" : "")
     << (Op->hasNoSignedZeros() ? " nsz" : "")
     << (Op->hasAllowReciprocal() ? " arcp" : "")
     << (Op->hasAllowContract() ? " contract" : "")
     << (Op->hasApproxFunc() ? " afn" : "");
}

void Writer::writeOpcode(const User &U) {
  StringRef Name = Instruction::getOpcodeName(Operator::getOpcode(&U));
  if (Name == "ptrtoaddr")
    Name = "ptrtoint";
  if (Name == "addrspacecast" && D.is32()) {
    // On a GPU the cast changes the bits, except those of a global address.
    // Only llvm.used does not care.
    const auto &Cast = cast<AddrSpaceCastOperator>(U);
    unsigned From = Cast.getSrcAddressSpace(), To = Cast.getDestAddressSpace();
    bool KeepsBits = From == PTXGlobal && To == PTXGeneric;
    if (D.TT.isAMDGPU() || (D.isPTX() && !KeepsBits && !InListOfUsed))
      D.refuse("an 'addrspacecast' from " + Twine(From) + " to " + Twine(To) +
               (isa<Constant>(U) ? " in a constant" : ""));
    Name = "bitcast";
  }
  if (Name == "ptrtoint" || Name == "inttoptr") {
    Type *Pointer =
        Name == "inttoptr" ? U.getType() : U.getOperand(0)->getType();
    if (D.M.getDataLayout().isNonIntegralPointerType(Pointer->getScalarType()))
      D.refuse(*Pointer, "'" + Name + "' with ");
  }
  OS << Name;
  writeFlags(U);
}

void Writer::writeOperands(const User &U) {
  ListSeparator Comma;
  for (const Use &Op : U.operands()) {
    OS << Comma;
    writeTyped(Op);
  }
}

void Writer::writeGEPOperands(const User &GEP) {
  if (!D.is32()) {
    writeType(cast<GEPOperator>(GEP).getSourceElementType());
    OS << ", ";
  }
  writeOperands(GEP);
}

void Writer::writeCastOperands(const User &Cast) {
  writeOperands(Cast);
  OS << " to ";
  writeType(Types.getType(&Cast));
}

void Writer::writeExpression(const ConstantExpr &Expr) {
  bool IsGEP = isa<GEPOperator>(Expr);
  bool IsKnown =
      IsGEP ? !Expr.getType()->isVectorTy()
            : Expr.isCast() || Instruction::isBinaryOp(Expr.getOpcode());
  if (!IsKnown)
    return D.refuse("this constant '" + Twine(Expr.getOpcodeName()) + "'");
  writeOpcode(Expr);
  OS << " (";
  if (IsGEP)
    writeGEPOperands(Expr);
  else if (Expr.isCast())
    writeCastOperands(Expr);
  else
    writeOperands(Expr);
  OS << ')';
}

void Writer::writeConstant(const Constant &C) {
  if (const auto *F = dyn_cast<Function>(&C)) {
    if (const OldIntrinsic *Intrinsic = D.getOldIntrinsic(*F))
      return writeName("@", Intrinsic->Name);
    if (F->isIntrinsic())
      return D.refuse("the intrinsic '" + F->getName() + "'");
  }
  if (isa<GlobalValue>(C))
    return writeName("@", C.getName());
  if (const auto *Expr = dyn_cast<ConstantExpr>(&C))
    return writeExpression(*Expr);

  if (const auto *Int = dyn_cast<ConstantInt>(&C)) {
    if (Int->getBitWidth() == 1)
      OS << (Int->isOne() ? "true" : "false");
    else
      OS << Int->getValue();
  } else if (const auto *Float = dyn_cast<ConstantFP>(&C)) {
    if (isStorageOnly(D, C.getType()))
      OS << Float->getValueAPF().bitcastToAPInt();
    else
      writeFloat(Float->getValueAPF());
  } else if (const auto *Address = dyn_cast<BlockAddress>(&C)) {
    writeName("blockaddress(@", Address->getFunction()->getName());
    OS << ", ";
    writeLocal(*Address->getBasicBlock());
    OS << ')';
  } else {
    D.refuse("the constant '" +
             Twine(isa<DSOLocalEquivalent>(C) ? "dso_local_equivalent"
                   : isa<NoCFIValue>(C)       ? "no_cfi"
                   : isa<ConstantPtrAuth>(C)  ? "ptrauth"
                                              : "none") +
             "'");
  }
}

std::string Writer::makeName(const Function &F) {
  const ValueSymbolTable *Taken = F.getValueSymbolTable();
  std::string Name;
  do
    Name = "t" + utostr(NextNumber[&F]++);
  while (Taken && Taken->lookup(Name));
  return Name;
}

/// Every value gets a name, since old readers cannot take numbered labels.
StringRef Writer::getLocalName(const Value &V) {
  if (V.hasName())
    return V.getName();
  std::string &Name = MadeNames[&V];
  if (Name.empty())
    Name = makeName(isa<Argument>(V)     ? *cast<Argument>(V).getParent()
                    : isa<BasicBlock>(V) ? *cast<BasicBlock>(V).getParent()
                                         : *cast<Instruction>(V).getFunction());
  return Name;
}

void Writer::writeValue(const Value &V, Type *Ty) {
  if (isa<UndefValue>(V)) {
    OS << "undef";
  } else if (isa<ConstantPointerNull>(V)) {
    OS << "null";
  } else if (isa<ConstantAggregateZero>(V)) {
    OS << "zeroinitializer";
  } else if (isa<ConstantAggregate, ConstantDataSequential>(V) ||
             (isa<ConstantInt, ConstantFP>(V) && Ty->isVectorTy())) {
    writeAggregate(cast<Constant>(V), Ty);
  } else if (const auto *C = dyn_cast<Constant>(&V)) {
    Type *Own = Types.getType(C);
    if (Own == Ty)
      return writeConstant(*C);
    OS << "bitcast (";
    writeTyped(V, Own);
    OS << " to ";
    writeType(Ty);
    OS << ')';
  } else if (const auto *Asm = dyn_cast<InlineAsm>(&V)) {
    if (Asm->canThrow())
      D.refuse("inline assembly with 'unwind'");
    OS << "asm " << (Asm->hasSideEffects() ? "sideeffect " : "")
       << (Asm->isAlignStack() ? "alignstack " : "")
       << (Asm->getDialect() == InlineAsm::AD_Intel ? "inteldialect " : "");
    writeString(Asm->getAsmString());
    OS << ", ";
    writeString(Asm->getConstraintString());
  } else if (isa<Argument, BasicBlock, Instruction>(V)) {
    writeLocal(V);
  } else {
    D.refuse("metadata as an operand");
  }
}

void Writer::writeTyped(const Value &V, Type *Ty) {
  writeType(Ty);
  OS << ' ';
  writeValue(V, Ty);
}
