typedef float<3> float3;

static float dot(float3 a, float3 b)
{
    float3 p = a * b;
    return p.x + p.y + p[2];
}

export void normalise(uniform float xyz[], uniform float out[], uniform float lengths[])
{
    float x, y, z;
    aos_to_soa3(xyz, &x, &y, &z);
    float3 v = { x, y, z };
    uniform float3 offset = { 0, 0.5, 1 };

    float length = sqrt(dot(v, v));
    v = v / length + offset;
    soa_to_aos3(v.r, v.g, v.b, out);
    lengths[programIndex] = length;
}
