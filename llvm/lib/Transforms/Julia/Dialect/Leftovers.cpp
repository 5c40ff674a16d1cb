//===- Leftovers.cpp - What no pass will lower ----------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/Leftovers.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;

std::optional<Finding> julia::checkVersionHas(const Dialect &D,
                                              Feature Required,
                                              StringRef Construct) {
  if (D.mayHave(Required))
    return std::nullopt;
  return Finding{
      ("Julia " + D.getReleases().str() + " has no " + Construct).str(),
      "",
      {},
      "it is from Julia " + getReleases(Required).str() +
          "; check the module's version"};
}

/// Points \p Found at an instruction that uses \p F, or else at \p F.
static Finding locate(Finding Found, const Function &F) {
  const auto *User = F.use_empty() || !F.isDeclaration()
                         ? nullptr
                         : dyn_cast<Instruction>(F.user_back());
  Found.Message = ("in " + (User ? User->getFunction() : &F)->getName() + ": " +
                   Found.Message)
                      .str();
  if (User)
    Found.Frames = getSourceFrames(User->getDebugLoc());
  return Found;
}

static void report(const Module &M, ErrorKind Kind, StringRef Summary,
                   std::vector<Finding> Findings) {
  if (!Findings.empty())
    M.getContext().diagnose(
        DiagnosticInfoJulia(Kind, M.getModuleIdentifier() + ": " + Summary, "",
                            std::move(Findings)));
}

bool julia::verifyVersion(const Dialect &D) {
  std::vector<Finding> Findings;
  for (const Function &F : D.getModule()) {
    if (F.isDeclaration() && F.use_empty())
      continue;
    auto Check = [&](Feature Required, StringRef Construct) {
      if (std::optional<Finding> Found =
              checkVersionHas(D, Required, Construct))
        Findings.push_back(locate(std::move(*Found), F));
    };
    if (IntrinsicKind Kind = classifyName(F); Kind != IntrinsicKind::None)
      Check(getRequiredFeature(Kind), F.getName());
    for (AttributeSet Attrs : F.getAttributes()) {
      if (Attrs.hasAttribute(attr::GCStack))
        Check(Feature::GCStackParameter, "attribute \"gcstack\"");
      if (Attrs.hasAttribute(attr::ReturnRoots))
        Check(Feature::ReturnRootsAttribute,
              "attribute \"julia.return_roots\"");
    }
  }
  bool Fits = Findings.empty();
  report(D.getModule(), ErrorKind::Version,
         "the module does not fit its Julia version", std::move(Findings));
  return Fits;
}

void julia::verifyLowered(const Module &M) {
  std::vector<Finding> Findings;
  for (const Function &F : M)
    if (!F.use_empty() && classifyName(F) != IntrinsicKind::None)
      Findings.push_back(locate({(F.getName() + " is still used").str()}, F));
  report(M, ErrorKind::Lowering, "some of Julia's intrinsics were not lowered",
         std::move(Findings));
}
