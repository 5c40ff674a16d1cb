//===- Intrinsics.cpp - Julia's intrinsics --------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/Intrinsics.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
/// A shape of Intrinsics.def, taken apart.
struct Shape {
  explicit constexpr Shape(std::string_view Text)
      : Result(Text.front()), Repeats(Text.back() == ')') {
    std::string_view Arguments = Text.substr(2);
    size_t Open = Arguments.find_first_of("([");
    Fixed = Arguments.substr(0, Open);
    if (Open != std::string_view::npos)
      Group = Arguments.substr(Open + 1, Arguments.size() - Open - 2);
  }

  char Result;
  /// Whether the group repeats. Otherwise it is optional.
  bool Repeats;
  std::string_view Fixed = {}, Group = {};
};

struct IntrinsicInfo {
  StringLiteral Name;
  Feature Required;
  Shape Signature;
};

/// Where a call departs from its shape.
struct Mismatch {
  enum : int { Result = -1, Count = -2 };
  /// An argument number, or one of the above.
  int Position;
  char Expected;
};
} // namespace

static const IntrinsicInfo &getInfo(IntrinsicKind Kind) {
  static constexpr IntrinsicInfo Table[] = {
      {"", Feature::Core, Shape("?:")},
#define JULIA_INTRINSIC(Kind, Name, Required, Text)                            \
  {Name, Feature::Required, Shape(Text)},
#include "llvm/Transforms/Julia/Intrinsics.def"
  };
  return Table[static_cast<size_t>(Kind)];
}

StringRef julia::getIntrinsicName(IntrinsicKind Kind) {
  return getInfo(Kind).Name;
}

Feature julia::getRequiredFeature(IntrinsicKind Kind) {
  return getInfo(Kind).Required;
}

/// Inlined, nearly every mismatch is a comparison with a constant length.
LLVM_ATTRIBUTE_ALWAYS_INLINE static bool nameMatches(StringRef Name,
                                                     StringRef Pattern) {
  return Pattern.back() == '.' ? Name.starts_with(Pattern) : Name == Pattern;
}

IntrinsicKind julia::classifyName(const Function &F) {
  if (F.getIntrinsicID() != Intrinsic::not_intrinsic)
    return IntrinsicKind::None;
  StringRef Name = F.getName();
  if (!Name.starts_with(F.isIntrinsic() ? "llvm.julia." : "julia."))
    return IntrinsicKind::None;
#define JULIA_INTRINSIC(Kind, Pattern, Required, Shape)                        \
  if (nameMatches(Name, Pattern))                                              \
    return IntrinsicKind::Kind;
#include "llvm/Transforms/Julia/Intrinsics.def"
  return IntrinsicKind::None;
}

static bool isPair(const Type *Ty) {
  return Ty->isStructTy() && Ty->getStructNumElements() == 2;
}

static bool fits(const Type *Ty, char Letter) {
  switch (Letter) {
  case 'v':
    return Ty->isVoidTy();
  case 'p':
    return Ty->isPointerTy();
  case 'g':
    return Ty->isPointerTy() && !isSpecialPointer(Ty);
  case 's':
    return isSpecialPointer(Ty);
  case 'o':
    return isTrackedPointer(Ty) || isPointerIn(Ty, AddrSpace::Derived);
  case 'T':
    return isTrackedPointer(Ty);
  case 'L':
    return isPointerIn(Ty, AddrSpace::Loaded);
  case 't':
    return Ty->isTokenTy();
  case 'b':
    return Ty->isIntegerTy(1);
  case 'i':
  case 'c':
    return Ty->isIntegerTy();
  case 'h':
    return Ty->isIntegerTy(32) ||
           (isPair(Ty) && Ty->getStructElementType(0)->isIntegerTy(32) &&
            fits(Ty->getStructElementType(1), 'g'));
  case 'r':
    return isPair(Ty) && all_equal(Ty->subtypes());
  default:
    return true;
  }
}

static StringRef describe(char Letter) {
  switch (Letter) {
  case 'v':
    return "void";
  case 'p':
    return "a pointer";
  case 'g':
    return "a pointer outside address spaces 10 to 13";
  case 's':
    return "a pointer in one of the address spaces 10 to 13";
  case 'o':
    return "a pointer in address space 10 or 11";
  case 'T':
    return "a pointer in address space 10";
  case 'L':
    return "a pointer in address space 13";
  case 't':
    return "a token";
  case 'b':
    return "an i1";
  case 'i':
    return "an integer";
  case 'h':
    return "an i32 or { i32, ptr }";
  case 'r':
    return "a struct of two values of one type";
  default:
    return "a constant integer";
  }
}

/// Holds a signature against the shape of \p Kind. \p Fits judges an argument.
/// With \p MayHaveMore, the \p Count arguments are only the first ones.
template <typename FitsT>
static std::optional<Mismatch> findMismatch(IntrinsicKind Kind, Type *Result,
                                            unsigned Count, bool MayHaveMore,
                                            FitsT Fits) {
  const auto &[Returns, Repeats, Fixed, Group] = getInfo(Kind).Signature;
  if (!fits(Result, Returns))
    return Mismatch{Mismatch::Result, Returns};
  bool TooMany = !Repeats && Count > Fixed.size() + Group.size();
  bool TooFew =
      Count < Fixed.size() ||
      (Group.size() > 1 && (Count - Fixed.size()) % Group.size() != 0);
  if (TooMany || (TooFew && !MayHaveMore))
    return Mismatch{Mismatch::Count, '?'};
  for (unsigned I = 0; I != Count; ++I) {
    char Letter =
        I < Fixed.size() ? Fixed[I] : Group[(I - Fixed.size()) % Group.size()];
    if (!Fits(I, Letter))
      return Mismatch{static_cast<int>(I), Letter};
  }
  return std::nullopt;
}

