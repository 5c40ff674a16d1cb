# What Julia support adds to LLVMPasses.
set(JULIA_PASSES_SOURCES
  JuliaCallbacks.cpp
  JuliaCodeGenHook.cpp
  JuliaDeviceFlags.cpp
  JuliaDevicePipeline.cpp
  JuliaFlags.cpp
  JuliaPipeline.cpp
  JuliaPipelineBuilder.cpp
  )
set(JULIA_PASSES_COMPONENTS JuliaTransforms MC TargetParser)

if(NOT LLVM_ENABLE_JULIA)
  set(JULIA_PASSES_SOURCES
    JuliaCodeGenHookDisabled.cpp
    )
  set(JULIA_PASSES_COMPONENTS)
  add_compile_definitions(LLVM_DISABLE_JULIA)
endif()

# Tells LLVM's check for unlisted files that either set may be left out.
file(GLOB LLVM_OPTIONAL_SOURCES RELATIVE ${CMAKE_CURRENT_LIST_DIR}
  ${CMAKE_CURRENT_LIST_DIR}/Julia*.cpp)
