# What Julia support adds to LLVMAMDGPUCodeGen.
set(JULIA_TARGET_SOURCES
  Julia/AMDGPUJuliaBranchGuard.cpp
  Julia/AMDGPUJuliaGuards.cpp
  Julia/AMDGPUJuliaIntrinsics.cpp
  Julia/AMDGPUJuliaLibraries.cpp
  Julia/AMDGPUJuliaTarget.cpp
  )
set(JULIA_TARGET_COMPONENTS JuliaTransforms Passes)

if(NOT LLVM_ENABLE_JULIA)
  set(JULIA_TARGET_SOURCES)
  set(JULIA_TARGET_COMPONENTS Passes)
endif()
