//===- CloneChecks.cpp - Check that cloning can work ----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Reads the tables of an image, and checks that each use of a cloned function
/// can be made to follow the loader's choice. The loader can only write a whole
/// pointer into writable memory, and only for a function that has an id.
///
//===----------------------------------------------------------------------===//

#include "ClonePlan.h"
#include "ConstantUses.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

static std::string getTableName(StringRef Prefix) {
  return (Prefix + "s").str();
}

bool julia::hasExplicitTables(const Module &M, const Dialect &D) {
  auto IsExplicit = [&](StringRef Prefix) {
    const GlobalVariable *Var = M.getNamedGlobal(getTableName(Prefix));
    return Var && Var->hasInitializer() &&
           isa<ConstantArray>(Var->getInitializer());
  };
  return IsExplicit(FunctionTablePrefix) &&
         (IsExplicit(VariableTablePrefix) ||
          D.has(Feature::ImagePointerTables));
}

static Error readTable(InputTable &Table, Module &M, StringRef Prefix) {
  std::string Name = getTableName(Prefix);
  auto Refuse = [&](StringRef Fault) {
    return createStringError("the table " + Name + " " + Fault);
  };
  GlobalVariable *Var = M.getNamedGlobal(Name);
  if (!Var)
    return Refuse("is missing");
  if (!Var->hasInitializer())
    return Refuse("has no initializer");
  auto *Ty = dyn_cast<ArrayType>(Var->getValueType());
  if (!Ty)
    return Refuse("is not an array");
  if (Var->isConstantUsed())
    return Refuse("is used");
  if (Ty->getNumElements() != 0 && !isa<ConstantArray>(Var->getInitializer()))
    return Refuse("does not list its entries");
  Table.Var = Var;
  for (Value *Entry : Var->getInitializer()->operands())
    Table.Entries.push_back(cast<Constant>(Entry->stripPointerCasts()));
  return Error::success();
}

static Error readIndices(InputTable &Table, Module &M, StringRef Prefix) {
  std::string Name = (Prefix + "_idxs").str();
  Table.Indices = M.getNamedGlobal(Name);
  if (!Table.Indices)
    return createStringError("the table " + Name + " is missing");
  auto *Ty = dyn_cast<ArrayType>(Table.Indices->getValueType());
  if (!Ty || !Ty->getElementType()->isIntegerTy(32))
    return createStringError("the table " + Name + " is not an array of i32");
  if (Ty->getNumElements() < Table.Entries.size())
    return createStringError("the table " + Name + " is shorter than " +
                             getTableName(Prefix));
  return Error::success();
}

/// A table of offsets is relative to an alias of its first entry.
static Error checkOffsetsCanBeTaken(const InputTable &Table) {
  for (auto [Index, Entry] : enumerate(Table.Entries)) {
    const auto *G = dyn_cast<GlobalObject>(Entry);
    if (!G || (Index == 0 && G->isDeclarationForLinker()))
      return createStringError("entry " + Twine(Index) + " of " +
                               Table.Var->getName() + " is not " +
                               (G ? "a definition" : "a variable or function"));
  }
  return Error::success();
}

static Error assignIds(ClonePlan &Plan, bool External) {
  InputTable &Table = Plan.FunctionTable;
  if (External)
    erase_if(Table.Entries, [](const Constant *Entry) {
      const auto *F = dyn_cast<Function>(Entry);
      return !F || F->isDeclaration();
    });
  for (auto [Id, Entry] : enumerate(Table.Entries)) {
    const auto *F = dyn_cast<Function>(Entry);
    if (!F)
      return createStringError("entry " + Twine(Id) + " of " +
                               Table.Var->getName() + " is not a function");
    Plan.Ids.try_emplace(F, Id);
  }
  return Error::success();
}

static Error readTables(ClonePlan &Plan, Module &M, const Dialect &D,
                        bool External) {
  bool HasOffsets = !D.has(Feature::ImagePointerTables);
  if (Error E = readTable(Plan.FunctionTable, M, FunctionTablePrefix))
    return E;
  if (HasOffsets)
    if (Error E = readTable(Plan.VariableTable, M, VariableTablePrefix))
      return E;
  if (Error E = assignIds(Plan, External))
    return E;

  Plan.WritesTables = !External || !Plan.FunctionTable.Entries.empty();
  if (!Plan.WritesTables)
    return Error::success();
  if (M.getDataLayout().getPointerSizeInBits() < 32)
    return createStringError("the tables need pointers of at least 32 bits");
  if (const Metadata *Suffix = M.getModuleFlag(mvflag::Suffix)) {
    if (!isa<MDString>(Suffix))
      return createStringError("the flag " + mvflag::Suffix +
                               " is not a string");
    Plan.Suffix = cast<MDString>(Suffix)->getString();
    if (StringRef(Plan.Suffix).contains('\0'))
      return createStringError("the flag " + mvflag::Suffix +
                               " cannot be part of a name");
  }
  if (Error E = readIndices(Plan.FunctionTable, M, FunctionTablePrefix))
    return E;
  if (!HasOffsets)
    return Error::success();
  if (Error E = readIndices(Plan.VariableTable, M, VariableTablePrefix))
    return E;
  if (Error E = checkOffsetsCanBeTaken(Plan.FunctionTable))
    return E;
  return checkOffsetsCanBeTaken(Plan.VariableTable);
}

