//! One program on the device: its buffers, a pipeline for each kernel, and its launches.

use crate::buffers::{Buffers, copy_back, copy_to};
use crate::clock::Clock;
use crate::lower::Fold;
use crate::pipeline::Pipeline;
use crate::shader::Shader;
use crate::{Error, Gpu, Refusal};
use futures_channel::oneshot;
use ir::{KernelId, MemoryId, Program};
use rustc_hash::FxHashMap;

pub struct Job {
    gpu: Gpu,
    buffers: Buffers,
    pipelines: FxHashMap<Variant, Pipeline>,
    clock: Option<Clock>,
}

/// A kernel as it is, or rewritten for one folded grid.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    kernel: KernelId,
    fold: Option<Fold>,
}

impl Job {
    pub async fn new(gpu: &Gpu, program: &Program) -> Result<Job, Error> {
        // A kernel that cannot run is refused before any memory is taken.
        let mut shaders = vec![];
        for (id, kernel) in program.device_kernels() {
            shaders.push((id, Shader::choose(gpu, program, kernel)?));
        }

        let allocate = || Job {
            gpu: gpu.clone(),
            buffers: Buffers::new(gpu, program),
            pipelines: FxHashMap::default(),
            clock: Clock::new(gpu),
        };
        let mut job = gpu.checked(allocate).await?;
        for (kernel, shader) in shaders {
            job.compile(Variant { kernel, fold: None }, &shader).await?;
        }
        Ok(job)
    }

    async fn compile(&mut self, variant: Variant, shader: &Shader) -> Result<(), Error> {
        let pipeline = Pipeline::compile(&self.gpu, shader, &self.buffers).await?;
        self.pipelines.insert(variant, pipeline);
        Ok(())
    }

    /// Only a buffer's last piece may end inside a word.
    pub fn write(&self, buffer: MemoryId, offset: usize, bytes: &[u8]) {
        copy_to(&self.gpu, self.buffers.get(buffer), offset, bytes);
    }

    pub async fn read(&self, buffer: MemoryId, len: usize) -> Result<Vec<u8>, Error> {
        copy_back(&self.gpu, self.buffers.get(buffer), len).await
    }

    /// Makes the next launch the first that [`Job::milliseconds`] counts.
    pub fn begin_run(&mut self) {
        if let Some(clock) = &mut self.clock {
            clock.has_begun = false;
        }
    }

    /// Queues a dispatch, without waiting for it to run.
    pub async fn launch(
        &mut self,
        program: &Program,
        kernel: KernelId,
        mut workgroups: [u32; 3],
    ) -> Result<(), Error> {
        let limit = self.gpu.device.limits().max_compute_workgroups_per_dimension;
        let variant = Variant { kernel, fold: Fold::needed_for(workgroups, limit) };
        if let Some(fold) = variant.fold {
            workgroups = fold.grid(workgroups);
            if !self.pipelines.contains_key(&variant) {
                let folded = fold.kernel(program.kernel(kernel));
                let shader = Shader::choose(&self.gpu, program, &folded)?;
                self.compile(variant, &shader).await?;
            }
        }
        let longest_axis = workgroups.into_iter().fold(0, u32::max);
        if longest_axis > limit {
            return Err(Refusal::GridTooLarge { count: longest_axis, limit }.into());
        }

        let pipeline = &self.pipelines[&variant];
        let descriptor = wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes: self.clock.as_ref().map(Clock::writes),
        };
        let dispatch = |encoder: &mut wgpu::CommandEncoder| {
            pipeline.dispatch(&mut encoder.begin_compute_pass(&descriptor), workgroups);
        };
        self.gpu.submit(dispatch).await?;
        if let Some(clock) = &mut self.clock {
            clock.has_begun = true;
        }
        Ok(())
    }

    /// Waits for all that has been queued.
    pub async fn finish(&self) -> Result<(), String> {
        // Writes start only with a submission, even an empty one.
        self.gpu.submit(|_| {}).await?;
        let (sender, receiver) = oneshot::channel();
        self.gpu.queue.on_submitted_work_done(|| _ = sender.send(()));
        Ok(self.gpu.wait(receiver).await?)
    }

    /// From the start of the last run's first dispatch to the end of its last.
    pub async fn milliseconds(&self) -> Option<f64> {
        self.clock.as_ref()?.milliseconds(&self.gpu).await
    }
}
