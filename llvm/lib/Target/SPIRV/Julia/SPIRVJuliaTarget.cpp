//===- SPIRVJuliaTarget.cpp - Julia code for OpenCL -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SPIRVJulia.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/JuliaTargets.h"

using namespace llvm;
using namespace llvm::julia;

/// No version of the back end has a storage class for it.
static constexpr unsigned PrivateStandIn = 100;

namespace {
class SPIRVTarget final : public DeviceTarget {
public:
  explicit SPIRVTarget(const TargetMachine &TM)
      : DeviceTarget(TM, "SPIR-V",
                     {spirv::GenericAddrSpace, /*Global=*/1, /*Shared=*/3,
                      spirv::ConstantAddrSpace, PrivateStandIn}) {}

  CallingConv::ID getKernelConvention() const override {
    return CallingConv::SPIR_KERNEL;
  }
  BytesParameter getBytesParameter() const override {
    return {Attribute::ByVal, Spaces.Private};
  }
  /// A driver may place the struct by the alignment of its type.
  Type *getBytesType(LLVMContext &Ctx, uint64_t Size,
                     Align Alignment) const override {
    uint64_t Unit =
        commonAlignment(std::min(Alignment, Align(8)), Size).value();
    return StructType::get(
        ArrayType::get(Type::getIntNTy(Ctx, 8 * Unit), Size / Unit));
  }
  /// OpenCL has no parameters that are bool or generic pointers.
  Type *getParameterType(Type *Ty) const override {
    if (Ty->isIntegerTy(1) || spirv::isIllegalInteger(Ty))
      return nullptr;
    if (Ty->isPointerTy() &&
        is_contained({0U, Spaces.Generic}, Ty->getPointerAddressSpace()))
      return PointerType::get(Ty->getContext(), Spaces.Global);
    return Ty;
  }

  std::optional<ThreadExit> getThreadExit() const override {
    return std::nullopt;
  }
  bool leavesOthersWaiting(Instruction &Throw) const override {
    return spirv::mayMissBarrier(Throw);
  }
  void print(IRBuilderBase &B, StringRef Message,
             StringMaker GetString) const override;

  bool selectsMath(StringRef, const Instruction &) const override {
    return true;
  }

  StringRef getDeviceScope() const override { return "device"; }
  bool hasSyncScope(StringRef Scope) const override {
    return is_contained({"device", "subgroup", "workgroup"}, Scope);
  }

  std::optional<Finding> check(const Instruction &I) const override {
    std::optional<Finding> Found = spirv::check(I);
    return Found ? Found : DeviceTarget::check(I);
  }
  bool isCallable(CallingConv::ID Convention) const override {
    return Convention == CallingConv::SPIR_FUNC ||
           DeviceTarget::isCallable(Convention);
  }

  void annotate(Function &F) const override;
  void prepare(Module &M) const override { spirv::prepare(M); }
  void guard(CodeGenModule &CM) const override { spirv::guard(CM); }
};
} // namespace

void SPIRVTarget::print(IRBuilderBase &B, StringRef Message,
                        StringMaker GetString) const {
  SmallVector<StringRef> Pieces;
  Message.split(Pieces, '%');
  Constant *Format =
      GetString("ERROR: " + join(Pieces, "%%") + "\n", Spaces.Constant);
  FunctionCallee Printf = B.GetInsertBlock()->getModule()->getOrInsertFunction(
      "_Z6printfPU3AS2Kcz",
      FunctionType::get(B.getInt32Ty(), Format->getType(), /*isVarArg=*/true));
  CallInst *Call = B.CreateCall(Printf, Format);
  if (auto *F = dyn_cast<Function>(Printf.getCallee()))
    Call->setCallingConv(F->getCallingConv());
  Call->addFnAttr(Attribute::Cold);
}

/// A ccall says nothing about its callee, and knows only C's convention.
void SPIRVTarget::annotate(Function &F) const {
  static constexpr StringLiteral WorkItemFunctions[] = {
      "_Z12get_group_idj",    "_Z12get_local_idj",     "_Z12get_work_dimv",
      "_Z13get_global_idj",   "_Z14get_local_sizej",   "_Z14get_num_groupsj",
      "_Z15get_global_sizej", "_Z17get_global_offsetj"};
  if (!F.isDeclaration()) {
    // LLVM's vectorizers would make types that OpenCL lacks.
    F.addFnAttr(Attribute::NoImplicitFloat);
  } else if (is_contained(WorkItemFunctions, F.getName())) {
    F.setDoesNotAccessMemory();
    F.setDoesNotThrow();
    F.setWillReturn();
  }
  if (F.getCallingConv() == CallingConv::SPIR_FUNC)
    for (CallInst *Call : getDirectCalls(&F))
      Call->setCallingConv(CallingConv::SPIR_FUNC);
}

void julia::registerSPIRVTarget() {
  DeviceTarget::registerTarget(
      Triple::spirv64,
      [](const TargetMachine &TM) -> std::unique_ptr<DeviceTarget> {
        return std::make_unique<SPIRVTarget>(TM);
      });
}
