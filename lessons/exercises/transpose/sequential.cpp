void transpose(const std::vector<unsigned>& matrix, std::vector<unsigned>& out, unsigned rows, unsigned cols) {
  for (unsigned r = 0; r < rows; r++) {
    for (unsigned c = 0; c < cols; c++) out[c * rows + r] = matrix[r * cols + c];
  }
}
