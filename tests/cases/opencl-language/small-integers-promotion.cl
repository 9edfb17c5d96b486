__kernel void promote(__global const uchar *a, __global const short *b, __global int *wide, __global char *bytes)
{
    int i = get_global_id(0);
    uchar u = a[i], wrapped = u;
    short s = b[i];
    uchar2 v = (uchar2)(u, 100);
    bool flag = u & 0x80;
    wrapped += 100;

    __global int *o = wide + 12 * i;
    *o++ = u + u;
    *o++ = (v + v).x;
    *o++ = wrapped;
    *o++ = ~u;
    *o++ = (char)u >> 2;
    *o++ = (ushort)s;
    *o++ = s / 7 * 100 + s % 7;
    *o++ = s < 1u;
    *o++ = u << (33 + i);
    *o++ = (v << (uchar2)(9)).x;
    *o++ = flag + flag;
    *o++ = 'a' + '\n' + '\x10' + 010;
    bytes[i] = s >> 1;
}
