//===- Declarations.cpp - Functions that lowered code calls ---------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/Declarations.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/Support/ModRef.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
struct RuntimeSymbol {
  RuntimeFunction Kind;
  StringLiteral Name;
  /// The releases with this name, unless those have an earlier row.
  Feature Required;
};

/// The types that prototypes are made of.
struct CommonTypes {
  explicit CommonTypes(const Module &M)
      : Void(Type::getVoidTy(M.getContext())),
        Int32(Type::getInt32Ty(M.getContext())),
        Word(M.getDataLayout().getIntPtrType(M.getContext())),
        Ptr(PointerType::getUnqual(M.getContext())),
        Tracked(getTrackedPointerType(M.getContext())) {}

  Type *Void, *Int32, *Word, *Ptr, *Tracked;
};
} // namespace

using RF = RuntimeFunction;

static constexpr RuntimeSymbol Symbols[] = {
    {RF::QueueRoot, "ijl_gc_queue_root", Feature::Core},
    {RF::PoolAlloc, "ijl_gc_small_alloc", Feature::SmallAlloc},
    {RF::PoolAlloc, "ijl_gc_pool_alloc_instrumented",
     Feature::InstrumentedAllocators},
    {RF::PoolAlloc, "ijl_gc_pool_alloc", Feature::Core},
    {RF::BigAlloc, "ijl_gc_big_alloc_instrumented",
     Feature::InstrumentedAllocators},
    {RF::BigAlloc, "ijl_gc_big_alloc", Feature::Core},
    {RF::TypedAlloc, "ijl_gc_alloc_typed", Feature::Core},
    {RF::MemoryAlloc, "jl_alloc_genericmemory_unchecked", Feature::Core},
    {RF::EnterHandler, "ijl_enter_handler", Feature::Core},
    {RF::PopHandler, "ijl_pop_handler", Feature::Core},
    {RF::PopHandlerNoExcept, "ijl_pop_handler_noexcept",
     Feature::HandlersTakeTask},
    {RF::AdoptThread, "ijl_autoinit_and_adopt_thread", Feature::AutoInitAdopt},
    {RF::AdoptThread, "ijl_adopt_thread", Feature::Core},
    {RF::ResolvedGetter, "jl_get_pgcstack_resolved", Feature::TLSGetters},
};

StringRef julia::getRuntimeFunctionName(RuntimeFunction Kind,
                                        const Dialect &D) {
  for (const RuntimeSymbol &Symbol : Symbols)
    if (Symbol.Kind == Kind && D.has(Symbol.Required))
      return Symbol.Name;
  llvm_unreachable("this Julia has no such runtime function");
}

bool julia::hasRuntimePrefix(const Function &F) {
  StringRef Name = F.getName();
  return Name.starts_with("jl_") || Name.starts_with("ijl_");
}

RuntimeFunction julia::classifyRuntimeFunction(const Function &F,
                                               const Dialect &D) {
  if (!hasRuntimePrefix(F))
    return RF::None;
  StringRef Name = F.getName();
  for (const RuntimeSymbol &Symbol : Symbols)
    if (Symbol.Name == Name && D.mayHave(Symbol.Required))
      return Symbol.Kind;
  return RF::None;
}

static Prototype makePrototype(StringRef Name, Type *Result,
                               ArrayRef<Type *> Params,
                               AttributeList Attributes = {}) {
  return {Name.str(), FunctionType::get(Result, Params, /*isVarArg=*/false),
          Attributes};
}

/// For a function that returns new memory.
static AttributeList getFreshResultAttributes(LLVMContext &Ctx,
                                              AttributeSet OfFunction = {}) {
  Attribute OfResult[] = {Attribute::get(Ctx, Attribute::NoAlias),
                          Attribute::get(Ctx, Attribute::NonNull)};
  return AttributeList::get(Ctx, OfFunction, AttributeSet::get(Ctx, OfResult),
                            {});
}

/// For a function that reads and writes the collector's state.
static AttributeList getCollectorCallAttributes(LLVMContext &Ctx) {
  Attribute Effects = Attribute::getWithMemoryEffects(
      Ctx, MemoryEffects::inaccessibleOrArgMemOnly());
  return AttributeList::get(Ctx, AttributeSet::get(Ctx, Effects), {}, {});
}

static AttributeList getAllocatorAttributes(const Dialect &D,
                                            std::optional<unsigned> SizeArg) {
  LLVMContext &Ctx = D.getModule().getContext();
  SmallVector<Attribute, 5> Attrs;
  if (SizeArg)
    Attrs.push_back(
        Attribute::getWithAllocSizeArgs(Ctx, *SizeArg, std::nullopt));
  if (D.has(Feature::AllocatorTakesType))
    Attrs.append({Attribute::get(Ctx, Attribute::NoUnwind),
                  Attribute::get(Ctx, Attribute::WillReturn),
                  Attribute::get(Ctx, Attribute::AllocKind,
                                 static_cast<uint64_t>(AllocFnKind::Alloc)),
                  Attribute::getWithMemoryEffects(
                      Ctx, MemoryEffects::argMemOnly(ModRefInfo::Ref) |
                               MemoryEffects::inaccessibleMemOnly())});
  return getFreshResultAttributes(Ctx, AttributeSet::get(Ctx, Attrs));
}

