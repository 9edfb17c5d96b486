// Fails: wrong-output
__global__ void column_sums(const int *matrix, int *out,
                            unsigned rows, unsigned cols) {
  unsigned col = threadIdx.x;
  if (col < cols) {
    int sum = 0;
    for (unsigned row = 0; row < rows; row++) {
      sum += matrix[row * cols + col];
    }
    out[col] = sum;
  }
}
