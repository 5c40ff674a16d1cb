//===- AMDGPUJuliaTarget.cpp - Julia code on AMD's GPUs -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AMDGPUJulia.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Target/JuliaTargets.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Julia/Utils/Signatures.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
class AMDGPUTarget final : public DeviceTarget {
public:
  explicit AMDGPUTarget(const TargetMachine &TM)
      : DeviceTarget(TM, "AMDGPU",
                     {AMDGPUAS::FLAT_ADDRESS, AMDGPUAS::GLOBAL_ADDRESS,
                      AMDGPUAS::LOCAL_ADDRESS, AMDGPUAS::CONSTANT_ADDRESS,
                      AMDGPUAS::PRIVATE_ADDRESS}) {}

  Error checkProcessor() const override {
    // Without a processor, the code is for no GPU that exists.
    if (TM.getTargetCPU().starts_with("generic"))
      return createStringError("name the processor with -mcpu");
    if (!TM.getMCSubtargetInfo()->checkFeatures("+flat-address-space"))
      return createStringError("Julia code needs generic pointers; name a "
                               "newer processor with -mcpu");
    return Error::success();
  }

  CallingConv::ID getKernelConvention() const override {
    return CallingConv::AMDGPU_KERNEL;
  }
  BytesParameter getBytesParameter() const override {
    return {Attribute::ByRef, Spaces.Constant};
  }
  void boundThreads(Function &Kernel, unsigned MaxThreads) const override {
    constexpr StringLiteral GroupSize = "amdgpu-flat-work-group-size";
    if (!Kernel.hasFnAttribute(GroupSize) &&
        !Kernel.getMetadata("reqd_work_group_size"))
      Kernel.addFnAttr(GroupSize, "1," + utostr(MaxThreads));
  }

  std::optional<ThreadExit> getThreadExit() const override {
    return ThreadExit{Intrinsic::amdgcn_endpgm, /*EndsWave=*/true};
  }

  bool hasHalfArithmetic() const override {
    return TM.getMCSubtargetInfo()->checkFeatures("+16-bit-insts");
  }
  bool selectsMath(StringRef Name, const Instruction &I) const override {
    return I.getType()->getScalarSizeInBits() <= 32 &&
           (is_contained({"exp", "exp10", "exp2", "log", "log10", "log2"},
                         Name) ||
            (is_contained({"cos", "pow", "sin"}, Name) && I.hasApproxFunc()));
  }
  StringRef getMathLibrary() const override { return "OCML"; }
  std::string getMathFunction(StringRef Name, bool IsDouble) const override {
    return ("__ocml_" + Name + (IsDouble ? "_f64" : "_f32")).str();
  }
  bool isLibraryFunction(StringRef Name) const override {
    return Name.starts_with("__ockl_") || Name.starts_with("__ocml_");
  }
  Error configureLibraries(Module &M, const Function *User) const override {
    if (User)
      defineROCmSettings(M, *User, TM);
    return Error::success();
  }

  StringRef getDeviceScope() const override { return "agent"; }
  bool hasSyncScope(StringRef Scope) const override {
    Scope.consume_back("-one-as");
    return is_contained(
        {"agent", "one-as", "singlethread", "wavefront", "workgroup"}, Scope);
  }

  std::optional<Finding> check(const Instruction &I) const override {
    std::optional<Finding> Found = checkAMDGCNIntrinsic(I, TM);
    if (!Found)
      Found = checkBufferPointers(I);
    return Found ? Found : DeviceTarget::check(I);
  }
  bool hasOtherAddrSpace(unsigned AS) const override {
    return is_contained({AMDGPUAS::CONSTANT_ADDRESS_32BIT,
                         AMDGPUAS::BUFFER_FAT_POINTER,
                         AMDGPUAS::BUFFER_RESOURCE},
                        AS);
  }
  bool lacksIntrinsic(StringRef Name) const override {
    static constexpr StringLiteral Prefixes[] = {
        "llvm.fptrunc.round.f32", "llvm.frameaddress", "llvm.get.fpenv.i32",
        "llvm.set.fpenv.i32"};
    return any_of(Prefixes, [&](StringRef P) { return Name.starts_with(P); });
  }
  bool isCallable(CallingConv::ID Convention) const override {
    return Convention == CallingConv::AMDGPU_Gfx ||
           DeviceTarget::isCallable(Convention);
  }

  /// For a parameter of size zero, the back end reads past the end of a table.
  void prepare(Module &M) const override {
    rewriteSignatures(M, [](Type *) { return false; });
  }
  StringRef getSymbolPunctuation() const override { return "_$."; }
  SmallVector<StringRef> getLatePasses() const override {
    return {"amdgpu-promote-kernel-arguments", "amdgpu-attributor"};
  }
  void guard(CodeGenModule &CM) const override { guardAMDGPU(CM); }
  /// This pass visits every register for each block that loads, and every
  /// bounds check ends a block. Without it, the hazard recognizer keeps loads
  /// apart.
  StringRef getPassToSkip(const Module &M) const override {
    constexpr unsigned MaxLoadingBlocks = 1000;
    auto IsLarge = [&](const Function &F) {
      return count_if(F, [](const BasicBlock &BB) {
               return any_of(BB, IsaPred<LoadInst>);
             }) > MaxLoadingBlocks;
    };
    return any_of(M, IsLarge) ? "si-form-memory-clauses" : "";
  }
  void addMachineGuards(TargetPassConfig &Config) const override {
    addAMDGPUBranchGuard(Config);
  }
};
} // namespace

void julia::registerAMDGPUTarget() {
  DeviceTarget::registerTarget(
      Triple::amdgcn,
      [](const TargetMachine &TM) -> std::unique_ptr<DeviceTarget> {
        return std::make_unique<AMDGPUTarget>(TM);
      });
}
