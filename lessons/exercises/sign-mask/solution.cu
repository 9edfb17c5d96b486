__global__ void sign_mask(const int *values, unsigned *out,
                          unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = (unsigned)(values[i] >> 31);
}
