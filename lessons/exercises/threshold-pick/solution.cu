__global__ void pick(const int *keys, const int *a,
                     const int *b, int *out, int limit,
                     unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  int yes = a[i], no = b[i];
  out[i] = keys[i] > limit ? yes : no;
}
