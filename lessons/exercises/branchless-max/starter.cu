__global__ void larger(const int *a, const int *b, int *out,
                       unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  int x = a[i], y = b[i];
  // Right, but the lanes part ways here.
  if (x > y) out[i] = x;
  else out[i] = y;
}
