//===- CloneTables.cpp - The tables for the loader ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Writes the tables that Julia's image loader reads, byte for byte, to pick a
/// version of each function and to store it wherever the image refers to it.
///
//===----------------------------------------------------------------------===//

#include "ClonePlan.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

/// On a count, marks a leader. On an id, marks a function that has relocations.
static constexpr uint32_t Tag = 1U << 31;

namespace {
class TableWriter {
public:
  TableWriter(const ClonePlan &Plan, const VersionMap &Clones, Module &M)
      : Plan(Plan), Clones(Clones), M(M),
        Int32(Type::getInt32Ty(M.getContext())),
        Word(M.getDataLayout().getIntPtrType(M.getContext())) {}

  void writePointerTables();
  void writeOffsetTables();

private:
  GlobalVariable *createVariable(const Twine &Name, Type *Ty, Constant *Init);
  GlobalVariable *createArray(const Twine &Name, Type *ElementTy,
                              ArrayRef<Constant *> Elements);
  GlobalVariable *createPointerArray(const Twine &Name,
                                     ArrayRef<Constant *> Pointers);
  void addSuffix(GlobalVariable &Var) const;
  Constant *getDistance(Constant *Address, Constant *Base) const;

  Constant *writeOffsets(StringRef Prefix, ArrayRef<Constant *> Entries);
  void writeSlots(Constant *Base);
  SmallVector<Constant *> writeIndices();
  Function *findVersion(unsigned Id, unsigned Target) const;

  const ClonePlan &Plan;
  const VersionMap &Clones;
  Module &M;
  IntegerType *Int32;
  IntegerType *Word;
  /// Whether each id has an entry in jl_clone_slots.
  SmallVector<bool, 0> IsRelocated;
};
} // namespace

GlobalVariable *TableWriter::createVariable(const Twine &Name, Type *Ty,
                                            Constant *Init) {
  auto *Var = new GlobalVariable(M, Ty, /*isConstant=*/true,
                                 GlobalValue::ExternalLinkage, Init,
                                 Name + Plan.Suffix);
  makeHidden(*Var);
  return Var;
}

GlobalVariable *TableWriter::createArray(const Twine &Name, Type *ElementTy,
                                         ArrayRef<Constant *> Elements) {
  auto *Ty = ArrayType::get(ElementTy, Elements.size());
  return createVariable(Name, Ty, ConstantArray::get(Ty, Elements));
}

GlobalVariable *TableWriter::createPointerArray(const Twine &Name,
                                                ArrayRef<Constant *> Pointers) {
  auto *Ty = PointerType::getUnqual(M.getContext());
  SmallVector<Constant *> Elements;
  for (Constant *Pointer : Pointers)
    Elements.push_back(
        ConstantExpr::getPointerBitCastOrAddrSpaceCast(Pointer, Ty));
  return createArray(Name, Ty, Elements);
}

void TableWriter::addSuffix(GlobalVariable &Var) const {
  Var.setName((Var.getName() + Plan.Suffix).str());
}

/// \p Address, a pointer or a word, minus \p Base, in 32 bits.
Constant *TableWriter::getDistance(Constant *Address, Constant *Base) const {
  if (Address->getType()->isPointerTy())
    Address = ConstantExpr::getPtrToInt(Address, Word);
  return ConstantExpr::getTruncOrBitCast(
      ConstantExpr::getSub(Address, ConstantExpr::getPtrToInt(Base, Word)),
      Int32);
}

/// Writes PREFIX_base and PREFIX_offsets. Returns what the offsets start from.
Constant *TableWriter::writeOffsets(StringRef Prefix,
                                    ArrayRef<Constant *> Entries) {
  SmallVector<Constant *> Offsets = {ConstantInt::get(Int32, Entries.size())};
  Constant *Base;
  if (Entries.empty()) {
    Base = createVariable(Prefix + "_base", Word, ConstantInt::get(Word, 0));
  } else {
    Base = Entries.front();
    makeHidden(*GlobalAlias::create(Word,
                                    Base->getType()->getPointerAddressSpace(),
                                    GlobalValue::ExternalLinkage,
                                    Prefix + "_base" + Plan.Suffix, Base, &M));
    Offsets.push_back(ConstantInt::get(Int32, 0));
    for (Constant *Entry : drop_begin(Entries))
      Offsets.push_back(getDistance(Entry, Base));
  }
  createArray(Prefix + "_offsets", Int32, Offsets);
  return Base;
}

