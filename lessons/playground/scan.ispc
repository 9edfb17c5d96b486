// Edit this, or paste any kernel over it.
// A running total: the gang scans its share, and carries the sum on.
export void scan(const uniform int values[], uniform int sums[]) {
  uniform int carry = 0;
  foreach (i = 0 ... 16) {
    int own = values[i];
    sums[i] = carry + exclusive_scan_add(own) + own;
    carry += reduce_add(own);
  }
}
