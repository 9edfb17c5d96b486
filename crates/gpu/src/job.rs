//! One program on the device: its buffers and pipelines.

use super::clock::Clock;
use super::{Gpu, lower, print};
use ir::{Access, Binding, Kernel, KernelId, MemoryId, Program, Space};
use rustc_hash::FxHashMap;
use wgpu::BufferUsages;

pub struct Job {
    gpu: Gpu,
    buffers: FxHashMap<MemoryId, wgpu::Buffer>,
    /// By kernel, and for a grid that is folded, by its length.
    pipelines: FxHashMap<(KernelId, Option<u32>), (wgpu::ComputePipeline, Vec<wgpu::BindGroup>)>,
    clock: Option<Clock>,
}

struct Shader {
    text: String,
    entry: String,
    constants: Vec<(String, f64)>,
    bindings: Vec<Binding>,
}

fn refusal(reason: impl std::fmt::Display) -> String {
    format!("The kernel cannot run on WebGPU: {reason}.")
}

impl Gpu {
    /// Runs `work`, and reports any error that the device raises for it.
    async fn checked<T>(&self, work: impl FnOnce() -> T) -> Result<T, String> {
        let filters = [
            wgpu::ErrorFilter::Validation,
            wgpu::ErrorFilter::Internal,
            wgpu::ErrorFilter::OutOfMemory,
        ];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let mut first = None;
        for error in scopes.into_iter().rev().map(|scope| scope.pop()).collect::<Vec<_>>() {
            first = first.or(error.await);
        }
        match (self.loss(), first) {
            (Some(loss), _) => Err(loss),
            (_, Some(wgpu::Error::OutOfMemory { .. })) => {
                Err(refusal("the device is out of memory"))
            }
            (_, Some(error)) => {
                Err(refusal(format!("the device reports \"{}\"", error.to_string().trim())))
            }
            (None, None) => Ok(result),
        }
    }

    fn as_written(&self, program: &Program, kernel: &Kernel) -> Option<Shader> {
        let (written, features) = (kernel.as_written.as_ref()?, self.device.features());
        let has_width = features.contains(wgpu::Features::SUBGROUP)
            && [self.info.subgroup_min_size, self.info.subgroup_max_size]
                == [program.subgroup_size; 2];
        // WebGPU binds neither an array without elements nor one buffer twice.
        let can_bind = |(index, binding): (usize, &Binding)| {
            let memory = program.memory(binding.memory);
            let holds_one = memory.ty.open_array().is_none_or(|(offset, stride)| {
                memory.size >= (offset + stride).next_multiple_of(if offset > 0 { 16 } else { 1 })
            });
            holds_one
                && memory.size.is_multiple_of(4)
                && written.bindings[..index].iter().all(|earlier| earlier.memory != binding.memory)
        };
        let fits = (has_width || !written.uses_subgroups)
            && (features.contains(wgpu::Features::SHADER_F16) || !written.uses_f16);
        let text = if cfg!(target_arch = "wasm32") {
            program.source.text().to_owned()
        } else {
            written.native_source.clone()?
        };
        let shader = Shader {
            text,
            entry: kernel.name.clone(),
            constants: written.constants.clone(),
            bindings: written.bindings.clone(),
        };
        (fits && written.bindings.iter().enumerate().all(can_bind)).then_some(shader)
    }

    fn shader(&self, program: &Program, kernel: &Kernel) -> Result<Shader, String> {
        let printed = || {
            print(program, kernel).map(|it| Shader {
                text: it.text(),
                entry: print::ENTRY.into(),
                constants: vec![],
                bindings: it.bindings,
            })
        };
        let shader = self.as_written(program, kernel).map_or_else(printed, Ok)?;
        let limits = self.device.limits();
        let storage = shader.bindings.iter().filter(|binding| binding.access != Access::Uniform);
        let shared = kernel
            .memories()
            .into_iter()
            .map(|id| program.memory(id))
            .filter(|memory| memory.space == Space::Workgroup);
        let largest =
            storage.clone().map(|binding| program.memory(binding.memory).size).max().unwrap_or(0);
        for (needed, limit, what) in [
            (
                kernel.lanes().into(),
                limits.max_compute_invocations_per_workgroup.into(),
                "lanes in a workgroup",
            ),
            (
                kernel.workgroup_size[2].into(),
                limits.max_compute_workgroup_size_z.into(),
                "lanes along z",
            ),
            (storage.count() as u64, limits.max_storage_buffers_per_shader_stage.into(), "buffers"),
            (
                shared.map(|memory| u64::from(memory.size)).sum(),
                limits.max_compute_workgroup_storage_size.into(),
                "bytes of workgroup memory",
            ),
            (largest.into(), self.most_buffer_bytes(), "bytes in one buffer"),
        ] {
            if needed > limit {
                return Err(format!("it needs {needed} {what}, and this adapter allows {limit}"));
            }
        }
        Ok(shader)
    }
}

