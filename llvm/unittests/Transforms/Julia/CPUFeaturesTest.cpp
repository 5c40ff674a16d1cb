//===- CPUFeaturesTest.cpp - Passes that take a target --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/CPUFeatures.h"
#include "RunPass.h"
#include "llvm/IR/Instructions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Julia/Arithmetic.h"

using namespace llvm;
using namespace llvm::julia;

static const Target *findTarget(const Module &M) {
  InitializeAllTargets();
  InitializeAllTargetMCs();
  std::string Ignored;
  return TargetRegistry::lookupTarget(M.getTargetTriple(), Ignored);
}

static std::string withTriple(StringRef Name) {
  return ("target triple = \"" + Name + "\"\n").str();
}

static bool hasTarget(StringRef Name) {
  return findTarget(*TestModule(withTriple(Name)));
}

static std::unique_ptr<TargetMachine> createHaswell() {
  TestModule M(withTriple("x86_64"));
  return std::unique_ptr<TargetMachine>(findTarget(*M)->createTargetMachine(
      M->getTargetTriple(), "haswell", "", {}, std::nullopt));
}

static std::string asking(StringRef TripleName, StringRef Query,
                          StringRef Attributes = "") {
  std::string Callee = ("i1 @\"julia.cpu." + Query + "\"()").str();
  return (withTriple(TripleName) + "declare " + Callee + "\ndefine i1 @f() " +
          Attributes + " {\n %a = call " + Callee + "\n ret i1 %a\n}")
      .str();
}

static bool answer(StringRef IR, CPUFeaturesPass Pass) {
  TestModule M(IR);
  runPass(*M, std::move(Pass));
  EXPECT_TRUE(M.Diagnostics.empty());
  return cast<Constant>(M->getFunction("f")->front().back().getOperand(0))
      ->isOneValue();
}

static PassOptions forTarget(unsigned Minor, std::optional<std::string> CPU,
                             std::optional<std::string> Features) {
  PassOptions Opts = forJulia(Minor);
  Opts.TargetCPU = std::move(CPU);
  Opts.TargetFeatures = std::move(Features);
  return Opts;
}

namespace {
class JuliaCPUFeatures : public testing::Test {
  void SetUp() override {
    if (!hasTarget("x86_64"))
      GTEST_SKIP();
  }
};
} // namespace

TEST_F(JuliaCPUFeatures, HaveFMA) {
  // The answers for f32 and f64, by text and by subtarget.
  struct Row {
    const char *TripleName, *CPU, *Features, *ByText, *BySubtarget;
  };
  for (Row R :
       std::initializer_list<Row>{{"aarch64", "", "", "yy", "yy"},
                                  {"x86_64", "", "", "nn", "nn"},
                                  {"x86_64", "", "+sse2,+fma", "yy", "yy"},
                                  {"i686", "", "+fma4", "yy", "yy"},
                                  {"x86_64", "", "+fma,-fma", "yy", "nn"},
                                  {"x86_64", "", "+avx512f", "nn", "yy"},
                                  {"x86_64", "", "fma", "nn", "nn"},
                                  {"x86_64", "haswell", "", "nn", "yy"},
                                  {"x86_64", "haswell", "-fma", "nn", "nn"},
                                  {"armv7", "", "+vfp4", "yy", "yy"},
                                  {"armv7", "", "+vfp4sp", "yn", "yn"},
                                  {"armv7", "", "+vfp4sp,+vfp4", "yn", "yy"},
                                  {"thumbv7", "", "+vfp4", "nn", "nn"},
                                  {"riscv64", "", "+f", "nn", "yn"},
                                  {"riscv64", "", "+d", "nn", "yy"},
                                  {"powerpc64le", "pwr9", "", "nn", "nn"},
                                  {"nvptx64", "", "", "nn", "nn"},
                                  {"kalimba", "", "+fma", "nn", "nn"}}) {
    SCOPED_TRACE(std::string(R.TripleName) + " " + R.CPU + " " + R.Features);
    auto Ask = [&](unsigned Minor) {
      std::string Answers;
      for (StringRef Query : {"have_fma.f32", "have_fma.f64"})
        Answers += answer(asking(R.TripleName, Query),
                          CPUFeaturesPass(forTarget(Minor, R.CPU, R.Features)))
                       ? 'y'
                       : 'n';
      return Answers;
    };
    EXPECT_EQ(Ask(13), R.ByText);
    EXPECT_EQ(Ask(14), hasTarget(R.TripleName) ? R.BySubtarget : "nn");
  }
}

