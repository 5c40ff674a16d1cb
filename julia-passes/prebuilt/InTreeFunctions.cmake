# Stand-ins for the functions of LLVM's build that the fork's own CMakeLists.txt
# files call, so that those files are the only list of sources.

file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/empty.cpp CONTENT "")

# Parsing these takes most of the time that compiling one of our files takes.
set(precompiled_headers
  llvm/Analysis/LoopInfo.h
  llvm/Analysis/MemorySSA.h
  llvm/Analysis/OptimizationRemarkEmitter.h
  llvm/Analysis/ScalarEvolution.h
  llvm/Analysis/TargetTransformInfo.h
  llvm/IR/DebugInfoMetadata.h
  llvm/IR/Dominators.h
  llvm/IR/IRBuilder.h
  llvm/IR/IntrinsicInst.h
  llvm/IR/Module.h
  llvm/IR/PassManager.h
  llvm/Support/CommandLine.h
  llvm/Transforms/Scalar/LoopPassManager.h)

# Unlike CMake's own, this precompiled header holds no path of the checkout, so
# ccache finds the objects that another checkout compiled with it.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set(pch ${CMAKE_BINARY_DIR}/llvm.pch)
  get_directory_property(options COMPILE_OPTIONS)
  separate_arguments(user_options UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
  list(TRANSFORM precompiled_headers PREPEND -include)
  add_custom_command(OUTPUT ${pch} DEPFILE ${pch}.d WORKING_DIRECTORY /
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 ${user_options} ${options} -isystem ${include_dir}
      ${precompiled_headers} -fpch-instantiate-templates -Xclang -fno-pch-timestamp
      -MD -MF ${pch}.d -x c++-header ${include_dir}/llvm/Config/llvm-config.h -o ${pch}
    COMMENT "Precompiling LLVM's headers")
  add_custom_target(PrecompiledHeader DEPENDS ${pch})
endif()

# Our own code keeps its assertions.
function(fork_own_code target)
  target_compile_options(${target} PRIVATE -Wall -Wextra)
  if(pch)
    add_dependencies(${target} PrecompiledHeader)
    target_compile_options(${target} PRIVATE "SHELL:-include-pch \"${pch}\"")
    get_target_property(sources ${target} SOURCES)
    set_source_files_properties(${sources} PROPERTIES OBJECT_DEPENDS ${pch})
  endif()
endfunction()

function(add_llvm_component_library name)
  cmake_parse_arguments(ARG "" "" "ADDITIONAL_HEADER_DIRS;DEPENDS;LINK_COMPONENTS" ${ARGN})
  add_library(${name} OBJECT ${ARG_UNPARSED_ARGUMENTS})
  fork_own_code(${name})
endfunction()

function(add_llvm_tool name)
  cmake_parse_arguments(ARG "" "" "DEPENDS" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  fork_own_code(${name})
  foreach(component IRDowngrade JuliaCompiler)
    if(component IN_LIST LLVM_LINK_COMPONENTS)
      target_link_libraries(${name} PRIVATE LLVM${component})
    endif()
  endforeach()
  target_link_libraries(${name} PRIVATE fork)
endfunction()

# Our object libraries, which go first, and the files of LLVM's archives.
function(llvm_map_components_to_libnames result)
  set(objects LLVMJuliaCompiler JuliaPipelines LLVMJuliaTransforms OldSystems)
  if(UPSTREAM_SOURCE)
    list(APPEND objects PatchedLLVM)
  else()
    list(APPEND objects PluginRegistration PluginBindings)
  endif()
  list(REMOVE_ITEM ARGN JuliaCompiler)
  llvm_config(archives --link-static --libfiles ${ARGN})
  set(${result} ${objects} ${archives} PARENT_SCOPE)
endfunction()

# For sources that are not ours. They may make a PassBuilder of their own.
function(llvm_update_compile_flags name)
  target_compile_definitions(${name} PRIVATE NDEBUG)
  if(NOT UPSTREAM_SOURCE)
    target_compile_options(${name} PRIVATE
      "SHELL:-include \"${CMAKE_CURRENT_FUNCTION_LIST_DIR}/PluginPassBuilder.h\"")
  endif()
endfunction()

# A plugin, or a shared library with LLVM's static components inside.
function(add_llvm_library name)
  if(MODULE IN_LIST ARGN)
    cmake_parse_arguments(ARG "MODULE" "PLUGIN_TOOL" "" ${ARGN})
    add_library(${name} MODULE ${ARG_UNPARSED_ARGUMENTS})
    fork_own_code(${name})
    set_target_properties(${name} PROPERTIES PREFIX "")
    target_link_options(${name} PRIVATE -Wl,-z,defs -Wl,-Bsymbolic-functions)
    return()
  endif()
  cmake_parse_arguments(ARG "SHARED;DISABLE_LLVM_LINK_LLVM_DYLIB;INSTALL_WITH_TOOLCHAIN" "" "" ${ARGN})
  add_library(${name} SHARED ${ARG_UNPARSED_ARGUMENTS})
  fork_own_code(${name})
  llvm_map_components_to_libnames(archives ${LLVM_LINK_COMPONENTS})
  set(objects ${archives})
  list(FILTER archives INCLUDE REGEX "\\.a$")
  list(REMOVE_ITEM objects ${archives})
  list(TRANSFORM objects REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
  llvm_config(system_libraries --link-static --system-libs)
  # llvm-config leaves out what the interpreter needs.
  find_library(FFI NAMES ffi_pic ffi)
  if(FFI)
    list(APPEND system_libraries ${FFI})
  endif()
  target_link_libraries(${name} PRIVATE
    ${objects} -Wl,--start-group ${archives} -Wl,--end-group ${system_libraries})
  target_link_options(${name} PRIVATE -Wl,-z,defs -Wl,-z,nodelete -Wl,--gc-sections)
endfunction()

function(add_llvm_unittest name)
  find_package(GTest REQUIRED)
  add_llvm_tool(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
