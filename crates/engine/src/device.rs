//! The compiled back ends behind one face: each runs a range of a launch's workgroups on the heap.

use crate::Error;
use crate::heap::{AllocationId, Heap, Intent, Users};
use crate::launch::{Binding, Launch};
use base::source::Span;
use gpu::Gpu;
use ir::log::{self, Log};
use ir::{Inst, Program, any_inst};
use rustc_hash::FxHashMap;
use simd::Mode;
use std::ops::Range;
use std::rc::Rc;

#[derive(Clone)]
pub(crate) enum Hardware {
    Simd(Mode),
    Gpu(Gpu),
}

impl Hardware {
    pub fn threads(&self) -> u32 {
        match self {
            Hardware::Simd(mode) => mode.threads,
            Hardware::Gpu(_) => 1,
        }
    }

    /// Waits for all that has been queued.
    pub async fn finish(&self) -> Result<(), Error> {
        match self {
            Hardware::Simd(_) => Ok(()),
            Hardware::Gpu(gpu) => Ok(gpu.finish().await?),
        }
    }
}

pub(crate) struct Device {
    pub hardware: Hardware,
    /// By the address of the program that launches name.
    loaded: FxHashMap<*const Program, Loaded>,
    log: Option<AllocationId>,
}

struct Loaded {
    /// Held so that no other program gets its address.
    _original: Rc<Program>,
    /// The same, unless a log has been added.
    program: Rc<Program>,
    log: Option<Log>,
    code: Code,
}

pub(crate) enum Code {
    Simd(Box<simd::Loaded>),
    Gpu(Box<gpu::Job>),
}

#[derive(Default)]
pub(crate) struct Launched {
    pub printed: String,
    /// The loop that ran out of budget, if one did.
    pub runaway: Option<Span>,
}

pub(crate) fn compile_for_simd(program: &Program, mode: Mode) -> Result<simd::Compiled, Error> {
    let compiled = simd::compile(program, mode.suited_to(program));
    if compiled.is_within_limits { Ok(compiled) } else { Err(Error::TooLongForSimd) }
}

impl Device {
    /// It compiles each program at its first launch, with `printf`.
    pub fn printing(hardware: Hardware) -> Device {
        Device { hardware, loaded: FxHashMap::default(), log: None }
    }

    /// It has one program, which is compiled already, without `printf`.
    pub fn with(hardware: Hardware, program: &Rc<Program>, code: Code) -> Device {
        let loaded =
            Loaded { _original: Rc::clone(program), program: Rc::clone(program), log: None, code };
        let loaded = FxHashMap::from_iter([(Rc::as_ptr(program), loaded)]);
        Device { hardware, loaded, log: None }
    }

    /// The GPU's jobs, which keep its own clock.
    pub fn jobs(&mut self) -> impl Iterator<Item = &mut gpu::Job> {
        self.loaded.values_mut().filter_map(|loaded| match &mut loaded.code {
            Code::Gpu(job) => Some(&mut **job),
            Code::Simd(_) => None,
        })
    }

    async fn load(&self, launch: &Launch, heap: &Heap) -> Result<Loaded, Error> {
        let mut program = Rc::clone(&launch.program);
        let mut log = None;
        if any_inst(&launch.kernel().body, |inst| matches!(inst, Inst::Print { .. })) {
            let Program { kernels, memories, .. } = Rc::make_mut(&mut program);
            let by_subgroup = matches!(self.hardware, Hardware::Simd(_));
            log =
                Some(Log::add_to(&mut kernels[launch.grid.kernel.index()], memories, by_subgroup));
        }
        let code = match &self.hardware {
            Hardware::Simd(mode) => {
                // The log is no reason for threads.
                let compiled = compile_for_simd(&program, mode.suited_to(&launch.program))?;
                Code::Simd(compiled.load(&heap.arena).await?.into())
            }
            Hardware::Gpu(gpu) => Code::Gpu(gpu::Job::new(gpu, &program).await?.into()),
        };
        Ok(Loaded { _original: Rc::clone(&launch.program), program, log, code })
    }

