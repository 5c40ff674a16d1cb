//===- JuliaDeviceFlags.h - Flags for the device passes ---------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_PASSES_JULIADEVICEFLAGS_H
#define LLVM_PASSES_JULIADEVICEFLAGS_H

#include "llvm/Transforms/Julia/Device.h"

namespace llvm::julia {

/// The options that the flags -julia-lower, -julia-link and so on give.
DeviceOptions getDeviceFlags();

/// Those options, with the items of \p Text in their place.
Expected<DeviceOptions> parseDeviceOptions(StringRef PassName, StringRef Text);

/// Reads the libraries of \p Opts that are only paths so far.
Error readLibraries(DeviceOptions &Opts);

} // namespace llvm::julia

#endif // LLVM_PASSES_JULIADEVICEFLAGS_H
