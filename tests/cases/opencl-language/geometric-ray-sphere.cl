__kernel void trace(float4 sphere, __global float4 *hits, __global float2 *extra)
{
    int x = get_global_id(0), y = get_global_id(1), at = y * 3 + x;
    float3 ray = normalize((float3)(0.3f * (x - 1), 0.2f * y, 1.0f));
    float along = dot(ray, sphere.xyz);
    float miss = length(cross(ray, sphere.xyz));

    extra[at] = (float2)(distance(ray.xy, sphere.xy), fast_length(sphere));
    if (miss > sphere.w) {
        hits[at] = -1.0f;
        return;
    }
    float t = along - sqrt(sphere.w * sphere.w - miss * miss);
    float3 normal = (t * ray - sphere.xyz) / sphere.w;
    hits[at] = (float4)(ray - 2 * dot(ray, normal) * normal, t);
}
