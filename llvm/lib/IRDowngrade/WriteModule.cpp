//===- WriteModule.cpp - Globals, functions and metadata ------------------===//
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

using namespace llvm;
using namespace llvm::downgrade;

static StringRef getLinkageName(const GlobalValue &GV) {
  switch (GV.getLinkage()) {
  case GlobalValue::ExternalLinkage:
    return isa<GlobalVariable>(GV) && GV.isDeclaration() ? " external" : "";
  case GlobalValue::AvailableExternallyLinkage:
    return " available_externally";
  case GlobalValue::LinkOnceAnyLinkage:
    return " linkonce";
  case GlobalValue::LinkOnceODRLinkage:
    return " linkonce_odr";
  case GlobalValue::WeakAnyLinkage:
    return " weak";
  case GlobalValue::WeakODRLinkage:
    return " weak_odr";
  case GlobalValue::AppendingLinkage:
    return " appending";
  case GlobalValue::InternalLinkage:
    return " internal";
  case GlobalValue::PrivateLinkage:
    return " private";
  case GlobalValue::ExternalWeakLinkage:
    return " extern_weak";
  case GlobalValue::CommonLinkage:
    return " common";
  }
  llvm_unreachable("unknown linkage");
}

/// Writes what follows the linkage of any global.
void Writer::writeVisibility(const GlobalValue &GV) {
  if (GV.hasPartition())
    D.refuse("'partition'");
  if (GV.isDSOLocal() && !GV.isImplicitDSOLocal() && !D.is32() && !D.isPTX())
    OS << " dso_local";
  OS << (GV.hasHiddenVisibility()      ? " hidden"
         : GV.hasProtectedVisibility() ? " protected"
                                       : "");
  StringRef Class = GV.hasDLLImportStorageClass()   ? "dllimport"
                    : GV.hasDLLExportStorageClass() ? "dllexport"
                                                    : "";
  if (Class.empty())
    return;
  if (D.is32() || D.isLibNVVM())
    D.refuse("'" + Class + "'");
  OS << ' ' << Class;
}

void Writer::writeThreadLocal(const GlobalValue &GV) {
  switch (GV.getThreadLocalMode()) {
  case GlobalValue::NotThreadLocal:
    break;
  case GlobalValue::GeneralDynamicTLSModel:
    OS << " thread_local";
    break;
  case GlobalValue::LocalDynamicTLSModel:
    OS << " thread_local(localdynamic)";
    break;
  case GlobalValue::InitialExecTLSModel:
    OS << " thread_local(initialexec)";
    break;
  case GlobalValue::LocalExecTLSModel:
    OS << " thread_local(localexec)";
    break;
  }
}

void Writer::writeUnnamedAddr(const GlobalValue &GV) {
  if (GV.hasGlobalUnnamedAddr())
    OS << " unnamed_addr";
  else if (GV.hasAtLeastLocalUnnamedAddr() && !D.is32())
    OS << " local_unnamed_addr";
}

void Writer::writePlacement(const GlobalObject &Object, MaybeAlign Alignment,
                            StringRef Separator) {
  if (Object.hasSection()) {
    OS << Separator << "section ";
    writeString(Object.getSection());
  }
  if (const Comdat *Group = Object.getComdat()) {
    Comdats.insert(Group);
    OS << Separator;
    writeName("comdat($", Group->getName());
    OS << ')';
  }
  writeAlignment(Separator, Alignment);
}

void Writer::writeVariable(const GlobalVariable &GV) {
  if (GV.getCodeModel())
    D.refuse("'code_model'");
  if (GV.isTagged())
    D.refuse("'sanitize_memtag'");
  if (GV.hasImplicitSection())
    D.refuse("a section that an attribute names");
  writeName("@", GV.getName());
  OS << " =" << getLinkageName(GV);
  writeVisibility(GV);
  writeThreadLocal(GV);
  if (!D.is32())
    writeUnnamedAddr(GV);
  if (unsigned Space = GV.getAddressSpace())
    OS << " addrspace(" << Space << ')';
  if (D.is32())
    writeUnnamedAddr(GV);
  OS << (GV.isExternallyInitialized() ? " externally_initialized" : "")
     << (GV.isConstant() ? " constant " : " global ");
  InListOfUsed =
      GV.getName() == "llvm.used" || GV.getName() == "llvm.compiler.used";
  Type *Ty = getPointee(Types.getType(&GV));
  if (GV.hasInitializer())
    writeTyped(*GV.getInitializer(), Ty);
  else
    writeType(Ty);
  InListOfUsed = false;
  writePlacement(GV, GV.getAlign(), ", ");
  OS << '\n';
}

