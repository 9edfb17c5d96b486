void maxima(const std::vector<float>& values, std::vector<float>& out) {
  for (size_t i = 0; i < values.size(); i++) {
    if (i % 64 == 0 || values[i] > out[i / 64]) out[i / 64] = values[i];
  }
}
