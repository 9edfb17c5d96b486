void sum(const std::vector<unsigned>& values, unsigned& total) {
  for (unsigned value : values) total += value;
}
