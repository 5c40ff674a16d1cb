//===- RuntimeIR.h - Code that talks to Julia's runtime ---------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Emits the sequences by which compiled code reaches the runtime's data. The
/// GC stack is a field of the current task, the task points to the state of its
/// thread, and that holds the safepoint page and the GC state.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_RUNTIMEIR_H
#define LLVM_TRANSFORMS_JULIA_RUNTIMEIR_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/RuntimeFacts.h"

namespace llvm {
class Argument;
class IRBuilderBase;
class IntegerType;
class LoadInst;
class Value;

namespace julia {

/// Whether a collection may run while a thread does.
enum class GCState : uint8_t { Unsafe = 0, Safe = 2 };

/// The first parameter of \p F that has the attribute "gcstack", if any.
Argument *getGCStackParameter(Function &F);

/// The first call of a getter in the entry block of \p F, or else its
/// "gcstack" parameter if this Julia has those. Null if there is neither.
Value *findGCStack(Function &F, const Dialect &D);

/// Makes \p GCStack, a result of findGCStack, available to all of its function
/// if it is not yet at \p User. Returns false if it cannot be, because the
/// thread may not be Julia's before the getter.
bool makeGCStackAvailable(Value &GCStack, const Instruction &User);

/// Emits code into one function. Call require() with the facts that the code
/// needs before changing anything, so that an error leaves the function as it
/// was.
class RuntimeEmitter {
public:
  /// \p Given holds the facts from the pass's options.
  RuntimeEmitter(Function &F, const Dialect &D, const RuntimeFacts &Given);

  /// Looks up \p Needed, reports those that are unknown, and returns whether
  /// all are known.
  bool require(ArrayRef<Fact> Needed);

  /// The value of a fact, looked up now unless it was required. One that is
  /// unknown is reported, and reads as zero so that the IR still verifies.
  const FactValue &getFact(Fact Id);
  int64_t getNumber(Fact Id) { return getFact(Id).Number; }

  /// Whether any fact that was looked up so far is unknown.
  bool lacksFact() const;

  /// The integer as wide as a pointer, and a pointer's alignment.
  IntegerType *getWordType() const { return Word; }
  Align getWordAlign() const { return WordAlign; }

  /// The task that \p GCStack is a field of. Needs task-gcstack.
  Value *emitTask(IRBuilderBase &B, Value *GCStack);

  /// The state of the thread that runs \p Task. Needs task-ptls.
  Value *emitThreadState(IRBuilderBase &B, Value *Task);

  /// The address of the GC state in \p ThreadState, and the alignment that it
  /// is known to have. Both need tls-gc-state.
  Value *emitGCStateAddress(IRBuilderBase &B, Value *ThreadState);
  Align getGCStateAlign();

  static Value *emitGCStateLoad(IRBuilderBase &B, Value *Address, Align A,
                                const Twine &Name = "");
  static void emitGCStateStore(IRBuilderBase &B, Value *Address, Align A,
                               Value *State);
  static void emitGCStateStore(IRBuilderBase &B, Value *Address, Align A,
                               GCState State);

  enum class PollForm : uint8_t {
    Intrinsic, ///< A call of julia.safepoint.
    Lowered,   ///< What jl-final-lower-gc makes of that call.
  };

  /// Stops for a pending collection. Returns the load of the safepoint page,
  /// which has \p Tag. Needs tls-safepoint.
  LoadInst *emitPoll(IRBuilderBase &B, Value *ThreadState, PollForm Form,
                     std::optional<AccessTag> Tag);

  /// Reads the safepoint page \p Page, which faults to start a collection.
  void emitPageRead(IRBuilderBase &B, Value *Page) const;

  /// Orders memory accesses against a signal handler of the same thread.
  static void emitSignalFence(IRBuilderBase &B);

private:
  Value *emitField(IRBuilderBase &B, Value *Base, int64_t Offset,
                   const Twine &Name) const;

  Function &F;
  const Dialect &D;
  const RuntimeFacts &Given;
  /// Nothing for a fact that was reported as unknown.
  std::map<Fact, std::optional<FactValue>> LookedUp;
  IntegerType *Word;
  Align WordAlign;
};

/// Attaches \p Tag to \p Access. A load of a constant also becomes invariant.
void setAccessTag(Instruction &Access, AccessTag Tag);

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_RUNTIMEIR_H
