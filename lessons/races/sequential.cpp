void pairs(const std::vector<unsigned>& values,
           std::vector<unsigned>& sums) {
  for (unsigned i = 0; i < 8; i++)
    sums[i] = values[i] + values[(i + 1) % 8];
}
