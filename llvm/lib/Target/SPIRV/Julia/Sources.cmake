# What Julia support adds to LLVMSPIRVCodeGen.
set(JULIA_TARGET_SOURCES
  Julia/SPIRVJuliaAggregates.cpp
  Julia/SPIRVJuliaAtomics.cpp
  Julia/SPIRVJuliaBarriers.cpp
  Julia/SPIRVJuliaCheck.cpp
  Julia/SPIRVJuliaGlobals.cpp
  Julia/SPIRVJuliaIntegers.cpp
  Julia/SPIRVJuliaIntrinsics.cpp
  Julia/SPIRVJuliaPrepare.cpp
  Julia/SPIRVJuliaPrintf.cpp
  Julia/SPIRVJuliaTarget.cpp
  )
set(JULIA_TARGET_COMPONENTS JuliaTransforms Passes)

if(NOT LLVM_ENABLE_JULIA)
  set(JULIA_TARGET_SOURCES)
  set(JULIA_TARGET_COMPONENTS Passes)
endif()
