//! Valid names that Lanelab lacks, so that using one is `unsupported` and not a misleading error.
//!
//! They are asked about only once nothing is found to declare a name. The reverse mistake is as
//! bad: a learner who forgot to declare `count` must not hear of the C++ standard library. So a
//! name that is also an everyday word counts only where it is called, or where the source asks for
//! `std`.

use base::finding::Finding;
use base::language::Language;
use base::source::Span;
use base::words::Suggestion;

/// The namespaces of C++'s and CUDA's standard libraries.
const STANDARD_NAMESPACES: [&str; 2] = ["std", "cuda"];

/// Each feature with its names. A name that ends in `*` stands for all that start so.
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
    ("the cuFFT and cuSPARSE libraries", "cufft* CUFFT_* cusparse* CUSPARSE_*"),
    ("random-number libraries", "curand* RNGState seed_rng random frandom"),
    ("synchronisation of a whole grid or cluster", "this_grid grid_group this_cluster"),
    (
        "OpenCL 2.0's atomics, pipes and device queues",
        "atomic_int atomic_uint atomic_fetch_* atomic_load* atomic_store* read_pipe write_pipe \
         enqueue_kernel",
    ),
    (
        "files and standard input",
        "fopen freopen fclose fread fgets fgetc getc ungetc getchar getline scanf fscanf feof \
         ferror fseek ftell rewind tmpfile stdin SEEK_*",
    ),
    (
        "functions with a variable number of arguments",
        "va_list va_start va_arg vprintf vfprintf vsprintf vsnprintf",
    ),
    ("exceptions", "throw try catch"),
    (
        "this part of C++",
        "typeid typeof dynamic_cast thread_local consteval constinit concept requires wchar_t \
         char16_t char32_t __int128*",
    ),
    (
        "this library function",
        "j0 j0f j1 j1f jn jnf y0f y1f ynf erfinv* erfcinv* erfcx* normcdfinv* cyl_bessel* remquo* \
         lgamma_r __fadd_r* __fmul_r* __fdiv_r* __dadd_r* __dmul_r* __fmaf_r* __vabs* __vadd* \
         __vsub* __vcmp* __vmax* __vmin* __match_all_sync memcpy_async coalesced_* \
         labeled_partition aos_to_soa* soa_to_aos* soa memmove exclusive_scan rcp_fast streaming_* \
         accelerator accelerator_view completion_future copy_async",
    ),
    (
        "this part of the C library",
        "errno tm div_t offsetof PRId* PRIi* PRIu* PRIx* PRIX* omp_* pthread_*",
    ),
];

/// Those of the headers that the library has only in part.
const C_FUNCTIONS: &str = "qsort bsearch sscanf system atexit div ldiv lldiv rand_r lrand48 \
    posix_memalign setenv setvbuf remove rename strtok* strerror strncat strspn strcspn strpbrk \
    strnlen strndup strcasecmp strncasecmp memchr bzero ispunct isxdigit iscntrl isgraph isblank \
    localtime* gmtime* mktime ctime asctime strftime nanosleep getopt* fpclassify nan nanf";

/// What `using namespace std` most often brings in.
const STANDARD_NAMES: &str = "cout cerr clog cin endl string string_view vector array map \
    unordered_map set unordered_set list deque queue priority_queue stack bitset pair tuple \
    optional complex function atomic thread mutex unique_ptr shared_ptr make_unique make_shared \
    ifstream ofstream fstream stringstream istringstream ostringstream chrono steady_clock \
    system_clock high_resolution_clock duration duration_cast mt19937* random_device \
    default_random_engine uniform_* normal_distribution runtime_error";

const STANDARD_FUNCTIONS: &str = "sort stable_sort fill fill_n copy copy_n iota generate \
    transform accumulate partial_sum inner_product count count_if find find_if equal reverse \
    shuffle min_element max_element begin end move stoi stol stof stod to_string make_pair";

/// The library has cooperative groups' functions of these names, which are not `std`'s.
const NAMESAKES: &str = "reduce inclusive_scan less greater";

/// What a real kernel can do, and here only a program's host.
const IN_KERNELS: &[(&str, &str)] = &[
    ("memory allocation inside a kernel", "malloc free alloca"),
    ("clocks", "clock clock64 clock_t"),
];

