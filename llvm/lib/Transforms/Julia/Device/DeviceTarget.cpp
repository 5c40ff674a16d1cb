//===- DeviceTarget.cpp - What differs between GPUs -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DeviceTarget.h"
#include "../LLVMCompat.h"
#include "BackEnds.h"
#include "Guards.h"
#include "SPIRV.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::julia;

static DeviceTarget describeNVPTX() {
  static constexpr unsigned ClusterAddrSpace[] = {7};
  static constexpr StringLiteral LibraryPrefixes[] = {"__nv_"};
  static constexpr StringLiteral MissingIntrinsics[] = {
      "llvm.fptrunc.round", "llvm.get.fp",       "llvm.read_",
      "llvm.set.fp",        "llvm.set.rounding", "llvm.write_"};
  DeviceTarget T = {};
  T.Name = "NVPTX";
  T.IntrinsicPrefix = "llvm.nvvm.";
  T.Passes = {"nvptx-clear-annotation-cache", "nvvm-reflect,nvvm-intr-range",
              ""};
  T.Approximate = approximateForPTX;
  T.KernelConvention = CallingConv::PTX_Kernel;
  T.ParameterAttribute = Attribute::ByVal;
  T.ParameterAddrSpace = 0;
  T.NeedsBytes = hasOddVector;
  T.GenericAddrSpace = 0;
  T.GlobalAddrSpace = 1;
  T.SharedAddrSpace = 3;
  T.ConstantAddrSpace = 4;
  T.PrivateAddrSpace = 5;
  T.HasAssertFail = true;
  T.Exit = Intrinsic::nvvm_exit;
  T.ExitIsPerThread = true;
  T.NeedsDebugDirectives = true;
  T.SymbolPunctuation = "_$";
  T.MathLibrary = "libdevice";
  T.GetMathFunction = [](StringRef Name, bool IsDouble) {
    return ("__nv_" + Name + (IsDouble ? "" : "f")).str();
  };
  T.LibraryPrefixes = LibraryPrefixes;
  T.GetArchitecture = [](const TargetMachine &TM) {
    return 10 * getComputeCapability(TM);
  };
  T.HasGenericPointers = [](const TargetMachine &) { return true; };
  T.HasHalfArithmetic = [](const TargetMachine &TM) {
    return getComputeCapability(TM) >= 53;
  };
  T.HasBFloatArithmetic = [](const TargetMachine &TM) {
    return getComputeCapability(TM) >= 90;
  };
  // An atomicrmw is always selected, and always as a relaxed one.
  T.SelectsOrdering = [](const Instruction &I, const TargetMachine &TM) {
    return NVPTXHasOrderings && getComputeCapability(TM) >= 70 &&
           !isa<AtomicRMWInst>(I);
  };
  T.HasSyncScope = [](StringRef Name) {
    return Name == "block" || Name == "device";
  };
  T.DeviceScope = "device";
  T.GetBarrier = [](StringRef Scope) -> Intrinsic::ID {
    if (Scope == "block")
      return Intrinsic::nvvm_membar_cta;
    return Scope == "device" ? Intrinsic::nvvm_membar_gl
                             : Intrinsic::nvvm_membar_sys;
  };
  if (NVPTXHasClusterSpace)
    T.OtherAddrSpaces = ClusterAddrSpace;
  T.MissingIntrinsics = MissingIntrinsics;
  T.Check = [](const DeviceModule &DM, const Instruction &I) {
    std::optional<Finding> Found = checkNVVMIntrinsic(I, DM.TM);
    return Found ? Found : checkSelectable(DM, I);
  };
  T.CheckGlobals = checkPTXGlobals;
  T.Prepare = legalizePTXSignatures;
  T.Guard = guardPTX;
  return T;
}

