//===- Features.h - What each Julia has -------------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The rarer questions about the features of a Dialect.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_FEATURES_H
#define LLVM_TRANSFORMS_JULIA_FEATURES_H

#include "llvm/Transforms/Julia/Dialect.h"

namespace llvm::julia {

/// A noun phrase for \p F.
StringRef getDescription(Feature F);

/// Whether \p D has \p F whichever patch release it is. Dialect::has takes a
/// version without a patch number for that minor version's default release.
bool hasInEveryPatch(const Dialect &D, Feature F);

/// The Julia whose own LLVM names itself \p Producer in bitcode, such as
/// "LLVM18.1.7jl", if that tells. A module does not keep this clue.
std::optional<Version> getVersionOfProducer(StringRef Producer);

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_FEATURES_H
