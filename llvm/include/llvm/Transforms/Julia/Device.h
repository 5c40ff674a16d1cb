//===- Device.h - Lowering for GPUs -----------------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The parts of the device pipeline. A GPU has no Julia runtime: no task, no
/// collector and no unwinder. These passes replace what can be replaced, and
/// report the rest. They are declared in the order in which they first run.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_DEVICE_H
#define LLVM_TRANSFORMS_JULIA_DEVICE_H

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Transforms/Julia/PassOptions.h"
#include <vector>

namespace llvm {
class AAManager;
class TargetMachine;
class Triple;

namespace julia {

/// Which modules the device pipeline takes.
enum class DeviceSelection : uint8_t { Detect, Marked, Off };

/// Bitcode, or IR as text, to link what a module needs from.
struct DeviceLibrary {
  /// Empty for one that is only in memory, which has no textual form.
  std::string Path;
  /// Null-terminated. Whoever builds the pipeline reads it.
  std::shared_ptr<const MemoryBuffer> Contents = nullptr;
};

struct DeviceOptions {
  static constexpr uint64_t DefaultHeapSize = 8 << 20;

  PassOptions Common;
  unsigned Level = 2;
  DeviceSelection Selection = DeviceSelection::Detect;
  /// The bytes of the arena that objects are allocated in.
  uint64_t HeapSize = DefaultHeapSize;
  /// The bytes of a kernel state that the kernels take even if nothing in the
  /// module reads it, or 0.
  uint64_t KernelState = 0;
  /// Further kernels. An empty name only keeps one from being inferred.
  std::vector<std::string> Kernels;
  std::vector<DeviceLibrary> Libraries;
  /// Leave functions without a body to the linker.
  bool PreLink = false;
  /// Keep all debug info, even if the assembler then stops optimizing.
  bool FullDebugInfo = false;
  /// Warn of what is allocated on the heap.
  bool WarnOfHeap = false;

  /// Changes what the items of \p Text name.
  Error parse(StringRef PassName, StringRef Text);
  SmallVector<std::string> getItems() const;
};

/// Whether \p T is a GPU whose target machine runs the device pipeline.
bool isDeviceTriple(const Triple &T);

/// Whether the device pipeline takes \p M.
bool needsDeviceLowering(const Module &M, const DeviceOptions &Opts);

/// A module on its way to a device; private to the passes.
struct DeviceModule;

/// Calls \p Action if the target machine and the version are valid. Otherwise
/// reports an error, and leaves nothing for a back end to trip over. Unless
/// \p Assumes, the dialect has all the versions that DeviceBeginPass left open.
void withDeviceModule(Module &M, const DeviceOptions &Opts,
                      const TargetMachine *TM,
                      function_ref<void(DeviceModule &)> Action,
                      bool Assumes = true);

template <typename DerivedT> class DevicePass : public PassInfoMixin<DerivedT> {
public:
  DevicePass(DeviceOptions Opts, const TargetMachine *TM)
      : Opts(std::move(Opts)), TM(TM) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    withDeviceModule(M, Opts, TM, DerivedT::lower, DerivedT::AssumesVersion);
    return PreservedAnalyses::none();
  }

  void printPipeline(raw_ostream &OS,
                     function_ref<StringRef(StringRef)> MapClassName) {
    PassInfoMixin<DerivedT>::printPipeline(OS, MapClassName);
    printOptions(OS, Opts.getItems());
  }

  static bool isRequired() { return true; }

