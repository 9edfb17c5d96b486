__kernel void limits(__global const int *a, __global const int *b, __global int *out, __global uchar8 *bytes)
{
    int i = get_global_id(0), x = a[i], y = b[i];
    __global int *o = out + 13 * i;
    o[0] = abs(x);
    o[1] = abs_diff(x, y) >> 1;
    o[2] = add_sat(x, y);
    o[3] = sub_sat(x, y);
    o[4] = hadd(x, y);
    o[5] = rhadd(x, y);
    o[6] = mul_hi(x, y);
    o[7] = mad_hi((uint)x, (uint)y, 1u);
    o[8] = mad_sat(x, y, 5);
    o[9] = clz(x) * 100 + popcount(y);
    o[10] = rotate(x, y);
    o[11] = mad24(x >> 20, y >> 20, mul24(i, -3));
    o[12] = upsample((short)x, (ushort)y);

    uchar2 p = (uchar2)((uchar)x, (uchar)y);
    bytes[i] = (uchar8)(add_sat(p, (uchar2)(200)), clz(p), rotate(p, (uchar2)(3)), sub_sat(p, p.yx));
}
