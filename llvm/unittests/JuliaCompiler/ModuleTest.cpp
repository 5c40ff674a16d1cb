//===- ModuleTest.cpp - Reading, marking, optimizing and types ------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TestSupport.h"
#include "llvm-c/BitWriter.h"

using namespace llvm::julia;

namespace {
class JuliaModule : public testing::Test {
protected:
  ~JuliaModule() override { LLVMContextDispose(Ctx); }

  /// Returns the printed module, or the error. The context owns the module.
  std::string parse(const std::string &IR) {
    std::string Error =
        takeError(LLVMJuliaParseIR(Ctx, makeBuffer(IR).get(), &M));
    return Error.empty() ? print() : Error;
  }
  std::string print() { return takeMessage(LLVMPrintModuleToString(M)); }
  std::string optimize(const char *Options) {
    std::string Error = takeError(LLVMJuliaOptimize(M, nullptr, Options));
    return Error.empty() ? print() : Error;
  }

  LLVMContextRef Ctx = LLVMContextCreate();
  LLVMModuleRef M = nullptr;
};
} // namespace

static const std::string Plain = R"(; ModuleID = 'f'
define void @f() #0 {
  ret void
}
declare void @g()
attributes #0 = { nounwind }
)";

static std::string toUTF16(const std::string &ASCII, bool IsLittle) {
  std::string Result = IsLittle ? "\xFF\xFE" : "\xFE\xFF";
  for (char C : ASCII)
    Result += IsLittle ? std::string{C, 0} : std::string{0, C};
  return Result;
}

TEST_F(JuliaModule, ReadsTextAsItIsSaved) {
  std::string Clean = parse(Plain);
  EXPECT_HAS(Clean, "define void @f()");
  EXPECT_EQ(parse("\xEF\xBB\xBF" + Plain), Clean);
  EXPECT_EQ(parse(toUTF16(Plain, /*IsLittle=*/true)), Clean);
  EXPECT_EQ(parse(toUTF16(Plain, /*IsLittle=*/false)), Clean);
  EXPECT_EQ(parse("\x1b[1;32mjulia> \x1b[0mf(\r\n  1)\r\n" + Plain + "julia> "),
            Clean);
  EXPECT_HAS(parse("julia> f()\n" + Plain + "\nbad\n"), "input:9:1: error");
}

TEST_F(JuliaModule, ExplainsWhatItCannotRead) {
  EXPECT_HAS(parse(""), "the input is empty");
  EXPECT_HAS(parse("\xEF\xBB\xBF\r\n"), "the input is empty");
  EXPECT_HAS(parse("\xFF\xFEx"), "not valid UTF-16");
  EXPECT_HAS(parse(toUTF16(Plain, true).substr(2)), "save the IR as UTF-8");
  EXPECT_HAS(parse("$ julia f.jl\n" + Plain), "remove the text above");
  EXPECT_HAS(parse(Plain + "julia> f()\n" + Plain), "keep only one module");
  EXPECT_HAS(parse(Plain.substr(0, 45)), "cut short");
  EXPECT_HAS(parse("declare\xC2\xA0void @f()\n"), "no-break space");
  EXPECT_HAS(parse(Plain + "```\n"), "Markdown");
  EXPECT_HAS(parse("f(x) = 2x\n"), "does not look like LLVM IR");
  EXPECT_HAS(parse("declare void @f(ptr future)\n"), "a newer LLVM");
  EXPECT_HAS(parse("define void @julia_f_1() #0 {\n  ret void\n}\n"),
             "dump_module=true");
}

TEST_F(JuliaModule, RefusesEveryTruncationOfBitcode) {
  std::string Clean = parse(Plain);
  std::string Bitcode = takeContent(LLVMWriteBitcodeToMemoryBuffer(M));
  EXPECT_EQ(parse(Bitcode), Clean);
  EXPECT_HAS(parse(Bitcode.substr(0, 3)), "cut short");
  // What may be missing without harm is the symbol table, at the very end.
  for (size_t Size = 4; Size < Bitcode.size(); ++Size)
    if (std::string Read = parse(Bitcode.substr(0, Size)); Read != Clean)
      EXPECT_HAS(Read, "truncated") << Size;
}

TEST_F(JuliaModule, ReturnsAnErrorForBrokenBitcode) {
  parse(Plain + R"(!llvm.module.flags = !{!0}
                   !0 = !{i32 2, !"Debug Info Version", i32 3})");
  LLVMSetLinkage(LLVMGetNamedFunction(M, "g"), LLVMInternalLinkage);
  EXPECT_HAS(parse(takeContent(LLVMWriteBitcodeToMemoryBuffer(M))),
             "the input module is broken");
}

