//===- HostAddresses.cpp - Find uses of host memory -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A merge with a device address needs care:
///
///   %node = phi ptr addrspace(10) [ SYMBOL, %a ], [ %new, %b ]
///
/// may well be read, after a test of the object or of its type has ruled out
/// the symbol. So an address does not flow past such a test.
///
/// A literal in a device address space is the user's own pointer.
///
//===----------------------------------------------------------------------===//

#include "HostAddresses.h"
#include "../Placeholders.h"
#include "../Symbols.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/SmallTags.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::PatternMatch;

static bool mayPointToHost(Type *Ty) {
  return isPointerIn(Ty, AddrSpace::Generic) || isSpecialPointer(Ty);
}

/// No system maps the pages around null, so a number there is an offset.
static bool isAddress(const Value *V) {
  const auto *Number = dyn_cast<ConstantInt>(V);
  return Number && Number->getValue().sge(getUnnamedTag(0));
}

/// Whether the integer \p V is a literal, or one plus an offset. Up to Julia
/// 1.11 that is the form of a constant Ptr.
static bool isBasedOnLiteral(const Value *V,
                             SmallPtrSetImpl<const Value *> &Seen) {
  if (isa<Constant>(V) || Seen.size() == 32 || !Seen.insert(V).second)
    return isAddress(V);
  auto Recurse = [&](const Value *Input) {
    return isBasedOnLiteral(Input, Seen);
  };
  if (const auto *Arg = dyn_cast<Argument>(V))
    return any_of(Arg->getParent()->users(), [&](const User *U) {
      const auto *Call = dyn_cast<CallBase>(U);
      return Call && Call->getCalledFunction() == Arg->getParent() &&
             Recurse(Call->getArgOperand(Arg->getArgNo()));
    });
  if (isa<PHINode, SelectInst>(V))
    return any_of(drop_begin(cast<User>(V)->operands(), isa<SelectInst>(V)),
                  Recurse);
  const Value *Left = nullptr;
  const Value *Right = nullptr;
  return PatternMatch::match(V, m_Add(m_Value(Left), m_Value(Right))) &&
         ((isOffset(Right) && !isAddress(Right) && Recurse(Left)) ||
          (isOffset(Left) && Recurse(Right)));
}

/// Whether \p V makes an address on the host out of something else.
static bool isOrigin(const Value *V) {
  if (!mayPointToHost(V->getType()))
    return false;
  if (Operator::getOpcode(V) == Instruction::IntToPtr) {
    SmallPtrSet<const Value *, 8> Seen;
    return isBasedOnLiteral(cast<User>(V)->getOperand(0), Seen);
  }
  if (const auto *Load = dyn_cast<LoadInst>(V)) {
    const auto *GV =
        dyn_cast<GlobalVariable>(Load->getOperand(0)->stripPointerCasts());
    return GV && getSymbolKind(*GV) == SymbolKind::HostConstant;
  }
  return isa<TypeOfInst>(V);
}

/// The object that \p V is, or points into.
static const Value *getBase(const Value *V) {
  // Unreachable code may go in a circle.
  for (unsigned Depth = 0; Depth != 32; ++Depth) {
    if (const auto *Loaded = dyn_cast<GCLoadedInst>(V))
      V = Loaded->getData();
    else if (isa<GEPOperator, AddrSpaceCastOperator, BitCastOperator,
                 PtrToIntOperator, FreezeInst, PointerFromObjrefInst>(V))
      V = cast<User>(V)->getOperand(0);
  }
  return V;
}

/// The operands through which \p I may read or write.
static SmallVector<const Use *, 2> getAccessedOperands(const Instruction &I) {
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(I))
    return {&I.getOperandUse(0)};
  if (isa<StoreInst>(I))
    return {&I.getOperandUse(StoreInst::getPointerOperandIndex())};
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || isa<ThrowInst>(Call) || classify(Call) != IntrinsicKind::None ||
      !Call->mayReadOrWriteMemory() || isAssumeLikeIntrinsic(Call))
    return {};
  const Function *Callee = Call->getCalledFunction();
  if (Callee ? !Callee->isDeclaration() : !Call->isInlineAsm())
    return {};
  SmallVector<const Use *, 2> Operands;
  for (const Use &Arg : Call->args())
    if (Arg->getType()->isPointerTy() || !isa<IntrinsicInst>(Call))
      Operands.push_back(&Arg);
  return Operands;
}

bool julia::accessesHostDirectly(const Instruction &I,
                                 const HostObjects &Objects) {
  return any_of(getAccessedOperands(I), [&](const Use *U) {
    const Value *Base = getBase(*U);
    if (!isOrigin(Base))
      return false;
    const HostObject *Object = Objects.find(Base);
    return Object ? !Object->Bytes || Object->Kind == HostObject::Type
                  : !isa<LoadInst>(Base);
  });
}

