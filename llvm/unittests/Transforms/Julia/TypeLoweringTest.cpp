//===- TypeLoweringTest.cpp - Tests of the type lowering ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/TypeLowering.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/TargetParser/Triple.h"
#include "gtest/gtest.h"
#include <cstdlib>
#include <deque>

using namespace llvm;
using namespace llvm::julia;

using Desc = const TypeDesc *;
using Role = PrimitiveRole;
using Boxing = TypeLowering::Boxing;

static std::string print(const Type *Ty) {
  std::string Text;
  raw_string_ostream(Text) << *Ty;
  return Text;
}

static std::string print(Expected<LoweredType> Lowered) {
  if (!Lowered)
    return "error: " + toString(Lowered.takeError());
  return Lowered->IsBoxed ? "boxed" : print(Lowered->Ty);
}

namespace {
/// The types of one Julia.
struct Types {
  explicit Types(unsigned Minor, StringRef Host = "x86_64-unknown-linux-gnu")
      : L(Ctx, {Minor, {}}, *HostABI::get(Triple(Host), {Minor, {}})) {}

  TypeDesc *keep(TypeDesc T) { return &Kept.emplace_back(std::move(T)); }
  TypeDesc *bits(unsigned N, Role R = Role::Plain) {
    return keep(L.makePrimitive(N, R));
  }
  /// Each field is a list of the members of a union.
  TypeDesc *record(std::vector<std::vector<Desc>> Fields,
                   StructFlavor Flavor = StructFlavor::Plain) {
    std::vector<FieldDesc> Described;
    for (ArrayRef<Desc> Members : Fields)
      Described.push_back(L.makeField(Members));
    return keep(L.makeStruct(Flavor, Described));
  }
  Desc tuple(unsigned N, Desc Element) {
    return record(std::vector<std::vector<Desc>>(N, {Element}),
                  StructFlavor::Tuple);
  }
  Desc vector(unsigned N, Desc Lane) {
    return tuple(N, record({{Lane}}, StructFlavor::VecElement));
  }
  std::string value(Desc T, Boxing Mode = Boxing::Allow) {
    return print(L.getValueType(*T, Mode));
  }
  std::vector<std::string> differences(Desc T, StringRef Layout) {
    std::vector<std::string> Texts;
    for (const auto &D : cantFail(L.checkLayout(*T, DataLayout(Layout))))
      Texts.push_back(D.str());
    return Texts;
  }

  LLVMContext Ctx;
  std::deque<TypeDesc> Kept;
  TypeLowering L;
  Desc Any = keep({TypeKind::NonConcrete});
  Desc Nothing = record({});
  Desc Int = bits(64);
  Desc Byte = bits(8);
  Desc Float = bits(32, Role::Float32);
};
} // namespace

TEST(TypeLowering, Structs) {
  Types T(12);
  EXPECT_EQ(T.value(T.Nothing), "void");
  EXPECT_EQ(T.value(T.record({{T.Int}, {T.bits(64)}})), "[2 x i64]");
  EXPECT_EQ(T.value(T.record({{T.Int}, {T.Nothing}, {T.Int}})), "{ i64, i64 }");
  EXPECT_EQ(T.value(T.record({{T.Any}, {T.Int}})),
            "{ ptr addrspace(10), i64 }");
  EXPECT_EQ(T.value(T.record({{T.Byte}, {T.bits(16), T.tuple(3, T.Byte)}})),
            "{ i8, i16, i8, i8 }");
  EXPECT_EQ(T.value(T.record({{T.Nothing, T.record({})}})), "{ i8 }");
  EXPECT_EQ(T.value(T.vector(3, T.Float)), "<3 x float>");
  EXPECT_EQ(T.value(T.vector(2, T.bits(24))), "[2 x i24]");
  EXPECT_EQ(T.value(T.record({{T.Any}}, StructFlavor::VecElement)),
            "ptr addrspace(10)");
  EXPECT_EQ(T.value(T.record({{T.Any, T.Int}}, StructFlavor::VecElement)),
            "[1 x ptr addrspace(10)]");
}

