// Fails: out-of-bounds
__global__ void horner(const int *c, const int *xs, int *out,
                       unsigned terms, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int x = xs[i];
  int sum = 0;
  for (unsigned k = terms - 1; k >= 0; k--)
    sum = sum * x + c[k];
  out[i] = sum;
}
