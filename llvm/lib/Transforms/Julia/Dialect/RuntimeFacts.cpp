//===- RuntimeFacts.cpp - Facts about the runtime -------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/RuntimeFacts.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Transforms/Julia/BuiltinFacts.h"
#include "llvm/Transforms/Julia/Diagnostic.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
enum class FactType : uint8_t { Size, Alignment, Signed, Address, Name, YesNo };

struct FactInfo {
  StringLiteral Name;
  FactType Type;
  StringLiteral Description;
};
} // namespace

static constexpr FactInfo Facts[] = {
#define JULIA_FACT(Id, Name, Type, Description)                                \
  {Name, FactType::Type, Description},
#include "llvm/Transforms/Julia/RuntimeFacts.def"
};

/// A hundred times what a file with all facts takes.
static constexpr size_t MaxFileSize = 1 << 16;

/// Facts for code generators, which may share a file with the passes.
static constexpr StringLiteral UnusedFacts[] = {
    "task-world-age", "smalltag-shift", "max-small-tag", "cfunction-cache",
    "cfuncdata-size"};

static const FactInfo &getInfo(Fact F) { return Facts[static_cast<size_t>(F)]; }

StringRef julia::getFactName(Fact F) { return getInfo(F).Name; }

std::optional<Fact> julia::findFact(StringRef Name) {
  for (auto [Index, Info] : enumerate(Facts))
    if (Info.Name == Name)
      return static_cast<Fact>(Index);
  return std::nullopt;
}

Expected<FactValue> julia::parseFact(Fact F, StringRef Text) {
  auto Refuse = [&](StringRef Wanted) {
    return createStringError(getFactName(F) + " must be " + Wanted + ", not '" +
                             Text + "'");
  };
  StringRef Digits = Text;
  unsigned Radix = Digits.consume_front("0x") ? 16 : 10;
  int64_t Number = 0;
  switch (getInfo(F).Type) {
  case FactType::Size:
    // Offsets become i32 indices.
    if (Digits.getAsInteger(Radix, Number) || !isUInt<31>(Number))
      return Refuse("a non-negative integer below 2^31");
    break;
  case FactType::Alignment:
    if (Digits.getAsInteger(Radix, Number) || !isUInt<31>(Number) ||
        !isPowerOf2_64(Number))
      return Refuse("a power of two below 2^31");
    break;
  case FactType::Signed:
    if (Digits.getAsInteger(Radix, Number))
      return Refuse("an integer");
    break;
  case FactType::Address: {
    uint64_t Address = 0;
    if (Digits.getAsInteger(Radix, Address))
      return Refuse("an address");
    return FactValue{static_cast<int64_t>(Address),
                     "0x" + utohexstr(Address, /*LowerCase=*/true)};
  }
  case FactType::Name:
    if (Text.empty() || Text.starts_with("llvm.") || Text.contains('\0'))
      return Refuse("the name of a symbol");
    return FactValue{0, Text.str()};
  case FactType::YesNo:
    if (Text != "yes" && Text != "no")
      return Refuse("yes or no");
    return FactValue{Text == "yes", Text.str()};
  }
  return FactValue{Number, std::to_string(Number)};
}

/// \p V as a pass option would spell it.
static std::string getOptionText(const json::Value &V) {
  if (std::optional<StringRef> Text = V.getAsString())
    return Text->str();
  if (std::optional<bool> Flag = V.getAsBoolean())
    return *Flag ? "yes" : "no";
  return formatv("{0}", V);
}

