//===- Intrinsics.h - Julia's intrinsics ------------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Recognizes calls of Julia's intrinsics, and wraps them so that passes use
/// named accessors:
///
/// \code
///   if (auto *Alloc = match<AllocObjInst>(&I, D))
///     use(Alloc->getSize());
/// \endcode
///
/// A wrapper matches only a call instruction with the shape that Intrinsics.def
/// states. So an optimization takes a malformed call for an unknown one, and a
/// lowering reports it with verifyIntrinsicCalls.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_INTRINSICS_H
#define LLVM_TRANSFORMS_JULIA_INTRINSICS_H

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Julia/Dialect.h"

namespace llvm::julia {

enum class IntrinsicKind : uint8_t {
  None,
#define JULIA_INTRINSIC(Kind, Name, Feature, Shape) Kind,
#include "llvm/Transforms/Julia/Intrinsics.def"
};

/// The name of \p Kind, or the prefix of its names.
StringRef getIntrinsicName(IntrinsicKind Kind);

/// The feature that a Julia needs to have \p Kind.
Feature getRequiredFeature(IntrinsicKind Kind);

/// The intrinsic that \p F is named after, in any version.
IntrinsicKind classifyName(const Function &F);

/// The intrinsic that \p V is a well-formed call of, in any version.
IntrinsicKind classify(const Value *V);

/// Like the above, but None for an intrinsic that \p D does not have.
IntrinsicKind classifyName(const Function &F, const Dialect &D);
IntrinsicKind classify(const Value *V, const Dialect &D);

/// The intrinsic that \p Call calls, whether or not it is well-formed.
inline IntrinsicKind classifyCallee(const CallInst &Call, const Dialect &D) {
  const auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  return Callee ? classifyName(*Callee, D) : IntrinsicKind::None;
}

/// The declaration of \p Kind in \p M, if it is used. Not for a prefix.
Function *getUsedIntrinsic(const Module &M, IntrinsicKind Kind);

/// Why \p F cannot be the declaration of \p Kind. Nothing if it can. Julia's
/// own tests leave out the address spaces of parameters, so those do not count.
std::optional<std::string> checkIntrinsicDeclaration(const Function &F,
                                                     IntrinsicKind Kind);

/// Why \p U, a use of the intrinsic \p Kind, is not the callee of a well-formed
/// call. Nothing if it is.
std::optional<std::string> checkIntrinsicUse(const Use &U, IntrinsicKind Kind);

/// Reports, as one error, each instruction of \p F that misuses an intrinsic of
/// \p D. Returns whether there is none.
bool verifyIntrinsicCalls(const Function &F, const Dialect &D);

/// dyn_cast to a wrapper, unless \p D does not have the intrinsic.
template <typename WrapperT, typename ValueT>
auto *match(ValueT *V, const Dialect &D) {
  auto *Call = dyn_cast<WrapperT>(V);
  return Call && classify(Call, D) != IntrinsicKind::None ? Call : nullptr;
}

/// A call of one of \p Kinds.
template <IntrinsicKind... Kinds> class IntrinsicCall : public CallInst {
public:
  IntrinsicKind getKind() const {
    return classifyName(*cast<Function>(getCalledOperand()));
  }

  static bool classof(const Value *V) {
    IntrinsicKind Kind = classify(V);
    return ((Kind == Kinds) || ...);
  }
};

/// The address of the current task's GC stack.
using GetPGCStackInst =
    IntrinsicCall<IntrinsicKind::GetPGCStack, IntrinsicKind::GetPGCStackOrNew>;

/// Either kind of allocation.
class AllocInst : public IntrinsicCall<IntrinsicKind::AllocObj,
                                       IntrinsicKind::AllocMemory> {
public:
  Value *getTask() const { return getArgOperand(0); }
  /// The bytes of the object's payload, or of a Memory's data.
  Value *getSize() const { return getArgOperand(1); }
  Value *getTypeTag() const { return getArgOperand(2); }
};

class AllocObjInst : public AllocInst {
public:
  static bool classof(const Value *V) {
    return classify(V) == IntrinsicKind::AllocObj;
  }
};

class AllocMemoryInst : public AllocInst {
public:
  Value *getLength() const { return getArgOperand(3); }
  Value *getZeroFlag() const { return getArgOperand(4); }

