__global__ void clamp_values(const int *values, int *out,
                             int low, int high, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int x = values[i];
  out[i] = min(max(x, low), high);
}
