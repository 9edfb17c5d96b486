void smear(const std::vector<int>& values,
           std::vector<int>& out) {
  for (int i = 0; i < 16; i++) {
    out[i] = values[i];
    if (i > 0) out[i] += values[i - 1];
    if (i < 15) out[i] += values[i + 1];
  }
}
