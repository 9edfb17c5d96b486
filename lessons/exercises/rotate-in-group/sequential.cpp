void rotate_groups(std::vector<int>& values, unsigned shift) {
  for (size_t base = 0; base < values.size(); base += 64) {
    int moved[64];
    for (size_t k = 0; k < 64; k++)
      moved[(k + shift) % 64] = values[base + k];
    for (size_t k = 0; k < 64; k++) values[base + k] = moved[k];
  }
}
