//===- DeviceTargetTest.cpp - A GPU from outside the library --------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/DeviceTarget.h"
#include "RunPass.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/JuliaPipelines.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
/// Borrows the target machine of a CPU. It has no division.
class ToyTarget : public DeviceTarget {
public:
  explicit ToyTarget(const TargetMachine &TM)
      : DeviceTarget(TM, "Toy", {0, 21, 22, 23, 24}) {}

  CallingConv::ID getKernelConvention() const override {
    return CallingConv::PreserveAll;
  }
  BytesParameter getBytesParameter() const override {
    return {Attribute::ByRef, Spaces.Constant};
  }
  std::optional<ThreadExit> getThreadExit() const override {
    return ThreadExit{Intrinsic::debugtrap, /*EndsWave=*/false};
  }
  StringRef getDeviceScope() const override { return "toy"; }

  void print(IRBuilderBase &B, StringRef Message,
             StringMaker GetString) const override {
    Value *Text = GetString(Message, Spaces.Constant);
    B.CreateCall(B.GetInsertBlock()->getModule()->getOrInsertFunction(
                     "toy_print", B.getVoidTy(), Text->getType()),
                 Text);
  }
  std::optional<Finding> check(const Instruction &I) const override {
    if (I.isIntDivRem())
      return refuse("a division", "multiply");
    return DeviceTarget::check(I);
  }
};

class DeviceTargetTest : public testing::Test {
protected:
  void SetUp() override {
    InitializeAllTargets();
    InitializeAllTargetMCs();
    TestModule M("target triple = \"x86_64\"");
    std::string Why;
    const Target *T = TargetRegistry::lookupTarget(M->getTargetTriple(), Why);
    if (!T)
      GTEST_SKIP() << Why;
    TM.reset(
        T->createTargetMachine(M->getTargetTriple(), "", "", {}, std::nullopt));
    DeviceTarget::registerTarget(
        Triple::x86_64,
        [](const TargetMachine &TM) -> std::unique_ptr<DeviceTarget> {
          return std::make_unique<ToyTarget>(TM);
        });
  }
  void TearDown() override {
    DeviceTarget::registerTarget(Triple::x86_64, nullptr);
  }

  void lower(TestModule &M) {
    DeviceOptions Opts;
    Opts.Common = forJulia(12);
    runPass(*M, DevicePipelinePass(Opts, TM.get()));
  }

  std::unique_ptr<TargetMachine> TM;
};
} // namespace

static std::string getKernel(StringRef Operation) {
  return (R"(
    declare ptr @julia.get_pgcstack()
    declare void @ijl_throw(ptr addrspace(12))
    @jl_diverror_exception = external constant ptr
    define void @julia_step_1(ptr addrspace(11) align 8 dereferenceable(16) %a,
                              ptr %out) {
      %stack = call ptr @julia.get_pgcstack()
      %x = load i64, ptr addrspace(11) %a
      %zero = icmp eq i64 %x, 0
      br i1 %zero, label %fail, label %pass
    fail:
      %error = load ptr, ptr @jl_diverror_exception
      %thrown = addrspacecast ptr %error to ptr addrspace(12)
      call void @ijl_throw(ptr addrspace(12) %thrown)
      unreachable
    pass:
      %y = )" +
          Operation + R"( i64 1000, %x
      store i64 %y, ptr %out
      ret void
    })")
      .str();
}

TEST_F(DeviceTargetTest, LowersAKernel) {
  TestModule M(getKernel("mul"));
  lower(M);
  ASSERT_TRUE(M.Diagnostics.empty());
  EXPECT_TRUE(isLowered(*M));
  Function *Kernel = M->getFunction("step");
  ASSERT_TRUE(Kernel);
  EXPECT_EQ(Kernel->getCallingConv(), CallingConv::PreserveAll);
  EXPECT_TRUE(Kernel->getArg(0)->hasByRefAttr());
  EXPECT_EQ(Kernel->getArg(0)->getType()->getPointerAddressSpace(), 23U);
  EXPECT_TRUE(M->getFunction("toy_print"));
  EXPECT_NE(printModule(*M).find("DivideError"), std::string::npos);
}

TEST_F(DeviceTargetTest, Refuses) {
  TestModule M(getKernel("udiv"));
  lower(M);
  ASSERT_EQ(M.Diagnostics.size(), 1U);
  EXPECT_TRUE(StringRef(M.Diagnostics[0].getSummary()).contains("Toy cannot"));
}
