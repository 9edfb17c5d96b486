//! Valid names that Lanelab lacks, so that using one is `unsupported` and not a misleading error.

use base::finding::Finding;
use base::source::Span;
use base::words::Suggestion;

/// A name that ends in `*` stands for all that start so.
const FEATURES: &[(&str, &str)] = &[
    ("inline PTX", "asm __asm __asm__"),
    (
        "textures and surfaces",
        "texture tex1D* tex2D* tex3D* texCubemap* surf1D* surf2D* surf3D* cudaTextureObject_t \
         cudaSurfaceObject_t texture_view graphics",
    ),
    ("images", "image1d* image2d* image3d* sampler_t read_image* write_image* get_image_*"),
    ("tensor cores", "wmma nvcuda"),
    (
        "half-precision arithmetic",
        "__half* __nv_bfloat* half half2 half3 half4 half8 half16 __float2half* __hadd2 __hmul* \
         __hfma* float16",
    ),
    ("the CUB and Thrust libraries", "cub thrust"),
    ("the cuBLAS library", "cublas* CUBLAS_*"),
    ("random-number libraries", "curand* RNGState seed_rng random frandom"),
    ("synchronisation of a whole grid or cluster", "this_grid grid_group this_cluster"),
    (
        "OpenCL 2.0's atomics, pipes and device queues",
        "atomic_int atomic_uint atomic_fetch_* atomic_load* atomic_store* read_pipe write_pipe \
         enqueue_kernel",
    ),
    (
        "files and standard input",
        "fopen fclose fread fgets fgetc getc getchar getline scanf fscanf feof ferror fseek ftell \
         rewind stdin",
    ),
    ("functions with a variable number of arguments", "va_list va_start va_arg vprintf vfprintf"),
    (
        "the C++ standard library",
        "cout cerr cin endl string vector array map unordered_map set pair tuple unique_ptr \
         shared_ptr make_unique make_shared ifstream ofstream stringstream ostringstream chrono \
         mt19937 random_device runtime_error",
    ),
    ("exceptions", "throw try"),
    (
        "this library function",
        "j0 j0f j1 j1f jn jnf y0f y1f ynf erfinv* erfcinv* erfcx* normcdfinv* cyl_bessel* remquo* \
         lgamma_r __fadd_r* __fmul_r* __fdiv_r* __dadd_r* __dmul_r* __fmaf_r* __vabs* __vadd* \
         __vsub* __vcmp* __vmax* __vmin* __match_all_sync memcpy_async coalesced_* \
         labeled_partition aos_to_soa* soa_to_aos* soa memmove exclusive_scan rcp_fast streaming_* \
         accelerator accelerator_view completion_future copy_async qsort bsearch sscanf strtok \
         getopt* system atexit localtime strftime omp_* pthread_*",
    ),
];

/// What a real kernel can do, and here only a program's host.
const IN_KERNELS: &[(&str, &str)] = &[
    ("memory allocation inside a kernel", "malloc free alloca"),
    ("clocks", "clock clock64 clock_t"),
];

fn find(table: &[(&str, &str)], name: &str) -> Option<String> {
    let matches = |pattern: &str| match pattern.strip_suffix('*') {
        Some(stem) => name.starts_with(stem),
        None => pattern == name,
    };
    let (feature, _) = table.iter().find(|(_, names)| names.split_whitespace().any(matches))?;
    Some(format!("{feature} (`{name}`)"))
}

pub fn feature(name: &str) -> Option<String> {
    find(FEATURES, name).or_else(|| in_kernels(name))
}

pub fn in_kernels(name: &str) -> Option<String> {
    find(IN_KERNELS, name)
}

/// Whether `name` looks like one of the thousands that CUDA's headers declare.
fn is_vendors(name: &str) -> bool {
    let runtime =
        name.strip_prefix("cuda").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    runtime || name.starts_with("__")
}

/// The finding for a name that nothing declares. One that is close to a known name is a slip.
pub fn or_error(name: &str, span: Span, message: String, near: &Suggestion) -> Box<Finding> {
    match feature(name) {
        Some(feature) => Finding::unsupported(span, feature),
        None if near.0.is_none() && is_vendors(name) => {
            Finding::unsupported(span, format!("`{name}`"))
        }
        None => Finding::error(span, message),
    }
}
