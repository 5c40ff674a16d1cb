//===- RemoveAddrspaces.cpp - Remap address spaces ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Applies a map of address spaces to a module without copying any code.
///
/// A variable, alias or ifunc cannot change its type, so first each one whose
/// type is affected gets a successor, which takes over its name. Then one sweep
/// retypes functions and instructions in place, and maps the constants and
/// metadata that they hold. The IR is ill-typed until the sweep ends. Casts
/// that have become no-ops go after that.
///
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/RemoveAddrspaces.h"
#include "AddrSpaceMapper.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Diagnostic.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
class ModuleRemapper {
public:
  ModuleRemapper(Module &M, function_ref<unsigned(unsigned)> Map,
                 FunctionAnalysisManager *FAM)
      : M(M), Map(Map), FAM(FAM), Mapper(M, Map) {}

  bool run();

private:
  /// Whether \p New differs from \p Old, which then counts as a change.
  template <typename T> bool changes(T Old, T New) {
    Changed |= Old != New;
    return Old != New;
  }

  bool checkIntrinsics();
  bool checkAllocas();
  bool checkConstructors();

  void retypeFunctions();
  GlobalValue &retypeGlobal(GlobalValue &Old);
  void retypeGlobals();

  void mapGlobalOperand(GlobalValue &Old, GlobalValue &New);
  void mapAttachments(GlobalObject &G);
  void mapAttachments(Instruction &I);
  void mapOperand(Use &U);
  void mapDebugRecord(DbgVariableRecord &Record);
  void mapInstruction(Instruction &I);
  void mapFunction(Function &F);
  void eraseOldGlobals();

  Module &M;
  function_ref<unsigned(unsigned)> Map;
  FunctionAnalysisManager *FAM;
  AddrSpaceMapper Mapper;
  /// Each variable, alias and ifunc with its successor, or with itself.
  SmallVector<std::pair<GlobalValue *, GlobalValue *>> Globals;
  bool Changed = false;
};
} // namespace

/// Some intrinsics exist for one address space only.
bool ModuleRemapper::checkIntrinsics() {
  for (Function &F : M) {
    if (F.getIntrinsicID() == Intrinsic::not_intrinsic || F.use_empty())
      continue;
    FunctionType *Ty = Mapper.mapFunctionType(F.getFunctionType());
    SmallVector<Type *, 4> Overloads;
    if (Ty == F.getFunctionType() ||
        Intrinsic::getIntrinsicSignature(F.getIntrinsicID(), Ty, Overloads))
      continue;
    reportError(M, ErrorKind::Lowering,
                "cannot change the address spaces of " + F.getName() +
                    ", which is not overloaded on them");
    return false;
  }
  return true;
}

bool ModuleRemapper::checkAllocas() {
  std::optional<unsigned> Required = getRequiredAllocaAddrSpace(M);
  if (!Required)
    return true;
  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      if (!isa<AllocaInst>(I))
        continue;
      if (Map(*Required) == *Required)
        return true;
      reportError(I, ErrorKind::Lowering,
                  "the target keeps allocas in address space " +
                      Twine(*Required) + ", so it cannot be changed");
      return false;
    }
  }
  return true;
}

bool ModuleRemapper::checkConstructors() {
  unsigned Program = M.getDataLayout().getProgramAddressSpace();
  for (StringRef List : {"llvm.global_ctors", "llvm.global_dtors"}) {
    if (!M.getNamedGlobal(List) || Map(Program) == Program)
      continue;
    reportError(M, ErrorKind::Lowering,
                "cannot change address space " + Twine(Program) + ", which " +
                    List + " must point into");
    return false;
  }
  return true;
}

/// Does for \p F what CallBase::mutateFunctionType does for a call. No use can
/// tell, since pointers are opaque. Moving the body to a new function instead
/// would enter each of its names into another symbol table.
static void mutateFunctionType(Function &F, FunctionType *Ty) {
  struct Access : Function {
    using Function::ValueType;
  };
  F.*&Access::ValueType = Ty;
  if (!F.hasLazyArguments())
    for (Argument &Arg : F.args())
      Arg.mutateType(Ty->getParamType(Arg.getArgNo()));
}

void ModuleRemapper::retypeFunctions() {
  SmallVector<Function *> Intrinsics;
  for (Function &F : M) {
    FunctionType *Ty = Mapper.mapFunctionType(F.getFunctionType());
    if (!changes(F.getFunctionType(), Ty))
      continue;
    if (FAM && !F.isDeclaration())
      FAM->clear(F, F.getName());
    mutateFunctionType(F, Ty);
    if (F.getIntrinsicID() != Intrinsic::not_intrinsic)
      Intrinsics.push_back(&F);
  }
  // Only now does every declaration that a name may collide with have its type.
  for (Function *F : Intrinsics) {
    std::optional<Function *> New = Intrinsic::remangleIntrinsicFunction(F);
    if (!New)
      continue;
    if (FAM)
      FAM->clear(*F, F->getName());
    F->replaceAllUsesWith(*New);
    F->eraseFromParent();
  }
}

