# libLLVMGPU: the GPU targets and the Julia passes behind LLVM's C API, for a
# process that already has another LLVM.
if(NOT LLVM_ENABLE_JULIA OR NOT LLVM_ENABLE_PIC
   OR NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  return()
endif()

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

# The linker takes from an archive only the objects that it is asked for. This is
# one function of each source file that has a part of the C API.
set(roots
  LLVMCloneModule
  LLVMConsumeError
  LLVMContextCreate
  LLVMCreateBinary
  LLVMCreateDIBuilder
  LLVMCreateDisasm
  LLVMCreateGDBRegistrationListener
  LLVMCreateTargetData
  LLVMCreateTargetMachine
  LLVMDisposeExecutionEngine
  LLVMEnablePrettyStackTrace
  LLVMGetOrInsertComdat
  LLVMInstallFatalErrorHandler
  LLVMJuliaCompile
  LLVMJuliaGetFactsScript
  LLVMJuliaLowerType
  LLVMJuliaOptimize
  LLVMLinkInInterpreter
  LLVMLinkInMCJIT
  LLVMLinkModules2
  LLVMLoadLibraryPermanently
  LLVMOrcCreateLLJIT
  LLVMOrcLLJITEnableDebugSupport
  LLVMParseBitcode2
  LLVMParseCommandLineOptions
  LLVMParseIRInContext
  LLVMRemarkEntryDispose
  LLVMRemarkParserDispose
  LLVMRunPasses
  LLVMVerifyModule
  LLVMWriteBitcodeToFile
  llvm_orc_registerJITLoaderGDBAllocAction
  llvm_orc_registerJITLoaderPerfStart
  llvm_orc_registerVTuneImpl
  )
if(LLVM_USE_PERF)
  list(APPEND LLVM_LINK_COMPONENTS PerfJITEvents)
  list(APPEND roots LLVMCreatePerfJITEventListener)
endif()
foreach(target AMDGPU NVPTX SPIRV)
  if(target IN_LIST LLVM_TARGETS_TO_BUILD)
    list(APPEND LLVM_LINK_COMPONENTS ${target})
  endif()
endforeach()
if(AMDGPU IN_LIST LLVM_TARGETS_TO_BUILD)
  list(APPEND LLVM_LINK_COMPONENTS AMDGPUTargetMCA)
  list(APPEND roots LLVMInitializeAMDGPUDisassembler LLVMInitializeAMDGPUTargetMCA)
endif()
list(TRANSFORM roots PREPEND "LINKER:--undefined=")

if(BUILD_SHARED_LIBS)
  message(STATUS "With BUILD_SHARED_LIBS, libLLVMGPU cannot be loaded next to another LLVM")
endif()

add_llvm_library(LLVMGPU SHARED DISABLE_LLVM_LINK_LLVM_DYLIB INSTALL_WITH_TOOLCHAIN
  libLLVMGPU.cpp
  )

# -Bsymbolic binds the library's calls of the C API to its own.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/libLLVMGPU.map)
target_link_options(LLVMGPU PRIVATE
  ${roots} LINKER:--version-script=${exports} LINKER:-Bsymbolic)
set_target_properties(LLVMGPU PROPERTIES LINK_DEPENDS ${exports})
# One file with one name, whichever LLVM is inside.
set_property(TARGET LLVMGPU PROPERTY VERSION)
set_property(TARGET LLVMGPU PROPERTY SOVERSION)
