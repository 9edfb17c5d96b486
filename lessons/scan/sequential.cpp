void scan(const std::vector<unsigned>& values, std::vector<unsigned>& out) {
  unsigned total = 0;
  for (size_t i = 0; i < values.size(); i++) {
    total += values[i];
    out[i] = total;
  }
}