  /// Whether the newest version that fits an unmarked module will do.
  static constexpr bool AssumesVersion = true;

private:
  DeviceOptions Opts;
  const TargetMachine *TM;
};

/// Verifies the input. Passes erase the clues to the version, so this notes in
/// an unmarked module which versions fit it.
struct DeviceBeginPass : DevicePass<DeviceBeginPass> {
  using DevicePass::DevicePass;
  static void lower(DeviceModule &DM);
};

/// Gives the module the target's data layout, and keeps Julia's offsets where
/// the two disagree.
struct DeviceLayoutPass : DevicePass<DeviceLayoutPass> {
  using DevicePass::DevicePass;
  static constexpr bool AssumesVersion = false;
  static void lower(DeviceModule &DM);
};

/// Drops what Julia emits for a CPU, and moves allocas and globals to the
/// target's address spaces.
struct DeviceRetargetPass : DevicePass<DeviceRetargetPass> {
  using DevicePass::DevicePass;
  static void lower(DeviceModule &DM);
};

/// Turns the kernels into entries, and drops the Julia code that none reaches.
struct DeviceKernelsPass : DevicePass<DeviceKernelsPass> {
  using DevicePass::DevicePass;
  static void lower(DeviceModule &DM);
};

/// Links what the module needs from the libraries, math functions included.
struct DeviceLinkPass : DevicePass<DeviceLinkPass> {
  using DevicePass::DevicePass;
  static void lower(DeviceModule &DM);
};

/// Gives the kernels GPUCompiler's state parameter, and takes over the boxes of
/// its runtime.
struct DeviceRuntimePass : DevicePass<DeviceRuntimePass> {
  using DevicePass::DevicePass;
  static void lower(DeviceModule &DM);
};

/// Spells out the functions of the runtime that need only the layout of a type.
struct DeviceBuiltinsPass : DevicePass<DeviceBuiltinsPass> {
  using DevicePass::DevicePass;
  static void lower(DeviceModule &DM);
};

/// Replaces each throw, and the code that builds its exception, with a
/// placeholder.
struct DeviceThrowsPass : DevicePass<DeviceThrowsPass> {
  using DevicePass::DevicePass;
  static void lower(DeviceModule &DM);
};

/// Turns the throws that a handler may catch into branches.
struct DeviceHandlersPass : DevicePass<DeviceHandlersPass> {
  using DevicePass::DevicePass;
  static void lower(DeviceModule &DM);
};

/// Spells out boxes and the zeroing of new objects, and makes the collector's
/// atomic accesses plain.
struct DeviceBoxesPass : DevicePass<DeviceBoxesPass> {
  using DevicePass::DevicePass;
  static constexpr bool AssumesVersion = false;
  static void lower(DeviceModule &DM);
};

/// Folds the addresses of types and singletons, and questions about the CPU.
struct DeviceConstantsPass : DevicePass<DeviceConstantsPass> {
  using DevicePass::DevicePass;
  static constexpr bool AssumesVersion = false;
  static void lower(DeviceModule &DM);
};

/// Makes it safe to optimize across calls, which Julia never does.
struct DeviceCallsPass : DevicePass<DeviceCallsPass> {
  using DevicePass::DevicePass;
  static void lower(DeviceModule &DM);
};

/// Expands the operations that the back end cannot select.
struct DeviceLegalizePass : DevicePass<DeviceLegalizePass> {
  using DevicePass::DevicePass;
  static void lower(DeviceModule &DM);
};

/// Reports all that a device cannot run, as one error, and makes traps of the
/// functions concerned.
struct DeviceCheckPass : DevicePass<DeviceCheckPass> {
  using DevicePass::DevicePass;
  static void lower(DeviceModule &DM);
};

/// Lowers allocations and the other intrinsics that concern objects.
struct DeviceObjectsPass : DevicePass<DeviceObjectsPass> {
  using DevicePass::DevicePass;
  static void lower(DeviceModule &DM);
};

/// Turns the placeholders of throws into code that stops the kernel.
struct DeviceExceptionsPass : DevicePass<DeviceExceptionsPass> {
  using DevicePass::DevicePass;
  static void lower(DeviceModule &DM);
};

/// Passes the kernel state to the functions that ask for it.
struct DeviceStatePass : DevicePass<DeviceStatePass> {
  using DevicePass::DevicePass;
  static void lower(DeviceModule &DM);
};

/// Maps Julia's address spaces to the generic one, and sets exactly the
/// target's data layout.
struct DeviceAddrspacesPass : DevicePass<DeviceAddrspacesPass> {
  using DevicePass::DevicePass;
  static void lower(DeviceModule &DM);
};

/// Rewrites indices and comparisons into forms that are cheaper on a GPU, and
/// that the other optimizers would undo.
struct DevicePeepholePass : DevicePass<DevicePeepholePass> {
  using DevicePass::DevicePass;
  static void lower(DeviceModule &DM);
};

/// Drops what is unused, makes names and debug info fit the target, and flags
/// the module as lowered.
struct DeviceFinishPass : DevicePass<DeviceFinishPass> {
  using DevicePass::DevicePass;
  static void lower(DeviceModule &DM);
};

/// Adds the alias analysis that must be used in place of the target's own while
/// Julia's address spaces exist.
void registerDeviceAliasAnalysis(AAManager &AA, FunctionAnalysisManager &FAM,
                                 const TargetMachine &TM);

/// Whether DeviceCheckPass would report an error now.
bool hasRefusals(Module &M, const DeviceOptions &Opts, const TargetMachine *TM);

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_DEVICE_H
