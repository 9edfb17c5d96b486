//! Valid names that Lanelab lacks, so that using one is `unsupported` and not a misleading error.

use base::finding::Finding;
use base::source::Span;

/// A name that ends in `*` stands for all that start so.
const FEATURES: [(&str, &str); 12] = [
    ("inline PTX", "asm __asm __asm__"),
    (
        "textures and surfaces",
        "texture tex1D* tex2D* tex3D* texCubemap* surf1D* surf2D* surf3D* cudaTextureObject_t cudaSurfaceObject_t texture_view graphics",
    ),
    ("images", "image1d* image2d* image3d* sampler_t read_image* write_image* get_image_*"),
    ("tensor cores", "wmma nvcuda"),
    (
        "half-precision arithmetic",
        "__half* __nv_bfloat* half half2 half3 half4 half8 half16 __float2half* __hadd2 __hmul* __hfma* float16",
    ),
    ("memory allocation inside a kernel", "malloc free alloca"),
    ("the CUB and Thrust libraries", "cub thrust"),
    ("random-number libraries", "curand* RNGState seed_rng random frandom"),
    ("synchronisation of a whole grid or cluster", "this_grid grid_group this_cluster"),
    ("clocks", "clock clock64 clock_t"),
    (
        "OpenCL 2.0's atomics, pipes and device queues",
        "atomic_int atomic_uint atomic_fetch_* atomic_load* atomic_store* read_pipe write_pipe enqueue_kernel",
    ),
    (
        "this library function",
        "j0 j0f j1 j1f jn jnf y0f y1f ynf erfinv* erfcinv* erfcx* normcdfinv* cyl_bessel* remquo* lgamma_r __fadd_r* __fmul_r* __fdiv_r* __dadd_r* \
         __dmul_r* __fmaf_r* __vabs* __vadd* __vsub* __vcmp* __vmax* __vmin* __match_all_sync memcpy_async coalesced_* labeled_partition \
         aos_to_soa* soa_to_aos* soa memmove exclusive_scan rcp_fast streaming_* accelerator accelerator_view completion_future copy_async",
    ),
];

pub fn feature(name: &str) -> Option<String> {
    let matches = |pattern: &str| {
        pattern.strip_suffix('*').map_or(pattern == name, |stem| name.starts_with(stem))
    };
    FEATURES
        .iter()
        .find(|(_, names)| names.split_whitespace().any(matches))
        .map(|(feature, _)| format!("{feature} (`{name}`)"))
}

/// The finding for a name that nothing declares.
pub fn or_error(name: &str, span: Span, message: String) -> Box<Finding> {
    feature(name).map_or_else(
        || Finding::error(span, message),
        |feature| Finding::unsupported(span, feature),
    )
}
