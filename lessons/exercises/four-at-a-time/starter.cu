__global__ void halve(const float *values, float *out,
                      unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n / 4) return;
  // Replace this loop with one read and one write.
  for (unsigned k = 4 * i; k < 4 * i + 4; k++)
    out[k] = 0.5f * values[k];
}
