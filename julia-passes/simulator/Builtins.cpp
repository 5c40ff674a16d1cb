//===- Builtins.cpp - The functions that a kernel gets from the driver ----===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"
#include <cstdio>
#include <cstring>

using namespace ptx;
using llvm::StringRef;

template <typename ValueT> static ValueT as(StringRef Bytes) {
  ValueT Value = {};
  std::memcpy(&Value, Bytes.data(), std::min(sizeof(Value), Bytes.size()));
  return Value;
}

/// The arguments lie at \p Next, each aligned to its size.
static uint64_t print(Thread &T, StringRef Format, uint64_t Next) {
  uint64_t Count = 0;
  auto Take = [&](uint64_t Size) {
    Next = llvm::alignTo(Next, Size) + Size;
    const char *Bytes = T.access(Space::Generic, Next - Size, Size, Size);
    ++Count;
    return Bytes ? as<uint64_t>({Bytes, Size}) : 0;
  };
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  while (!Format.empty()) {
    size_t Start = Format.find('%');
    OS << Format.take_front(Start);
    Format = Format.substr(Start);
    size_t End = Format.find_first_of("%cdiouxXpeEfFgGaAs", 1);
    if (End == StringRef::npos)
      break;
    std::string Field = Format.take_front(End + 1).str();
    Format = Format.substr(End + 1);
    if (Field.back() == '%')
      OS << '%';
    else if (Field.back() == 's')
      OS << llvm::format(Field.c_str(), T.readString(Take(8)).c_str());
    else if (StringRef("eEfFgGaA").contains(Field.back()))
      OS << llvm::format(Field.c_str(), llvm::bit_cast<double>(Take(8)));
    else if (Field.find_first_of("lzp") != std::string::npos)
      OS << llvm::format(Field.c_str(), Take(8));
    else
      OS << llvm::format(Field.c_str(), uint32_t(Take(4)));
  }
  std::fwrite(Text.data(), 1, Text.size(), stdout);
  std::fflush(stdout);
  return Count;
}

static uint64_t allocate(Device &D, uint64_t Size) {
  uint64_t Address =
      Size <= D.HeapLimit - D.HeapUsed ? D.Memory.allocate(Size) : 0;
  if (Address)
    D.HeapUsed += D.Heap[Address] = Size;
  return Address;
}

static void release(Thread &T, uint64_t Address) {
  Device &D = T.B.D;
  auto It = D.Heap.find(Address);
  if (It == D.Heap.end())
    return T.fail(IllegalAddress, "malloc has not given out this address");
  D.HeapUsed -= It->second;
  D.Heap.erase(It);
  D.Memory.release(Address);
}

static uint64_t getParametersSize(const Function &F) {
  return F.Parameters.empty()
             ? 0
             : F.Parameters.back().Offset + F.Parameters.back().Size;
}

static uint64_t prepareChild(Thread &T, llvm::ArrayRef<StringRef> Arguments) {
  const Module *M = T.B.L.M;
  for (const auto &Entry : M->Functions) {
    const Function &F = Entry.second;
    if (reinterpret_cast<uint64_t>(&F) != as<uint64_t>(Arguments[0]) ||
        !F.IsKernel)
      continue;
    uint64_t Buffer = T.B.D.Memory.allocate(getParametersSize(F));
    T.B.D.Prepared[Buffer] = {M,
                              &F,
                              as<Shape>(Arguments[1]),
                              as<Shape>(Arguments[2]),
                              as<uint32_t>(Arguments[3]),
                              {}};
    return Buffer;
  }
  T.fail(IllegalAddress, "there is no kernel at that address");
  return 0;
}

/// The child runs once its parent has ended.
static Status launchChild(Device &D, uint64_t Buffer) {
  auto Child = D.Prepared.extract(Buffer);
  if (!Child)
    return InvalidValue;
  uint64_t Size = getParametersSize(*Child.mapped().Kernel);
  const char *Bytes = D.Memory.find(Buffer, Size);
  Child.mapped().Parameters.assign(Bytes, Bytes + Size);
  D.Queue.push_back(std::move(Child.mapped()));
  D.Memory.release(Buffer);
  return Success;
}

uint64_t ptx::callBuiltin(Thread &T, StringRef Name,
                          llvm::ArrayRef<StringRef> Arguments) {
  auto Word = [&](size_t N) { return as<uint64_t>(Arguments[N]); };
  auto Is = [&](StringRef Wanted, size_t Count) {
    return Name == Wanted && Arguments.size() == Count;
  };
  if (!Name.consume_front("__cudaCDP2"))
    Name.consume_front("cuda");
  if (Is("vprintf", 2))
    return print(T, T.readString(Word(0)), Word(1));
  if (Is("malloc", 1))
    return allocate(T.B.D, Word(0));
  if (Is("GetParameterBufferV2", 4))
    return prepareChild(T, Arguments);
  if (Is("LaunchDeviceV2", 2))
    return launchChild(T.B.D, Word(0));
  // Children run in the order of their launches, whatever the stream.
  if (Is("StreamCreateWithFlags", 2) || Is("StreamDestroy", 1))
    return Success;
  if (Is("__assertfail", 5))
    T.fail(AssertionFailed, T.readString(Word(1)) + ":" + llvm::Twine(Word(2)) +
                                ": " + T.readString(Word(3)) + ": Assertion `" +
                                T.readString(Word(0)) + "` failed.");
  else if (!Is("free", 1))
    T.fail(IllegalInstruction, "unknown function " + Name);
  else if (Word(0))
    release(T, Word(0));
  return 0;
}
