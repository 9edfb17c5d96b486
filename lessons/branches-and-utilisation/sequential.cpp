void collatz(const std::vector<unsigned>& values,
             std::vector<unsigned>& next) {
  for (unsigned i = 0; i < values.size(); i++) {
    unsigned own = values[i];
    next[i] = own % 2 == 0 ? own / 2 : 3 * own + 1;
  }
}
