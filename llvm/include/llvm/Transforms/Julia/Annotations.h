//===- Annotations.h - Julia's metadata and bundles -------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// What Julia attaches to IR: operand bundles, attributes, metadata, and its
/// trees of TBAA types and alias scopes.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_ANNOTATIONS_H
#define LLVM_TRANSFORMS_JULIA_ANNOTATIONS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class Instruction;
class LLVMContext;
class MDNode;

namespace julia {

namespace bundle {
/// Its inputs stay rooted during the call.
inline constexpr StringLiteral Roots = "jl_roots";
/// The call runs in the GC-safe state.
inline constexpr StringLiteral Transition = "gc-transition";
/// The offsets of a new object's references, which start out null.
inline constexpr StringLiteral PointerOffsets = "julia.gc_alloc_ptr_offsets";
/// A range of a new object that starts out zero.
inline constexpr StringLiteral ZeroInit = "julia.gc_alloc_zeroinit";
/// Like ZeroInit, for the memory that a field of the result points to.
inline constexpr StringLiteral ZeroInitIndirect =
    "julia.gc_alloc_zeroinit_indirect";
} // namespace bundle

/// Whether \p Tag is one of the above.
bool isJuliaBundle(StringRef Tag);

namespace attr {
/// On the parameter that carries the GC stack.
inline constexpr StringLiteral GCStack = "gcstack";
/// On memory that receives this many roots.
inline constexpr StringLiteral ReturnRoots = "julia.return_roots";
/// A safepoint, whatever the memory effects claim.
inline constexpr StringLiteral Safepoint = "julia.safepoint";
/// On a function that GC lowering skips.
inline constexpr StringLiteral Thunk = "thunk";
/// On a function that may run inside its caller's reset region.
inline constexpr StringLiteral ResetSafe = "julia.ipo_reset_safe";
inline constexpr StringLiteral HasFP16 = "julia.hasfp16";
inline constexpr StringLiteral HasBF16 = "julia.hasbf16";
/// The Julia signature of a function.
inline constexpr StringLiteral Signature = "julia.fsig";
} // namespace attr

namespace md {
/// On a global that is constant, and whose content is rooted forever.
inline constexpr StringLiteral ConstantGlobal = "julia.constgv";
/// On an instruction that need not close a reset region.
inline constexpr StringLiteral ResetSafe = "julia.reset_safe";
/// On an allocation or barrier inside a reset region.
inline constexpr StringLiteral ResetRegion = "julia.reset_region";
/// Strings in a loop ID, for @simd and @simd ivdep.
inline constexpr StringLiteral SIMDLoop = "julia.simdloop";
inline constexpr StringLiteral IVDep = "julia.ivdep";
/// The named metadata that lists a module's GPU kernels.
inline constexpr StringLiteral Kernels = "julia.kernel";
/// The module flag with Julia's -g level.
inline constexpr StringLiteral DebugLevelFlag = "julia.debug_level";
} // namespace md

/// The root of Julia's TBAA types.
inline constexpr StringLiteral TBAARoot = "jtbaa";

/// The access tags that passes attach. They are uniqued, so they are the nodes
/// that Julia itself uses.
enum class AccessTag : uint8_t {
  Frame,    ///< GC frames and fields of the task.
  Header,   ///< The word before an object.
  Constant, ///< Memory that never changes.
};
MDNode *getAccessTag(LLVMContext &Ctx, AccessTag Tag);

/// Whether \p Matches holds for the name of a type between the access tag
/// \p Tag, which may be null, and its root.
bool anyTBAAAncestor(const MDNode *Tag, function_ref<bool(StringRef)> Matches);

/// Whether \p I has an access tag of Julia's.
bool hasJuliaTBAA(const Instruction &I);

/// Whether the alias scope \p Scope is in Julia's domain.
bool isJuliaScope(const MDNode &Scope);

/// The name of the alias scope \p Scope if it is in Julia's domain, such as
/// "jnoalias_stack". Empty otherwise.
StringRef getJuliaScopeName(const MDNode &Scope);

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_ANNOTATIONS_H
