# libLLVMGPU: the GPU targets and the Julia passes behind LLVM's C API, for a
# process that already has another LLVM.
#
# This is also a project of its own, for an installed LLVM that has no tools:
#
#   cmake -S llvm/tools/llvm-gpu-shlib -B build -DLLVM_DIR=PREFIX/lib/cmake/llvm
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.20)
  project(LLVMGPU C CXX)
  find_package(LLVM REQUIRED CONFIG)
  if(NOT TARGET LLVMJuliaCompiler)
    message(FATAL_ERROR "The LLVM in ${LLVM_DIR} lacks the component JuliaCompiler")
  endif()
  list(APPEND CMAKE_MODULE_PATH ${LLVM_CMAKE_DIR})
  include(AddLLVM)
  include(HandleLLVMOptions)
  include_directories(${LLVM_INCLUDE_DIRS})
elseif(NOT LLVM_ENABLE_JULIA OR NOT LLVM_ENABLE_PIC)
  return()
endif()

if(BUILD_SHARED_LIBS OR MSVC OR NOT (APPLE OR MINGW OR CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF"))
  message(STATUS "Not building libLLVMGPU, which needs static components and ELF, Mach-O or MinGW")
  return()
endif()

set(LLVMGPU_EXTRA_DIR "" CACHE PATH
  "Further sources for libLLVMGPU, such as LLVM.jl's deps/LLVMExtra")

include(Exports.cmake)

# The library exports the C API of these.
set(LLVM_LINK_COMPONENTS
  Analysis
  BitReader
  BitWriter
  Core
  ExecutionEngine
  Interpreter
  IRReader
  JuliaCompiler
  Linker
  MCDisassembler
  MCJIT
  Object
  OrcDebugging
  OrcJIT
  OrcTargetProcess
  Passes
  Remarks
  Support
  Target
  TransformUtils
  )

if(TARGET LLVMPerfJITEvents OR LLVM_USE_PERF)
  list(APPEND LLVM_LINK_COMPONENTS PerfJITEvents)
endif()
foreach(target AMDGPU NVPTX SPIRV)
  if(target IN_LIST LLVM_TARGETS_TO_BUILD)
    list(APPEND LLVM_LINK_COMPONENTS ${target})
  endif()
endforeach()
if(AMDGPU IN_LIST LLVM_TARGETS_TO_BUILD)
  list(APPEND LLVM_LINK_COMPONENTS AMDGPUTargetMCA)
endif()

add_llvm_library(LLVMGPU SHARED DISABLE_LLVM_LINK_LLVM_DYLIB INSTALL_WITH_TOOLCHAIN
  libLLVMGPU.cpp
  )
# One file with one name, whichever LLVM is inside.
set_property(TARGET LLVMGPU PROPERTY VERSION)
set_property(TARGET LLVMGPU PROPERTY SOVERSION)

llvm_map_components_to_libnames(exported ${LLVM_LINK_COMPONENTS})

if(LLVMGPU_EXTRA_DIR)
  file(GLOB extra_sources ${LLVMGPU_EXTRA_DIR}/*.cpp ${LLVMGPU_EXTRA_DIR}/lib/*.cpp)
  if(NOT extra_sources)
    message(FATAL_ERROR "LLVMGPU_EXTRA_DIR: neither ${LLVMGPU_EXTRA_DIR} nor its lib has a .cpp file")
  endif()
  add_library(LLVMGPUExtra OBJECT ${extra_sources})
  llvm_update_compile_flags(LLVMGPUExtra)
  target_include_directories(LLVMGPUExtra PRIVATE ${LLVMGPU_EXTRA_DIR}/include)
  target_compile_options(LLVMGPUExtra PRIVATE
    "SHELL:-include \"${CMAKE_CURRENT_SOURCE_DIR}/NoNativeTarget.h\"")
  # For the headers that TableGen writes.
  add_dependencies(LLVMGPUExtra LLVMJuliaCompiler)
  target_sources(LLVMGPU PRIVATE $<TARGET_OBJECTS:LLVMGPUExtra>)
  list(APPEND exported LLVMGPUExtra)
endif()

llvm_gpu_export_c_api(LLVMGPU ${exported})
