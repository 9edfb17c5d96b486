//! The five languages, and the one table of what differs between them once they are compiled.
//!
//! The IR, the checks and the views read [`Rules`], and never ask which language they have.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    Wgsl,
    Opencl,
    Cuda,
    Ispc,
    Amp,
}

#[derive(Debug, PartialEq)]
pub struct Rules {
    pub name: &'static str,
    pub extension: &'static str,
    /// What makes a function a kernel, as the object of "is marked".
    pub kernel_marker: &'static str,
    pub workgroup_word: &'static str,
    /// What it calls the lanes that move together.
    pub subgroup_word: &'static str,
    pub default_width: u32,
    /// Whether real devices differ in how many lanes move together.
    pub width_varies: bool,
    /// Whether the experiment, not the source, gives the number of workgroups.
    pub has_grid: bool,
    /// Whether the experiment, not the source, gives the size of a workgroup.
    pub has_workgroup_size: bool,
    /// Whether a source with a `main()` is run as a whole program.
    pub has_programs: bool,
    /// Whether a barrier does not wait for lanes that have returned.
    pub barriers_skip_returned: bool,
    /// What a real device does with an access that is out of bounds.
    pub out_of_bounds_effect: &'static str,
    /// The repair for a race within one subgroup, where it differs from the usual one.
    pub subgroup_race_repair: Option<&'static str>,
}

const OPENCL: Rules = Rules {
    name: "OpenCL C",
    extension: "cl",
    kernel_marker: "`__kernel`",
    workgroup_word: "work-group",
    subgroup_word: "sub-group",
    default_width: 32,
    width_varies: true,
    has_grid: true,
    has_workgroup_size: true,
    has_programs: false,
    barriers_skip_returned: false,
    out_of_bounds_effect: "On real hardware this touches whatever lies there.",
    subgroup_race_repair: None,
};

const WGSL: Rules = Rules {
    name: "WGSL",
    extension: "wgsl",
    kernel_marker: "`@compute`",
    workgroup_word: "workgroup",
    subgroup_word: "subgroup",
    has_workgroup_size: false,
    out_of_bounds_effect: "WebGPU gives no error for this: it uses another element, or drops the \
                           access.",
    ..OPENCL
};

const CUDA: Rules = Rules {
    name: "CUDA",
    extension: "cu",
    kernel_marker: "`__global__`",
    workgroup_word: "block",
    subgroup_word: "warp",
    width_varies: false,
    has_programs: true,
    barriers_skip_returned: true,
    subgroup_race_repair: Some(
        "Put `__syncwarp()` or `__syncthreads()` between them. Code like this worked, with \
         `volatile`, while a warp's threads always moved in step; since Volta they need not.",
    ),
    ..OPENCL
};

const ISPC: Rules = Rules {
    name: "ISPC",
    extension: "ispc",
    kernel_marker: "`export`",
    workgroup_word: "task",
    subgroup_word: "gang",
    default_width: 8,
    has_grid: false,
    has_workgroup_size: false,
    ..OPENCL
};

const AMP: Rules = Rules {
    name: "C++ AMP",
    extension: "cpp",
    kernel_marker: "as calling `parallel_for_each`",
    workgroup_word: "tile",
    subgroup_word: "warp",
    has_grid: false,
    has_workgroup_size: false,
    ..OPENCL
};

impl Language {
    pub const ALL: [Language; 5] = [Self::Wgsl, Self::Opencl, Self::Cuda, Self::Ispc, Self::Amp];

    pub fn rules(self) -> &'static Rules {
        match self {
            Language::Wgsl => &WGSL,
            Language::Opencl => &OPENCL,
            Language::Cuda => &CUDA,
            Language::Ispc => &ISPC,
            Language::Amp => &AMP,
        }
    }

    pub fn name(self) -> &'static str {
        self.rules().name
    }

    pub fn extension(self) -> &'static str {
        self.rules().extension
    }

    pub fn has_grid(self) -> bool {
        self.rules().has_grid
    }

    pub fn has_workgroup_size(self) -> bool {
        self.rules().has_workgroup_size
    }

    pub fn is_cpp(self) -> bool {
        matches!(self, Language::Cuda | Language::Amp)
    }

    pub fn of_file(name: &str) -> Option<Language> {
        let (_, extension) = name.rsplit_once('.')?;
        let has_extension =
            |language: &Language| language.extension().eq_ignore_ascii_case(extension);
        Language::ALL.into_iter().find(has_extension)
    }

    /// A guess at the language of pasted text, which may not compile, from its entry points.
    pub fn of_source(source: &str) -> Option<Language> {
        let marks = [
            (Language::Wgsl, &["@compute"][..]),
            (Language::Cuda, &["__global__"]),
            (Language::Amp, &["parallel_for_each"]),
            (Language::Opencl, &["__kernel", "kernel void"]),
            (Language::Ispc, &["export void", "programIndex"]),
            // Only CUDA has whole programs, and a course's first may have no kernel yet.
            (Language::Cuda, &["int main("]),
        ];
        marks
            .into_iter()
            .find(|(_, marks)| marks.iter().any(|mark| source.contains(mark)))
            .map(|(language, _)| language)
    }
}

impl Default for &'static Rules {
    fn default() -> Self {
        Language::default().rules()
    }
}