/// Returns the successor of \p Old, still without an operand, or \p Old.
GlobalValue &ModuleRemapper::retypeGlobal(GlobalValue &Old) {
  Type *ValueTy = Mapper.mapType(Old.getValueType());
  Type *Ty =
      isa<GlobalIFunc>(Old) ? Old.getType() : Mapper.mapType(Old.getType());
  if (ValueTy == Old.getValueType() && Ty == Old.getType())
    return Old;
  Changed = true;

  unsigned AS = Ty->getPointerAddressSpace();
  GlobalValue *New;
  if (auto *Var = dyn_cast<GlobalVariable>(&Old)) {
    auto *NewVar =
        new GlobalVariable(M, ValueTy, Var->isConstant(), Old.getLinkage(),
                           nullptr, "", Var, Old.getThreadLocalMode(), AS);
    NewVar->copyAttributesFrom(Var);
    NewVar->setComdat(Var->getComdat());
    NewVar->copyMetadata(Var, 0);
    New = NewVar;
  } else if (auto *Alias = dyn_cast<GlobalAlias>(&Old)) {
    auto *NewAlias = GlobalAlias::create(ValueTy, AS, Old.getLinkage(), "", &M);
    NewAlias->copyAttributesFrom(Alias);
    New = NewAlias;
  } else {
    auto *IFunc = cast<GlobalIFunc>(&Old);
    auto *NewIFunc =
        GlobalIFunc::create(ValueTy, AS, Old.getLinkage(), "", nullptr, &M);
    NewIFunc->copyAttributesFrom(IFunc);
    NewIFunc->setComdat(IFunc->getComdat());
    NewIFunc->copyMetadata(IFunc, 0);
    New = NewIFunc;
  }
  New->takeName(&Old);
  if (Ty == Old.getType())
    Old.replaceAllUsesWith(New);
  else
    Mapper.setImage(Old, *New);
  return *New;
}

void ModuleRemapper::retypeGlobals() {
  for (GlobalValue &G :
       concat<GlobalValue>(M.globals(), M.aliases(), M.ifuncs()))
    Globals.emplace_back(&G, nullptr);
  for (auto &[Old, New] : Globals) {
    New = &retypeGlobal(*Old);
    // Aliases and ifuncs can only be appended, so all move to keep their order.
    if (auto *Alias = dyn_cast<GlobalAlias>(New)) {
      M.removeAlias(Alias);
      M.insertAlias(Alias);
    } else if (auto *IFunc = dyn_cast<GlobalIFunc>(New)) {
      M.removeIFunc(IFunc);
      M.insertIFunc(IFunc);
    }
  }
}

void ModuleRemapper::mapGlobalOperand(GlobalValue &Old, GlobalValue &New) {
  if (Old.getNumOperands() == 0)
    return;
  auto *Operand = cast<Constant>(Old.getOperand(0));
  Constant *Image = isa<GlobalIFunc>(Old)
                        ? Mapper.mapWithoutCastingCode(Operand)
                        : Mapper.mapConstant(Operand);
  if (!changes(Operand, Image) && &Old == &New)
    return;
  if (auto *Var = dyn_cast<GlobalVariable>(&New))
    Var->setInitializer(Image);
  else if (auto *Alias = dyn_cast<GlobalAlias>(&New))
    Alias->setAliasee(Image);
  else
    cast<GlobalIFunc>(New).setResolver(Image);
}

void ModuleRemapper::mapAttachments(GlobalObject &G) {
  if (!G.hasMetadata())
    return;
  SmallVector<std::pair<unsigned, MDNode *>, 4> Attachments;
  G.getAllMetadata(Attachments);
  for (auto &[Kind, Node] : Attachments)
    Node = cast<MDNode>(Mapper.mapMetadata(Node));
  if (!Mapper.hasChangedMetadata())
    return;
  // A kind may occur more than once.
  G.clearMetadata();
  for (auto [Kind, Node] : Attachments)
    G.addMetadata(Kind, *Node);
}

