//===- Thread.cpp - Registers, frames and accesses of a thread ------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/raw_ostream.h"
#include <cstring>

using namespace ptx;
using llvm::StringRef;
using llvm::Twine;

static constexpr uint64_t MaxStack = 4 << 20;

Handler ptx::findHandler(const Instruction &I) {
  bool IsFloat = llvm::any_of(I.Types, std::mem_fn(&Type::isFloat));
  for (llvm::ArrayRef<Semantics> Table :
       {getMemoryInstructions(), getControlInstructions(),
        getMatrixInstructions(),
        IsFloat ? getFloatInstructions() : getIntegerInstructions()})
    for (const Semantics &Known : Table)
      if (Known.Name == I.Name &&
          llvm::all_of(I.Modifiers, [&](StringRef Modifier) {
            return llvm::is_contained(llvm::split(Known.Modifiers, ' '),
                                      Modifier);
          }))
        return Known.Execute;
  return nullptr;
}

Thread::Thread(Block &B, unsigned Index) : B(B), Index(Index) {
  push(*B.L.Kernel);
  llvm::copy(B.L.Parameters, Stack.begin());
}

void Thread::fail(Status Code, const Twine &Message) {
  if (B.D.Fault)
    return;
  B.D.Fault = Code;
  llvm::errs() << "simulator: " << B.L.Kernel->Name << ", block ("
               << B.Position[0] << ", " << B.Position[1] << ", "
               << B.Position[2] << "), thread " << Index << ": " << Message
               << "\n  line " << Current->Line << ": " << Current->Text << '\n';
}

const Operand &Thread::operand(unsigned N) {
  static const Operand Missing;
  if (N < Current->Operands.size())
    return Current->Operands[N];
  fail(IllegalInstruction, "an operand is missing");
  return Missing;
}

uint64_t Thread::readSpecial(StringRef Name) {
  auto [Base, Axis] = Name.split('.');
  const Shape &Size = B.L.Block;
  unsigned N = Axis == "y" ? 1 : Axis == "z" ? 2 : 0;
  Shape Position = {Index % Size[0], Index / Size[0] % Size[1],
                    Index / Size[0] / Size[1]};
  uint32_t Own = 1U << getLane();
  std::optional<uint64_t> Value =
      llvm::StringSwitch<std::optional<uint64_t>>(Base)
          .Case("%tid", Position[N])
          .Case("%ntid", Size[N])
          .Case("%ctaid", B.Position[N])
          .Case("%nctaid", B.L.Grid[N])
          .Case("%laneid", getLane())
          .Case("%warpid", Index / WarpSize)
          .Case("%smid", 0)
          .Case("%lanemask_eq", Own)
          .Case("%lanemask_lt", Own - 1)
          .Case("%lanemask_le", Own | (Own - 1))
          .Case("%lanemask_gt", ~(Own | (Own - 1)))
          .Case("%lanemask_ge", ~(Own - 1))
          .Case("%dynamic_smem_size", B.L.DynamicShared)
          .Case("%envreg1", B.D.Workspace >> 32)
          .Case("%envreg2", B.D.Workspace)
          .StartsWith("%clock", B.D.Clock)
          .Case("%globaltimer", B.D.Clock)
          .Default(std::nullopt);
  if (!Value)
    fail(IllegalInstruction, "unknown register " + Name);
  return Value.value_or(0);
}

uint64_t Thread::read(const Operand &Op) {
  switch (Op.Kind) {
  case Operand::Number:
    return Op.Offset;
  case Operand::Register:
    return (Registers[Frames.back().FirstRegister + Op.Index] ^ Op.IsNegated) +
           Op.Offset;
  case Operand::Frame:
    return LocalStart + Frames.back().Base + Op.Offset;
  case Operand::Special:
    return readSpecial(Op.Name);
  default:
    fail(IllegalInstruction, "cannot read the operand " + Op.Name);
    return 0;
  }
}

void Thread::write(const Operand &Op, uint64_t Value) {
  if (Op.Kind == Operand::Register && Op.Size <= 64) {
    size_t N = Frames.back().FirstRegister + Op.Index;
    Registers[N] = Value & llvm::maskTrailingOnes<uint64_t>(Op.Size);
    Products.erase(N);
  } else if (Op.Kind != Operand::Sink) {
    fail(IllegalInstruction, "cannot write the operand " + Op.Name);
  }
}

void Thread::setFactors(const Operand &Op, Factors Values) {
  if (Op.Kind == Operand::Register)
    Products[Frames.back().FirstRegister + Op.Index] = Values;
}

std::optional<Thread::Factors> Thread::getFactors(const Operand &Op) const {
  auto It = Products.find(Frames.back().FirstRegister + Op.Index);
  if (Op.Kind != Operand::Register || It == Products.end())
    return std::nullopt;
  return It->second;
}

char *Thread::findOnStack(uint64_t Offset, uint64_t Size) {
  for (const Frame &Live : llvm::reverse(Frames))
    if (Offset >= Live.Base)
      return Live.F->Variables.covers(Offset - Live.Base, Size) ? &Stack[Offset]
                                                                : nullptr;
  return nullptr;
}

