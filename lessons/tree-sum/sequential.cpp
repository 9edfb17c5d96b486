void sum(const std::vector<unsigned>& values, unsigned& total) {
  total = 0;
  for (unsigned value : values) total += value;
}
