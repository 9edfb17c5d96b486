__device__ int fetch(const int *values, int i) {
  if (i < 0 || i >= 16) return 0;
  return values[i];
}

__global__ void smear(const int *values, int *out) {
  __shared__ int tile[10];
  int lane = threadIdx.x;
  int i = blockIdx.x * 8 + lane;
  tile[lane + 1] = values[i];
  if (lane == 0) tile[0] = fetch(values, i - 1);
  if (lane == 7) tile[9] = fetch(values, i + 1);
  __syncthreads();
  out[i] = tile[lane] + tile[lane + 1] + tile[lane + 2];
}
