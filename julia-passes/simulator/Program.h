//===- Program.h - A parsed PTX module --------------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The simulator stands in for the CUDA driver in the tests, and executes the
/// PTX that the compiler emits. It is stricter than a GPU, and has no notion of
/// time.
///
//===----------------------------------------------------------------------===//

#ifndef JULIA_PASSES_SIMULATOR_PROGRAM_H
#define JULIA_PASSES_SIMULATOR_PROGRAM_H

#include "Memory.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include <deque>

namespace ptx {

struct Function;
struct Instruction;
class Thread;

struct Type {
  /// 'b', 'u', 's', 'f', 'p' for a predicate, or 'h' for bfloat16.
  char Kind = 0;
  unsigned Bits = 0;
  /// 2 for a packed type, such as f16x2.
  unsigned Lanes = 1;

  static std::optional<Type> parse(llvm::StringRef Name);
  bool isFloat() const { return Kind == 'f' || Kind == 'h'; }
  bool isSigned() const { return Kind == 's'; }
  unsigned getBytes() const { return Bits * Lanes / 8; }
  /// The low bits of \p Value, extended as the type says.
  uint64_t extend(uint64_t Value) const;
};

struct Operand {
  enum KindType : uint8_t {
    /// Offset alone. The address of a global or shared variable is one too.
    Number,
    Register,
    /// Offset from the frame, for a parameter or a local variable.
    Frame,
    /// Name is one such as %tid.x.
    Special,
    /// Name is that of a label or a function.
    Symbol,
    /// Items, from braces, parentheses or `a|b`.
    List,
    /// `_`.
    Sink
  } Kind = Number;
  bool IsNegated = false;
  unsigned Index = 0;
  /// Of a register, in bits, or of a variable, in bytes.
  uint64_t Size = 0;
  uint64_t Offset = 0;
  /// Where the variable is, if this names one.
  Space In = Space::Generic;
  llvm::StringRef Name;
  std::vector<Operand> Items;
};

using Handler = void (*)(Thread &, const Instruction &);

struct Instruction {
  llvm::StringRef Text;
  unsigned Line = 0;
  std::optional<Operand> Guard;
  llvm::StringRef Name;
  /// The parts of the opcode, apart from the name and the types.
  llvm::SmallVector<llvm::StringRef, 2> Modifiers;
  llvm::SmallVector<Type, 2> Types;
  std::vector<Operand> Operands;
  /// Null if the simulator does not know the instruction.
  Handler Execute = nullptr;

  bool has(llvm::StringRef Modifier) const {
    return llvm::is_contained(Modifiers, Modifier);
  }
};

struct Function {
  llvm::StringRef Name;
  bool IsKernel = false;
  bool IsDefined = false;
  /// These are in the frame.
  std::vector<Operand> Results, Parameters;
  /// Those, the local variables, and the parameters of its calls.
  Regions Variables;
  uint64_t FrameSize = 0;
  unsigned NumRegisters = 0;
  /// From .maxntid or .reqntid.
  uint64_t MaxThreads = 1024;
  std::vector<Instruction> Code;
};

class Module {
public:
  /// The global variables are allocated in \p Device.
  static llvm::Expected<std::unique_ptr<Module>> parse(llvm::StringRef Text,
                                                       GlobalMemory &Device);

  std::string Text;
  /// The address of an entry is what a pointer to the function holds.
  llvm::StringMap<Function> Functions;
  llvm::StringMap<Operand> Variables;
  /// The static variables in shared memory. The dynamic part is at its start.
  Regions Shared;
  uint64_t SharedEnd = SharedStart + MaxDynamicShared;
};

/// What executes \p I, or null if its name or a modifier is not known.
Handler findHandler(const Instruction &I);

} // namespace ptx

#endif // JULIA_PASSES_SIMULATOR_PROGRAM_H
