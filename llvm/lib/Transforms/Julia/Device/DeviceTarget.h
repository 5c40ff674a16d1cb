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

namespace llvm {
class Instruction;

namespace julia {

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

  unsigned GenericAddrSpace;
  unsigned GlobalAddrSpace;
  unsigned SharedAddrSpace;
  unsigned ConstantAddrSpace;
  /// Memory that only one thread can see.
  unsigned PrivateAddrSpace;

  /// Whether the driver provides CUDA's __assertfail.
  bool HasAssertFail;
  /// Stops the calling thread, or, unless ExitIsPerThread, its whole wave.
  Intrinsic::ID Exit;
  bool ExitIsPerThread;

  /// Whether line tables turn off the assembler's optimizer.
  bool NeedsDebugDirectives;
  /// The characters of a symbol, besides letters and digits.
  StringRef SymbolPunctuation;

  /// The vendor's math library, and its name for a C function of float or
  /// double.
  StringRef MathLibrary;
  std::string (*GetMathFunction)(StringRef Name, bool IsDouble);

  /// The value of __CUDA_ARCH for __nvvm_reflect. Null if there is no such
  /// thing.
  unsigned (*GetArchitecture)(const TargetMachine &TM);
  /// Objects need pointers that can point into any memory.
  bool (*HasGenericPointers)(const TargetMachine &TM);
  bool (*HasHalfArithmetic)(const TargetMachine &TM);
  bool (*HasBFloatArithmetic)(const TargetMachine &TM);

  /// The C math functions that the back end has code for, up to float.
  ArrayRef<StringLiteral> NativeMath;
  /// Whether the back end honors the ordering of a fence or atomic access.
  bool (*SelectsOrdering)(const Instruction &I, const TargetMachine &TM);
  /// Whether the back end knows a named synchronization scope.
  bool (*HasSyncScope)(StringRef Name);
  /// What stands in for a fence of that scope that cannot be selected.
  Intrinsic::ID (*GetBarrier)(StringRef Scope);
};

/// Null if \p T is not a GPU that we know.
const DeviceTarget *getDeviceTarget(const Triple &T);

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_DEVICETARGET_H
