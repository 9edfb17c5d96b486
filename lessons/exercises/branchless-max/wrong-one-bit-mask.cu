// Fails: wrong-output
__global__ void larger(const int *a, const int *b, int *out,
                       unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  int x = a[i], y = b[i];
  int mask = x > y;
  out[i] = (x & mask) | (y & ~mask);
}
