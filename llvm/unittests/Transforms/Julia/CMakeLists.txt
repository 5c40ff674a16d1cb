set(LLVM_LINK_COMPONENTS
  Analysis
  AsmParser
  Core
  JuliaTransforms
  Passes
  Support
  )

add_llvm_unittest(JuliaTests
  DialectTest.cpp
  TypeLoweringTest.cpp
  )
