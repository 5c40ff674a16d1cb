//===- Writer.h - The writer of old text ------------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_IRDOWNGRADE_WRITER_H
#define LLVM_LIB_IRDOWNGRADE_WRITER_H

#include "PointerTypes.h"
#include "llvm/ADT/MapVector.h"

namespace llvm::downgrade {

/// Writes a legalized module. What it has no spelling for, it refuses.
class Writer {
public:
  explicit Writer(Downgrade &D) : D(D), Types(D), OS(Body) {}

  void writeModule(raw_ostream &Out);

private:
  // WriteValues.cpp
  void writeName(StringRef Sigil, StringRef Name);
  void writeString(StringRef Text);
  void writeType(Type *Ty);
  void writeStructBody(StructType *Ty);
  void writeFloat(const APFloat &Number);
  void writeAggregate(const Constant &C, Type *Ty);
  void writeExpression(const ConstantExpr &Expr);
  void writeConstant(const Constant &C);
  /// A name that no value of \p F has.
  std::string makeName(const Function &F);
  StringRef getLocalName(const Value &V);
  void writeLocal(const Value &V) { writeName("%", getLocalName(V)); }
  /// Writes \p V as a value of type \p Ty, without that type.
  void writeValue(const Value &V, Type *Ty);
  void writeTyped(const Value &V, Type *Ty);
  void writeBare(const Use &U) { writeValue(*U, Types.getDemandedType(U)); }
  void writeTyped(const Use &U) { writeTyped(*U, Types.getDemandedType(U)); }
  void writeOperands(const User &U);
  void writeFlags(const User &U);
  void writeOpcode(const User &U);
  void writeGEPOperands(const User &GEP);
  void writeCastOperands(const User &Cast);
  void writeAlignment(StringRef Prefix, MaybeAlign Alignment);

  // WriteInstructions.cpp
  void writeOrdering(const Instruction &I, AtomicOrdering Ordering);
  void writeCall(const CallBase &Call);
  void writeCmpXchg(const AtomicCmpXchgInst &CAS);
  void writeOperation(const Instruction &I);
  void writeInstruction(const Instruction &I);

  // WriteModule.cpp
  void writeVisibility(const GlobalValue &GV);
  void writeThreadLocal(const GlobalValue &GV);
  void writeUnnamedAddr(const GlobalValue &GV);
  void writePersonality(const Function &F);
  void writePlacement(const GlobalObject &Object, MaybeAlign Alignment,
                      StringRef Separator);
  void writeVariable(const GlobalVariable &GV);
  void writeAlias(const GlobalAlias &Alias);
  void writeFunction(const Function &F);
  void writeNodeReference(const MDNode *Node);
  void writeMetadata();
  void writeHeader();

  Downgrade &D;
  PointerTypes Types;
  std::string Body;
  raw_string_ostream OS;

  /// Of the values without a name, in any function. A blockaddress may refer to
  /// a block of another.
  DenseMap<const Value *, std::string> MadeNames;
  DenseMap<const Function *, unsigned> NextNumber;
  /// The named structs and the nodes that were referred to, with their numbers.
  MapVector<StructType *, unsigned> Structs;
  MapVector<const MDNode *, unsigned> Nodes;
  unsigned NumUnnamedStructs = 0;
  SetVector<const Comdat *> Comdats;
  SmallVector<StringRef> KindNames;
  bool InListOfUsed = false;
};

} // namespace llvm::downgrade

#endif // LLVM_LIB_IRDOWNGRADE_WRITER_H
