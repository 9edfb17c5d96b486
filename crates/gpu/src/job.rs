//! One program on the device: a pipeline for each kernel, and its launches.

use crate::clock::Clock;
use crate::lower::Fold;
use crate::pipeline::Pipeline;
use crate::shader::Shader;
use crate::{Buffer, Error, Gpu};
use ir::{KernelId, MemoryId, Program};
use rustc_hash::FxHashMap;
use std::ops::Range;

pub struct Job {
    gpu: Gpu,
    pipelines: FxHashMap<Variant, Pipeline>,
    clock: Option<Clock>,
}

pub struct Launch<'a> {
    pub program: &'a Program,
    pub kernel: KernelId,
    pub grid: [u32; 3],
    /// Counted along x first.
    pub workgroups: Range<u32>,
    pub buffer_of: &'a dyn Fn(MemoryId) -> &'a Buffer,
}

/// A kernel as it is, or rewritten for one folded grid.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    kernel: KernelId,
    fold: Option<Fold>,
}

impl Job {
    pub async fn new(gpu: &Gpu, program: &Program) -> Result<Job, Error> {
        let clock = gpu.checked(|| Clock::new(gpu)).await?;
        let mut job = Job { gpu: gpu.clone(), pipelines: FxHashMap::default(), clock };
        for (id, kernel) in program.device_kernels() {
            let shader = Shader::choose(gpu, program, kernel)?;
            job.compile(Variant { kernel: id, fold: None }, &shader).await?;
        }
        Ok(job)
    }

    async fn compile(&mut self, variant: Variant, shader: &Shader) -> Result<(), Error> {
        self.pipelines.insert(variant, Pipeline::compile(&self.gpu, shader).await?);
        Ok(())
    }

    /// Makes the next launch the first that [`Job::milliseconds`] counts.
    pub fn begin_run(&mut self) {
        if let Some(clock) = &mut self.clock {
            clock.has_begun = false;
        }
    }

    /// Queues a dispatch, without waiting for it to run.
    pub async fn launch(&mut self, launch: Launch<'_>) -> Result<(), Error> {
        let Launch { program, kernel, mut grid, workgroups, buffer_of } = launch;
        if workgroups.is_empty() {
            return Ok(());
        }
        let limit = self.gpu.device.limits().max_compute_workgroups_per_dimension;
        let variant = Variant { kernel, fold: Fold::needed_for(grid, workgroups, limit) };
        if let Some(fold) = variant.fold {
            grid = fold.grid();
            if !self.pipelines.contains_key(&variant) {
                let folded = fold.kernel(program.kernel(kernel));
                let shader = Shader::choose(&self.gpu, program, &folded)?;
                self.compile(variant, &shader).await?;
            }
        }

        let pipeline = &self.pipelines[&variant];
        let descriptor = wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes: self.clock.as_ref().map(Clock::writes),
        };
        let dispatch = |encoder: &mut wgpu::CommandEncoder| {
            let mut pass = encoder.begin_compute_pass(&descriptor);
            pipeline.dispatch(&self.gpu.device, &mut pass, buffer_of, grid);
        };
        self.gpu.submit(dispatch).await?;
        if let Some(clock) = &mut self.clock {
            clock.has_begun = true;
        }
        Ok(())
    }

    /// From the start of the last run's first dispatch to the end of its last.
    pub async fn milliseconds(&self) -> Option<f64> {
        self.clock.as_ref()?.milliseconds(&self.gpu).await
    }
}
