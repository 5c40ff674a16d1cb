# Takes the place of NVIDIA's libcuda.so.1 in the tests, and executes PTX.
add_library(simulator SHARED
  Accesses.cpp
  Builtins.cpp
  Control.cpp
  Driver.cpp
  Floats.cpp
  Integers.cpp
  Matrices.cpp
  Memory.cpp
  Parser.cpp
  Scheduler.cpp
  Thread.cpp
  )
set_target_properties(simulator PROPERTIES
  OUTPUT_NAME cuda
  SOVERSION 1
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/simulator)

# It is loaded into Julia, which has another LLVM.
llvm_config(support --link-static --libfiles support)
target_link_libraries(simulator PRIVATE ${support})
target_link_options(simulator PRIVATE -Wl,--exclude-libs,ALL,--gc-sections)
