//===- Check.cpp - Report what a GPU cannot run ---------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Runs after optimization, so that only what is still there is refused. All of
/// a module's refusals go out as one diagnostic, because a driver may stop at
/// the first.
///
//===----------------------------------------------------------------------===//

#include "../Analysis/CallPaths.h"
#include "../Analysis/HostAddresses.h"
#include "../Analysis/Identities.h"
#include "../Analysis/Mistakes.h"
#include "../Analysis/StackObjects.h"
#include "../Hooks.h"
#include "../Lower/Legalize.h"
#include "../Placeholders.h"
#include "../Symbols.h"
#include "Explanation.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Leftovers.h"

using namespace llvm;
using namespace llvm::julia;

using Refusals = std::vector<Refusal>;

static Finding refuseTry() {
  return refuse("an exception handler that is not one of Julia's `try`",
                "test for the condition before it throws");
}

static Finding refuseOptimized(StringRef Name) {
  return refuse(Name + " is from IR that Julia has already lowered for a CPU",
                "get the IR with optimize=false");
}

static Finding refuseHostMemory(const Twine &Which) {
  return refuse("the kernel uses an object in host memory" + Which,
                "pass it as an argument");
}

static Finding refuseUndefined(const HostObject &Name) {
  return refuse("`" + Name.getShortName() + "` is not defined",
                "check its spelling, and that its package is imported");
}

/// Nothing unless \p Binding is that of a global.
static std::optional<Finding> describeGlobal(const HostObject &Binding) {
  if (Binding.Kind == HostObject::Undefined)
    return refuseUndefined(Binding);
  if (Binding.Kind != HostObject::Variable)
    return std::nullopt;
  return refuse("the global `" + Binding.getShortName() +
                    "` is not a constant" +
                    (Binding.Tag ? "" : ", or is not defined"),
                "make it `const`, or pass it as an argument");
}

static Finding describeHostAccess(const HostObjects &Objects,
                                  const Value &Origin) {
  if (const auto *Arg = dyn_cast<Argument>(&Origin))
    return refuse(
        describeArgument(*Arg) +
            (isTrackedPointer(Arg->getType())
                 ? HostArgumentReason
                 : " of the kernel refers to an object in host memory"),
        HostArgumentHint);
  if (isa<TypeOfInst>(Origin))
    return refuse("the kernel reads a type, which is in host memory",
                  "test only for concrete types");
  const HostObject *Object = Objects.find(&Origin);
  if (Object && Object->Kind == HostObject::Exception)
    return refuse(Twine("a handler needs the ") +
                      (Object->Tag ? "fields" : "type") +
                      " of an exception that a GPU cannot build",
                  "throw an exception of your own, with only constants and "
                  "numbers in it, or catch without looking at it");
  if (std::optional<Finding> Found =
          Object ? describeGlobal(*Object) : std::nullopt)
    return *Found;
  std::string Which = Object ? Objects.describe(*Object) : "";
  Finding Found = refuseHostMemory(Which.empty() ? "" : ": " + Which);
  if (!Object || !Object->Tag)
    Found.Hint += "; if it is immutable, JuliaPasses.jl or capture.jl can put "
                  "it into the module";
  return Found;
}

/// Julia looks up a global that is not a constant when the code runs.
static std::optional<Finding> checkGlobalLookup(const HostObjects &Objects,
                                                const Instruction &I) {
  // Up to Julia 1.11, a name without a value has no binding yet.
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  bool IsByName = Callee &&
                  getRuntimeName(*Callee).starts_with("get_binding_") &&
                  getRuntimeName(*Callee).ends_with("_or_error");
  for (const Value *Operand : I.operands()) {
    const HostObject *Object =
        isa<ConstantExpr>(Operand) ? Objects.find(Operand) : nullptr;
    if (!Object)
      continue;
    if (IsByName && Object->Kind == HostObject::Symbol)
      return refuseUndefined(*Object);
    if (std::optional<Finding> Found = describeGlobal(*Object))
      return Found;
  }
  return std::nullopt;
}

