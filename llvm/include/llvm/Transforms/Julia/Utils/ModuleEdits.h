//===- ModuleEdits.h - Edits that several device passes make ----*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_UTILS_MODULEEDITS_H
#define LLVM_TRANSFORMS_JULIA_UTILS_MODULEEDITS_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

namespace llvm::julia {

/// The call instructions whose callee is \p F, if there is one.
SmallVector<CallInst *> getDirectCalls(Function *F);

/// Adds to \p Functions all that reach one of them through direct calls.
void addCallers(SmallSetVector<Function *, 8> &Functions);

/// The instructions of \p F as they are now, for a loop that splits blocks.
inline SmallVector<Instruction *> listInstructions(Function &F) {
  return SmallVector<Instruction *>(make_pointer_range(instructions(F)));
}

/// Replaces \p Old with a cast of an alloca in \p AddrSpace.
void moveAlloca(AllocaInst &Old, unsigned AddrSpace);

/// Folds the branches of \p F whose conditions have become constants.
void foldConstantBranches(Function &F);

/// Turns block addresses into numbers, and each indirectbr into a switch.
void expandIndirectBranches(Module &M);

/// Gives \p GV a linkage that other modules, and the host, can see.
void exportSymbol(GlobalValue &GV, GlobalValue::LinkageTypes Linkage =
                                       GlobalValue::ExternalLinkage);

/// Deletes the functions, variables and declarations that no exported
/// definition reaches.
void removeUnusedGlobals(Module &M);

/// Gives the empty function \p To the name, body, metadata and uses of \p From,
/// with \p Args in place of its arguments, and erases \p From.
void moveBody(Function &From, Function &To, ArrayRef<Value *> Args);

/// Replaces the definition \p F with one that has a further, first parameter.
/// The calls are left as they are.
Function *prependParameter(Function &F, Type *Ty, const Twine &Name);

/// \p Attrs, which are for \p NumParams parameters, with one more in front.
AttributeList prependParamAttrs(LLVMContext &Ctx, AttributeList Attrs,
                                unsigned NumParams);

/// Replaces \p Call, and keeps all that does not depend on its signature.
CallInst *replaceCall(CallInst &Call, FunctionType *Ty, ArrayRef<Value *> Args,
                      AttributeList Attrs);

/// Prepares a function, or a call of it, for returning zero where it did not.
template <typename CallableT> void allowEarlyReturn(CallableT &C) {
  C.removeFnAttr(Attribute::NoReturn);
  C.removeFnAttr(Attribute::Memory);
  C.setAttributes(C.getAttributes().removeAttributesAtIndex(
      C.getContext(), AttributeList::ReturnIndex));
  for (unsigned I = 0, E = C.arg_size(); I != E; ++I)
    C.removeParamAttr(I, Attribute::Returned);
}

/// Replaces \p Terminator with a return of zero.
void returnInstead(Instruction &Terminator);

/// Gives the direct calls of \p Callee, which has just got a first parameter,
/// the value that \p GetArgument has for their function.
void prependArgument(Function &Callee,
                     function_ref<Value *(Function &)> GetArgument);

/// Sends the direct calls of \p F to a local copy of it. Returns that, or null
/// if there are no such calls.
Function *splitOffCallers(Function &F);

/// Whether \p F may have other callers than the module's direct calls.
inline bool isCalledFromOutside(const Function &F) {
  return !F.hasLocalLinkage() || F.hasAddressTaken();
}

/// Makes the body of \p F a trap.
void replaceBodyWithTrap(Function &F);

/// Deletes every function and variable.
void removeAllCode(Module &M);

/// Has \p F inlined, whatever its attributes and those of its calls say.
void forceInlining(Function &F);

/// Drops the attributes that say what the functions of \p M do not do. A
/// lowering calls this when it has given the optimized code new effects.
void forgetInferredEffects(Module &M);

/// Gives each variable without an alignment the one that the optimizer assumes.
/// That may be more than its type's, which is all that a back end provides.
void stateAlignments(Module &M);

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_UTILS_MODULEEDITS_H
