//===- WriteInstructions.cpp - Instructions -------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Attributes.h"
#include "Writer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ExplicitFences.h"

using namespace llvm;
using namespace llvm::downgrade;

void Writer::writeOrdering(const Instruction &I, AtomicOrdering Ordering) {
  if (!I.isAtomic())
    return;
  if (StringRef Scope = getScopeName(I); !Scope.empty()) {
    if (D.is32())
      OS << " singlethread";
    else
      OS << " syncscope(\"" << Scope << "\")";
  }
  OS << ' ' << toIRString(Ordering);
}

void Writer::writeCall(const CallBase &Call) {
  // One refusal is enough, and a new intrinsic often has new types too.
  if (const Function *Callee = Call.getCalledFunction();
      Callee && Callee->isIntrinsic())
    return writeConstant(*Callee);
  for (unsigned N : seq(Call.getNumOperandBundles()))
    D.refuse("the operand bundle '" + Call.getOperandBundleAt(N).getTagName() +
             "'");
  if (const auto *Plain = dyn_cast<CallInst>(&Call)) {
    if (Plain->isMustTailCall() && (D.is32() || D.isLibNVVM()))
      D.refuse("'musttail'");
    OS << (Plain->isMustTailCall()              ? "musttail "
           : Plain->isTailCall()                ? "tail "
           : Plain->isNoTailCall() && !D.is32() ? "notail "
                                                : "");
  }
  AttributeList Attrs = Call.getAttributes();
  writeOpcode(Call);
  OS << spellCallingConv(D, Call.getCallingConv())
     << spellValueAttributes(D, Attrs.getRetAttrs()) << ' ';
  FunctionType *Signature = Types.getSignature(Call);
  writeType(Signature->isVarArg() ? Signature : Signature->getReturnType());
  OS << (Signature->isVarArg() && D.is32() ? "* " : " ");
  if (unsigned Space =
          Call.getCalledOperand()->getType()->getPointerAddressSpace())
    D.refuse("a call in address space " + Twine(Space));
  writeBare(Call.getCalledOperandUse());

  OS << '(';
  ListSeparator Comma;
  for (const Use &Arg : Call.args()) {
    OS << Comma;
    writeType(Types.getDemandedType(Arg));
    OS << spellValueAttributes(D, Attrs.getParamAttrs(Arg.getOperandNo()))
       << ' ';
    writeBare(Arg);
  }
  if (Call.isMustTailCall() && Call.getFunction()->isVarArg())
    OS << Comma << "...";
  OS << ')' << spellCallAttributes(D, Call);
  if (const auto *Invoke = dyn_cast<InvokeInst>(&Call)) {
    OS << " to label ";
    writeLocal(*Invoke->getNormalDest());
    OS << " unwind label ";
    writeLocal(*Invoke->getUnwindDest());
  }
}

/// In LLVM 3.2 the instruction has one ordering, is strong, and returns only
/// the value that it found.
void Writer::writeCmpXchg(const AtomicCmpXchgInst &CAS) {
  const Function &F = *CAS.getFunction();
  std::string Found = D.is32() ? makeName(F) : getLocalName(CAS).str();
  writeName("%", Found);
  OS << " = cmpxchg " << (CAS.isWeak() && !D.is32() ? "weak " : "")
     << (CAS.isVolatile() ? "volatile " : "");
  writeOperands(CAS);
  writeOrdering(CAS, CAS.getSuccessOrdering());
  if (!D.is32()) {
    OS << ' ' << toIRString(CAS.getFailureOrdering());
    return;
  }
  std::string Success = makeName(F), Half = makeName(F);
  OS << "\n  %" << Success << " = icmp eq ";
  writeTyped(CAS.getOperandUse(1));
  OS << ", %" << Found << "\n  %" << Half << " = insertvalue ";
  writeType(CAS.getType());
  OS << " undef, ";
  writeType(CAS.getCompareOperand()->getType());
  OS << " %" << Found << ", 0\n  ";
  writeLocal(CAS);
  OS << " = insertvalue ";
  writeType(CAS.getType());
  OS << " %" << Half << ", i1 %" << Success << ", 1";
}

