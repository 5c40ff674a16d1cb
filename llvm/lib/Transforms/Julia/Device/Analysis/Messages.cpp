//===- Messages.cpp - The text of an exception ----------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Messages.h"
#include "../Symbols.h"
#include "ExceptionNames.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::PatternMatch;

/// In place of what cannot be printed.
static constexpr StringLiteral Unknown = "?";
// For a parameter that is printed whatever it is, or only if it is a string.
static constexpr StringLiteral AnyParameter = "%s";
static constexpr StringLiteral TextParameter = "%S";
/// A driver's printf takes no more.
static constexpr size_t MaxValues = 32;
static constexpr unsigned MaxDepth = 16;

StringRef julia::getCalleeName(const CallBase &Call,
                               const HostObjects &Objects) {
  if (const auto *Generic = dyn_cast<GenericCallInst>(&Call))
    if (const HostObject *Callee = Objects.find(Generic->getFunctionObject());
        Callee && !Callee->Name.empty())
      return Callee->getShortName();
  const Function *Target = getTargetFunction(Call);
  return Target ? getSourceName(*Target) : "";
}

bool julia::isStringBuilder(const CallBase &Call, const HostObjects &Objects) {
  StringRef Name = getCalleeName(Call, Objects);
  return is_contained({"print_to_string", "string", "_string", "LazyString"},
                      Name);
}

/// The arguments that the programmer wrote.
static SmallVector<const Use *> getJuliaArguments(const CallBase &Call) {
  if (const auto *Generic = dyn_cast<GenericCallInst>(&Call))
    return to_vector(make_pointer_range(Generic->getBoxedArguments()));
  SmallVector<const Use *> Args;
  for (const Use &Arg : Call.args())
    if (!Call.paramHasAttr(Arg.getOperandNo(), Attribute::StructRet) &&
        !Call.paramHasAttr(Arg.getOperandNo(), Attribute::SwiftSelf) &&
        !isa<AllocaInst>(Arg->stripPointerCasts()))
      Args.push_back(&Arg);
  return Args;
}

/// What is last put into the memory at \p Start: a value, or a call that fills
/// it. Julia fills a new object once, from front to back.
static Value *findLastContent(Value &Start, unsigned Depth = 0) {
  Instruction *Last = nullptr;
  SmallVector<Value *> Addresses = {&Start};
  while (!Addresses.empty()) {
    for (Use &U : Addresses.pop_back_val()->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      auto *Call = dyn_cast<CallBase>(I);
      bool Fills = U.getOperandNo() == 0 ? Call && (isa<MemCpyInst>(I) ||
                                                    Call->hasStructRetAttr())
                                         : isa<StoreInst>(I);
      if (isa<AddrSpaceCastInst, BitCastInst, GetElementPtrInst>(I))
        Addresses.push_back(I);
      else if (Fills && Last && Last->getParent() != I->getParent())
        return nullptr;
      else if (Fills && (!Last || Last->comesBefore(I)))
        Last = I;
    }
  }
  if (auto *Store = dyn_cast_if_present<StoreInst>(Last))
    return Store->getValueOperand();
  auto *Copy = dyn_cast_if_present<MemCpyInst>(Last);
  if (!Copy)
    return Last;
  auto *Source = dyn_cast<AllocaInst>(Copy->getSource());
  return Source && Depth != 2 ? findLastContent(*Source, Depth + 1) : nullptr;
}

namespace {
class TextBuilder {
public:
  TextBuilder(IRBuilderBase &B, const HostObjects &Objects,
              const DominatorTree &DT, bool KeepParameters)
      : B(B), Objects(Objects), DT(DT), KeepParameters(KeepParameters) {}

  void addLiteral(StringRef Literal);
  void addObject(Value *V, bool OnlyText, unsigned Depth = 0);
  void addArguments(const CallBase &Call, unsigned Depth = 0);
  void addException(Value *V, unsigned Depth = 0);
  void addAgain(const ExceptionText &Old);
  void addBounds(const BasicBlock &Failed);

  ExceptionText Text;

private:
  Value *makeAvailable(Value *V, unsigned Depth = 0);
  void addNumber(Value *V, bool IsSigned);
  bool addConstant(const HostObject &Object, bool OnlyText);
  bool addBox(Value *V);

  IRBuilderBase &B;
  const HostObjects &Objects;
  const DominatorTree &DT;
  bool KeepParameters;
};
} // namespace

