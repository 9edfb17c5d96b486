void join(const std::vector<unsigned>& digits, unsigned& number) {
  number = 0;
  for (unsigned digit : digits) number = number * 10 + digit;
}
