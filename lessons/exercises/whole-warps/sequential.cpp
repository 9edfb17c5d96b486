unsigned grow(unsigned x) {
  for (int k = 0; k < 8; k++) x = 3 * x + 1;
  return x;
}

unsigned scramble(unsigned x) {
  for (int k = 0; k < 8; k++) x ^= x * 6;
  return x;
}

void two_jobs(const std::vector<unsigned>& values,
              std::vector<unsigned>& out) {
  for (size_t i = 0; i < out.size(); i++)
    out[i] = i % 2 ? scramble(values[i]) : grow(values[i]);
}
