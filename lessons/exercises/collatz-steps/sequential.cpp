void collatz(const std::vector<unsigned>& values,
             std::vector<unsigned>& out) {
  for (size_t i = 0; i < out.size(); i++) {
    unsigned steps = 0;
    for (unsigned x = values[i]; x != 1; steps++)
      x = x % 2 == 0 ? x / 2 : 3 * x + 1;
    out[i] = steps;
  }
}
