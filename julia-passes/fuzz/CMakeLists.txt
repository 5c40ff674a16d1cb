# Only `fork fuzz` builds these, with the sanitizers. Other builds list them for
# the linter.

# The mutations are not under test, and should be fast.
add_library(Mutations OBJECT Mutations.cpp TextMutations.cpp)
target_compile_options(Mutations PRIVATE -O1 -fno-sanitize=all -Wall -Wextra)

add_llvm_tool(fuzz-parsers Harness.cpp ParserFuzzer.cpp)
add_llvm_tool(fuzz-ir Harness.cpp IRFuzzer.cpp)
target_link_libraries(fuzz-ir PRIVATE Mutations)

foreach(fuzzer fuzz-parsers fuzz-ir)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
endforeach()
