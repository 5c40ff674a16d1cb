//===- Attributes.cpp - Attributes as the reader spells them --------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// An attribute is kept, translated or dropped only if it is listed here, by
/// name, since not every LLVM has them all. Any other is refused.
///
//===----------------------------------------------------------------------===//

#include "Attributes.h"
#include "LLVMCompat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ModRef.h"

using namespace llvm;
using namespace llvm::downgrade;

namespace {
enum class Treatment {
  Refuse,
  Keep,
  Drop,
  /// LLVM 3.2 can do without it.
  KeepFor7,
  /// LLVM 3.2 cannot, and no libNVVM has it.
  NeedsLLVM7,
  /// It means nothing on a GPU, and libNVVM objects to it.
  KeepForCPU,
  KeepForCPU7,
};
} // namespace

static Treatment getTreatment(StringRef Name) {
  static const StringMap<Treatment> Table = [] {
    StringMap<Treatment> Result;
    auto Add = [&](Treatment T, StringRef Names) {
      for (StringRef Entry : split(Names, ' '))
        Result[Entry] = T;
    };
    Add(Treatment::Keep,
        "alwaysinline byval inlinehint inreg naked nest noalias noinline "
        "noreturn nounwind optsize readnone readonly returns_twice signext "
        "sret zeroext");
    Add(Treatment::KeepFor7,
        "cold convergent dereferenceable dereferenceable_or_null minsize "
        "noduplicate norecurse optnone returned speculatable");
    Add(Treatment::NeedsLLVM7, "swifterror swiftself");
    Add(Treatment::KeepForCPU,
        "noimplicitfloat nonlazybind noredzone ssp sspreq uwtable");
    Add(Treatment::KeepForCPU7,
        "allocsize builtin jumptable nobuiltin nocf_check optforfuzzing "
        "safestack sanitize_address sanitize_hwaddress sanitize_memory "
        "sanitize_thread shadowcallstack sspstrong writeonly");
    // Promises and hints. byref and elementtype only give a pointee.
    Add(Treatment::Drop,
        "align allocalign allockind allocptr byref captures dead_on_return "
        "dead_on_unwind disable_sanitizer_instrumentation elementtype hot "
        "immarg initializes memory mustprogress nocallback "
        "nocreateundeforpoison nodivergencesource noext nofpclass nofree "
        "nomerge nonnull nooutline noprofile nosanitize_bounds "
        "nosanitize_coverage nosync noundef optdebug range skipprofile "
        "vscale_range willreturn writable");
    return Result;
  }();
  return Table.lookup(Name);
}

/// A string attribute that the reader does not know would mean nothing to it.
static std::string spellString(Downgrade &D, Attribute A) {
  StringRef Name = A.getKindAsString(), Value = A.getValueAsString();
  bool ChangesABI =
      is_contained({"interrupt", "no_caller_saved_registers", "probe-stack",
                    "split-stack", "stackrealign", "use-soft-float"},
                   Name) &&
      Value != "false";
  if (ChangesABI && (D.is32() || Value == "inline-asm"))
    D.refuse("the attribute '" + A.getAsString() + "'");
  if (D.is32())
    return "";
  if (Name == "frame-pointer" && Value != "none" && !D.isPTX())
    return R"( "no-frame-pointer-elim"="true")";
  if (Name == "denormal-fp-math-f32" && Value.starts_with("preserve-sign") &&
      D.isPTX())
    return R"( "nvptx-f32ftz"="true")";
  // libNVVM is given its GPU as an option.
  bool Keep =
      ChangesABI ||
      (!D.isLibNVVM() && (Name == "target-cpu" || Name == "target-features")) ||
      is_contained({"amdgpu-flat-work-group-size", "amdgpu-waves-per-eu",
                    "disable-tail-calls", "less-precise-fpmad",
                    "no-infs-fp-math", "no-jump-tables", "no-nans-fp-math",
                    "no-signed-zeros-fp-math", "no-trapping-math",
                    "stack-protector-buffer-size", "unsafe-fp-math"},
                   Name);
  return Keep ? " " + A.getAsString() : "";
}

