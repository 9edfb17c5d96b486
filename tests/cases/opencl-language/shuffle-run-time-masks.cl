__kernel void permute(__global const int8 *data, __global const uint4 *masks, __global int4 *out, __global uchar8 *text)
{
    int i = get_global_id(0);
    int8 v = data[i];
    uint4 m = masks[i];

    out[3 * i] = shuffle(v, m);
    out[3 * i + 1] = shuffle2(v.lo, -v.hi, m);
    out[3 * i + 2] = shuffle(v.s70, m);
    text[i] = shuffle((uchar4)('A', 'C', 'G', 'T'), convert_uchar8(v));
}
