//===- Mutations.cpp - Mutations that know the dialect --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Mutations.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/FuzzMutate/IRMutator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::julia::fuzz;

static constexpr std::pair<StringLiteral, StringLiteral> Intrinsics[] = {
#define JULIA_INTRINSIC(Kind, Name, Feature, Shape) {Name, Shape},
#include "llvm/Transforms/Julia/Intrinsics.def"
    {"ijl_pop_handler", "v:gc"},
    {"ijl_throw", "v:s"},
    {"ijl_box_int64", "T:i"},
    {"ijl_gc_queue_root", "v:T"},
    {"jl_alloc_genericmemory_unchecked", "T:gig"},
    {"callee", "?:(?)"}};

namespace {
/// Changes a function at one of its instructions.
class Mutator {
public:
  Mutator(Instruction &At, Random &R)
      : At(At), F(*At.getFunction()), M(*F.getParent()), R(R), DT(F),
        B(At.getParent(), isa<PHINode>(At) || At.isEHPad()
                              ? At.getParent()->getFirstInsertionPt()
                              : At.getIterator()) {}

  void callIntrinsic();
  void movePointers();
  void replaceOperand();
  void changeCall();
  void annotate();
  void changeFlow();
  void shrink();

private:
  Type *getType(char Letter = '?');
  Value *getValue(Type *Ty, bool Constant = false);
  Value *getValue(char Letter) {
    return getValue(getType(Letter), Letter == 'c');
  }
  void use(Value *V);

  Instruction &At;
  Function &F;
  Module &M;
  Random &R;
  DominatorTree DT;
  IRBuilder<> B;
};
} // namespace

/// A type that fits \p Letter of a shape in Intrinsics.def.
Type *Mutator::getType(char Letter) {
  Type *Tracked = B.getPtrTy(10);
  switch (Letter) {
  case 'v':
    return B.getVoidTy();
  case 'p':
    return B.getPtrTy(R.pick({0, 0, 1, 5, 10, 11, 11, 13}));
  case 'g':
    return B.getPtrTy(R.oneIn(8));
  case 's':
    return B.getPtrTy(10 + R.below(4));
  case 'o':
    return B.getPtrTy(10 + R.below(2));
  case 'T':
    return Tracked;
  case 'L':
    return B.getPtrTy(13);
  case 't':
    return Type::getTokenTy(M.getContext());
  case 'b':
    return B.getInt1Ty();
  case 'i':
  case 'c':
    return B.getIntNTy(R.pick({64, 64, 64, 32, 32, 8, 1, 128}));
  case 'h':
    if (R.oneIn(2))
      return B.getInt32Ty();
    return StructType::get(B.getInt32Ty(), B.getPtrTy());
  case 'r': {
    Type *Ty = getType();
    return StructType::get(Ty, Ty);
  }
  }
  switch (R.below(16)) {
  case 0:
    return VectorType::get(getType(R.pick({'s', 'T', 'i'})), 2, R.oneIn(8));
  case 1:
    return StructType::get(getType(), getType());
  case 2:
    return ArrayType::get(getType('T'), R.below(4));
  case 3:
    return R.pick({B.getHalfTy(), B.getBFloatTy(), B.getDoubleTy()});
  default:
    return getType(R.pick({'T', 'T', 'p', 's', 'i'}));
  }
}

Value *Mutator::getValue(Type *Ty, bool Constant) {
  SmallVector<Value *> Found;
  for (Argument &Arg : F.args())
    Found.push_back(&Arg);
  for (Instruction &I : instructions(F))
    if (I.getType() == Ty && DT.dominates(&I, &*B.GetInsertPoint()))
      Found.append(2, &I);
  if (R.oneIn(4))
    for (GlobalValue &GV : M.global_values())
      Found.push_back(&GV);
  erase_if(Found, [&](Value *V) { return V->getType() != Ty; });
  if (!Constant && !Found.empty() && !R.oneIn(Ty->isIntegerTy() ? 2 : 8))
    return R.pick(Found);
  if (Ty->isIntegerTy())
    return B.getInt(APInt(64, R.pick<int64_t>({0, 1, 2, 4, 7, 8, 8, 16, 24, -1,
                                               -8, 4096, 1LL << 32, INT64_MAX}))
                        .sextOrTrunc(Ty->getIntegerBitWidth()));
  if (Ty->isPointerTy() && Ty->getPointerAddressSpace() > 10 && R.oneIn(2))
    return B.CreateAddrSpaceCast(getValue('T'), Ty);
  if (!Ty->isTokenTy() && R.oneIn(3))
    return R.oneIn(2) ? PoisonValue::get(Ty) : UndefValue::get(Ty);
  return llvm::Constant::getNullValue(Ty);
}

