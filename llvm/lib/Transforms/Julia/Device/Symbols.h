//===- Symbols.h - The names that Julia gives -------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Tells what a function or variable is from the name that Julia gave it.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_SYMBOLS_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_SYMBOLS_H

#include "llvm/IR/GlobalValue.h"

namespace llvm::julia {

enum class SymbolKind : uint8_t {
  /// Not named by Julia.
  Other,
  /// julia_f_12: a method with its specialized signature.
  Method,
  /// jfptr_f_12, japi1_f_12, jlcapi_f_12: one with another convention.
  Wrapper,
  /// j_f_12, j1_f_12: a method whose body is in another module.
  MissingMethod,
  /// jlplt_f_12, ccall_f_12: the lazy binding of a ccall.
  ForeignBinding,
  /// jl_f, ijl_f: declared here and defined by the runtime.
  Runtime,
  /// A variable that holds the address of an object on the host.
  HostConstant,
};

SymbolKind getSymbolKind(const GlobalValue &GV);

/// The name of \p GV without Julia's prefix and number: "saxpy!".
StringRef getSourceName(const GlobalValue &GV);

/// The same for a message, without the types that GPUCompiler.jl mangles into a
/// kernel's name, to any length.
StringRef getShortName(const GlobalValue &GV);

/// What follows jl_ or ijl_ in the name of a runtime symbol, or else nothing.
StringRef getRuntimeName(const GlobalValue &GV);

/// The type that the host constant \p GV stands for, such as "Core.Float32".
/// Empty if it is not known to be a type.
StringRef getTypeName(const GlobalValue &GV);

/// "UInt8" for the runtime's "uint8".
std::string getBoxedTypeName(StringRef Type);

/// The type of the exception that the runtime keeps as the variable \p GV, such
/// as "DivideError". Empty for any other variable.
StringRef getSingletonException(const GlobalValue &GV);

/// Whether jl-device-constants gives the variable \p GV a value on the device.
bool isFoldedOnDevice(const GlobalValue &GV);

/// The tag of objects whose type no test in the module can name. It is neither
/// a small tag nor an address. \p Index tells such types apart.
inline uint64_t getUnnamedTag(unsigned Index) { return 0x10000 + 16 * Index; }

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_SYMBOLS_H