Expected<FactsFile> FactsFile::parse(StringRef JSON) {
  if (JSON.size() > MaxFileSize)
    return createStringError("a facts file cannot be larger than " +
                             Twine(MaxFileSize) + " bytes");
  // PowerShell's redirection writes UTF-16.
  std::string Converted;
  if (ArrayRef<char> Bytes(JSON.data(), JSON.size());
      hasUTF16ByteOrderMark(Bytes) && Bytes.size() % 2 == 0 &&
      convertUTF16ToUTF8String(Bytes, Converted))
    JSON = Converted;
  JSON.consume_front("\xEF\xBB\xBF");
  if (JSON.trim().empty())
    return createStringError(
        "the facts file is empty; jlopt --julia=PATH --print-facts writes one");
  // The parser recurses, and a facts file nests nothing.
  if (JSON.count('{') + JSON.count('[') > 64)
    return createStringError("a facts file must be one flat JSON object");
  Expected<json::Value> Parsed = json::parse(JSON);
  if (!Parsed)
    return Parsed.takeError();
  const json::Object *Object = Parsed->getAsObject();
  if (!Object || Object->getInteger("format") != 1)
    return createStringError(
        "a facts file must be a JSON object with \"format\": 1");
  std::optional<StringRef> VersionText = Object->getString("julia");
  if (!VersionText)
    return createStringError(
        "a facts file must have a version such as \"julia\": \"1.12.5\"");
  Expected<Version> Julia = Version::parse(*VersionText);
  if (!Julia)
    return Julia.takeError();

  FactsFile File = {*Julia, {}};
  for (const json::Object::value_type *Entry : json::sortedElements(*Object)) {
    StringRef Key = Entry->first;
    if (Key == "format" || Key == "julia" || is_contained(UnusedFacts, Key))
      continue;
    std::optional<Fact> F = findFact(Key);
    if (!F)
      return createStringError("unknown runtime fact '" + Key + "'");
    Expected<FactValue> Value = parseFact(*F, getOptionText(Entry->second));
    if (!Value)
      return Value.takeError();
    File.Facts[*F] = std::move(*Value);
  }
  return File;
}

Expected<FactsFile> FactsFile::read(StringRef Path) {
  // A pipe has no size to ask for, and may never end.
  Expected<sys::fs::file_t> Handle = sys::fs::openNativeFileForRead(Path);
  if (!Handle)
    return createFileError(Path, Handle.takeError());
  SmallString<0> Text;
  Text.resize_for_overwrite(MaxFileSize + 1);
  size_t Size = 0;
  Error Failure = Error::success();
  for (size_t Read = 1; !Failure && Read != 0 && Size != Text.size();
       Size += Read)
    Failure = sys::fs::readNativeFile(
                  *Handle, MutableArrayRef<char>(Text).drop_front(Size))
                  .moveInto(Read);
  sys::fs::closeFile(*Handle);
  if (Failure)
    return createFileError(Path, std::move(Failure));
  Expected<FactsFile> File = parse(Text.substr(0, Size));
  if (!File)
    return createFileError(Path, File.takeError());
  return File;
}

void FactsFile::write(raw_ostream &OS) const {
  json::OStream JSON(OS, /*IndentSize=*/2);
  JSON.object([&] {
    JSON.attribute("format", 1);
    JSON.attribute("julia", Julia.str());
    for (const auto &[F, Value] : Facts) {
      switch (getInfo(F).Type) {
      case FactType::Size:
      case FactType::Alignment:
      case FactType::Signed:
        JSON.attribute(getFactName(F), Value.Number);
        break;
      // Many readers of JSON would round an address to a double.
      case FactType::Address:
      case FactType::Name:
        JSON.attribute(getFactName(F), json::isUTF8(Value.Text)
                                           ? Value.Text
                                           : json::fixUTF8(Value.Text));
        break;
      case FactType::YesNo:
        JSON.attribute(getFactName(F), Value.Number != 0);
        break;
      }
    }
  });
  OS << '\n';
}

static Expected<FactValue> parseModuleFlag(Fact F, const Metadata &Flag) {
  if (const auto *Text = dyn_cast<MDString>(&Flag))
    return parseFact(F, Text->getString());
  const auto *Number = mdconst::dyn_extract<ConstantInt>(&Flag);
  if (!Number)
    return createStringError(getFactName(F) +
                             " must be an integer or a string");
  FactType Type = getInfo(F).Type;
  if (Type == FactType::YesNo)
    return parseFact(F, Number->isZero() ? "no" : "yes");
  return parseFact(F, toString(Number->getValue(), 10,
                               /*Signed=*/Type != FactType::Address));
}

