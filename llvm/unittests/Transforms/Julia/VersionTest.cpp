//===- VersionTest.cpp - Julia's versions ---------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/Version.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace llvm::julia;

static std::string select(StringRef Text) {
  Expected<Version> V = Version::parse(Text);
  return V ? ReleaseSet::of(*V).getNewest().str() : toString(V.takeError());
}

TEST(JuliaVersion, SelectsARelease) {
  EXPECT_EQ(select("1.10"), "1.10");
  EXPECT_EQ(select("1.10.4"), "1.10.0");
  EXPECT_EQ(select("1.10.12"), "1.10");
  EXPECT_EQ(select("1.13.3"), "1.13");
  EXPECT_EQ(select("1.13.4"), "1.13.4");
  EXPECT_EQ(select("1.14.0-beta1"), "1.14");
  EXPECT_EQ(select("1.15.0-DEV.12"), "1.15");
  EXPECT_EQ(select("1.99"), "1.15");
}

TEST(JuliaVersion, RefusesWhatIsNotSupported) {
  for (std::string Text : {"1.9", "2.0", "0.12"})
    EXPECT_EQ(select(Text), "Julia " + Text +
                                " is not supported; the supported versions "
                                "are 1.10 to 1.15");
  for (std::string Text : {"", "1", "1.", "1.12.", "1.12x", "1.99999999999"})
    EXPECT_EQ(select(Text),
              "'" + Text + "' is not a Julia version such as 1.12 or 1.12.5");
}
