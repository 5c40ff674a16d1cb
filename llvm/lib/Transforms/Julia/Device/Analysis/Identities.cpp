//===- Identities.cpp - Host objects as arguments -------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Identities.h"
#include "../Hooks.h"

using namespace llvm;
using namespace llvm::julia;

std::string julia::describeArgument(const Argument &Arg) {
  unsigned First = Arg.getParent()->hasFnAttribute(HasStateAttr) ? 0 : 1;
  std::string Text = "argument " + std::to_string(Arg.getArgNo() + First);
  return Arg.hasName() ? (Text + " (" + Arg.getName() + ")").str() : Text;
}
