//===- HostAddresses.h - Find uses of host memory ---------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Types, symbols and global objects appear in Julia IR as addresses in the
/// process that wrote it. A device can compare and store them, but not read,
/// write or call through them.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_HOSTADDRESSES_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_HOSTADDRESSES_H

#include "DeviceModule.h"
#include "llvm/ADT/DenseSet.h"

namespace llvm::julia {

/// The values of a module that hold an address on the host, as far as that can
/// be told without following memory.
class HostAddresses {
public:
  explicit HostAddresses(const DeviceModule &DM);

  bool contains(const Value *V) const;

  /// Whether \p I reads or writes memory on the host.
  bool isAccessedBy(const Instruction &I) const;

private:
  DenseSet<const Value *> Values;
};

/// The host objects that \p M stores, passes on or merges with others, and that
/// may thus turn up as any object.
SmallVector<Constant *> findEscapingHostObjects(Module &M);

/// A symbol that only Julia's runtime can define, among the operands of \p I or
/// within the constants and variables that they refer to. Null if there is
/// none.
const GlobalValue *findHostSymbol(const Instruction &I);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_HOSTADDRESSES_H
