void horner(const std::vector<int>& c,
            const std::vector<int>& xs,
            std::vector<int>& out) {
  for (size_t i = 0; i < out.size(); i++) {
    int power = 1;
    for (size_t k = 0; k < c.size(); k++) {
      out[i] += c[k] * power;
      power *= xs[i];
    }
  }
}
