//! The one loop that every compiled run goes through: ask the host for a launch, and make it.
//!
//! ```text
//! an experiment's launches ─┐                                ┌─ the stepper
//! AMP's or ISPC's routine   ├─ Host ─► Launch ─► Driver ─────┼─ SIMD128
//! a program's main()       ─┘                      │         └─ WebGPU
//!                                                 Heap
//! ```

use crate::Error;
use crate::checker::Checker;
use crate::device::{Device, Hardware};
use crate::heap::Heap;
use crate::launch::{Host, Launch, Snapshot, Turn};
use base::finding::Finding;
use base::source::{Source, Span};
use base::{limits, words};
use simd::Mode;

/// Something that can be run from its start any number of times.
pub(crate) trait Work {
    type Host: Host;

    /// Whether a kernel of it might never end.
    fn may_run_away(&self) -> bool;

    /// Compiles it, and gives its memory the first contents.
    async fn set_up(&self, hardware: Hardware) -> Result<Driver<Self::Host>, Error>;
}

pub(crate) struct Driver<H> {
    pub host: H,
    pub heap: Heap,
    pub device: Device,
    /// With one, the stepper takes its share of each launch.
    pub checker: Option<Checker>,
}

pub(crate) enum End {
    Finished,
    Stopped(Box<Finding>),
    /// The launch that was waited for, which has not been made.
    Reached(Launch),
}

/// Runs `work` to its end. `before_start` is given the driver once it is set up.
pub(crate) async fn run<W: Work>(
    work: &W,
    hardware: Hardware,
    mut before_start: impl FnMut(&mut Driver<W::Host>),
) -> Result<(Driver<W::Host>, End), Error> {
    // A dispatch cannot be cancelled, so only what has ended on the CPU reaches the GPU.
    if matches!(hardware, Hardware::Gpu(_)) && work.may_run_away() {
        let mut rehearsal = work.set_up(Hardware::Simd(Mode::on_all_threads(None))).await?;
        before_start(&mut rehearsal);
        if let stopped @ End::Stopped(_) = rehearsal.drive(None).await? {
            return Ok((rehearsal, stopped));
        }
    }
    let mut driver = work.set_up(hardware).await?;
    before_start(&mut driver);
    let end = driver.drive(None).await?;
    Ok((driver, end))
}

/// Runs `work` on SIMD128 up to the launch with this number.
pub(crate) async fn snapshot(work: &impl Work, number: u32) -> Result<Snapshot, Error> {
    let mut driver = work.set_up(Hardware::Simd(Mode::on_all_threads(None))).await?;
    match driver.drive(Some(number)).await? {
        End::Reached(launch) if launch.bytes() > limits::STEPPED_LAUNCH_BYTES => {
            Err(Error::LaunchTooLargeToShow)
        }
        End::Reached(launch) => Snapshot::take(&launch, &mut driver.heap).await,
        End::Finished | End::Stopped(_) => Err(Error::LaunchNotReached(number)),
    }
}

impl<H: Host> Driver<H> {
    /// Makes the host's launches, `until` it asks for the one with that number.
    pub async fn drive(&mut self, until: Option<u32>) -> Result<End, Error> {
        loop {
            let launch = match self.host.next(&mut self.heap).await? {
                Turn::Launch(launch) if until == Some(launch.grid.launch) => {
                    return Ok(End::Reached(launch));
                }
                Turn::Launch(launch) => launch,
                Turn::Stopped(finding) => return Ok(End::Stopped(finding)),
                Turn::Ended => break,
            };
            let Driver { heap, device, .. } = self;
            let launched = match &mut self.checker {
                Some(checker) => checker.run(&launch, device, heap).await?,
                None => device.run(&launch, launch.grid.workgroups(), heap).await?,
            };
            for binding in launch.written() {
                heap.mark_written(binding.allocation, 0..heap.size(binding.allocation));
            }
            self.host.launched(&launched.printed);
            if let Some(span) = launched.runaway {
                return Ok(End::Stopped(runaway(&launch.program.source, span)));
            }
        }
        self.device.hardware.finish().await?;
        Ok(End::Finished)
    }
}

/// The finding for the loop at `span`, which has used up a compiled run's budget.
pub(crate) fn runaway(source: &Source, span: Span) -> Box<Finding> {
    let iterations = words::count(limits::SIMD_ITERATIONS, "iteration");
    let after = format!("{iterations} on SIMD128, so it was stopped there");
    check::runaway_loop(source, span, &after).into()
}