static Error refuse(const Function &F, const Twine &Fault) {
  return createStringError("function " + F.getName() + " " + Fault);
}

static std::string describeUser(const User &U) {
  if (const auto *I = dyn_cast<Instruction>(&U))
    return ("'" + StringRef(printValue(*I)).ltrim() + "' in function " +
            I->getFunction()->getName())
        .str();
  std::string Text;
  raw_string_ostream OS(Text);
  U.printAsOperand(OS, /*PrintType=*/false);
  return Text;
}

static Error checkAnnotation(const Function &F, const Annotation &A,
                             const ClonePlan &Plan) {
  bool HasId = Plan.Ids.contains(&F);
  if (A.Reloc && !A.Clones)
    return refuse(F, "has " + mvattr::Reloc + " but not " + mvattr::Clones);
  if (A.Reloc && !F.isDeclaration() && !HasId)
    return refuse(F, "needs a relocation slot but is not in " +
                         Plan.FunctionTable.Var->getName());
  if (F.isDeclaration() && !A.Clones && !HasId)
    return Error::success();
  for (unsigned Target = 1; Target != Plan.Targets.size(); ++Target)
    if (Plan.isLeader(Target) && !A.isClonedFor(Target))
      return refuse(F, "lacks the bit of the full " +
                           Plan.describeTarget(Target) + " in " +
                           mvattr::Clones);
  return Error::success();
}

static Error checkUseInCode(const Function &F, const Annotation &A,
                            const HeldUse &U, const ClonePlan &Plan) {
  auto *I = cast<Instruction>(U.Operand->getUser());
  if (!Plan.Functions.find(I->getFunction())->second.Clones)
    return Error::success();
  if (U.Path == HeldUse::Opaque)
    return refuse(F, "is cloned, but " + describeUser(*I) +
                         " uses it in a constant that cannot be rebuilt");
  std::optional<unsigned> Partial = Plan.findPartialTarget(A);
  if (!Partial)
    return Error::success();

  const auto *Phi = dyn_cast<PHINode>(I);
  const Instruction *AfterLoad =
      Phi ? Phi->getIncomingBlock(*U.Operand)->getTerminator() : I;
  if (A.Reloc && !AfterLoad->isEHPad())
    return Error::success();
  return refuse(F, "is cloned for the partial " +
                       Plan.describeTarget(*Partial) + " and used by " +
                       describeUser(*I) + ", but " +
                       (A.Reloc ? "no load can precede an exception pad"
                                : "lacks " + mvattr::Reloc));
}

/// Why the loader cannot redirect \p U, a use of \p F by a global value. Empty
/// if it can.
static std::string findObstacle(const Function &F, const Annotation &A,
                                const HeldUse &U, const ClonePlan &Plan) {
  const User *Holder = U.Operand->getUser();
  if (U.Path != HeldUse::Exact)
    return "that does not hold its exact address";
  if (isa<GlobalAlias>(Holder)) {
    if (!A.Reloc)
      return ("it lacks " + mvattr::Reloc).str();
    // How vectors are passed depends on the target, and a trampoline has none.
    return hasVectorSignature(*F.getFunctionType())
               ? "its signature has a vector"
               : "";
  }
  const auto *Var = dyn_cast<GlobalVariable>(Holder);
  if (!Var)
    return "that is neither a variable nor an alias";
  if (Var->isConstant() || Var->getName() == "llvm.used" ||
      Var->getName() == "llvm.compiler.used")
    return "the loader cannot write to that";
  if (!Plan.Ids.contains(&F))
    return ("it is not in " + Plan.FunctionTable.Var->getName()).str();
  return "";
}

static Error checkUses(Function &F, const Annotation &A,
                       const ClonePlan &Plan) {
  for (const HeldUse &U : ConstantUses(F, F.getDataLayout())) {
    const User *Holder = U.Operand->getUser();
    if (isa<Instruction>(Holder)) {
      if (Error E = checkUseInCode(F, A, U, Plan))
        return E;
    } else if (Holder != Plan.FunctionTable.Var &&
               Holder != Plan.VariableTable.Var) {
      std::string Obstacle = findObstacle(F, A, U, Plan);
      if (!Obstacle.empty())
        return refuse(F, "is cloned and used by " + describeUser(*Holder) +
                             ", but " + Obstacle);
    }
  }
  return Error::success();
}

/// A clone would jump into the original through an address from outside.
static Error checkBlockAddresses(const Function &F) {
  for (const BasicBlock &BB : F) {
    BlockAddress *Address = BlockAddress::lookup(&BB);
    if (!Address)
      continue;
    for (const HeldUse &U : ConstantUses(*Address, F.getDataLayout())) {
      const auto *I = dyn_cast<Instruction>(U.Operand->getUser());
      if (!I || I->getFunction() != &F)
        return refuse(F, "is cloned, but " +
                             describeUser(*U.Operand->getUser()) +
                             " holds the address of one of its blocks");
    }
  }
  return Error::success();
}

Error julia::prepareCloning(ClonePlan &Plan, Module &M, const Dialect &D,
                            bool External) {
  if (Error E = readTables(Plan, M, D, External))
    return E;
  for (const auto &[F, A] : Plan.Functions) {
    if (Error E = checkAnnotation(*F, A, Plan))
      return E;
    if (!A.Clones)
      continue;
    if (Error E = checkUses(*F, A, Plan))
      return E;
    if (Error E = checkBlockAddresses(*F))
      return E;
  }
  return Error::success();
}
