//===- SourcePlace.cpp - Places in a Julia programmer's code --------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SourcePlace.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;

/// The frames of \p I from the programmer's own line inwards. Code in a macro
/// such as @simd has frames too, which lead back to the programmer's file.
static SmallVector<const DILocation *> getFrames(const Instruction &I) {
  SmallVector<const DILocation *> Frames;
  for (const Instruction *At = &I; At; At = At->getNextNode()) {
    for (const DILocation *Loc = At->getDebugLoc(); Loc;
         Loc = Loc->getInlinedAt())
      Frames.push_back(Loc);
    if (!Frames.empty() && Frames.back()->getLine())
      break;
    Frames.clear();
  }
  std::reverse(Frames.begin(), Frames.end());
  size_t Own = 0;
  for (size_t N = 1; N < Frames.size(); ++N) {
    if (Frames[N]->getScope()->getSubprogram()->getName() != "macro expansion;")
      break;
    if (Frames[N]->getFilename() == Frames[0]->getFilename())
      Own = N;
  }
  Frames.erase(Frames.begin(), Frames.begin() + Own);
  return Frames;
}

DiagnosticLocation julia::getOwnLine(const Instruction &I) {
  SmallVector<const DILocation *> Frames = getFrames(I);
  return DebugLoc(Frames.empty() ? nullptr : Frames.front());
}

DiagnosticInfoOptimizationBase::Argument
julia::describePlace(StringRef Key, const Instruction &I) {
  std::vector<SourceFrame> Frames;
  if (SmallVector<const DILocation *> Own = getFrames(I); !Own.empty()) {
    Frames = getSourceFrames(Own.back());
    Frames.resize(Own.size());
  }
  std::string Text;
  raw_string_ostream OS(Text);
  if (!Frames.empty())
    OS << " at " << Frames.back().File << ':' << Frames.back().Line;
  if (Frames.size() > 1) {
    ListSeparator Separator;
    OS << " (in ";
    for (const SourceFrame &Frame : drop_begin(reverse(Frames)))
      OS << Separator << Frame.str();
    OS << ')';
  }
  DiagnosticInfoOptimizationBase::Argument Place(Key, escapeName(Text));
  Place.Loc = getOwnLine(I);
  return Place;
}

std::string julia::describeCallee(const CallBase &Call) {
  const auto *Generic = dyn_cast<GenericCallInst>(&Call);
  const auto *Callee = dyn_cast<Function>(Generic ? Generic->getTarget()
                                                  : Call.getCalledOperand());
  if (!Callee)
    return "a function that is chosen at run time";
  if (Callee->getName().ends_with("jl_apply_generic"))
    return "a dynamic dispatch";
  Attribute Signature = Callee->getFnAttribute(attr::Signature);
  return escapeName(Signature.isValid() ? Signature.getValueAsString()
                                        : Callee->getName());
}
