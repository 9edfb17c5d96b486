typedef unsigned long long u64;

__global__ void wide(const unsigned *x, u64 *words, long long *extremes)
{
    __shared__ u64 blockSum;
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    const u64 v = x[i];

    if (threadIdx.x == 0) blockSum = 0;
    __syncthreads();
    atomicAdd(&blockSum, v * 251);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(&words[0], blockSum);

    atomicMin(&words[1], (v ^ 0x5a5a5a) << 32 | i);
    atomicMax(&words[2], v << 40);
    atomicAnd(&words[3], ~(1ULL << i));
    atomicOr(&words[4], 1ULL << (v % 64));
    atomicXor(&words[5], v * v);
    atomicExch(&words[6], 0x123456789abcdef0ULL);

    const long long centred = ((long long)v - 8000000) * 100000;
    atomicMin(&extremes[0], centred);
    atomicMax(&extremes[1], centred);
}
