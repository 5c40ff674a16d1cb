//===- JuliaToLLVM.cpp - Lower Julia's IR ---------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Translates a module to LLVM IR, runs the device pipeline, and replaces the
/// module's contents with the import of the result. The operation itself stays,
/// and after an error so do its contents.
///
//===----------------------------------------------------------------------===//

#include "mlir/Conversion/JuliaToLLVM/JuliaToLLVM.h"
#include "Export.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMIRToLLVMTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/LLVMIRToNVVMTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/ROCDL/ROCDLToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Import.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/JuliaCompiler/Compile.h"

using namespace mlir;

namespace {
struct JuliaLowerPass : PassWrapper<JuliaLowerPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(JuliaLowerPass)

  JuliaLowerPass() = default;
  JuliaLowerPass(const JuliaLowerPass &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "julia-lower"; }
  StringRef getDescription() const override {
    return "Lower Julia's IR, in the LLVM dialect, for a GPU";
  }
  bool canScheduleOn(RegisteredOperationName name) const override {
    return name.getTypeID() == TypeID::get<ModuleOp>() ||
           name.getTypeID() == TypeID::get<gpu::GPUModuleOp>();
  }
  void getDependentDialects(DialectRegistry &registry) const override;
  void runOnOperation() override;

  FailureOr<llvm::julia::CompileOptions> getOptions(Operation *module);
  LogicalResult chooseTarget(Operation *module,
                             llvm::julia::CompileOptions &options);
  /// `names` are the kernels that the user has named for `module`.
  LogicalResult lower(Operation *module, ArrayRef<std::string> names);
  LogicalResult lowerEach(ArrayRef<gpu::GPUModuleOp> modules);

  Option<std::string> triple{
      *this, "triple",
      llvm::cl::desc("The target; by default the chip's, or the module's")};
  Option<std::string> chip{*this, "chip",
                           llvm::cl::desc("The GPU, such as sm_90 or gfx90a")};
  Option<std::string> features{*this, "features",
                               llvm::cl::desc("The target's features")};
  Option<std::string> version{
      *this, "julia", llvm::cl::desc("The Julia that wrote the IR, as 1.N")};
  ListOption<std::string> kernels{
      *this, "kernel", llvm::cl::desc("Kernels, by symbol or Julia name")};
  ListOption<std::string> libraries{
      *this, "link", llvm::cl::desc("Bitcode libraries, such as libdevice")};
  Option<unsigned> level{*this, "level", llvm::cl::init(2),
                         llvm::cl::desc("The optimization level, 0 to 3")};
  Option<uint64_t> heap{*this, "heap",
                        llvm::cl::desc("The bytes of the arena for objects")};
};
} // namespace

void JuliaLowerPass::getDependentDialects(DialectRegistry &registry) const {
  registry.insert<DLTIDialect, LLVM::LLVMDialect, NVVM::NVVMDialect>();
  registerBuiltinDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
  registerROCDLDialectTranslation(registry);
  registerLLVMDialectImport(registry);
  registerNVVMDialectImport(registry);
}

static Block &getBody(Operation *module) {
  return module->getRegion(0).front();
}

/// Takes the target from the one that is attached to `module`.
static LogicalResult readTarget(gpu::GPUModuleOp module,
                                llvm::julia::CompileOptions &options) {
  ArrayAttr targets = module.getTargetsAttr();
  if (!targets || targets.empty())
    return success();
  if (targets.size() > 1)
    return emitError(module.getLoc(), "Julia's IR is lowered for one target; "
                                      "choose it with triple= or chip=");
  auto read = [&](auto target) {
    options.Triple = target.getTriple();
    options.Processor = target.getChip();
    options.Features = target.getFeatures();
  };
  if (auto target = dyn_cast<NVVM::NVVMTargetAttr>(targets[0]))
    read(target);
  else if (auto target = dyn_cast<ROCDL::ROCDLTargetAttr>(targets[0]))
    read(target);
  return success();
}