/// Writes what follows the opcode and its flags.
void Writer::writeOperation(const Instruction &I) {
  if (I.isCast())
    return writeCastOperands(I);
  if (I.isBinaryOp() || isa<CmpInst>(I)) {
    if (const auto *Compare = dyn_cast<CmpInst>(&I))
      OS << CmpInst::getPredicateName(Compare->getPredicate()) << ' ';
    writeTyped(I.getOperandUse(0));
    OS << ", ";
    return writeBare(I.getOperandUse(1));
  }

  switch (I.getOpcode()) {
  case Instruction::Ret:
    OS << (I.getNumOperands() ? "" : "void");
    return writeOperands(I);
  case Instruction::ExtractElement:
  case Instruction::InsertElement:
  case Instruction::Resume:
  case Instruction::Select:
  case Instruction::Unreachable:
    return writeOperands(I);
  case Instruction::GetElementPtr:
    return writeGEPOperands(I);
  case Instruction::Br: {
    const auto &Branch = cast<BranchInst>(I);
    if (Branch.isConditional()) {
      writeTyped(I.getOperandUse(0));
      OS << ", ";
    }
    ListSeparator Comma;
    for (unsigned N : seq(Branch.getNumSuccessors())) {
      OS << Comma << "label ";
      writeLocal(*Branch.getSuccessor(N));
    }
    return;
  }
  case Instruction::Switch: {
    const auto &Switch = cast<SwitchInst>(I);
    writeTyped(I.getOperandUse(0));
    OS << ", label ";
    writeLocal(*Switch.getDefaultDest());
    OS << " [";
    for (const auto &Case : Switch.cases()) {
      OS << "\n    ";
      writeTyped(*Case.getCaseValue(), Case.getCaseValue()->getType());
      OS << ", label ";
      writeLocal(*Case.getCaseSuccessor());
    }
    OS << "\n  ]";
    return;
  }
  case Instruction::IndirectBr: {
    writeTyped(I.getOperandUse(0));
    OS << ", [";
    ListSeparator Comma;
    for (const Use &Target : drop_begin(I.operands())) {
      OS << Comma;
      writeTyped(Target);
    }
    OS << ']';
    return;
  }
  case Instruction::PHI: {
    writeType(Types.getType(&I));
    ListSeparator Comma(",");
    for (const Use &Op : I.operands()) {
      OS << Comma << " [ ";
      writeBare(Op);
      OS << ", ";
      writeLocal(*cast<PHINode>(I).getIncomingBlock(Op));
      OS << " ]";
    }
    return;
  }
  case Instruction::Alloca: {
    const auto &Slot = cast<AllocaInst>(I);
    if (Slot.isUsedWithInAlloca())
      D.refuse("'inalloca'");
    if (Slot.isSwiftError() && (D.is32() || D.isLibNVVM()))
      D.refuse("'swifterror'");
    OS << (Slot.isSwiftError() ? "swifterror " : "");
    writeType(Slot.getAllocatedType());
    if (Slot.isArrayAllocation()) {
      OS << ", ";
      writeOperands(I);
    }
    writeAlignment(", ", Slot.getAlign());
    unsigned Space = Slot.getAddressSpace();
    if (Space != D.M.getDataLayout().getAllocaAddrSpace())
      D.refuse("an 'alloca' in address space " + Twine(Space));
    if (Space)
      OS << ", addrspace(" << Space << ')';
    return;
  }
  case Instruction::Load:
  case Instruction::Store: {
    const auto *Load = dyn_cast<LoadInst>(&I);
    OS << (I.isAtomic() ? "atomic " : "")
       << (I.isVolatile() ? "volatile " : "");
    if (Load && !D.is32()) {
      writeType(I.getType());
      OS << ", ";
    }
    writeOperands(I);
    writeOrdering(I, Load ? Load->getOrdering()
                          : cast<StoreInst>(I).getOrdering());
    Align Claimed = Load ? Load->getAlign() : cast<StoreInst>(I).getAlign();
    return writeAlignment(", ", std::min(Claimed, Align(MaxAlignment)));
  }
  case Instruction::AtomicRMW: {
    const auto &RMW = cast<AtomicRMWInst>(I);
    OS << (RMW.isVolatile() ? "volatile " : "")
       << AtomicRMWInst::getOperationName(RMW.getOperation()) << ' ';
    writeOperands(I);
    return writeOrdering(I, RMW.getOrdering());
  }
  case Instruction::Fence:
    return writeOrdering(I, cast<FenceInst>(I).getOrdering());
  case Instruction::ShuffleVector: {
    writeOperands(I);
    OS << ", ";
    Constant *Mask = cast<ShuffleVectorInst>(I).getShuffleMaskForBitcode();
    return writeTyped(*Mask, Mask->getType());
  }
  case Instruction::ExtractValue:
  case Instruction::InsertValue:
    writeOperands(I);
    for (unsigned Index : isa<InsertValueInst>(I)
                              ? cast<InsertValueInst>(I).getIndices()
                              : cast<ExtractValueInst>(I).getIndices())
      OS << ", " << Index;
    return;
  case Instruction::VAArg:
    writeOperands(I);
    OS << ", ";
    return writeType(I.getType());
  case Instruction::LandingPad: {
    const auto &Pad = cast<LandingPadInst>(I);
    writeType(I.getType());
    if (D.is32())
      writePersonality(*I.getFunction());
    OS << (Pad.isCleanup() ? " cleanup" : "");
    for (const Use &Clause : I.operands()) {
      OS << (Pad.isCatch(Clause.getOperandNo()) ? " catch " : " filter ");
      writeTyped(Clause);
    }
    return;
  }
  default:
    D.refuse("the instruction '" + Twine(I.getOpcodeName()) + "'");
  }
}

void Writer::writeInstruction(const Instruction &I) {
  D.setPlace(&I);
  OS << "  ";
  if (const auto *CAS = dyn_cast<AtomicCmpXchgInst>(&I)) {
    writeCmpXchg(*CAS);
    OS << '\n';
    return;
  }
  if (!I.getType()->isVoidTy()) {
    writeLocal(I);
    OS << " = ";
  }
  if (isa<CallInst, InvokeInst>(I)) {
    writeCall(cast<CallBase>(I));
  } else {
    writeOpcode(I);
    OS << (isa<FenceInst, UnreachableInst>(I) ? "" : " ");
    writeOperation(I);
  }

  SmallVector<std::pair<unsigned, MDNode *>> Attachments;
  I.getAllMetadataOtherThanDebugLoc(Attachments);
  for (auto [Kind, Node] : Attachments) {
    OS << ", !" << KindNames[Kind] << ' ';
    writeNodeReference(Node);
  }
  OS << '\n';
}
