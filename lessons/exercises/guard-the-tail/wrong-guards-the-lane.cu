// Fails: out-of-bounds
__global__ void twice(const int *values, int *out,
                      unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x < n) out[i] = 2 * values[i];
}
