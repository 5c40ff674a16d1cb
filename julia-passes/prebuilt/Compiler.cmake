# Builds the library above the targets, its unit tests, and libLLVMGPU.

llvm_config(LLVM_TARGETS_TO_BUILD --targets-built)
llvm_config(components --components)
if(perfjitevents IN_LIST components)
  set(LLVM_USE_PERF ON)
endif()
set(LLVM_ENABLE_PIC ON)

add_subdirectory(${FORK_LLVM_DIR}/lib/JuliaCompiler JuliaCompiler)
target_link_libraries(LLVMJuliaCompiler PRIVATE fork)
if(NOT UPSTREAM_SOURCE)
  add_llvm_component_library(PluginBindings PassBuilderBindings.cpp)
endif()
add_subdirectory(${FORK_LLVM_DIR}/tools/llvm-gpu-shlib llvm-gpu-shlib)
add_subdirectory(${FORK_LLVM_DIR}/unittests/JuliaCompiler unittests/JuliaCompiler)

if(NOT UPSTREAM_SOURCE)
  # Constructors run in the order of linking, and the plugin's adds to a list in this archive.
  llvm_config(library_dir --libdir)
  target_link_options(LLVMGPU PRIVATE
    LINKER:--whole-archive,${library_dir}/libLLVMTarget.a,--no-whole-archive)
endif()
