//===- CallPaths.cpp - How a kernel reaches an instruction ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CallPaths.h"
#include "ExceptionNames.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace llvm::julia;

CallPaths::CallPaths(const DeviceModule &DM) {
  for (const Function &F : DM.M)
    if (DM.isKernel(F))
      Callers.insert({&F, nullptr});
  for (size_t Next = 0; Next != Callers.size(); ++Next)
    for (const Instruction &I : instructions(*(Callers.begin() + Next)->first))
      if (const auto *Call = dyn_cast<CallBase>(&I))
        if (const Function *Callee = getTargetFunction(*Call))
          Callers.insert({Callee, Call});
}

SmallVector<const Instruction *>
CallPaths::getPath(const Instruction &I) const {
  SmallVector<const Instruction *> Path;
  for (const Instruction *At = &I; At; At = Callers.lookup(At->getFunction()))
    Path.push_back(At);
  return Path;
}

std::vector<SourceFrame> CallPaths::getFrames(const Instruction &I) const {
  std::vector<SourceFrame> Frames;
  for (const Instruction *At : getPath(I))
    append_range(Frames, getSourceFrames(At->getDebugLoc()));
  return Frames;
}
