void pack(const std::vector<unsigned>& values,
          std::vector<unsigned>& words) {
  for (unsigned& word : words) word = 0;
  for (unsigned i = 0; i < values.size(); i++)
    words[i / 16] |= (values[i] & 3) << (2 * (i % 16));
}