/// Gives the new value \p V a later use.
void Mutator::use(Value *V) {
  auto *Def = dyn_cast<Instruction>(V);
  if (!Def || V->getType()->isVoidTy())
    return;
  SmallVector<Use *> Fitting;
  SmallVector<Instruction *> Later;
  for (Instruction &I : instructions(F)) {
    if (!isa<PHINode>(I) && DT.dominates(Def, &I))
      Later.push_back(&I);
    for (Use &U : I.operands())
      if (U->getType() == V->getType() && DT.dominates(Def, U) &&
          canReplaceOperandWithVariable(&I, U.getOperandNo()))
        Fitting.push_back(&U);
  }
  if (!Fitting.empty() && !R.oneIn(3))
    return R.pick(Fitting)->set(V);
  if (Later.empty() || V->getType()->isTokenTy())
    return;
  B.SetInsertPoint(R.pick(Later));
  if (R.oneIn(2))
    B.CreateStore(V, getValue('p'));
  else
    B.CreateCall(
        M.getOrInsertFunction("use", FunctionType::get(B.getVoidTy(), true)),
        V);
}

void Mutator::callIntrinsic() {
  auto [Pattern, Shape] = R.pick(Intrinsics);
  std::string Name = Pattern.str();
  if (Name.back() == '.')
    Name += R.pick({"p11", "p13", "f32", "avx,fma", ""});
  auto [Fixed, Group] = getToken(Shape.drop_front(1), "([");
  std::string Letters = Fixed.drop_front().str();
  for (unsigned Count = Group.empty() ? 0 : R.below(3); Count; --Count)
    Letters += Group.drop_front().drop_back();
  if (R.oneIn(16))
    Letters.insert(R.below(Letters.size() + 1), "?");
  SmallVector<Value *> Args;
  SmallVector<Type *> Params;
  for (char Letter : Letters)
    Params.push_back(
        Args.emplace_back(getValue(R.oneIn(32) ? '?' : Letter))->getType());
  auto *Ty = FunctionType::get(getType(Shape.front()), Params, false);
  if (Group.starts_with("("))
    Ty = FunctionType::get(Ty->getReturnType(),
                           Ty->params().take_front(Fixed.size() - 1), true);
  use(B.CreateCall(M.getOrInsertFunction(Name, Ty), Args));
}

void Mutator::movePointers() {
  Type *Ty =
      isa<PHINode, LoadInst>(At) && R.oneIn(2) ? At.getType() : getType();
  Value *Ptr = getValue('p');
  Align A(1 << R.below(7));
  auto Order = AtomicOrdering::SequentiallyConsistent;
  switch (R.below(14)) {
  case 0:
    return use(B.CreateAddrSpaceCast(Ptr, getType('p')));
  case 1:
    return use(B.CreateGEP(Ty, Ptr, getValue('i')));
  case 2:
    return use(B.CreateAlignedLoad(Ty, Ptr, A, R.oneIn(8)));
  case 3:
    return use(B.CreateAlignedStore(getValue(Ty), Ptr, A, R.oneIn(8)));
  case 4:
    return use(B.CreateSelect(getValue('b'), getValue(Ty), getValue(Ty)));
  case 5:
    return use(B.CreateFreeze(getValue(Ty)));
  case 6:
    return use(B.CreateAddrSpaceCast(
        B.CreateAlloca(Ty, R.oneIn(3) ? getValue('i') : nullptr),
        Ptr->getType()));
  case 7:
    return use(B.CreateAtomicRMW(AtomicRMWInst::Xchg, Ptr,
                                 getValue(R.pick({'T', 'i'})), A, Order));
  case 8:
    return use(B.CreateExtractValue(B.CreateAtomicCmpXchg(Ptr, getValue('T'),
                                                          getValue('T'), A,
                                                          Order, Order),
                                    0));
  case 9:
    return use(B.CreateMemCpy(Ptr, A, getValue('p'), A, getValue('i')));
  case 10:
    return use(B.CreateMemSet(Ptr, B.getInt8(R.below(2)), getValue('i'), A));
  case 11: {
    Value *Lanes =
        B.CreateVectorSplat(ElementCount::get(2, /*Scalable=*/R.oneIn(8)), Ptr);
    if (R.oneIn(2))
      Lanes = B.CreateGEP(B.getInt8Ty(), Lanes, getValue('i'));
    return use(R.oneIn(2) ? B.CreateExtractElement(Lanes, getValue('i'))
                          : Lanes);
  }
  case 12: {
    Value *Pair = B.CreateInsertValue(
        getValue(StructType::get(Ty, Ptr->getType())), Ptr, 1);
    return use(R.oneIn(2) ? B.CreateExtractValue(Pair, R.below(2)) : Pair);
  }
  default:
    return use(R.oneIn(2) ? B.CreateICmpEQ(Ptr, getValue(Ptr->getType()))
                          : B.CreatePtrToInt(Ptr, B.getInt64Ty()));
  }
}

