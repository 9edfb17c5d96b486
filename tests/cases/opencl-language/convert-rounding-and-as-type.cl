__kernel void conversions(__global const float4 *x, __global const int4 *n, __global int4 *ints, __global float4 *floats)
{
    int i = get_global_id(0);
    float4 f = x[i];
    int4 k = n[i];

    ints += 10 * i;
    ints[0] = convert_int4(f);
    ints[1] = convert_int4_rte(f);
    ints[2] = convert_int4_rtp(f);
    ints[3] = convert_int4_rtn(f);
    ints[4] = convert_int4(convert_char4_sat_rte(f));
    ints[5] = convert_int4(convert_ushort4_sat(k));
    ints[6] = convert_int4(convert_uchar4(k));
    ints[7] = convert_int4_sat(as_uint4(k));
    ints[8] = convert_int4(as_short8(k).odd) + convert_int4(as_uchar4(k.x));
    ints[9] = (int4)(as_int2(as_long2(k).y >> 8), convert_int_sat(f.w * 1e9f), as_int(f.x));

    floats[3 * i] = convert_float4(k);
    floats[3 * i + 1] = convert_float4_rtz(k);
    floats[3 * i + 2] = convert_float4_rtp(k);
}
