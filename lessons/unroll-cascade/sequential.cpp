void add(const std::vector<int>& lengths,
         const std::vector<int>& rows, std::vector<int>& sums) {
  for (unsigned row = 0; row < lengths.size(); row++) {
    sums[row] = 0;
    for (int i = 0; i < lengths[row]; i++)
      sums[row] += rows[64 * row + i];
  }
}
