//===- SavedText.cpp - What saving does to textual IR ---------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SavedText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;

static constexpr StringLiteral Prompt = "julia>";
static constexpr StringLiteral ModuleStart = "; ModuleID";

/// The offset of the first line of \p Text that starts with \p Prefix.
static size_t findLine(StringRef Text, StringRef Prefix) {
  if (Text.starts_with(Prefix))
    return 0;
  size_t Newline = Text.find(("\n" + Prefix).str());
  return Newline == StringRef::npos ? Newline : Newline + 1;
}

static bool hasLine(StringRef Text, StringRef Prefix) {
  return findLine(Text, Prefix) != StringRef::npos;
}

/// LLVM never prints an escape character, so all are a terminal's.
static std::string removeColors(StringRef Text) {
  std::string Result;
  Result.reserve(Text.size());
  while (!Text.empty()) {
    auto [Plain, Rest] = Text.split("\x1b[");
    Result += Plain;
    Text = Rest.ltrim("0123456789;?").substr(1);
  }
  return Result;
}

/// Blanks the session above the module, and drops an idle prompt below it.
static void removePrompts(std::string &Text) {
  size_t Start = findLine(Text, ModuleStart);
  StringRef Above = StringRef(Text).take_front(Start);
  if (Start != StringRef::npos && hasLine(Above, Prompt))
    Text.replace(0, Start, Above.count('\n'), '\n');
  auto [Body, Last] = StringRef(Text).rtrim().rsplit('\n');
  if (Last == Prompt)
    Text.resize(Body.size());
}

Expected<std::string> julia::cleanText(StringRef Saved) {
  std::string Converted;
  ArrayRef<char> Bytes(Saved.data(), Saved.size());
  if (hasUTF16ByteOrderMark(Bytes)) {
    if (Bytes.size() % 2 != 0 || !convertUTF16ToUTF8String(Bytes, Converted))
      return createStringError(
          "the input is not valid UTF-16; save it again, as UTF-8");
    Saved = Converted;
  }
  Saved.consume_front("\xEF\xBB\xBF");
  std::string Text = removeColors(Saved);
  removePrompts(Text);
  return Text;
}

bool julia::isLoneFunction(StringRef Text) {
  StringRef Header = Text.substr(findLine(Text, "define ")).split('\n').first;
  StringRef Name = Header.split('@').second.ltrim('"');
  return (Name.starts_with("julia_") || Name.starts_with("japi")) &&
         Header.contains(") #0 ") &&
         none_of(ArrayRef<StringRef>{"source_filename", "target ", "declare ",
                                     "attributes ", "!"},
                 [&](StringRef Prefix) { return hasLine(Text, Prefix); });
}

StringRef julia::explainSyntaxError(StringRef Text, size_t Offset,
                                    StringRef Message) {
  if (Text.starts_with("BC"))
    return "this is bitcode that has been cut short or converted as text; "
           "write it with -o FILE, not with a redirection";
  if (Text.contains('\0'))
    return "this is neither bitcode nor text in UTF-8; save the IR as UTF-8";
  if (hasLine(Text, Prompt))
    return "this is a session of Julia's REPL; keep only one module, printed "
           "with raw=true, dump_module=true, optimize=false";
  size_t Start = findLine(Text, ModuleStart);
  if (Start != StringRef::npos && Offset < Start)
    return "remove the text above the line '; ModuleID'";
  if (!isASCII(Text.substr(Offset, 1)))
    return "a character that is not ASCII, such as a no-break space, may stand "
           "only in quotes or in a comment";
  if (Text.substr(Offset).starts_with("```"))
    return "remove the lines that Markdown has added";
  if (Start == StringRef::npos && !hasLine(Text, "define ") &&
      !hasLine(Text, "declare "))
    return "this does not look like LLVM IR; Julia's code_llvm prints that";
  if (Text.count(ModuleStart) > 1)
    return "the file holds more than one module; save each by itself";
  if (Message.starts_with("use of undefined") ||
      !Text.substr(Offset).contains('\n'))
    return "the module is cut short; save all of it";
  return "this is LLVM " LLVM_VERSION_STRING "; if the IR is complete and from "
         "a newer LLVM, use a build for an LLVM at least as new";
}