TEST(TypeLowering, Versions) {
  for (unsigned Minor = 10; Minor <= 15; ++Minor) {
    SCOPED_TRACE(Minor);
    Types T(Minor);
    auto Since = [&](unsigned First, StringRef New, StringRef Old) {
      return (Minor >= First ? New : Old).str();
    };
    EXPECT_EQ(T.value(T.bits(16, Role::BFloat16)),
              Since(11, "bfloat", "error: Julia 1.10 has no BFloat16"));
    EXPECT_EQ(T.value(T.keep(T.L.makeMemoryRef(/*IsIndexed=*/true))),
              Since(11, "{ i64, ptr addrspace(10) }",
                    "error: Julia 1.10 has no MemoryRef"));
    EXPECT_EQ(T.value(T.bits(64, Role::Ptr)), Since(12, "ptr", "i64"));
    EXPECT_EQ(T.value(T.keep({TypeKind::TypeOfBottom})),
              Since(12, "void", "boxed"));
    EXPECT_EQ(T.value(T.vector(2, T.bits(128))),
              Since(12, "<2 x i128>", "[2 x i128]"));
    EXPECT_EQ(T.value(T.record({{T.Nothing, T.vector(8, T.Float)}})),
              Since(12, "{ [0 x <32 x i8>], i128, i128, i8 }",
                    "{ [0 x <32 x i8>], i64, i64, i64, i64, i8 }"));
    EXPECT_EQ(T.value(T.record({{T.Any}, {T.Any}}, StructFlavor::TypeOfTypes)),
              Since(14, "boxed", "[2 x ptr addrspace(10)]"));
    EXPECT_EQ(T.value(T.vector(2, T.bits(7))) == "[2 x i7]", Minor >= 14);
  }
}

TEST(TypeLowering, Hosts) {
  Types X86(10, "i686-unknown-linux-gnu");
  EXPECT_EQ(X86.value(X86.bits(32, Role::Ptr)), "i32");
  EXPECT_EQ(X86.record({{X86.Byte}, {X86.Int}})->Size, 12u);
  Types Arm(10, "aarch64-unknown-linux-gnu");
  EXPECT_EQ(Arm.bits(128)->Alignment, Align(16));
  EXPECT_FALSE(HostABI::get(Triple("powerpc64le-unknown-linux"), {12, {}}));
}

TEST(TypeLowering, Boxing) {
  Types T(12);
  TypeDesc *Mutable = T.record({{T.Int}, {T.Any}});
  Mutable->IsMutable = true;
  EXPECT_EQ(T.value(Mutable), "boxed");
  EXPECT_EQ(T.value(Mutable, Boxing::Avoid), "{ i64, ptr addrspace(10) }");
  EXPECT_EQ(T.value(Mutable, Boxing::Forbid),
            "error: values of this type are boxed");
  EXPECT_EQ(T.value(T.keep({TypeKind::Opaque}), Boxing::Avoid), "boxed");
  EXPECT_EQ(T.value(T.Any, Boxing::Avoid),
            "error: a type that is not concrete has no layout");
  EXPECT_TRUE(cantFail(T.L.getValueType(*T.Nothing)).isGhost());
  EXPECT_FALSE(cantFail(T.L.getValueType(*T.Int)).hasTrackedPointers());
  EXPECT_TRUE(cantFail(T.L.getValueType(*T.tuple(2, T.tuple(1, Mutable))))
                  .hasTrackedPointers());
}

TEST(TypeLowering, LLVMCall) {
  Types T(12);
  Desc Bool = T.bits(8, Role::Bool);
  Desc Pair = T.record({{Bool}, {Bool}});
  EXPECT_EQ(print(T.L.getStructuralType(*Pair)), "[2 x i8]");
  EXPECT_EQ(print(T.L.getStructuralType(*T.tuple(2, Pair), true)),
            "[2 x { i1, i1 }]");
}

