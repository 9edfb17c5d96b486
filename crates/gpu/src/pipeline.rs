//! A shader that the device has compiled, and the layout of the buffers that it takes.

use crate::buffers::Buffer;
use crate::shader::Shader;
use crate::{Error, Gpu, Refusal};
use ir::{Access, Binding, MemoryId};

pub struct Pipeline {
    compiled: wgpu::ComputePipeline,
    /// By their `@group` numbers.
    groups: Vec<Group>,
}

struct Group {
    layout: wgpu::BindGroupLayout,
    bindings: Vec<Binding>,
}

impl Pipeline {
    pub async fn compile(gpu: &Gpu, shader: &Shader) -> Result<Pipeline, Error> {
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(shader.text.as_str().into()),
        };
        // The module outlives a failure, since its compiler gives a better reason than the device.
        let mut module = None;
        let work = || {
            let module = module.insert(gpu.device.create_shader_module(descriptor));
            Pipeline::create(&gpu.device, shader, module)
        };
        let outcome = gpu.checked(work).await;
        if outcome.is_err()
            && let Some(module) = module
            && let Some(message) = first_compiler_error(&module).await
        {
            return Err(Refusal::ByCompiler { message }.into());
        }
        outcome
    }

    fn create(device: &wgpu::Device, shader: &Shader, module: &wgpu::ShaderModule) -> Pipeline {
        // One group too many is enough for the device to name its limit.
        let first_refused_group = device.limits().max_bind_groups;
        let last_group = shader.bindings.iter().map(|binding| binding.group).max();
        let group_count = last_group.map_or(0, |last| last.min(first_refused_group) + 1);

        let mut groups = vec![];
        for number in 0..group_count {
            let mut bindings = shader.bindings.clone();
            bindings.retain(|binding| binding.group == number);
            groups.push(Group { layout: group_layout(device, &bindings), bindings });
        }

        let layouts: Vec<_> = groups.iter().map(|group| Some(&group.layout)).collect();
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &layouts,
            immediate_size: 0,
        });
        let constants: Vec<(&str, f64)> =
            shader.constants.iter().map(|(name, value)| (name.as_str(), *value)).collect();
        let compiled = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module,
            entry_point: Some(&shader.entry),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &constants,
                zero_initialize_workgroup_memory: true,
            },
            cache: None,
        });
        Pipeline { compiled, groups }
    }

    pub fn dispatch<'a>(
        &self,
        device: &wgpu::Device,
        pass: &mut wgpu::ComputePass,
        buffer_of: &dyn Fn(MemoryId) -> &'a Buffer,
        [x, y, z]: [u32; 3],
    ) {
        pass.set_pipeline(&self.compiled);
        for (number, group) in (0..).zip(&self.groups) {
            pass.set_bind_group(number, &bind_group(device, group, buffer_of), &[]);
        }
        pass.dispatch_workgroups(x, y, z);
    }
}

async fn first_compiler_error(module: &wgpu::ShaderModule) -> Option<String> {
    let messages = module.get_compilation_info().await.messages;
    let error = messages
        .iter()
        .find(|message| message.message_type == wgpu::CompilationMessageType::Error)?;
    Some(error.message.trim().to_owned())
}

fn group_layout(device: &wgpu::Device, bindings: &[Binding]) -> wgpu::BindGroupLayout {
    let mut entries = vec![];
    for binding in bindings {
        let buffer_type = match binding.access {
            Access::Uniform => wgpu::BufferBindingType::Uniform,
            Access::Read => wgpu::BufferBindingType::Storage { read_only: true },
            Access::ReadWrite => wgpu::BufferBindingType::Storage { read_only: false },
        };
        entries.push(wgpu::BindGroupLayoutEntry {
            binding: binding.binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: buffer_type,
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        });
    }
    let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries };
    device.create_bind_group_layout(&descriptor)
}

fn bind_group<'a>(
    device: &wgpu::Device,
    Group { layout, bindings }: &Group,
    buffer_of: &dyn Fn(MemoryId) -> &'a Buffer,
) -> wgpu::BindGroup {
    let mut entries = vec![];
    for binding in bindings {
        entries.push(wgpu::BindGroupEntry {
            binding: binding.binding,
            resource: buffer_of(binding.memory).handle.as_entire_binding(),
        });
    }
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}
