__global__ void triple(const int *values, int *out,
                       unsigned n) {
  unsigned first = blockIdx.x * blockDim.x + threadIdx.x;
  // This stops after one element.
  if (first < n) out[first] = 3 * values[first];
}