char *Thread::access(Space In, uint64_t Address, uint64_t Size,
                     uint64_t Alignment) {
  uint64_t Given = Address;
  if (In == Space::Generic) {
    uint64_t Window = Address & -WindowSize;
    In = Window == SharedWindow  ? Space::Shared
         : Window == LocalWindow ? Space::Local
                                 : Space::Global;
    Address -= In == Space::Global ? 0 : Window;
  }
  auto Within = [&](std::vector<char> &Bytes, uint64_t Start) -> char * {
    return Size <= Bytes.size() && Address - Start <= Bytes.size() - Size
               ? &Bytes[Address - Start]
               : nullptr;
  };
  char *Bytes = nullptr;
  if (In == Space::Global || In == Space::Const)
    Bytes = B.D.Memory.find(Address, Size);
  else if (In != Space::Shared)
    Bytes = findOnStack(Address - LocalStart, Size);
  else if (B.L.M->Shared.covers(Address, Size))
    Bytes = Within(B.StaticShared, SharedStart + MaxDynamicShared);
  else
    Bytes = Within(B.DynamicShared, SharedStart);
  if (Bytes && Address % Alignment == 0)
    return Bytes;
  fail(Bytes ? MisalignedAddress : IllegalAddress,
       "an access of " + Twine(Size) + " bytes at 0x" +
           Twine::utohexstr(Given) +
           (Bytes ? " is misaligned" : " is out of bounds"));
  return nullptr;
}

std::string Thread::readString(uint64_t Address) {
  std::string Text;
  for (const char *Next = nullptr;
       (Next = access(Space::Generic, Address + Text.size(), 1, 1)) && *Next;)
    Text += *Next;
  return Text;
}

void Thread::push(const Function &F) {
  uint64_t Base = llvm::alignTo(Stack.size(), 128);
  Frames.push_back({&F, Current, 0, Base, Registers.size()});
  Stack.resize(Base + F.FrameSize, Garbage);
  Registers.resize(Registers.size() + F.NumRegisters, GarbageWord);
}

/// The results and the arguments of a call are lists on either side of the
/// callee.
static llvm::ArrayRef<Operand> getCallList(const Instruction &Call,
                                           bool Results) {
  bool HasResults = Call.Operands[0].Kind == Operand::List;
  size_t N = Results ? 0 : HasResults + 1;
  return N < Call.Operands.size() ? llvm::ArrayRef(Call.Operands[N].Items)
                                  : llvm::ArrayRef<Operand>();
}

void Thread::call(const Function &Callee) {
  llvm::ArrayRef<Operand> Arguments = getCallList(*Current, false);
  llvm::ArrayRef<Operand> Results = getCallList(*Current, true);
  auto Fits = [](const Operand &Given, const Operand &Taken) {
    return Given.Kind == Operand::Frame && Given.Size == Taken.Size;
  };
  if (!llvm::all_of_zip(Arguments, Callee.Parameters, Fits) ||
      !llvm::all_of_zip(Results, Callee.Results, Fits))
    return fail(IllegalInstruction, "the call does not fit " + Callee.Name);
  uint64_t Caller = Frames.back().Base;
  if (!Callee.IsDefined) {
    llvm::SmallVector<StringRef> Bytes;
    for (const Operand &Argument : Arguments)
      Bytes.emplace_back(&Stack[Caller + Argument.Offset], Argument.Size);
    uint64_t Value = callBuiltin(*this, Callee.Name, Bytes);
    for (const Operand &Result : Results)
      std::memcpy(&Stack[Caller + Result.Offset], &Value,
                  std::min<uint64_t>(Result.Size, sizeof(Value)));
    return;
  }
  if (Stack.size() + Frames.size() * 16 > MaxStack)
    return fail(IllegalAddress, "the stack overflows");
  push(Callee);
  for (auto [Given, Taken] : llvm::zip(Arguments, Callee.Parameters))
    std::memcpy(&Stack[Frames.back().Base + Taken.Offset],
                &Stack[Caller + Given.Offset], Given.Size);
}

void Thread::leave() {
  if (Frames.size() == 1) {
    State = Exited;
    return;
  }
  Frame Left = Frames.back();
  Frames.pop_back();
  for (auto [Taken, Given] :
       llvm::zip(getCallList(*Left.Call, true), Left.F->Results))
    std::memcpy(&Stack[Frames.back().Base + Taken.Offset],
                &Stack[Left.Base + Given.Offset], Given.Size);
  Stack.resize(Frames.back().Base + Frames.back().F->FrameSize);
  Registers.resize(Left.FirstRegister);
}

void Thread::joinWarp(uint32_t Lanes, Collective Action) {
  if (!(Lanes >> getLane() & 1))
    return fail(IllegalInstruction, "the thread is not in its own mask");
  State = InWarp;
  Mask = Lanes;
  Pending = Action;
}

void Thread::run() {
  // Another thread may have to run before this one can leave a loop.
  constexpr unsigned Turn = 2000;
  for (unsigned N = 0; N != Turn && State == Running && !B.D.Fault; ++N) {
    Frame &Top = Frames.back();
    if (Top.Next >= Top.F->Code.size()) {
      leave();
      continue;
    }
    Current = &Top.F->Code[Top.Next++];
    ++B.D.Clock;
    if (Current->Guard && !(read(*Current->Guard) & 1))
      continue;
    if (!Current->Execute)
      return fail(IllegalInstruction, "unknown instruction");
    Current->Execute(*this, *Current);
  }
}
