template <int Threads>
__global__ void mirror(int *x)
{
    static_assert((Threads & (Threads - 1)) == 0, "the block size must be a power of two");
    __shared__ int s[Threads];

    s[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = s[threadIdx.x ^ (Threads - 1)];
}