void Mutator::replaceOperand() {
  if (At.getNumOperands() == 0)
    return;
  Use &U = At.getOperandUse(R.below(At.getNumOperands()));
  if (auto *Phi = dyn_cast<PHINode>(&At))
    B.SetInsertPoint(Phi->getIncomingBlock(U)->getTerminator());
  if (!U->getType()->isLabelTy() && !U->getType()->isMetadataTy() &&
      !U->getType()->isTargetExtTy())
    U.set(getValue(U->getType()));
}

void Mutator::changeCall() {
  auto *Call = dyn_cast<CallInst>(&At);
  if (!Call)
    return movePointers();
  if (R.oneIn(4)) {
    BasicBlock *Pad = BasicBlock::Create(M.getContext(), "", &F);
    B.SetInsertPoint(Pad);
    B.CreateResume(B.CreateLandingPad(B.getInt32Ty(), 0));
    cast<LandingPadInst>(Pad->front()).setCleanup(true);
    F.setPersonalityFn(&F);
    changeToInvokeAndSplitBasicBlock(Call, Pad);
    return;
  }
  SmallVector<OperandBundleDef> Bundles;
  Call->getOperandBundlesAsDefs(Bundles);
  SmallVector<Value *> Inputs;
  for (unsigned Count = R.pick({0, 1, 2, 2, 3}); Count; --Count)
    Inputs.push_back(getValue(R.pick({'i', 'c', 'c', 'T', 'g', '?'})));
  Bundles.emplace_back(
      R.pick<StringRef>({bundle::Roots, bundle::Transition,
                         bundle::PointerOffsets, bundle::ZeroInit,
                         bundle::ZeroInitIndirect, "other"})
          .str(),
      Inputs);
  ReplaceInstWithInst(Call, CallInst::Create(Call, Bundles));
}

void Mutator::annotate() {
  LLVMContext &Ctx = M.getContext();
  if (R.oneIn(3)) {
    SmallVector<std::pair<unsigned, MDNode *>> Attached;
    for (Instruction &I : instructions(F))
      if (Attached.empty() || R.oneIn(8))
        I.getAllMetadataOtherThanDebugLoc(Attached);
    if (!Attached.empty() && R.oneIn(2)) {
      auto [Kind, Node] = R.pick(Attached);
      return At.setMetadata(Kind, Node);
    }
    return At.setMetadata(
        R.pick<StringRef>({md::ResetSafe, md::ResetRegion, "invariant.load"}),
        MDNode::get(Ctx, {}));
  }
  Attribute Attr = Attribute::get(
      Ctx,
      R.pick<StringRef>({attr::GCStack, attr::ReturnRoots, attr::Safepoint,
                         attr::Thunk, attr::ResetSafe, attr::HasFP16,
                         "julia.mv.clones", "julia.mv.reloc"}),
      R.pick({"", "1", "2", "3", "true", "-1", "4294967296"}));
  if (R.oneIn(3))
    Attr = Attribute::get(Ctx,
                          R.pick({Attribute::ReturnsTwice, Attribute::NoReturn,
                                  Attribute::SwiftSelf, Attribute::AlwaysInline,
                                  Attribute::Returned, Attribute::ReadNone}));
  // The last index stands for the function.
  auto Add = [&](auto &Holder) {
    Holder.addAttributeAtIndex(R.below(Holder.arg_size() + 2) - 1, Attr);
  };
  if (auto *Call = dyn_cast<CallBase>(&At); Call && R.oneIn(2))
    Add(*Call);
  else
    Add(R.oneIn(2) ? F : *R.pick(to_vector(make_pointer_range(M))));
}

