//===- Dialect.cpp - Which Julia wrote a module ---------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/Dialect.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/StatedVersion.h"

using namespace llvm;
using namespace llvm::julia;

StringRef julia::getDescription(Feature F) {
  static constexpr StringLiteral Table[] = {
#define JULIA_FEATURE(Name, Releases, Description) Description,
#include "llvm/Transforms/Julia/Features.def"
  };
  return Table[static_cast<size_t>(F)];
}

bool julia::hasInEveryPatch(const Dialect &D, Feature F) {
  if (std::optional<Version> Stated = D.getStatedVersion();
      Stated && Stated->Patch)
    return D.mustHave(F);
  ReleaseSet Open = D.getReleases();
  return ReleaseSet::between(Open.getOldest().Minor, Open.getNewest().Minor)
      .isSubsetOf(getReleases(F));
}

bool julia::isMarked(const Module &M) { return M.getModuleFlag(VersionFlag); }

bool julia::isLowered(const Module &M) { return M.getModuleFlag(LoweredFlag); }

void julia::assumeNewest(Module &M, ReleaseSet Open) {
  M.setModuleFlag(Module::Warning, OpenVersionsFlag,
                  MDString::get(M.getContext(), Open.getOldest().str() + " " +
                                                    Open.getNewest().str()));
}

Error julia::refineVersion(std::optional<Version> &Known, StringRef Text,
                           StringRef Source) {
  Expected<Version> V = Version::parse(Text);
  if (!V)
    return createStringError(Source + ": " + toString(V.takeError()));
  if (!Known || (!Known->Patch && Known->Minor == V->Minor))
    Known = *V;
  return Error::success();
}

static Error findStatedVersion(const Module &M, StringRef Fallback,
                               std::optional<Version> &Known) {
  if (Metadata *Flag = Known ? nullptr : M.getModuleFlag(VersionFlag)) {
    auto *Text = dyn_cast<MDString>(Flag);
    if (!Text)
      return createStringError(
          "the module flag julia.version must be a string such as !\"1.12\"");
    if (Error E = refineVersion(Known, Text->getString(),
                                "the module flag julia.version"))
      return E;
  }
  if (Fallback.empty())
    return Error::success();
  return refineVersion(Known, Fallback, "-julia-version");
}

std::optional<Dialect> Dialect::get(const Module &M,
                                    std::optional<Version> Given,
                                    const Fallbacks &Fallback) {
  // Frames and objects are made of words.
  if (unsigned Bits = M.getDataLayout().getPointerSizeInBits();
      !is_contained({16U, 32U, 64U}, Bits)) {
    reportError(M, ErrorKind::Limit,
                "the data layout gives a pointer " + Twine(Bits) +
                    " bits, and not 16, 32 or 64");
    return std::nullopt;
  }
  if (Error E = findStatedVersion(M, Fallback.Julia, Given)) {
    reportError(M, ErrorKind::Version, toString(std::move(E)));
    return std::nullopt;
  }
  if (Given)
    return Dialect(M, ReleaseSet::of(*Given), Given, Fallback);
  if (auto *Flag =
          dyn_cast_if_present<MDString>(M.getModuleFlag(OpenVersionsFlag))) {
    auto [First, Last] = Flag->getString().split(' ');
    std::optional<Version> Oldest = expectedToOptional(Version::parse(First));
    std::optional<Version> Newest = expectedToOptional(Version::parse(Last));
    if (Oldest && Newest) {
      Dialect Assumed(M, ReleaseSet::of(*Newest), Newest, Fallback);
      Assumed.Open = ReleaseSet::between(Oldest->Minor, Newest->Minor)
                         .withoutPatchVariants();
      return Assumed;
    }
  }
  ReleaseSet Detected = detectReleases(M);
  if (Detected.empty())
    Detected = ReleaseSet::all();
  return Dialect(M, Detected.withoutPatchVariants(), std::nullopt, Fallback);
}

void Dialect::askForVersion(StringRef Difference) const {
  if (!std::exchange(AskedForVersion, true))
    reportError(*M, ErrorKind::Version,
                "cannot tell which of Julia " + Releases.str() + " wrote '" +
                    M->getModuleIdentifier() + "', and they differ in " +
                    Difference +
                    "; give the version with -julia-version=1.N, the pass "
                    "option julia=1.N or the module flag julia.version");
}

bool Dialect::guess(Feature F) const {
  askForVersion(getDescription(F));
  return ReleaseSet::of(Releases.getNewest()).intersects(julia::getReleases(F));
}

const Dialect *DialectCache::get(const Module &M, std::optional<Version> Given,
                                 const Fallbacks &Fallback) {
  const auto *F = dyn_cast_if_present<Function>(Witness);
  if (!F || F->getParent() != &M) {
    // A value handle only watches its value.
    Witness = M.empty() ? nullptr : const_cast<Function *>(&*M.begin());
    Cached = Dialect::get(M, Given, Fallback);
  }
  return Cached ? &*Cached : nullptr;
}
