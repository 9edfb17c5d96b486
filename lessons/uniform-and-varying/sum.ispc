// n must be a multiple of programCount.
export void sum(const uniform int values[], uniform int n,
                uniform int total[]) {
  varying int partial = 0;
  uniform int base = 0;
  while (base < n) {
    varying int i = base + programIndex;
    partial += values[i];
    base += programCount;
  }
  total[0] = (uniform int)reduce_add(partial);
}
