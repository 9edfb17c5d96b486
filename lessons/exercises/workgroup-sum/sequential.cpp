void sums(const std::vector<unsigned>& values, std::vector<unsigned>& out) {
  for (size_t i = 0; i < values.size(); i++) out[i / 64] += values[i];
}
