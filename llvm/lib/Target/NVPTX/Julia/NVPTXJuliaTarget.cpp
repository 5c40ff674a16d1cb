//===- NVPTXJuliaTarget.cpp - Julia code on NVIDIA's GPUs -----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NVPTXJulia.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/Target/JuliaTargets.h"
#include "llvm/Transforms/Julia/Utils/Signatures.h"
#include <atomic>

using namespace llvm;
using namespace llvm::julia;

static std::atomic<void (*)(const Module *)> ClearAnnotationCache;

static bool isOddScalar(Type *Ty) {
  return Ty->getScalarType()->isX86_FP80Ty() ||
         (!NVPTXPassesWideScalars && Ty->getScalarSizeInBits() > 64 &&
          !Ty->isIntegerTy(128));
}

/// Whether \p Ty has a vector whose elements are narrower than 16 bits, or are
/// not a power of two in number or width.
static bool hasOddVector(Type *Ty) {
  return hasPart(Ty, [](Type *Part) {
    auto *Vector = dyn_cast<FixedVectorType>(Part);
    if (!Vector)
      return false;
    unsigned Width = Vector->getScalarSizeInBits();
    return !isPowerOf2_32(Vector->getNumElements()) ||
           (Vector->isIntOrIntVectorTy() &&
            (Width < 16 || !isPowerOf2_32(Width)));
  });
}

/// Whether a key of nvvm.annotations or an attribute limits a block's threads.
static bool isThreadBound(StringRef Name) {
  Name.consume_front("nvvm.");
  return Name.starts_with("maxntid") || Name.starts_with("reqntid");
}

static bool hasPTXThreadBound(const Function &F) {
  for (Attribute Attr : F.getAttributes().getFnAttrs())
    if (Attr.isStringAttribute() && isThreadBound(Attr.getKindAsString()))
      return true;
  const NamedMDNode *All = F.getParent()->getNamedMetadata("nvvm.annotations");
  return All && any_of(All->operands(), [&](const MDNode *Node) {
           return Node->getNumOperands() != 0 &&
                  mdconst::dyn_extract_or_null<Function>(Node->getOperand(0)) ==
                      &F &&
                  any_of(Node->operands(), [](const MDOperand &Op) {
                    const auto *Key = dyn_cast_if_present<MDString>(Op.get());
                    return Key && isThreadBound(Key->getString());
                  });
         });
}

static CallInst *callDriver(IRBuilderBase &B, StringRef Name, Type *Result,
                            ArrayRef<Value *> Given) {
  SmallVector<Value *> Args(Given);
  SmallVector<Type *> Params(
      map_range(Args, [](Value *Arg) { return Arg->getType(); }));
  FunctionCallee Callee = B.GetInsertBlock()->getModule()->getOrInsertFunction(
      Name, FunctionType::get(Result, Params, /*isVarArg=*/false));

  // The user's own declaration takes integers up to Julia 1.11.
  auto *Own = dyn_cast<Function>(Callee.getCallee());
  if (Own && !Own->isVarArg() &&
      all_of_zip(Params, Own->args(), [](Type *Ty, Argument &Param) {
        return Param.getType() == Ty ||
               (Ty->isPointerTy() && Param.getType()->isIntegerTy(64));
      })) {
    Callee = Own;
    for (auto [Arg, Param] : zip_equal(Args, Own->args()))
      Arg = B.CreateBitOrPointerCast(Arg, Param.getType());
  }
  return B.CreateCall(Callee, Args);
}

namespace {
class NVPTXTarget final : public DeviceTarget {
public:
  explicit NVPTXTarget(const TargetMachine &TM)
      : DeviceTarget(TM, "NVPTX",
                     {/*Generic=*/0, /*Global=*/1, /*Shared=*/3, /*Constant=*/4,
                      /*Private=*/5}) {}

  CallingConv::ID getKernelConvention() const override {
    return CallingConv::PTX_Kernel;
  }
  BytesParameter getBytesParameter() const override {
    return {Attribute::ByVal, Spaces.Generic};
  }
  Type *getParameterType(Type *Ty) const override {
    return hasOddVector(Ty) ? nullptr : DeviceTarget::getParameterType(Ty);
  }
  void boundThreads(Function &Kernel, unsigned MaxThreads) const override;

  std::optional<ThreadExit> getThreadExit() const override {
    return ThreadExit{Intrinsic::nvvm_exit, /*EndsWave=*/false};
  }
  bool canReportFailure() const override { return true; }
  void reportFailure(IRBuilderBase &B,
                     const FailureReport &Report) const override;
  bool canPrintValues() const override { return true; }
  void printValues(IRBuilderBase &B, Value *Format,
                   Value *Values) const override {
    callDriver(B, "vprintf", B.getInt32Ty(), {Format, Values});
  }

  bool hasHalfArithmetic() const override {
    return getComputeCapability(TM) >= 53;
  }
  bool hasBFloatArithmetic() const override {
    return getComputeCapability(TM) >= 90;
  }
  StringRef getMathLibrary() const override { return "libdevice"; }
  std::string getMathFunction(StringRef Name, bool IsDouble) const override {
    return "__nv_" + DeviceTarget::getMathFunction(Name, IsDouble);
  }
  bool isLibraryFunction(StringRef Name) const override {
    return Name.starts_with("__nv_");
  }
  Error configureLibraries(Module &M, const Function *) const override {
    return foldArchitecture(M, TM);
  }
  Value *approximate(Instruction &I) const override {
    return approximateForPTX(I);
  }

