void minimum(const std::vector<float>& values, float& least) {
  least = values[0];
  for (float value : values) {
    if (value < least) least = value;
  }
}
