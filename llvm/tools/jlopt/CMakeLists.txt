if(NOT LLVM_ENABLE_JULIA)
  return()
endif()

set(LLVM_LINK_COMPONENTS
  AllTargetsAsmParsers
  AllTargetsCodeGens
  AllTargetsDescs
  AllTargetsInfos
  Analysis
  BitWriter
  Core
  IRPrinter
  JuliaCompiler
  JuliaTransforms
  MC
  Passes
  Support
  Target
  TargetParser
  )

add_llvm_tool(jlopt
  Arguments.cpp
  jlopt.cpp
  JuliaInstallation.cpp
  PassNames.cpp
  Pipeline.cpp
  Target.cpp

  DEPENDS
  intrinsics_gen
  )
