//===- Metadata.cpp - The metadata that the reader gets -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Metadata on an instruction is a hint by definition, so all but a few kinds
/// are dropped. Debug information is never written.
///
//===----------------------------------------------------------------------===//

#include "Downgrade.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;
using namespace llvm::downgrade;

/// Whether \p Root consists of tuples, strings and constants only.
static bool isPlain(const MDNode *Root) {
  SmallSetVector<const MDNode *, 8> Nodes;
  Nodes.insert(Root);
  for (size_t N = 0; N != Nodes.size(); ++N) {
    if (!isa<MDTuple>(Nodes[N]))
      return false;
    for (const Metadata *Op : Nodes[N]->operands())
      if (const auto *Node = dyn_cast_if_present<MDNode>(Op))
        Nodes.insert(Node);
  }
  return true;
}

static bool isKnownLoopProperty(const Metadata *Property) {
  const auto *Node = dyn_cast_if_present<MDTuple>(Property);
  if (!Node || !Node->getNumOperands() || !isPlain(Node))
    return false;
  const auto *String = dyn_cast_if_present<MDString>(Node->getOperand(0));
  StringRef Name = String ? String->getString() : "";
  return Name.consume_front("llvm.loop.") &&
         is_contained({"distribute.enable", "interleave.count", "isvectorized",
                       "unroll.count", "unroll.disable", "unroll.enable",
                       "unroll.full", "unroll.runtime.disable",
                       "vectorize.enable", "vectorize.width"},
                      Name);
}

static MDNode *rewriteLoop(MDNode *Loop) {
  SmallVector<Metadata *> Ops = {nullptr};
  copy_if(Loop->operands(), std::back_inserter(Ops), isKnownLoopProperty);
  if (Ops.size() == 1)
    return nullptr;
  MDNode *Result = MDNode::getDistinct(Loop->getContext(), Ops);
  Result->replaceOperandWith(0, Result);
  return Result;
}

/// Leaves out where the weights come from.
static MDNode *rewriteWeights(const Instruction &I, MDNode *Weights) {
  if (!isa<BranchInst, SwitchInst>(I) || !isBranchWeightMD(Weights))
    return nullptr;
  SmallVector<Metadata *> Ops = {Weights->getOperand(0)};
  append_range(Ops,
               drop_begin(Weights->operands(), getBranchWeightOffset(Weights)));
  return MDNode::get(I.getContext(), Ops);
}

namespace {
class AttachmentFilter {
public:
  explicit AttachmentFilter(Downgrade &D) : D(D) {}
  void run(Instruction &I);

private:
  MDNode *rewrite(const Instruction &I, unsigned Kind, MDNode *Node);

  Downgrade &D;
  /// All latches of a loop must have the same node.
  DenseMap<MDNode *, MDNode *> Loops;
  DenseMap<MDNode *, bool> Plain;
};
} // namespace

MDNode *AttachmentFilter::rewrite(const Instruction &I, unsigned Kind,
                                  MDNode *Node) {
  bool Keep = false;
  switch (Kind) {
  case LLVMContext::MD_loop:
    if (D.is32())
      return nullptr;
    if (!Loops.contains(Node))
      Loops[Node] = rewriteLoop(Node);
    return Loops[Node];
  case LLVMContext::MD_prof:
    return rewriteWeights(I, Node);
  case LLVMContext::MD_fpmath:
    Keep = isa<BinaryOperator>(I);
    break;
  case LLVMContext::MD_invariant_load:
  case LLVMContext::MD_nontemporal:
    Keep = true;
    break;
  case LLVMContext::MD_range:
    Keep = I.getType()->isIntegerTy() && (!D.is32() || isa<LoadInst>(I));
    break;
  // These gave undefined behavior where they now give poison.
  case LLVMContext::MD_align:
  case LLVMContext::MD_nonnull:
    Keep = !D.is32() && I.hasMetadata(LLVMContext::MD_noundef);
    break;
  case LLVMContext::MD_dereferenceable:
  case LLVMContext::MD_dereferenceable_or_null:
    Keep = !D.is32() && isa<LoadInst>(I);
    break;
  case LLVMContext::MD_alias_scope:
  case LLVMContext::MD_noalias:
  case LLVMContext::MD_tbaa:
  case LLVMContext::MD_unpredictable:
    Keep = !D.is32();
    break;
  }
  if (Keep && !Plain.contains(Node))
    Plain[Node] = isPlain(Node);
  return Keep && Plain[Node] ? Node : nullptr;
}

