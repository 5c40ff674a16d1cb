//===- Diagnostic.cpp - Errors of the Julia passes ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace llvm::julia;

static int getDiagnosticKind() {
  static const int Kind = getNextAvailablePluginDiagnosticKind();
  return Kind;
}

std::string julia::escapeName(StringRef Name) {
  std::string Text;
  for (unsigned char C : json::isUTF8(Name) ? Name.str() : json::fixUTF8(Name))
    if (isASCII(C) && !isPrint(C))
      Text += {'\\', hexdigit(C >> 4), hexdigit(C & 15)};
    else
      Text += C;
  return Text;
}

std::string SourceFrame::str() const {
  return escapeName(Function + " at " + File) + ":" + std::to_string(Line);
}

std::vector<SourceFrame> julia::getSourceFrames(const DILocation *Loc) {
  std::vector<SourceFrame> Frames;
  for (; Loc; Loc = Loc->getInlinedAt()) {
    // Julia ends the name of a function that it inlined itself with ';'.
    StringRef Name = Loc->getScope()->getSubprogram()->getName();
    Name.consume_back(";");
    Frames.push_back({Name.str(), Loc->getFilename().str(), Loc->getLine()});
  }
  return Frames;
}

std::string julia::printValue(const Value &V, ModuleSlotTracker &Slots) {
  std::string Text;
  raw_string_ostream OS(Text);
  V.print(OS, Slots);
  return Text;
}

std::string julia::printValue(const Value &V) {
  std::string Text;
  raw_string_ostream OS(Text);
  V.print(OS);
  return Text;
}

DiagnosticInfoJulia::DiagnosticInfoJulia(ErrorKind Kind, const Twine &Summary,
                                         StringRef FunctionName,
                                         std::vector<Finding> Findings,
                                         DiagnosticSeverity Severity)
    : DiagnosticInfo(getDiagnosticKind(), Severity), Kind(Kind),
      Summary(Summary.str()), FunctionName(FunctionName),
      Findings(std::move(Findings)) {}

void DiagnosticInfoJulia::print(DiagnosticPrinter &DP) const {
  DP << Summary;
  for (const Finding &F : Findings) {
    if (!F.Message.empty())
      DP << "\n" << F.Message;
    if (!F.IR.empty())
      DP << "\n\t" << F.IR;
    unsigned Depth = 0;
    for (const SourceFrame &Frame : F.Frames)
      DP << "\n  [" << ++Depth << "] " << Frame.str();
    if (!F.Hint.empty())
      DP << "\n  hint: " << F.Hint;
  }
}

bool DiagnosticInfoJulia::classof(const DiagnosticInfo *DI) {
  return DI->getKind() == getDiagnosticKind();
}

void julia::reportError(const Module &M, ErrorKind Kind, const Twine &Message) {
  M.getContext().diagnose(DiagnosticInfoJulia(Kind, Message));
}

void julia::reportError(const Function &F, ErrorKind Kind, const Twine &Message,
                        std::vector<Finding> Findings) {
  F.getContext().diagnose(DiagnosticInfoJulia(
      Kind, Message + " in function " + escapeName(F.getName()), F.getName(),
      std::move(Findings)));
}

void julia::reportError(const Instruction &I, ErrorKind Kind,
                        const Twine &Message) {
  reportError(*I.getFunction(), Kind, Message,
              {{"", printValue(I), getSourceFrames(I.getDebugLoc())}});
}
