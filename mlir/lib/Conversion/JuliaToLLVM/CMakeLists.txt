add_mlir_conversion_library(MLIRJuliaToLLVM
  Export.cpp
  JuliaToLLVM.cpp

  ADDITIONAL_HEADER_DIRS
  ${MLIR_MAIN_INCLUDE_DIR}/mlir/Conversion/JuliaToLLVM

  DEPENDS
  intrinsics_gen

  LINK_COMPONENTS
  BitReader
  BitWriter
  Core
  JuliaCompiler
  JuliaTransforms
  TargetParser

  LINK_LIBS PUBLIC
  MLIRBuiltinToLLVMIRTranslation
  MLIRDLTIDialect
  MLIRGPUDialect
  MLIRGPUToLLVMIRTranslation
  MLIRLLVMDialect
  MLIRLLVMIRToLLVMTranslation
  MLIRLLVMIRToNVVMTranslation
  MLIRLLVMToLLVMIRTranslation
  MLIRNVVMDialect
  MLIRNVVMToLLVMIRTranslation
  MLIRPass
  MLIRROCDLDialect
  MLIRROCDLToLLVMIRTranslation
  MLIRTargetLLVMIRExport
  MLIRTargetLLVMIRImport
  )
