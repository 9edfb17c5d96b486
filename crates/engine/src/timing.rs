//! Times a kernel at another size, for the Scale view and `lanelab time`.

use super::device::{Device, Filling};
use super::pieces::Pieces;
use super::{
    Engine, Target, Timing, Verdict, check_once, compare, compile, fit, has_loops, stream,
};
use experiment::{Experiment, Fill, Part, Size, Values};
use front::Role;
use ir::{Builtin, Inst, Program, Space, any_inst};
use simd::Mode;
use std::rc::Rc;
use step::Buffers;

const SAMPLES: usize = 9;

fn count(experiment: &Experiment, part: &Part) -> u32 {
    part.count(&experiment.sizes).unwrap_or(u32::MAX)
}

fn largest(experiment: &Experiment) -> u32 {
    experiment
        .args
        .values()
        .flat_map(|argument| &argument.parts)
        .map(|part| count(experiment, part))
        .max()
        .unwrap_or(0)
}

/// `len` values that stay within the range of those that `part` has.
fn refill(part: &mut Part, len: Size) {
    let greatest = |values: &[serde_json::Value]| {
        values.iter().map(|value| value.as_f64().unwrap_or(255.0)).fold(0.0, f64::max) as u32
    };
    match &mut part.values {
        Values::Fill(fill) => fill.len = len,
        Values::List(values) => {
            let modulus = Some(greatest(values))
                .filter(|&greatest| greatest > 0)
                .map(|greatest| greatest.saturating_add(1).into());
            part.values = Values::Fill(
                Fill { len, fill: modulus.as_ref().map(|_| "hash".into()), modulus, scale: None }
                    .into(),
            );
        }
    }
}

/// The experiment with about this many values in its largest buffer: by its first named size, or else by growing its
/// grid and its buffers of open length in proportion.
fn scaled(experiment: &Experiment, elements: u32) -> Result<Experiment, String> {
    let (mut scaled, before) = (experiment.clone(), largest(experiment).max(1));
    if let Some((name, &size)) = experiment.sizes.get_key_value("n").or(experiment.sizes.first()) {
        let parts = scaled.args.values_mut().flat_map(|argument| &mut argument.parts);
        parts
            .filter(|part| matches!(&part.values, Values::List(list) if list.len() as i64 == size && size > 1))
            .for_each(|part| refill(part, Size::from_text(name)));
        let (unit, mut low, mut high) = (size.max(1), 1, i64::from(elements));
        while low < high {
            scaled.sizes[name] = (low + high) / 2 * unit;
            (low, high) = if largest(&scaled) < elements {
                ((low + high) / 2 + 1, high)
            } else {
                (low, (low + high) / 2)
            };
        }
        scaled.sizes[name] = low * unit;
        return if largest(&scaled) > before || before >= elements {
            Ok(scaled)
        } else {
            Err(format!("No buffer's length follows the size `{name}`."))
        };
    }
    let (interface, factor) =
        (fit(&mut scaled, None).map_err(|failure| failure.to_string())?, elements.div_ceil(before));
    let reads_its_place =
        |inst: &Inst| matches!(inst, Inst::Builtin { builtin: Builtin::WorkgroupId(0), .. });
    let has_grid = compile(experiment)
        .map_err(|failure| failure.to_string())?
        .kernels
        .iter()
        .any(|kernel| any_inst(&kernel.body, reads_its_place));
    let dispatch = experiment
        .dispatches()?
        .pop()
        .filter(|it| it.workgroups[1..] == [1, 1] && experiment.launches.is_empty());
    let Some(dispatch) = dispatch.filter(|_| has_grid || !experiment.language.has_grid()) else {
        return Err("Lanelab cannot tell how this kernel grows. It needs to use its workgroup's x in a one-dimensional launch, or an experiment with a named size.".into());
    };
    scaled.workgroups = vec![dispatch.workgroups[0].saturating_mul(factor).into()];
    for parameter in interface.parameters.iter().filter(|it| it.role != Role::Local) {
        for part in &mut scaled.args[&parameter.name].parts {
            let len = count(experiment, part);
            match &mut part.values {
                _ if parameter.ty.open_array().is_some() => {
                    refill(part, len.saturating_mul(factor).into())
                }
                Values::List(values) if parameter.role == Role::Value => values
                    .iter_mut()
                    .filter(|value| **value == before)
                    .for_each(|value| *value = (before * factor).into()),
                _ => {}
            }
        }
    }
    Ok(scaled)
}

/// A kernel that leaves most of its buffers alone would seem to move them at an absurd speed.
fn check_traffic_grows(experiment: &Experiment) -> Result<(), String> {
    const SMALL: u32 = 1000;
    let sectors = |elements: u32| {
        let experiment =
            scaled(experiment, elements).ok().filter(|it| largest(it) <= 64 * SMALL)?;
        let program = compile(&experiment).ok()?;
        let checked = check_once(&experiment, &program).ok()?;
        checked.outputs.map(|_| checked.costs.total(&program).global_sectors)
    };
    match [1, 4].map(|factor| sectors(largest(experiment).max(SMALL).saturating_mul(factor))) {
        [Some(few), Some(more)] if 2 * more < 3 * few => {
            Err("It touches about as many values however long its buffers are, so there is nothing to scale.".into())
        }
        _ => Ok(()),
    }
}

