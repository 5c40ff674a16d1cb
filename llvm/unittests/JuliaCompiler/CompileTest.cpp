//===- CompileTest.cpp - Compiling in one call ----------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TestSupport.h"
#include "llvm-c/TargetMachine.h"
#include "llvm/JuliaCompiler/Errors.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::julia;

static std::string makeKernel(const std::string &Body) {
  return "define void @kernel(ptr addrspace(1) %p) {\n" + Body + R"(
    ret void
  }
  declare i32 @answer()
  declare void @ijl_gc_collect(i32)
  declare void @ijl_throw(ptr addrspace(12))
  !llvm.module.flags = !{!0}
  !julia.kernel = !{!1}
  !0 = !{i32 1, !"julia.version", !"1.12"}
  !1 = !{ptr @kernel})";
}

static const std::string Store = makeKernel("store i32 7, ptr addrspace(1) %p");

namespace {
class JuliaCompile : public testing::Test {
protected:
  ~JuliaCompile() override { LLVMJuliaDisposeCompileOptions(Opts); }

  void SetUp() override {
    for (const char *Triple : {"amdgcn", "nvptx64"}) {
      LLVMJuliaCompileOptionsSetTarget(Opts, Triple, nullptr, nullptr);
      if (compile(Store).find("has no target") != std::string::npos)
        GTEST_SKIP() << "this LLVM lacks " << Triple;
    }
    setTarget("sm_90");
  }
  void setTarget(const char *Processor, const char *Features = nullptr) {
    LLVMJuliaCompileOptionsSetTarget(Opts, nullptr, Processor, Features);
  }
  /// Returns the output, or the error.
  std::string compile(const std::string &IR) {
    LLVMMemoryBufferRef Output = nullptr;
    std::string Error =
        takeError(LLVMJuliaCompile(makeBuffer(IR).get(), Opts, &Output));
    return Error.empty() ? takeContent(Output) : Error;
  }

  LLVMJuliaCompileOptionsRef Opts = LLVMJuliaCreateCompileOptions();
};
} // namespace

// GPUCompiler.jl runs these callbacks on IR that it goes on to lower itself.
TEST_F(JuliaCompile, LeavesTheStartOfAClientsPipelineAlone) {
  LLVMTargetMachineRef Machine = LLVMCreateTargetMachine(
      LLVMGetTargetFromName("nvptx64"), "nvptx64-nvidia-cuda", "sm_90", "",
      LLVMCodeGenLevelDefault, LLVMRelocDefault, LLVMCodeModelDefault);
  ModulePassManager MPM;
  PassBuilder(reinterpret_cast<TargetMachine *>(Machine))
      .invokePipelineStartEPCallbacks(MPM, OptimizationLevel::O2);
  std::string Passes;
  raw_string_ostream OS(Passes);
  MPM.printPipeline(OS, [](StringRef Name) { return Name; });
  EXPECT_HAS(Passes, "NVVMReflect");
  EXPECT_EQ(Passes.find("julia"), std::string::npos) << Passes;
  LLVMDisposeTargetMachine(Machine);
}

TEST_F(JuliaCompile, FusesOnlyWhenAsked) {
  std::string Kernel = makeKernel(R"(
    %x = load float, ptr addrspace(1) %p
    %square = fmul float %x, %x
    %sum = fadd float %square, 1.0
    store float %sum, ptr addrspace(1) %p)");
  EXPECT_HAS(compile(Kernel), "mul.rn.f32");
  LLVMJuliaCompileOptionsSetFuseMultiplyAdd(Opts, true);
  EXPECT_HAS(compile(Kernel), "fma.rn.f32");
}

TEST_F(JuliaCompile, GivesEachKindOfOutput) {
  std::string PTX = compile(Store);
  EXPECT_HAS(PTX, ".entry kernel(");
  LLVMJuliaCompileOptionsSetOutput(Opts, LLVMJuliaOutputIR);
  EXPECT_HAS(compile(Store), "ptx_kernel void @kernel");
  LLVMJuliaCompileOptionsSetOutput(Opts, LLVMJuliaOutputBitcode);
  std::string Lowered = compile(Store);
  LLVMJuliaCompileOptionsSetOutput(Opts, LLVMJuliaOutputNative);
  EXPECT_EQ(compile(Lowered), PTX);

  setTarget("gfx90a");
  EXPECT_HAS(compile(Lowered), "already lowered for nvptx64");
  EXPECT_EQ(compile(Store).substr(1, 3), "ELF");
  LLVMJuliaCompileOptionsSetOutput(Opts, LLVMJuliaOutputAssembly);
  EXPECT_HAS(compile(Store), "s_endpgm");
}

