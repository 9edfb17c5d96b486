export void roots(const uniform double x[], uniform int n, uniform double out[], uniform int64 whole[], uniform float narrowed[])
{
    foreach (i = 0 ... n) {
        double v = x[i];
        double guess = v + 1;
        while (abs(guess * guess - v) > 1.0d-6 * v)
            guess = (guess + v / guess) * 0.5d;

        out[5 * i] = guess;
        out[5 * i + 1] = sqrt(v);
        out[5 * i + 2] = v * 0.1;
        out[5 * i + 3] = v * 0.1d;
        out[5 * i + 4] = floor(v) - min(v, 1.5d);
        whole[i] = (int64)(v * 1000);
        narrowed[i] = (float)v;
    }
}
