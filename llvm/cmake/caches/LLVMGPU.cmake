# A release build of libLLVMGPU and of the tools that take Julia IR:
#
#   cmake -G Ninja -C llvm/cmake/caches/LLVMGPU.cmake -S llvm -B build
#   ninja -C build install-distribution

set(CMAKE_BUILD_TYPE Release CACHE STRING "")
set(LLVM_TARGETS_TO_BUILD "AMDGPU;NVPTX" CACHE STRING "")
# SPIR-V is experimental up to LLVM 19. Later ones take it here too.
set(LLVM_EXPERIMENTAL_TARGETS_TO_BUILD SPIRV CACHE STRING "")
set(LLVM_DEFAULT_TARGET_TRIPLE nvptx64-nvidia-cuda CACHE STRING "")

# Nothing that the machine which loads the library may lack.
foreach(dependency LIBEDIT LIBPFM LIBXML2 ZLIB ZSTD)
  set(LLVM_ENABLE_${dependency} OFF CACHE STRING "")
endforeach()

set(LLVM_DISTRIBUTION_COMPONENTS LLVMGPU jlopt llc llvm-headers opt CACHE STRING "")
