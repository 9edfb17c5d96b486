__global__ void ragged_max(const int *values,
                           const unsigned *lengths, int *out,
                           unsigned rows) {
  unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  // Look at the rest of the row too.
  out[row] = values[8 * row];
}
