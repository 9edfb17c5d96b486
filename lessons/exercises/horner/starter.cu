__global__ void horner(const int *c, const int *xs, int *out,
                       unsigned terms, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int x = xs[i];
  // Bring in the other terms.
  out[i] = c[0];
}
