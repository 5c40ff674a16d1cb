# Defines LLVMGPU::LLVMGPU, wherever the tarball was unpacked.
get_filename_component(LLVMGPU_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET LLVMGPU::LLVMGPU)
  add_library(LLVMGPU::LLVMGPU SHARED IMPORTED)
  set_target_properties(LLVMGPU::LLVMGPU PROPERTIES
    IMPORTED_LOCATION "${LLVMGPU_PREFIX}/lib/libLLVMGPU.so"
    INTERFACE_INCLUDE_DIRECTORIES "${LLVMGPU_PREFIX}/include")
endif()
