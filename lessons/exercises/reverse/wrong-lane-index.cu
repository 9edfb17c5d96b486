// Fails: wrong-output
__global__ void reverse(const int *values, int *out,
                        unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = values[n - 1 - threadIdx.x];
}
