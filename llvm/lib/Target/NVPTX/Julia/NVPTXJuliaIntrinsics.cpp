//===- NVPTXJuliaIntrinsics.cpp - Intrinsics that a GPU lacks -------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NVPTXJulia.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Julia/Utils/IntrinsicTables.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
struct NVVMRow {
  StringLiteral Pattern;
  unsigned SM;
  unsigned PTX;
  StringLiteral Processors;
};
} // namespace

/// For what LLVM declares, and selects for no GPU.
static constexpr unsigned Never = ~0U;

static constexpr NVVMRow Rows[] = {
#define NVVM(Pattern, SM, PTX, Processors) {Pattern, SM, PTX, Processors},
#include "NVPTXJuliaIntrinsics.def"
};

static constexpr OverloadRow Overloads[] = {
    {"{ldu,ldg}.global.i", "*i{8,16,32,64}.p*"},
    {"{flo.?,atomic.*.gen.i.*}", "i{32,64}{,.p*}"},
    {"atomic.*.gen.f.*", "{f16,bf16,f32,f64}.p*"},
    {"{fabs,fabs.ftz}", "{f16,v2f16,bf16,v2bf16,f32,f64}"},
    {"{ex2.approx,ex2.approx.ftz}", "{f16,v2f16,bf16,v2bf16,f32}"},
    {"{fshl,fshr}.clamp", "i32"},
};

static constexpr LimitRow Limits[] = {
    {"{barrier,barrier.n,bar.sync,barrier.sync,barrier.sync.cnt}", 0, 15},
    {"barrier.cta.*", 0, 15},
};

/// Why \p I is not assembly for NVPTX, if it is assembly.
static std::optional<Finding> checkPTXAssembly(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  const auto *Asm =
      Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
  if (!Asm)
    return std::nullopt;
  // One of these ends each statement and label, or starts a block or comment.
  if (StringRef Text = StringRef(Asm->getAsmString()).trim();
      !Text.empty() && Text.find_first_of(";:{}/") == StringRef::npos)
    return refuse("inline assembly that is not PTX: " + Text, "");
  auto IsWide = [](const Type *Ty) { return Ty->isIntegerTy(128); };
  if ((IsWide(Call->getType()) ||
       any_of(Asm->getFunctionType()->params(), IsWide)) &&
      !StringRef(Asm->getConstraintString()).contains('q'))
    return refuse("an operand of 128 bits in inline assembly",
                  "give it the constraint q");
  return std::nullopt;
}

std::optional<Finding> julia::checkNVVMIntrinsic(const Instruction &I,
                                                 const TargetMachine &TM) {
  if (std::optional<Finding> Found = checkPTXAssembly(I))
    return Found;
  StringRef Name = getVendorName(I, "llvm.nvvm.");
  if (Name.empty())
    return std::nullopt;
  static const PatternTable<OverloadRow> OverloadTable(Overloads);
  static const PatternTable<LimitRow> LimitTable(Limits);
  static const PatternTable<NVVMRow> Table(Rows, "*");
  if (std::optional<Finding> Found =
          checkOperands(I, OverloadTable, LimitTable))
    return Found;
  StringRef CPU = TM.getTargetCPU();
  unsigned SM = std::max(30U, getComputeCapability(TM));
  if ((Name.starts_with("shfl.") || Name.starts_with("vote.")) &&
      !Name.contains(".sync") && SM >= 70 && getPTXVersion(TM) >= 64)
    return refuseIntrinsic(I, CPU,
                           Name.starts_with("shfl.")
                               ? "use llvm.nvvm.shfl.sync"
                               : "use llvm.nvvm." + Name.str() + ".sync");

  const NVVMRow *Row = Table.find(Name);
  if (!Row)
    return std::nullopt;
  if (Row->SM == Never)
    return refuseIntrinsic(I, "NVPTX", "");
  if (!Row->Processors.empty() && !compileGlob(Row->Processors).match(CPU))
    return refuseIntrinsic(I, CPU,
                           "it needs a processor such as -mcpu=sm_" +
                               Twine(Row->SM) + "a");
  if (SM < Row->SM)
    return refuseIntrinsic(I, CPU,
                           "it needs -mcpu=sm_" + Twine(Row->SM) + " or newer");
  if (unsigned PTX = getPTXVersion(TM); PTX < Row->PTX)
    return refuseIntrinsic(I, "PTX " + Twine(PTX / 10) + "." + Twine(PTX % 10),
                           "it needs -mattr=+ptx" + Twine(Row->PTX) +
                               " or newer");
  return std::nullopt;
}
