// Uses all of the first version of llvm-c/Transforms/Julia.h.
//
//   program MODULE FACTS

#include <llvm-c/Transforms/Julia.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LLVMJuliaOutputNative == 0 && LLVMJuliaOutputAssembly == 1 &&
                   LLVMJuliaOutputIR == 2 && LLVMJuliaOutputBitcode == 3,
               "kinds of output");
_Static_assert(LLVMJuliaBoxedType == 0 && LLVMJuliaBottomType == 1 &&
                   LLVMJuliaTypeOfBottomType == 2 && LLVMJuliaBoolType == 3 &&
                   LLVMJuliaFloat16Type == 4 && LLVMJuliaBFloat16Type == 5 &&
                   LLVMJuliaFloat32Type == 6 && LLVMJuliaFloat64Type == 7 &&
                   LLVMJuliaPtrType == 8 && LLVMJuliaMemoryRefType == 9 &&
                   LLVMJuliaIndexedMemoryRefType == 10,
               "built-in types");
_Static_assert(LLVMJuliaPlainStruct == 0 && LLVMJuliaTupleStruct == 1 &&
                   LLVMJuliaVecElementStruct == 2 &&
                   LLVMJuliaTypeOfTypesStruct == 3,
               "kinds of struct");

static void fail(const char *Message) {
  fprintf(stderr, "%s\n", Message);
  exit(1);
}

static void check(LLVMErrorRef Error) {
  if (Error)
    fail(LLVMGetErrorMessage(Error));
}

static void expect(const char *Text, const char *Part) {
  if (!strstr(Text, Part))
    fail(Text);
  printf("%s\n", Part);
}

static LLVMMemoryBufferRef readFile(const char *Path) {
  LLVMMemoryBufferRef Buffer;
  char *Message;
  if (LLVMCreateMemoryBufferWithContentsOfFile(Path, &Buffer, &Message))
    fail(Message);
  return Buffer;
}

static void warn(LLVMDiagnosticInfoRef Info, void *Context) {
  (void)Context;
  fail(LLVMGetDiagInfoDescription(Info));
}

static void compileForGPU(LLVMMemoryBufferRef Input) {
  const char *Library = "define void @unused() { ret void }";
  LLVMMemoryBufferRef Output;
  LLVMJuliaCompileOptionsRef Options = LLVMJuliaCreateCompileOptions();
  LLVMJuliaCompileOptionsSetTarget(Options, NULL, "sm_90", "+ptx80");
  LLVMJuliaCompileOptionsSetPassOptions(Options, "level=3;heap=4096");
  LLVMJuliaCompileOptionsAddKernel(Options, "fill");
  LLVMJuliaCompileOptionsAddLibrary(Options,
                                    LLVMCreateMemoryBufferWithMemoryRangeCopy(
                                        Library, strlen(Library), "library"));
  LLVMJuliaCompileOptionsSetMaxThreads(Options, 64);
  LLVMJuliaCompileOptionsSetDiagnosticHandler(Options, warn, NULL);
  check(LLVMJuliaCompile(Input, Options, &Output));
  expect(LLVMGetBufferStart(Output), ".entry fill(");
  expect(LLVMGetBufferStart(Output), ".maxntid 64");

  LLVMJuliaCompileOptionsSetTarget(Options, NULL, "sm_0", NULL);
  expect(LLVMGetErrorMessage(LLVMJuliaCompile(Input, Options, &Output)),
         "unknown processor");
  LLVMJuliaDisposeCompileOptions(Options);
}

static void runPipeline(LLVMMemoryBufferRef Input, LLVMMemoryBufferRef Facts) {
  LLVMMemoryBufferRef Output;
  LLVMJuliaCompileOptionsRef Options = LLVMJuliaCreateCompileOptions();
  LLVMJuliaCompileOptionsSetPipeline(Options, "julia<level=0>");
  LLVMJuliaCompileOptionsSetOutput(Options, LLVMJuliaOutputIR);
  check(LLVMJuliaCompileOptionsSetDefaultFacts(
      Options, LLVMGetBufferStart(Facts), LLVMGetBufferSize(Facts)));
  check(LLVMJuliaCompile(Input, Options, &Output));
  expect(LLVMGetBufferStart(Output), "@ijl_gc_small_alloc(");
  LLVMJuliaDisposeCompileOptions(Options);
}

static void optimize(LLVMContextRef C, LLVMMemoryBufferRef Input,
                     LLVMMemoryBufferRef Facts) {
  LLVMModuleRef M;
  check(LLVMJuliaParseIR(C, Input, &M));
  check(LLVMJuliaMarkModule(M, "1.12"));
  check(LLVMJuliaMarkKernel(LLVMGetNamedFunction(M, "fill")));
  check(LLVMJuliaSetRuntimeFacts(M, LLVMGetBufferStart(Facts),
                                 LLVMGetBufferSize(Facts)));
  check(LLVMJuliaSetRuntimeFact(M, "tls-offset", "-4096"));
  check(LLVMJuliaOptimize(M, NULL, "level=2"));
  expect(LLVMPrintModuleToString(M), "i64 -4096");
  expect(LLVMJuliaGetFactsScript(), "task-gcstack");
}

static void lowerType(LLVMContextRef C) {
  LLVMJuliaTypeLoweringRef L;
  check(LLVMJuliaCreateTypeLowering(C, "1.12", "x86_64-linux-gnu", &L));
  LLVMJuliaTypeRef Members[] = {LLVMJuliaDescribePrimitive(L, 16),
                                LLVMJuliaDescribeBuiltin(L, LLVMJuliaBoolType)};
  LLVMJuliaTypeRef Fields[] = {LLVMJuliaDescribeUnion(L, Members, 2),
                               LLVMJuliaDescribeLLVMPtr(L, 1)};
  LLVMTypeRef Type;
  LLVMBool IsBoxed;
  check(LLVMJuliaLowerType(
      L, LLVMJuliaDescribeStruct(L, LLVMJuliaPlainStruct, Fields, 2), &Type,
      &IsBoxed));
  expect(LLVMPrintTypeToString(Type), "{ i16, i8, ptr addrspace(1) }");
  LLVMJuliaDisposeTypeLowering(L);
}

int main(int argc, char **argv) {
  if (argc != 3)
    fail("usage: program MODULE FACTS");
  LLVMMemoryBufferRef Input = readFile(argv[1]), Facts = readFile(argv[2]);
  LLVMContextRef C = LLVMContextCreate();
  compileForGPU(Input);
  runPipeline(Input, Facts);
  optimize(C, Input, Facts);
  lowerType(C);
  return 0;
}
