#define CHUNKS(WIDTH)                    \
  while (i + WIDTH <= n) {               \
    _Pragma("unroll")                    \
    for (int k = 0; k < WIDTH; k++, i++) \
      sum += row[i];                     \
  }

__global__ void add(const int *lengths, const int *rows,
                    int *sums) {
  int lane = threadIdx.x, n = lengths[lane], sum = 0;
  const int *row = rows + 64 * lane;
  int i = 0;
  CHUNKS(32)
  CHUNKS(16)
  CHUNKS(8)
  CHUNKS(4)
  CHUNKS(2)
  for (; i < n; i++) sum += row[i];
  sums[lane] = sum;
}
