//! Chooses a kernel's shader, and checks it against the adapter's limits.
//!
//! The learner's own WGSL is preferred, since then its timings are those of their code. It will not
//! do if it needs a feature or a subgroup width that the adapter lacks, or if WebGPU cannot bind
//! its buffers. The printed WGSL has none of these needs.

use crate::print::{ENTRY, print};
use crate::{Gpu, Refusal, Resource};
use ir::{Access, Binding, Kernel, Memory, Program, Space};
use wgpu::Features;

pub struct Shader {
    pub text: String,
    pub entry: String,
    /// The values of its overrides, by name or id.
    pub constants: Vec<(String, f64)>,
    pub bindings: Vec<Binding>,
}

impl Shader {
    pub fn choose(gpu: &Gpu, program: &Program, kernel: &Kernel) -> Result<Shader, Refusal> {
        let shader = match Shader::as_written(gpu, program, kernel) {
            Some(shader) => shader,
            None => Shader::printed(program, kernel)?,
        };
        check_limits(&gpu.device.limits(), program, kernel, &shader.bindings)?;
        Ok(shader)
    }

    fn as_written(gpu: &Gpu, program: &Program, kernel: &Kernel) -> Option<Shader> {
        let written = kernel.as_written.as_ref()?;
        if written.uses_subgroups && !has_subgroups_of(gpu, program.subgroup_size) {
            return None;
        }
        if written.uses_f16 && !gpu.has(Features::SHADER_F16) {
            return None;
        }
        if !can_bind(program, &written.bindings) {
            return None;
        }
        // A browser has a compiler of its own, and native wgpu has naga.
        let text = if cfg!(target_arch = "wasm32") {
            program.source.text().to_owned()
        } else {
            written.native_source.clone()?
        };
        Some(Shader {
            text,
            entry: kernel.name.clone(),
            constants: written.constants.clone(),
            bindings: written.bindings.clone(),
        })
    }

    fn printed(program: &Program, kernel: &Kernel) -> Result<Shader, Refusal> {
        let printed = print(program, kernel)?;
        Ok(Shader {
            text: printed.text(),
            entry: ENTRY.to_owned(),
            constants: vec![],
            bindings: printed.bindings,
        })
    }
}

/// Whether subgroups are sure to have `width` lanes.
fn has_subgroups_of(gpu: &Gpu, width: u32) -> bool {
    gpu.has(Features::SUBGROUP)
        && gpu.info.subgroup_min_size == width
        && gpu.info.subgroup_max_size == width
}

/// WebGPU binds neither an array without elements, nor part of a word, nor one buffer twice.
fn can_bind(program: &Program, bindings: &[Binding]) -> bool {
    bindings.iter().enumerate().all(|(index, binding)| {
        let memory = program.memory(binding.memory);
        let is_repeated = bindings[..index].iter().any(|other| other.memory == binding.memory);
        holds_an_element(memory) && memory.size.is_multiple_of(4) && !is_repeated
    })
}

/// Whether the memory has room for one element of its open array, if it has such an array.
fn holds_an_element(memory: &Memory) -> bool {
    /// A struct is padded to its alignment, which without `@align` is at most this.
    const STRUCT_ALIGNMENT: u32 = 16;
    match memory.ty.open_array() {
        None => true,
        Some((0, stride)) => memory.size >= stride,
        Some((offset, stride)) => {
            memory.size >= (offset + stride).next_multiple_of(STRUCT_ALIGNMENT)
        }
    }
}

/// The device would check these too, but in words that a learner cannot use.
fn check_limits(
    limits: &wgpu::Limits,
    program: &Program,
    kernel: &Kernel,
    bindings: &[Binding],
) -> Result<(), Refusal> {
    let storage_sizes: Vec<u32> = bindings
        .iter()
        .filter(|binding| binding.access != Access::Uniform)
        .map(|binding| program.memory(binding.memory).size)
        .collect();
    let largest_buffer = storage_sizes.iter().copied().max().unwrap_or(0);
    let workgroup_bytes: u64 = kernel
        .memories()
        .into_iter()
        .map(|id| program.memory(id))
        .filter(|memory| memory.space == Space::Workgroup)
        .map(|memory| u64::from(memory.size))
        .sum();
    let [_, _, lanes_along_z] = kernel.workgroup_size;
    let buffer_count = storage_sizes.len() as u64;

    check_limit(Resource::Lanes, kernel.lanes(), limits.max_compute_invocations_per_workgroup)?;
    check_limit(Resource::LanesAlongZ, lanes_along_z, limits.max_compute_workgroup_size_z)?;
    check_limit(Resource::Buffers, buffer_count, limits.max_storage_buffers_per_shader_stage)?;
    check_limit(
        Resource::WorkgroupBytes,
        workgroup_bytes,
        limits.max_compute_workgroup_storage_size,
    )?;
    check_limit(Resource::BufferBytes, largest_buffer, limits.max_storage_buffer_binding_size)
}

fn check_limit(
    resource: Resource,
    needed: impl Into<u64>,
    limit: impl Into<u64>,
) -> Result<(), Refusal> {
    let needed = needed.into();
    let limit = limit.into();
    if needed > limit {
        return Err(Refusal::OverLimit { resource, needed, limit });
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{Shader, check_limits};
    use crate::testing::program;
    use expect_test::{Expect, expect};
    use ir::{Contents, Scalar, Space, Type};

    /// Checks, against WebGPU's default limits, a kernel that writes to `count` arrays of `words`.
    fn check(size: [u32; 3], space: Space, count: u32, words: u32, expected: Expect) {
        let program = program(|builder| {
            builder.kernel.workgroup_size = size;
            let word = Type::Scalar(Scalar::U32);
            let array = Type::array(word.clone(), words, 4);
            for _ in 0..count {
                let memory = builder.memory("data", &array, space, Contents::Zeros);
                let first = builder.whole(memory, &word);
                let one = builder.u32(1);
                builder.store(&first, &[one]);
            }
        });
        let kernel = &program.kernels[0];
        let bindings = Shader::printed(&program, kernel).unwrap().bindings;
        match check_limits(&wgpu::Limits::defaults(), &program, kernel, &bindings) {
            Ok(()) => expected.assert_eq("fits"),
            Err(refusal) => expected.assert_eq(&refusal.to_string()),
        }
    }

    #[test]
    fn a_kernel_may_reach_the_limits() {
        check([4, 1, 64], Space::Buffer, 8, 32 << 20, expect!["fits"]);
        check([256, 1, 1], Space::Workgroup, 2, 2048, expect!["fits"]);
    }

    #[test]
    fn each_limit_is_named() {
        check(
            [257, 1, 1],
            Space::Buffer,
            1,
            1,
            expect!["it needs 257 lanes in a workgroup, and this adapter allows 256"],
        );
        check(
            [1, 1, 65],
            Space::Buffer,
            1,
            1,
            expect!["it needs 65 lanes along z, and this adapter allows 64"],
        );
        check(
            [1, 1, 1],
            Space::Buffer,
            9,
            1,
            expect!["it needs 9 buffers, and this adapter allows 8"],
        );
        check(
            [1, 1, 1],
            Space::Workgroup,
            2,
            2049,
            expect!["it needs 16392 bytes of workgroup memory, and this adapter allows 16384"],
        );
        check(
            [1, 1, 1],
            Space::Buffer,
            1,
            64 << 20,
            expect!["it needs 268435456 bytes in one buffer, and this adapter allows 134217728"],
        );
    }
}
