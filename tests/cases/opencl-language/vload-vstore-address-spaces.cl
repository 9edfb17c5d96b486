__kernel void windows(__global const float *samples, __constant float *taps, __global const uchar *bytes,
                      __global float *filtered, __global ushort *folded)
{
    __local float tile[16];
    int i = get_local_id(0);
    vstore4(vload4(i, samples + 1) * vload4(0, taps), i, tile);
    barrier(CLK_LOCAL_MEM_FENCE);

    float mine[6];
    vstore3(vload3(i, tile + 2), 0, mine);
    vstore3(vload3(3 - i, tile), 1, mine);
    vstore3((float3)(vload2(1, mine), mine[5]), i, filtered);

    uchar16 chunk = vload16(i, bytes + 3);
    vstore8(convert_ushort8(chunk.lo) + convert_ushort8(chunk.hi), i, folded);
}