void HostAddresses::addTest(const ICmpInst &Compare) {
  for (unsigned Side : {0, 1}) {
    std::optional<uint64_t> Number =
        getLiteralAddress(getBase(Compare.getOperand(Side)));
    const Value *Tested = getBase(Compare.getOperand(1 - Side));
    if (!Number || isa<GEPOperator>(Compare.getOperand(Side)) ||
        isa<GEPOperator>(Compare.getOperand(1 - Side)))
      continue;
    Tests[Tested].push_back({&Compare, *Number, /*IsOfTag=*/false});
    if (const auto *TypeOf = dyn_cast<TypeOfInst>(Tested))
      Tests[getBase(TypeOf->getObject())].push_back(
          {&Compare, *Number, /*IsOfTag=*/true});
  }
}

/// Whether \p U matters only when \p Condition has the \p Outcome.
bool HostAddresses::isDecidedAt(const Value &Condition, bool Outcome,
                                const Use &U, unsigned Depth) {
  return any_of(Condition.users(), [&](const User *Next) {
    if (const auto *Branch = dyn_cast<BranchInst>(Next)) {
      const Function *F = Branch->getFunction();
      std::unique_ptr<DominatorTree> &DT = Trees[F];
      if (!DT)
        DT = std::make_unique<DominatorTree>(const_cast<Function &>(*F));
      BasicBlockEdge Edge(Branch->getParent(), Branch->getSuccessor(!Outcome));
      return Edge.isSingleEdge() && DT->dominates(Edge, U);
    }
    if (Next == U.getUser() && isa<SelectInst>(Next))
      return Next->getOperand(0) == &Condition &&
             U.getOperandNo() == (Outcome ? 1 : 2);
    if (Depth == 4)
      return false;
    if (PatternMatch::match(Next, m_Not(m_Value())))
      return isDecidedAt(*Next, !Outcome, U, Depth + 1);
    return (Outcome ? PatternMatch::match(Next, m_LogicalAnd())
                    : PatternMatch::match(Next, m_LogicalOr())) &&
           isDecidedAt(*Next, Outcome, U, Depth + 1);
  });
}

bool HostAddresses::isRuledOut(const Use &U, const Value *Origin) {
  auto It = isa<Constant>(U) ? Tests.end() : Tests.find(getBase(U));
  std::optional<uint64_t> Address = getLiteralAddress(Origin);
  if (It == Tests.end() || !Address)
    return false;
  const HostObject *Object = Objects.find(*Address);
  return any_of(It->second, [&](const Test &T) {
    if (T.IsOfTag && !(Object && Object->Tag))
      return false;
    bool IsEqual = T.Number == (T.IsOfTag ? Object->Tag : *Address);
    bool Outcome = IsEqual == T.Compare->isTrueWhenEqual();
    return isDecidedAt(*T.Compare, !Outcome, U);
  });
}

HostAddresses::HostAddresses(const DeviceModule &DM, const HostObjects &Objects)
    : AddressFlow(DM.M), Objects(Objects) {
  bool LoadsReferences = false;
  for (const Function &F : DM.M) {
    for (const Instruction &I : instructions(F)) {
      LoadsReferences |=
          isa<LoadInst>(I) && containsSpecialPointer(I.getType());
      if (const auto *Alloc = dyn_cast<AllocObjInst>(&I);
          Alloc && !PatternMatch::match(Alloc->getSize(), m_Zero()))
        DataTags.insert(getLiteralAddress(Alloc->getTypeTag()).value_or(0));
      if (const auto *Compare = dyn_cast<ICmpInst>(&I);
          Compare && Compare->isEquality())
        addTest(*Compare);
    }
  }
  for (const Function &F : DM.M) {
    if (!DM.isKernel(F))
      continue;
    for (const Argument &Arg : F.args()) {
      if (isTrackedPointer(Arg.getType()))
        addOrigin(Arg);
      else if (LoadsReferences && Arg.getPointeeInMemoryValueType())
        addOriginWithin(Arg);
    }
  }
  solve(isOrigin);
}

SmallVector<const Value *, 2> HostAddresses::getOrigins(const Use &U) {
  SmallVector<const Value *, 2> Origins;
  for (const Fact &F : getFacts(U))
    if (F.IsFollowed && !is_contained(Origins, F.Object) &&
        !isRuledOut(U, F.Object))
      Origins.push_back(F.Object);
  return Origins;
}

/// The driver's vprintf gets its arguments in a buffer, and reads through one
/// only for %s.
const Value *HostAddresses::findPrinted(const CallBase &Print) {
  const Value *Text = Print.getArgOperand(0);
  if (const auto *Cast = dyn_cast<PtrToIntOperator>(Text))
    Text = Cast->getPointerOperand();
  StringRef Format;
  if (Text->getType()->isPointerTy() &&
      getConstantStringInfo(Text->stripPointerCasts(), Format) &&
      !Regex("%[^%a-zA-Z]*s").match(Format))
    return nullptr;
  for (const Fact &Buffer : getFacts(Print.getArgOperand(1)))
    for (const Fact &Content : getContents(Buffer))
      if (Content.IsFollowed)
        return Content.Object;
  return nullptr;
}

