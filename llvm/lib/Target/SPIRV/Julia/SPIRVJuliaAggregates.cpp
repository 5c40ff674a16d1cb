//===- SPIRVJuliaAggregates.cpp - Aggregates for SPIR-V -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The back end has to guess what each pointer in an aggregate points to, and
/// contradicts itself where aggregates meet in a phi or cross a call. So none
/// stays in a register: they cross calls in memory, as in OpenCL C, and are
/// split into their scalars everywhere else.
///
//===----------------------------------------------------------------------===//

#include "SPIRVJulia.h"
#include "llvm/ADT/PostOrderIterator.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::julia::spirv;

static bool needsMemory(Type *Ty) {
  return Ty->isAggregateType() || isIllegalInteger(Ty);
}

static AllocaInst *createSlot(Function &F, Type *Ty) {
  BasicBlock &Entry = F.getEntryBlock();
  return IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Ty);
}

static void callThroughMemory(CallInst &Call, Function &Callee) {
  IRBuilder<> B(&Call);
  SmallVector<Value *> Args;
  if (needsMemory(Call.getType()))
    Args.push_back(createSlot(*Call.getFunction(), Call.getType()));
  for (Value *Arg : Call.args()) {
    Args.push_back(Arg);
    if (needsMemory(Arg->getType())) {
      Args.back() = createSlot(*Call.getFunction(), Arg->getType());
      B.CreateStore(Arg, Args.back());
    }
  }
  CallInst *New = B.CreateCall(&Callee, Args);
  New->setCallingConv(Callee.getCallingConv());
  Value *Result = New;
  if (needsMemory(Call.getType()))
    Result = B.CreateLoad(Call.getType(), Args.front());
  replaceInstruction(Call, Result);
}

void spirv::passThroughMemory(Function &F) {
  // The back end would need the type that the attribute names.
  for (Argument &Arg : F.args()) {
    if (!Arg.hasStructRetAttr())
      continue;
    Arg.removeAttr(Attribute::StructRet);
    for (CallInst *Call : getDirectCalls(&F))
      Call->removeParamAttr(Arg.getArgNo(), Attribute::StructRet);
  }
  if (F.isIntrinsic() || F.isVarArg() ||
      F.getCallingConv() == CallingConv::SPIR_KERNEL ||
      none_of(F.getFunctionType()->subtypes(), needsMemory))
    return;
  LLVMContext &Ctx = F.getContext();
  Type *Pointer = F.getDataLayout().getAllocaPtrType(Ctx);
  const bool HasSlot = needsMemory(F.getReturnType());
  SmallVector<Type *> Params(HasSlot, Pointer);
  SmallVector<AttributeSet> Attrs(HasSlot);
  for (Argument &Arg : F.args()) {
    bool IsMoved = needsMemory(Arg.getType());
    Params.push_back(IsMoved ? Pointer : Arg.getType());
    Attrs.push_back(IsMoved ? AttributeSet()
                            : F.getAttributes().getParamAttrs(Arg.getArgNo()));
  }
  Function *New = Function::Create(
      FunctionType::get(HasSlot ? Type::getVoidTy(Ctx) : F.getReturnType(),
                        Params, /*isVarArg=*/false),
      F.getLinkage(), F.getAddressSpace());
  F.getParent()->getFunctionList().insert(F.getIterator(), New);
  New->copyAttributesFrom(&F);
  New->setAttributes(AttributeList::get(Ctx, F.getAttributes().getFnAttrs(),
                                        AttributeSet(), Attrs));
  New->removeFnAttr(Attribute::Memory);
  New->removeFnAttr(Attribute::Speculatable);
  for (CallInst *Call : getDirectCalls(&F))
    if (Call->getCalledFunction())
      callThroughMemory(*Call, *New);

  SmallVector<Value *> Args(
      drop_begin(make_pointer_range(New->args()), HasSlot));
  for (auto [Old, Arg] : zip_equal(F.args(), Args)) {
    if (!needsMemory(Old.getType()))
      continue;
    Arg = F.isDeclaration()
              ? static_cast<Value *>(PoisonValue::get(Old.getType()))
              : IRBuilder<>(&F.front(), F.front().begin())
                    .CreateLoad(Old.getType(), Arg);
  }
  for (BasicBlock &BB : F) {
    if (auto *Return = dyn_cast<ReturnInst>(BB.getTerminator());
        Return && HasSlot) {
      IRBuilder<> B(Return);
      B.CreateStore(Return->getReturnValue(), New->getArg(0));
      B.CreateRetVoid();
      Return->eraseFromParent();
    }
  }
  moveBody(F, *New, Args);
}

