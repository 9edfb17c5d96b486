void argmin(const std::vector<int>& values, std::vector<unsigned>& out) {
  for (unsigned i = 0; i < values.size(); i++) {
    if (i % 64 == 0 || values[i] < values[out[i / 64]]) out[i / 64] = i;
  }
}
