// A kernel that calls the functions of functions.jl. It needs no header of
// CUDA's, so it also compiles with -nocudainc.

struct Vec {
  const float *Data;
  long Length;
};

extern "C" __attribute__((device)) float cubic(float X);
extern "C" __attribute__((device)) float checked_get(const Vec &A, long I);

extern "C" __attribute__((global)) void gather(float *Out, const float *In,
                                               long Length, const long *Index) {
  unsigned Thread = __nvvm_read_ptx_sreg_tid_x();
  Out[Thread] = cubic(checked_get({In, Length}, Index[Thread]));
}
