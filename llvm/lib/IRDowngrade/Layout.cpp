//===- Layout.cpp - The reader's data layout ------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// An old back end imposes its own data layout on a module. The layouts have
/// drifted since: LLVM 7 aligns i128 to 8 bytes on x86, which would silently
/// move the second field of {i8, i128}. So the module gets the reader's layout
/// here, and the offsets that this would change are spelled out.
///
//===----------------------------------------------------------------------===//

#include "Downgrade.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ExplicitLayout.h"

using namespace llvm;
using namespace llvm::downgrade;

static bool keepsSpecification(const Downgrade &D, StringRef Spec) {
  StringRef Key = Spec.split(':').first;
  if (Key == "i128")
    return D.isPTX() || D.TT.isAArch64() || D.TT.isRISCV() || D.TT.isBPF();
  if (Key == "i256")
    return false;
  if (Key == "m")
    return !D.is32() && StringRef("emowx").contains(Spec.back());
  if (Key == "ni" || Key.starts_with("A") || Key.starts_with("P"))
    return !D.is32();
  if (Key.consume_front("p")) {
    // The later spaces of X86, NVPTX and AMDGPU are unknown to LLVM 7.
    unsigned Space = 0;
    if (!Key.empty() && Key.getAsInteger(10, Space))
      return false;
    if (D.TT.isX86() || D.TT.isAArch64() || D.isPTX() || D.TT.isAMDGPU())
      return Space < (D.TT.isAMDGPU() ? 7 : 6);
    return true;
  }
  return StringRef("eEifvanS").contains(Key.front());
}

static std::string getReaderLayout(const Downgrade &D) {
  if (D.isLibNVVM())
    return (Twine(D.TT.isArch64Bit() ? "e-p:64:64:64" : "e-p:32:32:32") +
            "-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64" +
            (D.is32() ? "" : "-i128:128:128") +
            "-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128"
            "-n16:32:64")
        .str();
  SmallVector<StringRef> Specs;
  SplitString(D.M.getDataLayoutStr(), Specs, "-");
  erase_if(Specs, [&](StringRef Spec) { return !keepsSpecification(D, Spec); });
  return join(Specs, "-");
}

namespace {
class LayoutKeeper final : public ExplicitLayout {
public:
  LayoutKeeper(Downgrade &D, const DataLayout &Input)
      : ExplicitLayout(Input, D.M.getDataLayout()), D(D) {}

private:
  void cannotKeep(StringRef What, Type &Ty, const Value &Place) override {
    D.setPlace(&Place);
    D.refuse(Ty, What + " of ");
    D.setPlace(nullptr);
  }

  Downgrade &D;
};
} // namespace

void downgrade::legalizeLayout(Downgrade &D) {
  DataLayout Input = D.M.getDataLayout();
  D.M.setDataLayout(getReaderLayout(D));
  // A module without a layout leaves the choice to the back end.
  if (Input.isDefault())
    return;
  LayoutKeeper Keeper(D, Input);
  Keeper.pinAlignments(D.M);
  Keeper.run(D.M);
}
