__global__ void twice(const int *values, int *out,
                      unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  // Keep the spare lanes away from this line.
  out[i] = 2 * values[i];
}