static DeviceTarget describeAMDGPU() {
  // Constants with 32-bit addresses, and buffers.
  static constexpr unsigned OtherAddrSpaces[] = {6, 7, 8};
  static constexpr StringLiteral MissingIntrinsics[] = {
      "llvm.fptrunc.round.f32", "llvm.frameaddress", "llvm.get.fpenv.i32",
      "llvm.set.fpenv.i32"};
  static constexpr StringLiteral NativeMath[] = {"exp", "exp10", "exp2",
                                                 "log", "log10", "log2"};
  static constexpr StringLiteral ApproximateMath[] = {"cos", "pow", "sin"};
  static constexpr StringLiteral LibraryPrefixes[] = {"__ockl_", "__ocml_"};
  DeviceTarget T = {};
  T.Name = "AMDGPU";
  T.IntrinsicPrefix = "llvm.amdgcn.";
  T.Passes = {"", "", "amdgpu-attributor"};
  T.KernelConvention = CallingConv::AMDGPU_KERNEL;
  T.ParameterAttribute = Attribute::ByRef;
  T.ParameterAddrSpace = 4;
  T.GenericAddrSpace = 0;
  T.GlobalAddrSpace = 1;
  T.SharedAddrSpace = 3;
  T.ConstantAddrSpace = 4;
  T.PrivateAddrSpace = 5;
  T.Exit = Intrinsic::amdgcn_endpgm;
  T.SymbolPunctuation = "_$.";
  T.MathLibrary = "OCML";
  T.GetMathFunction = [](StringRef Name, bool IsDouble) {
    return ("__ocml_" + Name + (IsDouble ? "_f64" : "_f32")).str();
  };
  T.LibraryPrefixes = LibraryPrefixes;
  T.GetLibrarySetting = getROCmSetting;
  T.HasGenericPointers = [](const TargetMachine &TM) {
    // Without a processor, the code is for no GPU that exists.
    return !TM.getTargetCPU().starts_with("generic") &&
           TM.getMCSubtargetInfo()->checkFeatures("+flat-address-space");
  };
  T.HasHalfArithmetic = [](const TargetMachine &TM) {
    return TM.getMCSubtargetInfo()->checkFeatures("+16-bit-insts");
  };
  T.HasBFloatArithmetic = [](const TargetMachine &) { return false; };
  T.NativeMath = NativeMath;
  T.ApproximateMath = ApproximateMath;
  T.SelectsOrdering = [](const Instruction &, const TargetMachine &) {
    return true;
  };
  T.HasSyncScope = [](StringRef Name) {
    Name.consume_back("-one-as");
    return is_contained(
        {"agent", "one-as", "singlethread", "wavefront", "workgroup"}, Name);
  };
  T.DeviceScope = "agent";
  T.OtherAddrSpaces = OtherAddrSpaces;
  T.MissingIntrinsics = MissingIntrinsics;
  T.Check = [](const DeviceModule &DM, const Instruction &I) {
    std::optional<Finding> Found = checkAMDGCNIntrinsic(I, DM.TM);
    if (!Found)
      Found = checkBufferPointers(I);
    return Found ? Found : checkSelectable(DM, I);
  };
  T.CheckGlobals = checkGlobals;
  T.Prepare = dropEmptyParameters;
  T.Guard = guardAMDGPU;
  return T;
}

static DeviceTarget describeSPIRV() {
  static constexpr StringLiteral WorkItemFunctions[] = {
      "_Z12get_group_idj",    "_Z12get_local_idj",     "_Z12get_work_dimv",
      "_Z13get_global_idj",   "_Z14get_local_sizej",   "_Z14get_num_groupsj",
      "_Z15get_global_sizej", "_Z17get_global_offsetj"};
  // No version of the back end has a storage class for it.
  constexpr unsigned PrivateStandIn = 100;
  DeviceTarget T = {};
  T.Name = "SPIR-V";
  T.IntrinsicPrefix = "llvm.spv.";
  T.KernelConvention = CallingConv::SPIR_KERNEL;
  T.ParameterAttribute = Attribute::ByVal;
  T.ParameterAddrSpace = PrivateStandIn;
  T.HasOpenCLParameters = true;
  T.GenericAddrSpace = 4;
  T.GlobalAddrSpace = 1;
  T.SharedAddrSpace = 3;
  T.ConstantAddrSpace = 2;
  T.PrivateAddrSpace = PrivateStandIn;
  T.Printf = "_Z6printfPU3AS2Kcz";
  T.PureFunctions = WorkItemFunctions;
  T.LacksVectors = true;
  T.SymbolPunctuation = "_";
  T.HasGenericPointers = [](const TargetMachine &) { return true; };
  T.HasHalfArithmetic = [](const TargetMachine &) { return true; };
  T.HasBFloatArithmetic = [](const TargetMachine &) { return false; };
  T.HasAllMath = true;
  T.SelectsOrdering = [](const Instruction &, const TargetMachine &) {
    return true;
  };
  T.HasSyncScope = [](StringRef Name) {
    return is_contained({"device", "subgroup", "workgroup"}, Name);
  };
  T.DeviceScope = "device";
  T.Check = [](const DeviceModule &, const Instruction &I) {
    return checkForSPIRV(I);
  };
  T.Prepare = prepareForSPIRV;
  T.Guard = guardSPIRV;
  return T;
}

const DeviceTarget *julia::getDeviceTarget(const Triple &T) {
  static const DeviceTarget NVPTX = describeNVPTX();
  static const DeviceTarget AMDGPU = describeAMDGPU();
  static const DeviceTarget SPIRV = describeSPIRV();
  switch (T.getArch()) {
  case Triple::nvptx64:
    return &NVPTX;
  case Triple::amdgcn:
    return &AMDGPU;
  case Triple::spirv64:
    return &SPIRV;
  default:
    return nullptr;
  }
}

bool julia::isDeviceTriple(const Triple &T) {
  return T.isNVPTX() || T.isAMDGCN() || T.isSPIRV();
}
