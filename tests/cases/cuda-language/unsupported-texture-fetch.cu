__global__ void sample(cudaTextureObject_t image, float *out)
{
    const int x = threadIdx.x, y = threadIdx.y;
    out[y * blockDim.x + x] = tex2D<float>(image, x + 0.5f, y + 0.5f);
}
