void reduce(const std::vector<unsigned>& values, unsigned n, unsigned& result) {
  for (unsigned i = 0; i < n; i++) {
    if (OPERATION == 0) result += values[i];
    if (OPERATION == 1) result = std::min(result, values[i]);
    if (OPERATION == 2) result = std::max(result, values[i]);
    if (OPERATION == 3) result |= values[i];
  }
}
