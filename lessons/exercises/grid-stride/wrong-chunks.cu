// Fails: over-budget
__global__ void triple(const int *values, int *out,
                       unsigned n) {
  unsigned first = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned lanes = gridDim.x * blockDim.x;
  unsigned each = (n + lanes - 1) / lanes;
  unsigned end = min((first + 1) * each, n);
  for (unsigned i = first * each; i < end; i++)
    out[i] = 3 * values[i];
}
