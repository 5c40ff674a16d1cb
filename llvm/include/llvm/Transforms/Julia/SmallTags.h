//===- SmallTags.h - Type tags that are numbers -----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_SMALLTAGS_H
#define LLVM_TRANSFORMS_JULIA_SMALLTAGS_H

#include "llvm/ADT/StringRef.h"
#include <cstdint>
#include <optional>

namespace llvm::julia {
class Dialect;

/// Every small tag is below this.
inline constexpr uint64_t SmallTagLimit = 64 * 16;

/// The tag of a type of plain data, if that is a small number and not the
/// type's address. \p Name is the runtime's, such as "int64". Asks for the
/// version only if the module reads tags.
std::optional<uint64_t> getSmallTag(StringRef Name, const Dialect &D);

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_SMALLTAGS_H
