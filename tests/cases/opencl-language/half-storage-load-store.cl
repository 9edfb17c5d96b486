__kernel void squeeze(__global const float *x, __global half *nearest, __global half *chopped, __global float *back)
{
    size_t i = get_global_id(0);
    vstore_half(x[i], i, nearest);
    vstore_half_rtz(x[i], i, chopped);
    back[i] = vload_half(i, nearest);
}
