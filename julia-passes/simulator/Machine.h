//===- Machine.h - Threads, blocks and launches -----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef JULIA_PASSES_SIMULATOR_MACHINE_H
#define JULIA_PASSES_SIMULATOR_MACHINE_H

#include "Program.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/MathExtras.h"
#include <array>

namespace ptx {

inline constexpr unsigned WarpSize = 32;

/// Values of the driver's CUresult.
enum Status : uint16_t {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  InvalidPTX = 218,
  NotFound = 500,
  IllegalAddress = 700,
  LaunchTimeout = 702,
  AssertionFailed = 710,
  IllegalInstruction = 715,
  MisalignedAddress = 716,
  InvalidAddressSpace = 717,
  LaunchFailed = 719,
};

using Shape = std::array<uint32_t, 3>;

inline uint64_t getVolume(Shape S) { return uint64_t(S[0]) * S[1] * S[2]; }

struct Launch {
  const Module *M;
  const Function *Kernel;
  Shape Grid, Block;
  uint64_t DynamicShared;
  /// The start of the kernel's frame.
  std::vector<char> Parameters;
};

/// What outlives a launch.
struct Device {
  GlobalMemory Memory;
  /// The first fault, which stays as it does in a CUDA context.
  Status Fault = Success;
  /// What the threads' malloc has given out, and may give out.
  Regions Heap;
  uint64_t HeapUsed = 0, HeapLimit = 8 << 20;
  /// Child kernels, by the buffer for their parameters, and those launched.
  std::map<uint64_t, Launch> Prepared;
  std::deque<Launch> Queue;
  /// For a barrier across the grid.
  uint64_t Workspace = 0;
  uint64_t Clock = 0;

  /// Runs the queue.
  void run();
};

struct Block {
  Device &D;
  const Launch &L;
  Shape Position;
  std::vector<char> DynamicShared, StaticShared;
  std::deque<Thread> Threads;
};

/// The threads that execute an instruction together, by lane. May have gaps.
using Warp = std::array<Thread *, WarpSize>;
using Collective = void (*)(const Warp &);

class Thread {
public:
  Thread(Block &B, unsigned Index);

  enum StateType : uint8_t { Running, AtBarrier, InWarp, Converging, Exited };

  uint64_t read(const Operand &Op);
  void write(const Operand &Op, uint64_t Value);
  /// Operand \p N of the current instruction. There is a fault if it has none.
  const Operand &operand(unsigned N);
  uint64_t read(unsigned N, Type Ty) { return Ty.extend(read(operand(N))); }
  void write(uint64_t Value, Type Ty) { write(operand(0), Ty.extend(Value)); }

  /// Of a product that an addition may take unrounded, until \p Op is written.
  using Factors = std::pair<uint64_t, uint64_t>;
  void setFactors(const Operand &Op, Factors Values);
  std::optional<Factors> getFactors(const Operand &Op) const;

  /// The bytes at \p Address, or null after a fault.
  char *access(Space In, uint64_t Address, uint64_t Size, uint64_t Alignment);
  std::string readString(uint64_t Address);

  void call(const Function &Callee);
  void leave();
  void jump(uint64_t Target) { Frames.back().Next = Target; }
  /// Has \p Action called once the lanes in \p Lanes have all come to it.
  void joinWarp(uint32_t Lanes, Collective Action);
  void fail(Status Code, const llvm::Twine &Message);
  /// Executes until the thread has to wait, or has had its turn.
  void run();

  unsigned getLane() const { return Index % WarpSize; }

  Block &B;
  /// Within the block.
  unsigned Index;
  StateType State = Running;
  const Instruction *Current = nullptr;
  uint32_t Mask = 0;
  Collective Pending = nullptr;
  bool Carry = false;

private:
  struct Frame {
    const Function *F;
    const Instruction *Call;
    size_t Next;
    uint64_t Base;
    size_t FirstRegister;
  };

  void push(const Function &F);
  /// Null unless all the bytes are in one variable of a frame.
  char *findOnStack(uint64_t Offset, uint64_t Size);
  uint64_t readSpecial(llvm::StringRef Name);

  std::vector<Frame> Frames;
  std::vector<uint64_t> Registers;
  llvm::DenseMap<size_t, Factors> Products;
  std::vector<char> Stack;
};

/// An instruction, and the modifiers that it may have, with spaces between.
struct Semantics {
  llvm::StringLiteral Name;
  llvm::StringLiteral Modifiers;
  Handler Execute;
};

llvm::ArrayRef<Semantics> getIntegerInstructions();
llvm::ArrayRef<Semantics> getFloatInstructions();
llvm::ArrayRef<Semantics> getMemoryInstructions();
llvm::ArrayRef<Semantics> getControlInstructions();
llvm::ArrayRef<Semantics> getMatrixInstructions();

/// The space that the opcode of \p I names.
Space getSpace(const Instruction &I);

/// Writes the result of a setp or set, whose comparison gave \p Result.
void writeComparison(Thread &T, const Instruction &I, bool Result);

uint64_t addFloats(uint64_t A, uint64_t B, Type Ty, bool FlushesToZero);
double toDouble(uint64_t Bits, Type Ty);
uint64_t fromDouble(double Value, Type Ty);

/// Executes a function that the driver provides. Returns its result.
uint64_t callBuiltin(Thread &T, llvm::StringRef Name,
                     llvm::ArrayRef<llvm::StringRef> Arguments);

} // namespace ptx

#endif // JULIA_PASSES_SIMULATOR_MACHINE_H
