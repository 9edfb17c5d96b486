//! Times a kernel at another size, for the Scale view and `lanelab time`.

mod pieces;
mod scale;

use crate::device::Hardware;
use crate::driver::{self, Driver, End};
use crate::routine::{Launches, Routine};
use crate::{Engine, Error, Failure, Target, Timing, Verdict, check_once, compare, compile};
use base::finding::Finding;
use experiment::Experiment;
use ir::{Program, Space};
use pieces::Pieces;
use scale::{check_traffic_grows, largest, scaled};
use simd::Mode;
use std::rc::Rc;
use step::Buffers;

const SAMPLES: usize = 9;
/// Up to this many values, the stepper checks the kernel first and gives the outputs to compare
/// with.
const MOST_CHECKED: u32 = 2000;
/// Short runs are repeated for this long, since a browser's clock is coarse.
const SHORTEST_SAMPLE_MS: f64 = 2.0;
const LONGEST_SAMPLING_MS: f64 = 1500.0;

#[derive(Debug, thiserror::Error)]
pub enum TimingError {
    #[error(transparent)]
    Run(#[from] Error),
    #[error("A program chooses its own sizes. Run one of its kernels alone to time it at others.")]
    Program,
    #[error("No buffer's length follows the size `{0}`.")]
    SizeUnused(String),
    #[error(
        "Lanelab cannot tell how this kernel grows. It needs to use its workgroup's x in a \
         one-dimensional launch, or an experiment with a named size."
    )]
    UnknownGrowth,
    #[error(
        "It touches about as many values however long its buffers are, so there is nothing to \
         scale."
    )]
    TrafficConstant,
    #[error("At this size the kernel has a fault. {}", .0.message)]
    Fault(Box<Finding>),
    #[error("A loop did not end at this size.")]
    Runaway,
    #[error("Its lanes work together, so they cannot run one at a time.")]
    LanesCooperate,
    #[error(
        "This adapter binds at most {} MiB, and in pieces the kernel gives another result.",
        .most_bytes >> 20
    )]
    PiecesDiffer { most_bytes: u64 },
}

impl From<Failure> for TimingError {
    fn from(failure: Failure) -> TimingError {
        TimingError::Run(failure.into())
    }
}

impl Engine {
    pub async fn time(
        &mut self,
        original: &Experiment,
        elements: u32,
        target: Target,
    ) -> Result<Timing, TimingError> {
        let experiment = scaled(original, elements)?;
        let program = compile(&experiment)?;
        self.timed.take_if(|(known, _)| *known != experiment);
        if self.timed.is_none() {
            self.check_before_timing(original, &experiment, &program)?;
        }

        let most_bytes = match target {
            Target::Gpu => self.gpu().await?.most_buffer_bytes(),
            Target::OneLane | Target::Simd => u64::MAX,
        };
        let divided = |count| scaled(original, largest(&experiment) / count).ok();
        let pieces = Pieces::if_needed(&experiment, &program, most_bytes, divided);
        let mut work = Launches::of(&experiment, &program, self.clock);
        // Pieces must be checked against the whole, and a rehearsal may as well give a reference.
        if self.timed.is_none()
            && target == Target::Gpu
            && (program.has_loops() || pieces.is_some())
        {
            let (_, outputs) = self.measure(&work, Target::Simd, 0).await?;
            self.timed = Some((experiment.clone(), outputs));
        }
        work.has_ended_before = self.timed.is_some();
        let (mut timing, outputs) = match &pieces {
            Some(pieces) => self.measure_pieces(pieces).await?,
            None => self.measure(&work, target, SAMPLES).await?,
        };

        let verdict =
            self.timed.as_ref().map(|(_, first)| compare(&experiment, &program, first, &outputs));
        timing.check = match verdict {
            None => "the reference".into(),
            Some(Verdict::Identical) => "✓ agrees".into(),
            Some(Verdict::Rounding(_)) => "≈ agrees".into(),
            Some(Verdict::Differs(_)) if pieces.is_some() => {
                return Err(TimingError::PiecesDiffer { most_bytes });
            }
            Some(Verdict::Differs(difference)) => format!("✗ `{}` differs", difference.element),
        };
        if let Some(pieces) = &pieces {
            timing.check += &format!(", in {} pieces", pieces.count);
        }
        timing.elements = largest(&experiment);
        timing.bytes = program.memories_in(Space::Buffer).map(|(_, own)| u64::from(own.size)).sum();
        self.timed.get_or_insert_with(|| (experiment.clone(), outputs));
        Ok(timing)
    }

