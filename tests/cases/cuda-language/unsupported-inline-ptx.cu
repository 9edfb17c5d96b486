__device__ unsigned laneId()
{
    unsigned lane;
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

__global__ void lanes(unsigned *out)
{
    out[threadIdx.x] = laneId();
}
