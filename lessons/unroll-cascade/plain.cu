__global__ void add(const int *lengths, const int *rows,
                    int *sums) {
  int lane = threadIdx.x, n = lengths[lane], sum = 0;
  const int *row = rows + 64 * lane;
  #pragma unroll 4
  for (int i = 0; i < n; i++) {
    sum += row[i];
  }
  sums[lane] = sum;
}
