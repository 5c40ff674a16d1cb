//===- AMDGPUJuliaIntrinsics.cpp - What a GPU lacks -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AMDGPUJulia.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Julia/Utils/IntrinsicTables.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
struct AMDGCNRow {
  StringLiteral Pattern;
  StringLiteral Features;
};
} // namespace

static constexpr AMDGCNRow Rows[] = {
#define AMDGCN(Pattern, Features) {Pattern, Features},
#include "AMDGPUJuliaIntrinsics.def"
};

static constexpr OverloadRow Overloads[] = {
    {"{rcp,rsq,sqrt}", "{f16,bf16,f32,f64}"},
    {"{fract,frexp.mant,class,div.fixup}", "f{16,32,64}"},
    {"{rsq.clamp,div.scale,div.fmas}", "f{32,64}"},
    {"{sin,cos,log,exp2,tanh}", "{f16,bf16,f32}"},
    {"{fmed3,fmad.ftz}", "f{16,32}"},
    {"log.clamp", "f32"},
    {"trig.preop", "f64"},
    {"frexp.exp", "{i16.f16,i32.f32,i32.f64}"},
    {"{sffbh,sbfe,ubfe}", "i32"},
    {"{ballot,inverse.ballot,mov.dpp}", "i{32,64}"},
    {"icmp", "i{32,64}.i{16,32,64}"},
    {"fcmp", "i{32,64}.f{16,32,64}"},
    {"wave.reduce.*", AMDGPUMovesAnyLanes ? "[if]{32,64}" : "i32"},
    {"{update.dpp,set.inactive}",
     AMDGPUMovesAnyLanes ? "{i1,*16,*32,*64,p*}" : "{v*16,*32,*64,p*}"},
    {"{readfirstlane,readlane,writelane,permlane*}", "{i1,*16,*32,*64,p*}"},
    {"*.buffer.{load,store}", "{i1,i8,*16,*32,*64,i128,p*,v*[2468]i8}"},
};

static constexpr LimitRow Limits[] = {
    {"mov.dpp", 1, 0x16f},
    {"update.dpp", 2, 0x16f},
};

std::optional<Finding> julia::checkAMDGCNIntrinsic(const Instruction &I,
                                                   const TargetMachine &TM) {
  StringRef Name = getVendorName(I, "llvm.amdgcn.");
  if (Name.empty())
    return std::nullopt;
  static const PatternTable<OverloadRow> OverloadTable(Overloads);
  static const PatternTable<LimitRow> LimitTable(Limits);
  static const PatternTable<AMDGCNRow> Table(Rows, "*");
  if (std::optional<Finding> Found =
          checkOperands(I, OverloadTable, LimitTable))
    return Found;
  const AMDGCNRow *Row = Table.find(Name);
  if (!Row)
    return std::nullopt;
  // A function may name a processor and features of its own.
  const MCSubtargetInfo &Info = *TM.getSubtargetImpl(*I.getFunction());
  auto Holds = [&](StringRef Feature) {
    bool Wanted = !Feature.consume_front("-");
    return Wanted == (isKnownFeature(Info, Feature) &&
                      Info.checkFeatures(("+" + Feature).str()));
  };
  for (StringRef Choices : split(Row->Features, ' ')) {
    if (any_of(split(Choices, '|'), Holds))
      continue;
    StringRef Feature = Choices.split('|').first;
    return refuseIntrinsic(I, Info.getCPU(),
                           Feature.starts_with("-")
                               ? "it is for older processors"
                               : "it needs a processor with the feature " +
                                     Feature.str());
  }
  return std::nullopt;
}

std::optional<Finding> julia::checkBufferPointers(const Instruction &I) {
  auto GetSpace = [](const Value *V) {
    return V->getType()->getPointerAddressSpace();
  };
  auto IsBuffer = [&](const Value *V) {
    return is_contained(
        {AMDGPUAS::BUFFER_FAT_POINTER, AMDGPUAS::BUFFER_RESOURCE}, GetSpace(V));
  };
  auto IsBadCast = [&](const Value *V) {
    const auto *Cast = dyn_cast<AddrSpaceCastOperator>(V);
    return Cast && (IsBuffer(Cast) || IsBuffer(Cast->getPointerOperand())) &&
           (Cast->getSrcAddressSpace() != AMDGPUAS::BUFFER_RESOURCE ||
            Cast->getDestAddressSpace() != AMDGPUAS::BUFFER_FAT_POINTER);
  };
  if (IsBadCast(&I) || any_of(I.operands(), [&](const Value *V) {
        return isa<Constant>(V) && IsBadCast(V);
      }))
    return refuse("a cast between an address and a buffer",
                  "make a buffer with llvm.amdgcn.make.buffer.rsrc");
  const Value *Address = isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(I)
                             ? I.getOperand(0)
                             : getLoadStorePointerOperand(&I);
  if (Address && GetSpace(Address) == AMDGPUAS::BUFFER_RESOURCE)
    return refuse("an access through a buffer's descriptor",
                  "cast it to address space 7");
  return std::nullopt;
}