static std::string spellAttribute(Downgrade &D, Attribute A) {
  if (A.isStringAttribute())
    return spellString(D, A);
  if (isNoCapture(A))
    return " nocapture";
  StringRef Name = Attribute::getNameFromAttrKind(A.getKindAsEnum());
  if (Name == "null_pointer_is_valid" && !D.is32())
    return R"( "null-pointer-is-valid"="true")";
  if (Name == "sspstrong" && D.is32() && !D.isLibNVVM())
    return " sspreq";

  bool Keep = false;
  switch (getTreatment(Name)) {
  case Treatment::Refuse:
    D.refuse("the attribute '" + Name + "'");
    break;
  case Treatment::Drop:
    break;
  case Treatment::Keep:
    Keep = true;
    if (D.isLibNVVM() && (Name == "naked" || Name == "returns_twice"))
      D.refuse("the attribute '" + Name + "'");
    break;
  case Treatment::NeedsLLVM7:
    if (D.is32() || D.isLibNVVM())
      D.refuse("the attribute '" + Name + "'");
    [[fallthrough]];
  case Treatment::KeepFor7:
    Keep = !D.is32();
    break;
  case Treatment::KeepForCPU:
    Keep = !D.isLibNVVM();
    break;
  case Treatment::KeepForCPU7:
    Keep = !D.isLibNVVM() && !D.is32();
    break;
  }
  if (!Keep)
    return "";
  // The kind of an unwind table is new, as is a type.
  bool HasArgument = A.isIntAttribute() && Name != "uwtable";
  return " " + (HasArgument ? A.getAsString() : Name.str());
}

std::string downgrade::spellValueAttributes(Downgrade &D, AttributeSet Attrs) {
  std::string Text;
  for (Attribute A : Attrs) {
    // On a value, LLVM 3.2 knows nothing about accesses.
    if (D.is32() && (A.hasAttribute(Attribute::ReadNone) ||
                     A.hasAttribute(Attribute::ReadOnly)))
      continue;
    Text += spellAttribute(D, A);
  }
  // Breaking these promises was undefined behavior, and now only gives poison.
  bool IsDefined = Attrs.hasAttribute(Attribute::NoUndef) && !D.is32();
  if (IsDefined && Attrs.hasAttribute(Attribute::NonNull))
    Text += " nonnull";
  if (MaybeAlign A = Attrs.getAlignment();
      A && (IsDefined || Attrs.hasAttribute(Attribute::ByVal)))
    Text += " align " + utostr(std::min<uint64_t>(A->value(), MaxAlignment));
  return Text;
}

static std::string spellMemory(Downgrade &D, MemoryEffects Effects) {
  if (Effects.doesNotAccessMemory())
    return " readnone";
  std::string Text = Effects.onlyReadsMemory() ? " readonly" : "";
  if (D.is32())
    return Text;
  if (Effects.onlyAccessesArgPointees())
    Text += " argmemonly";
  // libNVVM adds readnone to what it finds, and then fails on the combination.
  if (D.isLibNVVM())
    return Text;
  if (Effects.onlyWritesMemory())
    Text += " writeonly";
  if (Effects.onlyAccessesInaccessibleMem())
    Text += " inaccessiblememonly";
  else if (Effects.onlyAccessesInaccessibleOrArgMem() &&
           !Effects.onlyAccessesArgPointees())
    Text += " inaccessiblemem_or_argmemonly";
  return Text;
}

static std::string spellAll(Downgrade &D, AttributeSet Attrs) {
  std::string Text;
  for (Attribute A : Attrs)
    if (A.hasAttribute(Attribute::StackAlignment))
      Text += D.isLibNVVM() ? "" : " " + A.getAsString();
    else
      Text += spellAttribute(D, A);
  return Text + spellMemory(D, Attrs.getMemoryEffects());
}

// An old optimizer deletes an unused call that neither writes nor unwinds, even
// if it would not return. So only with willreturn may it be told both.