void TextBuilder::addLiteral(StringRef Literal) {
  for (char C : Literal)
    if (C != '\0')
      Text.Format.append(C == '%' ? 2 : 1, C);
}

/// The throw takes the place of the first operation that needs the runtime, and
/// Julia may compute a part of the message after that.
Value *TextBuilder::makeAvailable(Value *V, unsigned Depth) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || DT.dominates(I, &*B.GetInsertPoint()))
    return V;
  if (Depth == 4 || isa<PHINode>(I) || I->mayReadFromMemory() ||
      !isSafeToSpeculativelyExecute(I))
    return nullptr;
  SmallVector<Value *> Operands;
  for (Value *Operand : I->operands())
    if (!Operands.emplace_back(makeAvailable(Operand, Depth + 1)))
      return nullptr;
  Instruction *Copy = B.Insert(I->clone());
  for (auto [U, Operand] : zip_equal(Copy->operands(), Operands))
    U.set(Operand);
  return Copy;
}

void TextBuilder::addNumber(Value *V, bool IsSigned) {
  Type *Ty = V->getType();
  if ((!Ty->isIntegerTy() && !Ty->isFloatingPointTy()) ||
      Ty->getPrimitiveSizeInBits() > 64 || Text.Values.size() == MaxValues ||
      !(V = makeAvailable(V)))
    return addLiteral(Unknown);
  if (Ty->isIntegerTy()) {
    Text.Format += IsSigned ? "%lld" : "%llu";
    V = B.CreateIntCast(V, B.getInt64Ty(), IsSigned);
  } else {
    Text.Format += Ty->isDoubleTy() ? "%.15g" : "%.7g";
    V = B.CreateBitCast(B.CreateFPExt(V, B.getDoubleTy()), B.getInt64Ty());
  }
  Text.Values.push_back(V);
}

/// The type of a number with this name, or null.
static Type *getNumberType(StringRef Name, LLVMContext &Ctx) {
  unsigned Bits = 0;
  if (Name == "Core.Float32" || Name == "Core.Float64")
    return Name.ends_with("32") ? Type::getFloatTy(Ctx)
                                : Type::getDoubleTy(Ctx);
  if ((Name.consume_front("Core.Int") || Name.consume_front("Core.UInt")) &&
      !Name.getAsInteger(10, Bits) && Bits >= 8 && Bits <= 64)
    return Type::getIntNTy(Ctx, Bits);
  return nullptr;
}

bool TextBuilder::addConstant(const HostObject &Object, bool OnlyText) {
  const HostObject *Kind = Objects.find(Object.Tag);
  StringRef TypeName = Kind ? Kind->Name : StringRef();
  // A string has its length, its bytes and a zero.
  if (TypeName == "Core.String" && Object.Bytes) {
    addLiteral(Object.Bytes->substr(8));
    return true;
  }
  if (OnlyText)
    return false;
  Type *Number = getNumberType(TypeName, B.getContext());
  if (Number && Object.Bytes &&
      Object.Size * 8 == Number->getPrimitiveSizeInBits()) {
    APInt Bits(Object.Size * 8, 0);
    LoadIntFromMemory(Bits, Object.Bytes->bytes_begin(), Object.Size);
    addNumber(B.CreateBitCast(B.getInt(Bits), Number), !TypeName.contains('U'));
    return true;
  }
  if (Object.Kind == HostObject::Value)
    return false;
  addLiteral(Object.getShortName());
  return true;
}

bool TextBuilder::addBox(Value *V) {
  if (auto *Alloc = dyn_cast<AllocObjInst>(V)) {
    const HostObject *Type = Objects.find(Alloc->getTypeTag());
    Value *Content = Type && getNumberType(Type->Name, B.getContext())
                         ? findLastContent(*Alloc)
                         : nullptr;
    if (Content)
      addNumber(Content, !StringRef(Type->Name).contains('U'));
    return Content;
  }
  if (auto *Call = dyn_cast<CallInst>(V)) {
    const Function *Callee = Call->getCalledFunction();
    StringRef Name = Callee ? getRuntimeName(*Callee) : "";
    if (!Name.consume_front("box_") || Call->arg_size() != 1 || Name == "char")
      return false;
    addNumber(Call->getArgOperand(0), Name.starts_with("int"));
    return true;
  }
  // The box of a byte is from a table.
  auto *Load = dyn_cast<LoadInst>(V);
  auto *Slot =
      Load ? dyn_cast<GetElementPtrInst>(Load->getOperand(0)) : nullptr;
  Value *Byte = nullptr;
  if (!Slot || !Slot->getOperand(0)->getName().starts_with("jl_boxed_") ||
      !PatternMatch::match(Slot->getOperand(Slot->getNumOperands() - 1),
                           m_ZExt(m_Value(Byte))))
    return false;
  addNumber(Byte, !Slot->getOperand(0)->getName().contains("uint"));
  return true;
}

