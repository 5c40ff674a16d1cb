# The sources that Julia support adds to LLVMPasses.
set(JULIA_PASSES_SOURCES
  JuliaCodeGenHook.cpp
  JuliaDevicePipeline.cpp
  JuliaPipeline.cpp
  JuliaPipelineBuilder.cpp
  )