impl Job {
    pub async fn new(gpu: &Gpu, program: &Program) -> Result<Job, String> {
        let shaders = program
            .device_kernels()
            .map(|(id, kernel)| Ok((id, gpu.shader(program, kernel).map_err(refusal)?)));
        let shaders = shaders.collect::<Result<Vec<_>, String>>()?;
        let mut job = gpu
            .checked(|| {
                let usage = BufferUsages::STORAGE
                    | BufferUsages::UNIFORM
                    | BufferUsages::COPY_SRC
                    | BufferUsages::COPY_DST;
                let buffer = |size: u32| {
                    gpu.device.create_buffer(&wgpu::BufferDescriptor {
                        label: None,
                        size: size.next_multiple_of(4).max(4).into(),
                        usage,
                        mapped_at_creation: false,
                    })
                };
                let buffers = program
                    .memories_in(Space::Buffer)
                    .map(|(id, memory)| (id, buffer(memory.size)))
                    .collect();
                Job {
                    gpu: gpu.clone(),
                    buffers,
                    pipelines: FxHashMap::default(),
                    clock: Clock::new(gpu),
                }
            })
            .await?;
        for (id, shader) in &shaders {
            job.compile((*id, None), shader).await?;
        }
        Ok(job)
    }

    async fn compile(
        &mut self,
        key: (KernelId, Option<u32>),
        shader: &Shader,
    ) -> Result<(), String> {
        let source = wgpu::ShaderSource::Wgsl(shader.text.as_str().into());
        let mut module = None;
        let pipeline = self
            .gpu
            .checked(|| {
                let made = self
                    .gpu
                    .device
                    .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
                self.pipeline(shader, module.insert(made))
            })
            .await;
        if let (Err(_), Some(module)) = (&pipeline, module) {
            let messages = module.get_compilation_info().await.messages;
            if let Some(error) =
                messages.iter().find(|it| it.message_type == wgpu::CompilationMessageType::Error)
            {
                return Err(refusal(format!("its compiler reports \"{}\"", error.message.trim())));
            }
        }
        self.pipelines.insert(key, pipeline?);
        Ok(())
    }

