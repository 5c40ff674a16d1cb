//===- TextMutations.cpp - Mutations of the text of a module --------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Mutations.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace llvm::julia::fuzz;

/// Words that can stand for each other, separated by '|'.
static constexpr StringLiteral Families[] = {
    ("0|1|2|3|-1|-8|5|7|8|10|11|12|13|16|24|2032|65536|2147483647|4294967296|"
     "9223372036854775807|-9223372036854775808"),
    ("ptr|i1|i8|i32|i64|i128|i7|half|bfloat|float|double|fp128|{}|[0 x i8]|"
     "<2 x i64>|<vscale x 2 x i64>|ptr addrspace(10)|<2 x ptr addrspace(10)>|"
     "{ i8, ptr addrspace(10) }|[2 x ptr addrspace(10)]"),
    "null|poison|undef|zeroinitializer|none",
    "internal|private|weak|linkonce_odr|available_externally|external",
    "unordered|monotonic|acquire|release|acq_rel|seq_cst",
    "call|tail call|musttail call|call swiftcc|call fast",
    "load|load volatile",
    "store|store volatile",
    "global|constant|thread_local global|addrspace(1) global",
    "nonnull|noundef|swiftself|returned|\"gcstack\"|byval(i64)|sret(i64)"};

static bool isInWord(char C) {
  return isAlnum(C) || StringRef("-_.!%@#").contains(C);
}

static SmallVector<StringRef, 0> getWords(StringRef Text) {
  SmallVector<StringRef, 0> Words;
  while (!(Text = Text.drop_until(isInWord)).empty()) {
    Words.push_back(Text.take_while(isInWord));
    Text = Text.drop_front(Words.back().size());
  }
  return Words;
}

/// Another word like \p Word, or nothing.
static StringRef findReplacement(StringRef Word, ArrayRef<StringRef> Words,
                                 Random &R) {
  StringRef Key = isDigit(Word.front()) ? "0" : Word;
  for (StringRef Family : Families)
    if (auto Members = to_vector(split(Family, '|'));
        is_contained(Members, Key))
      return R.pick(Members);
  if (Word.starts_with("!") && R.oneIn(3))
    return R.pick({"null", "!{}", "!\"\"", "i64 -1", "float 1.0"});
  // A name, a number of metadata, or one of Julia's strings.
  size_t Prefix = isPunct(Word.front()) ? 1 : Word.starts_with("j") ? 4 : 0;
  if (!Prefix)
    return "";
  return R.pick(filter_to_vector(Words, [&](StringRef Other) {
    return Other.starts_with(Word.take_front(Prefix));
  }));
}

std::string julia::fuzz::mutateText(StringRef Text, Random &R) {
  SmallVector<StringRef, 0> Words = getWords(Text);
  auto Replace = [&](StringRef Old, const Twine &New) {
    size_t Start = Old.data() - Text.data();
    return (Text.take_front(Start) + New + Text.substr(Start + Old.size()))
        .str();
  };
  if (R.oneIn(6)) {
    auto Lines = to_vector(split(Text, '\n'));
    StringRef Line = R.pick(Lines);
    return Replace(Line, R.oneIn(2) ? "" : Line + "\n" + R.pick(Lines));
  }
  for (unsigned Tries = Words.empty() ? 0 : 16; Tries; --Tries) {
    StringRef Word = R.pick(Words);
    StringRef New = findReplacement(Word, Words, R);
    if (New.empty() || New == Word)
      continue;
    if (R.oneIn(2) || isPunct(Word.front()))
      return Replace(Word, New);
    // A type seldom changes in one place alone.
    std::string Result;
    const char *Done = Text.begin();
    for (StringRef Other : Words) {
      if (Other != Word)
        continue;
      Result.append(Done, Other.begin()).append(New);
      Done = Other.end();
    }
    return Result.append(Done, Text.end());
  }
  return Text.str();
}
