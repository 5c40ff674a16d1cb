# What Julia support adds to LLVMNVPTXCodeGen.
set(JULIA_TARGET_SOURCES
  Julia/NVPTXJuliaAtomics.cpp
  Julia/NVPTXJuliaDebugInfo.cpp
  Julia/NVPTXJuliaFastMath.cpp
  Julia/NVPTXJuliaGlobals.cpp
  Julia/NVPTXJuliaGuards.cpp
  Julia/NVPTXJuliaIntrinsics.cpp
  Julia/NVPTXJuliaLimits.cpp
  Julia/NVPTXJuliaProcessor.cpp
  Julia/NVPTXJuliaTarget.cpp
  )
set(JULIA_TARGET_COMPONENTS JuliaTransforms Passes)

if(NOT LLVM_ENABLE_JULIA)
  set(JULIA_TARGET_SOURCES)
  set(JULIA_TARGET_COMPONENTS Passes)
endif()