TEST_F(JuliaCPUFeatures, AttributesReplaceOptions) {
  auto Ask = [](StringRef Attributes, PassOptions Opts) {
    return answer(asking("x86_64", "have_fma.f64", Attributes),
                  CPUFeaturesPass(std::move(Opts)));
  };
  for (unsigned Minor : {13, 14}) {
    EXPECT_TRUE(Ask(R"("target-cpu"="x86-64")", forTarget(Minor, {}, "+fma")));
    EXPECT_FALSE(Ask(R"("target-features"="")", forTarget(Minor, {}, "+fma")));
  }
  EXPECT_TRUE(Ask(R"("target-features"="")", forTarget(14, "haswell", "-fma")));
  EXPECT_FALSE(Ask(R"("target-cpu"="x86-64")", forTarget(14, "haswell", {})));
}

TEST_F(JuliaCPUFeatures, Supports) {
  auto Ask = [](StringRef List, const char *Features) {
    return answer(asking("x86_64", ("supports." + List).str()),
                  CPUFeaturesPass(forTarget(14, {}, Features)));
  };
  EXPECT_TRUE(Ask("sse2", ""));
  EXPECT_TRUE(Ask("avx,avx2", "+avx2"));
  EXPECT_FALSE(Ask("avx2,avx512f", "+avx2"));
  EXPECT_FALSE(Ask("avx2", "+avx2,-avx"));
  for (StringRef Malformed : {"", "avx2,", "+avx2", "haswell", "zzz"})
    EXPECT_FALSE(Ask(Malformed, "+avx2")) << Malformed.str();
}

TEST_F(JuliaCPUFeatures, WithoutATriple) {
  std::string IR = asking("", "have_fma.f32");
  EXPECT_FALSE(answer(IR, CPUFeaturesPass(forTarget(13, {}, "+fma"))));
  EXPECT_FALSE(
      answer(asking("", "supports.sse2"), CPUFeaturesPass(forJulia(14))));
  EXPECT_TRUE(answer(IR, CPUFeaturesPass(forJulia(14), *createHaswell())));
  if (Triple(sys::getProcessTriple()).isX86()) {
    EXPECT_TRUE(answer(IR, CPUFeaturesPass(forTarget(14, {}, "+fma"))));
  }
}

TEST_F(JuliaCPUFeatures, TargetMachine) {
  std::unique_ptr<TargetMachine> TM = createHaswell();
  CPUFeaturesPass Pass(forJulia(14), *TM);
  EXPECT_TRUE(answer(asking("x86_64", "supports.avx2"), Pass));
  EXPECT_FALSE(answer(
      asking("x86_64", "supports.avx2", R"("target-cpu"="x86-64")"), Pass));

  TestModule Foreign(asking("armv7", "have_fma.f32"));
  expectRefusal(Foreign, Pass, ErrorKind::CPUFeatures,
                "for x86_64 does not know the feature 'vfp4' of the module's "
                "target armv7");
  TestModule Both(asking("x86_64", "have_fma.f32"));
  expectRefusal(Both, CPUFeaturesPass(forTarget(14, "", {}), *TM),
                ErrorKind::Option, "not both");
}

TEST_F(JuliaCPUFeatures, RefusesOtherUses) {
  auto Refuse = [](StringRef IR, StringRef Text) {
    TestModule M(asking("x86_64", "have_fma.f32") + IR);
    expectRefusal(M, CPUFeaturesPass(forJulia(12)), ErrorKind::CPUFeatures,
                  ("julia.cpu.have_fma.f32 " + Text).str());
  };
  auto InFunction = [](StringRef Code) {
    return ("define void @g() personality ptr null {\n" + Code + "\nret void }")
        .str();
  };
  StringRef NotCallee = "may only be the callee of a call in function g";
  Refuse(InFunction("store ptr @julia.cpu.have_fma.f32, ptr null"), NotCallee);
  Refuse(InFunction(
             "call i1 @julia.cpu.have_fma.f32(ptr @julia.cpu.have_fma.f32)"),
         NotCallee);
  Refuse(InFunction(
             "invoke i1 @julia.cpu.have_fma.f32() to label %a unwind label %b\n"
             "b: landingpad i8 cleanup\n br label %a\n a:"),
         NotCallee);
  Refuse(InFunction("call float @julia.cpu.have_fma.f32()"),
         "must return an integer in function g");
  Refuse("@held = global ptr @julia.cpu.have_fma.f32",
         "may only be the callee of a call, but is used by @held");
}

TEST(JuliaDemoteFloat16, FallsBackOnTheFeaturesOfTheJIT) {
  auto IsDemoted = [](StringRef Attributes, bool JITFeatures) {
    TestModule M(withTriple("x86_64") + "define half @f(half %x) " +
                 Attributes + " {\n %n = fneg half %x\n ret half %n\n}");
    PassOptions Opts = forTarget(11, {}, "+avx512fp16");
    Opts.JITFeatures = JITFeatures;
    runPass(*M, createModuleToFunctionPassAdaptor(DemoteFloat16Pass(Opts)));
    return isa<FPExtInst>(M->getFunction("f")->front().front());
  };
  EXPECT_FALSE(IsDemoted("", true));
  EXPECT_TRUE(IsDemoted("", false));
  EXPECT_TRUE(IsDemoted(R"("target-features"="")", true));
}
