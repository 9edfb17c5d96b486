void ragged_max(const std::vector<int>& values,
                const std::vector<unsigned>& lengths,
                std::vector<int>& out) {
  for (size_t row = 0; row < out.size(); row++) {
    int best = values[8 * row];
    for (size_t k = 1; k < lengths[row]; k++)
      best = std::max(best, values[8 * row + k]);
    out[row] = best;
  }
}
