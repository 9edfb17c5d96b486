// Fails: over-budget
__global__ void column_sums(const int *matrix, int *out,
                            unsigned rows, unsigned cols) {
  for (unsigned row = threadIdx.x; row < rows; row += 32) {
    for (unsigned col = 0; col < cols; col++) {
      atomicAdd(&out[col], matrix[row * cols + col]);
    }
  }
}