TEST(TypeLowering, CallingConvention) {
  Types T(12);
  TypeDesc *Partial = T.record({{T.Any}, {T.Int}});
  Partial->IsStorableInline = false;
  EXPECT_FALSE(T.L.isStackAllocated(*Partial));
  EXPECT_EQ(T.value(Partial), "{ ptr addrspace(10), i64 }");
  EXPECT_FALSE(cantFail(T.L.isReturnedIndirectly(*Partial)));
  EXPECT_FALSE(cantFail(T.L.isReturnedIndirectly(*T.tuple(1, T.Int))));
  EXPECT_FALSE(cantFail(T.L.isReturnedIndirectly(*T.vector(4, T.Float))));
  EXPECT_TRUE(cantFail(T.L.isReturnedIndirectly(*T.bits(128))));
}

TEST(TypeLowering, Errors) {
  Types T(12);
  TypeDesc *Atomic = T.record({{T.Int}});
  Atomic->Fields[0].IsAtomic = true;
  EXPECT_EQ(T.value(Atomic),
            "error: a struct with an atomic field has no LLVM type");
  TypeDesc *Cyclic = T.record({{T.Int}});
  Cyclic->Fields[0].Type = T.tuple(1, Cyclic);
  EXPECT_EQ(T.value(Cyclic), "error: a struct contains itself inline");
  TypeDesc *Free = T.record({});
  Free->HasLayout = false;
  EXPECT_EQ(T.value(Free), "boxed");
  EXPECT_EQ(print(T.L.getStructuralType(*Free)),
            "error: a struct with free parameters has no layout");
  EXPECT_EQ(T.value(T.bits(64, Role::LLVMPtr)),
            "error: the address space of an LLVMPtr must be an integer below "
            "2^24");
}

TEST(TypeLowering, DeepNesting) {
  Types T(12);
  Desc Nested = T.Int;
  for (unsigned I = 0; I != 100000; ++I)
    Nested = T.record({{Nested}}, StructFlavor::VecElement);
  EXPECT_EQ(T.value(Nested), "i64");
}

TEST(TypeLowering, LayoutDifferences) {
  Types T(10);
  Desc Wide = T.record({{T.Int}, {T.bits(128)}});
  EXPECT_TRUE(T.differences(Wide, "e-i64:64").empty());
  EXPECT_EQ(T.differences(Wide, "e-i64:64-i128:128"),
            (std::vector<std::string>{
                "the allocation size is 24 in Julia, but 32 in LLVM",
                "the alignment is 8 in Julia, but 16 in LLVM",
                "the offset of field 1 is 8 in Julia, but 16 in LLVM",
                "the alignment of field 1 is 8 in Julia, but 16 in LLVM"}));
  TypeDesc *Shared = T.bits(64, Role::LLVMPtr);
  Shared->AddressSpace = 3;
  EXPECT_TRUE(is_contained(
      T.differences(T.record({{T.Int}, {T.tuple(1, Shared)}}),
                    "e-p3:32:32-i64:64"),
      "the pointer size of field 1.0 is 8 in Julia, but 4 in LLVM"));
}

/// Builds the type that \p Entry declares, deriving its layout.
static TypeDesc describe(const json::Object &Entry, Types &T,
                         ArrayRef<Desc> Earlier) {
  auto Flag = [&](StringRef Key) { return Entry.getBoolean(Key) == true; };
  StringRef Kind = *Entry.getString("kind");
  if (Kind == "memoryref")
    return T.L.makeMemoryRef(Flag("indexed"));
  if (Kind == "primitive") {
    TypeDesc Primitive = T.L.makePrimitive(
        *Entry.getInteger("bits"), StringSwitch<Role>(*Entry.getString("role"))
                                       .Case("Bool", Role::Bool)
                                       .Case("Float16", Role::Float16)
                                       .Case("BFloat16", Role::BFloat16)
                                       .Case("Float32", Role::Float32)
                                       .Case("Float64", Role::Float64)
                                       .Case("Ptr", Role::Ptr)
                                       .Case("LLVMPtr", Role::LLVMPtr)
                                       .Default(Role::Plain));
    Primitive.AddressSpace = Entry.getInteger("addrspace");
    return Primitive;
  }
  if (Kind != "struct")
    return {StringSwitch<TypeKind>(Kind)
                .Case("bottom", TypeKind::Bottom)
                .Case("typeofbottom", TypeKind::TypeOfBottom)
                .Case("opaque", TypeKind::Opaque)
                .Default(TypeKind::NonConcrete)};

  std::vector<FieldDesc> Fields;
  for (const json::Value &Field : *Entry.getArray("fields")) {
    SmallVector<Desc> Members;
    for (const json::Value &Index : *Field.getAsArray())
      Members.push_back(Earlier[*Index.getAsInteger()]);
    Fields.push_back(T.L.makeField(Members));
    Fields.back().IsAtomic = Flag("atomic");
  }
  TypeDesc Struct =
      T.L.makeStruct(StringSwitch<StructFlavor>(*Entry.getString("flavor"))
                         .Case("Tuple", StructFlavor::Tuple)
                         .Case("VecElement", StructFlavor::VecElement)
                         .Case("TypeOfTypes", StructFlavor::TypeOfTypes)
                         .Default(StructFlavor::Plain),
                     Fields);
  Struct.IsMutable = Flag("mutable");
  Struct.IsStorableInline = Flag("inline");
  return Struct;
}