TEST_F(JuliaCompile, BoundsThreads) {
  LLVMJuliaCompileOptionsSetMaxThreads(Opts, 96);
  EXPECT_HAS(compile(Store), ".maxntid 96");
  EXPECT_HAS(compile(Store + R"(
               !nvvm.annotations = !{!2}
               !2 = !{ptr @kernel, !"maxntidx", i32 32})"),
             ".maxntid 32");
  // Both at once would be invalid, and 96 x 16 threads too many.
  for (std::string Key : {"reqntidx", "maxntidy"}) {
    std::string PTX =
        compile(Store + "!nvvm.annotations = !{!2}\n!2 = !{ptr @kernel, !\"" +
                Key + "\", i32 16}");
    EXPECT_HAS(PTX, "." + Key.substr(0, 7));
    EXPECT_LACKS(PTX, ".maxntid 96");
  }
  // The optimizer makes NVPTX cache the annotations.
  LLVMJuliaCompileOptionsSetPipeline(Opts, "julia-device,default<O2>");
  EXPECT_HAS(compile(Store), ".maxntid 96");
  LLVMJuliaCompileOptionsSetPipeline(Opts, nullptr);
  setTarget("gfx90a");
  LLVMJuliaCompileOptionsSetOutput(Opts, LLVMJuliaOutputAssembly);
  EXPECT_HAS(compile(Store), ".max_flat_workgroup_size: 96");
  LLVMJuliaCompileOptionsSetMaxThreads(Opts, 1025);
  EXPECT_HAS(compile(Store), "at most 1024 threads");
}

TEST_F(JuliaCompile, LinksLibraries) {
  LLVMJuliaCompileOptionsAddLibrary(
      Opts, makeBuffer("define i32 @answer() { ret i32 4242 }").get());
  EXPECT_HAS(compile(makeKernel("%v = call i32 @answer()\n"
                                "store i32 %v, ptr addrspace(1) %p")),
             "4242");
  LLVMJuliaCompileOptionsSetPipeline(Opts, "julia-device");
  EXPECT_HAS(compile(Store), "as options of julia-device<...>");
}

TEST_F(JuliaCompile, RefusesAnInvalidLibrary) {
  LLVMJuliaCompileOptionsAddLibrary(Opts, makeBuffer(R"(define i32 @answer() {
    %a = add i32 %b, 1
    %b = add i32 %a, 1
    ret i32 %a
  })")
                                              .get());
  EXPECT_HAS(compile(makeKernel("%v = call i32 @answer()\n"
                                "store i32 %v, ptr addrspace(1) %p")),
             "it is not valid IR");
}

TEST_F(JuliaCompile, RefusesOptionsThatWouldHaveNoEffect) {
  LLVMJuliaCompileOptionsSetOutput(Opts, LLVMJuliaOutputIR);
  std::string Lowered = compile(Store);
  LLVMJuliaCompileOptionsSetPassOptions(Opts, "kernel=other");
  EXPECT_HAS(compile(Lowered), "takes no further kernels");
  LLVMJuliaCompileOptionsSetPipeline(Opts, "julia-device");
  EXPECT_HAS(compile(Store), "as options of julia-device<...>");
}

TEST_F(JuliaCompile, RefusesAPassThatNeedsAMissingTarget) {
  LLVMJuliaCompileOptionsSetOutput(Opts, LLVMJuliaOutputIR);
  LLVMJuliaCompileOptionsSetPipeline(Opts, "function(atomic-expand)");
  EXPECT_HAS(compile(Store), "define void @kernel");
  setTarget(nullptr);
  EXPECT_HAS(compile(Store), "the pass atomic-expand needs a target");
}

TEST_F(JuliaCompile, KnowsThatJuliasAddressSpacesOverlap) {
  LLVMJuliaCompileOptionsSetOutput(Opts, LLVMJuliaOutputIR);
  LLVMJuliaCompileOptionsSetPipeline(Opts, "gvn");
  EXPECT_HAS(
      compile(R"(define i64 @f(ptr addrspace(10) %a, ptr addrspace(11) %b) {
                          store i64 1, ptr addrspace(10) %a
                          store i64 2, ptr addrspace(11) %b
                          %v = load i64, ptr addrspace(10) %a
                          ret i64 %v
                        })"),
      "ret i64 %v");
}

TEST_F(JuliaCompile, TakesAnUnmarkedModuleOnlyWithAVersion) {
  std::string IR = "define void @f() { ret void }";
  LLVMJuliaCompileOptionsAddKernel(Opts, "f");
  EXPECT_HAS(compile(IR), "nothing shows that this is Julia IR");
  LLVMJuliaCompileOptionsSetPassOptions(Opts, "julia=1.12");
  EXPECT_HAS(compile(IR), ".entry f(");
}

