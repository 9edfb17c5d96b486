void clamp_values(const std::vector<int>& values,
                  std::vector<int>& out, int low, int high) {
  for (size_t i = 0; i < out.size(); i++) {
    if (values[i] < low) out[i] = low;
    else if (values[i] > high) out[i] = high;
    else out[i] = values[i];
  }
}
