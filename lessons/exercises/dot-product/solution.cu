__global__ void dot_product(const float *a, const float *b,
                            float *total, unsigned n) {
  __shared__ float tile[64];
  unsigned lane = threadIdx.x;
  float sum = 0;
  for (unsigned i = lane; i < n; i += 64) sum += a[i] * b[i];
  tile[lane] = sum;
  for (unsigned stride = 32; stride > 0; stride /= 2) {
    __syncthreads();
    if (lane < stride) tile[lane] += tile[lane + stride];
  }
  if (lane == 0) *total = tile[0];
}
