void matrix_vector(const std::vector<float>& matrix, const std::vector<float>& vector, std::vector<float>& out,
                   unsigned rows, unsigned cols) {
  for (unsigned r = 0; r < rows; r++) {
    for (unsigned c = 0; c < cols; c++) out[r] += matrix[r * cols + c] * vector[c];
  }
}
