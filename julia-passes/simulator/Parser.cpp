//===- Parser.cpp - Read PTX ----------------------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Reads what LLVM prints, and the inline assembly of Julia's packages. It
/// leaves the checking of types to ptxas.
///
//===----------------------------------------------------------------------===//

#include "Program.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"
#include <cstring>

using namespace ptx;
using llvm::StringRef;

std::optional<Type> Type::parse(StringRef Name) {
  if (Name == "pred")
    return Type{'p', 1};
  Type Ty;
  Ty.Lanes = Name.consume_back("x2") ? 2 : 1;
  if (Name == "bf16")
    return Type{'h', 16, Ty.Lanes};
  if (Name.empty() || !StringRef("busf").contains(Name[0]) ||
      Name.drop_front().getAsInteger(10, Ty.Bits) ||
      !llvm::is_contained({8U, 16U, 32U, 64U}, Ty.Bits))
    return std::nullopt;
  Ty.Kind = Name[0];
  return Ty;
}

uint64_t Type::extend(uint64_t Value) const {
  return isSigned() && Lanes == 1
             ? llvm::SignExtend64(Value, Bits)
             : Value & llvm::maskTrailingOnes<uint64_t>(Bits * Lanes);
}

namespace {
/// What precedes the name of a variable.
struct Declaration {
  /// Generic for a register.
  Space In = Space::Generic;
  Type Element;
  uint64_t Alignment = 1;
};

struct Scope {
  llvm::StringMap<Operand> Names;
  /// The first instruction, for the labels, which may be used ahead.
  size_t Start = 0;
  llvm::StringMap<Operand> Labels;
};

class Parser {
public:
  Parser(Module &M, GlobalMemory &Device)
      : M(M), Device(Device), Rest(M.Text) {}

  llvm::Error run();

private:
  void advance();
  StringRef take();
  bool consume(StringRef Wanted);
  void expect(StringRef Wanted);
  void skipLine();
  void skipPast(StringRef End);
  void fail(const llvm::Twine &Message);

  uint64_t parseNumber();
  uint64_t parseInitialValue();
  Declaration parseDeclaration();
  Operand parseVariable(const Declaration &D);
  void initialize(const Operand &Variable, unsigned ElementSize);
  void parseRegisters(const Declaration &D);
  std::vector<Operand> parseParameters();
  Operand parseName();
  Operand parseOperand();
  std::vector<Operand> parseOperands(StringRef End);
  void parseInstruction();
  void parseLabel(StringRef Name);
  void parseBlock();
  void parseFunction();

  Module &M;
  GlobalMemory &Device;
  StringRef Rest, Token;
  unsigned Line = 1;
  std::string Failure;
  Function *F = nullptr;
  std::vector<Scope> Scopes;
};
} // namespace

void Parser::fail(const llvm::Twine &Message) {
  if (Failure.empty())
    Failure = ("line " + llvm::Twine(Line) + ": " + Message).str();
  Rest = Token = "";
}

void Parser::advance() {
  auto Skip = [&](size_t Size) {
    Line += Rest.take_front(Size).count('\n');
    Rest = Rest.substr(Size);
  };
  for (size_t Before = 0; Before != Rest.size();) {
    Before = Rest.size();
    Skip(Rest.find_first_not_of(" \t\r\n"));
    if (Rest.starts_with("//"))
      Skip(Rest.find('\n'));
    else if (Rest.starts_with("/*"))
      Skip(std::min(Rest.find("*/"), Rest.size()) + 2);
  }
  size_t Size = 0;
  while (Size < Rest.size()) {
    // Directives need no space between them, as in .reg.pred.
    if (Size && Rest[0] == '.' && Rest[Size] == '.')
      break;
    if (Rest.substr(Size).starts_with("::"))
      Size += 2;
    else if (llvm::isAlnum(Rest[Size]) ||
             StringRef("_$%.").contains(Rest[Size]))
      ++Size;
    else
      break;
  }
  Token = Rest.take_front(std::max<size_t>(Size, 1));
  Rest = Rest.substr(Token.size());
}

StringRef Parser::take() {
  StringRef Taken = Token;
  if (Taken.empty())
    fail("the text ends too early");
  advance();
  return Taken;
}

