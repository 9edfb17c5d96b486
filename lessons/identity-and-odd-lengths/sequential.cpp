void smallest(const std::vector<unsigned>& values, unsigned& least) {
  least = 0xffffffffu;
  for (unsigned value : values) {
    if (value < least) least = value;
  }
}
