//===- Placeholders.h - Throws and refusals to be lowered -------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The device passes talk to each other through placeholders. Each is a call,
/// so that the optimizers drop it where it is dead and the inliner completes
/// its Julia frames.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_PLACEHOLDERS_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_PLACEHOLDERS_H

#include "llvm/IR/IRBuilder.h"

namespace llvm::julia {

/// What an exception says, as a format of printf. Each value is a 64-bit word.
struct ExceptionText {
  std::string Format;
  SmallVector<Value *, 2> Values;
};

/// Stands for a throw until jl-device-exceptions.
class ThrowInst : public CallInst {
public:
  static constexpr StringLiteral Name = "julia.device.throw";
  /// In place of an exception: the one that a handler has caught last.
  static constexpr StringLiteral Again = "rethrow";

  /// \p Object is for a handler, and may be null.
  static ThrowInst *create(IRBuilderBase &B, StringRef Exception,
                           const ExceptionText &Text = {},
                           Value *Object = nullptr);
  /// The exception's type, or what is known in its place.
  StringRef getException() const;
  ExceptionText getText() const;
  Value *getObject() const;

  static bool classof(const Value *V);
};

/// Emits a throw of \p Exception if \p Failed, and leaves \p B behind it.
void throwIf(IRBuilderBase &B, Value *Failed, StringRef Exception);

/// Emits the allocation of an object, as Julia does.
CallInst *createAllocation(IRBuilderBase &B, uint64_t Size, Value *Tag);

/// Stands for something that jl-device-check must report.
class RefusalInst : public CallInst {
public:
  static constexpr StringLiteral Name = "julia.device.refuse";

  static RefusalInst *create(IRBuilderBase &B, const Twine &Reason,
                             StringRef Hint);
  StringRef getReason() const;
  StringRef getHint() const;

  static bool classof(const Value *V);
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_PLACEHOLDERS_H