  static bool classof(const Value *V) {
    return classify(V) == IntrinsicKind::AllocMemory;
  }
};

/// An intrinsic whose only argument is an object.
template <IntrinsicKind Kind> class ObjectCall : public IntrinsicCall<Kind> {
public:
  Value *getObject() const { return this->getArgOperand(0); }
};

using TypeOfInst = ObjectCall<IntrinsicKind::TypeOf>;
using PointerFromObjrefInst = ObjectCall<IntrinsicKind::PointerFromObjref>;
using BlackboxInst = ObjectCall<IntrinsicKind::Blackbox>;
using QueueRootInst = ObjectCall<IntrinsicKind::QueueRoot>;

/// A write barrier of any family.
class WriteBarrierInst
    : public IntrinsicCall<IntrinsicKind::WriteBarrier,
                           IntrinsicKind::ObjectWriteBarrier,
                           IntrinsicKind::FieldWriteBarrier> {
public:
  bool isFieldBarrier() const {
    return getKind() == IntrinsicKind::FieldWriteBarrier;
  }
  Value *getParentObject() const { return getArgOperand(0); }
  SmallVector<Value *, 4> getChildren() const;
  /// The fields written. Empty unless this is a field barrier.
  SmallVector<Value *, 4> getSlots() const;
  /// Whether \p U, an argument, is a child and not the parent or a slot.
  bool isChild(const Use &U) const;
};

/// A data pointer that keeps its owner alive.
class GCLoadedInst : public IntrinsicCall<IntrinsicKind::GCLoaded> {
public:
  Value *getOwner() const { return getArgOperand(0); }
  Value *getData() const { return getArgOperand(1); }
  bool isData(const Use &U) const { return &U == &getArgOperandUse(1); }
};

/// Keeps its arguments alive until one of its ends.
using PreserveBeginInst = IntrinsicCall<IntrinsicKind::PreserveBegin>;

class PreserveEndInst : public IntrinsicCall<IntrinsicKind::PreserveEnd> {
public:
  Value *getToken() const { return getArgOperand(0); }
};

class SafepointInst : public IntrinsicCall<IntrinsicKind::Safepoint> {
public:
  Value *getPage() const { return getArgOperand(0); }
};

/// A call in Julia's generic convention, which passes boxed arguments.
class GenericCallInst
    : public IntrinsicCall<IntrinsicKind::Call, IntrinsicKind::Call2,
                           IntrinsicKind::Call3> {
  bool hasExtra() const { return getKind() == IntrinsicKind::Call2; }

public:
  /// The native function to call.
  Value *getTarget() const { return getArgOperand(0); }
  /// The target's last argument. Null except for julia.call2.
  Value *getExtra() const { return hasExtra() ? getArgOperand(1) : nullptr; }
  Value *getFunctionObject() const { return getArgOperand(hasExtra() ? 2 : 1); }
  iterator_range<const Use *> getBoxedArguments() const {
    return drop_begin(args(), hasExtra() ? 3 : 2);
  }
};

class ExceptEnterInst : public IntrinsicCall<IntrinsicKind::ExceptEnter> {
public:
  /// Null in Julia 1.10.
  Value *getTask() const { return arg_empty() ? nullptr : getArgOperand(0); }
};

class AtomicModifyInst : public IntrinsicCall<IntrinsicKind::AtomicModify> {
public:
  Value *getPointer() const { return getArgOperand(0); }
  MaybeAlign getPointerAlign() const { return getParamAlign(0); }
  /// Computes the new value from the old one and the extra arguments.
  Value *getOperation() const { return getArgOperand(1); }
  /// An AtomicOrdering, unless the producer erred.
  ConstantInt *getRawOrdering() const {
    return cast<ConstantInt>(getArgOperand(2));
  }
  /// A SyncScope::ID, unless the producer erred.
  ConstantInt *getRawSyncScope() const {
    return cast<ConstantInt>(getArgOperand(3));
  }
  iterator_range<const Use *> getExtraArguments() const {
    return drop_begin(args(), 4);
  }
};

using CancellationPointInst = IntrinsicCall<IntrinsicKind::CancellationPoint>;

/// A question about the CPU.
using CPUQueryInst =
    IntrinsicCall<IntrinsicKind::HaveFMA, IntrinsicKind::CPUSupports>;

class AllocBytesInst : public IntrinsicCall<IntrinsicKind::AllocBytes> {
public:
  Value *getThreadState() const { return getArgOperand(0); }
  Value *getSize() const { return getArgOperand(1); }
  /// An integer. Null in Julia 1.10.
  Value *getTypeTag() const {
    return arg_size() > 2 ? getArgOperand(2) : nullptr;
  }
};

class NewFrameInst : public IntrinsicCall<IntrinsicKind::NewFrame> {
public:
  ConstantInt *getNumRoots() const {
    return cast<ConstantInt>(getArgOperand(0));
  }
};

class PushFrameInst : public IntrinsicCall<IntrinsicKind::PushFrame> {
public:
  Value *getFrame() const { return getArgOperand(0); }
  ConstantInt *getNumRoots() const {
    return cast<ConstantInt>(getArgOperand(1));
  }
};

class PopFrameInst : public IntrinsicCall<IntrinsicKind::PopFrame> {
public:
  Value *getFrame() const { return getArgOperand(0); }
};

class GetFrameSlotInst : public IntrinsicCall<IntrinsicKind::GetFrameSlot> {
public:
  Value *getFrame() const { return getArgOperand(0); }
  Value *getIndex() const { return getArgOperand(1); }
};

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_INTRINSICS_H
