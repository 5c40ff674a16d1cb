// Compiles Julia IR for a GPU, and writes PTX or an object to standard output.

#include <llvm-c/Transforms/Julia.h>
#include <stdio.h>

int main(int argc, char **argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: compile-kernel FILE sm_90|gfx90a|...\n");
    return 2;
  }
  LLVMMemoryBufferRef Input, Output;
  char *Message;
  if (LLVMCreateMemoryBufferWithContentsOfFile(argv[1], &Input, &Message)) {
    fprintf(stderr, "%s: %s\n", argv[1], Message);
    LLVMDisposeMessage(Message);
    return 1;
  }

  LLVMJuliaCompileOptionsRef Options = LLVMJuliaCreateCompileOptions();
  LLVMJuliaCompileOptionsSetTarget(Options, NULL, argv[2], NULL);
  LLVMErrorRef Error = LLVMJuliaCompile(Input, Options, &Output);
  LLVMJuliaDisposeCompileOptions(Options);
  LLVMDisposeMemoryBuffer(Input);
  if (Error) {
    Message = LLVMGetErrorMessage(Error);
    fprintf(stderr, "%s\n", Message);
    LLVMDisposeErrorMessage(Message);
    return 1;
  }

  fwrite(LLVMGetBufferStart(Output), 1, LLVMGetBufferSize(Output), stdout);
  LLVMDisposeMemoryBuffer(Output);
  return fflush(stdout) != 0 || ferror(stdout);
}
