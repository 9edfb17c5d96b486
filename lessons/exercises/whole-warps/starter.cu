__device__ unsigned grow(unsigned x) {
  for (int k = 0; k < 8; k++) x = 3 * x + 1;
  return x;
}

__device__ unsigned scramble(unsigned x) {
  for (int k = 0; k < 8; k++) x ^= x * 6;
  return x;
}

__global__ void two_jobs(const unsigned *values,
                         unsigned *out, unsigned n) {
  unsigned lane = threadIdx.x;
  // Choose a better element for this lane.
  unsigned i = blockIdx.x * 64 + lane;
  if (i % 2 == 0) out[i] = grow(values[i]);
  else out[i] = scramble(values[i]);
}
