//===- ThrowEffects.h - What code before a throw does -----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Tells what an instruction needs, and whether anyone could miss its effect if
/// a throw took its place.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_PREPARE_THROWEFFECTS_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_PREPARE_THROWEFFECTS_H

#include "../Analysis/HostObjects.h"

namespace llvm::julia {

enum class Need : uint8_t { Nothing, Heap, Runtime };

/// What an instruction, or a function with all that it calls, may do.
struct Effects {
  Need Needs = Need::Nothing;
  /// It may write memory that the host or another thread can read.
  bool IsVisible = false;
  /// That memory is the caller's, and not some object's, such as the buffer of
  /// a message.
  bool IsPlainlyVisible = false;
  bool IsRefused = false;

  void operator|=(Effects Other) {
    Needs = std::max(Needs, Other.Needs);
    IsVisible |= Other.IsVisible;
    IsPlainlyVisible |= Other.IsPlainlyVisible;
    IsRefused |= Other.IsRefused;
  }
};

class EffectFinder {
public:
  EffectFinder(const DeviceModule &DM, const HostObjects &Objects)
      : DM(DM), Objects(Objects) {}

  Effects getEffects(const Instruction &I) const;

  /// Whether \p I may write what a handler can read.
  bool isVisibleToHandler(const Instruction &I) const;

  /// Until this is called, a call of \p F counts as one that allocates.
  void summarize(const Function &F, Effects Does) { Summaries[&F] = Does; }

private:
  Effects getCallEffects(const CallBase &Call) const;
  Effects getWriteEffects(const Value *Address) const;
  bool isTemporary(const Value *V, const Instruction &At) const;

  const DeviceModule &DM;
  const HostObjects &Objects;
  DenseMap<const Function *, Effects> Summaries;
};

bool isTrap(const Instruction *I);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_PREPARE_THROWEFFECTS_H
