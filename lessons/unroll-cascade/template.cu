template <int WIDTH, typename Body>
__device__ void cascade(int i, int n, Body body) {
  if constexpr (WIDTH == 1) {
    for (; i < n; i++) body(i);
  } else {
    while (i + WIDTH <= n) {
      #pragma unroll
      for (int k = 0; k < WIDTH; k++, i++) body(i);
    }
    cascade<WIDTH / 2>(i, n, body);
  }
}

__global__ void add(const int *lengths, const int *rows,
                    int *sums) {
  int lane = threadIdx.x, n = lengths[lane], sum = 0;
  const int *row = rows + 64 * lane;
  cascade<32>(0, n, [&](int at) { sum += row[at]; });
  sums[lane] = sum;
}
