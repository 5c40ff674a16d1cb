//===- Plugin.h - The Julia passes as a plugin ------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// For tools that link the passes next to an unpatched LLVM.
///
//===----------------------------------------------------------------------===//

#ifndef JULIA_PASSES_PREBUILT_PLUGIN_H
#define JULIA_PASSES_PREBUILT_PLUGIN_H

namespace llvm {
class PassBuilder;

namespace julia {

/// Makes \p PB know what a patched PassBuilder knows by itself.
void registerPlugin(PassBuilder &PB);

} // namespace julia
} // namespace llvm

#endif // JULIA_PASSES_PREBUILT_PLUGIN_H
