struct Range { int low, high; };

__constant__ int sobel[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
__constant__ Range allowed = {-40, 40};
__device__ const unsigned char dither[4] = {0, 2, 3};

__device__ int clipped;
__device__ int budget = 1000;
__device__ int responses[16];

__global__ void edges(const int *image, int *out, int *summary)
{
    const int x = threadIdx.x, y = threadIdx.y, id = y * 4 + x;

    int g = 0;
    for (int r = 0; r < 3; ++r)
        for (int c = 0; c < 3; ++c)
            g += sobel[r][c] * image[(y + r) * 6 + x + c];

    if (g < allowed.low || g > allowed.high) atomicAdd(&clipped, 1);
    responses[id] = min(max(g, allowed.low), allowed.high);
    __syncthreads();

    out[id] = responses[15 - id] + dither[x];
    if (id == 0) {
        budget -= 10 * clipped;
        summary[0] = clipped;
        summary[1] = budget;
        summary[2] = sizeof(sobel) / sizeof(sobel[0][0]);
    }
}
