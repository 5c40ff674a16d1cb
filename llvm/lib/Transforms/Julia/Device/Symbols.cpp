//===- Symbols.cpp - The names that Julia gives ---------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Symbols.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Annotations.h"

using namespace llvm;
using namespace llvm::julia;

/// Splits PREFIX_NAME_NUMBER. The name is empty if \p Symbol has no such form.
static std::pair<StringRef, StringRef> splitSymbol(StringRef Symbol) {
  auto [Prefix, Rest] = Symbol.split('_');
  if (Prefix == "jlplt")
    Rest.consume_back("_got");
  auto [Name, Number] = Rest.rsplit('_');
  // An llvmcall adds 'u' and another number, and LLVM may add a dot and one.
  if (Number.empty() || !isDigit(Number.front()) ||
      Number.find_first_not_of("0123456789u.") != StringRef::npos)
    return {Prefix, ""};
  return {Prefix, Name};
}

StringRef julia::getRuntimeName(const GlobalValue &GV) {
  if (!GV.isDeclaration())
    return "";
  StringRef Name = GV.getName();
  if (Name.consume_front("jl_") || Name.consume_front("ijl_") ||
      Name == "small_typeof")
    return Name;
  return "";
}

SymbolKind julia::getSymbolKind(const GlobalValue &GV) {
  if (const auto *Variable = dyn_cast<GlobalVariable>(&GV);
      Variable && Variable->hasMetadata(md::ConstantGlobal))
    return SymbolKind::HostConstant;
  if (!getRuntimeName(GV).empty())
    return SymbolKind::Runtime;
  auto [Prefix, Name] = splitSymbol(GV.getName());
  if (Prefix == "jfptr" || Prefix == "jlcapi" ||
      Prefix.starts_with("tojlinvoke") ||
      (Prefix.rtrim("0123456789") == "japi" && !GV.isDeclaration()))
    return SymbolKind::Wrapper;
  if (Name.empty())
    return SymbolKind::Other;
  if (Prefix == "jlplt" || (Prefix == "ccall" && isa<GlobalVariable>(GV)))
    return SymbolKind::ForeignBinding;
  if (!GV.isDeclaration())
    return Prefix == "julia" ? SymbolKind::Method : SymbolKind::Other;
  if (is_contained({"j", "japi", "jsys", "jlsys", "julia"},
                   Prefix.rtrim("0123456789")))
    return SymbolKind::MissingMethod;
  return SymbolKind::Other;
}

StringRef julia::getSourceName(const GlobalValue &GV) {
  SymbolKind Kind = getSymbolKind(GV);
  if (Kind == SymbolKind::Other || Kind == SymbolKind::Runtime ||
      Kind == SymbolKind::HostConstant)
    return GV.getName();
  StringRef Name = splitSymbol(GV.getName()).second;
  return Name.empty() ? GV.getName() : Name;
}

StringRef julia::getShortName(const GlobalValue &GV) {
  StringRef Name = getSourceName(GV);
  StringRef Rest = Name;
  size_t Length = 0;
  return Rest.consume_front("_Z") && !Rest.consumeInteger(10, Length)
             ? Rest.take_front(Length)
             : Name;
}

StringRef julia::getTypeName(const GlobalValue &GV) {
  StringRef Name = GV.getName();
  return Name.consume_front("+") ? Name.rsplit('#').first : "";
}

std::string julia::getBoxedTypeName(StringRef Type) {
  size_t Capitals = Type.starts_with("u") ? 2 : 1;
  return Type.take_front(Capitals).upper() + Type.substr(Capitals).str();
}

StringRef julia::getSingletonException(const GlobalValue &GV) {
  return StringSwitch<StringRef>(getRuntimeName(GV))
      .Case("diverror_exception", "DivideError")
      .Case("undefref_exception", "UndefRefError")
      .Case("memory_exception", "OutOfMemoryError")
      .Case("stackovf_exception", "StackOverflowError")
      .Case("interrupt_exception", "InterruptException")
      .Case("readonlymemory_exception", "ReadOnlyMemoryError")
      .Default("");
}

bool julia::isFoldedOnDevice(const GlobalValue &GV) {
  if (!isa<GlobalVariable>(GV))
    return false;
  if (getSymbolKind(GV) == SymbolKind::HostConstant)
    return GV.getValueType()->isPointerTy();
  StringRef Name = getRuntimeName(GV);
  return Name.ends_with("_exception") ||
         is_contained({"nothing", "true", "false", "emptytuple",
                       "boxed_int8_cache", "boxed_uint8_cache"},
                      Name);
}
