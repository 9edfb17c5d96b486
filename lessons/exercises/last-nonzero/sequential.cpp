void last_nonzero(const std::vector<unsigned>& values, unsigned& last) {
  for (unsigned value : values) {
    if (value != 0) last = value;
  }
}
