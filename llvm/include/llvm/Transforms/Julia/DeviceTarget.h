//===- DeviceTarget.h - What Julia code needs of a GPU ----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The device passes say what Julia's IR means on a GPU, and ask a DeviceTarget
/// for everything else. Each back end implements one, and registers it.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_DEVICETARGET_H
#define LLVM_TRANSFORMS_JULIA_DEVICETARGET_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Julia/Diagnostic.h"

namespace llvm {
class TargetMachine;
class TargetPassConfig;

namespace julia {
struct CodeGenModule;

using GlobalRefusals = std::vector<std::pair<const GlobalValue *, Finding>>;

inline Finding refuse(const Twine &Message, const Twine &Hint) {
  return {Message.str(), "", {}, Hint.str()};
}

struct DeviceAddrSpaces {
  /// Until jl-device-addrspaces, 0 is generic too, as it is in Julia.
  unsigned Generic;
  unsigned Global;
  unsigned Shared;
  unsigned Constant;
  /// Memory that only one thread can see. Where that is the target's space 0,
  /// this is a stand-in, which jl-device-addrspaces replaces.
  unsigned Private;
};

/// How a kernel takes a value as bytes.
struct BytesParameter {
  /// byval or byref.
  Attribute::AttrKind Kind;
  unsigned AddrSpace;
};

/// The instruction that ends a thread.
struct ThreadExit {
  Intrinsic::ID ID;
  /// Whether the other threads of its wave end with it.
  bool EndsWave;
};

/// Gives the variable that holds a text in an address space.
using StringMaker = function_ref<GlobalVariable *(StringRef, unsigned)>;

/// What was thrown and where, as generic pointers to C strings and an i32.
struct FailureReport {
  Value *Message;
  Value *Function;
  Value *File;
  Value *Line;
};

class DeviceTarget {
public:
  using Factory = std::unique_ptr<DeviceTarget> (*)(const TargetMachine &TM);

  /// Has \p Make describe the target machines of \p Arch.
  static void registerTarget(Triple::ArchType Arch, Factory Make);
  static SmallVector<Triple::ArchType> getRegistered();
  /// Null if nothing is registered for \p TM.
  static std::unique_ptr<DeviceTarget> create(const TargetMachine &TM);

  virtual ~DeviceTarget();

  const TargetMachine &TM;
  /// For messages.
  const StringRef Name;
  const DeviceAddrSpaces Spaces;

  /// Fails if the chosen processor cannot run Julia code at all.
  virtual Error checkProcessor() const { return Error::success(); }

  /// \name Kernels
  /// @{
  virtual CallingConv::ID getKernelConvention() const = 0;
  virtual BytesParameter getBytesParameter() const = 0;
  /// The type that the attribute of such a parameter has.
  virtual Type *getBytesType(LLVMContext &Ctx, uint64_t Size,
                             Align Alignment) const;
  /// The type in which a kernel takes a \p Ty, or null if it takes its bytes.
  virtual Type *getParameterType(Type *Ty) const;
  /// Says that \p Kernel runs in blocks of at most \p MaxThreads, unless it has
  /// a bound already.
  virtual void boundThreads(Function & /*Kernel*/,
                            unsigned /*MaxThreads*/) const {}
  /// @}

  /// \name Throws
  /// @{
  /// Without one, there is no trap either, and a thread can only return.
  virtual std::optional<ThreadExit> getThreadExit() const = 0;
  /// Whether a barrier may wait in vain for a thread that ends at \p Throw.
  virtual bool leavesOthersWaiting(Instruction & /*Throw*/) const {
    return false;
  }
  /// Shows \p Message, if the driver can, and lets the kernel go on.
  virtual void print(IRBuilderBase &, StringRef /*Message*/,
                     StringMaker) const {}
  /// Whether the driver can show a failure whose texts are chosen at run time.
  virtual bool canReportFailure() const { return false; }
  /// Does so, just before a trap.
  virtual void reportFailure(IRBuilderBase &, const FailureReport &) const {}
  virtual bool canPrintValues() const { return false; }
  /// Shows C's \p Format with the 64-bit words at \p Values.
  virtual void printValues(IRBuilderBase &, Value * /*Format*/,
                           Value * /*Values*/) const {}
  /// @}

