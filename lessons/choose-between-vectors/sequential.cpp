void pick(const std::vector<int>& keys,
          const std::vector<int>& first,
          const std::vector<int>& second, std::vector<int>& out) {
  for (unsigned i = 0; i < keys.size(); i++)
    out[i] = keys[i] > 5 ? second[i] : first[i];
}
