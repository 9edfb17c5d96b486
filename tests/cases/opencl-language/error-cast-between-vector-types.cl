__kernel void halve(__global const int4 *counts, __global float4 *out)
{
    int i = get_global_id(0);
    float4 f = (float4)counts[i];
    out[i] = f * 0.5f;
}