static Finding describeRuntimeFunction(const GlobalValue &Symbol) {
  StringRef Name = getRuntimeName(Symbol);
  if (Name == "apply_generic" || Name == "invoke" || Name.starts_with("f_"))
    return refuse("dynamic dispatch, through " + Symbol.getName(),
                  "look for a non-constant global or an unstable type");
  if (Name.contains("excstack") || Name.starts_with("pop_handler") ||
      Name == "enter_handler")
    return refuseTry();
  if (Name.starts_with("gc_") && Name.contains("alloc"))
    return refuseOptimized(Symbol.getName());
  if (Name.starts_with("get_nth_field"))
    return refuse("a field is chosen at run time, through " + Symbol.getName(),
                  "index a tuple of mixed types only with constants");
  if (Name.starts_with("box_float"))
    return refuse(
        "the type tag for " + Symbol.getName() +
            " is not known, and a type test could see it",
        "keep the value out of fields and variables of abstract type");
  return refuse("a call into the Julia runtime: " + Symbol.getName(),
                "a GPU has no runtime; avoid arrays, strings and I/O");
}

static std::optional<Finding> describeSymbol(const DeviceModule &DM,
                                             const GlobalValue &Symbol) {
  switch (getSymbolKind(Symbol)) {
  case SymbolKind::MissingMethod:
    if (DM.Opts.PreLink)
      return std::nullopt;
    return refuse("the body of " + getSourceName(Symbol) + " (" +
                      Symbol.getName() + ") is missing",
                  "code_llvm prints one function; mark the callee @inline, or "
                  "capture the kernel with its callees, as capture.jl does");
  case SymbolKind::ForeignBinding:
    return refuse("a call into the Julia runtime or a host library: " +
                      getSourceName(Symbol),
                  "a GPU cannot ccall; call a device function with llvmcall");
  default:
    if (isa<Function>(Symbol))
      return describeRuntimeFunction(Symbol);
    if (getRuntimeName(Symbol) == "small_typeof")
      return refuse("the kernel reads " + Symbol.getName() +
                        ", the host's table of types",
                    "test only for concrete types");
    return refuseHostMemory(": " + Symbol.getName());
  }
}

static std::optional<Finding> checkIntrinsic(const DeviceModule &DM,
                                             const Use &U, IntrinsicKind Kind) {
  StringRef Name = U->getName();
  if (std::optional<Finding> Found =
          checkVersionHas(DM.D, getRequiredFeature(Kind), Name))
    return Found;
  if (std::optional<std::string> Why = checkIntrinsicUse(U, Kind))
    return refuse(*Why, "");
  switch (Kind) {
  case IntrinsicKind::ExceptEnter:
    return refuseTry();
  case IntrinsicKind::AtomicModify:
    return refuse(Name + " could not be expanded", "");
  case IntrinsicKind::AllocBytes:
  case IntrinsicKind::NewFrame:
  case IntrinsicKind::PushFrame:
  case IntrinsicKind::PopFrame:
  case IntrinsicKind::GetFrameSlot:
  case IntrinsicKind::QueueRoot:
    return refuseOptimized(Name);
  default:
    return std::nullopt;
  }
}

static std::optional<Finding> checkFunction(const DeviceModule &DM,
                                            const Use &U, const Function &F) {
  if (IntrinsicKind Kind = classifyName(F); Kind != IntrinsicKind::None)
    return checkIntrinsic(DM, U, Kind);
  StringRef Name = F.getName();
  if (F.isTargetIntrinsic() &&
      Name.split('.').second.split('.').first !=
          Triple::getArchTypePrefix(DM.TM.getTargetTriple().getArch()))
    return refuse(Name + " is an intrinsic of another target than " +
                      DM.Target.Name,
                  "generate the kernel for this GPU, or change -mtriple");
  if (F.isDeclaration() && F.getIntrinsicID() == Intrinsic::not_intrinsic &&
      (F.isIntrinsic() || Name.starts_with("julia.")) &&
      Name != ThrowInst::Name && Name != StateGetterName)
    return refuse("unknown intrinsic " + Name, "");
  return std::nullopt;
}

