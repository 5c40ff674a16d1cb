# cmake -S . -B build -DCMAKE_PREFIX_PATH=UNPACKED_TARBALL && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(CompileKernel C)

find_package(LLVMGPU REQUIRED)
add_executable(compile-kernel compile-kernel.c)
target_link_libraries(compile-kernel PRIVATE LLVMGPU::LLVMGPU)
