#define SIDE 6

__global__ void __launch_bounds__(SIDE * SIDE) diffuse(float *plate, int steps)
{
    __shared__ float ping[SIDE][SIDE], pong[SIDE][SIDE];
    float (*now)[SIDE] = ping;
    float (*next)[SIDE] = pong;

    const int x = threadIdx.x, y = threadIdx.y;
    const bool edge = x == 0 || y == 0 || x == SIDE - 1 || y == SIDE - 1;
    now[y][x] = plate[y * SIDE + x];
    __syncthreads();

    while (steps--) {
        next[y][x] = edge ? now[y][x] : 0.25f * (now[y - 1][x] + now[y + 1][x] + now[y][x - 1] + now[y][x + 1]);
        __syncthreads();
        auto old = now;
        now = next;
        next = old;
    }
    plate[y * SIDE + x] = now[y][x];
}
