//===- HostObjects.h - What is known of constants ---------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A constant object appears in Julia IR as its address in the process that
/// wrote the IR. What it is shows at most in the name of the variable that
/// holds the address, unless that process has described it:
///
///   !julia.objects = !{!0, !1}
///   !0 = !{i64 ADDRESS, !"KIND", !"NAME", i64 TAG, i64 SIZE}
///   !1 = !{i64 ADDRESS, !"KIND", !"NAME", i64 TAG, !"BYTES", i64 OFFSET...}
///
/// The second form is for an object that never changes. It has an address at
/// each OFFSET. The fields of a type may be described too:
///
///   !julia.layouts = !{!2}
///   !2 = !{i64 TYPE, i64 OFFSET, i64 SIZE, i64 TAG, ...}
///
/// A field of size 0 has its instance for a tag, and a reference the tag 0.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_HOSTOBJECTS_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_HOSTOBJECTS_H

#include "../DeviceModule.h"
#include "llvm/ADT/DenseMap.h"
#include <deque>
#include <map>

namespace llvm::julia {

struct HostObject {
  enum KindTy : uint8_t {
    Value,
    Type,
    Symbol,
    Function,
    /// A singleton that the runtime also keeps in the variable jl_NAME.
    Runtime,
    /// The binding of a global that is not a constant.
    Variable,
    /// The binding of a global that has no value.
    Undefined,
    /// No object, but the C function of this name.
    Native,
    /// What a handler gets in place of an exception that cannot be built.
    Exception,
    /// An object without fields, of which nothing else is known.
    Singleton,
  };

  KindTy Kind = Value;
  /// May be empty. Those of types and globals start with their module's.
  std::string Name;
  /// 0 if the module leaves it to a loader.
  uint64_t Address = 0;
  /// Whether the address is not the host's, but made up to tell objects apart.
  bool IsStandIn = false;
  /// Whether it is in the metadata, and not only in a variable.
  bool IsListed = false;
  /// 0 if it is not known.
  uint64_t Tag = 0;
  uint64_t Size = 0;
  std::optional<StringRef> Bytes;
  SmallVector<uint64_t, 0> Offsets;
  /// The variable that code loads the address from, if there is one.
  GlobalVariable *Holder = nullptr;

  /// The name without its module.
  StringRef getShortName() const;
  /// The word at \p Offset, which must be among the offsets.
  uint64_t getAddressAt(uint64_t Offset) const;
};

struct HostField {
  uint64_t Offset;
  uint64_t Size;
  uint64_t Tag;
};

class HostObjects {
public:
  explicit HostObjects(Module &M);

  /// Whether !julia.objects has an entry of another form than the above.
  bool isMalformed() const { return IsMalformed; }

  /// The object that \p V is the address of, or of whose copy. May be null.
  const HostObject *find(const Value *V) const;
  /// The object that \p Address points to or into. May be null.
  const HostObject *find(uint64_t Address) const;
  const HostObject *find(HostObject::KindTy Kind, StringRef Name) const;

  /// The tag of \p V if that is a constant or a new object, or else 0.
  uint64_t findTag(const Value *V) const;

  /// Such as "`TABLE`, of type Vector{Int64}". Empty if nothing is known.
  std::string describe(const HostObject &Object) const;

  /// The fields of the type with this tag. Empty if they are not known.
  SmallVector<HostField> getLayout(uint64_t Tag) const;

  /// The tag of the type \p Name of Julia's Core. It is made up if the module
  /// does not have that type, and 0 if the module might have it without a name.
  uint64_t getCoreTag(StringRef Name);

  /// Adds an object with an address that is made up.
  const HostObject &addStandIn(HostObject::KindTy Kind, const Twine &Name,
                               uint64_t Tag);

  /// Gives each variable that lacks one an address, and keeps what the
  /// variables tell for when they are gone.
  void detachFromVariables();

  /// Julia 1.10 has no name for `nothing`, but the wrapper of a method without
  /// a result returns it, or another singleton.
  void findSingletons();

  /// Removes all descriptions from \p M.
  static void erase(Module &M);

private:
  void read(StringRef ListName);
  void read(GlobalVariable &Holder);
  void list(HostObject &Object);

  Module &M;
  bool IsMalformed = false;
  unsigned NumStandIns = 0;
  std::deque<HostObject> All;
  std::map<uint64_t, HostObject *> ByAddress;
  DenseMap<const GlobalVariable *, HostObject *> ByHolder;
};

/// The number behind the literal pointer \p V, apart from casts.
std::optional<uint64_t> getLiteralAddress(const Value *V);

/// The literal pointer to \p Address.
Constant *makeLiteralAddress(LLVMContext &Ctx, uint64_t Address);

/// Lays out an object in the device's memory, and returns a generic pointer to
/// it. The fields are placed as in a struct.
Constant *createConstantObject(const DeviceModule &DM, const Twine &Name,
                               Constant *Tag, ArrayRef<Constant *> Fields);

/// Replaces the address of each object whose bytes are known with that of a
/// copy on the device.
void copyConstantObjects(const DeviceModule &DM, const HostObjects &Objects);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_HOSTOBJECTS_H
