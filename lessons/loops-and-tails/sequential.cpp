void partial_sums(const std::vector<unsigned>& values,
                  std::vector<unsigned>& sums, unsigned n) {
  for (unsigned& sum : sums) sum = 0;
  for (unsigned i = 0; i < n; i++) sums[i % 8] += values[i];
}