/// Lists where each function is to be stored, relative to \p Base or, if that
/// is null, to the list itself.
void TableWriter::writeSlots(Constant *Base) {
  SmallVector<std::pair<unsigned, Constant *>> Places;
  for (auto [Id, Entry] : enumerate(Plan.FunctionTable.Entries)) {
    auto *F = cast<Function>(Entry);
    size_t Before = Places.size();
    const auto *It = Clones.find(F);
    if (It != Clones.end() && Plan.Ids.lookup(F) == Id) {
      for (Constant *Address : It->second.Relocations)
        Places.emplace_back(Id, Address);
      if (It->second.Slot && !F->isDeclaration())
        Places.emplace_back(Id, It->second.Slot);
    }
    IsRelocated.push_back(Places.size() != Before);
  }

  auto *Ty = ArrayType::get(Int32, 1 + 2 * Places.size());
  GlobalVariable *Table = createVariable("jl_clone_slots", Ty, nullptr);
  SmallVector<Constant *> Words = {ConstantInt::get(Int32, Places.size())};
  for (auto [Id, Address] : Places) {
    Words.push_back(ConstantInt::get(Int32, Id));
    Words.push_back(getDistance(Address, Base ? Base : Table));
  }
  Table->setInitializer(ConstantArray::get(Ty, Words));
}

/// The version that \p Target has of its own, if any.
Function *TableWriter::findVersion(unsigned Id, unsigned Target) const {
  auto *F = cast<Function>(Plan.FunctionTable.Entries[Id]);
  if (Target == 0)
    return F;
  const auto *It = Clones.find(F);
  return It == Clones.end() ? nullptr : It->second.ByTarget[Target];
}

/// Writes jl_clone_idxs, and returns the versions that it describes.
SmallVector<Constant *> TableWriter::writeIndices() {
  SmallVector<uint32_t> Words;
  SmallVector<Constant *> VersionList;
  for (auto [Target, Spec] : enumerate(Plan.Targets)) {
    bool IsLeader = Plan.isLeader(Target);
    size_t Count = Words.size();
    Words.push_back(IsLeader ? Tag : 0);
    if (!IsLeader)
      Words.push_back(Spec.Base);
    for (auto [Id, Relocated] : enumerate(IsRelocated)) {
      Function *Own = findVersion(Id, Target);
      bool IsListed = Relocated || (!IsLeader && Own);
      if (IsListed) {
        ++Words[Count];
        Words.push_back(!IsLeader && Relocated ? Tag | Id : Id);
      }
      if (IsLeader ? Target != 0 : IsListed)
        VersionList.push_back(Own ? Own : findVersion(Id, Spec.Base));
    }
  }
  Constant *Init = ConstantDataArray::get(M.getContext(), Words);
  createVariable("jl_clone_idxs", Init->getType(), Init);
  return VersionList;
}

void TableWriter::writePointerTables() {
  const InputTable &Functions = Plan.FunctionTable;
  createVariable(FunctionTablePrefix + "_count", Word,
                 ConstantInt::get(Word, Functions.Entries.size()));
  createPointerArray(FunctionTablePrefix + "_ptrs", Functions.Entries)
      ->setConstant(false);
  addSuffix(*Functions.Indices);
  writeSlots(nullptr);
  createPointerArray("jl_clone_ptrs", writeIndices());
}

void TableWriter::writeOffsetTables() {
  Constant *CodeBase =
      writeOffsets(FunctionTablePrefix, Plan.FunctionTable.Entries);
  Constant *DataBase =
      writeOffsets(VariableTablePrefix, Plan.VariableTable.Entries);
  addSuffix(*Plan.FunctionTable.Indices);
  addSuffix(*Plan.VariableTable.Indices);
  writeSlots(DataBase);
  SmallVector<Constant *> Offsets = writeIndices();
  for (Constant *&Version : Offsets)
    Version = getDistance(Version, CodeBase);
  createArray("jl_clone_offsets", Int32, Offsets);
}

void julia::writeTables(const ClonePlan &Plan, const VersionMap &Clones,
                        Module &M, const Dialect &D) {
  TableWriter Writer(Plan, Clones, M);
  if (D.has(Feature::ImagePointerTables))
    Writer.writePointerTables();
  else
    Writer.writeOffsetTables();
}
