__global__ void column_sums(const int *matrix, int *out,
                            unsigned rows, unsigned cols) {
  for (unsigned col = threadIdx.x; col < cols; col += 32) {
    int sum = 0;
    for (unsigned row = 0; row < rows; row++) {
      sum += matrix[row * cols + col];
    }
    out[col] = sum;
  }
}
