// Needs n * (8 + 4 + 4 + 1) bytes; the widest type comes first to keep each part aligned.
__global__ void carve(const int *x, double *out, int n)
{
    extern __shared__ __align__(8) unsigned char pool[];
    __shared__ int base;

    double *halves = reinterpret_cast<double *>(pool);
    float *quarters = (float *)&halves[n];
    int *squares = (int *)(quarters + n);
    char *odd = (char *)(pool + n * (sizeof(double) + sizeof(float) + sizeof(int)));

    const int t = threadIdx.x, v = x[blockIdx.x * n + t];
    halves[t] = v * 0.5;
    quarters[t] = v * 0.25f;
    squares[t] = v * v;
    odd[t] = v & 1;
    if (t == 0) base = 10000 * blockIdx.x;
    __syncthreads();

    double sum = base + halves[(t + 1) % n] + quarters[(t + 2) % n] + squares[n - 1 - t];
    out[blockIdx.x * n + t] = odd[t ^ 1] ? -sum : sum;
}
