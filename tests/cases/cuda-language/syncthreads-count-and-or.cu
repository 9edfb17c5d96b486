__device__ bool exchange(int *s, int t, int parity)
{
    if (t % 2 != parity || t + 1 >= blockDim.x || s[t] <= s[t + 1]) return false;
    const int held = s[t];
    s[t] = s[t + 1];
    s[t + 1] = held;
    return true;
}

__global__ void sortUntilStill(int *keys, int *facts)
{
    __shared__ int s[48];
    const int t = threadIdx.x;
    keys += blockIdx.x * blockDim.x;

    s[t] = keys[t];
    const int small = __syncthreads_count(keys[t] < 200);
    const bool sortedBefore = __syncthreads_and(t == 0 || s[t - 1] <= s[t]);

    int rounds = 0;
    bool moved;
    do {
        moved = exchange(s, t, 0);
        __syncthreads();
        moved |= exchange(s, t, 1);
        ++rounds;
    } while (__syncthreads_or(moved));

    const bool sortedAfter = __syncthreads_and(t == 0 || s[t - 1] <= s[t]);
    keys[t] = s[t];
    if (t == 0) {
        int *mine = facts + 4 * blockIdx.x;
        mine[0] = small;
        mine[1] = sortedBefore;
        mine[2] = rounds;
        mine[3] = sortedAfter;
    }
}
