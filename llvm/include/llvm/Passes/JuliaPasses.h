//===- JuliaPasses.h - All Julia passes -------------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Declares everything that JuliaPassRegistry.def names.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_PASSES_JULIAPASSES_H
#define LLVM_PASSES_JULIAPASSES_H

#include "llvm/Passes/JuliaDeviceFlags.h"
#include "llvm/Passes/JuliaFlags.h"
#include "llvm/Passes/JuliaMarkers.h"
#include "llvm/Passes/JuliaPipelines.h"
#include "llvm/Transforms/Julia/AllocOpt.h"
#include "llvm/Transforms/Julia/Arithmetic.h"
#include "llvm/Transforms/Julia/CPUFeatures.h"
#include "llvm/Transforms/Julia/Device.h"
#include "llvm/Transforms/Julia/GCInvariantVerifier.h"
#include "llvm/Transforms/Julia/GuardedInstCombine.h"
#include "llvm/Transforms/Julia/LICM.h"
#include "llvm/Transforms/Julia/LateLowerGC.h"
#include "llvm/Transforms/Julia/MultiVersioning.h"
#include "llvm/Transforms/Julia/PinABI.h"
#include "llvm/Transforms/Julia/PinConstants.h"
#include "llvm/Transforms/Julia/PromoteStack.h"
#include "llvm/Transforms/Julia/PropagateAddrspaces.h"
#include "llvm/Transforms/Julia/RemoveAddrspaces.h"
#include "llvm/Transforms/Julia/RuntimeLowering.h"
#include "llvm/Transforms/Julia/Validation.h"
#include "llvm/Transforms/Julia/VerifyRoots.h"

#endif // LLVM_PASSES_JULIAPASSES_H
