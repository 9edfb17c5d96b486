void matrix_product(const std::vector<float>& a, const std::vector<float>& b, std::vector<float>& out,
                    unsigned rows, unsigned inner, unsigned cols) {
  for (unsigned r = 0; r < rows; r++) {
    for (unsigned c = 0; c < cols; c++) {
      for (unsigned k = 0; k < inner; k++) out[r * cols + c] += a[r * inner + k] * b[k * cols + c];
    }
  }
}
