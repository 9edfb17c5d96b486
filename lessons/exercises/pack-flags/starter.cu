__global__ void pack(const unsigned *flags, unsigned *out,
                     unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned bits = 0;
  // Gather eight flags here.
  out[i] = bits;
}
