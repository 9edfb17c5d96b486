void rank(const std::vector<unsigned>& values,
          std::vector<unsigned>& ranks) {
  for (unsigned i = 0; i < values.size(); i++) {
    unsigned first = i / 8 * 8;
    ranks[i] = 0;
    for (unsigned k = 0; k < 8; k++)
      ranks[i] += values[first + k] < values[i];
  }
}
