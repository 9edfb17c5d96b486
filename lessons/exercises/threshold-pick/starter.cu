__global__ void pick(const int *keys, const int *a,
                     const int *b, int *out, int limit,
                     unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  // Choose between `a[i]` and `b[i]`.
  out[i] = b[i];
}