bool Parser::consume(StringRef Wanted) {
  if (Token != Wanted)
    return false;
  advance();
  return true;
}

void Parser::expect(StringRef Wanted) {
  if (!consume(Wanted))
    fail("expected '" + Wanted + "', not '" + Token + "'");
}

void Parser::skipLine() {
  Rest = Rest.substr(Rest.find('\n'));
  advance();
}

void Parser::skipPast(StringRef End) {
  while (!Token.empty() && take() != End)
    ;
}

uint64_t Parser::parseNumber() {
  bool IsNegative = consume("-");
  StringRef Digits = take();
  uint64_t Value = 0;
  bool IsFloat = Digits.consume_front_insensitive("0f") ||
                 Digits.consume_front_insensitive("0d");
  if (Digits.rtrim('U').getAsInteger(IsFloat ? 16 : 0, Value))
    fail("expected a number, not '" + Digits + "'");
  return IsNegative ? -Value : Value;
}

/// A number, an address, or a byte of one as in 0xFF00(generic(table)+8).
uint64_t Parser::parseInitialValue() {
  if (Token == "-" || (!Token.empty() && llvm::isDigit(Token[0]))) {
    uint64_t Number = parseNumber();
    if (!consume("("))
      return Number;
    uint64_t Masked = parseInitialValue() & Number;
    expect(")");
    return Masked >> llvm::countr_zero(Number);
  }
  bool IsGeneric = consume("generic") && consume("(");
  Operand Target = parseName();
  if (IsGeneric)
    expect(")");
  if (Target.Kind != Operand::Number)
    fail(Target.Name + " is not declared");
  uint64_t Address = Target.Offset;
  while (consume("+") || Token == "-")
    Address += parseNumber();
  return Address;
}

static std::optional<Space> parseSpace(StringRef Directive) {
  return llvm::StringSwitch<std::optional<Space>>(Directive)
      .Case(".reg", Space::Generic)
      .Case(".global", Space::Global)
      .Case(".const", Space::Const)
      .Case(".shared", Space::Shared)
      .Case(".local", Space::Local)
      .Case(".param", Space::Param)
      .Default(std::nullopt);
}

Declaration Parser::parseDeclaration() {
  Declaration D;
  D.In = parseSpace(take()).value_or(Space::Generic);
  // What follows .ptr is about the memory that the parameter points to.
  for (bool IsPointee = false; Token.starts_with(".");) {
    StringRef Word = take().drop_front();
    IsPointee |= Word == "ptr";
    if (uint64_t Alignment = Word == "align" ? parseNumber() : 0)
      D.Alignment = IsPointee ? D.Alignment : Alignment;
    else if (Word == "b128")
      D.Element = {'b', 64, 2};
    else if (std::optional<Type> Ty = Type::parse(Word))
      D.Element = *Ty;
  }
  return D;
}

/// A place beyond \p End and a gap, with \p Alignment and no more.
static uint64_t placeAfter(uint64_t End, uint64_t Alignment) {
  return llvm::alignTo(End + Gap, 2 * Alignment) + Alignment;
}

Operand Parser::parseVariable(const Declaration &D) {
  Operand Variable;
  Variable.Name = take();
  Variable.In = D.In;
  Variable.Size = D.Element.getBytes();
  uint64_t Alignment = std::max(D.Alignment, Variable.Size);
  while (consume("[")) {
    Variable.Size *= Token == "]" ? 0 : parseNumber();
    expect("]");
  }
  if (D.In == Space::Global || D.In == Space::Const) {
    Variable.Offset = Device.allocate(Variable.Size, Alignment);
  } else if (D.In == Space::Shared && !Variable.Size) {
    Variable.Offset = SharedStart;
  } else if (D.In == Space::Shared) {
    Variable.Offset = placeAfter(M.SharedEnd, Alignment);
    M.Shared[Variable.Offset] = Variable.Size;
    M.SharedEnd = Variable.Offset + Variable.Size;
  } else if (F) {
    Variable.Kind = Operand::Frame;
    // A parent kernel lays out its child's parameters without gaps.
    bool IsLocal = D.In == Space::Local;
    Variable.Offset = IsLocal ? placeAfter(F->FrameSize, Alignment)
                              : llvm::alignTo(F->FrameSize, Alignment);
    F->Variables[Variable.Offset] = Variable.Size;
    F->FrameSize = Variable.Offset + Variable.Size + (IsLocal ? Gap : 0);
  }
  (Scopes.empty() ? M.Variables : Scopes.back().Names)[Variable.Name] =
      Variable;
  if (D.In == Space::Global || D.In == Space::Const)
    initialize(Variable, D.Element.getBytes());
  return Variable;
}

