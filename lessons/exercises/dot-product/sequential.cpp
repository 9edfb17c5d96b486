void dot_product(const std::vector<float>& a, const std::vector<float>& b, float& total) {
  for (size_t i = 0; i < a.size(); i++) total += a[i] * b[i];
}
