// Five kernels of examples/kernels.jl, as one writes them in CUDA C: the same
// algorithms, with int indices from 0. Matrices are column-major.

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
