//===- LoweringUtils.h - Helpers of the lowerings ---------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_LOWER_LOWERINGUTILS_H
#define LLVM_LIB_TRANSFORMS_JULIA_LOWER_LOWERINGUTILS_H

#include "llvm/IR/IRBuilder.h"

namespace llvm::julia {

/// The position after \p I, ahead of any debug records that follow it.
inline BasicBlock::iterator getPointRightAfter(Instruction &I) {
  BasicBlock::iterator Next = std::next(I.getIterator());
  Next.setHeadBit(true);
  return Next;
}

/// Replaces all uses of \p Pair, a struct of two, with \p First and \p Second.
/// Extractions are folded away; for any other use, \p B, which must be at
/// \p Pair, rebuilds the struct.
void replacePair(IRBuilderBase &B, Instruction &Pair, Value *First,
                 Value *Second);

/// Calls \p Setjmp, which has the type of getSetjmpPrototype, on \p Buffer.
CallInst *emitSetjmp(IRBuilderBase &B, FunctionCallee Setjmp, Value *Buffer);

/// The call before the terminator of \p BB that nothing may separate from it,
/// if there is one.
CallInst *getCallTiedToReturn(BasicBlock &BB);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_LOWER_LOWERINGUTILS_H
