//===- SmallTags.cpp - Type tags that are numbers -------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/SmallTags.h"
#include "llvm/Transforms/Julia/Intrinsics.h"
#include "llvm/Transforms/Julia/ObjectLayout.h"

using namespace llvm;
using namespace llvm::julia;

std::optional<uint64_t> julia::getSmallTag(StringRef Name, const Dialect &D) {
  // The types are numbered in this order, after eleven that are not plain data.
  static constexpr StringLiteral Names[] = {
      "bool", "nothing", "char",   "int16",  "int32", "int64",
      "int8", "uint16",  "uint32", "uint64", "uint8"};
  constexpr unsigned FirstNumber = 12;
  constexpr unsigned IndexOfNothing = 1;

  unsigned Index = find(Names, Name) - std::begin(Names);
  if (Index == std::size(Names))
    return std::nullopt;
  if (Index >= IndexOfNothing &&
      !(getUsedIntrinsic(D.getModule(), IntrinsicKind::TypeOf)
            ? D.has(Feature::NothingHasSmallTag)
            : D.mustHave(Feature::NothingHasSmallTag))) {
    if (Index == IndexOfNothing)
      return std::nullopt;
    --Index;
  }
  return (FirstNumber + Index) * HeapAlignment;
}
