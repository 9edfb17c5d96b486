__global__ void sign_mask(const int *values, unsigned *out,
                          unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  // Make the mask from `values[i]`.
  out[i] = 0;
}