/// Whether \p I uses the task, and does not merely compute an address in it.
static bool usesTask(const Instruction &I) {
  if (isa<GetElementPtrInst, CastInst>(I) && !I.getType()->isIntegerTy())
    return false;
  return any_of(I.operands(), [](const Value *V) {
    return V->getType()->isPointerTy() &&
           isa<GetPGCStackInst>(getUnderlyingObject(V, /*MaxLookup=*/32));
  });
}

static bool needsDynamicStack(const Instruction &I) {
  if (const auto *Alloca = dyn_cast<AllocaInst>(&I))
    return !isa<ConstantInt>(Alloca->getArraySize());
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && is_contained({Intrinsic::stacksave, Intrinsic::stackrestore},
                              Call->getIntrinsicID());
}

static std::optional<Finding> check(const DeviceModule &DM,
                                    const HostObjects &Objects,
                                    HostAddresses &Host, const Instruction &I,
                                    bool &IsSymptom) {
  if (const auto *Marked = dyn_cast<RefusalInst>(&I))
    return refuse(Marked->getReason(), Marked->getHint());
  for (const Use &U : I.operands()) {
    if (const auto *F = dyn_cast<Function>(U))
      if (std::optional<Finding> Found = checkFunction(DM, U, *F))
        return Found;
    if (const auto *C = dyn_cast<Constant>(U); C && C->isThreadDependent())
      return refuse("a thread-local variable", "use a local variable");
  }
  if (std::optional<Finding> Found = checkGlobalLookup(Objects, I))
    return Found;
  if (const GlobalValue *Symbol = findHostSymbol(I)) {
    StringRef Boxed =
        isa<CallBase>(I) ? getBoxedVariables(cast<CallBase>(I)) : "";
    if (!Boxed.empty())
      return refuse("`" + Boxed +
                        "` is captured by a closure and assigned to, so its "
                        "type is not known",
                    "keep it in a Ref, or give the closure a variable of its "
                    "own with `let`");
    IsSymptom = getSymbolKind(*Symbol) == SymbolKind::Runtime;
    return describeSymbol(DM, *Symbol);
  }
  if (const auto *Call = dyn_cast<CallBase>(&I)) {
    if (!Host.getOrigins(isa<GenericCallInst>(Call)
                             ? Call->getArgOperandUse(0)
                             : Call->getCalledOperandUse())
             .empty())
      return refuse("a call into the Julia runtime or a host library",
                    "a GPU cannot ccall; call a device function with llvmcall");
    if (Call->hasFnAttr(Attribute::ReturnsTwice) || isa<InvokeInst>(Call))
      return refuseTry();
  }
  if (const Value *Origin = Host.findAccess(I)) {
    const HostObject *Object = Objects.find(Origin);
    IsSymptom = !isa<Argument>(Origin) &&
                (!Object || (Object->Name.empty() && !Object->Tag &&
                             Object->Kind == HostObject::Value));
    return describeHostAccess(Objects, *Origin);
  }
  if (const Value *Origin = Host.findFalseIdentity(I)) {
    if (const HostObject *Lost = Objects.find(Origin);
        Lost && Lost->Kind == HostObject::Exception)
      return describeHostAccess(Objects, *Origin);
    const auto *Arg = dyn_cast<Argument>(Origin);
    return refuse(
        (Arg ? describeArgument(*Arg) + " of the kernel is compared with"
             : "the kernel stores") +
            " a constant that has another address on the host",
        "use a number, such as an @enum, in its place");
  }
  if (usesTask(I))
    return refuse("the current task does not exist on the device",
                  "avoid task-local state, such as the default random numbers");
  if (needsDynamicStack(I))
    return refuse("stack memory whose size is not a constant",
                  "give it a fixed size");
  if (std::optional<Finding> Found = checkAtomic(DM, I))
    return Found;
  if (std::optional<Finding> Found = checkArithmetic(DM, I))
    return Found;
  return DM.Target.check(I);
}