void Parser::initialize(const Operand &Variable, unsigned ElementSize) {
  char *Bytes = Device.find(Variable.Offset, Variable.Size);
  if (!Bytes)
    return fail("there is no memory for " + Variable.Name);
  std::memset(Bytes, 0, Variable.Size);
  if (!consume("="))
    return;
  bool IsList = consume("{");
  if (IsList && consume("}"))
    return;
  uint64_t Next = 0;
  do {
    uint64_t Value = parseInitialValue();
    if (Next + ElementSize > Variable.Size)
      return fail(Variable.Name + " has too many initial values");
    std::memcpy(Bytes + Next, &Value, ElementSize);
    Next += ElementSize;
  } while (IsList && consume(","));
  if (IsList)
    expect("}");
}

void Parser::parseRegisters(const Declaration &D) {
  auto Add = [&](const llvm::Twine &Name) {
    Operand &Register = Scopes.back().Names[Name.str()];
    Register.Kind = Operand::Register;
    Register.Index = F->NumRegisters++;
    Register.Size = uint64_t(D.Element.Bits) * D.Element.Lanes;
  };
  do {
    StringRef Name = take();
    if (!consume("<")) {
      Add(Name);
      continue;
    }
    for (uint64_t I = 0, Count = parseNumber(); I != Count; ++I)
      Add(Name + llvm::Twine(I));
    expect(">");
  } while (consume(","));
}

std::vector<Operand> Parser::parseParameters() {
  std::vector<Operand> Parameters;
  if (!consume("(") || consume(")"))
    return Parameters;
  do
    Parameters.push_back(parseVariable(parseDeclaration()));
  while (consume(","));
  expect(")");
  return Parameters;
}

Operand Parser::parseName() {
  StringRef Name = take();
  for (const Scope &S : llvm::reverse(Scopes))
    if (auto It = S.Names.find(Name); It != S.Names.end())
      return It->second;
  if (auto It = M.Variables.find(Name); It != M.Variables.end())
    return It->second;
  Operand Other;
  Other.Name = Name;
  if (auto It = M.Functions.find(Name); It != M.Functions.end())
    Other.Offset = reinterpret_cast<uint64_t>(&It->second);
  else if (Name == "WARP_SZ")
    Other.Offset = 32;
  else
    Other.Kind = Name == "_"             ? Operand::Sink
                 : Name.starts_with("%") ? Operand::Special
                                         : Operand::Symbol;
  return Other;
}

Operand Parser::parseOperand() {
  Operand Op;
  if (Token == "{" || Token == "(") {
    Op.Kind = Operand::List;
    Op.Items = parseOperands(take() == "{" ? "}" : ")");
    return Op;
  }
  // An address is its base with an offset. Only a texture's has more parts.
  if (consume("["))
    return parseOperands("]").front();
  if (Token == "-" || (!Token.empty() && llvm::isDigit(Token[0]))) {
    Op.Offset = parseNumber();
    return Op;
  }
  bool IsNegated = consume("!");
  Op = parseName();
  Op.IsNegated = IsNegated;
  if (consume("+") || Token == "-") {
    uint64_t Offset = parseNumber();
    Op.Offset += Offset;
    // What is left of the variable.
    if (Op.Kind == Operand::Frame)
      Op.Size -= std::min(Op.Size, Offset);
  }
  if (!consume("|"))
    return Op;
  Operand Pair;
  Pair.Kind = Operand::List;
  Pair.Items = {Op, parseOperand()};
  return Pair;
}

std::vector<Operand> Parser::parseOperands(StringRef End) {
  std::vector<Operand> Operands;
  if (End != "]" && consume(End))
    return Operands;
  do
    Operands.push_back(parseOperand());
  while (consume(","));
  expect(End);
  return Operands;
}

