void scan(const std::vector<int>& values, std::vector<int>& out) {
  int sum = 0;
  for (size_t i = 0; i < values.size(); i++) {
    sum += values[i];
    out[i] = sum;
  }
}
