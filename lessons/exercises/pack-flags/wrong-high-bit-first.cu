// Fails: wrong-output
__global__ void pack(const unsigned *flags, unsigned *out,
                     unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned bits = 0;
  for (unsigned k = 0; k < 8; k++)
    bits = (bits << 1) | (flags[8 * i + k] != 0);
  out[i] = bits;
}
