//===- JuliaInstallation.cpp - Asking a Julia about itself ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Starting Julia takes a second or two, so its answer is cached. An entry is
/// named after the executable and the question, and consists of a facts file
/// and a list of the libraries that were measured, each with its size and time.
/// It is used only while all of these are unchanged.
///
//===----------------------------------------------------------------------===//

#include "JuliaInstallation.h"
#include "Arguments.h"
#include "llvm-c/Transforms/Julia.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/ReplaceFile.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace llvm::jlopt;

/// Writes a facts file to ARGS[1], and the paths of the binaries that were
/// measured to ARGS[2].
static std::string getScript() {
  return std::string(LLVMJuliaGetFactsScript()) + R"julia(
write(ARGS[1], "{" * join(["\"$name\": $(repr(value))" for (name, value) in FACTS], ", ") * "}\n")
open(ARGS[2], "w") do io
    for library in Base.Libc.Libdl.dllist()
        startswith(basename(library), "libjulia") && println(io, library)
    end
end)julia";
}

static constexpr unsigned SecondsToAnswer = 300;

Error ScratchFile::create() {
  if (std::error_code EC = sys::fs::createTemporaryFile("jlopt", "tmp", Path)) {
    Path.clear();
    return createStringError("cannot create a temporary file: " + EC.message());
  }
  sys::RemoveFileOnSignal(Path);
  return Error::success();
}

ScratchFile::~ScratchFile() {
  if (!Path.empty() && !sys::fs::remove(Path))
    sys::DontRemoveFileOnSignal(Path);
}

/// The content of \p Path, or nothing if it cannot be read.
static std::string readText(const Twine &Path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> Buffer = MemoryBuffer::getFile(Path);
  return Buffer ? (*Buffer)->getBuffer().str() : "";
}

/// A line that changes when the file \p Path does: "size time path".
static std::string getStamp(StringRef Path) {
  sys::fs::file_status Status;
  if (sys::fs::status(Path, Status))
    return "";
  auto Time = Status.getLastModificationTime().time_since_epoch().count();
  return (Twine(Status.getSize()) + " " + Twine(Time) + " " + Path + "\n")
      .str();
}

static Expected<std::string> findExecutable(StringRef Program) {
  ErrorOr<std::string> Found = sys::findProgramByName(Program);
  if ((!Found || sys::fs::is_directory(*Found)) &&
      sys::fs::is_directory(Program))
    Found = sys::findProgramByName("julia", {(Program + "/bin").str()});
  if (!Found || !sys::fs::can_execute(*Found))
    return createStringError("cannot find the Julia executable '" + Program +
                             "'");
  return *Found;
}

/// The path of the cache's entry without its extension, or an empty string.
static std::string getCacheEntry(StringRef Executable) {
  SmallString<128> Real;
  if (sys::fs::real_path(Executable, Real))
    return "";
  // Which Julia juliaup starts depends on its settings and on the directory.
  if (sys::findProgramByName("juliaup", {sys::path::parent_path(Real)}))
    return "";

  SmallString<128> Entry(getVariable("JULIA_PASSES_CACHE"));
  if (Entry.empty()) {
    if (!sys::path::cache_directory(Entry))
      return "";
    sys::path::append(Entry, "julia-passes");
  }
  std::string Key = getStamp(Real) + getScript();
  sys::path::append(Entry, "facts", utohexstr(xxh3_64bits(Key)));
  return std::string(Entry);
}

bool JuliaInstallation::readCache(StringRef Entry) {
  std::string Stamps = readText(Entry + ".stamps");
  std::string Current;
  for (StringRef Line : split(Stamps, '\n'))
    Current += getStamp(Line.split(' ').second.split(' ').second);
  if (Stamps.empty() || Stamps != Current)
    return false;
  FactsPath = (Entry + ".json").str();
  return !errorToBool(julia::FactsFile::read(FactsPath).moveInto(Facts));
}

static Error writeCache(StringRef Entry, StringRef JSON, StringRef Libraries) {
  if (std::error_code EC =
          sys::fs::create_directories(sys::path::parent_path(Entry)))
    return errorCodeToError(EC);
  std::string Stamps;
  for (StringRef Library : split(Libraries, '\n'))
    Stamps += getStamp(Library);
  // The stamps vouch for the facts, so they come second.
  if (Error E = replaceFile((Entry + ".json").str(), JSON))
    return E;
  return replaceFile((Entry + ".stamps").str(), Stamps);
}

Error JuliaInstallation::measure(StringRef Executable, StringRef Entry) {
  ScratchFile Libraries, Log;
  for (ScratchFile *File : {&Answer, &Libraries, &Log})
    if (Error E = File->create())
      return E;

  // An empty path is the null device. Standard input may be our module.
  std::optional<StringRef> Redirects[] = {"", Log.getPath(), Log.getPath()};
  std::string Failure;
  int Status = sys::ExecuteAndWait(
      Executable,
      {Executable, "--startup-file=no", "--history-file=no", "-e", getScript(),
       Answer.getPath(), Libraries.getPath()},
      /*Env=*/std::nullopt, Redirects, SecondsToAnswer,
      /*MemoryLimit=*/0, &Failure);
  auto Refuse = [&](const Twine &Reason) {
    std::string Output = readText(Log.getPath());
    return createStringError(
        "cannot ask '" + Executable + "' for its runtime facts: " + Reason +
        (Output.empty() ? "" : "\n") + StringRef(Output).rtrim());
  };
  if (Status < 0)
    return Refuse(Failure);
  if (Status > 0)
    return Refuse("it exited with status " + Twine(Status));
  std::string JSON = readText(Answer.getPath());
  if (JSON.empty())
    return Refuse("it gave no answer");
  if (Error E = julia::FactsFile::parse(JSON).moveInto(Facts))
    return Refuse(toString(std::move(E)));

  // Without a cache the next run only takes longer.
  bool IsCached =
      !Entry.empty() &&
      !errorToBool(writeCache(Entry, JSON, readText(Libraries.getPath())));
  FactsPath = IsCached ? (Entry + ".json").str() : Answer.getPath().str();
  return Error::success();
}

Expected<std::unique_ptr<JuliaInstallation>>
JuliaInstallation::ask(StringRef Program) {
  Expected<std::string> Executable = findExecutable(Program);
  if (!Executable)
    return Executable.takeError();
  auto Julia = std::make_unique<JuliaInstallation>();
  std::string Entry = getCacheEntry(*Executable);
  if (Entry.empty() || !Julia->readCache(Entry))
    if (Error E = Julia->measure(*Executable, Entry))
      return std::move(E);
  return std::move(Julia);
}
