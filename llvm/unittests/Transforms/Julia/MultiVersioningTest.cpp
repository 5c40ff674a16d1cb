//===- MultiVersioningTest.cpp - Targets and errors -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/MultiVersioning.h"
#include "RunPass.h"

using namespace llvm;
using namespace llvm::julia;

/// Module flags: julia.mv.enable, and \p More.
static std::string flags(ArrayRef<std::string> More) {
  std::string List = "\n!llvm.module.flags = !{!0";
  std::string Nodes = "}\n!0 = !{i32 1, !\"julia.mv.enable\", i32 1}\n";
  for (auto [Index, Flag] : enumerate(More)) {
    std::string Name = "!" + std::to_string(Index + 1);
    List += ", " + Name;
    Nodes += Name + " = !{i32 1, " + Flag + "}\n";
  }
  return List + Nodes;
}

static std::string specs(StringRef Later) {
  return (R"(!"julia.mv.specs", !{!{!"zero", !"", i32 0, i32 0}, )" + Later +
          "}")
      .str();
}

static const char *const Annotated = R"(!"julia.mv.annotated", i32 1)";
static const char *const SkipCloning = R"(!"julia.mv.skipcloning", i32 1)";
static const char *const FullTarget = R"(!{!"one", !"", i32 0, i32 2})";
static const char *const PartialTarget = R"(!{!"one", !"", i32 0, i32 8})";

static void refuse(const Twine &IR, StringRef Text, unsigned Minor = 12,
                   std::vector<CloneTarget> Targets = {}) {
  TestModule M(IR);
  expectRefusal(M, MultiVersioningPass(forJulia(Minor), std::move(Targets)),
                ErrorKind::Multiversioning, Text);
}

TEST(JuliaMultiVersioning, RecordsTargetsInTheEncodingOfTheVersion) {
  using T = CloneTarget;
  std::vector<T> Targets = {
      {"zero", "+a", 0, T::OptSize},
      {"one", "", 0, T::Full | T::MinSize},
      {"two", "", 1, T::Math | T::Loops | T::Vectors},
      {"three", "", 0, T::CPUQueries | T::Float16 | T::BFloat16}};
  auto Record = [&](unsigned Minor) {
    TestModule M(flags({SkipCloning}));
    MultiVersioningPass Pass(forJulia(Minor), Targets);
    runPass(*M, Pass);
    // The second run finds its own targets there, and has nothing left to do.
    EXPECT_TRUE(runPass(*M, Pass).areAllPreserved());
    EXPECT_TRUE(M.Diagnostics.empty());
    std::vector<uint64_t> Words;
    for (Metadata *Spec :
         cast<MDNode>(M->getModuleFlag("julia.mv.specs"))->operands())
      Words.push_back(
          mdconst::extract<ConstantInt>(cast<MDNode>(Spec)->getOperand(3))
              ->getZExtValue());
    return Words;
  };
  EXPECT_EQ(Record(13), (std::vector<uint64_t>{0x40, 0x82, 0x1c, 0x700}));
  EXPECT_EQ(Record(14), (std::vector<uint64_t>{0x2, 0x5, 0x18, 0x60}));
}

TEST(JuliaMultiVersioning, HasNoLimitOnTargets) {
  std::vector<CloneTarget> Targets(70);
  Targets.back().Flags = CloneTarget::Full;
  TestModule M("@jl_fvars = global [1 x ptr] [ptr @f]\n"
               "@jl_fvar_idxs = constant [1 x i32] zeroinitializer\n"
               "define void @f() { ret void }" +
               flags({}));
  runPass(*M, MultiVersioningPass(forJulia(12), Targets));
  Function *Clone = M->getFunction("f.69");
  ASSERT_TRUE(Clone);
  EXPECT_EQ(Clone->getFnAttribute("julia.mv.clones").getValueAsString(),
            "200000000000000000");
}

TEST(JuliaMultiVersioning, RefusesBadTargets) {
  refuse(flags({}), "lacks the flag julia.mv.specs");
  refuse(flags({specs(FullTarget)}), "has 2 targets, but the pass was given 1",
         12, {{"zero", ""}});
  refuse(flags({specs(FullTarget)}), "target 1 (one) of julia.mv.specs differs",
         12, {{"zero", ""}, {"one", ""}});
  refuse(flags({}),
         "target 0 (zero) asks for clones of functions that use BFloat16", 10,
         {{"zero", "", 0, CloneTarget::BFloat16}});
  for (const char *List : {"i32 1", "!{}"})
    refuse(flags({std::string(R"(!"julia.mv.specs", )") + List}),
           "must be a non-empty tuple");
  for (const char *Spec :
       {"null", R"(!{!"", !"", i32 0})", R"(!{!"", i32 0, i32 0, i32 0})",
        R"(!{!"", !"", i32 0, i64 4294967296})"})
    refuse(flags({specs(Spec)}), "target 1 of julia.mv.specs must be a tuple");
  refuse(flags({specs(
             R"(!{!"one", !"", i32 2, i32 0}, !{!"two", !"", i32 0, i32 2})")}),
         "the base 2 of target 1 (one) is neither");
  refuse(flags({specs(
             R"(!{!"one", !"", i32 0, i32 0}, !{!"two", !"", i32 1, i32 0})")}),
         "the base 1 of target 2 (two) is neither");
}