void ModuleRemapper::mapAttachments(Instruction &I) {
  SmallVector<std::pair<unsigned, MDNode *>, 2> Images;
  I.eraseMetadataIf([&](unsigned Kind, MDNode *Node) {
    // The most common kinds cannot hold a pointer.
    if (is_contained({LLVMContext::MD_dbg, LLVMContext::MD_tbaa,
                      LLVMContext::MD_alias_scope, LLVMContext::MD_noalias},
                     Kind))
      return false;
    auto *Image = cast<MDNode>(Mapper.mapMetadata(Node));
    if (Image != Node)
      Images.emplace_back(Kind, Image);
    return Image != Node;
  });
  for (auto [Kind, Image] : Images)
    I.setMetadata(Kind, Image);
}

void ModuleRemapper::mapOperand(Use &U) {
  Value *Image = U;
  if (auto *C = dyn_cast<Constant>(U)) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    Image = Call && Call->isCallee(&U) ? Mapper.mapWithoutCastingCode(C)
                                       : Mapper.mapConstant(C);
  } else if (auto *Asm = dyn_cast<InlineAsm>(U)) {
    FunctionType *Ty = Mapper.mapFunctionType(Asm->getFunctionType());
    if (Ty != Asm->getFunctionType())
      Image =
          InlineAsm::get(Ty, Asm->getAsmString(), Asm->getConstraintString(),
                         Asm->hasSideEffects(), Asm->isAlignStack(),
                         Asm->getDialect(), Asm->canThrow());
  } else if (auto *Wrapper = dyn_cast<MetadataAsValue>(U)) {
    Image = MetadataAsValue::get(M.getContext(),
                                 Mapper.mapMetadata(Wrapper->getMetadata()));
  }
  if (changes(U.get(), Image))
    U.set(Image);
}

void ModuleRemapper::mapDebugRecord(DbgVariableRecord &Record) {
  Metadata *Location = Mapper.mapMetadata(Record.getRawLocation());
  if (changes(Record.getRawLocation(), Location))
    Record.setRawLocation(Location);
  if (!Record.isDbgAssign())
    return;
  if (auto *Address = dyn_cast_if_present<Constant>(Record.getAddress()))
    if (Constant *Image = Mapper.mapConstant(Address); changes(Address, Image))
      Record.setAddress(Image);
}

/// A call whose type differs from its callee's may come to agree with it. It
/// can then be inlined, and so needs a location.
static bool lacksLocation(const CallBase &Call) {
  const auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  return !Call.getDebugLoc() && Callee && !Callee->isDeclaration() &&
         Call.getFunction()->getSubprogram() && Callee->getSubprogram();
}

void ModuleRemapper::mapInstruction(Instruction &I) {
  for (Use &U : I.operands())
    if (!isa<Instruction, Argument, BasicBlock, ConstantInt>(U))
      mapOperand(U);

  if (auto *Call = dyn_cast<CallBase>(&I)) {
    FunctionType *Ty = Mapper.mapFunctionType(Call->getFunctionType());
    if (changes(Call->getFunctionType(), Ty))
      Call->mutateFunctionType(Ty);
    AttributeList Attrs = Mapper.mapAttributes(Call->getAttributes());
    if (changes(Call->getAttributes(), Attrs))
      Call->setAttributes(Attrs);
    if (lacksLocation(*Call)) {
      Call->setDebugLoc(DILocation::get(M.getContext(), /*Line=*/0,
                                        /*Column=*/0,
                                        Call->getFunction()->getSubprogram()));
      Changed = true;
    }
  } else if (Type *Ty = Mapper.mapType(I.getType()); changes(I.getType(), Ty)) {
    I.mutateType(Ty);
  }

  if (auto *Alloca = dyn_cast<AllocaInst>(&I)) {
    Type *Ty = Mapper.mapType(Alloca->getAllocatedType());
    if (changes(Alloca->getAllocatedType(), Ty))
      Alloca->setAllocatedType(Ty);
  } else if (auto *GEP = dyn_cast<GetElementPtrInst>(&I)) {
    Type *Ty = Mapper.mapType(GEP->getSourceElementType());
    if (changes(GEP->getSourceElementType(), Ty)) {
      GEP->setSourceElementType(Ty);
      GEP->setResultElementType(Mapper.mapType(GEP->getResultElementType()));
    }
  }

  if (I.hasMetadataOtherThanDebugLoc())
    mapAttachments(I);
  if (I.DebugMarker)
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
      mapDebugRecord(Record);
}

static AddrSpaceCastInst *asNoopCast(Value *V) {
  auto *Cast = dyn_cast<AddrSpaceCastInst>(V);
  return Cast && Cast->getSrcTy() == Cast->getDestTy() ? Cast : nullptr;
}