std::string downgrade::spellFunctionAttributes(Downgrade &D,
                                               const Function &F) {
  AttributeSet Attrs = F.getAttributes().getFnAttrs();
  // For a definition, it would infer both anyway.
  if (F.isDeclaration() && F.onlyReadsMemory() && !F.willReturn())
    Attrs = Attrs.removeAttribute(F.getContext(), Attribute::NoUnwind);
  return spellAll(D, Attrs);
}

std::string downgrade::spellCallAttributes(Downgrade &D, const CallBase &Call) {
  LLVMContext &Ctx = Call.getContext();
  AttributeSet Attrs = Call.getAttributes().getFnAttrs();
  if (Call.onlyReadsMemory() && !Call.hasFnAttr(Attribute::WillReturn) &&
      !Call.isInlineAsm())
    Attrs = Attrs.removeAttribute(Ctx, Attribute::NoUnwind)
                .removeAttribute(Ctx, Attribute::Memory);
  // The caller's attributes did not use to apply to its calls.
  const Function *Caller = Call.getFunction(),
                 *Callee = Call.getCalledFunction();
  if (Callee && Callee->hasName() && !Attrs.hasAttribute(Attribute::Builtin) &&
      (Caller->hasFnAttribute("no-builtins") ||
       Caller->hasFnAttribute(("no-builtin-" + Callee->getName()).str())))
    Attrs = Attrs.addAttribute(Ctx, Attribute::NoBuiltin);
  return spellAll(D, Attrs);
}

std::string downgrade::spellCallingConv(Downgrade &D,
                                        CallingConv::ID Convention) {
  enum Readers { All, CPU, CPU7 };
  static constexpr struct {
    CallingConv::ID ID;
    Readers KnownTo;
    const char *Name;
  } Conventions[] = {{CallingConv::C, All, ""},
                     {CallingConv::Fast, All, " fastcc"},
                     {CallingConv::Cold, All, " coldcc"},
                     {CallingConv::PTX_Device, All, " ptx_device"},
                     {CallingConv::PTX_Kernel, All, " ptx_kernel"},
                     {CallingConv::ARM_AAPCS, CPU, " arm_aapcscc"},
                     {CallingConv::ARM_AAPCS_VFP, CPU, " arm_aapcs_vfpcc"},
                     {CallingConv::ARM_APCS, CPU, " arm_apcscc"},
                     {CallingConv::SPIR_FUNC, CPU, " spir_func"},
                     {CallingConv::SPIR_KERNEL, CPU, " spir_kernel"},
                     {CallingConv::X86_FastCall, CPU, " x86_fastcallcc"},
                     {CallingConv::X86_StdCall, CPU, " x86_stdcallcc"},
                     {CallingConv::X86_ThisCall, CPU, " x86_thiscallcc"},
                     {CallingConv::AMDGPU_KERNEL, CPU7, " amdgpu_kernel"},
                     {CallingConv::CXX_FAST_TLS, CPU7, " cxx_fast_tlscc"},
                     {CallingConv::PreserveAll, CPU7, " preserve_allcc"},
                     {CallingConv::PreserveMost, CPU7, " preserve_mostcc"},
                     {CallingConv::Swift, CPU7, " swiftcc"},
                     {CallingConv::Win64, CPU7, " win64cc"},
                     {CallingConv::X86_64_SysV, CPU7, " x86_64_sysvcc"},
                     {CallingConv::X86_VectorCall, CPU7, " x86_vectorcallcc"}};
  // libNVVM knows a kernel by its annotation.
  if (Convention == CallingConv::PTX_Kernel && D.isLibNVVM())
    return "";
  for (auto [ID, KnownTo, Name] : Conventions) {
    if (ID != Convention)
      continue;
    if (KnownTo != All && (D.isLibNVVM() || (KnownTo == CPU7 && D.is32())))
      D.refuse("the calling convention '" + StringRef(Name).ltrim() + "'");
    return Name;
  }
  D.refuse("the calling convention 'cc " + Twine(Convention) + "'");
  return "";
}
