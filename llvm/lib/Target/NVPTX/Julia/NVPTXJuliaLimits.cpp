//===- NVPTXJuliaLimits.cpp - Refuse what is too large for ptxas ----------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NVPTXJulia.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::julia;

/// The bytes of a kernel's parameters. The larger limit takes sm_70 and the
/// version of PTX below.
static constexpr uint64_t MaxParameterSize = 4352;
static constexpr uint64_t MaxLargeParameterSize = 32764;
static constexpr unsigned LargeParameterVersion = 81;
static constexpr StringLiteral LargeParameterFeature = "+ptx81";

static constexpr uint64_t MaxConstantSize = 64 << 10;

/// Zero if \p F is not a kernel.
static uint64_t getParameterSize(const Function &F) {
  if (F.getCallingConv() != CallingConv::PTX_Kernel)
    return 0;
  const DataLayout &DL = F.getDataLayout();
  uint64_t Size = 0;
  for (const Argument &Arg : F.args()) {
    Type *Ty = Arg.hasByValAttr() ? Arg.getParamByValType() : Arg.getType();
    Align Alignment = DL.getABITypeAlign(Ty);
    if (Arg.hasByValAttr())
      Alignment = std::max(Alignment, Arg.getParamAlign().valueOrOne());
    Size = alignTo(Size, Alignment) + DL.getTypeAllocSize(Ty);
  }
  return Size;
}

StringRef julia::getMissingPTXFeature(const Module &M,
                                      const TargetMachine &TM) {
  if (getComputeCapability(TM) < 70 ||
      getPTXVersion(TM) >= LargeParameterVersion ||
      TM.getTargetFeatureString().contains("+ptx") ||
      none_of(M, [](const Function &F) {
        return getParameterSize(F) > MaxParameterSize;
      }))
    return "";
  return LargeParameterFeature;
}

static void checkParameters(CodeGenModule &CM, const Function &Kernel) {
  const uint64_t Size = getParameterSize(Kernel);
  const uint64_t Limit = getComputeCapability(CM.TM) >= 70
                             ? MaxLargeParameterSize
                             : MaxParameterSize;
  auto Refuse = [&](uint64_t Allowed, const Twine &Hint) {
    CM.refuse(Kernel,
              "its parameters take " + Twine(Size) + " bytes, of at most " +
                  Twine(Allowed),
              Hint);
  };
  if (Size > Limit)
    Refuse(Limit, "pass large values in device memory");
  else if (Size > MaxParameterSize &&
           getPTXVersion(CM.TM) < LargeParameterVersion)
    Refuse(MaxParameterSize,
           "it needs -mattr=" + LargeParameterFeature + " or newer");
}

/// The bytes that those of \p Variables take that are defined in \p AddrSpace.
template <typename RangeT>
static uint64_t getTotalSize(const RangeT &Variables, unsigned AddrSpace) {
  uint64_t Size = 0;
  for (const GlobalVariable &GV : Variables)
    if (const DataLayout &DL = GV.getDataLayout();
        GV.getAddressSpace() == AddrSpace && !GV.isDeclaration())
      Size = alignTo(Size, GV.getPointerAlignment(DL)) +
             DL.getTypeAllocSize(GV.getValueType());
  return Size;
}

static SmallPtrSet<const Constant *, 16> getReached(const Function &Kernel) {
  SmallPtrSet<const Constant *, 16> Reached = {&Kernel};
  SmallVector<const Constant *> Worklist = {&Kernel};
  auto AddOperands = [&](const User &U) {
    for (const Value *V : U.operands())
      if (const auto *C = dyn_cast_if_present<Constant>(V);
          C && Reached.insert(C).second)
        Worklist.push_back(C);
  };
  while (!Worklist.empty()) {
    const Constant *C = Worklist.pop_back_val();
    AddOperands(*C);
    if (const auto *F = dyn_cast<Function>(C))
      for (const Instruction &I : instructions(F))
        AddOperands(I);
  }
  return Reached;
}

static uint64_t getMaxSharedSize(const TargetMachine &TM) {
  if (!TM.getTargetCPU().ends_with("a"))
    return 48 << 10;
  return (getComputeCapability(TM) >= 120 ? 99 : 227) << 10;
}

static void checkSharedMemory(CodeGenModule &CM, const Function &Kernel) {
  SmallPtrSet<const Constant *, 16> Reached = getReached(Kernel);
  auto IsUsed = [&](const GlobalVariable &GV) { return Reached.contains(&GV); };
  const uint64_t Size = getTotalSize(make_filter_range(CM.M.globals(), IsUsed),
                                     CM.Target.Spaces.Shared);
  if (const uint64_t Limit = getMaxSharedSize(CM.TM); Size > Limit)
    CM.refuse(Kernel,
              "its static shared memory takes " + Twine(Size) +
                  " bytes, of at most " + Twine(Limit),
              "use dynamic shared memory");
}

void julia::checkPTXLimits(CodeGenModule &CM) {
  const bool SharedMayNotFit =
      getTotalSize(CM.M.globals(), CM.Target.Spaces.Shared) >
      getMaxSharedSize(CM.TM);
  for (const Function &F : CM.M) {
    if (F.getCallingConv() != CallingConv::PTX_Kernel)
      continue;
    checkParameters(CM, F);
    if (SharedMayNotFit)
      checkSharedMemory(CM, F);
  }
  if (uint64_t Size = getTotalSize(CM.M.globals(), CM.Target.Spaces.Constant);
      Size > MaxConstantSize)
    CM.Refusals.push_back(refuse("constant memory takes " + Twine(Size) +
                                     " bytes, of at most " +
                                     Twine(MaxConstantSize),
                                 "keep large tables in global memory"));
}
