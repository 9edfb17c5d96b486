//! An experiment or a program as the page has it open: the whole run, and the part being stepped.
//!
//! To show one workgroup, SIMD128 runs all that comes before it: the launches before its own, and
//! then the earlier workgroups of that. The stepper starts from what they leave.

use crate::checked::Start;
use crate::checker::Checker;
use crate::device::{Device, Hardware};
use crate::heap::{Heap, Intent, Users};
use crate::launch::{Binding, Launch, Snapshot};
use crate::program::{Call, CallKind, Executable, LaunchCall, ProgramRun};
use crate::routine::Launches;
use crate::{Engine, Error, Session, driver};
use base::finding::Finding;
use experiment::Experiment;
use experiment::report::Focus;
use ir::Space;
use simd::Mode;
use std::rc::Rc;
use step::{Buffers, Grid};
use wasm::Arena;

pub struct OpenRun {
    pub whole: Whole,
    experiment: Experiment,
    shows_indices: bool,
    clock: fn() -> f64,
    /// That of the launch that was last looked into.
    snapshot: Option<Snapshot>,
    focus: Option<Focus>,
    /// The session for the focus, or why there is none.
    workgroup: Option<Result<Session, Error>>,
}

pub enum Whole {
    Experiment { session: Box<Session>, calls: Vec<Call> },
    Program(Box<ProgramRun>),
}

impl Engine {
    /// Runs and checks it, and looks at `focus`.
    pub async fn open(
        &self,
        experiment: &Experiment,
        focus: Option<Focus>,
        shows_indices: bool,
    ) -> Result<OpenRun, Error> {
        let mut experiment = experiment.clone();
        let whole = if experiment.main.is_some() {
            let executable = Executable::compile(&experiment, self.clock)?;
            let checker = Checker::new(
                experiment.schedule.unwrap_or_default(),
                Some(focus.unwrap_or_default().launch),
            );
            let hardware = Hardware::Simd(Mode::on_all_threads(None));
            Whole::Program(executable.run(hardware, Some(checker)).await?.into())
        } else {
            let session = Session::open(&experiment, shows_indices)?;
            experiment = session.experiment.clone();
            let calls = session.checked.grids.iter().map(|grid| call_for(&session, grid)).collect();
            Whole::Experiment { session: session.into(), calls }
        };
        let clock = self.clock;
        let mut run = OpenRun {
            whole,
            experiment,
            shows_indices,
            clock,
            snapshot: None,
            focus: None,
            workgroup: None,
        };
        run.look_at(focus).await;
        Ok(run)
    }
}

fn call_for(session: &Session, grid: &Grid) -> Call {
    let kernel = session.program.kernel(grid.kernel);
    let launch = LaunchCall {
        number: Some(grid.launch),
        name: kernel.name.as_str().into(),
        grid: grid.size,
        workgroup_size: kernel.workgroup_size,
        checked_workgroups: grid.workgroups().end,
    };
    Call { span: Default::default(), kind: CallKind::Launch(launch) }
}

impl OpenRun {
    pub fn findings(&self) -> &[Finding] {
        match &self.whole {
            Whole::Experiment { session, .. } => session.findings(),
            Whole::Program(run) => &run.findings,
        }
    }

    /// The launches in order, and between them a program's copies.
    pub fn calls(&self) -> &[Call] {
        match &self.whole {
            Whole::Experiment { calls, .. } => calls,
            Whole::Program(run) => &run.calls,
        }
    }

    /// Those that were made.
    pub fn launches(&self) -> impl Iterator<Item = &LaunchCall> {
        self.calls().iter().filter_map(Call::made_launch)
    }

    /// That of all of an experiment.
    pub fn whole_session(&self) -> Option<&Session> {
        match &self.whole {
            Whole::Experiment { session, .. } => Some(session),
            Whole::Program(_) => None,
        }
    }

