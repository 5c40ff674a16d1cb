# Builds the fork against an LLVM that is already built. `fork` sets the variables:
#
#   LLVM_PREFIX, LLVM_MAJOR   that LLVM
#   WITH_MLIR                 whether it has MLIR
#   UPSTREAM_SOURCE           to relink: its source,
#   UPSTREAM_PATCHED          a directory with the files that the patches change,
#   UPSTREAM_PATCHED_FILES    a list of them,
#   UPSTREAM_TABLES           and TableGen's output
cmake_minimum_required(VERSION 3.24)
project(JuliaPasses CXX)

get_filename_component(FORK_LLVM_DIR ../../llvm ABSOLUTE)

set(LLVM_ENABLE_JULIA ON)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)

function(llvm_config result)
  execute_process(COMMAND ${LLVM_PREFIX}/bin/llvm-config ${ARGN}
    OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(output UNIX_COMMAND "${output}")
  set(${result} ${output} PARENT_SCOPE)
endfunction()

llvm_config(version --version)
if(NOT version MATCHES "^${LLVM_MAJOR}\\." OR (UPSTREAM_SOURCE AND NOT version STREQUAL 19.1.7))
  message(FATAL_ERROR "${LLVM_PREFIX} holds LLVM ${version}, which does not fit --llvm ${LLVM_MAJOR}")
endif()

llvm_config(include_dir --includedir)
include_directories(${FORK_LLVM_DIR}/include)
include_directories(SYSTEM ${include_dir})

set(OPTIMIZATION -O2 CACHE STRING "The optimization level")
add_compile_options(${OPTIMIZATION} -fPIC -fno-exceptions -fno-semantic-interposition
  -fvisibility-inlines-hidden -ffunction-sections)
llvm_config(has_rtti --has-rtti)
if(NOT has_rtti)
  add_compile_options(-fno-rtti)
endif()

find_program(LLD NAMES ld.lld-22 ld.lld)
if(LLD AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_link_options(--ld-path=${LLD})
endif()
add_link_options(-Wl,--as-needed)

include(InTreeFunctions.cmake)

add_subdirectory(${FORK_LLVM_DIR}/lib/Transforms/Julia JuliaTransforms)
include(${FORK_LLVM_DIR}/lib/Passes/JuliaSources.cmake)
if(NOT UPSTREAM_SOURCE)
  # Plugin.cpp takes its place.
  list(REMOVE_ITEM JULIA_PASSES_SOURCES JuliaCallbacks.cpp)
endif()
list(TRANSFORM JULIA_PASSES_SOURCES PREPEND ${FORK_LLVM_DIR}/lib/Passes/)
foreach(target AMDGPU NVPTX SPIRV)
  include(${FORK_LLVM_DIR}/lib/Target/${target}/Julia/Sources.cmake)
  list(TRANSFORM JULIA_TARGET_SOURCES PREPEND ${FORK_LLVM_DIR}/lib/Target/${target}/)
  # The relinked LLVM has no SPIR-V.
  if(NOT (UPSTREAM_SOURCE AND target STREQUAL SPIRV))
    list(APPEND JULIA_PASSES_SOURCES ${JULIA_TARGET_SOURCES})
  endif()
endforeach()
# Their lists are upstream's, and patches add them.
file(GLOB utilities ${FORK_LLVM_DIR}/lib/Support/*.cpp ${FORK_LLVM_DIR}/lib/Transforms/Utils/*.cpp)
add_llvm_component_library(JuliaPipelines ${JULIA_PASSES_SOURCES} ${utilities})

add_library(OldSystems OBJECT OldSystems.cpp)
target_compile_options(OldSystems PRIVATE -Wall -Wextra)

# Each mode defines llc, opt, and the library `fork`: all of LLVM with our part.
if(UPSTREAM_SOURCE)
  include(Relink.cmake)
else()
  include(Plugin.cmake)
endif()

include(Compiler.cmake)
add_subdirectory(${FORK_LLVM_DIR}/lib/IRDowngrade IRDowngrade)
add_subdirectory(${FORK_LLVM_DIR}/tools/jlopt jlopt)
add_subdirectory(${FORK_LLVM_DIR}/tools/llvm-downgrade llvm-downgrade)
add_subdirectory(${FORK_LLVM_DIR}/unittests/Transforms/Julia unittests)
add_subdirectory(../simulator simulator)

# For the benchmarks: the driver of Julia's own passes, with ours in their place.
add_executable(batch-opt EXCLUDE_FROM_ALL ../tests/JuliaOpt.cpp)
target_compile_definitions(batch-opt PRIVATE OUR_PASSES NDEBUG)
target_link_libraries(batch-opt PRIVATE fork)

if(NOT UPSTREAM_SOURCE)
  include(Consumers.cmake)
endif()

configure_file(lit.cfg.py test/lit.cfg.py @ONLY)
configure_file(Unit/lit.cfg.py unittests/lit.cfg.py @ONLY)