void AttachmentFilter::run(Instruction &I) {
  SmallVector<std::pair<unsigned, MDNode *>> Attachments;
  I.getAllMetadataOtherThanDebugLoc(Attachments);
  for (auto &[Kind, Node] : Attachments)
    Node = rewrite(I, Kind, Node);
  for (auto [Kind, Node] : Attachments)
    I.setMetadata(Kind, Node);
}

/// A global's metadata is never written, but some of it is more than a hint.
static void checkAttachments(Downgrade &D, const GlobalObject &Object) {
  D.setPlace(&Object);
  for (StringRef Kind : {"absolute_symbol", "associated", "exclude",
                         "func_sanitize", "implicit.ref", "kcfi_type"})
    if (Object.getMetadata(Kind))
      D.refuse("the metadata '!" + Kind + "'");
}

static void filterModuleFlags(Downgrade &D, NamedMDNode &List) {
  SmallVector<Module::ModuleFlagEntry> Flags;
  D.M.getModuleFlagsMetadata(Flags);
  List.eraseFromParent();
  for (auto [Behavior, Key, Value] : Flags)
    if (!D.is32() && isa<ConstantAsMetadata>(Value) &&
        is_contained({"PIC Level", "PIE Level", "RtLibUseGOT",
                      "cf-protection-branch", "cf-protection-return",
                      "min_enum_size", "nvvm-reflect-ftz", "wchar_size"},
                     Key->getString()) &&
        !D.M.getModuleFlag(Key->getString()))
      D.M.addModuleFlag(Behavior == Module::Min ? Module::Max : Behavior,
                        Key->getString(), Value);
}

static void filterNamedMetadata(Downgrade &D, NamedMDNode &List) {
  StringRef Name = List.getName();
  bool Keep = Name != "nvvmir.version" && all_of(List.operands(), isPlain);
  if (Name.consume_front("llvm.") && Name != "ident" &&
      (Name != "linker.options" || D.is32())) {
    Keep = false;
    if (List.getNumOperands() && !Name.starts_with("dbg.") &&
        !is_contained(
            {"commandline", "errno.tbaa", "gcov", "pseudo_probe_desc"}, Name))
      D.refuse("the metadata '!" + List.getName() + "'");
  }
  if (!Keep)
    return List.eraseFromParent();
  if (Name != "nvvm.annotations")
    return;
  // What annotated a global that has been deleted.
  SmallVector<MDNode *> Entries(List.operands());
  List.clearOperands();
  for (MDNode *Entry : Entries)
    if (Entry->getNumOperands() && Entry->getOperand(0))
      List.addOperand(Entry);
}

void downgrade::legalizeMetadata(Downgrade &D) {
  NamedMDNode *Flags = D.M.getModuleFlagsMetadata();
  for (NamedMDNode &List : make_early_inc_range(D.M.named_metadata()))
    if (&List != Flags)
      filterNamedMetadata(D, List);
  if (Flags)
    filterModuleFlags(D, *Flags);
  if (D.Target == DowngradeTarget::NVVM) {
    IRBuilder<> B(D.M.getContext());
    D.M.getOrInsertNamedMetadata("nvvmir.version")
        ->addOperand(MDNode::get(B.getContext(),
                                 {ConstantAsMetadata::get(B.getInt32(2)),
                                  ConstantAsMetadata::get(B.getInt32(0))}));
  }

  for (const GlobalObject &Object : D.M.global_objects())
    checkAttachments(D, Object);
  AttachmentFilter Filter(D);
  for (Function &F : D.M)
    for (Instruction &I : instructions(F))
      Filter.run(I);
}
