__global__ void add(const int *a, const int *b, int *out,
                    unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = a[i] + b[i];
}
