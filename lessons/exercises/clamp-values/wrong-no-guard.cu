// Fails: out-of-bounds
__global__ void clamp_values(const int *values, int *out,
                             int low, int high, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = min(max(values[i], low), high);
}
