set(gpu_components)
foreach(target AMDGPU NVPTX SPIRV)
  if(target IN_LIST LLVM_TARGETS_TO_BUILD)
    list(APPEND gpu_components ${target}CodeGen ${target}Desc ${target}Info)
    set_property(SOURCE TargetChoice.cpp APPEND PROPERTY
      COMPILE_DEFINITIONS JULIA_COMPILER_HAS_${target})
  endif()
endforeach()
if(AMDGPU IN_LIST LLVM_TARGETS_TO_BUILD)
  list(APPEND gpu_components AMDGPUAsmParser)
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS runtime_facts.jl)
file(READ runtime_facts.jl script)
file(CONFIGURE OUTPUT FactsScript.inc CONTENT "R\"julia(@script@)julia\"" @ONLY)
set_property(SOURCE FactsScript.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

add_llvm_component_library(LLVMJuliaCompiler
  Compile.cpp
  CompileBindings.cpp
  Errors.cpp
  FactsScript.cpp
  Input.cpp
  Marking.cpp
  ModuleBindings.cpp
  PassRunner.cpp
  SavedText.cpp
  TargetChoice.cpp
  ToolInput.cpp
  TypeBindings.cpp

  ADDITIONAL_HEADER_DIRS
  ${LLVM_MAIN_INCLUDE_DIR}/llvm/JuliaCompiler

  DEPENDS
  intrinsics_gen

  LINK_COMPONENTS
  ${gpu_components}
  Analysis
  AsmParser
  BitReader
  BitWriter
  CodeGen
  Core
  IRReader
  JuliaTransforms
  MC
  Passes
  Support
  Target
  TargetParser
  )
