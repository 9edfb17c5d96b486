void twice(const std::vector<unsigned>& values,
           std::vector<unsigned>& doubled, unsigned n) {
  for (unsigned i = 0; i < n; i++) doubled[i] = 2 * values[i];
}
