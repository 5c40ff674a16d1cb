//===- NVPTXJuliaDebugInfo.cpp - Debug info that ptxas accepts ------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// With line tables or more, the PTX says `.target sm_90, debug`, and ptxas
/// does not optimize it. Directives keep the source lines without that. Name
/// tables need a newer PTX than LLVM chooses. The asm printer copies the names
/// of files and blocks into strings and comments, where ptxas takes only ASCII
/// and knows no escapes.
///
//===----------------------------------------------------------------------===//

#include "NVPTXJulia.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;
using namespace llvm::julia;

static bool isPlain(char C) { return isPrint(C) && C != '"'; }

static std::string percentEncode(StringRef Name) {
  std::string Encoded;
  for (char C : Name)
    Encoded += isPlain(C) ? std::string(1, C) : "%" + toHex(StringRef(&C, 1));
  return Encoded;
}

static DIFile *makePrintable(DIFile *File) {
  if (!File || (all_of(File->getFilename(), isPlain) &&
                all_of(File->getDirectory(), isPlain)))
    return File;
  return DIFile::get(File->getContext(), percentEncode(File->getFilename()),
                     percentEncode(File->getDirectory()));
}

static DICompileUnit *makeDirectivesOnly(const DICompileUnit &Unit) {
  return DICompileUnit::getDistinct(
      Unit.getContext(), Unit.getSourceLanguage(),
      makePrintable(Unit.getFile()), Unit.getProducer(), Unit.isOptimized(),
      Unit.getFlags(), Unit.getRuntimeVersion(), Unit.getSplitDebugFilename(),
      DICompileUnit::DebugDirectivesOnly, /*EnumTypes=*/nullptr,
      /*RetainedTypes=*/nullptr, /*GlobalVariables=*/nullptr,
      /*ImportedEntities=*/nullptr, /*Macros=*/nullptr, Unit.getDWOId(),
      Unit.getSplitDebugInlining(), Unit.getDebugInfoForProfiling(),
      DICompileUnit::DebugNameTableKind::None, Unit.getRangesBaseAddress(),
      Unit.getSysRoot(), Unit.getSDK());
}

void julia::useDebugDirectives(Module &M) {
  // The inliner names a block after the callee.
  for (Function &F : M)
    for (BasicBlock &BB : F)
      if (!all_of(BB.getName(), isPlain))
        BB.setName(percentEncode(BB.getName()));

  NamedMDNode *Units = M.getNamedMetadata("llvm.dbg.cu");
  if (!Units)
    return;
  ValueToValueMapTy Map;
  DebugInfoFinder Finder;
  Finder.processModule(M);
  auto MapFile = [&](const DIScope *Scope) {
    if (DIFile *File = makePrintable(Scope->getFile());
        File != Scope->getFile())
      Map.MD()[Scope->getFile()].reset(File);
  };
  for_each(Finder.subprograms(), MapFile);
  for_each(Finder.scopes(), MapFile);

  for (unsigned I = 0, E = Units->getNumOperands(); I != E; ++I) {
    auto *Unit = cast<DICompileUnit>(Units->getOperand(I));
    if (Unit->getEmissionKind() == DICompileUnit::NoDebug)
      continue;
    Units->setOperand(I, makeDirectivesOnly(*Unit));
    Map.MD()[Unit].reset(Units->getOperand(I));
  }
  if (!Map.hasMD())
    return;
  ValueMapper Mapper(Map,
                     RF_ReuseAndMutateDistinctMDs | RF_IgnoreMissingLocals);
  for (Function &F : M)
    Mapper.remapFunction(F);
  for (GlobalVariable &GV : M.globals())
    Mapper.remapGlobalObjectMetadata(GV);
}
