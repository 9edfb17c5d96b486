void histogram(const std::vector<unsigned>& values, std::vector<unsigned>& bins) {
  for (unsigned value : values) bins[value / 10]++;
}
