// CUDA C without the toolkit's headers, which not every clang can read.

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(n) __attribute__((launch_bounds(n)))
#include <__clang_cuda_builtin_vars.h>

extern "C" __device__ int vprintf(const char *, const char *);
extern "C" __device__ int printf(const char *, ...);
extern "C" __device__ float __nv_frexpf(float, int *);

__constant__ float weights[4] = {1, -2, 0.5f, 4};
__device__ const float *chosen = &weights[2];

static __device__ int index() { return blockIdx.x * blockDim.x + threadIdx.x; }

extern "C" __global__ void __launch_bounds__(256) saxpy(float *y, const float *__restrict__ x, int n) {
  if (int i = index(); i < n)
    y[i] = -__builtin_fabsf(y[i]) + weights[i & 3] * __nvvm_ldg_f(x + i) + *chosen;
}

extern "C" __global__ void reduce(float *total, int *count, const float *x, int n) {
  __shared__ float partial[8];
  float v = index() < n ? x[index()] : 0;
  int positive = __nvvm_bar0_popc(v > 0);
  for (int step = 16; step; step /= 2)
    v += __nvvm_shfl_sync_down_f32(~0u, v, step, 31);
  if (threadIdx.x % 32 == 0)
    partial[threadIdx.x / 32] = v;
  __syncthreads();
  if (threadIdx.x < 8)
    __nvvm_atom_add_gen_f(total, partial[threadIdx.x]);
  if (threadIdx.x == 0)
    __nvvm_atom_add_gen_i(count, positive);
}

// Neighbours in one word are updated at once.
extern "C" __global__ void histogram(unsigned short *bins, float *top, const float *x, int n) {
  if (int i = index(); i < n) {
    __atomic_fetch_add(&bins[i & 7], 1, __ATOMIC_RELAXED);
    float v;
    asm("ld.f32 %0, [%1];" : "=f"(v) : "l"(x + i));
    __atomic_fetch_max(top, v, __ATOMIC_SEQ_CST);
  }
}

struct Shape {
  __device__ virtual long long area() const { return 0; }
};
template <typename T> struct Square : Shape {
  T side;
  __device__ Square(T side) : side(side) {}
  __device__ __attribute__((noinline)) long long area() const override { return side * side; }
};
struct Parameters {
  char shift;
  __int128 modulus;
  int table[4];
};

extern "C" __global__ void objects(long long *out, Parameters p, int n) {
  int i = index();
  if (i >= n)
    return;
  Square<int> small(i);
  Square<long long> large(i + 100000LL);
  const Shape &shape = i & 1 ? static_cast<Shape &>(small) : large;
  int exponent;
  __nv_frexpf(i + 1, &exponent);
  unsigned rotated = __builtin_rotateleft32(i, 31);
  out[i] = ((__int128)shape.area() << p.shift) % p.modulus + p.table[i & 3] + exponent + rotated;
  if (out[i] < 0)
    printf("%d gives %lld\n", i, out[i]);
}
