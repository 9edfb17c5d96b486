#define N 16

__kernel __attribute__((reqd_work_group_size(N, 1, 1)))
void scan(__global const int *in, __global int *even, __global int *odd, __local int *spare)
{
    __local int first[N];
    __local int *src = first, *dst = spare;
    int lid = get_local_id(0);

    src[lid] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 1; step < N; step *= 2) {
        dst[lid] = lid >= step ? src[lid] + src[lid - step] : src[lid];
        barrier(CLK_LOCAL_MEM_FENCE);
        __local int *t = src;
        src = dst;
        dst = t;
    }
    __global int *out = (lid & 1) ? odd : even;
    out[get_global_id(0) / 2] = src[lid];
}
