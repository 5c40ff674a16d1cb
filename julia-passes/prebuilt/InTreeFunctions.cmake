# Stand-ins for the functions of LLVM's build that the fork's own CMakeLists.txt
# files call, so that those files are the only list of sources.

# Parsing these takes most of the time that compiling one of our files takes.
add_library(PrecompiledHeader OBJECT ${CMAKE_BINARY_DIR}/empty.cpp)
file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/empty.cpp CONTENT "")
target_precompile_headers(PrecompiledHeader PRIVATE
  <llvm/Analysis/LoopInfo.h>
  <llvm/Analysis/MemorySSA.h>
  <llvm/Analysis/OptimizationRemarkEmitter.h>
  <llvm/Analysis/ScalarEvolution.h>
  <llvm/Analysis/TargetTransformInfo.h>
  <llvm/IR/DebugInfoMetadata.h>
  <llvm/IR/Dominators.h>
  <llvm/IR/IRBuilder.h>
  <llvm/IR/IntrinsicInst.h>
  <llvm/IR/Module.h>
  <llvm/IR/PassManager.h>
  <llvm/Support/CommandLine.h>
  <llvm/Transforms/Scalar/LoopPassManager.h>)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # Lets ccache reuse the objects that were compiled with it.
  target_compile_options(PrecompiledHeader PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
endif()

# Our own code keeps its assertions.
function(fork_own_code target)
  target_compile_options(${target} PRIVATE -Wall -Wextra)
  target_precompile_headers(${target} REUSE_FROM PrecompiledHeader)
endfunction()

function(add_llvm_component_library name)
  cmake_parse_arguments(ARG "" "" "ADDITIONAL_HEADER_DIRS;DEPENDS;LINK_COMPONENTS" ${ARGN})
  add_library(${name} OBJECT ${ARG_UNPARSED_ARGUMENTS})
  fork_own_code(${name})
endfunction()

function(fork_executable name)
  cmake_parse_arguments(ARG "" "" "DEPENDS" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  fork_own_code(${name})
  target_link_libraries(${name} PRIVATE fork)
endfunction()

function(add_llvm_tool name)
  fork_executable(${name} ${ARGN})
  set_property(GLOBAL APPEND_STRING PROPERTY FORK_TOOLS " ${name}")
endfunction()

function(add_llvm_unittest name)
  find_package(GTest REQUIRED)
  fork_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