static Refusals findRefusals(DeviceModule &DM) {
  removeUnusedGlobals(DM.M);
  HostObjects Objects(DM.M);
  HostAddresses Host(DM, Objects);
  Refusals Found;
  for (Function &F : DM.M) {
    // Its user is refused, in words that the programmer knows.
    if (getSymbolKind(F) == SymbolKind::ForeignBinding && F.hasLocalLinkage())
      continue;
    for (Instruction &I : instructions(F)) {
      bool IsSymptom = false;
      if (std::optional<Finding> What = check(DM, Objects, Host, I, IsSymptom))
        Found.push_back({&F, &I, std::move(*What), IsSymptom});
    }
  }
  // What is refused already takes objects to where they cannot be followed.
  if (SmallVector<AllocInst *> Allocs = DM.getCalls<AllocInst>();
      Found.empty() && !Allocs.empty()) {
    CallPaths Paths(DM);
    for (const AllocInst *Alloc : placeObjects(DM, Allocs).Shared)
      if (DM.isKernel(*Paths.getPath(*Alloc).back()->getFunction()))
        Found.push_back({Alloc->getFunction(), Alloc,
                         refuse("an object is freed when its thread ends, but "
                                "another thread may hold this one",
                                "give other threads a pointer, under "
                                "GC.@preserve, or a copy of the contents")});
  }
  for (StringRef Name : hook::All)
    if (Function *F = DM.M.getFunction(Name);
        F && !F->isDeclaration() && !getHook(DM, Name))
      Found.push_back({F, &F->getEntryBlock().front(),
                       refuse(Name + " has the wrong signature",
                              "it must be " + getHookSignature(Name))});
  return Found;
}

bool julia::hasRefusals(Module &M, const DeviceOptions &Opts,
                        const TargetMachine *TM) {
  bool Found = false;
  withDeviceModule(M, Opts, TM, [&](DeviceModule &DM) {
    Found = !findRefusals(DM).empty() || !DM.Target.checkGlobals(DM.M).empty();
  });
  return Found;
}

/// Makes a trap of each function with a refusal, and of all that call one.
static void trapRefusedFunctions(Module &M, const Refusals &Found) {
  SmallSetVector<Function *, 8> Refused;
  for (const Refusal &R : Found)
    Refused.insert(cast<Function>(const_cast<GlobalValue *>(R.Owner)));
  for (size_t Next = 0; Next != Refused.size(); ++Next)
    for (User *U : Refused[Next]->users())
      if (auto *I = dyn_cast<Instruction>(U))
        Refused.insert(I->getFunction());
  for (Function *F : Refused)
    replaceBodyWithTrap(*F);
  removeUnusedGlobals(M);
}

/// An instruction that uses \p GV, if one does so directly.
static const Instruction *findUse(const GlobalValue &GV) {
  auto It = find_if(GV.users(), IsaPred<Instruction>);
  return It == GV.user_end() ? nullptr : cast<Instruction>(*It);
}

void DeviceCheckPass::lower(DeviceModule &DM) {
  Refusals Found = findRefusals(DM);
  GlobalRefusals Globals = DM.Target.checkGlobals(DM.M);
  if (Found.empty() && Globals.empty())
    return;

  Refusals All = Found;
  for (auto &[GV, What] : Globals)
    All.push_back({GV, findUse(*GV), What});
  DM.M.getContext().diagnose(DiagnosticInfoJulia(
      ErrorKind::Device,
      DM.M.getModuleIdentifier() + ": " + DM.Target.Name +
          " cannot run this Julia code",
      Found.empty() ? "" : Found.front().Owner->getName(), explain(DM, All)));
  if (Globals.empty())
    trapRefusedFunctions(DM.M, Found);
  else
    removeAllCode(DM.M);
}
