//===- AddressSpacesTest.cpp - Maps and GC invariants ---------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RunPass.h"
#include "llvm/Transforms/Julia/GCInvariantVerifier.h"
#include "llvm/Transforms/Julia/RemoveAddrspaces.h"

using namespace llvm;
using namespace llvm::julia;

/// A module with the spaces \p A and \p B in every kind of place.
static std::string withSpaces(StringRef A, StringRef B) {
  std::string Text = R"(
    %s = type { ptr addrspace($A), ptr addrspace($B) }
    @a = addrspace($A) global ptr addrspace($B) @b, !held !0
    @b = addrspace($B) global %s zeroinitializer
    define ptr addrspace($B) @f(ptr addrspace($A) byval(%s) %p) {
      %q = addrspacecast ptr addrspace($A) %p to ptr addrspace($B), !held !0
      store ptr addrspace($A) @a, ptr addrspace($B) %q, !held !1
      ret ptr addrspace($B) null
    }
    !0 = distinct !{ptr addrspace($A) null, ptr addrspace($B) @b, !1}
    !1 = !{ptr addrspace($B) null})";
  for (size_t At; (At = Text.find('$')) != std::string::npos;)
    Text.replace(At, 2, (Text[At + 1] == 'A' ? A : B).str());
  return Text;
}

TEST(JuliaRemoveAddrspaces, AppliesAMapExactlyOnce) {
  TestModule M(withSpaces("1", "2")), Swapped(withSpaces("2", "1"));
  runPass(*M,
          RemoveAddrspacesPass([](unsigned AS) { return AS ? 3 - AS : 0; }));
  EXPECT_EQ(printModule(*M), printModule(*Swapped));
}

TEST(JuliaRemoveAddrspaces, SwapsIntrinsics) {
  TestModule M(R"(
    define void @f(ptr addrspace(1) %p, ptr addrspace(2) %q) {
      call void @llvm.memset.p1.i64(ptr addrspace(1) %p, i8 0, i64 1, i1 false)
      call void @llvm.memset.p2.i64(ptr addrspace(2) %q, i8 0, i64 1, i1 false)
      ret void
    })");
  runPass(*M,
          RemoveAddrspacesPass([](unsigned AS) { return AS ? 3 - AS : 0; }));
  EXPECT_EQ(M->size(), 3U);
  EXPECT_EQ(M->getFunction("llvm.memset.p2.i64")->user_back(),
            &M->getFunction("f")->front().front());
}

TEST(JuliaRemoveAddrspaces, LeavesAloneWhatDoesNotChange) {
  TestModule M(withSpaces("1", "2"));
  Function *F = M->getFunction("f");
  EXPECT_TRUE(runPass(*M, RemoveJuliaAddrspacesPass()).areAllPreserved());
  EXPECT_EQ(M->getFunction("f"), F);
}

TEST(JuliaRemoveAddrspaces, SparesOtherModulesOfTheContext) {
  StringRef IR = R"(
    @g = global ptr addrspace(10) inttoptr (i64 8 to ptr addrspace(10)), !held !0
    !0 = !{ptr addrspace(10) inttoptr (i64 8 to ptr addrspace(10))})";
  TestModule M(IR);
  SMDiagnostic Error;
  std::unique_ptr<Module> Other =
      parseAssemblyString(IR, Error, M->getContext());
  std::string Before = printModule(*Other);
  EXPECT_TRUE(remapAddressSpaces(*M, [](unsigned) { return 0; }));
  EXPECT_FALSE(StringRef(printModule(*M)).contains("addrspace"));
  EXPECT_EQ(printModule(*Other), Before);
}

TEST(JuliaRemoveAddrspaces, RefusesASpaceOutOfRange) {
  TestModule M(withSpaces("1", "2"));
  expectRefusal(M, RemoveAddrspacesPass([](unsigned AS) {
                  return AS == 2 ? 1U << 24 : AS;
                }),
                ErrorKind::Option, "address space 2 is mapped to 16777216");
}

TEST(JuliaGCInvariantVerifier, GivesEachViolationToTheCaller) {
  TestModule M(R"(
    define ptr addrspace(11) @f(ptr addrspace(11) %p) {
      %n = ptrtoint ptr addrspace(11) %p to i64
      ret ptr addrspace(11) %p
    })");
  expectRefusal(M, createModuleToFunctionPassAdaptor(GCInvariantVerifierPass()),
                ErrorKind::GCInvariant,
                "GC invariants are violated in function f");
  ASSERT_FALSE(M.Diagnostics.empty());
  EXPECT_EQ(M.Diagnostics[0].getFunctionName(), "f");
  ArrayRef<Finding> Findings = M.Diagnostics[0].getFindings();
  ASSERT_EQ(Findings.size(), 2U);
  EXPECT_EQ(Findings[0].Message, "Illegal ptrtoint");
  EXPECT_EQ(Findings[1].IR, "  ret ptr addrspace(11) %p");
}
