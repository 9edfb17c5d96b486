void sine(const std::vector<float>& angles,
          std::vector<float>& sines) {
  for (unsigned i = 0; i < angles.size(); i++) {
    float x = angles[i], term = x;
    sines[i] = x;
    for (int k = 2; k < 8; k += 2) {
      term *= -x * x / (k * (k + 1));
      sines[i] += term;
    }
  }
}
