//===- Export.cpp - From the LLVM dialect to Julia's IR -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The LLVM dialect has no place for unknown intrinsics, for most metadata and
/// for some attributes of parameters. What the device pipeline needs of those
/// follows from the names and conventions that are left.
///
//===----------------------------------------------------------------------===//

#include "Export.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Dialect.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace mlir;

/// The import takes llvm.julia.gc_preserve_begin for an intrinsic of LLVM's,
/// which the export then cannot find. Such calls become ordinary ones.
static void callUnknownIntrinsics(Operation *module) {
  SymbolTable symbols(module);
  module->walk([&](LLVM::CallIntrinsicOp op) {
    StringRef name = op.getIntrin();
    if (llvm::Intrinsic::lookupIntrinsicID(name))
      return;
    auto callee = symbols.lookup<LLVM::LLVMFuncOp>(name);
    if (!callee) {
      bool isVariadic = name == "llvm.julia.gc_preserve_begin";
      SmallVector<Type> parameters;
      if (!isVariadic)
        llvm::append_range(parameters, op.getArgs().getTypes());
      Type result = op.getNumResults()
                        ? op.getType(0)
                        : LLVM::LLVMVoidType::get(op.getContext());
      OpBuilder detached(op.getContext());
      callee = LLVM::LLVMFuncOp::create(
          detached, op.getLoc(), name,
          LLVM::LLVMFunctionType::get(result, parameters, isVariadic));
      symbols.insert(callee);
    }
    LLVM::LLVMFunctionType type = callee.getFunctionType();
    bool returnsNothing = isa<LLVM::LLVMVoidType>(type.getReturnType());
    // The export reports a call that contradicts an earlier one.
    if ((op.getNumResults() ? op.getType(0) != type.getReturnType()
                            : !returnsNothing) ||
        (!type.isVarArg() &&
         !llvm::equal(type.getParams(), op.getArgs().getTypes())))
      return;
    OpBuilder builder(op);
    op->replaceAllUsesWith(
        LLVM::CallOp::create(builder, op.getLoc(), callee, op.getArgs()));
    op->erase();
  });
}

std::unique_ptr<llvm::Module> julia::exportModule(Operation *module,
                                                  llvm::LLVMContext &context) {
  OwningOpRef<Operation *> copy = module->clone();
  callUnknownIntrinsics(copy.get());
  auto name =
      module->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
  // Until it is lowered, Julia's IR may break the verifier's rules for a GPU.
  return translateModuleToLLVMIR(copy.get(), context,
                                 name ? name.getValue() : "module",
                                 /*disableVerification=*/true);
}

/// Julia names such a variable after a type, a binding, a method, a symbol or
/// any other object, and numbers it.
static bool holdsHostAddress(const llvm::GlobalVariable &variable) {
  auto [name, number] = variable.getName().rsplit('#');
  return variable.getValueType()->isPointerTy() && !number.empty() &&
         llvm::all_of(number, llvm::isDigit) &&
         (name.find_first_of("+*-") == 0 || name == "jl_global" ||
          name.starts_with("jl_sym#"));
}

/// Only the buffers for the result come before the GC stack.
static llvm::Argument *findGCStack(llvm::Function &function) {
  if (function.getCallingConv() != llvm::CallingConv::Swift)
    return nullptr;
  for (llvm::Argument &argument : function.args())
    if (!argument.hasStructRetAttr() && !argument.hasNoAliasAttr())
      return argument.getType() ==
                     llvm::PointerType::getUnqual(function.getContext())
                 ? &argument
                 : nullptr;
  return nullptr;
}

void julia::restoreAnnotations(llvm::Module &module) {
  using namespace llvm::julia;
  llvm::LLVMContext &context = module.getContext();
  for (llvm::GlobalVariable &variable : module.globals())
    if (holdsHostAddress(variable))
      variable.setMetadata(md::ConstantGlobal, llvm::MDNode::get(context, {}));

  // The spelling is a clue to the version, and must not contradict the others.
  bool isNamed =
      (detectReleases(module) & ~getReleases(Feature::GCStackParameter))
          .empty();
  for (llvm::Function &function : module)
    if (llvm::Argument *stack = findGCStack(function))
      stack->addAttr(
          isNamed ? llvm::Attribute::get(context, attr::GCStack)
                  : llvm::Attribute::get(context, llvm::Attribute::SwiftSelf));
}

/// A capture gives its kernel a name of its own, but exports Julia's wrapper.
llvm::Function *julia::findCapturedKernel(llvm::Module &module) {
  llvm::Function *found = nullptr;
  for (llvm::Function &function : module) {
    if (function.isDeclaration() || function.hasLocalLinkage() ||
        function.getName().starts_with("julia_") ||
        llvm::none_of(function.users(), [](llvm::User *user) {
          auto *call = dyn_cast<llvm::CallInst>(user);
          return call && !call->getFunction()->hasLocalLinkage() &&
                 call->getFunction()->getName().starts_with("jfptr_");
        }))
      continue;
    if (std::exchange(found, &function))
      return nullptr;
  }
  return found && found->getReturnType()->isVoidTy() &&
                 !found->hasStructRetAttr()
             ? found
             : nullptr;
}