    pub async fn run(
        &mut self,
        launch: &Launch,
        workgroups: Range<u32>,
        heap: &mut Heap,
    ) -> Result<Launched, Error> {
        let key = Rc::as_ptr(&launch.program);
        if !self.loaded.contains_key(&key) {
            self.loaded.insert(key, self.load(launch, heap).await?);
        }
        let Loaded { program, log, code, .. } = self.loaded.get_mut(&key).expect("it is loaded");
        let mut launch = Launch { program: Rc::clone(program), ..launch.clone() };
        let Some(log) = log else {
            let runaway = run_code(code, &self.hardware, &launch, workgroups, heap).await?;
            return Ok(Launched { printed: String::new(), runaway });
        };

        let allocation = match self.log {
            Some(allocation) => allocation,
            None => *self.log.insert(heap.allocate(log::BYTES, Users::Kernels)?),
        };
        let address = heap.bring_to_arena(allocation, Intent::Write).await?;
        heap.arena.write_words(address, &[0]);
        let binding = Binding { memory: log.memory, allocation, intent: Intent::Write };
        launch.bindings = launch.bindings.iter().copied().chain([binding]).collect();
        let runaway = run_code(code, &self.hardware, &launch, workgroups, heap).await?;
        Ok(Launched { printed: read_log(log, allocation, heap).await?, runaway })
    }
}

async fn run_code(
    code: &mut Code,
    hardware: &Hardware,
    launch: &Launch,
    workgroups: Range<u32>,
    heap: &mut Heap,
) -> Result<Option<Span>, Error> {
    let mut addresses = FxHashMap::default();
    for &Binding { memory, allocation, intent } in launch.bindings.iter() {
        match hardware {
            Hardware::Simd(_) => {
                _ = addresses.insert(memory, heap.bring_to_arena(allocation, intent).await?)
            }
            Hardware::Gpu(gpu) => heap.bring_to_gpu(allocation, gpu, intent).await?,
        }
    }
    let kernel = launch.grid.kernel;
    let grid = launch.grid.size;
    match code {
        Code::Simd(module) => {
            let address_of = &|memory| addresses[&memory];
            let launch = simd::Launch { kernel, grid, workgroups, address_of };
            Ok(module.launch(&mut heap.arena, launch).await?)
        }
        Code::Gpu(job) => {
            let program = &launch.program;
            let buffer_of = &|memory| heap.gpu_buffer(launch.allocation_of(memory));
            job.launch(gpu::Launch { program, kernel, grid, workgroups, buffer_of }).await?;
            Ok(None)
        }
    }
}

async fn read_log(log: &Log, allocation: AllocationId, heap: &mut Heap) -> Result<String, Error> {
    let address = heap.bring_to_arena(allocation, Intent::Read).await?;
    let [claimed] = heap.arena.read_words(address);
    let used = Log::used_bytes(claimed);
    let mut text = String::new();
    for record in log.records(&heap.arena.read(address, used.min(log::BYTES))) {
        text += &check::formatted(record.format, record.values);
        if text.len() > base::limits::OUTPUT_BYTES {
            break;
        }
    }
    if used >= log::BYTES {
        text += "[The kernel's buffer for printf is full, so the rest of its output is lost.]\n";
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::Hardware;
    use crate::driver::{End, Work};
    use crate::routine::Launches;
    use crate::{Experiment, Gpu, Mode, compile};

    #[test]
    fn a_back_end_runs_just_the_workgroups_that_it_is_given() {
        let experiment = Experiment::from_json(
            r#"{
                "language": "cuda", "workgroups": [2, 3, 2], "workgroup_size": [1],
                "source": "__global__ void k(unsigned char *o) { dim3 b = blockIdx, g = gridDim;
                    o[4 * ((b.z * g.y + b.y) * g.x + b.x)] = 100 * b.z + 10 * b.y + b.x + 1; }",
                "args": { "o": { "u8": { "len": 48 } } }
            }"#
            .replace('\n', " ")
            .as_str(),
        );
        let experiment = experiment.unwrap();
        let program = compile(&experiment).unwrap();
        pollster::block_on(async {
            for hardware in
                [Hardware::Simd(Mode::PLAIN), Hardware::Gpu(Gpu::request().await.unwrap())]
            {
                let work = Launches::of(&experiment, &program, || 0.0);
                let mut driver = work.set_up(hardware).await.unwrap();
                let Ok(End::Reached(launch)) = driver.drive(Some(0)).await else {
                    panic!("it has a launch")
                };
                driver.device.run(&launch, 3..8, &mut driver.heap).await.unwrap();
                let bytes = driver.heap.bytes(launch.bindings[0].allocation).await.unwrap();
                let written: Vec<u8> = bytes.iter().copied().step_by(4).collect();
                assert_eq!(written, [0, 0, 0, 12, 21, 22, 101, 102, 0, 0, 0, 0]);
            }
        });
    }
}
