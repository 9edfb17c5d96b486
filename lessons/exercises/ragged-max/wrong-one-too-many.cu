// Fails: wrong-output
__global__ void ragged_max(const int *values,
                           const unsigned *lengths, int *out,
                           unsigned rows) {
  unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  unsigned count = lengths[row];
  int best = values[8 * row];
  for (unsigned k = 1; k <= count; k++)
    best = max(best, values[8 * row + k]);
  out[row] = best;
}
