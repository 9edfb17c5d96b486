__global__ void halves(int *data)
{
    __shared__ int board[2][32];
    const int lane = threadIdx.x & 31;
    volatile int *s = board[threadIdx.x >> 5];

    s[lane] = data[threadIdx.x];
    if (lane < 16) {
        __syncwarp(0x0000ffff);
        const int mirrored = s[15 - lane];
        __syncwarp(0x0000ffff);
        s[lane] = mirrored;
    } else {
        for (int reach = 1; reach < 16; reach *= 2) {
            __syncwarp(0xffff0000);
            const int before = lane - reach >= 16 ? s[lane - reach] : 0;
            __syncwarp(0xffff0000);
            s[lane] += before;
        }
    }
    __syncwarp();
    data[threadIdx.x] = s[lane ^ 16];
}
