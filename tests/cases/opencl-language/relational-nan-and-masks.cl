__kernel void classify(__global const float4 *a, __global const float4 *b, __global int4 *masks, __global int4 *scalars)
{
    int i = get_global_id(0);
    float4 x = a[i], y = b[i];

    masks += 9 * i;
    masks[0] = isnan(x) + 2 * isinf(x) + 4 * isfinite(x) + 8 * isnormal(x);
    masks[1] = isequal(x, y) + 2 * isnotequal(x, y);
    masks[2] = isless(x, y) + 2 * islessequal(x, y) + 4 * isgreaterequal(x, y);
    masks[3] = islessgreater(x, y);
    masks[4] = isordered(x, y) + 2 * isunordered(x, y);
    masks[5] = signbit(y) && !isnan(y);
    masks[6] = x < y ? (int4)(1, 2, 3, 4) : (int4)(0);
    masks[7] = select((int4)(10), (int4)(20), (uint4)(1, 0x80000000, 0, 0xFFFFFFFF));
    masks[8] = bitselect((int4)(0x1234), (int4)(0xABCD), (x == y) & 0xFF);
    scalars[i] = (int4)(isnan(x.y), any(isnan(x)), all(isordered(x, y)), isgreater(x.x, y.x));
}
