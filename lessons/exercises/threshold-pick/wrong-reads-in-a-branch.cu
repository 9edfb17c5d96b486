// Fails: over-budget
__global__ void pick(const int *keys, const int *a,
                     const int *b, int *out, int limit,
                     unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = keys[i] > limit ? a[i] : b[i];
}