  /// \name Arithmetic and libraries
  /// @{
  virtual bool hasHalfArithmetic() const { return true; }
  virtual bool hasBFloatArithmetic() const { return false; }
  /// Whether the back end has code for \p I, which is C's function \p Name.
  virtual bool selectsMath(StringRef /*Name*/, const Instruction &) const {
    return false;
  }
  /// The vendor's math library, if there is one.
  virtual StringRef getMathLibrary() const { return ""; }
  /// Its name for a C function of float or double.
  virtual std::string getMathFunction(StringRef Name, bool IsDouble) const {
    return (Name + (IsDouble ? "" : "f")).str();
  }
  /// Whether only the vendor's bitcode can define the function \p Name.
  virtual bool isLibraryFunction(StringRef /*Name*/) const { return false; }
  /// Answers what \p M and its libraries ask about the GPU. \p User is a
  /// function that is not a library's, or null if linking is not over.
  virtual Error configureLibraries(Module &, const Function * /*User*/) const {
    return Error::success();
  }
  /// A faster form of \p I that its fast-math flags allow, or null.
  virtual Value *approximate(Instruction &) const { return nullptr; }
  /// @}

  /// \name Atomics
  /// @{
  /// The scope of all threads of one GPU.
  virtual StringRef getDeviceScope() const = 0;
  virtual bool hasSyncScope(StringRef Scope) const {
    return Scope == getDeviceScope();
  }
  /// Whether the back end honors the ordering of a fence or atomic access.
  virtual bool selectsOrdering(const Instruction &) const { return true; }
  /// Emits what stands in for a fence that is not selected.
  virtual void createFence(IRBuilderBase &, StringRef /*Scope*/) const {}
  /// @}

  /// \name Checks
  /// @{
  /// Why the back end cannot take \p I. This refuses what no GPU can run.
  virtual std::optional<Finding> check(const Instruction &I) const;
  /// The variables and functions that it cannot emit.
  virtual GlobalRefusals checkGlobals(const Module &M) const;
  /// Whether \p AS exists besides those of Spaces.
  virtual bool hasOtherAddrSpace(unsigned /*AS*/) const { return false; }
  /// Whether the back end lacks an intrinsic of LLVM that other GPUs have.
  virtual bool lacksIntrinsic(StringRef /*Name*/) const { return false; }
  virtual bool isCallable(CallingConv::ID Convention) const;
  /// @}

  /// \name The target's own steps, in their order
  /// @{
  /// Drops what the back end has cached about \p M, which is about to change or
  /// has changed.
  virtual void forget(const Module &) const {}
  /// Says what the optimizers have to know about the function \p F.
  virtual void annotate(Function &) const {}
  /// The passes to run before optimization, and again after linking.
  virtual SmallVector<StringRef> getEarlyPasses() const { return {}; }
  /// Rewrites a lowered module into what the back end can take. It may be given
  /// the module again, after other passes.
  virtual void prepare(Module &) const {}
  /// Keeps the debug info of \p M from slowing its code.
  virtual void reduceDebugInfo(Module &) const {}
  /// The characters of a symbol, besides letters and digits.
  virtual StringRef getSymbolPunctuation() const { return "_"; }
  virtual bool isReservedSymbol(StringRef /*Name*/) const { return false; }
  /// The passes that end the pipeline.
  virtual SmallVector<StringRef> getLatePasses() const { return {}; }
  /// A feature that the lowered module \p M needs, and that the target machine
  /// lacks only because none was chosen. Empty if there is none.
  virtual StringRef getMissingFeature(const Module &) const { return ""; }
  /// Works around the faults of the back end, just before it runs.
  virtual void guard(CodeGenModule &) const {}
  /// The name of an optional pass of the code generator that would take too
  /// long on \p M. Empty if there is none.
  virtual StringRef getPassToSkip(const Module &) const { return ""; }
  /// Adds the guards that work on machine code.
  virtual void addMachineGuards(TargetPassConfig &) const {}
  /// @}

protected:
  DeviceTarget(const TargetMachine &TM, StringRef Name, DeviceAddrSpaces Spaces)
      : TM(TM), Name(Name), Spaces(Spaces) {}
};

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_DEVICETARGET_H