void Parser::parseInstruction() {
  Instruction I;
  I.Line = Line;
  I.Text = StringRef(Token.data(), Rest.end() - Token.data()).split(';').first;
  if (consume("@"))
    I.Guard = parseOperand();
  StringRef Opcode = take();
  if (consume(":"))
    return parseLabel(Opcode);
  for (StringRef Part : llvm::split(Opcode, '.')) {
    if (I.Name.empty())
      I.Name = Part;
    else if (std::optional<Type> Ty = Type::parse(Part))
      I.Types.push_back(*Ty);
    else
      I.Modifiers.push_back(Part);
  }
  I.Operands = parseOperands(";");
  I.Execute = findHandler(I);
  F->Code.push_back(std::move(I));
}

void Parser::parseLabel(StringRef Name) {
  Operand &Label = Scopes.back().Labels[Name];
  Label.Offset = F->Code.size();
  if (consume(".callprototype")) {
    skipPast(";");
  } else if (consume(".branchtargets")) {
    Label.Kind = Operand::List;
    Label.Items = parseOperands(";");
  }
}

static void resolveLabels(Operand &Op, const Scope &S) {
  if (auto It = S.Labels.find(Op.Name);
      Op.Kind == Operand::Symbol && It != S.Labels.end())
    Op = It->second;
  for (Operand &Item : Op.Items)
    resolveLabels(Item, S);
}

void Parser::parseBlock() {
  Scopes.emplace_back().Start = F->Code.size();
  while (!Token.empty() && Token != "}") {
    if (consume("{")) {
      parseBlock();
    } else if (Token == ".loc") {
      skipLine();
    } else if (Token == ".pragma" || Token == ";") {
      skipPast(";");
    } else if (parseSpace(Token)) {
      Declaration D = parseDeclaration();
      if (D.In == Space::Generic)
        parseRegisters(D);
      else
        parseVariable(D);
      expect(";");
    } else {
      parseInstruction();
    }
  }
  expect("}");
  for (Instruction &I : llvm::drop_begin(F->Code, Scopes.back().Start))
    for (Operand &Op : I.Operands)
      resolveLabels(Op, Scopes.back());
  Scopes.pop_back();
}

void Parser::parseFunction() {
  Function Parsed;
  F = &Parsed;
  Scopes.emplace_back();
  F->IsKernel = take() == ".entry";
  F->Results = parseParameters();
  F->Name = take();
  Function &Entry = M.Functions[F->Name];
  F->Parameters = parseParameters();
  while (Token.starts_with(".")) {
    StringRef Directive = take();
    uint64_t Product = 1;
    for (bool More = !Token.empty() && llvm::isDigit(Token[0]); More;
         More = consume(","))
      Product *= parseNumber();
    if (Directive == ".maxntid" || Directive == ".reqntid")
      F->MaxThreads = Product;
  }
  F->IsDefined = consume("{");
  if (F->IsDefined)
    parseBlock();
  else
    expect(";");
  Scopes.pop_back();
  F = nullptr;
  if (!Entry.IsDefined)
    Entry = std::move(Parsed);
}

llvm::Error Parser::run() {
  advance();
  while (!Token.empty()) {
    if (llvm::is_contained({".version", ".target", ".address_size", ".file"},
                           Token)) {
      skipLine();
    } else if (llvm::is_contained({".visible", ".extern", ".weak", ".common"},
                                  Token)) {
      advance();
    } else if (Token == ".section") {
      skipPast("}");
    } else if (Token == ".entry" || Token == ".func") {
      parseFunction();
    } else if (parseSpace(Token)) {
      parseVariable(parseDeclaration());
      expect(";");
    } else {
      fail("unexpected '" + Token + "'");
    }
  }
  return Failure.empty() ? llvm::Error::success()
                         : llvm::createStringError(Failure);
}

llvm::Expected<std::unique_ptr<Module>> Module::parse(StringRef Text,
                                                      GlobalMemory &Device) {
  auto M = std::make_unique<Module>();
  M->Text = Text.str();
  if (llvm::Error E = Parser(*M, Device).run())
    return std::move(E);
  return M;
}