static std::optional<Mismatch> findMismatch(const CallInst &Call,
                                            IntrinsicKind Kind) {
  return findMismatch(Kind, Call.getType(), Call.arg_size(),
                      /*MayHaveMore=*/false, [&](unsigned I, char Letter) {
                        const Value *Arg = Call.getArgOperand(I);
                        return fits(Arg->getType(), Letter) &&
                               (Letter != 'c' || isa<ConstantInt>(Arg));
                      });
}

/// \p Noun is what the \p Count operands of \p Name are called.
static std::string describe(Mismatch Fault, StringRef Name, StringRef Noun,
                            unsigned Count) {
  if (Fault.Position == Mismatch::Count)
    return (Name + " cannot take " + Twine(Count) + " " + Noun + "s").str();
  std::string Place = Fault.Position == Mismatch::Result
                          ? "the result"
                          : (Noun + " " + Twine(Fault.Position)).str();
  return (Place + " of " + Name + " must be " + describe(Fault.Expected)).str();
}

IntrinsicKind julia::classify(const Value *V) {
  const auto *Call = dyn_cast<CallInst>(V);
  // A declaration may have another type than its calls.
  const auto *Callee =
      Call ? dyn_cast<Function>(Call->getCalledOperand()) : nullptr;
  if (!Callee)
    return IntrinsicKind::None;
  IntrinsicKind Kind = classifyName(*Callee);
  if (Kind == IntrinsicKind::None || findMismatch(*Call, Kind))
    return IntrinsicKind::None;
  return Kind;
}

static IntrinsicKind ifPresent(IntrinsicKind Kind, const Dialect &D) {
  if (Kind == IntrinsicKind::None || !D.mayHave(getRequiredFeature(Kind)))
    return IntrinsicKind::None;
  return Kind;
}

IntrinsicKind julia::classifyName(const Function &F, const Dialect &D) {
  return ifPresent(classifyName(F), D);
}

IntrinsicKind julia::classify(const Value *V, const Dialect &D) {
  return ifPresent(classify(V), D);
}

Function *julia::getUsedIntrinsic(const Module &M, IntrinsicKind Kind) {
  assert(!getIntrinsicName(Kind).ends_with(".") && "a prefix, not a name");
  Function *F = M.getFunction(getIntrinsicName(Kind));
  return F && !F->use_empty() ? F : nullptr;
}

std::optional<std::string>
julia::checkIntrinsicDeclaration(const Function &F, IntrinsicKind Kind) {
  if (!F.isDeclaration())
    return (F.getName() + " cannot have a body").str();
  FunctionType *Ty = F.getFunctionType();
  auto Fits = [&](unsigned I, char Letter) {
    bool IsPointer = StringRef("gsoTL").contains(Letter);
    return fits(Ty->getParamType(I), IsPointer ? 'p' : Letter);
  };
  if (std::optional<Mismatch> Fault = findMismatch(
          Kind, Ty->getReturnType(), Ty->getNumParams(), Ty->isVarArg(), Fits))
    return describe(*Fault, F.getName(), "parameter", Ty->getNumParams());
  return std::nullopt;
}

std::optional<std::string> julia::checkIntrinsicUse(const Use &U,
                                                    IntrinsicKind Kind) {
  const auto &Callee = *cast<Function>(U);
  const auto *Call = dyn_cast<CallInst>(U.getUser());
  if (!Call || !Call->isCallee(&U))
    return (Callee.getName() + " may only be the callee of a call instruction")
        .str();
  if (std::optional<Mismatch> Fault = findMismatch(*Call, Kind))
    return describe(*Fault, Callee.getName(), "argument", Call->arg_size());
  // No replacement can stand between such a call and its return.
  if (Call->isMustTailCall() && !isa<GenericCallInst>(Call))
    return (Callee.getName() + " cannot be called with musttail").str();
  if (Call->getFunctionType() == Callee.getFunctionType() &&
      Callee.isDeclaration())
    return std::nullopt;
  return checkIntrinsicDeclaration(Callee, Kind);
}

bool julia::verifyIntrinsicCalls(const Function &F, const Dialect &D) {
  std::vector<Finding> Findings;
  ModuleSlotTracker Slots(F.getParent());
  for (const Instruction &I : instructions(F)) {
    for (const Use &U : I.operands()) {
      const auto *Callee = dyn_cast<Function>(U);
      IntrinsicKind Kind =
          Callee ? classifyName(*Callee, D) : IntrinsicKind::None;
      if (Kind == IntrinsicKind::None)
        continue;
      if (std::optional<std::string> Why = checkIntrinsicUse(U, Kind))
        Findings.push_back(
            {*Why, printValue(I, Slots), getSourceFrames(I.getDebugLoc())});
    }
  }
  if (Findings.empty())
    return true;
  reportError(F, ErrorKind::Malformed, "Julia intrinsics are misused",
              std::move(Findings));
  return false;
}

bool WriteBarrierInst::isChild(const Use &U) const {
  unsigned ArgNo = getArgOperandNo(&U);
  return ArgNo != 0 && (ArgNo % 2 == 0 || !isFieldBarrier());
}

SmallVector<Value *, 4> WriteBarrierInst::getChildren() const {
  SmallVector<Value *, 4> Children;
  for (const Use &U : args())
    if (isChild(U))
      Children.push_back(U);
  return Children;
}

SmallVector<Value *, 4> WriteBarrierInst::getSlots() const {
  SmallVector<Value *, 4> Slots;
  for (const Use &U : drop_begin(args()))
    if (!isChild(U))
      Slots.push_back(U);
  return Slots;
}
