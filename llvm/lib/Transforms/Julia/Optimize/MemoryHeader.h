//===- MemoryHeader.h - A Memory on the stack -------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_MEMORYHEADER_H
#define LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_MEMORYHEADER_H

#include "../Analysis/Escape.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace llvm::julia {
class InstructionOrder;

/// The header of a small Memory: its length, then a pointer to its data, which
/// follows inline. The allocator fills in both, so a stack copy has to as well.
///
/// Left at that, the copy would hold its own address, and SROA would give up on
/// it. So loads of the data pointer are replaced with its known value.
class MemoryHeader {
public:
  /// The offset of the inline data.
  static uint64_t getDataOffset(const DataLayout &DL);
  /// The most data that is inline.
  static uint64_t getMaxDataSize(const DataLayout &DL);

  /// Finds the accesses of the data pointer, before \p Alloc is moved.
  MemoryHeader(AllocMemoryInst &Alloc, const Dialect &D);

  /// Fills in the header of \p Copy and forwards the data pointer, after the
  /// uses have been moved there.
  void materialize(AllocaInst &Copy, InstructionOrder &Order);

private:
  void visit(Use &U, ObjectOffset Offset);
  void visitAccess(Instruction &I, Type *Ty, ObjectOffset Offset);
  void visitCall(CallInst &Call, Use &U, ObjectOffset Offset);
  /// Whether \p Size bytes at \p Offset may overlap the data pointer.
  bool touchesPointer(ObjectOffset Offset, std::optional<uint64_t> Size) const;

  AllocMemoryInst &Alloc;
  const Dialect &D;
  const DataLayout &DL;
  SmallVector<std::pair<Instruction *, ObjectOffset>, 8> Worklist;

  /// Loads and stores of exactly the data pointer.
  SmallVector<LoadInst *, 4> PointerLoads;
  SmallVector<StoreInst *, 2> PointerStores;
  /// Stores, to any place, whose value is the address of the data.
  SmallPtrSet<StoreInst *, 2> DataAddressStores;
  /// Whether the data pointer may change, or be read in some other way.
  bool MayChange = false;
  bool MayBeRead = false;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_MEMORYHEADER_H
