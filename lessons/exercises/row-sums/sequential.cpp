void row_sums(const std::vector<int>& values,
              std::vector<int>& out, unsigned cols) {
  for (size_t row = 0; row < out.size(); row++)
    for (size_t col = 0; col < cols; col++)
      out[row] += values[row * cols + col];
}