namespace {
/// One scalar of an aggregate type.
struct Leaf {
  Type *Ty;
  uint64_t Offset;
  SmallVector<unsigned, 4> Path;
};

class AggregateSplitter {
public:
  explicit AggregateSplitter(Function &F) : F(F), B(F.getContext()) {}

  void run();

private:
  using Scalars = SmallVector<Value *, 4>;

  SmallVector<Leaf, 4> getLeaves(Type *Ty) const;
  /// Where the part of \p Ty at \p Path begins among its leaves.
  size_t findLeaf(Type *Ty, ArrayRef<unsigned> Path) const;
  Scalars getScalars(Value *V);
  /// Returns whether \p I has been replaced.
  bool split(Instruction &I);

  Function &F;
  IRBuilder<> B;
  DenseMap<Value *, Scalars> Known;
};
} // namespace

static void addLeaves(const DataLayout &DL, const Leaf &Part,
                      SmallVectorImpl<Leaf> &Leaves) {
  auto Add = [&](unsigned Index, Type *Ty, uint64_t Offset) {
    Leaf Inner = {Ty, Part.Offset + Offset, Part.Path};
    Inner.Path.push_back(Index);
    addLeaves(DL, Inner, Leaves);
  };
  if (auto *Struct = dyn_cast<StructType>(Part.Ty)) {
    for (auto [Index, Ty] : enumerate(Struct->elements()))
      Add(Index, Ty, DL.getStructLayout(Struct)->getElementOffset(Index));
  } else if (auto *Array = dyn_cast<ArrayType>(Part.Ty)) {
    Type *Ty = Array->getElementType();
    for (uint64_t Index = 0; Index != Array->getNumElements(); ++Index)
      Add(Index, Ty, Index * DL.getTypeAllocSize(Ty));
  } else {
    Leaves.push_back(Part);
  }
}

SmallVector<Leaf, 4> AggregateSplitter::getLeaves(Type *Ty) const {
  SmallVector<Leaf, 4> Leaves;
  addLeaves(F.getDataLayout(), {Ty, 0, {}}, Leaves);
  return Leaves;
}

size_t AggregateSplitter::findLeaf(Type *Ty, ArrayRef<unsigned> Path) const {
  return count_if(getLeaves(Ty), [&](const Leaf &L) {
    return std::lexicographical_compare(L.Path.begin(), L.Path.end(),
                                        Path.begin(), Path.end());
  });
}

AggregateSplitter::Scalars AggregateSplitter::getScalars(Value *V) {
  if (!V->getType()->isAggregateType())
    return {V};
  if (auto It = Known.find(V); It != Known.end())
    return It->second;
  Scalars Result;
  for (const Leaf &L : getLeaves(V->getType()))
    Result.push_back(B.CreateExtractValue(V, L.Path));
  return Result;
}

