/*===-- llvm-c/Transforms/Julia.h - The Julia passes in C ---------*- C -*-===*\
|*                                                                            *|
|* Part of the LLVM Project, under the Apache License v2.0 with LLVM          *|
|* Exceptions.                                                                *|
|* See https://llvm.org/LICENSE.txt for license information.                  *|
|* SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception                    *|
|*                                                                            *|
|*===----------------------------------------------------------------------===*|
|*                                                                            *|
|* This header declares the C interface for compiling Julia's LLVM IR.        *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef LLVM_C_TRANSFORMS_JULIA_H
#define LLVM_C_TRANSFORMS_JULIA_H

#include "llvm-c/Core.h"
#include "llvm-c/Error.h"
#include "llvm-c/ErrorHandling.h"
#include "llvm-c/ExternC.h"
#include "llvm-c/TargetMachine.h"
#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN
/* NOLINTBEGIN(readability-identifier-naming) */

/**
 * @defgroup LLVMCJulia Julia
 * @ingroup LLVMC
 *
 * A function that returns an LLVMErrorRef returns null on success. Otherwise it
 * leaves its results unset, and LLVMGetErrorMessage gives the full message. No
 * function keeps a pointer to a string or a buffer that it is given, and only
 * LLVMJuliaInstallFatalErrorHandler changes a setting of the process.
 *
 * @{
 */

/**
 * Reads and verifies a module, as text or bitcode. Text may be UTF-16, and may
 * have color codes and the prompts of Julia's REPL. Bitcode that Julia's own
 * LLVM wrote is marked with that Julia's version. The caller owns \p OutM, and
 * still owns \p Input.
 */
LLVMErrorRef LLVMJuliaParseIR(LLVMContextRef C, LLVMMemoryBufferRef Input,
                              LLVMModuleRef *OutM);

/**
 * Marks \p M as written by the Julia \p Version, such as "1.12". It is an error
 * if it is marked as from another.
 */
LLVMErrorRef LLVMJuliaMarkModule(LLVMModuleRef M, const char *Version);

/** Marks \p Fn, a function with a body, as a GPU kernel. */
LLVMErrorRef LLVMJuliaMarkKernel(LLVMValueRef Fn);

/** Gives \p M one runtime fact, such as "tls-offset" with the value "-8". */
LLVMErrorRef LLVMJuliaSetRuntimeFact(LLVMModuleRef M, const char *Name,
                                     const char *Value);

/** Gives \p M the version and the facts of a facts file. */
LLVMErrorRef LLVMJuliaSetRuntimeFacts(LLVMModuleRef M, const char *JSON,
                                      size_t Length);

/**
 * Julia source code that measures the facts of the Julia that runs it. Evaluate
 * it in a module of its own. Its value is a vector of name => value, with an
 * item for each entry of a facts file. The string must not be freed.
 */
const char *LLVMJuliaGetFactsScript(void);

/**
 * Optimizes \p M and lowers it for a CPU as Julia does, with Julia's alias
 * analyses. \p Options are those of the pass julia<...>, such as "level=3".
 * They and \p TM may be null. Warnings go to the context's diagnostic handler.
 * After an error, \p M is only fit to be disposed of.
 */
LLVMErrorRef LLVMJuliaOptimize(LLVMModuleRef M, LLVMTargetMachineRef TM,
                               const char *Options);

/**
 * @defgroup LLVMCJuliaCompile Compiling in one call
 *
 * @{
 */

typedef struct LLVMOpaqueJuliaCompileOptions *LLVMJuliaCompileOptionsRef;

typedef enum {
  /** PTX for NVPTX, and else a relocatable object. The default. */
  LLVMJuliaOutputNative = 0,
  LLVMJuliaOutputAssembly = 1,
  /** The module after the passes, as text. */
  LLVMJuliaOutputIR = 2,
  LLVMJuliaOutputBitcode = 3
} LLVMJuliaOutputKind;

LLVMJuliaCompileOptionsRef LLVMJuliaCreateCompileOptions(void);

