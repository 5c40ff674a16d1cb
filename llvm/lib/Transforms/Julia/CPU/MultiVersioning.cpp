//===- MultiVersioning.cpp - Clone for several CPUs -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/MultiVersioning.h"
#include "ClonePlan.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Diagnostic.h"

using namespace llvm;
using namespace llvm::julia;

PreservedAnalyses MultiVersioningPass::run(Module &M,
                                           ModuleAnalysisManager &AM) {
  const Dialect *D = M.getModuleFlag(mvflag::Enable) ? getDialect(M) : nullptr;
  if (!D)
    return PreservedAnalyses::all();
  bool RecordsTargets = !M.getModuleFlag(mvflag::Specs);
  bool Annotates = !M.getModuleFlag(mvflag::Annotated);
  bool Clones = !M.getModuleFlag(mvflag::SkipCloning) &&
                (!Opts.External || hasExplicitTables(M, *D));

  ClonePlan Plan;
  for (Function &F : M)
    Plan.Functions.insert({&F, Annotation()});
  Error E = readTargets(Plan, *D, Targets);
  if (!E && Annotates)
    E = annotate(
        Plan, *D,
        AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager());
  if (!E && (!Annotates || Clones))
    E = readAnnotations(Plan);
  if (!E && Clones)
    E = prepareCloning(Plan, M, *D, Opts.External);
  if (E) {
    reportError(M, ErrorKind::Multiversioning,
                "cannot multiversion '" + M.getModuleIdentifier() +
                    "': " + toString(std::move(E)));
    return PreservedAnalyses::all();
  }

  if (RecordsTargets)
    writeTargets(Plan, M, *D);
  if (Annotates)
    writeAnnotations(Plan, M);
  if (Clones) {
    VersionMap Made = cloneFunctions(Plan, M, *D);
    if (Plan.WritesTables)
      writeTables(Plan, Made, M, *D);
  }
  if (!RecordsTargets && !Annotates && !Clones)
    return PreservedAnalyses::all();

  PreservedAnalyses PA = PreservedAnalyses::allInSet<CFGAnalyses>();
  PA.preserve<FunctionAnalysisManagerModuleProxy>();
  PA.preserve<LoopAnalysis>();
  PA.abandon<CallGraphAnalysis>();
  return PA;
}
