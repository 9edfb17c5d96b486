void pairs(const std::vector<unsigned>& values,
           std::vector<unsigned>& sums, unsigned n) {
  for (unsigned i = 0; i < n; i++)
    sums[i] = values[i] + values[(i + 1) % n];
}