void Writer::writeAlias(const GlobalAlias &Alias) {
  const Constant *Target = Alias.getAliasee();
  Type *Ty = Types.getType(&Alias);
  writeName("@", Alias.getName());
  OS << " =";
  if (D.is32()) {
    if (!isa<GlobalValue>(Target))
      D.refuse("an alias of a part of a global");
    writeVisibility(Alias);
    // It had no linkonce aliases. A weak one is merely never discarded.
    OS << " alias"
       << (Alias.hasLinkOnceLinkage() ? " weak" : getLinkageName(Alias)) << ' ';
  } else {
    if (Alias.hasAvailableExternallyLinkage())
      D.refuse("an alias that is 'available_externally'");
    OS << getLinkageName(Alias);
    writeVisibility(Alias);
    writeThreadLocal(Alias);
    writeUnnamedAddr(Alias);
    OS << " alias ";
    writeType(getPointee(Ty));
    OS << ", ";
  }
  if (isa<ConstantExpr>(Target))
    writeValue(*Target, Ty);
  else
    writeTyped(*Target, Ty);
  OS << '\n';
}

void Writer::writePersonality(const Function &F) {
  OS << " personality ";
  writeTyped(*F.getPersonalityFn(), F.getPersonalityFn()->getType());
}

void Writer::writeFunction(const Function &F) {
  if (F.hasPrefixData() || F.hasPrologueData())
    D.refuse(F.hasPrefixData() ? "'prefix'" : "'prologue'");
  if (F.hasGC())
    D.refuse("the collector '" + F.getGC() + "'");
  if (F.getAddressSpace())
    D.refuse("a function in address space " + Twine(F.getAddressSpace()));

  AttributeList Attrs = F.getAttributes();
  OS << (F.empty() ? "\ndeclare" : "\ndefine") << getLinkageName(F);
  writeVisibility(F);
  OS << spellCallingConv(D, F.getCallingConv())
     << spellValueAttributes(D, Attrs.getRetAttrs()) << ' ';
  writeType(F.getReturnType());
  OS << ' ';
  writeConstant(F);
  OS << '(';
  ListSeparator Comma;
  for (const Argument &Arg : F.args()) {
    OS << Comma;
    writeType(Types.getType(&Arg));
    OS << spellValueAttributes(D, Attrs.getParamAttrs(Arg.getArgNo()));
    if (!F.empty()) {
      OS << ' ';
      writeLocal(Arg);
    }
  }
  if (F.isVarArg())
    OS << Comma << "...";
  OS << ')';
  writeUnnamedAddr(F);
  OS << spellFunctionAttributes(D, F);
  writePlacement(F, F.getAlign(), " ");
  if (F.hasPersonalityFn() && !D.is32())
    writePersonality(F);
  OS << (F.empty() ? "\n" : " {\n");
  for (const BasicBlock &BB : F) {
    writeName(BB.isEntryBlock() ? "" : "\n", getLocalName(BB));
    OS << ":\n";
    for (const Instruction &I : BB)
      writeInstruction(I);
  }
  OS << (F.empty() ? "" : "}\n");
}

void Writer::writeNodeReference(const MDNode *Node) {
  OS << '!' << Nodes.try_emplace(Node, Nodes.size()).first->second;
}