static void eraseNoopCasts(ArrayRef<AddrSpaceCastInst *> Casts) {
  SmallSetVector<AddrSpaceCastInst *, 4> Chain;
  for (AddrSpaceCastInst *Last : Casts) {
    // Going to the start of a chain at once moves each use only once.
    Chain.clear();
    Value *Source = Last;
    while (AddrSpaceCastInst *Cast = asNoopCast(Source))
      Source = Chain.insert(Cast) ? Cast->getPointerOperand()
                                  : PoisonValue::get(Cast->getType());
    for (AddrSpaceCastInst *Cast : Chain)
      Cast->replaceAllUsesWith(Source);
  }
  for (AddrSpaceCastInst *Cast : Casts)
    if (asNoopCast(Cast))
      Cast->eraseFromParent();
}

void ModuleRemapper::mapFunction(Function &F) {
  AttributeList Attrs = Mapper.mapAttributes(F.getAttributes());
  if (changes(F.getAttributes(), Attrs))
    F.setAttributes(Attrs);
  mapAttachments(F);

  auto MapData = [&](Constant *Old, Constant *New, auto Setter) {
    if (changes(Old, New))
      (F.*Setter)(New);
  };
  if (F.hasPersonalityFn())
    MapData(F.getPersonalityFn(),
            Mapper.mapWithoutCastingCode(F.getPersonalityFn()),
            &Function::setPersonalityFn);
  if (F.hasPrefixData())
    MapData(F.getPrefixData(), Mapper.mapConstant(F.getPrefixData()),
            &Function::setPrefixData);
  if (F.hasPrologueData())
    MapData(F.getPrologueData(), Mapper.mapConstant(F.getPrologueData()),
            &Function::setPrologueData);

  SmallVector<AddrSpaceCastInst *, 32> Casts;
  for (Instruction &I : instructions(F)) {
    mapInstruction(I);
    if (auto *Cast = dyn_cast<AddrSpaceCastInst>(&I))
      Casts.push_back(Cast);
  }
  eraseNoopCasts(Casts);
}

void ModuleRemapper::eraseOldGlobals() {
  erase_if(Globals, [](auto Pair) { return Pair.first == Pair.second; });
  for (auto [Old, New] : Globals)
    Old->dropAllReferences();
  for (auto [Old, New] : Globals) {
    // The sweep does not follow debug locations and variables.
    if (Old->isUsedByMetadata())
      ValueAsMetadata::handleRAUW(Old, New);
    Old->removeDeadConstantUsers();
    Old->eraseFromParent();
  }
}

bool ModuleRemapper::run() {
  if (!checkIntrinsics() || !checkAllocas() || !checkConstructors())
    return false;
  retypeFunctions();
  retypeGlobals();

  for (auto [Old, New] : Globals) {
    mapGlobalOperand(*Old, *New);
    if (auto *Object = dyn_cast<GlobalObject>(New))
      mapAttachments(*Object);
  }
  for (Function &F : M)
    mapFunction(F);
  for (NamedMDNode &List : M.named_metadata()) {
    for (unsigned I = 0, E = List.getNumOperands(); I != E; ++I) {
      auto *Image = cast<MDNode>(Mapper.mapMetadata(List.getOperand(I)));
      if (Image != List.getOperand(I))
        List.setOperand(I, Image);
    }
  }

  eraseOldGlobals();
  return Changed || Mapper.hasChangedMetadata();
}

bool julia::remapAddressSpaces(Module &M, function_ref<unsigned(unsigned)> Map,
                               FunctionAnalysisManager *FAM) {
  return ModuleRemapper(M, Map, FAM).run();
}

static PreservedAnalyses runWithMap(Module &M, ModuleAnalysisManager &AM,
                                    function_ref<unsigned(unsigned)> Map) {
  auto *Proxy = AM.getCachedResult<FunctionAnalysisManagerModuleProxy>(M);
  if (!remapAddressSpaces(M, Map, Proxy ? &Proxy->getManager() : nullptr))
    return PreservedAnalyses::all();
  PreservedAnalyses PA = PreservedAnalyses::allInSet<CFGAnalyses>();
  PA.preserve<FunctionAnalysisManagerModuleProxy>();
  PA.abandon<CallGraphAnalysis>();
  return PA;
}

PreservedAnalyses RemoveAddrspacesPass::run(Module &M,
                                            ModuleAnalysisManager &AM) {
  return runWithMap(M, AM, Map);
}

PreservedAnalyses RemoveJuliaAddrspacesPass::run(Module &M,
                                                 ModuleAnalysisManager &AM) {
  return runWithMap(M, AM, [](unsigned AS) -> unsigned {
    return isSpecialAddrSpace(AS) ? AddrSpace::Generic : AS;
  });
}
