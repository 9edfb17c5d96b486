#define FUNCTION __device__
#define I8 signed char
#define U16 unsigned short
#define I64 long long
#define U64 unsigned long long
COMMON
#define ones(x) U(__popc(x))
#define zeros(x) U(__clz(x))
#define count(at, x) atomicAdd(&total[at], x)
#define wait() __syncthreads()
__device__ void turn(uint4 *v, unsigned x) { *v = make_uint4(v->y + x, v->z + x, v->w + x, v->x + x); }

__global__ void run(const unsigned *data, unsigned *out, unsigned *total) {
  __shared__ unsigned tile[LANES];
  unsigned lane = threadIdx.x, i = blockIdx.x * blockDim.x + lane;
  unsigned p[4] = {i, 1, 2, 3};
  uint4 v = make_uint4(5, i, 6, 7);
  BODY
}