    fn check_before_timing(
        &mut self,
        original: &Experiment,
        scaled: &Experiment,
        program: &Rc<Program>,
    ) -> Result<(), TimingError> {
        if largest(scaled) > largest(original) {
            check_traffic_grows(original)?;
        }
        if largest(scaled) <= MOST_CHECKED {
            let checked = check_once(scaled, program).map_err(Error::from)?;
            if let Some(error) = checked.first_error() {
                return Err(TimingError::Fault(error.clone().into()));
            }
            self.timed = checked.outputs.map(|outputs| (scaled.clone(), outputs));
        }
        Ok(())
    }

    async fn hardware_for(
        &mut self,
        target: Target,
        program: &Program,
    ) -> Result<Hardware, TimingError> {
        let mut kernels = program.device_kernels();
        Ok(match target {
            Target::OneLane if kernels.any(|(_, own)| own.lock_step || own.uses_subgroups()) => {
                return Err(TimingError::LanesCooperate);
            }
            Target::OneLane => Hardware::Simd(Mode { one_lane: true, threads: 1 }),
            Target::Simd => Hardware::Simd(Mode::on_all_threads(None)),
            Target::Gpu => Hardware::Gpu(self.gpu().await?),
        })
    }

    /// The first run warms up and gives the outputs. Up to `samples` more are timed.
    async fn measure(
        &mut self,
        work: &Launches<'_>,
        target: Target,
        samples: usize,
    ) -> Result<(Timing, Buffers), TimingError> {
        let clock = self.clock;
        let hardware = self.hardware_for(target, work.program).await?;
        let adapter = if let Hardware::Gpu(gpu) = &hardware { Some(gpu.name()) } else { None };
        let (mut driver, End::Finished) = driver::run(work, hardware, |_| {}).await? else {
            return Err(TimingError::Runaway);
        };
        let started = clock();
        let outputs = driver.host.outputs(&mut driver.heap).await?;
        let read_back = clock() - started;

        let mut times = vec![];
        while times.len() < samples && (times.is_empty() || clock() - started < LONGEST_SAMPLING_MS)
        {
            times.push(sample(&mut driver, clock).await?);
        }
        times.sort_by(f64::total_cmp);
        let kernel = times.get(times.len() / 2).copied().unwrap_or(0.0);
        let upload = driver.host.set_up.upload;
        Ok((Timing { upload, kernel, read_back, adapter, ..Timing::default() }, outputs))
    }

    async fn measure_pieces(
        &mut self,
        pieces: &Pieces<'_>,
    ) -> Result<(Timing, Buffers), TimingError> {
        let mut total = Timing::default();
        let mut so_far = vec![];
        for index in 0..pieces.count {
            let work = Launches {
                contents: Box::new(|id, take| pieces.stream(index, &so_far, id, take)),
                ..Launches::of(&pieces.experiment, &pieces.program, self.clock)
            };
            let (own, outputs) = self.measure(&work, Target::Gpu, SAMPLES).await?;
            drop(work);
            total = Timing {
                upload: total.upload + own.upload,
                kernel: total.kernel + own.kernel,
                read_back: total.read_back + own.read_back,
                ..own
            };
            pieces.join(&mut so_far, outputs);
        }
        Ok((total, so_far))
    }
}

/// The milliseconds of one run, by the device's own clock if it has one.
async fn sample(driver: &mut Driver<Routine>, clock: fn() -> f64) -> Result<f64, TimingError> {
    let started = clock();
    let mut runs = 0.0;
    while runs == 0.0 || clock() - started < SHORTEST_SAMPLE_MS {
        driver.host.restart();
        driver.device.jobs().for_each(gpu::Job::begin_run);
        let End::Finished = driver.drive(None).await? else { return Err(TimingError::Runaway) };
        runs += 1.0;
    }
    let by_host = (clock() - started) / runs;
    Ok(match driver.device.jobs().next() {
        Some(job) => job.milliseconds().await.unwrap_or(by_host),
        None => by_host,
    })
}
