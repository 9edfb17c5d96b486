__device__ __forceinline__ unsigned flatten(uint3 at, dim3 within)
{
    return (at.z * within.y + at.y) * within.x + at.x;
}

__global__ void label(int *cells, dim3 size)
{
    const uint3 cell = make_uint3(blockIdx.x * blockDim.x + threadIdx.x,
                                  blockIdx.y * blockDim.y + threadIdx.y,
                                  blockIdx.z * blockDim.z + threadIdx.z);
    if (cell.x >= size.x || cell.y >= size.y || cell.z >= size.z) return;

    const unsigned block = flatten(blockIdx, gridDim);
    const unsigned thread = flatten(threadIdx, blockDim);
    cells[flatten(cell, size)] = block * 1000 + thread / warpSize * 100 + thread % warpSize;
}
