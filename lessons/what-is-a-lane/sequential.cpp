void square(const std::vector<unsigned>& values,
            std::vector<unsigned>& squares) {
  for (unsigned i = 0; i < values.size(); i++)
    squares[i] = values[i] * values[i];
}
