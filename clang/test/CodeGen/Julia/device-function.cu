// CUDA C++ calls a Julia function that is lowered first, then linked in.
// RUN: %clang -x ir --target=nvptx64-nvidia-cuda -march=sm_90 -Wno-override-module -O2 \
// RUN:   -c -emit-llvm %S/Inputs/functions.ll -o %t.bc
// DEFINE: %{cuda} = -x cuda --cuda-device-only --cuda-gpu-arch=sm_90 -nocudainc -nocudalib \
// DEFINE:   -Wno-unknown-cuda-version -Xclang -mlink-builtin-bitcode -Xclang %t.bc -S -o -
// RUN: %clang %{cuda} -O2 %s | FileCheck %s --implicit-check-not=first_of \
// RUN:   --implicit-check-not=unused --implicit-check-not=.local
// RUN: %clang %{cuda} -O0 %s | FileCheck %s --check-prefix=CALL

// CHECK: .entry copy_first(
// CHECK-DAG: ld.global
// CHECK-DAG: st.global
// CHECK-DAG: __assertfail

// CALL-NOT: .extern {{.*}} first_of
// CALL: .entry copy_first(
// CALL: call.uni
// CALL: first_of

struct Vec {
  const float *Data;
  long Length;
};

extern "C" __attribute__((device)) float first_of(const Vec &A);

extern "C" __attribute__((global)) void copy_first(float *Out, const float *In,
                                                   long Length) {
  *Out = first_of({In, Length});
}