void LLVMJuliaDisposeCompileOptions(LLVMJuliaCompileOptionsRef Options);

/**
 * Chooses the GPU, such as "sm_90" with the features "+ptx80", or "gfx90a".
 * Each string may be null. The triple then follows from the processor, or is
 * the module's.
 */
void LLVMJuliaCompileOptionsSetTarget(LLVMJuliaCompileOptionsRef Options,
                                      const char *Triple, const char *Processor,
                                      const char *Features);

/**
 * Sets the options of the pass julia-device<...>, such as
 * "level=3;julia=1.12". The level, 2 by default, is also the code generator's.
 */
void LLVMJuliaCompileOptionsSetPassOptions(LLVMJuliaCompileOptionsRef Options,
                                           const char *PassOptions);

/** Names a kernel that the module does not mark, by symbol or Julia name. */
void LLVMJuliaCompileOptionsAddKernel(LLVMJuliaCompileOptionsRef Options,
                                      const char *Name);

/** Adds a copy of a library, such as libdevice, to link what is needed from. */
void LLVMJuliaCompileOptionsAddLibrary(LLVMJuliaCompileOptionsRef Options,
                                       LLVMMemoryBufferRef Library);

/**
 * Promises that no kernel is launched with more threads in a block. A kernel
 * that has a bound of its own keeps it. The default, 0, promises nothing.
 */
void LLVMJuliaCompileOptionsSetMaxThreads(LLVMJuliaCompileOptionsRef Options,
                                          unsigned MaxThreads);

/**
 * Lets the code generator fuse any multiplication with an addition, as CUDA C
 * and CUDA.jl do. By default it fuses only where the IR allows it.
 */
void LLVMJuliaCompileOptionsSetFuseMultiplyAdd(
    LLVMJuliaCompileOptionsRef Options, LLVMBool Fuse);

void LLVMJuliaCompileOptionsSetOutput(LLVMJuliaCompileOptionsRef Options,
                                      LLVMJuliaOutputKind Kind);

/**
 * Runs \p Passes, written as for LLVMRunPasses, in place of the device
 * pipeline, so that there can be no kernels or libraries in \p Options. Null
 * restores the default.
 */
void LLVMJuliaCompileOptionsSetPipeline(LLVMJuliaCompileOptionsRef Options,
                                        const char *Passes);

/**
 * Gives the Julia passes of such a pipeline the version and the facts of a
 * facts file, unless the module has its own or is from another Julia. They
 * leave no trace in the output.
 */
LLVMErrorRef
LLVMJuliaCompileOptionsSetDefaultFacts(LLVMJuliaCompileOptionsRef Options,
                                       const char *JSON, size_t Length);

/** Has \p Handler receive the warnings, which are printed otherwise. */
void LLVMJuliaCompileOptionsSetDiagnosticHandler(
    LLVMJuliaCompileOptionsRef Options, LLVMDiagnosticHandler Handler,
    void *DiagnosticContext);

typedef void (*LLVMJuliaModuleHandler)(LLVMModuleRef M, void *Context);

/**
 * Has \p Handler look at the module after the passes, unless they fail. It must
 * neither change the module nor keep it.
 */
void LLVMJuliaCompileOptionsSetModuleHandler(LLVMJuliaCompileOptionsRef Options,
                                             LLVMJuliaModuleHandler Handler,
                                             void *Context);

/**
 * Reads \p Input as LLVMJuliaParseIR does, lowers it and generates code. The
 * caller owns \p Output, which is followed by a null character, and still owns
 * \p Input. No target needs to be initialized. Threads may call this at once,
 * even with the same options.
 */
LLVMErrorRef LLVMJuliaCompile(LLVMMemoryBufferRef Input,
                              LLVMJuliaCompileOptionsRef Options,
                              LLVMMemoryBufferRef *Output);

/**
 * Replaces LLVM's fatal error handler with one that makes LLVMJuliaCompile
 * return a fatal error as an error. Any other goes to \p Fallback or, if that
 * is null, is printed; LLVM then ends the process. No other thread may be using
 * LLVM meanwhile.
 */
