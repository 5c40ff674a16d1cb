//===- Finish.cpp - Hand a module to the back end -------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../DeviceModule.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;
using namespace llvm::julia;

/// Punctuation becomes '_', and other characters their code point: "∇step!"
/// gives "u2207_step_".
static std::string makeLegal(StringRef Name, const DeviceTarget &Target) {
  StringRef Punctuation = Target.getSymbolPunctuation();
  std::string Legal;
  for (const UTF8 *Next = Name.bytes_begin(); Next != Name.bytes_end();) {
    UTF32 Code = 0;
    if (isASCII(*Next) ||
        convertUTF8Sequence(&Next, Name.bytes_end(), &Code, strictConversion) !=
            conversionOK) {
      char C = *Next++;
      Legal += isAlnum(C) || Punctuation.contains(C) ? C : '_';
    } else {
      Legal += "u" + utohexstr(Code) + "_";
    }
  }
  // What an assembler takes for a number, a directive or a keyword.
  if (Legal.empty() || isDigit(Legal.front()) || Legal.front() == '.' ||
      (Legal.size() == 1 && !isAlpha(Legal.front())) ||
      Target.isReservedSymbol(Legal))
    Legal.insert(0, "julia_");
  return Legal;
}

static void legalizeNames(DeviceModule &DM) {
  for (GlobalValue &GV : DM.M.global_values()) {
    if (GV.getName().starts_with("llvm."))
      continue;
    std::string Legal = makeLegal(GV.getName(), DM.Target);
    if (Legal == GV.getName())
      continue;
    std::string Unique = Legal;
    for (unsigned Number = 2; DM.M.getNamedValue(Unique); ++Number)
      Unique = Legal + "_" + std::to_string(Number);
    GV.setName(Unique);
  }
}

static void replaceMarker(Module &M) {
  if (NamedMDNode *Flags = M.getModuleFlagsMetadata()) {
    SmallVector<MDNode *> Kept(Flags->operands());
    erase_if(Kept, [](MDNode *Flag) {
      return Flag->getOperand(1).equalsStr(VersionFlag) ||
             Flag->getOperand(1).equalsStr(OpenVersionsFlag) ||
             Flag->getOperand(1).equalsStr(LoweredFlag);
    });
    Flags->clearOperands();
    for (MDNode *Flag : Kept)
      Flags->addOperand(Flag);
  }
  M.addModuleFlag(Module::Max, LoweredFlag, 1);
}

/// It has served the optimizer. A back end may take it for the mark of a
/// buffer, and tell the driver so.
static void dropNoAliasOfBytes(DeviceModule &DM) {
  for (Function &F : DM.M)
    if (DM.isKernel(F))
      for (Argument &Arg : F.args())
        if (Arg.hasByValAttr() || Arg.hasByRefAttr())
          Arg.removeAttr(Attribute::NoAlias);
}

void DeviceFinishPass::lower(DeviceModule &DM) {
  removeUnusedGlobals(DM.M);
  dropNoAliasOfBytes(DM);
  stateAlignments(DM.M);
  DM.Target.prepare(DM.M);
  legalizeNames(DM);
  if (!DM.Opts.FullDebugInfo)
    DM.Target.reduceDebugInfo(DM.M);
  replaceMarker(DM.M);
  DM.Target.forget(DM.M);
}
