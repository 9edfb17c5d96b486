__global__ void add(const int *a, const int *b, int *out,
                    unsigned n) {
  // Find this lane's element in the whole buffer, then add.
  unsigned i = threadIdx.x;
  out[i] = a[i];
}