/// Whether \p Tag is only compared with types that no singleton has.
bool HostAddresses::testsOnlyForData(const Value &Tag, unsigned Depth) const {
  return Depth != 8 && all_of(Tag.uses(), [&](const Use &U) {
           const User *Next = U.getUser();
           auto IsOfData = [&](const Value *Other) {
             uint64_t Number = getLiteralAddress(getBase(Other)).value_or(0);
             return Number &&
                    (Number < SmallTagLimit || DataTags.contains(Number));
           };
           if (const auto *Switch = dyn_cast<SwitchInst>(Next))
             return all_of(Switch->cases(), [&](auto Case) {
               return IsOfData(Case.getCaseValue());
             });
           if (const auto *Compare = dyn_cast<ICmpInst>(Next))
             return Compare->isEquality() &&
                    IsOfData(Compare->getOperand(1 - U.getOperandNo()));
           return isa<CastInst, PointerFromObjrefInst, PHINode, SelectInst>(
                      Next) &&
                  testsOnlyForData(*Next, Depth + 1);
         });
}

const Value *HostAddresses::findAccess(const Instruction &I) {
  auto IsSingleton = [&](const Value *Origin) {
    const HostObject *Object = Objects.find(Origin);
    return Object && Object->Kind == HostObject::Singleton;
  };
  if (isa<TypeOfInst>(I))
    for (const Value *Origin : getOrigins(I.getOperandUse(0)))
      if (const HostObject *Object = Objects.find(Origin);
          IsSingleton(Origin) ? !testsOnlyForData(I) : !Object || !Object->Tag)
        return Origin;
  // A singleton has nothing to read, so some test has ruled it out.
  for (const Use *U : getAccessedOperands(I))
    for (const Value *Origin : getOrigins(*U))
      if (!IsSingleton(Origin))
        return Origin;
  const auto *Call = dyn_cast<CallBase>(&I);
  if (Call && Call->getCalledOperand()->getName() == "vprintf" &&
      Call->arg_size() == 2)
    return findPrinted(*Call);
  return nullptr;
}

bool HostAddresses::isStandIn(const Value *Origin) const {
  const HostObject *Object = Objects.find(Origin);
  return Object && Object->IsStandIn;
}

const Value *HostAddresses::findFalseIdentity(const Instruction &I) {
  if (const auto *Store = dyn_cast<StoreInst>(&I)) {
    if (none_of(getFacts(Store->getPointerOperand()), isOutside))
      return nullptr;
    for (const Value *Origin : getOrigins(I.getOperandUse(0)))
      if (isStandIn(Origin))
        return Origin;
  }
  if (!isa<ICmpInst>(I))
    return nullptr;
  // The device's own `nothing` is not where the host's is.
  auto IsDevicesOwn = [&](const Fact &F) {
    return F.IsFollowed ? isStandIn(F.Object)
                        : isa_and_present<GlobalVariable>(F.Object);
  };
  // Nor is an exception that was not built the same as its type's instance.
  auto MayBeSame = [&](const Value *Origin, const Fact &F) {
    const HostObject *Lost = Objects.find(Origin);
    if (!Lost || Lost->Kind != HostObject::Exception)
      return isa<Argument>(Origin) && IsDevicesOwn(F);
    const HostObject *Other = F.Object ? Objects.find(F.Object) : nullptr;
    return IsDevicesOwn(F) && Other != Lost &&
           (!Lost->Tag || (Other && Other->Tag == Lost->Tag));
  };
  for (unsigned Side : {0, 1})
    for (const Value *Origin : getOrigins(I.getOperandUse(Side)))
      for (const Fact &F : getFacts(I.getOperand(1 - Side)))
        if (MayBeSame(Origin, F))
          return Origin;
  return nullptr;
}

const GlobalValue *julia::findHostSymbol(const Instruction &I) {
  SmallVector<const Constant *> Worklist;
  SmallPtrSet<const Constant *, 8> Seen;
  auto AddOperands = [&](const User &U) {
    for (const Value *V : U.operands())
      if (const auto *C = dyn_cast<Constant>(V);
          C && !isa<ConstantData>(C) && Seen.insert(C).second)
        Worklist.push_back(C);
  };
  AddOperands(I);
  while (!Worklist.empty()) {
    const Constant *C = Worklist.pop_back_val();
    if (const auto *GV = dyn_cast<GlobalValue>(C);
        GV &&
        is_contained({SymbolKind::MissingMethod, SymbolKind::ForeignBinding,
                      SymbolKind::Runtime, SymbolKind::HostConstant},
                     getSymbolKind(*GV)))
      return GV;
    if (!isa<Function>(C))
      AddOperands(*C);
  }
  return nullptr;
}