TEST_F(JuliaCompile, RefusesUnknownTargets) {
  setTarget("sm_1");
  EXPECT_HAS(compile(Store), "unknown processor 'sm_1'");
  setTarget("help");
  EXPECT_HAS(compile(Store), "unknown processor 'help'");
  setTarget(nullptr);
  EXPECT_HAS(compile(Store), "there is no target");
  setTarget("gfx90a", "+xnack,+ptx80");
  EXPECT_HAS(compile(Store), "unknown feature '+ptx80'");
  setTarget("sm_90", "ptx80");
  EXPECT_HAS(compile(Store), "must start with + or -");
  LLVMJuliaCompileOptionsSetTarget(Opts, "vax", nullptr, nullptr);
  EXPECT_HAS(compile(Store), "no target for the triple 'vax'");
}

TEST_F(JuliaCompile, ShowsTheLoweredModule) {
  std::string Seen;
  LLVMJuliaCompileOptionsSetModuleHandler(
      Opts,
      [](LLVMModuleRef M, void *Text) {
        *static_cast<std::string *>(Text) +=
            takeMessage(LLVMPrintModuleToString(M));
      },
      &Seen);
  EXPECT_HAS(compile(makeKernel("call void @ijl_gc_collect(i32 0)")),
             "a call into the Julia runtime");
  EXPECT_EQ(Seen, "");
  EXPECT_HAS(compile(Store), ".entry");
  EXPECT_HAS(Seen, "julia.lowered");

  Seen.clear();
  LLVMJuliaCompileOptionsSetModuleHandler(Opts, nullptr, nullptr);
  EXPECT_HAS(compile(Store), ".entry");
  EXPECT_EQ(Seen, "");
}

TEST_F(JuliaCompile, ReturnsErrorsAndHandsOnWarnings) {
  std::string Warnings;
  LLVMJuliaCompileOptionsSetDiagnosticHandler(
      Opts,
      [](LLVMDiagnosticInfoRef Info, void *Text) {
        *static_cast<std::string *>(Text) +=
            takeMessage(LLVMGetDiagInfoDescription(Info));
      },
      &Warnings);
  EXPECT_HAS(compile(makeKernel("call void @ijl_gc_collect(i32 0)")),
             "a call into the Julia runtime: ijl_gc_collect");
  EXPECT_EQ(Warnings, "");
  EXPECT_HAS(compile(makeKernel("call void @ijl_throw(ptr addrspace(12) null)\n"
                                "unreachable")),
             ".entry");
  EXPECT_HAS(Warnings, "throws");

  // This one comes from the assembler.
  setTarget("gfx90a");
  EXPECT_HAS(compile(makeKernel(R"(call void asm sideeffect "bad", ""())")),
             "invalid instruction");
}

TEST_F(JuliaCompile, SurvivesFatalErrors) {
  ScopedFatalErrorHandler Recovery(recoverFromFatalError);
  std::string Before = compile(Store);
  // This is not Julia IR, so nothing refuses it beforehand.
  LLVMJuliaCompileOptionsSetPipeline(Opts, "verify");
  EXPECT_HAS(compile(R"(declare void @llvm.amdgcn.s.barrier()
                        define void @f() {
                          call void @llvm.amdgcn.s.barrier()
                          ret void
                        })"),
             "error: LLVM cannot compile this: Cannot select");
  LLVMJuliaCompileOptionsSetPipeline(Opts, nullptr);
  EXPECT_EQ(compile(Store), Before);
}

TEST_F(JuliaCompile, GivesDefaultFactsOnlyToTheirJulia) {
  std::string File = R"({"format": 1, "julia": "1.12.5", "tls-offset": -4096})";
  EXPECT_EQ(takeError(LLVMJuliaCompileOptionsSetDefaultFacts(Opts, File.data(),
                                                             File.size())),
            "");
  setTarget(nullptr);
  LLVMJuliaCompileOptionsSetPipeline(Opts, "jl-lower-ptls");
  LLVMJuliaCompileOptionsSetOutput(Opts, LLVMJuliaOutputIR);
  std::string IR = R"(
    target triple = "x86_64-unknown-linux-gnu"
    declare ptr @julia.get_pgcstack()
    define ptr @f() {
      %stack = call ptr @julia.get_pgcstack()
      ret ptr %stack
    })";
  std::string Output = compile(IR);
  EXPECT_HAS(Output, "-4096");
  EXPECT_LACKS(Output, "llvm.module.flags");
  EXPECT_HAS(compile(IR + R"(!llvm.module.flags = !{!0}
                             !0 = !{i32 1, !"julia.version", !"1.10"})"),
             "a runtime fact is missing");
}
