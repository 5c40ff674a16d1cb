//===- DialectTest.cpp - Versions and detection ---------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TestModule.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Transforms/Julia/Features.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace llvm::julia;

/// A module that calls the given declaration with poison.
static std::string calling(StringRef Result, StringRef Name,
                           ArrayRef<StringRef> Types, StringRef Suffix = "") {
  std::string Arguments = join(Types, " poison, ");
  if (!Types.empty())
    Arguments += " poison";
  return ("declare " + Result + " @" + Name + "(" + join(Types, ", ") +
          ")\ndefine void @f() {\n call " + Result + " @" + Name + "(" +
          Arguments + ") " + Suffix + "\n ret void\n}\n")
      .str();
}

static std::string loading(StringRef Attachment, StringRef Nodes) {
  return ("define void @f(ptr addrspace(10) %p) {\n"
          " load i8, ptr addrspace(10) %p, " +
          Attachment + "\n ret void\n}\n" + Nodes)
      .str();
}

static std::string withTBAA(StringRef Name) {
  return loading("!tbaa !0", ("!0 = !{!1, !1, i64 0}\n!1 = !{!\"" + Name +
                              "\", !2, i64 0}\n!2 = !{!\"jtbaa\"}")
                                 .str());
}

static std::string withScope(StringRef Name) {
  return loading("!noalias !0", ("!0 = !{!1}\n!1 = !{!\"" + Name +
                                 "\", !2}\n!2 = !{!\"jnoalias\"}")
                                    .str());
}

static std::string withTask(StringRef Type, StringRef Index) {
  return ("declare ptr @julia.get_pgcstack()\ndefine void @f() {\n"
          " %s = call ptr @julia.get_pgcstack()\n"
          " getelementptr inbounds " +
          Type + ", ptr %s, " + Index + "\n ret void\n}")
      .str();
}

static std::string withFlag(StringRef Flag) {
  return ("!llvm.module.flags = !{!9}\n!9 = !{i32 1, " + Flag + "}\n").str();
}

static std::string detect(const Twine &IR) {
  TestModule M(IR);
  ReleaseSet Releases = detectReleases(*M);
  return Releases.empty() ? "none" : Releases.str();
}

static constexpr StringLiteral Ref = "ptr addrspace(10)";

TEST(JuliaDetection, Calls) {
  EXPECT_EQ(detect(calling("i32", "julia.except_enter", {})), "1.10");
  EXPECT_EQ(detect(calling("i32", "julia.except_enter", {"ptr"})), "1.11");
  EXPECT_EQ(detect(calling("{i32, ptr}", "julia.except_enter", {"ptr"})),
            "1.12");
  EXPECT_EQ(detect(calling("void", "ijl_pop_handler", {"i32"})), "1.10");
  EXPECT_EQ(detect(calling("void", "ijl_pop_handler", {"ptr", "i32"})),
            "1.11 to 1.15");
  EXPECT_EQ(detect(calling("void", "ijl_enter_handler", {"ptr", "ptr"})),
            "1.13 to 1.15");
  EXPECT_EQ(detect(calling(Ref, "julia.gc_alloc_bytes", {"ptr", "i64"})),
            "1.10");
  EXPECT_EQ(detect(calling(Ref, "ijl_gc_pool_alloc_instrumented", {})), "1.11");
  EXPECT_EQ(detect(calling("ptr", "julia.gc_loaded", {Ref, "ptr"})),
            "1.11 to 1.15");
  EXPECT_EQ(detect(calling("void", "julia.write_barrier", {Ref})),
            "1.10 to 1.13");
  EXPECT_EQ(detect(calling("void", "julia.field_write_barrier.p11", {Ref})),
            "1.14 to 1.15");
  EXPECT_EQ(detect(calling(Ref, "julia.blackbox", {Ref})), "1.14 to 1.15");
}

TEST(JuliaDetection, IgnoresUnusedDeclarations) {
  EXPECT_EQ(detect("declare i32 @julia.except_enter()"), "1.10 to 1.15");
}

TEST(JuliaDetection, Bundles) {
  EXPECT_EQ(detect(calling("void", "g", {}, "[\"gc-transition\"()]")), "1.12");
  EXPECT_EQ(detect(calling("void", "g", {}, "[\"gc-transition\"(ptr null)]")),
            "1.13 to 1.15");
  TestModule M(calling("void", "g", {}, "[\"julia.gc_alloc_zeroinit\"()]"));
  EXPECT_EQ(detectReleases(*M).getOldest().str(), "1.13.4");
}

TEST(JuliaDetection, Metadata) {
  EXPECT_EQ(detect(withTBAA("jtbaa_arraylen")), "1.10");
  EXPECT_EQ(detect(withTBAA("jtbaa_memoryptr")), "1.11 to 1.15");
  EXPECT_EQ(detect(withTBAA("jtbaa_field")), "1.14 to 1.15");
  EXPECT_EQ(detect(withScope("jnoalias_typemd")), "1.10 to 1.13");
  EXPECT_EQ(detect(withScope("jnoalias_mutdata")), "1.14 to 1.15");
  EXPECT_EQ(detect(withFlag("!\"julia.debug_level\", i32 1")), "1.10 to 1.11");
}

