set(LLVM_LINK_COMPONENTS
  AllTargetsAsmParsers
  AllTargetsCodeGens
  AllTargetsDescs
  AllTargetsInfos
  Analysis
  BitReader
  BitWriter
  Core
  IRPrinter
  IRReader
  JuliaTransforms
  MC
  Passes
  Support
  Target
  TargetParser
  )

# The tool carries the script that it has Julia run.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS print_facts.jl)
file(READ print_facts.jl script)
file(CONFIGURE OUTPUT PrintFacts.inc CONTENT "R\"julia(@script@)julia\"" @ONLY)
include_directories(${CMAKE_CURRENT_BINARY_DIR})

add_llvm_tool(jlopt
  Arguments.cpp
  Files.cpp
  jlopt.cpp
  JuliaInstallation.cpp
  PassNames.cpp
  Pipeline.cpp
  Target.cpp

  DEPENDS
  intrinsics_gen
  )
