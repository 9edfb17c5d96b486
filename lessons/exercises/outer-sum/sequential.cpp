void outer_sum(const std::vector<int>& a,
               const std::vector<int>& b,
               std::vector<int>& out) {
  size_t rows = a.size(), cols = b.size();
  for (size_t row = 0; row < rows; row++)
    for (size_t col = 0; col < cols; col++)
      out[row * cols + col] = a[row] + b[col];
}
