__kernel void rearrange(__global const int16 *in, __global int16 *out, __global int4 *small)
{
    int i = get_global_id(0);
    int16 v = in[i];
    int3 three = v.sFa1;
    int8 mixed = (int8)(v.s01, 100, three, (int2)(-1));

    v.even = v.odd;
    v.hi.lo += mixed.hi;
    v.s0F = v.sF0;
    v.lo.hi.odd = (int2)(7, 8);
    v.sB++;
    out[i] = v;

    int4 q = mixed.lo;
    q.wzyx = q;
    q.xz *= 3;
    small[3 * i] = q.xxwy - 1;
    small[3 * i + 1] = (int4)(three.lo, vec_step(int3), sizeof(three));
    small[3 * i + 2] = (int4)i;
    small[3 * i + 2].yw = (-q % 5).zx;
}