    /// What the stepper shows. A program that launches nothing has nothing to show.
    pub fn session(&self) -> Option<&Session> {
        match &self.workgroup {
            Some(workgroup) => workgroup.as_ref().ok(),
            None => self.whole_session(),
        }
    }

    /// Why the workgroup in focus cannot be shown.
    pub fn obstacle(&self) -> Option<&Error> {
        self.workgroup.as_ref()?.as_ref().err()
    }

    pub fn focus(&self) -> Option<Focus> {
        self.focus
    }

    /// The workgroup nearest to the one `wanted`. A program is always shown one at a time.
    fn nearest(&self, wanted: Option<Focus>) -> Option<Focus> {
        let wanted = wanted.or(self.whole_session().is_none().then(Focus::default))?;
        let launch = self.launches().take((wanted.launch as usize).saturating_add(1)).last()?;
        Some(Focus {
            launch: launch.number?,
            workgroup: wanted.workgroup.min(launch.workgroups() - 1),
        })
    }

    /// Shows one workgroup, or with `None` all of an experiment.
    pub async fn look_at(&mut self, wanted: Option<Focus>) {
        let focus = self.nearest(wanted);
        if focus != self.focus {
            self.focus = focus;
            // The old one's memory is given back first.
            self.workgroup = None;
            if let Some(focus) = focus {
                let session = self.session_for(focus).await;
                if let (Ok(session), Whole::Program(run)) = (&session, &mut self.whole) {
                    run.adopt_faults(session.findings());
                }
                self.workgroup = Some(session);
            }
        }
    }

    async fn session_for(&mut self, Focus { launch, workgroup }: Focus) -> Result<Session, Error> {
        let snapshot = self.snapshot_of(launch).await?;
        let start = Start {
            buffers: fast_forward(&snapshot, workgroup).await?,
            program: Rc::clone(&snapshot.program),
            budget: self.experiment.step_budget(),
            only: Some((snapshot.grid, workgroup)),
        };
        self.snapshot = Some(snapshot);
        Ok(Session::of_workgroup(&self.experiment, start, self.shows_indices))
    }

    async fn snapshot_of(&self, launch: u32) -> Result<Snapshot, Error> {
        match (&self.snapshot, &self.whole) {
            (Some(last), _) if last.grid.launch == launch => Ok(last.clone()),
            (_, Whole::Program(run)) => match run.snapshots.get(&launch) {
                Some(kept) => Ok(kept.clone()),
                None => driver::snapshot(&run.executable, launch).await,
            },
            (_, Whole::Experiment { session, .. }) => {
                let work = Launches::of(&self.experiment, &session.program, self.clock);
                driver::snapshot(&work, launch).await
            }
        }
    }
}

/// The buffers once the workgroups before this one have run.
async fn fast_forward(snapshot: &Snapshot, workgroup: u32) -> Result<Buffers, Error> {
    if workgroup == 0 {
        return Ok(snapshot.buffers.clone());
    }
    let Snapshot { program, grid, buffers } = snapshot;
    let mut heap = Heap::new(Arena::new(Arena::MOST_BYTES.into(), 1)?, usize::MAX);
    let mut bindings = vec![];
    for (memory, declared) in program.memories_in(Space::Buffer) {
        let allocation = heap.allocate(declared.size, Users::Kernels)?;
        heap.replace(allocation, Rc::clone(&buffers[memory.index()]));
        let intent = if declared.writable { Intent::Write } else { Intent::Read };
        bindings.push(Binding { memory, allocation, intent });
    }
    let launch = Launch { program: Rc::clone(program), grid: *grid, bindings: bindings.into() };
    // On one thread, so that a workgroup always opens on the same values.
    let mut device = Device::printing(Hardware::Simd(Mode::PLAIN));
    match device.run(&launch, 0..workgroup, &mut heap).await?.runaway {
        Some(_) => Err(Error::WorkgroupNotReached),
        None => launch.buffers(&mut heap).await,
    }
}
