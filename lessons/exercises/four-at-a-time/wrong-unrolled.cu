// Fails: over-budget
__global__ void halve(const float *values, float *out,
                      unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n / 4) return;
  out[4 * i] = 0.5f * values[4 * i];
  out[4 * i + 1] = 0.5f * values[4 * i + 1];
  out[4 * i + 2] = 0.5f * values[4 * i + 2];
  out[4 * i + 3] = 0.5f * values[4 * i + 3];
}
