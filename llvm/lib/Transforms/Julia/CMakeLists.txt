add_llvm_component_library(LLVMJuliaTransforms
  Dialect/AddressSpaces.cpp
  Dialect/Annotations.cpp
  Dialect/Declarations.cpp
  Dialect/Detection.cpp
  Dialect/Diagnostic.cpp
  Dialect/Dialect.cpp
  Dialect/Intrinsics.cpp
  Dialect/PassOptions.cpp
  Dialect/RuntimeFacts.cpp
  Dialect/RuntimeIR.cpp
  Dialect/Version.cpp
  GC/Cleanup.cpp
  GC/LateGCCleanup.cpp
  GC/WriteBarriers.cpp
  Lower/RemoveNI.cpp

  ADDITIONAL_HEADER_DIRS
  ${LLVM_MAIN_INCLUDE_DIR}/llvm/Transforms/Julia

  DEPENDS
  intrinsics_gen

  LINK_COMPONENTS
  Analysis
  Core
  IRReader
  Linker
  MC
  Support
  Target
  TargetParser
  TransformUtils
  )