TEST(JuliaMultiVersioning, RefusesBadAnnotations) {
  std::string Flags = flags({specs(FullTarget), Annotated, SkipCloning});
  refuse(R"(declare void @f() "julia.mv.clones"="0x2")" + Flags,
         "of function f is not hexadecimal");
  refuse(R"(declare void @f() "julia.mv.clones"="4")" + Flags,
         "of function f has a bit beyond target 1 (one)");
  refuse("define void @f(<2 x i8>) { ret void }" +
             flags({specs(FullTarget), R"(!"julia.mv.veccall", i32 1)"}),
         "julia.mv.veccall must be i32 1 with the behavior Max");
}

TEST(JuliaMultiVersioning, RefusesBadTables) {
  std::string Rest =
      "\ndefine void @f() { ret void }" + flags({specs(FullTarget)});
  std::string Table = "@jl_fvars = global [1 x ptr] [ptr @f]\n";
  std::string Indices = "@jl_fvar_idxs = constant [1 x i32] zeroinitializer\n";
  refuse(Rest, "jl_fvars is missing");
  refuse("@jl_fvars = external global [1 x ptr]" + Rest, "has no initializer");
  refuse("@jl_fvars = global ptr @f" + Rest, "is not an array");
  refuse(Table + "@user = global ptr @jl_fvars" + Rest, "jl_fvars is used");
  refuse("@jl_fvars = global [1 x ptr] zeroinitializer" + Rest,
         "does not list its entries");
  refuse(Table + Rest, "jl_fvar_idxs is missing");
  refuse(Table + "@jl_fvar_idxs = global [1 x i64] undef" + Rest,
         "is not an array of i32");
  refuse(Table + "@jl_fvar_idxs = global [0 x i32] undef" + Rest,
         "is shorter than jl_fvars");
  refuse(Table + Indices + "declare void @f()" +
             flags({specs(FullTarget), R"(!"julia.mv.suffix", i32 1)"}),
         "julia.mv.suffix is not a string");
  refuse(Table + Indices + "declare void @f()" +
             flags({specs(FullTarget), R"(!"julia.mv.suffix", !"a\00b")"}),
         "julia.mv.suffix cannot be part of a name");
  refuse("target datalayout = \"p:16:16\"\n" + Table + Indices + Rest,
         "at least 32 bits");

  refuse(Table + Indices + Rest, "jl_gvars is missing", 10);
  std::string Variables =
      "@x = external global i8\n@jl_gvars = global [1 x ptr] [ptr @x]\n";
  refuse(Table + Indices + Variables + Rest, "jl_gvar_idxs is missing", 10);
  refuse(Table + Indices + Variables +
             "@jl_gvar_idxs = global [1 x i32] undef" + Rest,
         "entry 0 of jl_gvars is not a definition", 10);
  refuse(Table + Indices +
             "@jl_gvars = global [2 x ptr] [ptr @f, ptr null]\n"
             "@jl_gvar_idxs = global [2 x i32] undef" +
             Rest,
         "entry 1 of jl_gvars is not a variable or function", 10);
}

TEST(JuliaMultiVersioning, RefusesUsesThatTheLoaderCannotRedirect) {
  // Each of @f, @slotted and @vector has an id.
  auto Refuse = [](StringRef IR, StringRef Text,
                   StringRef Target = PartialTarget) {
    refuse(R"(
      @jl_fvars = global [3 x ptr] [ptr @f, ptr @slotted, ptr @vector]
      @jl_fvar_idxs = constant [3 x i32] zeroinitializer
      define ptr @f() #0 { ret ptr null }
      define void @slotted() #1 { ret void }
      define void @vector(<2 x i8>) #1 { ret void }
      attributes #0 = { "julia.mv.clones"="2" }
      attributes #1 = { "julia.mv.clones"="2" "julia.mv.reloc" }
      )" + IR + flags({specs(Target), Annotated}),
           Text);
  };
  Refuse(R"(declare void @g() "julia.mv.reloc")",
         "g has julia.mv.reloc but not");
  Refuse("define void @g() #1 { ret void }",
         "g needs a relocation slot but is not in jl_fvars");
  Refuse("define void @g() { ret void }",
         "g lacks the bit of the full target 1 (one)", FullTarget);

  Refuse(
      "define ptr @g() #0 { ret ptr @f }",
      "f is cloned for the partial target 1 (one) and used by 'ret ptr @f' in "
      "function g, but lacks julia.mv.reloc");
  Refuse("define void @g() #0 personality ptr null {\n"
         "  invoke void @g() to label %a unwind label %b\n"
         "b: landingpad i8 catch ptr @slotted\n br label %a\n a: ret void }",
         "no load can precede an exception pad");
  Refuse("define ptr @g() #0 { ret ptr no_cfi @slotted }", "cannot be rebuilt");

  Refuse("@v = global i32 ptrtoint (ptr @f to i32)",
         "@v, but that does not hold its exact");
  Refuse("@v = global ptr getelementptr (i8, ptr @f, i64 1)", "exact address");
  Refuse("@a = alias i8, ptr @f", "@a, but it lacks julia.mv.reloc");
  Refuse("@a = alias i8, ptr @vector", "its signature has a vector");
  Refuse("@v = constant ptr @f", "@v, but the loader cannot write");
  Refuse("@llvm.used = appending global [1 x ptr] [ptr @f]", "cannot write");
  Refuse("@v = global ptr @g\ndeclare void @g() #0", "it is not in jl_fvars");
  Refuse("@i = ifunc void (), ptr @f", "neither a variable nor an alias");
  Refuse("define void @g() personality ptr @f { ret void }",
         "@g, but that is neither");
  Refuse("@v = global ptr blockaddress(@g, %b)\n"
         "define void @g() #0 { br label %b\n b: ret void }",
         "@v holds the address of one of its blocks");
}
