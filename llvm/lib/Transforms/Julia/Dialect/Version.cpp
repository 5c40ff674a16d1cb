//===- Version.cpp - Julia versions ---------------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/Version.h"
#include "llvm/ADT/Twine.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace llvm::julia;

Expected<Version> Version::parse(StringRef Text) {
  StringRef Rest = Text;
  Rest.consume_front("v");
  unsigned Major = 0;
  Version V = {0, std::nullopt};
  bool Malformed = Rest.consumeInteger(10, Major) || !Rest.consume_front(".") ||
                   Rest.consumeInteger(10, V.Minor);
  if (!Malformed && Rest.consume_front("."))
    Malformed = Rest.consumeInteger(10, V.Patch.emplace());
  if (Malformed ||
      !(Rest.empty() || Rest.front() == '-' || Rest.front() == '+'))
    return createStringError("'" + Text +
                             "' is not a Julia version such as 1.12 or 1.12.5");
  if (Major != 1 || V.Minor < ReleaseSet::all().getOldest().Minor)
    return createStringError("Julia " + Text +
                             " is not supported; the supported versions are " +
                             ReleaseSet::all().str());
  return V;
}

std::string Version::str() const {
  std::string Text = "1." + std::to_string(Minor);
  if (Patch)
    Text += "." + std::to_string(*Patch);
  return Text;
}

ReleaseSet ReleaseSet::of(Version V) {
  uint32_t Selected = 1;
  uint32_t Bit = 1;
  for (const Release &R : Releases) {
    bool PatchFits = V.Patch ? R.FirstPatch <= *V.Patch : R.IsDefault;
    if (R.Minor < V.Minor || (R.Minor == V.Minor && PatchFits))
      Selected = Bit;
    Bit <<= 1;
  }
  return ReleaseSet(Selected);
}

ReleaseSet ReleaseSet::withoutPatchVariants() const {
  ReleaseSet Result = *this;
  for (const Release &R : Releases) {
    ReleaseSet Default = of({R.Minor, std::nullopt});
    if (intersects(Default))
      Result = (Result & ~only(R.Minor)) | Default;
  }
  return Result;
}

Version ReleaseSet::getOldest() const {
  assert(!empty() && "no release");
  return ReleaseSet(Bits & -Bits).getNewest();
}

Version ReleaseSet::getNewest() const {
  assert(!empty() && "no release");
  const Release &R = Releases[bit_width(Bits) - 1];
  if (R.IsDefault)
    return {R.Minor, std::nullopt};
  return {R.Minor, R.FirstPatch};
}

std::string ReleaseSet::str() const {
  Version First = {getOldest().Minor, std::nullopt};
  Version Last = {getNewest().Minor, std::nullopt};
  if (First.Minor == Last.Minor)
    return First.str();
  return First.str() + " to " + Last.str();
}