LogicalResult
JuliaLowerPass::chooseTarget(Operation *module,
                             llvm::julia::CompileOptions &options) {
  auto gpuModule = dyn_cast<gpu::GPUModuleOp>(module);
  bool hasOneTarget = gpuModule && gpuModule.getTargetsAttr() &&
                      gpuModule.getTargetsAttr().size() == 1;
  if (gpuModule && (hasOneTarget || (triple.empty() && chip.empty())) &&
      failed(readTarget(gpuModule, options)))
    return failure();
  if (!triple.empty())
    options.Triple = triple;
  if (!chip.empty() && chip != options.Processor) {
    options.Processor = chip;
    options.Features.clear();
  }
  if (features.hasValue())
    options.Features = features;
  return success();
}

FailureOr<llvm::julia::CompileOptions>
JuliaLowerPass::getOptions(Operation *module) {
  llvm::julia::CompileOptions options;
  std::string text = "level=" + std::to_string(level);
  if (!version.empty())
    text += ";julia=" + version;
  if (llvm::Error error = options.Device.parse(getArgument(), text))
    return emitError(module->getLoc(), llvm::toString(std::move(error)));
  if (heap.hasValue())
    options.Device.HeapSize = heap;
  for (const std::string &path : libraries)
    options.Device.Libraries.push_back({path});

  options.Output = llvm::julia::OutputKind::Bitcode;
  options.OnWarningContext = module;
  options.OnWarning = [](const llvm::DiagnosticInfo *info, void *op) {
    if (info->getSeverity() != llvm::DS_Warning)
      return;
    std::string message;
    llvm::raw_string_ostream stream(message);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    info->print(printer);
    emitWarning(static_cast<Operation *>(op)->getLoc(), message);
  };
  return options;
}

static llvm::Expected<std::unique_ptr<llvm::Module>>
compile(const llvm::Module &input, const llvm::julia::CompileOptions &options) {
  SmallString<0> bitcode;
  llvm::raw_svector_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(input, stream);
  auto output = llvm::julia::compile(
      llvm::MemoryBufferRef(bitcode, input.getModuleIdentifier()), options);
  if (!output)
    return output.takeError();
  return llvm::parseBitcodeFile(**output, input.getContext());
}

/// A module says what its contents are for. A `gpu.module` has its targets for
/// that, so it gains no attribute.
static void describeTarget(Operation *module, const llvm::Triple &triple,
                           const llvm::DataLayout &dataLayout) {
  MLIRContext *context = module->getContext();
  auto update = [&](StringRef name, Attribute value) {
    if (isa<ModuleOp>(module) || module->hasAttr(name))
      module->setAttr(name, value);
  };
  update(LLVM::LLVMDialect::getTargetTripleAttrName(),
         StringAttr::get(context, triple.str()));
  update(LLVM::LLVMDialect::getDataLayoutAttrName(),
         StringAttr::get(context, dataLayout.getStringRepresentation()));
  if (Attribute layout = translateDataLayout(dataLayout, context))
    update(DLTIDialect::kDataLayoutAttrName, layout);
}

static void replaceContents(Operation *module, ModuleOp lowered) {
  SymbolTable old(module);
  for (Operation &op : *lowered.getBody()) {
    auto name = op.getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
    if (Operation *before = name ? old.lookup(name) : nullptr)
      for (NamedAttribute attribute : before->getDiscardableAttrs())
        op.setAttr(attribute.getName(), attribute.getValue());
    auto function = dyn_cast<LLVM::LLVMFuncOp>(op);
    if (function && isa<gpu::GPUModuleOp>(module) &&
        llvm::is_contained({LLVM::CConv::PTX_Kernel, LLVM::CConv::AMDGPU_KERNEL,
                            LLVM::CConv::SPIR_KERNEL},
                           function.getCConv()))
      op.setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                 UnitAttr::get(op.getContext()));
  }
  Block &body = getBody(module);
  body.clear();
  body.getOperations().splice(body.end(), lowered.getBody()->getOperations());
}

