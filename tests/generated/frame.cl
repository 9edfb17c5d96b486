#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define FUNCTION
#define I8 char
#define U16 ushort
#define I64 long
#define U64 ulong
COMMON
#define ones(x) popcount(x)
#define zeros(x) clz(x)
#define count(at, x) atomic_add(&total[at], x)
#define wait() barrier(CLK_LOCAL_MEM_FENCE)
void turn(uint4 *v, uint x) { *v = (*v).yzwx + (uint4)(x); }

kernel void run(global const uint *data, global uint *out, global uint *total) {
  local uint tile[LANES];
  uint i = get_global_id(0), lane = get_local_id(0);
  uint p[4] = {i, 1, 2, 3};
  uint4 v = (uint4)(5, i, 6, 7);
  BODY
}
