//===- Downgrade.h - The steps of a downgrade -------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A downgrade has three stages. Passes first rewrite what the reader lacks, in
/// terms of today's IR. PointerTypes then gives each pointer a pointee. Last,
/// the writer spells the module out.
///
/// The writer knows only what the reader knows, and refuses the rest by name.
/// So a pass leaves alone what it cannot rewrite, and a construct that is added
/// to LLVM is refused until someone decides otherwise.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_IRDOWNGRADE_DOWNGRADE_H
#define LLVM_LIB_IRDOWNGRADE_DOWNGRADE_H

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IRDowngrade/IRDowngrade.h"
#include "llvm/TargetParser/Triple.h"
#include <set>

namespace llvm {
class IntrinsicInst;

namespace downgrade {

enum PTXAddrSpace : unsigned {
  PTXGeneric = 0,
  PTXGlobal = 1,
  PTXShared = 3,
  PTXConstant = 4,
  PTXLocal = 5,
};

/// The largest alignment that an old reader takes.
inline constexpr uint64_t MaxAlignment = 1 << 29;

/// An intrinsic as the reader declares it. Today's LLVM would object to its
/// name or its type, so an unnamed declaration stands in for it.
struct OldIntrinsic {
  StringRef Name;
  /// What its pointer parameters point to.
  Type *Pointee;
};

/// A module on its way to an older reader.
class Downgrade {
public:
  Downgrade(Module &M, DowngradeTarget Target);

  bool is32() const { return Target == DowngradeTarget::LLVM3_2; }
  bool isPTX() const { return TT.isNVPTX(); }
  /// Whether the reader is a libNVVM, of either generation.
  bool isLibNVVM() const { return isPTX() && Target != DowngradeTarget::LLVM7; }

  /// Sets the instruction or global, if any, that refusals are about.
  void setPlace(const Value *V) { Place = V; }
  /// Records that the reader cannot take \p What, a noun phrase.
  void refuse(const Twine &What);
  void refuse(const Type &Ty, const Twine &Before = "");
  Error takeRefusals();

  CallInst *callOldIntrinsic(IRBuilderBase &B, const Twine &Name, Type *Result,
                             ArrayRef<Value *> Args, Type *Pointee = nullptr);
  const OldIntrinsic *getOldIntrinsic(const Function &F) const;

  Module &M;
  const DowngradeTarget Target;
  /// The triple of the output.
  const Triple TT;

private:
  const Value *Place = nullptr;
  SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      Refusals;
  StringMap<Function *> StandIns;
  DenseMap<const Function *, OldIntrinsic> OldIntrinsics;
};

/// \name Passes over the module, in the order in which they run.
/// @{

/// Refuses the types and the targets that the other passes cannot work on.
void checkInput(Downgrade &D);
/// Sets the reader's data layout, and keeps every offset as it was.
void legalizeLayout(Downgrade &D);
void legalizeKernels(Downgrade &D);
void legalizeGlobals(Downgrade &D);
void legalizeInstructions(Downgrade &D);
void legalizeMetadata(Downgrade &D);
/// Refuses what the reader can parse but cannot compile to PTX.
void checkForPTX(Downgrade &D);
void writeModule(Downgrade &D, raw_ostream &OS);

/// @}
/// \name Rewrites of one instruction.
/// Each inserts code through \p B and returns the value that replaces the
/// instruction, or null if it does not apply. If the instruction has no value,
/// any other result means that it is to be erased. The new code is legalized in
/// turn, so a rewrite that returns null must not insert more in every round.
/// @{

Value *expandIntegerIntrinsic(Downgrade &D, IRBuilderBase &B, IntrinsicInst &I);
Value *expandFloatIntrinsic(Downgrade &D, IRBuilderBase &B, IntrinsicInst &I);
Value *expandVectorIntrinsic(IRBuilderBase &B, IntrinsicInst &I);
Value *legalizeTargetIntrinsic(Downgrade &D, IRBuilderBase &B,
                               IntrinsicInst &I);
Value *legalizeIntrinsic(Downgrade &D, IRBuilderBase &B, IntrinsicInst &I);
Value *legalizeForLibNVVM(Downgrade &D, IRBuilderBase &B, Instruction &I);
/// Deals with arithmetic on the types for which isStorageOnly holds.
Value *legalizeSmallFloat(Downgrade &D, IRBuilderBase &B, Instruction &I);
/// Returns \p I itself if it was changed in place.
Value *legalizeAtomic(Downgrade &D, IRBuilderBase &B, Instruction &I);

/// Applies a utility of LLVM that replaces and erases what it is given.
Value *rewriteCopy(IRBuilderBase &B, Instruction &I,
                   function_ref<void(Instruction *)> Utility);
/// Repeats the element-wise operation \p I for each element of its result.
Value *scalarize(IRBuilderBase &B, Instruction &I);
/// Computes \p I in a wider type than the 16-bit floating-point one it has.
Value *promoteFloat(IRBuilderBase &B, Instruction &I);
/// Calls the function of libm or libdevice that is \p Name for a double.
Value *callMathLibrary(Downgrade &D, IRBuilderBase &B, Instruction &I,
                       StringRef Name);

/// @}

/// Whether the reader lacks the floating-point type \p Ty. It is written as
/// i16.
bool isStorageOnly(const Downgrade &D, const Type *Ty);

/// Whether \p Ty is a vector such as <8 x i1>, whose elements lie closer
/// together than in an array.
bool isPackedVector(const Type *Ty);
bool containsPackedVector(const Type *Ty);

/// \p V, a floating-point scalar or vector, as integers.
Value *getBits(IRBuilderBase &B, Value *V);

/// Makes a stack slot in the entry block of the function that \p B is in.
AllocaInst *createSlot(IRBuilderBase &B, Type *Ty);

/// Calls PTX that must stay where it is among accesses to memory. \p Registers
/// are i32, and \p Result is void, i32 or i64.
CallInst *callAsm(IRBuilderBase &B, const Twine &Text, Type *Result,
                  ArrayRef<Value *> Registers = {});

/// Freezes the scalar \p V of \p Bits bits, which is an integer if they are
/// over 64, with inline PTX.
Value *freezeInRegisters(IRBuilderBase &B, Value *V, unsigned Bits);

/// The name of the intrinsic that \p I calls, without "llvm." and the types.
StringRef getBaseName(const IntrinsicInst &I);

/// Whether \p GV lists constructors or destructors.
bool isStructorList(const GlobalValue &GV);

/// The suffix that \p Ty adds to the name of an overloaded intrinsic.
std::string getSuffix(Type *Ty, Type *Pointee = nullptr);

/// Calls the intrinsic that the reader has under the name of \p I's.
CallInst *keepIntrinsic(Downgrade &D, IRBuilderBase &B, IntrinsicInst &I,
                        Type *Pointee = nullptr);

} // namespace downgrade
} // namespace llvm

#endif // LLVM_LIB_IRDOWNGRADE_DOWNGRADE_H
