set(LLVM_LINK_COMPONENTS
  BitWriter
  Core
  JuliaCompiler
  MC
  Passes
  Support
  Target
  )

add_llvm_unittest(JuliaCompilerTests
  CompileTest.cpp
  ModuleTest.cpp
  )