/// How a name is used.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Type,
    Function,
    Value,
}

/// A name that nothing declares.
#[derive(Clone, Copy)]
pub struct Undeclared<'a> {
    /// With `std::`, if it is written so.
    pub name: &'a str,
    pub role: Role,
    pub span: Span,
}

/// Where the names that a source does not declare may be from.
#[derive(Clone)]
pub struct Imports {
    pub language: Language,
    /// It has said `using namespace std`, or the like.
    pub uses_std: bool,
    /// A whole program's headers that Lanelab lacks, such as `unistd.h`.
    pub headers: Vec<String>,
}

impl Imports {
    pub fn new(language: Language) -> Imports {
        Imports { language, uses_std: false, headers: vec![] }
    }

    /// The finding for a name that is known to be valid.
    pub fn lacking(&self, used: Undeclared) -> Option<Box<Finding>> {
        let Undeclared { name, role, span } = used;
        let is_called = role == Role::Function;
        let is_listed_in_std =
            || is_among(STANDARD_NAMES, name) || (is_called && is_among(STANDARD_FUNCTIONS, name));
        let what = if is_in_std(name) || (self.uses_std && is_listed_in_std()) {
            format!("the C++ standard library (`{name}`)")
        } else if is_called && self.language.is_cpp() && is_among(C_FUNCTIONS, name) {
            format!("this library function (`{name}`)")
        } else {
            feature(name)?
        };
        Some(Finding::unsupported(span, what))
    }

    /// The finding for any undeclared name. `message` is for one that is the learner's mistake, as
    /// one that is `near` a known name is taken to be.
    pub fn or_error(&self, used: Undeclared, message: String, near: &Suggestion) -> Box<Finding> {
        let Undeclared { name, role, span } = used;
        let may_be_in_header = role != Role::Value || name.ends_with("_t");
        if let Some(finding) = self.lacking(used) {
            finding
        } else if near.0.is_some() {
            Finding::error(span, message)
        } else if self.language == Language::Cuda && is_vendors(used) {
            Finding::unsupported(span, format!("`{name}`"))
        } else if may_be_in_header && !self.headers.is_empty() {
            let headers = base::words::code_list(&self.headers);
            let help = format!("Nothing here declares it, and Lanelab lacks {headers}.");
            Finding::unsupported(span, format!("`{name}`")).help(help).into()
        } else {
            Finding::error(span, message)
        }
    }
}

pub fn is_standard_namespace(name: &str) -> bool {
    STANDARD_NAMESPACES.contains(&name)
}

/// Whether the library's `name` is another thing than `std`'s.
pub fn is_namesake(name: &str) -> bool {
    is_among(NAMESAKES, name)
}

pub fn is_in_std(name: &str) -> bool {
    without_std(name) != name
}

/// `printf`, for `std::printf`.
pub fn without_std(name: &str) -> &str {
    match name.split_once("::") {
        Some((namespace, rest)) if is_standard_namespace(namespace) => rest,
        _ => name,
    }
}

/// What `name` belongs to, as the object of "does not run".
pub fn feature(name: &str) -> Option<String> {
    find(FEATURES, name).or_else(|| in_kernels(name))
}

pub fn in_kernels(name: &str) -> Option<String> {
    match name {
        "__new" | "__new_array" | "__delete" => Some("`new` and `delete` inside a kernel".into()),
        _ => find(IN_KERNELS, name),
    }
}

fn find(table: &[(&str, &str)], name: &str) -> Option<String> {
    let (feature, _) = table.iter().find(|(_, names)| is_among(names, name))?;
    Some(format!("{feature} (`{name}`)"))
}

fn is_among(patterns: &str, name: &str) -> bool {
    patterns.split_whitespace().any(|pattern| match pattern.strip_suffix('*') {
        Some(stem) => name.starts_with(stem),
        None => pattern == name,
    })
}

/// Whether it looks like one of the thousands of names that CUDA's headers declare. As a type,
/// `__local` is more likely to be a slip from another dialect.
fn is_vendors(Undeclared { name, role, .. }: Undeclared) -> bool {
    let is_of_runtime =
        name.strip_prefix("cuda").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    is_of_runtime || name.starts_with(if role == Role::Type { "__nv" } else { "__" })
}
