# Builds what the fork adds under mlir/, and sets up the tests of that and of
# clang/. Both need the plugin's LLVM.

get_filename_component(fork_dir ${FORK_LLVM_DIR} DIRECTORY)

function(add_lit_suite SUITE)
  set(SUITE_DIR ${fork_dir}/${SUITE}/test)
  configure_file(Consumers/lit.cfg.py ${SUITE}/test/lit.cfg.py @ONLY)
endfunction()
add_lit_suite(clang)
add_lit_suite(mlir)

if(NOT WITH_MLIR)
  return()
endif()

function(add_mlir_conversion_library name)
  cmake_parse_arguments(ARG "" "" "ADDITIONAL_HEADER_DIRS;DEPENDS;LINK_COMPONENTS;LINK_LIBS" ${ARGN})
  add_llvm_component_library(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PUBLIC ${fork_dir}/mlir/include)
endfunction()

function(mlir_target_link_libraries name)
  target_link_libraries(${name} ${ARGN} LLVMJuliaCompiler fork ${LLVM_PREFIX}/lib/libMLIR.so)
endfunction()

set(LLVM_LINK_LLVM_DYLIB ON)
set(MLIR_LINK_MLIR_DYLIB ON)
add_subdirectory(${fork_dir}/mlir/lib/Conversion/JuliaToLLVM mlir/JuliaToLLVM)
add_subdirectory(${fork_dir}/mlir/tools/julia-mlir-plugin mlir/plugin)
