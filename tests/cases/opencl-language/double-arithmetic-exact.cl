#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

__kernel void precise(__global const double *x, double scale, __global double *d, __global float *f, __global long *n)
{
    int i = get_global_id(0);
    double v = x[i], sum = 0;
    for (int k = 1; k <= 10; k++)
        sum += v / k;
    double2 pair = (double2)(v, 1.0) * scale;

    d += 7 * i;
    d[0] = sum;
    d[1] = sqrt(fabs(v));
    d[2] = pair.x - pair.y;
    d[3] = v - (float)v;
    d[4] = floor(v) + fmax(v, 0.5);
    d[5] = (1.0 + DBL_EPSILON * i) * M_PI;
    d[6] = 9007199254740993L + i;
    f[i] = v * 0.1;
    n[2 * i] = (long)(v * 1000);
    n[2 * i + 1] = v > 0.1f ? as_long(v) : -1;
}