impl Engine {
    pub async fn time(
        &mut self,
        experiment: &Experiment,
        elements: u32,
        target: Target,
    ) -> Result<Timing, String> {
        /// Up to this many values, the stepper checks the kernel first and gives the outputs to compare with.
        const CHECKED: u32 = 2000;
        let (original, experiment) = (experiment, scaled(experiment, elements)?);
        let program = compile(&experiment).map_err(|failure| failure.to_string())?;
        self.timed.take_if(|(known, _)| *known != experiment);
        if self.timed.is_none() && largest(&experiment) > largest(original) {
            check_traffic_grows(original)?;
        }
        if self.timed.is_none() && largest(&experiment) <= CHECKED {
            let checked = check_once(&experiment, &program)?;
            if let Some(error) = checked.first_error() {
                return Err(format!("At this size the kernel has a fault. {}", error.message));
            }
            self.timed = checked.outputs.map(|outputs| (experiment.clone(), outputs));
        }
        let limit =
            if target == Target::Gpu { self.gpu().await?.most_buffer_bytes() } else { u64::MAX };
        let divided = |count| scaled(original, largest(&experiment) / count).ok();
        let is_too_large =
            program.memories_in(Space::Buffer).any(|(_, memory)| u64::from(memory.size) > limit);
        let pieces =
            is_too_large.then(|| Pieces::new((&experiment, &program), limit, divided)).flatten();
        let contents: Filling = &|id, take| stream(&experiment, program.memory(id), take);
        // Only what has ended on the CPU reaches the GPU, and pieces must be checked against the whole.
        if self.timed.is_none()
            && target == Target::Gpu
            && (has_loops(&program) || pieces.is_some())
        {
            let (_, outputs) =
                self.measure(&experiment, &program, contents, Target::Simd, 0).await?;
            self.timed = Some((experiment.clone(), outputs));
        }
        let (mut timing, outputs) = match &pieces {
            Some(pieces) => self.measure_pieces(pieces).await?,
            None => self.measure(&experiment, &program, contents, target, SAMPLES).await?,
        };
        timing.check = match self
            .timed
            .as_ref()
            .map(|(_, first)| compare(&experiment, &program, first, &outputs))
        {
            None => "the reference".into(),
            Some(Verdict::Identical) => "✓ agrees".into(),
            Some(Verdict::Rounding(_)) => "≈ agrees".into(),
            Some(Verdict::Differs(_)) if pieces.is_some() => {
                let most = limit >> 20;
                return Err(format!(
                    "This adapter binds at most {most} MiB, and in pieces the kernel gives another result."
                ));
            }
            Some(Verdict::Differs(difference)) => format!("✗ `{}` differs", difference.element),
        };
        timing.check.extend(pieces.map(|pieces| format!(", in {} pieces", pieces.count)));
        timing.elements = largest(&experiment);
        timing.bytes = program.memories_in(Space::Buffer).map(|(_, it)| u64::from(it.size)).sum();
        self.timed.get_or_insert((experiment, outputs));
        Ok(timing)
    }

    /// The first run warms up and gives the outputs. Up to `samples` more are timed.
    async fn measure(
        &mut self,
        experiment: &Experiment,
        program: &Rc<Program>,
        contents: Filling<'_>,
        target: Target,
        samples: usize,
    ) -> Result<(Timing, Buffers), String> {
        /// Short runs are repeated for this long, since a browser's clock is coarse.
        const SHORTEST: f64 = 2.0;
        const LONGEST: f64 = 1500.0;
        if target == Target::OneLane
            && program
                .device_kernels()
                .any(|(_, kernel)| kernel.lock_step || kernel.uses_subgroups())
        {
            return Err("Its lanes work together, so they cannot run one at a time.".into());
        }
        let (clock, gpu) =
            (self.clock, if target == Target::Gpu { Some(self.gpu().await?) } else { None });
        let mode = if target == Target::OneLane {
            Mode { one_lane: true, threads: 1 }
        } else {
            Mode::fastest(program, None)
        };
        let mut device = Device::new(program, gpu.as_ref(), mode).await?;
        let upload = device.fill(program, contents, clock).await?;
        let run = async |device: &mut Device| {
            device
                .run(experiment, program)
                .await?
                .map_or(Ok(()), |_| Err("A loop did not end at this size.".to_owned()))
        };
        run(&mut device).await?;
        let started = clock();
        let outputs = device.read_writable(program).await?;
        let (read_back, mut times) = (clock() - started, vec![]);
        while times.len() < samples && (times.is_empty() || clock() - started < LONGEST) {
            let (started, mut runs) = (clock(), 0.0);
            while runs == 0.0 || clock() - started < SHORTEST {
                run(&mut device).await?;
                runs += 1.0;
            }
            let elapsed = (clock() - started) / runs;
            times.push(device.last_run_milliseconds().await.unwrap_or(elapsed));
        }
        times.sort_by(f64::total_cmp);
        let (kernel, adapter) =
            (times.get(times.len() / 2).copied().unwrap_or(0.0), gpu.map(|gpu| gpu.name()));
        Ok((Timing { upload, kernel, read_back, adapter, ..Timing::default() }, outputs))
    }

    async fn measure_pieces(&mut self, pieces: &Pieces<'_>) -> Result<(Timing, Buffers), String> {
        let (mut total, mut so_far) = (Timing::default(), vec![]);
        for index in 0..pieces.count {
            let contents: Filling = &|id, take| pieces.stream(index, &so_far, id, take);
            if has_loops(&pieces.program) {
                self.measure(&pieces.experiment, &pieces.program, contents, Target::Simd, 0)
                    .await?;
            }
            let (own, outputs) = self
                .measure(&pieces.experiment, &pieces.program, contents, Target::Gpu, SAMPLES)
                .await?;
            let (upload, kernel, read_back) = (
                total.upload + own.upload,
                total.kernel + own.kernel,
                total.read_back + own.read_back,
            );
            total = Timing { upload, kernel, read_back, ..own };
            pieces.join(&mut so_far, outputs);
        }
        Ok((total, so_far))
    }
}
