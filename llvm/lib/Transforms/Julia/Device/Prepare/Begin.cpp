//===- Begin.cpp - Take a module in ---------------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../DeviceModule.h"
#include "llvm/Transforms/Julia/PrintedIR.h"
#include "llvm/Transforms/Julia/Validation.h"

using namespace llvm;
using namespace llvm::julia;

void DeviceBeginPass::lower(DeviceModule &DM) {
  DM.Target.forget(DM.M);
  if (Error E = checkIsRaw(DM.M))
    return abandon(DM.M, ErrorKind::Malformed, toString(std::move(E)));
  if (!verifyLimits(DM.M) || !verifyDialect(DM.D))
    return removeAllCode(DM.M);
  if (!DM.D.getStatedVersion())
    assumeNewest(DM.M, DM.D.getReleases());
}
