void column_sums(const std::vector<int>& matrix, std::vector<int>& out, unsigned rows, unsigned cols) {
  for (unsigned row = 0; row < rows; row++) {
    for (unsigned col = 0; col < cols; col++) out[col] += matrix[row * cols + col];
  }
}