/// Where the runtime runs. A GPU has none, so its triple does not say.
static StringRef getRuntimePlatform(const Dialect &D) {
  StringRef Text = getTripleText(D.getModule());
  if (Text.empty() || isGPU(Triple(Text)))
    return D.getFallbacks().HostTriple;
  return Text;
}

struct julia::FactMemo {
  /// Nothing for a fact whose lookup has reported an error.
  std::map<Fact, std::optional<FactValue>> Answers;
  bool RefusedFile = false;
};

/// Checks that the facts file of \p D, if it has one, is about its Julia.
static Error checkFactsFile(const Dialect &D) {
  const Fallbacks &Fallback = D.getFallbacks();
  if (!Fallback.FactsFault.empty())
    return createStringError(Fallback.FactsFault);
  if (!Fallback.Facts)
    return Error::success();
  // The layout of the runtime may change in a patch release.
  Version Described = Fallback.Facts->Julia;
  std::optional<Version> Stated = D.getStatedVersion();
  bool Agrees = D.getReleases().intersects(
      ReleaseSet::only(ReleaseSet::of(Described).getNewest().Minor));
  if (Stated)
    Agrees = Stated->Minor == Described.Minor &&
             (!Stated->Patch || !Described.Patch ||
              Stated->Patch == Described.Patch);
  if (!Agrees)
    return createStringError("'" + Fallback.FactsName + "' describes Julia " +
                             Described.str() + ", but the code is from " +
                             (Stated ? Stated->str() : D.getReleases().str()));
  return Error::success();
}

static std::optional<FactValue>
lookUpFact(Fact F, const Dialect &D, FactMemo &Memo, const Function &User) {
  auto Report = [&](const Twine &Summary, const Twine &Detail) {
    reportError(User, ErrorKind::RuntimeFact, Summary, {{Detail.str()}});
    return std::nullopt;
  };
  StringRef Name = getFactName(F);
  SmallString<64> FlagName({"julia.runtime.", Name});
  if (const Metadata *Flag = D.getModule().getModuleFlag(FlagName)) {
    Expected<FactValue> Value = parseModuleFlag(F, *Flag);
    if (Value)
      return *Value;
    return Report("cannot use the module flag " + FlagName,
                  toString(Value.takeError()));
  }

  if (Memo.RefusedFile)
    return std::nullopt;
  if (Error E = checkFactsFile(D)) {
    Memo.RefusedFile = true;
    return Report("cannot use -julia-runtime-facts", toString(std::move(E)));
  }
  if (const FactsFile *File = D.getFallbacks().Facts.get())
    if (auto It = File->Facts.find(F); It != File->Facts.end())
      return It->second;

  if (std::optional<Version> Julia = D.getStatedVersion())
    if (std::optional<FactValue> Value =
            getBuiltinFact(F, *Julia, getRuntimePlatform(D)))
      return Value;
  return Report("a runtime fact is missing",
                "the runtime fact " + Name + " (" + getInfo(F).Description +
                    ") is not known; give it as the pass option " + Name +
                    "=VALUE, as the module flag " + FlagName +
                    ", or in a file with -julia-runtime-facts=FILE");
}

std::optional<FactValue> julia::requireFact(Fact F, const RuntimeFacts &Given,
                                            const Dialect &D,
                                            const Function &User) {
  if (auto It = Given.find(F); It != Given.end())
    return It->second;
  std::shared_ptr<FactMemo> &Memo = D.getFactMemo();
  if (!Memo)
    Memo = std::make_shared<FactMemo>();
  auto [It, IsNew] = Memo->Answers.try_emplace(F);
  if (IsNew)
    It->second = lookUpFact(F, D, *Memo, User);
  return It->second;
}