/// Checks the answers that a Julia gave: those in the file that the variable
/// JULIA_TYPE_ANSWERS names, or else a few of Julia 1.10.4.
TEST(TypeLowering, AgreesWithJulia) {
  std::string Text = R"({"minor": 10, "triple": "x86_64-unknown-linux-gnu",
    "layout": "e-i64:64", "types": [
    {"name": "Any", "kind": "nonconcrete", "llvm": "{} addrspace(10)*",
     "boxed": true, "inline": false},
    {"name": "Int8", "kind": "primitive", "role": "Int8", "bits": 8,
     "llvm": "i8", "boxed": false, "inline": true, "size": 1, "align": 1},
    {"name": "Pair{Int8,Any}", "kind": "struct", "flavor": "Pair",
     "fields": [[1], [0]], "llvm": "{ i8, {} addrspace(10)* }", "boxed": false,
     "inline": true, "size": 16, "align": 8, "offsets": [0, 8]}]})";
  if (const char *Path = std::getenv("JULIA_TYPE_ANSWERS")) {
    auto File = MemoryBuffer::getFile(Path);
    ASSERT_TRUE(File) << Path;
    Text = (*File)->getBuffer().str();
  }
  json::Value Parsed = cantFail(json::parse(Text));
  const json::Object &Answers = *Parsed.getAsObject();
  Types T(*Answers.getInteger("minor"), *Answers.getString("triple"));
  Module M("types", T.Ctx);

  std::vector<Desc> Described;
  for (const json::Value &Item : *Answers.getArray("types")) {
    const json::Object &Entry = *Item.getAsObject();
    SCOPED_TRACE(Entry.getString("name")->str());
    Desc D = Described.emplace_back(T.keep(describe(Entry, T, Described)));
    LoweredType Ours = cantFail(T.L.getValueType(*D));
    // The parser turns typed pointers into opaque ones, but refuses void.
    StringRef Theirs = *Entry.getString("llvm");
    SMDiagnostic Error;
    EXPECT_EQ(print(Ours.Ty),
              Theirs == "void" ? "void" : print(parseType(Theirs, Error, M)));
    EXPECT_EQ(Ours.IsBoxed, Entry.getBoolean("boxed"));
    if (Entry.getBoolean("atomic") == true) {
      EXPECT_EQ(T.value(D, Boxing::Avoid),
                "error: a struct with an atomic field has no LLVM type");
      continue;
    }
    if (!Entry.get("size"))
      continue;

    EXPECT_EQ(T.L.isStackAllocated(*D), Entry.getBoolean("inline"));
    EXPECT_EQ(int64_t(D->Size), Entry.getInteger("size"));
    EXPECT_EQ(int64_t(D->Alignment.value()), Entry.getInteger("align"));
    for (auto [Index, Field] : enumerate(D->Fields))
      EXPECT_EQ(int64_t(Field.Offset),
                (*Entry.getArray("offsets"))[Index].getAsInteger());
    EXPECT_EQ(T.differences(D, *Answers.getString("layout")),
              std::vector<std::string>());
  }
  EXPECT_FALSE(Described.empty());
}
