//===- Explanation.cpp - From refusals to their causes --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Explanation.h"
#include "../Analysis/CallPaths.h"
#include "../Analysis/HandlerRegions.h"
#include "../Placeholders.h"
#include "../Symbols.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;
using namespace llvm::julia;

/// Of a message as Julia prints it, with two lines for a frame.
static constexpr size_t MaxLines = 25;
static constexpr size_t MaxFrames = 4;

/// Base's files have relative names.
static bool isUsersFile(StringRef File) {
  if (File.contains("stdlib") || File.contains("/packages/") ||
      File.contains("\\packages\\"))
    return false;
  return File.starts_with("/") || File.substr(1).starts_with(":\\") ||
         !File.ends_with(".jl");
}

/// Generated code has none.
static bool hasLine(const SourceFrame &Frame) {
  return Frame.Line != 0 && Frame.Line != ~0U;
}

/// The index of the innermost frame that the user wrote. Without directories,
/// that is one in the file of the kernel.
static size_t findUsersFrame(ArrayRef<SourceFrame> Frames) {
  const auto *It = find_if(Frames, [](const SourceFrame &Frame) {
    return isUsersFile(Frame.File) && hasLine(Frame);
  });
  if (It == Frames.end())
    It = find_if(Frames, [&](const SourceFrame &Frame) {
      return Frame.File == Frames.back().File;
    });
  return It - Frames.begin();
}

/// What the user has asked for, if the functions \p Inside, which their line
/// calls, or the instruction \p At shows that.
static std::optional<Finding> findIntent(ArrayRef<SourceFrame> Inside,
                                         const Instruction &At) {
  auto Calls = [&](std::initializer_list<StringRef> Names) {
    return any_of(Inside, [&](const SourceFrame &Frame) {
      return is_contained(Names, Frame.Function);
    });
  };
  StringRef Callee = getRuntimeCallee(At);
  StringRef Outermost = Inside.empty() ? StringRef() : Inside.back().Function;
  if (Calls({"print_to_string", "string", "_string_n"}) &&
      !Calls({"println", "repr"}) && Outermost != "print")
    return refuse("a string is built, which needs Julia's runtime",
                  "put it into an exception, or print its parts");
  if (Calls({"display", "print", "println", "printstyled", "repr", "show"}))
    return refuse("printing needs Julia's runtime",
                  "use @cuprintln or @cushow of CUDA.jl, @rocprintln of "
                  "AMDGPU.jl, or @print of KernelAbstractions.jl");
  if (Callee.starts_with("alloc_array") || Callee.contains("genericmemory") ||
      Callee == "new_array" ||
      Calls(
          {"Array", "GenericMemory", "_growend!", "similar", "vect", "zeros"}))
    return refuse(
        "an array is allocated" +
            (Outermost.empty() ? "" : ", by `" + Outermost + "`").str(),
        "use @view for a part of an array, and a tuple for a few values");
  return std::nullopt;
}

static StringRef getOwnersName(const GlobalValue &Owner) {
  // GPUCompiler mangles the name of a kernel.
  const auto *F = dyn_cast<Function>(&Owner);
  return F && F->getSubprogram() && F->getName().starts_with("_Z")
             ? F->getSubprogram()->getName()
             : getSourceName(Owner);
}

/// Leaves out what does not fit on a screen.
static void shorten(std::vector<Finding> &Findings) {
  // The summary, and what is said of the rest.
  size_t Lines = 2;
  size_t Count = 0;
  for (; Count != Findings.size(); ++Count) {
    const std::vector<SourceFrame> &Frames = Findings[Count].Frames;
    Lines += Frames.empty() ? 0 : 3 + 2 * Frames.size();
    if (Lines > MaxLines)
      break;
  }
  if (size_t Rest = Findings.size() - Count) {
    Findings.resize(Count);
    Findings.push_back({"and " + std::to_string(Rest) + " more"});
  }
}

std::vector<Finding> julia::explain(const DeviceModule &DM,
                                    ArrayRef<Refusal> Found) {
  CallPaths Paths(DM);
  std::vector<Finding> Causes;
  std::vector<Finding> Symptoms;
  StringSet<> Seen;
  // Of the symptoms on a line, dynamic dispatch has the best hint.
  auto ComesLater = [](const Refusal &R) {
    return R.IsSymptom && !isa<GenericCallInst>(R.At) && R.At->getDebugLoc();
  };
  SmallVector<Refusal, 0> Ordered;
  copy_if(Found, std::back_inserter(Ordered), std::not_fn(ComesLater));
  copy_if(Found, std::back_inserter(Ordered), ComesLater);
  for (const Refusal &R : Ordered) {
    Finding What = R.What;
    bool IsSymptom = R.IsSymptom;
    std::string Owner = getOwnersName(*R.Owner).str();
    std::vector<SourceFrame> Frames;
    if (R.At)
      Frames = Paths.getFrames(*R.At);

    std::string Key;
    if (Frames.empty()) {
      if (R.At && !isa<RefusalInst>(R.At))
        What.IR = printValue(*R.At);
      IsSymptom = false;
      Key = Owner + What.Message + What.IR;
    } else {
      size_t Own = findUsersFrame(Frames);
      ArrayRef<SourceFrame> Inside = ArrayRef(Frames).take_front(Own);
      if (std::optional<Finding> Intent = findIntent(Inside, *R.At)) {
        What = std::move(*Intent);
        IsSymptom = false;
      } else if (IsSymptom && !Inside.empty()) {
        What.Message += ", inside of `" + Inside.back().Function + "`";
      }
      Owner = Frames[Own].Function;
      Key = IsSymptom ? Frames[Own].str() : What.Message;
      What.Frames = ArrayRef(Frames).drop_front(Own).take_front(MaxFrames);
    }
    What.Message = escapeName("in " + Owner + ": " + What.Message);
    if (Seen.insert(Key).second)
      (IsSymptom ? Symptoms : Causes).push_back(std::move(What));
  }
  std::vector<Finding> &Findings = Causes.empty() ? Symptoms : Causes;
  shorten(Findings);
  return std::move(Findings);
}