void Writer::writeMetadata() {
  for (const NamedMDNode &List : D.M.named_metadata()) {
    OS << "\n!";
    for (auto [N, C] : enumerate(List.getName()))
      if (isAlpha(C) || (N && isDigit(C)) || StringRef("$._-").contains(C))
        OS << C;
      else
        OS << '\\' << toHex(StringRef(&C, 1));
    OS << " = !{";
    ListSeparator Comma;
    for (const MDNode *Node : List.operands()) {
      OS << Comma;
      writeNodeReference(Node);
    }
    OS << '}';
  }
  OS << (D.M.named_metadata_empty() ? "" : "\n") << (Nodes.empty() ? "" : "\n");

  // Metadata used to be a value, with a type.
  StringRef Keyword = D.is32() ? "metadata " : "";
  for (size_t N = 0; N != Nodes.size(); ++N) {
    const MDNode *Node = Nodes.begin()[N].first;
    OS << '!' << N << " = " << Keyword
       << (Node->isDistinct() && !D.is32() ? "distinct !{" : "!{");
    ListSeparator Comma;
    for (const Metadata *Op : Node->operands()) {
      OS << Comma;
      if (!Op) {
        OS << "null";
      } else if (const auto *String = dyn_cast<MDString>(Op)) {
        OS << Keyword << '!';
        writeString(String->getString());
      } else if (const auto *Wrapper = dyn_cast<ValueAsMetadata>(Op)) {
        writeTyped(*Wrapper->getValue(), Types.getType(Wrapper->getValue()));
      } else {
        OS << Keyword;
        writeNodeReference(cast<MDNode>(Op));
      }
    }
    OS << "}\n";
  }
}

static StringRef getSelectionName(Comdat::SelectionKind Kind) {
  switch (Kind) {
  case Comdat::Any:
    return "any";
  case Comdat::ExactMatch:
    return "exactmatch";
  case Comdat::Largest:
    return "largest";
  case Comdat::NoDeduplicate:
    return "noduplicates";
  case Comdat::SameSize:
    return "samesize";
  }
  llvm_unreachable("unknown selection kind");
}

void Writer::writeHeader() {
  auto WriteLine = [&](StringRef Prefix, StringRef Text) {
    if (Text.empty())
      return;
    OS << Prefix;
    writeString(Text);
    OS << '\n';
  };
  if (!D.is32())
    WriteLine("source_filename = ", D.M.getSourceFileName());
  WriteLine("target datalayout = ", D.M.getDataLayoutStr());
  WriteLine("target triple = ", D.TT.str());
  for (StringRef Line : split(D.M.getModuleInlineAsm(), '\n'))
    WriteLine("module asm ", Line);

  OS << (Structs.empty() ? "" : "\n");
  // Writing one may find more.
  for (size_t N = 0; N != Structs.size(); ++N) {
    StructType *Struct = Structs.begin()[N].first;
    writeType(Struct);
    OS << " = type ";
    writeStructBody(Struct);
    OS << '\n';
  }
  OS << (Comdats.empty() ? "" : "\n");
  for (const Comdat *Group : Comdats) {
    writeName("$", Group->getName());
    OS << " = comdat " << getSelectionName(Group->getSelectionKind()) << '\n';
  }
}

void Writer::writeModule(raw_ostream &Out) {
  D.M.getMDKindNames(KindNames);
  OS << (D.M.global_empty() ? "" : "\n");
  for (const GlobalVariable &GV : D.M.globals()) {
    D.setPlace(&GV);
    writeVariable(GV);
  }
  for (const GlobalAlias &Alias : D.M.aliases()) {
    D.setPlace(&Alias);
    writeAlias(Alias);
  }
  for (const GlobalIFunc &IFunc : D.M.ifuncs()) {
    D.setPlace(&IFunc);
    D.refuse("'ifunc'");
  }
  for (const Function &F : D.M) {
    D.setPlace(&F);
    if (!F.isIntrinsic())
      writeFunction(F);
  }
  D.setPlace(nullptr);
  writeMetadata();

  // Types must be defined before they are used, and only now are they known.
  std::string Rest = std::exchange(Body, "");
  writeHeader();
  Out << Body << Rest;
}

void downgrade::writeModule(Downgrade &D, raw_ostream &OS) {
  Writer(D).writeModule(OS);
}
