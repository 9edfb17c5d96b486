__kernel void tabulate(__global const float *in, __global float4 *out)
{
    int i = get_global_id(0);
    float x = in[i], c;
    float s = sincos(x, &c);

    out += 8 * i;
    out[0] = (float4)(s, c, tan(x), sinpi(x));
    out[1] = (float4)(asin(x), acos(x), atan(x), atan2(-x, x - 0.5f));
    out[2] = (float4)(sinh(x), cosh(x), tanh(x), asinh(x));
    out[3] = (float4)(exp(x), exp2(x), exp10(x), expm1(x));
    out[4] = (float4)(log(x), log2(x), log10(x), log1p(x));
    out[5] = (float4)(pow(-x, 3.0f), pown(-x, -2), powr(x, 1.5f), rootn(x, 3));
    out[6] = (float4)(cbrt(-x), rsqrt(x), hypot(x, 2.0f), erf(x));
    out[7] = (float4)(native_cos(x), native_divide(x, 3.0f), half_sqrt(x), native_exp(-x) * M_PI_F);
}
