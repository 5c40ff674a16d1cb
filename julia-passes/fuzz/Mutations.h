//===- Mutations.h - Mutations of Julia IR ----------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Random changes to a module. The caller drops a mutant that is invalid.
///
//===----------------------------------------------------------------------===//

#ifndef JULIA_PASSES_FUZZ_MUTATIONS_H
#define JULIA_PASSES_FUZZ_MUTATIONS_H

#include "llvm/IR/Module.h"
#include <random>

namespace llvm::julia::fuzz {

class Random {
public:
  explicit Random(unsigned Seed) : Engine(Seed) {}

  unsigned below(size_t Limit) { return Engine() % Limit; }
  bool oneIn(unsigned Count) { return below(Count) == 0; }

  template <typename RangeT> auto pick(const RangeT &Range) {
    return *std::next(adl_begin(Range), below(range_size(Range)));
  }
  template <typename T> T pick(std::initializer_list<T> List) {
    return List.begin()[below(List.size())];
  }

private:
  std::mt19937 Engine;
};

/// Changes one word or line, which reaches types, attributes and metadata.
std::string mutateText(StringRef Text, Random &R);

/// Applies one of FuzzMutate's strategies, or a change that knows the dialect.
void mutateModule(Module &M, Random &R, size_t MaxSize);

} // namespace llvm::julia::fuzz

#endif // JULIA_PASSES_FUZZ_MUTATIONS_H
