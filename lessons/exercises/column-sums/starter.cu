__global__ void column_sums(const int *matrix, int *out,
                            unsigned rows, unsigned cols) {
  // Right, but each lane takes a run of adjacent columns.
  unsigned lane = threadIdx.x, each = (cols + 31) / 32;
  unsigned end = min((lane + 1) * each, cols);
  for (unsigned col = lane * each; col < end; col++) {
    int sum = 0;
    for (unsigned row = 0; row < rows; row++) {
      sum += matrix[row * cols + col];
    }
    out[col] = sum;
  }
}
