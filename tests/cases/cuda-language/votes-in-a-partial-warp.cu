__global__ void poll(const int *x, int *rank, unsigned *verdicts, int n)
{
    const int i = threadIdx.x, lane = i % warpSize;
    const unsigned members = __ballot_sync(0xffffffff, i < n);

    if (i < n) {
        const int v = x[i];
        const unsigned odd = __ballot_sync(members, v & 1);
        const bool anyZero = __any_sync(members, v == 0);
        const bool allSmall = __all_sync(members, v < 60);
        const bool allOdd = __all_sync(members, v & 1);
        const int firstOdd = odd ? __shfl_sync(members, v, __ffs(odd) - 1) : -1;

        rank[i] = __popc(odd & ((1u << lane) - 1));
        if (lane == 31 - __clz(members)) {
            unsigned *out = verdicts + 6 * (i / warpSize);
            out[0] = members;
            out[1] = odd;
            out[2] = anyZero;
            out[3] = allSmall;
            out[4] = allOdd;
            out[5] = firstOdd;
        }
    }
}
