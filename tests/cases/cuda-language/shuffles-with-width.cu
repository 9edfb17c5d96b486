#define FULL_MASK 0xffffffffu

__global__ void segments(const int *x, int *scan, int *down, long long *rotated, float *sums, double *leader)
{
    const int lane = threadIdx.x;
    const int v = x[lane];

    int running = v;
    for (int d = 1; d < 8; d <<= 1) {
        const int before = __shfl_up_sync(FULL_MASK, running, d, 8);
        if (lane % 8 >= d) running += before;
    }
    scan[lane] = running;

    down[lane] = __shfl_down_sync(FULL_MASK, v, 3, 16);

    // The source lane is taken modulo the width.
    rotated[lane] = __shfl_sync(FULL_MASK, ((long long)v << 33) + lane, lane + 1, 4);

    float sum = v * 0.5f;
    for (int m = 2; m > 0; m >>= 1) sum += __shfl_xor_sync(FULL_MASK, sum, m, 4);
    sums[lane] = sum;

    leader[lane] = __shfl_sync(FULL_MASK, v + 0.1, 0, 16);
}
