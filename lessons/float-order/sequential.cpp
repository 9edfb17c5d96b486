void sum(const std::vector<float>& values, float& total) {
  total = 0;
  for (float value : values) total += value;
}
