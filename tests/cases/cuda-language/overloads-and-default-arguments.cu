__device__ int kind(int)          { return 1; }
__device__ int kind(unsigned)     { return 2; }
__device__ int kind(long long)    { return 3; }
__device__ int kind(float)        { return 4; }
__device__ int kind(double)       { return 5; }
__device__ int kind(int *)        { return 6; }
__device__ int kind(const int *)  { return 7; }
__device__ int kind(int, int)     { return 8; }

__device__ float blend(float a, float b = 10.0f, float weight = 0.25f);

__global__ void choose(const int *fixed, int *picked, float *blended)
{
    int *out = picked + 12 * threadIdx.x;
    const int v = fixed[threadIdx.x];
    const unsigned char byte = v;

    *out++ = kind(v);
    *out++ = kind(threadIdx.x);
    *out++ = kind(byte);
    *out++ = kind(v > 3);
    *out++ = kind(v + threadIdx.x);
    *out++ = kind(v * 2LL);
    *out++ = kind(v * 0.5f);
    *out++ = kind(v * 0.5);
    *out++ = kind(picked);
    *out++ = kind(fixed + 1);
    *out++ = kind(v, 'a');
    *out++ = kind(v > 3 ? 1 : 2.0f);

    blended[3 * threadIdx.x] = blend(v);
    blended[3 * threadIdx.x + 1] = blend(v, 20);
    blended[3 * threadIdx.x + 2] = blend(v, 20, 0.5f);
}

__device__ float blend(float a, float b, float weight) { return a + (b - a) * weight; }