void LLVMJuliaInstallFatalErrorHandler(LLVMFatalErrorHandler Fallback);

/**
 * @}
 *
 * @defgroup LLVMCJuliaTypes Lowering types
 *
 * Describe a Julia type from its parts, and get the LLVM type that Julia's code
 * generator uses for it. Use one description for each Julia type: a tuple is a
 * vector only if all its fields have the same.
 *
 * @{
 */

typedef struct LLVMOpaqueJuliaTypeLowering *LLVMJuliaTypeLoweringRef;

/** A description of a Julia type. It belongs to the lowering that made it. */
typedef struct LLVMOpaqueJuliaType *LLVMJuliaTypeRef;

typedef enum {
  /** A type that is mutable or not concrete, or a field that is not inline. */
  LLVMJuliaBoxedType = 0,
  /** Union{}. */
  LLVMJuliaBottomType = 1,
  /** Type{Union{}}. */
  LLVMJuliaTypeOfBottomType = 2,
  LLVMJuliaBoolType = 3,
  LLVMJuliaFloat16Type = 4,
  LLVMJuliaBFloat16Type = 5,
  LLVMJuliaFloat32Type = 6,
  LLVMJuliaFloat64Type = 7,
  LLVMJuliaPtrType = 8,
  LLVMJuliaMemoryRefType = 9,
  /** A MemoryRef whose elements are an inline union, or have size 0. */
  LLVMJuliaIndexedMemoryRefType = 10
} LLVMJuliaBuiltinType;

typedef enum {
  /** Also a named tuple. */
  LLVMJuliaPlainStruct = 0,
  LLVMJuliaTupleStruct = 1,
  LLVMJuliaVecElementStruct = 2,
  /** Union, UnionAll and their like. */
  LLVMJuliaTypeOfTypesStruct = 3
} LLVMJuliaStructKind;

/** Lowers types in \p C as the Julia \p Version does on \p HostTriple. */
LLVMErrorRef LLVMJuliaCreateTypeLowering(LLVMContextRef C, const char *Version,
                                         const char *HostTriple,
                                         LLVMJuliaTypeLoweringRef *OutL);

void LLVMJuliaDisposeTypeLowering(LLVMJuliaTypeLoweringRef L);

LLVMJuliaTypeRef LLVMJuliaDescribeBuiltin(LLVMJuliaTypeLoweringRef L,
                                          LLVMJuliaBuiltinType Which);

/** An integer, or another primitive type that is not built in. */
LLVMJuliaTypeRef LLVMJuliaDescribePrimitive(LLVMJuliaTypeLoweringRef L,
                                            unsigned Bits);

LLVMJuliaTypeRef LLVMJuliaDescribeLLVMPtr(LLVMJuliaTypeLoweringRef L,
                                          unsigned AddressSpace);

LLVMJuliaTypeRef LLVMJuliaDescribeUnion(LLVMJuliaTypeLoweringRef L,
                                        LLVMJuliaTypeRef *Members,
                                        unsigned Count);

/** An immutable struct. */
LLVMJuliaTypeRef LLVMJuliaDescribeStruct(LLVMJuliaTypeLoweringRef L,
                                         LLVMJuliaStructKind Kind,
                                         LLVMJuliaTypeRef *Fields,
                                         unsigned Count);

/**
 * Gives the type of an SSA value of \p T. \p OutIsBoxed, which may be null,
 * says whether that refers to the value instead of holding it.
 */
LLVMErrorRef LLVMJuliaLowerType(LLVMJuliaTypeLoweringRef L, LLVMJuliaTypeRef T,
                                LLVMTypeRef *OutTy, LLVMBool *OutIsBoxed);

/**
 * @}
 *
 * @}
 */

/* NOLINTEND(readability-identifier-naming) */
LLVM_C_EXTERN_C_END

#endif /* LLVM_C_TRANSFORMS_JULIA_H */
