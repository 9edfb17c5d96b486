__global__ void triple(const int *values, int *out,
                       unsigned n) {
  unsigned first = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned stride = gridDim.x * blockDim.x;
  for (unsigned i = first; i < n; i += stride)
    out[i] = 3 * values[i];
}