TEST(JuliaDetection, TaskAddress) {
  EXPECT_EQ(detect(withTask("ptr", "i64 -14")), "1.10 to 1.11");
  EXPECT_EQ(detect(withTask("i8", "i32 -152")), "1.12 to 1.13");
  EXPECT_EQ(detect(withTask("i8", "i32 -192")), "1.14 to 1.15");
  // What instcombine makes of the first.
  EXPECT_EQ(detect(withTask("i8", "i64 -112")), "1.10 to 1.15");
}

TEST(JuliaDetection, Parameters) {
  EXPECT_EQ(detect("define void @julia_f_1(ptr swiftself) { ret void }"),
            "1.10 to 1.12");
  EXPECT_EQ(
      detect("define void @julia_f_1(ptr swiftself \"gcstack\") { ret void }"),
      "1.13 to 1.15");
}

TEST(JuliaDetection, BitcodeProducer) {
  auto Tell = [](StringRef Producer) {
    std::optional<Version> V = getVersionOfProducer(Producer);
    return V ? V->str() : "unknown";
  };
  EXPECT_EQ(Tell("LLVM15.0.7jl"), "1.10");
  EXPECT_EQ(Tell("LLVM16.0.6jl"), "1.11");
  EXPECT_EQ(Tell("LLVM18.1.7jl"), "1.12");
  EXPECT_EQ(Tell("LLVM20.1.8jl"), "1.13");
  EXPECT_EQ(Tell("LLVM23.1.0jl"), "unknown");
  EXPECT_EQ(Tell("LLVM18.1.7"), "unknown");
}

TEST(JuliaDetection, Contradiction) {
  EXPECT_EQ(detect(withScope("jnoalias_mutdata") + "\n" +
                   withFlag("!\"julia.debug_level\", i32 1")),
            "none");
}

TEST(JuliaDetection, AddressSpacesAloneProveNothing) {
  EXPECT_FALSE(looksLikeJulia(*TestModule(loading("align 1", ""))));
  EXPECT_FALSE(
      looksLikeJulia(*TestModule("declare ptr @julia.get_pgcstack()")));
  EXPECT_FALSE(looksLikeJulia(*TestModule(calling("void", "julia.other", {}))));
  EXPECT_TRUE(looksLikeJulia(*TestModule(withTBAA("jtbaa_data"))));
  EXPECT_TRUE(looksLikeJulia(*TestModule(withTask("i8", "i64 0"))));
}

TEST(JuliaDialect, OptionBeatsFlagBeatsClues) {
  TestModule M(withTBAA("jtbaa_arraylen") + "\n" +
               withFlag("!\"julia.version\", !\"1.12\""));
  EXPECT_EQ(Dialect::get(*M, std::nullopt)->getReleases().str(), "1.12");
  EXPECT_EQ(Dialect::get(*M, Version{14, {}})->getReleases().str(), "1.14");
}

TEST(JuliaDialect, RefusesABadFlag) {
  for (StringRef Value : {"i32 12", "!\"1.9\""}) {
    TestModule M(withFlag(("!\"julia.version\", " + Value).str()));
    EXPECT_FALSE(Dialect::get(*M, std::nullopt));
    ASSERT_EQ(M.Diagnostics.size(), 1U);
    EXPECT_EQ(M.Diagnostics[0].getErrorKind(), ErrorKind::Version);
  }
}

TEST(JuliaDialect, AsksOnceAndOnlyWhenItMatters) {
  TestModule M(withTask("ptr", "i64 -14"));
  std::optional<Dialect> D = Dialect::get(*M, std::nullopt);
  EXPECT_TRUE(D->has(Feature::CombineMulAdd));
  EXPECT_FALSE(D->has(Feature::Int128Align16));
  EXPECT_TRUE(D->mayHave(Feature::GCLoaded));
  EXPECT_TRUE(M.Diagnostics.empty());
  EXPECT_TRUE(D->has(Feature::GCLoaded));
  EXPECT_TRUE(D->has(Feature::Call3));
  ASSERT_EQ(M.Diagnostics.size(), 1U);
  EXPECT_TRUE(M.Diagnostics[0].getSummary().contains("Julia 1.10 to 1.11"));
}

TEST(JuliaDialect, CacheFollowsTheModule) {
  DialectCache Cache;
  for (auto [Type, Wanted] : {std::pair("jtbaa_arraylen", "1.10"),
                              std::pair("jtbaa_field", "1.14 to 1.15")}) {
    TestModule M(withTBAA(Type));
    EXPECT_EQ(Cache.get(*M, std::nullopt)->getReleases().str(), Wanted);
  }
}
