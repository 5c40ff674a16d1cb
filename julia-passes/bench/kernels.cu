// Five kernels of examples/kernels.jl and those of kernels.jl, as one writes
// them in CUDA C: the same algorithms, with int indices from 0. Matrices are
// column-major.

#include <assert.h>

extern "C" __global__ void saxpy(float *y, const float *x, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = a * x[i] + y[i];
}

extern "C" __global__ void stencil(float *out, const float *u, int rows,
                                   int columns) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int j = blockIdx.y * blockDim.y + threadIdx.y;
  if (0 < i && i < rows - 1 && 0 < j && j < columns - 1) {
    int k = i + j * rows;
    out[k] = u[k - 1] + u[k + 1] + u[k - rows] + u[k + rows] - 4 * u[k];
  }
}

extern "C" __global__ void reduce(float *sums, const float *x, int blocks,
                                  int n) {
  __shared__ float partial[256];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  partial[t] = i < n ? x[i] : 0;
  for (int step = 128; step >= 1; step >>= 1) {
    __syncthreads();
    if (t < step)
      partial[t] += partial[t + step];
  }
  if (t == 0) {
    // The Julia kernel checks this index too.
    assert(blockIdx.x < blocks);
    sums[blockIdx.x] = partial[0];
  }
}

extern "C" __global__ void matmul(float *c, const float *a, const float *b,
                                  int rows, int inner) {
  __shared__ float ta[16][16], tb[16][16];
  int ti = threadIdx.x, i = blockIdx.x * blockDim.x + ti;
  int tj = threadIdx.y, j = blockIdx.y * blockDim.y + tj;
  float acc = 0;
  for (int base = 0; base < inner; base += 16) {
    ta[tj][ti] = a[i + (base + tj) * rows];
    tb[tj][ti] = b[base + ti + j * inner];
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      acc += ta[k][ti] * tb[tj][k];
    __syncthreads();
  }
  c[i + j * rows] = acc;
}

extern "C" __global__ void mandelbrot(int *out, double re, double im,
                                      double step, int limit, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  re += i * step;
  double x = 0, y = 0;
  int count = 0;
  while (count < limit && x * x + y * y <= 4) {
    double next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
    ++count;
  }
  out[i] = count;
}

static __device__ float normal(float x) {
  return 0.5f * erfcf(-0.70710678f * x);
}

extern "C" __global__ void blackscholes(float *call, const float *price,
                                        const float *years, float strike,
                                        float rate, float volatility, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  float s = price[i], t = years[i];
  float spread = volatility * sqrtf(t);
  float d =
      (logf(s / strike) + (rate + 0.5f * volatility * volatility) * t) / spread;
  call[i] = s * normal(d) - strike * expf(-rate * t) * normal(d - spread);
}

// A body is its position and its mass.
extern "C" __global__ void nbody(float *potential, const float *bodies, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  float x = bodies[4 * i], y = bodies[4 * i + 1], z = bodies[4 * i + 2];
  float sum = 0;
  for (int j = 0; j < n; ++j) {
    const float *other = bodies + 4 * j;
    float dx = other[0] - x, dy = other[1] - y, dz = other[2] - z;
    sum += other[3] * rsqrtf(dx * dx + dy * dy + dz * dz + 0.25f);
  }
  potential[i] = sum;
}

extern "C" __global__ void shuffle(float *sums, const float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = i < n ? x[i] : 0;
  for (int distance = 16; distance >= 1; distance >>= 1)
    sum += __shfl_down_sync(~0U, sum, distance);
  if ((i & 31) == 0)
    sums[i >> 5] = sum;
}