bool AggregateSplitter::split(Instruction &I) {
  auto GetAddress = [&](const Leaf &L) {
    Value *Base = getLoadStorePointerOperand(&I);
    return L.Offset ? B.CreateInBoundsPtrAdd(Base, B.getInt64(L.Offset)) : Base;
  };
  auto GetAlign = [&](const Leaf &L) {
    return commonAlignment(getLoadStoreAlignment(&I), L.Offset);
  };
  SmallVector<Leaf, 4> Leaves = getLeaves(I.getType());
  Scalars Result;
  if (isa<StoreInst>(I)) {
    Value *Whole = I.getOperand(0);
    Leaves = getLeaves(Whole->getType());
    for (auto [L, V] : zip_equal(Leaves, getScalars(Whole)))
      B.CreateAlignedStore(V, GetAddress(L), GetAlign(L), I.isVolatile());
  } else if (isa<LoadInst>(I)) {
    for (const Leaf &L : Leaves)
      Result.push_back(B.CreateAlignedLoad(L.Ty, GetAddress(L), GetAlign(L),
                                           I.isVolatile()));
  } else if (auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
    Value *Whole = Extract->getAggregateOperand();
    // What a call returns cannot be split any further.
    if (!Known.contains(Whole) && !isa<Constant>(Whole))
      return false;
    Scalars All = getScalars(Whole);
    append_range(Result, ArrayRef(All).slice(
                             findLeaf(Whole->getType(), Extract->getIndices()),
                             Leaves.size()));
  } else if (auto *Insert = dyn_cast<InsertValueInst>(&I)) {
    Result = getScalars(Insert->getAggregateOperand());
    copy(getScalars(Insert->getInsertedValueOperand()),
         Result.begin() + findLeaf(I.getType(), Insert->getIndices()));
  } else if (isa<SelectInst>(I)) {
    Scalars True = getScalars(I.getOperand(1));
    for (auto [T, F] : zip_equal(True, getScalars(I.getOperand(2))))
      Result.push_back(B.CreateSelect(I.getOperand(0), T, F));
  } else if (isa<FreezeInst>(I)) {
    for (Value *V : getScalars(I.getOperand(0)))
      Result.push_back(B.CreateFreeze(V));
  } else if (isa<PHINode>(I)) {
    for (const Leaf &L : Leaves)
      Result.push_back(B.CreatePHI(L.Ty, I.getNumOperands()));
  } else {
    for (Use &U : I.operands()) {
      if (!Known.contains(U))
        continue;
      Value *Whole = PoisonValue::get(U->getType());
      Leaves = getLeaves(U->getType());
      for (auto [L, V] : zip_equal(Leaves, getScalars(U)))
        Whole = B.CreateInsertValue(Whole, V, L.Path);
      U.set(Whole);
    }
    return false;
  }
  if (I.getType()->isAggregateType())
    Known[&I] = std::move(Result);
  else if (!Result.empty())
    I.replaceAllUsesWith(Result.front());
  return true;
}

void AggregateSplitter::run() {
  auto IsAggregate = [](Value *V) { return V->getType()->isAggregateType(); };
  SmallVector<Instruction *> Replaced;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F)) {
    for (Instruction &I : *BB) {
      B.SetInsertPoint(&I);
      if ((IsAggregate(&I) || any_of(I.operands(), IsAggregate)) && split(I))
        Replaced.push_back(&I);
    }
  }
  for (Instruction *I : Replaced) {
    auto *Phi = dyn_cast<PHINode>(I);
    if (!Phi)
      continue;
    // A block that is listed twice must give the same values.
    SmallDenseMap<BasicBlock *, Scalars> Incoming;
    for (auto [From, Whole] : zip(Phi->blocks(), Phi->incoming_values())) {
      B.SetInsertPoint(From->getTerminator());
      if (!Incoming.contains(From))
        Incoming[From] = getScalars(Whole);
      for (auto [Part, V] : zip_equal(Known[Phi], Incoming[From]))
        cast<PHINode>(Part)->addIncoming(V, From);
    }
  }
  for (Instruction *I : Replaced)
    I->dropAllReferences();
  for (Instruction *I : Replaced)
    I->eraseFromParent();
}

void spirv::splitAggregates(Function &F) { AggregateSplitter(F).run(); }
