export void tabulate(const uniform float values[], uniform float out[], uniform unsigned int bits[])
{
    foreach (i = 0 ... 5) {
        float x = values[i], s, c;
        int exponent, at = 16 * i;
        sincos(x, &s, &c);

        out[at++] = s - c;
        out[at++] = tan(x);
        out[at++] = asin(x) + 2 * acos(x);
        out[at++] = atan2(x, -0.5f);
        out[at++] = exp(x);
        out[at++] = log(x);
        out[at++] = pow(x, 2.5f);
        out[at++] = rsqrt(x);
        out[at++] = rcp(x);
        out[at++] = round(i - 1.5f);
        out[at++] = ceil(-3 * x) + floor(3 * x) * 10;
        out[at++] = clamp(x, 0.2f, 0.8f);
        out[at++] = ldexp(x, i);
        out[at++] = frexp(x, &exponent);
        out[at++] = exponent;
        out[at++] = floatbits(intbits(x) ^ 0x80000000);
        bits[2 * i] = intbits(x);
        bits[2 * i + 1] = float_to_half(i + 0.5f);
    }
}
