void reverse(const std::vector<int>& values,
             std::vector<int>& out) {
  size_t n = values.size();
  for (size_t i = 0; i < n; i++) out[i] = values[n - 1 - i];
}
