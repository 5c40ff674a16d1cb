//===- DeviceOptions.cpp - Options of the device passes -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Hooks.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Device.h"

using namespace llvm;
using namespace llvm::julia;

// In the order of DeviceSelection.
static constexpr StringLiteral Selections[] = {"detect", "marked", "off"};

namespace {
struct FlagInfo {
  StringLiteral Name;
  bool DeviceOptions::*Member;
};
} // namespace

static constexpr FlagInfo Flags[] = {
    {"full-debug-info", &DeviceOptions::FullDebugInfo},
    {"pre-link", &DeviceOptions::PreLink},
    {"warn-of-heap", &DeviceOptions::WarnOfHeap},
};

bool julia::needsDeviceLowering(const Module &M, const DeviceOptions &Opts) {
  if (Opts.Selection == DeviceSelection::Off || isLowered(M))
    return false;
  return Opts.Common.Julia || isMarked(M) ||
         (Opts.Selection == DeviceSelection::Detect &&
          (M.getFunction(StateGetterName) || looksLikeJulia(M)));
}

static Error apply(DeviceOptions &Opts, OptionItem Item) {
  StringRef Value = Item.Value.value_or("");
  auto Refuse = [&](StringRef Wanted) {
    return createStringError(Item.Name + " must be " + Wanted + ", not '" +
                             Value + "'");
  };
  if (Item.Name == "level") {
    if (Value.getAsInteger(10, Opts.Level) || Opts.Level > 3)
      return Refuse("0, 1, 2 or 3");
    return Error::success();
  }
  if (Item.Name == "heap" || Item.Name == "kernel-state") {
    if (Value.getAsInteger(10, Item.Name == "heap" ? Opts.HeapSize
                                                   : Opts.KernelState))
      return Refuse("a number of bytes");
    return Error::success();
  }
  if (Item.Name == "lower") {
    const auto *It = find(Selections, Value);
    if (It == std::end(Selections))
      return Refuse("detect, marked or off");
    Opts.Selection = static_cast<DeviceSelection>(It - Selections);
    return Error::success();
  }
  StringRef Name = Item.Name;
  bool Enable = !Name.consume_front("no-");
  for (const FlagInfo &Flag : Flags) {
    if (Flag.Name == Name && !Item.Value) {
      Opts.*Flag.Member = Enable;
      return Error::success();
    }
  }
  return Opts.Common.apply(Item, /*Accepted=*/"");
}

Error DeviceOptions::parse(StringRef PassName, StringRef Text) {
  // Unlike all other options, these two may be repeated.
  std::vector<std::string> NewKernels;
  std::vector<DeviceLibrary> NewLibraries;
  SmallVector<StringRef> Others;
  for (StringRef Item : split(Text, ';')) {
    if (Item.consume_front("kernel="))
      NewKernels.push_back(Item.str());
    else if (Item.consume_front("link="))
      NewLibraries.push_back({Item.str()});
    else
      Others.push_back(Item);
  }
  if (!NewKernels.empty())
    Kernels = std::move(NewKernels);
  if (!NewLibraries.empty())
    Libraries = std::move(NewLibraries);
  return forEachOption(PassName, join(Others, ";"),
                       [&](OptionItem Item) { return apply(*this, Item); });
}

SmallVector<std::string> DeviceOptions::getItems() const {
  const DeviceOptions Defaults;
  SmallVector<std::string> Items = {"level=" + std::to_string(Level)};
  append_range(Items, Common.getItems());
  if (Selection != Defaults.Selection)
    Items.push_back(
        ("lower=" + Selections[static_cast<size_t>(Selection)]).str());
  if (HeapSize != Defaults.HeapSize)
    Items.push_back("heap=" + std::to_string(HeapSize));
  if (KernelState)
    Items.push_back("kernel-state=" + std::to_string(KernelState));
  for (const std::string &Name : Kernels)
    Items.push_back("kernel=" + Name);
  for (const DeviceLibrary &Library : Libraries)
    if (!Library.Path.empty())
      Items.push_back("link=" + Library.Path);
  for (const FlagInfo &Flag : Flags)
    if (this->*Flag.Member != Defaults.*Flag.Member)
      Items.push_back(((this->*Flag.Member ? "" : "no-") + Flag.Name).str());
  return Items;
}