void TextBuilder::addObject(Value *V, bool OnlyText, unsigned Depth) {
  V = V->stripPointerCasts();
  if (const HostObject *Object = Objects.find(V);
      Object && addConstant(*Object, OnlyText))
    return;
  if (auto *Call = dyn_cast<CallBase>(V);
      Call && Depth != MaxDepth && isStringBuilder(*Call, Objects))
    return addArguments(*Call, Depth + 1);
  if (KeepParameters && isa<Argument>(V) && isTrackedPointer(V->getType())) {
    Text.Format += OnlyText ? TextParameter : AnyParameter;
    return Text.Values.push_back(V);
  }
  if (!OnlyText && !addBox(V))
    addLiteral(Unknown);
}

void TextBuilder::addArguments(const CallBase &Call, unsigned Depth) {
  for (const Use *Arg : getJuliaArguments(Call))
    if ((*Arg)->getType()->isPointerTy())
      addObject(*Arg, /*OnlyText=*/false, Depth);
    else
      addNumber(*Arg, !Call.paramHasAttr(Arg->getOperandNo(), Attribute::ZExt));
}

/// An exception that has a message has it last.
void TextBuilder::addException(Value *V, unsigned Depth) {
  V = V->stripPointerCasts();
  if (auto *Insert = dyn_cast<InsertValueInst>(V))
    return addObject(Insert->getInsertedValueOperand(), /*OnlyText=*/true);
  if (auto *Alloc = dyn_cast<AllocObjInst>(V)) {
    Value *Content = Depth == 0 ? findLastContent(*Alloc) : nullptr;
    if (Content && Content->getType()->isPointerTy())
      addObject(Content, /*OnlyText=*/true);
    else if (Content)
      addException(Content, Depth + 1);
  } else if (auto *Constructor = dyn_cast<CallBase>(V)) {
    SmallVector<const Use *> Args = getJuliaArguments(*Constructor);
    if (!Args.empty() && (*Args.back())->getType()->isPointerTy())
      addObject(*Args.back(), /*OnlyText=*/true);
  } else if (const HostObject *Constant = Objects.find(V);
             Constant && !Constant->Offsets.empty()) {
    if (const HostObject *Last =
            Objects.find(Constant->getAddressAt(Constant->Offsets.back())))
      addConstant(*Last, /*OnlyText=*/true);
  }
}

/// Splits \p Format into its literal start, the next directive, and the rest.
static std::tuple<StringRef, StringRef, StringRef>
splitAtDirective(StringRef Format) {
  size_t Start = Format.find('%');
  size_t End = Format.find_first_of("%dugsS", Start + 1);
  if (Start == StringRef::npos || End == StringRef::npos)
    return {Format, "", ""};
  return {Format.take_front(Start), Format.slice(Start, End + 1),
          Format.drop_front(End + 1)};
}

void TextBuilder::addAgain(const ExceptionText &Old) {
  ArrayRef<Value *> Values = Old.Values;
  for (StringRef Rest = Old.Format; !Rest.empty();) {
    auto [Literal, Directive, After] = splitAtDirective(Rest);
    Rest = After;
    Text.Format += Literal;
    if (Directive == "%%")
      Text.Format += Directive;
    if (Directive == "%%" || Directive.empty() || Values.empty())
      continue;
    Value *V = Values.front();
    Values = Values.drop_front();
    if (V->getType()->isPointerTy()) {
      addObject(V, Directive == TextParameter);
    } else if (Value *Available = makeAvailable(V)) {
      Text.Format += Directive;
      Text.Values.push_back(Available);
    } else {
      addLiteral(Unknown);
    }
  }
}

std::string julia::formatWithoutValues(StringRef Format) {
  std::string Result;
  while (!Format.empty()) {
    auto [Literal, Directive, Rest] = splitAtDirective(Format);
    Result += Literal;
    if (!Directive.empty())
      Result += Directive == "%%" ? "%" : Unknown;
    Format = Rest;
  }
  return Result;
}

using Bounds = SmallVector<std::pair<Value *, Value *>, 2>;

