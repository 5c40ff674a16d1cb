//===- TargetIntrinsics.cpp - Legalizing intrinsics of targets ------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Downgrade.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace llvm::downgrade;

namespace {
enum Reader : unsigned { None = 0, LLVM7 = 1, NVVM = 2, OldNVVM = 4 };
} // namespace

static Reader getReader(const Downgrade &D) {
  if (D.isLibNVVM())
    return D.is32() ? OldNVVM : NVVM;
  return D.is32() ? None : LLVM7;
}

static bool isKnown(const Downgrade &D, StringRef Name) {
  static const StringMap<unsigned> Table = [] {
    StringMap<unsigned> Result;
#define KNOWN_INTRINSICS(Prefix, Readers, Names)                               \
  for (StringRef Entry : split(Names, ' '))                                    \
    Result[(Prefix + Entry).str()] = Readers;
#include "TargetIntrinsics.def"
    return Result;
  }();
  unsigned Readers = Table.lookup(Name);
  for (StringRef Family = Name; !Readers && Family.contains('.');) {
    Family = Family.rsplit('.').first;
    Readers = Table.lookup((Family + ".*").str());
  }
  return Readers & getReader(D);
}

/// The barriers of __syncthreads and its kin have been renamed.
static Value *legalizeBarrier(Downgrade &D, IRBuilderBase &B, IntrinsicInst &I,
                              StringRef Name) {
  auto *Number = I.arg_empty() ? nullptr : dyn_cast<Constant>(I.getOperand(0));
  if (Number && Number->isNullValue()) {
    if (Name == "barrier.cta.sync.aligned.all")
      return D.callOldIntrinsic(B, "llvm.nvvm.barrier0", B.getVoidTy(), {});
    if (StringRef Op = Name; Op.consume_front("barrier.cta.red.") &&
                             Op.consume_back(".aligned.all")) {
      Value *Result =
          D.callOldIntrinsic(B, "llvm.nvvm.barrier0." + Op, B.getInt32Ty(),
                             B.CreateZExt(I.getArgOperand(1), B.getInt32Ty()));
      return Op == "popc" ? Result : B.CreateIsNotNull(Result);
    }
  }
  return nullptr;
}

/// For an intrinsic that is one instruction on integer registers.
static Value *callInstruction(IRBuilderBase &B, IntrinsicInst &I,
                              StringRef Name) {
  Type *Ty = I.getType();
  if (Name.consume_front("read.ptx.sreg.")) {
    if (Ty->isIntegerTy(1) || Name.ends_with(".w"))
      return nullptr;
    // A dot comes only before an axis.
    std::string Register = Name.str();
    std::replace(Register.begin(),
                 Register.end() - 2 * (Name.rfind('.') == Name.size() - 2), '.',
                 '_');
    return callAsm(B,
                   "mov.u" + Twine(Ty->getIntegerBitWidth()) + " $0, %" +
                       Register + ";",
                   Ty);
  }
  if (auto [Mode, Kind] = Name.rsplit('.');
      Mode.starts_with("shfl.sync.") && (Kind == "i32" || Kind == "f32")) {
    SmallVector<Value *> Args(I.args());
    Args[1] = B.CreateBitCast(Args[1], B.getInt32Ty());
    return B.CreateBitCast(
        callAsm(B, Mode + ".b32 $0, $2, $3, $4, $1;", B.getInt32Ty(), Args),
        Ty);
  }
  if (Name == "vote.ballot.sync")
    return callAsm(B,
                   "{ .reg .pred p; setp.ne.u32 p, $2, 0; vote.sync.ballot.b32 "
                   "$0, p, $1; }",
                   Ty,
                   {I.getArgOperand(0), B.CreateZExt(I.getArgOperand(1), Ty)});
  StringRef Text =
      StringSwitch<StringRef>(Name)
          .Case("activemask", "activemask.b32 $0;")
          .Case("bar.sync", "bar.sync $0;")
          .Case("barrier", "bar.sync $0, $1;")
          .Case("barrier.n", "bar.sync $0;")
          .Case("barrier.cta.arrive.aligned.count", "bar.arrive $0, $1;")
          .Case("barrier.cta.arrive.count", "barrier.arrive $0, $1;")
          .Case("barrier.cta.sync.aligned.all", "bar.sync $0;")
          .Case("barrier.cta.sync.aligned.count", "bar.sync $0, $1;")
          .Case("barrier.cta.sync.all", "barrier.sync $0;")
          .Case("barrier.cta.sync.count", "barrier.sync $0, $1;")
          .Case("exit", "exit;")
          .Case("nanosleep", "nanosleep.u32 $0;")
          .Case("redux.sync.add", "redux.sync.add.s32 $0, $1, $2;")
          .Case("redux.sync.and", "redux.sync.and.b32 $0, $1, $2;")
          .Case("redux.sync.max", "redux.sync.max.s32 $0, $1, $2;")
          .Case("redux.sync.min", "redux.sync.min.s32 $0, $1, $2;")
          .Case("redux.sync.or", "redux.sync.or.b32 $0, $1, $2;")
          .Case("redux.sync.umax", "redux.sync.max.u32 $0, $1, $2;")
          .Case("redux.sync.umin", "redux.sync.min.u32 $0, $1, $2;")
          .Case("redux.sync.xor", "redux.sync.xor.b32 $0, $1, $2;")
          .Default("");
  return Text.empty() ? nullptr
                      : callAsm(B, Text, Ty, SmallVector<Value *>(I.args()));
}

