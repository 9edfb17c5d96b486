// Fails: over-budget
__global__ void row_sums(const int *values, int *out,
                         unsigned rows, unsigned cols) {
  if (threadIdx.x > 0 || blockIdx.x > 0) return;
  for (unsigned row = 0; row < rows; row++) {
    int sum = 0;
    for (unsigned col = 0; col < cols; col++)
      sum += values[row * cols + col];
    out[row] = sum;
  }
}