  StringRef getDeviceScope() const override { return "device"; }
  bool hasSyncScope(StringRef Scope) const override {
    return Scope == "block" || Scope == "device";
  }
  /// The back end drops the ordering of an atomicrmw, which a guard makes up
  /// for.
  bool selectsOrdering(const Instruction &I) const override {
    if (const auto *RMW = dyn_cast<AtomicRMWInst>(&I))
      return hasOrderedForm(*RMW, TM);
    return NVPTXHasOrderings && getComputeCapability(TM) >= 70;
  }
  void createFence(IRBuilderBase &B, StringRef Scope) const override {
    B.CreateIntrinsic(Scope == "block"    ? Intrinsic::nvvm_membar_cta
                      : Scope == "device" ? Intrinsic::nvvm_membar_gl
                                          : Intrinsic::nvvm_membar_sys,
                      ArrayRef<Type *>(), {});
  }

  std::optional<Finding> check(const Instruction &I) const override {
    std::optional<Finding> Found = checkNVVMIntrinsic(I, TM);
    return Found ? Found : DeviceTarget::check(I);
  }
  GlobalRefusals checkGlobals(const Module &M) const override {
    GlobalRefusals Found = DeviceTarget::checkGlobals(M);
    checkPTXGlobals(M, TM, Found);
    return Found;
  }
  bool hasOtherAddrSpace(unsigned AS) const override {
    constexpr unsigned Cluster = 7;
    return NVPTXHasClusterSpace && AS == Cluster;
  }
  bool lacksIntrinsic(StringRef Name) const override {
    static constexpr StringLiteral Prefixes[] = {
        "llvm.fptrunc.round", "llvm.get.fp",       "llvm.read_",
        "llvm.set.fp",        "llvm.set.rounding", "llvm.write_"};
    return any_of(Prefixes, [&](StringRef P) { return Name.starts_with(P); });
  }
  bool isCallable(CallingConv::ID Convention) const override {
    return Convention == CallingConv::PTX_Device ||
           DeviceTarget::isCallable(Convention);
  }

  /// The cache is for the whole process, and goes by the address of a module.
  void forget(const Module &M) const override {
    if (auto *Clear = ClearAnnotationCache.load())
      Clear(&M);
  }
  SmallVector<StringRef> getEarlyPasses() const override {
    return {"nvvm-reflect", "nvvm-intr-range"};
  }
  /// The back end aborts on a parameter of size zero, and on most scalars of
  /// over 64 bits. In LLVM 19 it misreads vectors of bytes (#128853).
  void prepare(Module &M) const override {
    addStandInFences(M, *this);
    rewriteSignatures(M, [](Type *Ty) {
      return hasPart(Ty, isOddScalar) ||
             (!NVPTXPassesOddVectors && hasOddVector(Ty));
    });
  }
  void reduceDebugInfo(Module &M) const override { useDebugDirectives(M); }
  StringRef getSymbolPunctuation() const override { return "_$"; }
  bool isReservedSymbol(StringRef Name) const override {
    return is_contained({"A7", "WARP_SZ", "function_name", "inlined_at"}, Name);
  }
  StringRef getMissingFeature(const Module &M) const override {
    return getMissingPTXFeature(M, TM);
  }
  void guard(CodeGenModule &CM) const override { guardPTX(CM); }
};
} // namespace

void NVPTXTarget::boundThreads(Function &Kernel, unsigned MaxThreads) const {
  if (hasPTXThreadBound(Kernel))
    return;
  // NVPTX has gone from the annotation to the attribute, and ignores the other.
  Kernel.addFnAttr("nvvm.maxntid", utostr(MaxThreads));
  LLVMContext &Ctx = Kernel.getContext();
  Metadata *Annotation[] = {ValueAsMetadata::get(&Kernel),
                            MDString::get(Ctx, "maxntidx"),
                            ValueAsMetadata::get(ConstantInt::get(
                                Type::getInt32Ty(Ctx), MaxThreads))};
  Kernel.getParent()
      ->getOrInsertNamedMetadata("nvvm.annotations")
      ->addOperand(MDNode::get(Ctx, Annotation));
}

/// The driver prints a failed assertion.
void NVPTXTarget::reportFailure(IRBuilderBase &B,
                                const FailureReport &Report) const {
  CallInst *Call =
      callDriver(B, "__assertfail", B.getVoidTy(),
                 {Report.Message, Report.File, Report.Line, Report.Function,
                  /*CharSize=*/B.getInt64(1)});
  Call->addFnAttr(Attribute::Cold);
  Call->setDoesNotThrow();
}

void julia::registerNVPTXTarget(void (*ClearCache)(const Module *)) {
  ClearAnnotationCache = ClearCache;
  DeviceTarget::registerTarget(
      Triple::nvptx64,
      [](const TargetMachine &TM) -> std::unique_ptr<DeviceTarget> {
        return std::make_unique<NVPTXTarget>(TM);
      });
}