/// Whether \p V is \p Wanted exactly if some indices are each between 1 and a
/// size. If so, adds those.
static bool matchBounds(Value *V, bool Wanted, Bounds &Found,
                        bool IsWhole = true, unsigned Depth = 0) {
  Value *Left = nullptr;
  Value *Right = nullptr;
  auto Recurse = [&](Value *Next, bool Outcome) {
    return Depth != MaxDepth &&
           matchBounds(Next, Outcome, Found, IsWhole, Depth + 1);
  };
  auto Matches = [&](auto Pattern) { return PatternMatch::match(V, Pattern); };
  if (auto *Phi = dyn_cast<PHINode>(V); Phi && Phi->getNumIncomingValues() == 1)
    return Recurse(Phi->getIncomingValue(0), Wanted);
  if (Matches(m_CombineOr(m_ZExt(m_Value(Left)), m_Trunc(m_Value(Left)))))
    return Recurse(Left, Wanted);
  if (Matches(m_Xor(m_Value(Left), m_One())))
    return Recurse(Left, !Wanted);
  if (!Wanted)
    return false;
  if (Matches(m_And(m_Value(Left), m_Value(Right)))) {
    IsWhole = false;
    return Recurse(Left, true) && Recurse(Right, true);
  }
  auto *Compare = dyn_cast<ICmpInst>(V);
  // The arrays of GPU packages test only that the index is not too large. A
  // small constant on the left is rather a first index.
  if (IsWhole && Compare && Compare->getPredicate() == ICmpInst::ICMP_SLE &&
      !PatternMatch::match(Compare->getOperand(0),
                           m_CombineOr(m_Zero(), m_One()))) {
    Found.emplace_back(Compare->getOperand(0), Compare->getOperand(1));
    return true;
  }
  if (!Compare || Compare->getPredicate() != ICmpInst::ICMP_ULT ||
      !PatternMatch::match(Compare->getOperand(0),
                           m_Sub(m_Value(Left), m_One())))
    return Matches(m_One());
  Found.emplace_back(Left, Compare->getOperand(1));
  return true;
}

/// An array's size is whatever its method says, so this reads the test that has
/// \p Failed, and not the exception.
void TextBuilder::addBounds(const BasicBlock &Failed) {
  const BasicBlock *To = &Failed;
  const BasicBlock *From = To->getUniquePredecessor();
  for (; From && From->getUniqueSuccessor(); From = To->getUniquePredecessor())
    To = From;
  const auto *Branch =
      From ? dyn_cast<BranchInst>(From->getTerminator()) : nullptr;
  Bounds Found;
  if (!Branch ||
      !matchBounds(Branch->getCondition(), Branch->getSuccessor(1) == To,
                   Found) ||
      Found.empty())
    return;
  auto AddAll = [&](auto Numbers) {
    interleave(
        Numbers, [&](Value *V) { addNumber(V, /*IsSigned=*/true); },
        [&] { addLiteral(", "); });
  };
  addLiteral("index [");
  AddAll(make_first_range(Found));
  addLiteral("] is outside of size (");
  AddAll(make_second_range(Found));
  addLiteral(")");
}

ExceptionText julia::findText(CallBase &Throw, StringRef Exception,
                              IRBuilderBase &B, const HostObjects &Objects,
                              const DominatorTree &DT, bool KeepParameters) {
  TextBuilder Builder(B, Objects, DT, KeepParameters);
  const Function *Callee = getTargetFunction(Throw);
  StringRef Name = Callee && !Throw.arg_empty() ? getRuntimeName(*Callee) : "";
  StringRef Literal;
  if (const auto *Placeholder = dyn_cast<ThrowInst>(&Throw))
    Builder.addAgain(Placeholder->getText());
  else if (getCalleeName(Throw, Objects) == "error")
    Builder.addArguments(Throw);
  else if (Name == "throw")
    Builder.addException(Throw.getArgOperand(0));
  else if (Name == "undefined_var_error")
    Builder.addObject(Throw.getArgOperand(0), /*OnlyText=*/false);
  else if (Name == "error" &&
           Throw.getArgOperand(0)->getType()->isPointerTy() &&
           getConstantStringInfo(Throw.getArgOperand(0)->stripPointerCasts(),
                                 Literal))
    Builder.addLiteral(Literal);

  // Marks alone say nothing.
  if (StringRef(Builder.Text.Format).ltrim(Unknown).empty())
    Builder.Text = {};
  if (Builder.Text.Format.empty() &&
      Exception.contains_insensitive("BoundsError"))
    Builder.addBounds(*Throw.getParent());
  return std::move(Builder.Text);
}
