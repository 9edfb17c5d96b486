#define SCALED(v) ((v) * gain)

__kernel void weigh(__global float2 *points, __constant float *weights)
{
    int i = get_global_id(0);
    points[i].z = 0.0f;
    weights[i] = 1.0f;
    points[i].x = SCALED(weights[i]);
}