FunctionType *julia::getRuntimeFunctionType(RuntimeFunction Kind,
                                            const Dialect &D) {
  CommonTypes T(D.getModule());
  auto Get = [](Type *Result, ArrayRef<Type *> Params) {
    return FunctionType::get(Result, Params, /*isVarArg=*/false);
  };
  // The last parameter is the object's type.
  auto Allocator = [&](ArrayRef<Type *> Params) {
    return Get(T.Tracked,
               Params.drop_back(!D.has(Feature::AllocatorTakesType)));
  };
  // The first parameter is the task.
  auto Handler = [&](ArrayRef<Type *> Params) {
    return Get(T.Void, Params.drop_front(!D.has(Feature::HandlersTakeTask)));
  };
  switch (Kind) {
  case RF::QueueRoot:
    return Get(T.Void, {T.Tracked});
  case RF::PoolAlloc:
    return Allocator({T.Ptr, T.Int32, T.Int32, T.Word});
  case RF::BigAlloc:
    return Allocator({T.Ptr, T.Word, T.Word});
  case RF::TypedAlloc:
    return Get(
        T.Tracked,
        {T.Ptr, T.Word, D.has(Feature::AllocatorTakesType) ? T.Word : T.Ptr});
  case RF::MemoryAlloc:
    return Get(T.Tracked, {T.Ptr, T.Word, T.Ptr});
  case RF::EnterHandler:
    return Handler({T.Ptr, T.Ptr});
  case RF::PopHandler:
  case RF::PopHandlerNoExcept:
    return Handler({T.Ptr, T.Int32});
  case RF::AdoptThread:
    return Get(T.Ptr, {});
  case RF::ResolvedGetter:
    // Only the address matters: each call has the type of the getter.
    return Get(T.Void, {});
  case RF::None:
    break;
  }
  llvm_unreachable("not a runtime function");
}

static AttributeList getAttributes(RuntimeFunction Kind, const Dialect &D) {
  switch (Kind) {
  case RF::QueueRoot:
    return getCollectorCallAttributes(D.getModule().getContext());
  case RF::PoolAlloc:
    return getAllocatorAttributes(D, /*SizeArg=*/2);
  case RF::BigAlloc:
  case RF::TypedAlloc:
    return getAllocatorAttributes(D, /*SizeArg=*/1);
  case RF::MemoryAlloc:
    return getAllocatorAttributes(D, /*SizeArg=*/std::nullopt);
  default:
    return {};
  }
}

Prototype julia::getPrototype(RuntimeFunction Kind, const Dialect &D) {
  return {getRuntimeFunctionName(Kind, D).str(),
          getRuntimeFunctionType(Kind, D), getAttributes(Kind, D)};
}

std::string julia::getResetSafeName(RuntimeFunction Kind, const Dialect &D) {
  return (getRuntimeFunctionName(Kind, D) + "_reset_safe").str();
}

Prototype julia::getResetSafePrototype(RuntimeFunction Kind, const Dialect &D) {
  // These also read and write the task's reset context.
  return {getResetSafeName(Kind, D), getRuntimeFunctionType(Kind, D),
          getAttributes(Kind, D).removeFnAttribute(D.getModule().getContext(),
                                                   Attribute::Memory)};
}

Prototype julia::getPrototype(IntrinsicKind Kind, const Dialect &D) {
  CommonTypes T(D.getModule());
  LLVMContext &Ctx = D.getModule().getContext();
  StringRef Name = getIntrinsicName(Kind);
  switch (Kind) {
  case IntrinsicKind::GetPGCStack:
    return makePrototype(Name, T.Ptr, {});
  case IntrinsicKind::Safepoint:
    return makePrototype(Name, T.Void, {T.Ptr},
                         getCollectorCallAttributes(Ctx));
  case IntrinsicKind::AllocBytes:
    // Like this allocator, it takes the thread state, a size and maybe a type.
    return {Name.str(), getRuntimeFunctionType(RF::BigAlloc, D),
            getAttributes(RF::BigAlloc, D)};
  case IntrinsicKind::NewFrame:
    return makePrototype(Name, T.Ptr, {T.Int32}, getFreshResultAttributes(Ctx));
  case IntrinsicKind::PushFrame:
    return makePrototype(Name, T.Void, {T.Ptr, T.Int32});
  case IntrinsicKind::PopFrame:
    return makePrototype(Name, T.Void, {T.Ptr});
  case IntrinsicKind::GetFrameSlot:
    return makePrototype(Name, T.Ptr, {T.Ptr, T.Int32});
  case IntrinsicKind::QueueRoot:
    return makePrototype(Name, T.Void, {T.Tracked},
                         getCollectorCallAttributes(Ctx));
  default:
    llvm_unreachable("only Julia's code generator creates this intrinsic");
  }
}

Prototype julia::getSetjmpPrototype(LLVMContext &Ctx, StringRef Name,
                                    bool SaveMask) {
  Type *Int32 = Type::getInt32Ty(Ctx);
  SmallVector<Type *, 2> Params = {PointerType::getUnqual(Ctx)};
  if (SaveMask)
    Params.push_back(Int32);
  return makePrototype(
      Name, Int32, Params,
      AttributeList().addFnAttribute(Ctx, Attribute::ReturnsTwice));
}

bool julia::setjmpTakesSaveMask(const Module &M) {
  return !getTriple(M).isOSWindows();
}

Function *julia::declare(Module &M, const Prototype &P) {
  if (Function *F = M.getFunction(P.Name))
    return F;
  Function *F =
      Function::Create(P.Type, GlobalValue::ExternalLinkage, P.Name, M);
  F->setAttributes(P.Attributes);
  return F;
}

Function *julia::declare(Module &M, IntrinsicKind Kind, const Dialect &D) {
  Function *F = M.getFunction(getIntrinsicName(Kind));
  return F ? F : declare(M, getPrototype(Kind, D));
}

Function *julia::declare(Module &M, RuntimeFunction Kind, const Dialect &D) {
  Function *F = M.getFunction(getRuntimeFunctionName(Kind, D));
  return F ? F : declare(M, getPrototype(Kind, D));
}
