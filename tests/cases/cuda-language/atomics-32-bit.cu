__global__ void tally(const int *x, int *ints, unsigned *words, int *own, int *returned)
{
    __shared__ unsigned winners, claimed;
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const int v = x[i] - 500;

    if (threadIdx.x == 0) winners = claimed = 0;
    __syncthreads();

    atomicAdd(&ints[0], v);
    atomicSub(&ints[1], i);
    atomicMin(&ints[2], v);
    atomicMax(&ints[3], v);
    atomicExch(&ints[4], 7);

    atomicAnd(&words[0], ~(1u << (i % 24)));
    atomicOr(&words[1], 1u << (x[i] % 32));
    atomicXor(&words[2], (unsigned)v);
    atomicInc(&words[3], 16);  // counts 0..16, then wraps
    atomicDec(&words[4], 6);
    atomicMax(&words[5], (unsigned)v);

    if (atomicCAS(&claimed, 0, threadIdx.x + 1) == 0) atomicAdd(&winners, 1);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(&words[6], winners);

    const int first = atomicExch(own + i, v);
    const int second = atomicCAS(own + i, i % 2 ? v : v + 1, -1);
    returned[i] = first * 1000 + second;
}
