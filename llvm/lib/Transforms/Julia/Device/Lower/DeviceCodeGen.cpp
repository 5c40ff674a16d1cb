//===- DeviceCodeGen.cpp - The last step for a GPU ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/DeviceCodeGen.h"
#include "../DeviceModule.h"
#include "../Symbols.h"
#include "Addrspaces.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::julia;

void CodeGenModule::refuse(const GlobalValue &GV, const Twine &Message,
                           const Twine &Hint) {
  Refusals.push_back(julia::refuse(
      escapeName(("in " + getShortName(GV) + ": " + Message).str()), Hint));
}

void CodeGenModule::refuse(const Instruction &I, const Twine &Message,
                           const Twine &Hint) {
  refuse(*I.getFunction(), Message, Hint);
  Refusals.back().Frames = getSourceFrames(I.getDebugLoc());
}

/// No later linker has the functions of the vendor's bitcode libraries.
static void checkLibraryCalls(CodeGenModule &CM) {
  for (Function &F : CM.M) {
    if (!F.isDeclaration() || !CM.Target.isLibraryFunction(F.getName()))
      continue;
    if (SmallVector<CallInst *> Calls = getDirectCalls(&F); !Calls.empty())
      CM.refuse(*Calls.back(), F.getName() + " is not defined",
                "link the vendor's library that has it, with "
                "-julia-link=FILE.bc");
  }
}

void julia::prepareForCodeGen(Module &M, const DeviceTarget &Target) {
  expandIndirectBranches(M);
  stateAlignments(M);
  Target.prepare(M);
  CodeGenModule CM = {M, Target.TM, Target};
  checkLibraryCalls(CM);
  Target.guard(CM);
  if (Target.Spaces.Generic == 0)
    hideConstantAddresses(M, /*Variables=*/false);
  if (!CM.Refusals.empty()) {
    reportRefusals(M, Target, std::move(CM.Refusals));
    removeAllCode(M);
  }
}
