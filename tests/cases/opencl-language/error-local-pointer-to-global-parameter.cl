float first_two(__global const float *p)
{
    return p[0] + p[1];
}

__kernel void pairs(__global float *out)
{
    __local float tile[4];
    tile[get_local_id(0)] = 1.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = first_two(tile);
}