/// Whether `module` is in LLVM's dialects, or has Julia's IR all the same.
static bool mayBeJulia(Operation *module) {
  Block &body = getBody(module);
  auto stopAtOthers = [](Operation *op) {
    return isa_and_present<LLVM::LLVMDialect, NVVM::NVVMDialect,
                           ROCDL::ROCDLDialect>(op->getDialect())
               ? WalkResult::advance()
               : WalkResult::interrupt();
  };
  return !body.walk(stopAtOthers).wasInterrupted() ||
         llvm::any_of(body.getOps<LLVM::LLVMFuncOp>(),
                      [](LLVM::LLVMFuncOp function) {
                        return function.getName().starts_with("julia.");
                      });
}

LogicalResult JuliaLowerPass::lower(Operation *module,
                                    ArrayRef<std::string> names) {
  if (!mayBeJulia(module))
    return success();
  FailureOr<llvm::julia::CompileOptions> options = getOptions(module);
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> input;
  if (failed(options) || !(input = julia::exportModule(module, context)))
    return failure();
  if (!llvm::julia::needsDeviceLowering(*input, options->Device))
    return success();
  if (failed(chooseTarget(module, *options)))
    return failure();
  julia::restoreAnnotations(*input);

  std::vector<std::string> &entries = options->Device.Kernels;
  llvm::append_range(entries, names);
  for (auto function : getBody(module).getOps<LLVM::LLVMFuncOp>())
    if (gpu::GPUDialect::isKernel(function) && !function.isExternal())
      entries.push_back(function.getName().str());
  if (entries.empty() && kernels.hasValue() && kernels.empty())
    entries.emplace_back();
  if (llvm::Function *kernel = julia::findCapturedKernel(*input);
      kernel && !llvm::is_contained(entries, ""))
    entries.push_back(kernel->getName().str());

  std::unique_ptr<llvm::Module> output;
  if (llvm::Error error = compile(*input, *options).moveInto(output))
    return emitError(module->getLoc(), llvm::toString(std::move(error)));
  const llvm::Triple target = output->getTargetTriple();
  const llvm::DataLayout dataLayout = output->getDataLayout();
  // The import would warn of the parts of the layout that MLIR does not model.
  output->setDataLayout("");
  OwningOpRef<ModuleOp> lowered = translateLLVMIRToModule(
      std::move(output), &getContext(), /*emitExpensiveWarnings=*/false,
      /*dropDICompositeTypeElements=*/false, /*loadAllDialects=*/false);
  if (!lowered)
    return failure();
  describeTarget(module, target, dataLayout);
  replaceContents(module, *lowered);
  return success();
}

/// Whether `name` is the symbol or the Julia name of a function in `module`.
static bool defines(gpu::GPUModuleOp module, StringRef name) {
  return llvm::any_of(
      module.getOps<LLVM::LLVMFuncOp>(), [&](LLVM::LLVMFuncOp function) {
        StringRef symbol = function.getName();
        return !function.isExternal() &&
               (symbol == name || (symbol.consume_front("julia_") &&
                                   symbol.rsplit('_').first == name));
      });
}

LogicalResult JuliaLowerPass::lowerEach(ArrayRef<gpu::GPUModuleOp> modules) {
  for (StringRef name : kernels)
    if (!name.empty() && llvm::none_of(modules, [&](gpu::GPUModuleOp module) {
          return defines(module, name);
        }))
      return emitError(getOperation()->getLoc())
             << "no gpu.module defines the kernel '" << name << "'";
  bool succeeded = true;
  for (gpu::GPUModuleOp module : modules) {
    SmallVector<std::string> names;
    llvm::copy_if(kernels, std::back_inserter(names), [&](StringRef name) {
      return name.empty() || defines(module, name);
    });
    succeeded &= lower(module, names).succeeded();
  }
  return success(succeeded);
}

void JuliaLowerPass::runOnOperation() {
  Operation *root = getOperation();
  // Around a gpu.module there is the host's code.
  auto nested = llvm::to_vector(getBody(root).getOps<gpu::GPUModuleOp>());
  if (failed(nested.empty() ? lower(root, *kernels) : lowerEach(nested)))
    signalPassFailure();
}

std::unique_ptr<Pass> mlir::createJuliaLowerPass() {
  return std::make_unique<JuliaLowerPass>();
}

void mlir::registerJuliaLowerPass() { registerPass(createJuliaLowerPass); }
