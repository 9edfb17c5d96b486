__global__ void pack(const unsigned *values, unsigned *words) {
  __shared__ unsigned part[16];
  unsigned lane = threadIdx.x;
  unsigned placed = values[lane] << (2 * lane);
  part[lane] = placed;
  __syncthreads();
  for (unsigned stride = 8; stride > 0; stride /= 2) {
    if (lane < stride) part[lane] |= part[lane + stride];
    __syncthreads();
  }
  if (lane == 0) words[0] = part[0];
}
