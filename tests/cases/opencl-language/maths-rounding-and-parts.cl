__kernel void parts(__global const float *in, __global float4 *out)
{
    int i = get_global_id(0), exponent;
    float x = in[i], whole, below;
    float tail = modf(x, &whole), above = fract(x, &below), mantissa = frexp(x, &exponent);

    out += 6 * i;
    out[0] = (float4)(round(x), rint(x), trunc(x), ceil(x));
    out[1] = (float4)(tail, whole, above, below);
    out[2] = (float4)(mantissa, exponent, ldexp(x, 3), ilogb(x));
    out[3] = (float4)(fmod(x, 2.0f), remainder(x, 2.0f), copysign(3.0f, x), fdim(x, 1.0f));
    out[4] = (float4)(sign(x), step(0.75f, x), smoothstep(-1.0f, 3.0f, x), mix(10.0f, x, 0.25f));
    out[5] = (float4)(clamp((float2)(x, degrees(x)), -1.0f, 50.0f), maxmag(x, 3.0f), fma(x, x, fmin(x, 0.0f)));
}
