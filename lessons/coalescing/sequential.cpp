void twice(const std::vector<int>& values,
           std::vector<int>& out) {
  for (unsigned i = 0; i < values.size(); i++)
    out[i] = 2 * values[i];
}
