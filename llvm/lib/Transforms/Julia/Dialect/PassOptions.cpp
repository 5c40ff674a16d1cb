//===- PassOptions.cpp - Options of the Julia passes ----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/PassOptions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;
using namespace llvm::julia;

// In the order of their enumerations.
static constexpr StringLiteral FloatPolicies[] = {"auto", "keep", "demote"};
static constexpr StringLiteral BarrierPolicies[] = {
    "stock", "snapshot", "field-precise", "snapshot-field-precise"};
static constexpr StringLiteral YesNo[] = {"no", "yes"};

static constexpr std::pair<StringLiteral, bool PassOptions::*> Flags[] = {
    {"strong", &PassOptions::Strong},
    {"jit-features", &PassOptions::JITFeatures},
    {"imaging", &PassOptions::Imaging},
    {"tls-getters", &PassOptions::TLSGetters},
    {"external", &PassOptions::External},
};

Error julia::forEachOption(StringRef PassName, StringRef Text,
                           function_ref<Error(OptionItem)> Apply) {
  StringSet<> Seen;
  for (StringRef Item : split(Text, ';')) {
    if (Item.empty())
      continue;
    auto [Name, Value] = Item.split('=');
    StringRef Key = Name;
    Key.consume_front("no-");
    Error E = Seen.insert(Key).second
                  ? Apply({Name, Item.contains('=') ? std::optional(Value)
                                                    : std::nullopt})
                  : createStringError("option '" + Key + "' is repeated");
    if (E)
      return createStringError(PassName + ": " + toString(std::move(E)));
  }
  return Error::success();
}

template <typename EnumT>
static Error parseChoice(OptionItem Item, ArrayRef<StringLiteral> Choices,
                         EnumT &Result) {
  StringRef Value = Item.Value.value_or("");
  const auto *It = find(Choices, Value);
  if (It == Choices.end())
    return createStringError(Item.Name + " must be one of " +
                             join(Choices, ", ") + ", not '" + Value + "'");
  Result = static_cast<EnumT>(It - Choices.begin());
  return Error::success();
}

static bool isAccepted(StringRef Name, StringRef Accepted) {
  return any_of(split(Accepted, ';'),
                [&](StringRef Item) { return Item.split('=').first == Name; });
}

Error PassOptions::apply(OptionItem Item, StringRef Accepted) {
  StringRef Value = Item.Value.value_or("");
  if (Item.Name == "julia")
    return Version::parse(Value).moveInto(Julia);
  if (Item.Name == "fp16")
    return parseChoice(Item, FloatPolicies, FP16);
  if (Item.Name == "bf16")
    return parseChoice(Item, FloatPolicies, BF16);
  if (Item.Name == "gc-barrier")
    return parseChoice(Item, BarrierPolicies, Barrier);

  if (isAccepted(Item.Name, Accepted)) {
    if (std::optional<Fact> F = findFact(Item.Name))
      return parseFact(*F, Value).moveInto(Facts[*F]);
    if (Item.Name == "setjmp-savemask")
      return parseChoice(Item, YesNo, SetjmpSaveMask.emplace());
    StringRef Name = Item.Name;
    bool Enable = !Name.consume_front("no-");
    for (auto [FlagName, Member] : Flags) {
      if (FlagName != Name)
        continue;
      if (Item.Value)
        return createStringError("option '" + Item.Name + "' takes no value");
      this->*Member = Enable;
      return Error::success();
    }
  }
  return createStringError("unknown option '" + Item.Name + "'");
}

Expected<PassOptions> PassOptions::parse(StringRef PassName, StringRef Text,
                                         StringRef Accepted) {
  PassOptions Opts;
  if (Error E = forEachOption(PassName, Text, [&](OptionItem Item) {
        return Opts.apply(Item, Accepted);
      }))
    return std::move(E);
  return Opts;
}

SmallVector<std::string> PassOptions::getItems() const {
  const PassOptions Defaults;
  SmallVector<std::string> Items;
  auto Add = [&](const Twine &Item) { Items.push_back(Item.str()); };
  if (Julia)
    Add("julia=" + Julia->str());
  if (FP16 != Defaults.FP16)
    Add("fp16=" + FloatPolicies[static_cast<size_t>(FP16)]);
  if (BF16 != Defaults.BF16)
    Add("bf16=" + FloatPolicies[static_cast<size_t>(BF16)]);
  if (Barrier != Defaults.Barrier)
    Add("gc-barrier=" + BarrierPolicies[static_cast<size_t>(Barrier)]);
  for (auto [Name, Member] : Flags)
    if (this->*Member != Defaults.*Member)
      Add((this->*Member ? "" : "no-") + Name);
  if (SetjmpSaveMask)
    Add("setjmp-savemask=" + YesNo[*SetjmpSaveMask]);
  for (const auto &[F, Value] : Facts)
    Add(getFactName(F) + "=" + Value.Text);
  return Items;
}

void julia::printOptions(raw_ostream &OS, ArrayRef<std::string> Items) {
  if (!Items.empty())
    OS << '<' << join(Items, ";") << '>';
}
