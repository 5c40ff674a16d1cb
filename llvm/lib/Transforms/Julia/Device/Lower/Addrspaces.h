//===- Addrspaces.h - Map Julia's address spaces to a GPU's -----*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_ADDRSPACES_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_ADDRSPACES_H

namespace llvm {
class Module;

namespace julia {

/// Keeps infer-address-spaces from what it crashes on. Variables are left alone
/// unless \p Variables, since a back end gives them a space first.
void hideConstantAddresses(Module &M, bool Variables);

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_ADDRSPACES_H
