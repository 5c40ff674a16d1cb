add_llvm_component_library(LLVMIRDowngrade
  Atomics.cpp
  Attributes.cpp
  Checks.cpp
  Downgrade.cpp
  FloatIntrinsics.cpp
  Globals.cpp
  Instructions.cpp
  IntegerIntrinsics.cpp
  Intrinsics.cpp
  IRDowngrade.cpp
  Kernels.cpp
  Layout.cpp
  Metadata.cpp
  PointerTypes.cpp
  PTXInstructions.cpp
  SmallFloats.cpp
  TargetIntrinsics.cpp
  VectorIntrinsics.cpp
  WriteInstructions.cpp
  WriteModule.cpp
  WriteValues.cpp

  ADDITIONAL_HEADER_DIRS
  ${LLVM_MAIN_INCLUDE_DIR}/llvm/IRDowngrade

  DEPENDS
  intrinsics_gen

  LINK_COMPONENTS
  Analysis
  Core
  Support
  TargetParser
  TransformUtils
  )