TEST_F(JuliaModule, Marks) {
  parse(Plain);
  EXPECT_HAS(takeError(LLVMJuliaMarkModule(M, "2.0")), "2.0");
  for (int Round = 0; Round != 2; ++Round) {
    EXPECT_EQ(takeError(LLVMJuliaMarkModule(M, "1.12.5")), "");
    EXPECT_EQ(takeError(LLVMJuliaMarkKernel(LLVMGetNamedFunction(M, "f"))), "");
  }
  EXPECT_HAS(takeError(LLVMJuliaMarkModule(M, "1.10")), "another Julia");
  EXPECT_HAS(takeError(LLVMJuliaMarkKernel(LLVMGetNamedFunction(M, "g"))),
             "has no body");
  EXPECT_HAS(print(), R"(!llvm.module.flags = !{!0}
!julia.kernel = !{!1}

!0 = !{i32 1, !"julia.version", !"1.12"}
!1 = !{ptr @f})");
}

static const std::string Task = R"(
target triple = "x86_64-unknown-linux-gnu"
declare ptr @julia.get_pgcstack()
define ptr @f() {
  %stack = call ptr @julia.get_pgcstack()
  ret ptr %stack
})";

TEST_F(JuliaModule, GivesFacts) {
  parse(Task);
  EXPECT_HAS(takeError(LLVMJuliaSetRuntimeFacts(M, "", 0)), "is empty");
  std::string File = toUTF16(R"({"format": 1, "julia": "1.12.5",
                                 "tls-offset": -8, "tls-elf-support": true})",
                             /*IsLittle=*/true);
  EXPECT_EQ(takeError(LLVMJuliaSetRuntimeFacts(M, File.data(), File.size())),
            "");
  EXPECT_EQ(takeError(LLVMJuliaSetRuntimeFact(M, "tls-offset", "-4096")), "");
  EXPECT_HAS(takeError(LLVMJuliaSetRuntimeFact(M, "tls", "1")), "unknown");
  EXPECT_HAS(takeError(LLVMJuliaSetRuntimeFact(M, "tls-offset", "x")),
             "must be an integer");
  EXPECT_HAS(optimize(nullptr), "i64 -4096");
}

TEST_F(JuliaModule, ReturnsErrorsAndRestoresTheHandler) {
  LLVMDiagnosticHandler Own = [](LLVMDiagnosticInfoRef, void *) {
    ADD_FAILURE();
  };
  LLVMContextSetDiagnosticHandler(Ctx, Own, nullptr);
  parse(Task);
  EXPECT_HAS(optimize("level=x"), "level must be an integer");
  EXPECT_HAS(optimize("julia=1.12.5"), "the runtime fact tls-offset");
  EXPECT_EQ(LLVMContextGetDiagnosticHandler(Ctx), Own);
}

TEST_F(JuliaModule, OptimizesWithTheAliasAnalysesOfJulia) {
  // Only TBAA shows that the load gives 1.
  std::string IR = R"(
    define i32 @f(ptr %a, ptr %b) {
      store i32 1, ptr %a, !tbaa !3
      store i32 2, ptr %b, !tbaa !4
      %v = load i32, ptr %a, !tbaa !3
      ret i32 %v
    }
    !0 = !{!"root"}
    !1 = !{!"a", !0, i64 0}
    !2 = !{!"b", !0, i64 0}
    !3 = !{!1, !1, i64 0}
    !4 = !{!2, !2, i64 0})";
  parse(IR);
  EXPECT_HAS(optimize("julia=1.12;level=2"), "ret i32 1");
  parse(IR);
  EXPECT_HAS(optimize("julia=1.12;level=1"), "ret i32 %v");
}

TEST_F(JuliaModule, LowersTypes) {
  LLVMJuliaTypeLoweringRef L = nullptr;
  EXPECT_HAS(takeError(LLVMJuliaCreateTypeLowering(Ctx, "1.12", "vax", &L)),
             "'vax'");
  ASSERT_EQ(
      takeError(LLVMJuliaCreateTypeLowering(Ctx, "1.10", "x86_64-linux", &L)),
      "");
  LLVMBool IsBoxed = false;
  auto Lower = [&](LLVMJuliaTypeRef T) {
    LLVMTypeRef Ty = nullptr;
    std::string Error = takeError(LLVMJuliaLowerType(L, T, &Ty, &IsBoxed));
    return Error.empty() ? takeMessage(LLVMPrintTypeToString(Ty)) : Error;
  };
  LLVMJuliaTypeRef Members[] = {
      LLVMJuliaDescribeStruct(L, LLVMJuliaPlainStruct, nullptr, 0),
      LLVMJuliaDescribePrimitive(L, 32)};
  LLVMJuliaTypeRef Fields[] = {LLVMJuliaDescribeUnion(L, Members, 2),
                               LLVMJuliaDescribeBuiltin(L, LLVMJuliaBoxedType),
                               LLVMJuliaDescribeLLVMPtr(L, 3)};
  EXPECT_EQ(Lower(Fields[0]), "ptr addrspace(10)");
  EXPECT_TRUE(IsBoxed);
  EXPECT_EQ(Lower(LLVMJuliaDescribeStruct(L, LLVMJuliaPlainStruct, Fields, 3)),
            "{ i32, i8, ptr addrspace(10), ptr addrspace(3) }");
  EXPECT_FALSE(IsBoxed);
  EXPECT_HAS(Lower(LLVMJuliaDescribeBuiltin(L, LLVMJuliaMemoryRefType)),
             "has no MemoryRef");
  LLVMJuliaDisposeTypeLowering(L);
}
