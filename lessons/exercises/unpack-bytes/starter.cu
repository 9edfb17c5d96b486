__global__ void unpack(const unsigned *words, unsigned *out,
                       unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= 4 * n) return;
  // Pick this lane's byte.
  out[i] = 0;
}
