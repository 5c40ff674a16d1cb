set(LLVM_LINK_COMPONENTS
  BitReader
  Core
  IRDowngrade
  IRReader
  Support
  TargetParser
  )

set(LLVM_OPTIONAL_SOURCES JuliaInput.cpp PlainInput.cpp)
if(LLVM_ENABLE_JULIA)
  set(input_source JuliaInput.cpp)
  list(APPEND LLVM_LINK_COMPONENTS JuliaCompiler JuliaTransforms Passes)
else()
  set(input_source PlainInput.cpp)
endif()

add_llvm_tool(llvm-downgrade
  llvm-downgrade.cpp
  ${input_source}

  DEPENDS
  intrinsics_gen
  )