/// Adds an edge, which may close a loop, and may be one that cannot be split.
void Mutator::changeFlow() {
  Value *Condition = getValue('b');
  Value *Address = getValue(B.getPtrTy());
  BasicBlock *Head = At.getParent();
  BasicBlock *Tail = Head->splitBasicBlock(B.GetInsertPoint());
  BasicBlock *Other = R.pick(to_vector(drop_begin(make_pointer_range(F))));
  Head->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Head);
  if (R.oneIn(3)) {
    IndirectBrInst *Branch = B.CreateIndirectBr(Address);
    Branch->addDestination(Tail);
    Branch->addDestination(Other);
  } else {
    B.CreateCondBr(Condition, Tail, Other);
  }
  for (PHINode &Phi : Other->phis())
    Phi.addIncoming(R.oneIn(2) ? PoisonValue::get(Phi.getType())
                               : static_cast<Value *>(&Phi),
                    Head);
  // Values now reach some of their uses only through phis.
  DT.recalculate(F);
  for (Instruction *I : to_vector(make_pointer_range(instructions(F)))) {
    auto Broken = filter_to_vector(make_pointer_range(I->uses()), [&](Use *U) {
      return !DT.dominates(I, *U);
    });
    if (Broken.empty() || I->getType()->isTokenTy())
      continue;
    SSAUpdater SSA;
    SSA.Initialize(I->getType(), "");
    SSA.AddAvailableValue(I->getParent(), I);
    for (Use *U : Broken)
      SSA.RewriteUse(*U);
  }
}

/// Small inputs run faster, and their findings are easier to read.
void Mutator::shrink() {
  for (Function &Other : M)
    if (&Other != &F && !Other.isDeclaration() && !R.oneIn(4))
      Other.deleteBody();
  for (Function &Other : make_early_inc_range(M))
    if (Other.isDeclaration() && Other.use_empty())
      Other.eraseFromParent();
}

static void runFuzzMutate(Module &M, Random &R, size_t MaxSize) {
  std::vector<TypeGetter> Types = {Type::getInt1Ty, Type::getInt64Ty,
                                   Type::getHalfTy, Type::getDoubleTy};
  for (unsigned AS : {0, 10, 11, 13})
    Types.push_back([=](LLVMContext &C) { return PointerType::get(C, AS); });
  std::vector<std::unique_ptr<IRMutationStrategy>> All;
  All.push_back(std::make_unique<InjectorIRStrategy>());
  All.push_back(std::make_unique<InstDeleterIRStrategy>());
  All.push_back(std::make_unique<InstModificationIRStrategy>());
  All.push_back(std::make_unique<InsertFunctionStrategy>());
  All.push_back(std::make_unique<InsertCFGStrategy>());
  All.push_back(std::make_unique<InsertPHIStrategy>());
  All.push_back(std::make_unique<SinkInstructionStrategy>());
  All.push_back(std::make_unique<ShuffleBlockStrategy>());
  IRMutator(std::move(Types), std::move(All))
      .mutateModule(M, R.below(INT_MAX), MaxSize);
}

void fuzz::mutateModule(Module &M, Random &R, size_t MaxSize) {
  SmallVector<Instruction *, 0> Places;
  for (Function &F : M)
    append_range(Places, make_pointer_range(instructions(F)));
  if (Places.empty() || R.oneIn(6))
    return runFuzzMutate(M, R, MaxSize);
  Mutator Change(*R.pick(Places), R);
  (Change.*R.pick({&Mutator::callIntrinsic, &Mutator::callIntrinsic,
                   &Mutator::movePointers, &Mutator::movePointers,
                   &Mutator::replaceOperand, &Mutator::replaceOperand,
                   &Mutator::changeCall, &Mutator::annotate,
                   &Mutator::changeFlow, &Mutator::shrink}))();
}
