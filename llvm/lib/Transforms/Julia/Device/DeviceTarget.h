//===- DeviceTarget.h - What differs between GPUs ---------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// All that the device passes know about a target. It is chosen by triple, and
/// needs no header of a back end, so that it also serves an unpatched LLVM.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_DEVICETARGET_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_DEVICETARGET_H

#include "llvm/IR/Attributes.h"
#include "llvm/IR/CallingConv.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/Transforms/Julia/Device.h"
#include "llvm/Transforms/Julia/Diagnostic.h"

namespace llvm {
class GlobalValue;
class Instruction;

namespace julia {

struct CodeGenModule;

using GlobalRefusals = std::vector<std::pair<const GlobalValue *, Finding>>;

struct DeviceTarget {
  /// For messages.
  StringRef Name;
  /// The start of the names of the target's intrinsics.
  StringRef IntrinsicPrefix;
  DevicePassNames Passes;

  CallingConv::ID KernelConvention;
  /// How a kernel takes the bytes of a struct: byval or byref, and where.
  Attribute::AttrKind ParameterAttribute;
  unsigned ParameterAddrSpace;
  /// Whether the parameters follow OpenCL: those bytes are a struct, and no
  /// pointer is generic.
  bool HasOpenCLParameters;
  /// Whether a kernel has to take a value of this type as bytes, although it is
  /// no struct and no integer of an odd width. May be null.
  bool (*NeedsBytes)(Type *Ty);

  /// Until jl-device-addrspaces, 0 is generic too, as it is in Julia.
  unsigned GenericAddrSpace;
  unsigned GlobalAddrSpace;
  unsigned SharedAddrSpace;
  unsigned ConstantAddrSpace;
  /// Memory that only one thread can see. Where that is the target's space 0,
  /// this is a stand-in, which jl-device-addrspaces replaces.
  unsigned PrivateAddrSpace;

  /// Whether the driver provides CUDA's __assertfail.
  bool HasAssertFail;
  /// OpenCL's printf, if the driver provides it.
  StringRef Printf;
  /// Stops the calling thread, or, unless ExitIsPerThread, its whole wave. If
  /// there is none, there is no trap either, and a thread can only return.
  Intrinsic::ID Exit;
  bool ExitIsPerThread;

  /// The built-ins that only tell a thread where it is.
  ArrayRef<StringLiteral> PureFunctions;

  /// Whether LLVM's vectorizers must stay off, because they would make types
  /// that the target lacks.
  bool LacksVectors;

  /// Whether line tables turn off the assembler's optimizer.
  bool NeedsDebugDirectives;
  /// The characters of a symbol, besides letters and digits.
  StringRef SymbolPunctuation;

  /// The vendor's math library, and its name for a C function of float or
  /// double.
  StringRef MathLibrary;
  std::string (*GetMathFunction)(StringRef Name, bool IsDouble);
  /// How the names of the vendor's functions start that exist only as bitcode.
  ArrayRef<StringLiteral> LibraryPrefixes;
  /// The value, for code like \p F, of a constant that the vendor's libraries
  /// leave to their user. May be null.
  std::optional<uint64_t> (*GetLibrarySetting)(StringRef Name,
                                               const Function &F,
                                               const TargetMachine &TM);

  /// The value of __CUDA_ARCH for __nvvm_reflect. Null if there is no such
  /// thing.
  unsigned (*GetArchitecture)(const TargetMachine &TM);
  /// Objects need pointers that can point into any memory.
  bool (*HasGenericPointers)(const TargetMachine &TM);
  bool (*HasHalfArithmetic)(const TargetMachine &TM);
  bool (*HasBFloatArithmetic)(const TargetMachine &TM);

  /// The C math functions that the back end has code for, up to float.
  ArrayRef<StringLiteral> NativeMath;
  /// Those for which that code is only good enough with the flag afn.
  ArrayRef<StringLiteral> ApproximateMath;
  /// Whether it has code for all of them, in every type.
  bool HasAllMath;
  /// Whether the back end honors the ordering of a fence or atomic access.
  bool (*SelectsOrdering)(const Instruction &I, const TargetMachine &TM);
  /// Whether the back end knows a named synchronization scope.
  bool (*HasSyncScope)(StringRef Name);
  /// The scope of all threads of one GPU.
  StringRef DeviceScope;
  /// What stands in for a fence of that scope that cannot be selected.
  Intrinsic::ID (*GetBarrier)(StringRef Scope);

  /// The address spaces that exist besides those above.
  ArrayRef<unsigned> OtherAddrSpaces;
  /// How the names of LLVM's intrinsics start that only this back end lacks.
  ArrayRef<StringLiteral> MissingIntrinsics;

  /// Why the back end cannot take an instruction.
  std::optional<Finding> (*Check)(const DeviceModule &DM, const Instruction &I);
  /// The variables and functions that it cannot emit. May be null.
  GlobalRefusals (*CheckGlobals)(const DeviceModule &DM);
  /// A faster form of an instruction that its fast-math flags allow, or null.
  /// May be null itself.
  Value *(*Approximate)(Instruction &I);
  /// Rewrites a lowered module into what the back end can take.
  void (*Prepare)(Module &M);
  /// Runs the guards of Guards.h.
  void (*Guard)(CodeGenModule &CM);
};

/// Null if \p T is not a GPU that we know.
const DeviceTarget *getDeviceTarget(const Triple &T);

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_DEVICETARGET_H
