# The plugin shares MLIR and LLVM with mlir-opt, so both must be shared libraries.
if(BUILD_SHARED_LIBS OR (MLIR_LINK_MLIR_DYLIB AND LLVM_LINK_LLVM_DYLIB))
  add_llvm_library(JuliaMLIR MODULE Plugin.cpp PLUGIN_TOOL mlir-opt)
  mlir_target_link_libraries(JuliaMLIR PRIVATE MLIRJuliaToLLVM)
endif()
