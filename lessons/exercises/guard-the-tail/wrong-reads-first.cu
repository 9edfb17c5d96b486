// Fails: out-of-bounds
__global__ void twice(const int *values, int *out,
                      unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  int value = values[i];
  if (i < n) out[i] = 2 * value;
}
