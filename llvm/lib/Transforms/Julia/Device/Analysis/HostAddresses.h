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

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_HOSTADDRESSES_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_HOSTADDRESSES_H

#include "AddressFlow.h"
#include "HostObjects.h"
#include "llvm/ADT/SmallSet.h"
#include "llvm/IR/Dominators.h"

namespace llvm::julia {

/// Tells where the addresses on the host come to. Each is known by its
/// *origin*: a literal, a parameter of a kernel, or an instruction.
class HostAddresses : AddressFlow {
public:
  HostAddresses(const DeviceModule &DM, const HostObjects &Objects);

  /// The origins of what may be in \p U.
  SmallVector<const Value *, 2> getOrigins(const Use &U);

  /// The origin of an address that \p I may need the host's memory for, or
  /// null.
  const Value *findAccess(const Instruction &I);

  /// The origin of an address that \p I takes for the one that the host has
  /// for the object, although it is not, or the other way round. May be null.
  const Value *findFalseIdentity(const Instruction &I);

private:
  /// A comparison of an object, or of its tag, with a number.
  struct Test {
    const ICmpInst *Compare;
    uint64_t Number;
    bool IsOfTag;
  };

  void addTest(const ICmpInst &Compare);
  bool isDecidedAt(const Value &Condition, bool Outcome, const Use &U,
                   unsigned Depth = 0);
  bool isRuledOut(const Use &U, const Value *Origin) override;
  const Value *findPrinted(const CallBase &Print);
  bool isStandIn(const Value *Origin) const;

  bool testsOnlyForData(const Value &Tag, unsigned Depth = 0) const;

  const HostObjects &Objects;
  /// Those of the types that the module allocates with fields.
  SmallSet<uint64_t, 8> DataTags;
  DenseMap<const Value *, SmallVector<Test, 1>> Tests;
  DenseMap<const Function *, std::unique_ptr<DominatorTree>> Trees;
};

/// Whether \p I plainly accesses host memory, as seen without following any
/// address.
bool accessesHostDirectly(const Instruction &I, const HostObjects &Objects);

/// A symbol that only Julia's runtime can define, among the operands of \p I or
/// within the constants and variables that they refer to. Null if there is
/// none.
const GlobalValue *findHostSymbol(const Instruction &I);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_HOSTADDRESSES_H
