// Fails: data-race
__global__ void pack(const unsigned *flags, unsigned *out,
                     unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  for (; i < 8 * n; i += gridDim.x * blockDim.x)
    if (flags[i] != 0) out[i / 8] |= 1u << (i % 8);
}
