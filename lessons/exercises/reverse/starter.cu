__global__ void reverse(const int *values, int *out,
                        unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  // This copies. Make it reverse.
  if (i < n) out[i] = values[i];
}
