//===- ClonePlan.h - What to clone for which CPU ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Multiversioning first decides everything, in a ClonePlan, and checks that
/// the plan can be carried out. Only then does it touch the module, so an error
/// leaves the module as it was.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_CPU_CLONEPLAN_H
#define LLVM_LIB_TRANSFORMS_JULIA_CPU_CLONEPLAN_H

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/MultiVersioning.h"

namespace llvm::julia {

/// Module flags.
namespace mvflag {
inline constexpr StringLiteral Enable = "julia.mv.enable";
inline constexpr StringLiteral Specs = "julia.mv.specs";
inline constexpr StringLiteral Annotated = "julia.mv.annotated";
inline constexpr StringLiteral SkipCloning = "julia.mv.skipcloning";
inline constexpr StringLiteral Suffix = "julia.mv.suffix";
inline constexpr StringLiteral VectorCalls = "julia.mv.veccall";
} // namespace mvflag

/// Function attributes.
namespace mvattr {
inline constexpr StringLiteral Clones = "julia.mv.clones";
inline constexpr StringLiteral Reloc = "julia.mv.reloc";
inline constexpr StringLiteral HeldByGlobal = "julia.mv.fvar";
inline constexpr StringLiteral Clone = "julia.mv.clone";
inline constexpr StringLiteral Alias = "julia.mv.alias";
} // namespace mvattr

/// The attributes that a function has once it is annotated.
struct Annotation {
  /// One bit per target.
  std::optional<APInt> Clones;
  /// Its users find its version through a slot that the loader fills.
  bool Reloc = false;
  bool HeldByGlobal = false;

  bool isClonedFor(unsigned Target) const {
    return Clones && (*Clones)[Target];
  }
};

/// One of the image's lists of functions or variables.
struct InputTable {
  GlobalVariable *Var = nullptr;
  /// Maps positions in this partition of the image to those in the whole.
  GlobalVariable *Indices = nullptr;
  SmallVector<Constant *, 0> Entries;
};

struct ClonePlan {
  std::vector<CloneTarget> Targets;
  /// Every function of the module, in order.
  MapVector<Function *, Annotation> Functions;
  /// Annotation found a function or call with a vector in its signature.
  bool HasVectorCalls = false;

  // The rest is set only if cloning will happen.
  InputTable FunctionTable;
  /// Only where the tables hold offsets.
  InputTable VariableTable;
  /// The position of each function in FunctionTable.
  DenseMap<const Function *, unsigned> Ids;
  bool WritesTables = false;
  StringRef Suffix;

  /// Whether \p Target has its own version of every function.
  bool isLeader(unsigned Target) const {
    return Target == 0 || Targets[Target].has(CloneTarget::Full);
  }

  /// The first partial target that clones a function with \p A, if any.
  std::optional<unsigned> findPartialTarget(const Annotation &A) const {
    for (unsigned Target = 1; Target < Targets.size(); ++Target)
      if (!isLeader(Target) && A.isClonedFor(Target))
        return Target;
    return std::nullopt;
  }

  std::string describeTarget(unsigned Target) const {
    return ("target " + Twine(Target) + " (" + Targets[Target].CPU + ")").str();
  }
};

// CloneTargets.cpp

/// Sets the targets of \p Plan from the module's flag and from \p Given.
Error readTargets(ClonePlan &Plan, const Dialect &D,
                  ArrayRef<CloneTarget> Given);

/// Adds the flag that lists the targets.
void writeTargets(const ClonePlan &Plan, Module &M, const Dialect &D);

// CloneAnnotation.cpp

/// Decides the annotation of each definition in \p Plan.
Error annotate(ClonePlan &Plan, const Dialect &D, FunctionAnalysisManager &FAM);

/// Sets what annotate left open from the attributes that are there.
Error readAnnotations(ClonePlan &Plan);

/// Sets the attributes and flags of an annotated module.
void writeAnnotations(const ClonePlan &Plan, Module &M);

bool hasVectorSignature(const FunctionType &Ty);

// CloneChecks.cpp

/// Whether the tables of a reduced test case are still there to clone with.
bool hasExplicitTables(const Module &M, const Dialect &D);

/// Completes \p Plan, and checks that it can be carried out.
Error prepareCloning(ClonePlan &Plan, Module &M, const Dialect &D,
                     bool External);

// CloneFunctions.cpp

/// What cloning has made of a function.
struct Versions {
  /// Indexed by target. Null where it has no version of its own.
  SmallVector<Function *, 4> ByTarget;
  GlobalVariable *Slot = nullptr;
  /// The addresses, as integers, where variables held it.
  SmallVector<Constant *, 0> Relocations;
};

using VersionMap = MapVector<Function *, Versions>;

VersionMap cloneFunctions(const ClonePlan &Plan, Module &M, const Dialect &D);

/// Makes \p G visible to the image's other partitions, but not beyond.
void makeHidden(GlobalValue &G);

// CloneTables.cpp

inline constexpr StringLiteral FunctionTablePrefix = "jl_fvar";
inline constexpr StringLiteral VariableTablePrefix = "jl_gvar";

void writeTables(const ClonePlan &Plan, const VersionMap &Clones, Module &M,
                 const Dialect &D);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_CPU_CLONEPLAN_H
