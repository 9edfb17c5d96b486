// Fails: out-of-bounds
__global__ void unpack(const unsigned *words, unsigned *out,
                       unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= 4 * n) return;
  out[i] = (words[i] >> (8 * (i % 4))) & 0xFF;
}
