__device__ float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
__device__ float3 operator*(float s, float3 v) { return {s * v.x, s * v.y, s * v.z}; }
__device__ void operator+=(float3 &a, float3 b) { a = a + b; }
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

__global__ void advance(float4 *bodies, float3 *velocity, const int *counts, uchar4 *colour, double2 *pairs, float3 gravity)
{
    const int i = threadIdx.x;
    const float dt = 0.25f;

    const float4 body = bodies[i];
    velocity[i] += dt * gravity;
    const float3 p = make_float3(body.x, body.y, body.z) + dt * velocity[i];
    bodies[i] = make_float4(p.x, p.y, p.z, body.w);
    bodies[i].w += dot(velocity[i], velocity[i]);

    const int4 c = reinterpret_cast<const int4 *>(counts)[i];
    colour[i] = make_uchar4(c.w, c.z * 20, c.y + c.x, 255);
    pairs[i] = make_double2(p.x, sizeof(float3) + alignof(float4));
}