static Value *legalizeNVVM(Downgrade &D, IRBuilderBase &B, IntrinsicInst &I,
                           StringRef Name) {
  Type *Ty = I.getType();
  // Their pointer has the type of the result.
  if (Name.starts_with("atomic.") || Name.starts_with("ldg.global.") ||
      Name.starts_with("ldu.global.")) {
    bool IsScoped = Name.contains(".gen.");
    if ((IsScoped && D.is32()) || Ty->isPointerTy() ||
        Ty->getScalarType()->is16bitFPTy())
      return nullptr;
    return keepIntrinsic(D, B, I, Ty);
  }
  if (Name.starts_with("ptr.") && !Name.ends_with("param") &&
      !Name.starts_with("ptr.param"))
    return B.CreateAddrSpaceCast(I.getArgOperand(0), Ty);

  // These were one intrinsic for each type.
  if (is_contained({"ex2.approx", "ex2.approx.ftz", "fabs", "fabs.ftz"},
                   Name)) {
    std::string Old = ("nvvm." + Name + (Ty->isFloatTy() ? ".f" : ".d")).str();
    if ((Ty->isFloatTy() || Ty->isDoubleTy()) && isKnown(D, Old))
      return D.callOldIntrinsic(B, "llvm." + Old, Ty, I.getArgOperand(0));
  }
  if (Value *V = legalizeBarrier(D, B, I, Name))
    return V;
  return callInstruction(B, I, Name);
}

Value *downgrade::legalizeTargetIntrinsic(Downgrade &D, IRBuilderBase &B,
                                          IntrinsicInst &I) {
  StringRef Name = getBaseName(I);
  if (!Intrinsic::isOverloaded(I.getIntrinsicID()) && isKnown(D, Name))
    return keepIntrinsic(D, B, I);
  if (Name.consume_front("nvvm.") && D.isPTX())
    return legalizeNVVM(D, B, I, Name);
  // These are overloaded as they were in LLVM 7.
  if (Name.consume_front("amdgcn.") && getReader(D) == LLVM7 &&
      is_contained({"class", "cos", "div.fixup", "div.fmas", "fmed3", "fract",
                    "frexp.mant", "rcp", "rsq", "sin", "trig.preop"},
                   Name) &&
      !I.getArgOperand(0)->getType()->isBFloatTy())
    return keepIntrinsic(D, B, I);
  return nullptr;
}
