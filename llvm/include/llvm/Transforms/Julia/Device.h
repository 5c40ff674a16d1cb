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

#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/Transforms/Julia/PassOptions.h"
#include <vector>

namespace llvm {
class AAManager;
class TargetMachine;
class Triple;

namespace julia {

/// Which modules the device pipeline takes.
enum class DeviceSelection : uint8_t { Detect, Marked, Off };

struct DeviceOptions {
  /// Takes the defaults from the -julia-* flags.
  DeviceOptions();

  PassOptions Common;
  unsigned Level = 2;
  DeviceSelection Selection = DeviceSelection::Detect;
  /// The bytes of the arena that objects are allocated in.
  uint64_t HeapSize;
  /// The bytes of a kernel state that the kernels take even if nothing in the
  /// module reads it, or 0.
  uint64_t KernelState;
  /// Further kernels. An empty name only keeps one from being inferred.
  std::vector<std::string> Kernels;
  /// Bitcode files to link what the module needs from.
  std::vector<std::string> Libraries;
  /// The same from memory, null-terminated. These have no textual form.
  std::vector<MemoryBufferRef> LibraryBuffers;
  /// Leave functions without a body to the linker.
  bool PreLink = false;
  /// Keep all debug info, even if the assembler then stops optimizing.
  bool FullDebugInfo = false;
  /// Warn of what is allocated on the heap.
  bool WarnOfHeap = false;
  /// Turning these off miscompiles. It shows that a test depends on them.
  bool RepairAliasInfo = true;
  bool RepairLayout = true;

  static Expected<DeviceOptions> parse(StringRef PassName, StringRef Text);
  SmallVector<std::string> getItems() const;
};

/// The value of -julia-lower.
DeviceSelection getDefaultDeviceSelection();

/// Whether \p T is a GPU whose target machine runs the device pipeline.
bool isDeviceTriple(const Triple &T);

/// Whether the device pipeline takes \p M.
bool needsDeviceLowering(const Module &M, const DeviceOptions &Opts);

/// The target's own IR passes, as pipeline text.
struct DevicePassNames {
  /// For the start and the end, if this LLVM has it.
  StringRef ClearCache;
  /// Before optimization, and again after linking.
  StringRef Early;
  /// At the very end.
  StringRef Late;
};

/// A module on its way to a device; private to the passes.
struct DeviceModule;

/// Calls \p Action if the target machine and the version are valid. Otherwise
/// reports an error, and leaves nothing for a back end to trip over.
void withDeviceModule(Module &M, const DeviceOptions &Opts,
                      const TargetMachine *TM,
                      function_ref<void(DeviceModule &)> Action);

template <typename DerivedT> class DevicePass : public PassInfoMixin<DerivedT> {
public:
  DevicePass(DeviceOptions Opts, const TargetMachine *TM)
      : Opts(std::move(Opts)), TM(TM) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    withDeviceModule(M, Opts, TM, DerivedT::lower);
    return PreservedAnalyses::none();
  }

  void printPipeline(raw_ostream &OS,
                     function_ref<StringRef(StringRef)> MapClassName) {
    PassInfoMixin<DerivedT>::printPipeline(OS, MapClassName);
    printOptions(OS, Opts.getItems());
  }

  static bool isRequired() { return true; }

private:
  DeviceOptions Opts;
  const TargetMachine *TM;
};

/// Gives the module the target's data layout, and keeps Julia's offsets where
/// the two disagree.
struct DeviceLayoutPass : DevicePass<DeviceLayoutPass> {
  using DevicePass::DevicePass;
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
  static void lower(DeviceModule &DM);
};

/// Folds the addresses of types and singletons, and questions about the CPU.
struct DeviceConstantsPass : DevicePass<DeviceConstantsPass> {
  using DevicePass::DevicePass;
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

/// What the device pipeline settles before it runs a pass.
struct DevicePlan {
  /// With a version, and without "auto" for a 16-bit type.
  DeviceOptions Opts;
  DevicePassNames TargetPasses;
};

/// Without a stated version, takes the newest that fits the module. Fails as
/// withDeviceModule does.
std::optional<DevicePlan> planDeviceLowering(Module &M,
                                             const DeviceOptions &Opts,
                                             const TargetMachine *TM);

/// Adds the alias analysis that must be used in place of the target's own while
/// Julia's address spaces exist. Planning must have succeeded for \p T.
void registerDeviceAliasAnalysis(AAManager &AA, FunctionAnalysisManager &FAM,
                                 const Triple &T);

/// Whether DeviceCheckPass would report an error now.
bool hasRefusals(Module &M, const DeviceOptions &Opts, const TargetMachine *TM);

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_DEVICE_H
