// Each row is filled up to 64 values with zeros.
__global__ void add(const int *lengths, const int *rows,
                    int *sums) {
  int lane = threadIdx.x, n = lengths[lane], sum = 0;
  const int *row = rows + 64 * lane;
  int i = 0;
  while (i < n) {
    #pragma unroll
    for (int k = 0; k < 32; k++, i++) sum += row[i];
  }
  sums[lane] = sum;
}
