__global__ void precise(const double *x, double *out, long long *scaled, int terms)
{
    const double v = x[threadIdx.x];
    double *mine = out + 6 * threadIdx.x;

    double root = v;
    while (fabs(root * root - v) > 1e-14 * v)
        root = 0.5 * (root + v / root);
    mine[0] = root;
    mine[1] = sqrt(v);

    double sum = 0.0, lost = 0.0;
    for (int k = 1; k <= terms; ++k) {
        const double term = 1.0 / (v + k) - lost;
        const double next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    mine[2] = sum;

    mine[3] = (v - (float)v) * 1e6;  // what a float drops
    mine[4] = fma(v, 1.0 / 3.0, -floor(v));
    mine[5] = v * 0.1f;
    scaled[threadIdx.x] = (long long)(v * -1e12);
}
