//===- FailureSites.cpp - A table of the throws ---------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FailureSites.h"
#include "llvm/IR/LLVMCompat.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
/// Only a site that has values has a format.
enum Column : unsigned {
  LineColumn,
  MessageColumn,
  FunctionColumn,
  FileColumn,
  FormatColumn
};
} // namespace

/// Of one function. For each call, a back end may look at all the others.
static constexpr unsigned MaxCalls = 200;

Value *julia::storeValues(IRBuilderBase &B, ArrayRef<Value *> Values,
                          Type *Pointer) {
  Value *Buffer = B.CreateAlloca(ArrayType::get(B.getInt64Ty(), Values.size()));
  for (auto [Index, V] : enumerate(Values))
    B.CreateStore(V, B.CreateConstGEP1_32(B.getInt64Ty(), Buffer, Index));
  return B.CreateAddrSpaceCast(Buffer, Pointer);
}

void FailureSites::fail(IRBuilderBase &B, StringRef Message,
                        const SourceFrame &Place, StringRef Format,
                        ArrayRef<Value *> Values) {
  Table &Sites = Tables[Values.size()];
  if (Sites.NumCalls == MaxCalls)
    define(std::exchange(Sites, Table()));
  ++Sites.NumCalls;
  if (!Sites.Reporter) {
    SmallVector<Type *> Params = {B.getInt32Ty()};
    Params.append(Values.size(), B.getInt64Ty());
    Sites.Reporter =
        Function::Create(FunctionType::get(B.getVoidTy(), Params, false),
                         GlobalValue::InternalLinkage, "julia_fail", DM.M);
    for (Attribute::AttrKind Kind : {Attribute::Cold, Attribute::NoInline,
                                     Attribute::NoReturn, Attribute::NoUnwind})
      Sites.Reporter->addFnAttr(Kind);
  }
  auto String = [&](StringRef Text) {
    return GetString(Text, DM.Target.Spaces.Global);
  };
  SmallVector<Constant *> Row = {B.getInt32(Place.Line), String(Message),
                                 String(escapeName(Place.Function)),
                                 String(escapeName(Place.File))};
  if (!Values.empty())
    Row.push_back(String(Format));
  const unsigned Site =
      Sites.Rows.insert({ConstantStruct::getAnon(Row), Sites.Rows.size()})
          .first->second;
  SmallVector<Value *> Args = {B.getInt32(Site)};
  append_range(Args, Values);
  B.CreateCall(Sites.Reporter, Args);
}

void FailureSites::define(const Table &Sites) {
  auto Rows = to_vector(make_first_range(Sites.Rows));
  Type *RowTy = Rows.front()->getType();
  GlobalVariable *GV = DM.createGlobal(
      ConstantArray::get(ArrayType::get(RowTy, Rows.size()), Rows),
      /*IsConstant=*/true, DM.M.getDataLayout().getABITypeAlign(RowTy),
      "julia_sites");

  IRBuilder<> B(BasicBlock::Create(DM.M.getContext(), "", Sites.Reporter));
  Type *Generic = B.getPtrTy(DM.Target.Spaces.Generic);
  Value *Row = B.CreateInBoundsGEP(RowTy, GV, Sites.Reporter->getArg(0));
  auto Load = [&](Column Which) {
    return B.CreateLoad(RowTy->getStructElementType(Which),
                        B.CreateStructGEP(RowTy, Row, Which));
  };
  auto String = [&](Column Which) {
    return B.CreateAddrSpaceCast(Load(Which), Generic);
  };
  SmallVector<Value *> Values(
      make_pointer_range(drop_begin(Sites.Reporter->args())));
  if (!Values.empty()) {
    Value *Buffer = storeValues(B, Values, Generic);
    DM.Target.printValues(B, String(FormatColumn), Buffer);
  }
  DM.Target.reportFailure(B, {String(MessageColumn), String(FunctionColumn),
                              String(FileColumn), Load(LineColumn)});
  B.CreateCall(declareIntrinsic(DM.M, Intrinsic::trap));
  B.CreateUnreachable();
}

void FailureSites::finish() {
  for (const Table &Sites : make_second_range(Tables))
    define(Sites);
}