    fn pipeline(
        &self,
        shader: &Shader,
        module: &wgpu::ShaderModule,
    ) -> (wgpu::ComputePipeline, Vec<wgpu::BindGroup>) {
        let device = &self.gpu.device;
        let group = |group: u32| {
            let bindings = || shader.bindings.iter().filter(|binding| binding.group == group);
            let layout_entry = |binding: &Binding| {
                let ty = match binding.access {
                    Access::Uniform => wgpu::BufferBindingType::Uniform,
                    access => {
                        wgpu::BufferBindingType::Storage { read_only: access == Access::Read }
                    }
                };
                let ty = wgpu::BindingType::Buffer {
                    ty,
                    has_dynamic_offset: false,
                    min_binding_size: None,
                };
                wgpu::BindGroupLayoutEntry {
                    binding: binding.binding,
                    visibility: wgpu::ShaderStages::COMPUTE,
                    ty,
                    count: None,
                }
            };
            let entries: Vec<_> = bindings().map(layout_entry).collect();
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            });
            let entries: Vec<_> = bindings()
                .map(|it| wgpu::BindGroupEntry {
                    binding: it.binding,
                    resource: self.buffers[&it.memory].as_entire_binding(),
                })
                .collect();
            (
                device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: None,
                    layout: &layout,
                    entries: &entries,
                }),
                layout,
            )
        };
        // One group too many is enough for the device to name its limit.
        let count = shader
            .bindings
            .iter()
            .map(|binding| binding.group.min(device.limits().max_bind_groups) + 1)
            .max()
            .unwrap_or(0);
        let (groups, layouts): (Vec<_>, Vec<_>) = (0..count).map(group).unzip();
        let layouts: Vec<_> = layouts.iter().map(Some).collect();
        let constants: Vec<(&str, f64)> =
            shader.constants.iter().map(|(name, value)| (name.as_str(), *value)).collect();
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &layouts,
                immediate_size: 0,
            })),
            module,
            entry_point: Some(&shader.entry),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &constants,
                zero_initialize_workgroup_memory: true,
            },
            cache: None,
        });
        (pipeline, groups)
    }

    /// Only a buffer's last piece may end inside a word.
    pub fn write(&self, buffer: MemoryId, offset: usize, bytes: &[u8]) {
        /// Copies wait in staging memory until they are submitted.
        const STAGED: usize = 16 << 20;
        let (words, rest) = bytes.split_at(bytes.len() / 4 * 4);
        self.gpu.queue.write_buffer(&self.buffers[&buffer], offset as u64, words);
        if !rest.is_empty() {
            self.gpu.queue.write_buffer(
                &self.buffers[&buffer],
                (offset + words.len()) as u64,
                &[rest, &[0; 4][rest.len()..]].concat(),
            );
        }
        if offset / STAGED != (offset + bytes.len()) / STAGED {
            self.gpu.queue.submit([]);
            _ = self.gpu.device.poll(wgpu::PollType::wait_indefinitely());
        }
    }

    pub fn begin_run(&mut self) {
        self.clock.iter_mut().for_each(|clock| clock.has_begun = false);
    }

    pub async fn launch(
        &mut self,
        program: &Program,
        kernel: KernelId,
        [mut x, mut y, z]: [u32; 3],
    ) -> Result<(), String> {
        let limit = self.gpu.device.limits().max_compute_workgroups_per_dimension;
        let key = (kernel, (x > limit && y == 1).then_some(x));
        if let Some(count) = key.1 {
            (x, y) = (count.div_ceil(count.div_ceil(limit)), count.div_ceil(limit));
            if !self.pipelines.contains_key(&key) {
                let shader = self
                    .gpu
                    .shader(program, &lower::folded(program, kernel, count, x))
                    .map_err(refusal)?;
                self.compile(key, &shader).await?;
            }
        }
        if x.max(y).max(z) > limit {
            return Err(refusal(format!(
                "it has {} workgroups along one axis, and this adapter allows {limit}",
                x.max(y).max(z)
            )));
        }
        let (pipeline, groups) = &self.pipelines[&key];
        let descriptor = wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes: self.clock.as_ref().map(Clock::writes),
        };
        let dispatch = |encoder: &mut wgpu::CommandEncoder| {
            let mut pass = encoder.begin_compute_pass(&descriptor);
            pass.set_pipeline(pipeline);
            (0..).zip(groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
            pass.dispatch_workgroups(x, y, z);
        };
        self.submit(dispatch).await?;
        self.clock.iter_mut().for_each(|clock| clock.has_begun = true);
        Ok(())
    }

    /// From the start of the last run's first dispatch to the end of its last.
    pub async fn milliseconds(&self) -> Option<f64> {
        let (clock, mut resolved) = (self.clock.as_ref().filter(|clock| clock.has_begun)?, None);
        self.submit(|encoder| resolved = Some(clock.resolve(encoder))).await.ok()?;
        Clock::milliseconds(&self.gpu, &self.copy_back(resolved?, Clock::BYTES).await.ok()?)
    }

    async fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<(), String> {
        self.gpu
            .checked(|| {
                let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
                record(&mut encoder);
                self.gpu.queue.submit([encoder.finish()]);
            })
            .await
    }

    /// Natively a callback fires only while the device is polled.
    async fn wait<T>(&self, receiver: futures_channel::oneshot::Receiver<T>) -> Result<T, String> {
        let failure = || self.gpu.loss().unwrap_or("The WebGPU device stopped answering.".into());
        #[cfg(not(target_arch = "wasm32"))]
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|_| failure())?;
        let answer = receiver.await.map_err(|_| failure())?;
        self.gpu.loss().map_or(Ok(answer), Err)
    }

    /// Waits for all that has been submitted.
    pub async fn finish(&self) -> Result<(), String> {
        self.submit(|_| {}).await?;
        let (sender, receiver) = futures_channel::oneshot::channel();
        self.gpu.queue.on_submitted_work_done(|| _ = sender.send(()));
        self.wait(receiver).await
    }

    pub async fn read(&self, buffer: MemoryId, len: usize) -> Result<Vec<u8>, String> {
        self.copy_back(&self.buffers[&buffer], len).await
    }

    /// A piece at a time, so that a large buffer is not held a third time.
    async fn copy_back(&self, source: &wgpu::Buffer, len: usize) -> Result<Vec<u8>, String> {
        const PIECE: u64 = 32 << 20;
        let (size, usage) =
            (source.size().min(PIECE), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        let (staging, mut bytes) = (
            self.gpu.checked(|| self.gpu.device.create_buffer(&descriptor)).await?,
            Vec::with_capacity(len),
        );
        let unreadable = "The WebGPU device was lost before the results could be read.";
        for start in (0..len as u64).step_by(PIECE as usize) {
            self.submit(|encoder| {
                encoder.copy_buffer_to_buffer(
                    source,
                    start,
                    &staging,
                    0,
                    size.min(source.size() - start),
                )
            })
            .await?;
            let (sender, receiver) = futures_channel::oneshot::channel();
            staging.map_async(wgpu::MapMode::Read, .., |outcome| _ = sender.send(outcome));
            self.wait(receiver).await?.map_err(|_| unreadable)?;
            bytes.extend_from_slice(
                &staging.get_mapped_range(..).map_err(|_| unreadable)?
                    [..(size as usize).min(len - bytes.len())],
            );
            staging.unmap();
        }
        staging.destroy();
        Ok(bytes)
    }
}

impl Drop for Job {
    /// The browser would otherwise keep the memory until it next collects garbage.
    fn drop(&mut self) {
        self.buffers.values().for_each(wgpu::Buffer::destroy);
    }
}
