//! Gives a kernel the inputs and launch that it lacks, and leaves alone those that still fit.
//!
//! Arguments that the kernel no longer names stay, so that an edit and its undoing lose nothing.

mod values;

use crate::{Unit, check_once, compile};
use experiment::{Experiment, Interface, Language, Parameter, Role, Size};
use front::Failure;
use ir::simplify::{Aim, simplify};
use ir::{Builder, Builtin, Inst, Space, Type, any_inst};
use values::{Maker, refitted};

const DEFAULT_SIZE: [u32; 3] = [32, 1, 1];
const DEFAULT_SQUARE: [u32; 3] = [8, 8, 1];
const DEFAULT_LEN: u32 = 16;

/// `before` is the interface that the experiment was last fitted to.
///
/// A source that has just come to have a `main` becomes a program, and one that has lost it stops
/// being one. An experiment that was made for one kernel of a program stays so.
pub fn fit(experiment: &mut Experiment, before: Option<&Interface>) -> Result<Interface, Failure> {
    if !experiment.language.rules().has_programs {
        experiment.main = None;
        return fit_from(&parse(experiment)?, experiment, before);
    }
    let was_program = experiment.main.take();
    let unit = parse(experiment).inspect_err(|_| experiment.main.clone_from(&was_program))?;
    let is_main_new = match before {
        Some(before) => !before.has_main,
        None => is_bare(experiment) && experiment.entry.is_none(),
    };
    if !unit.has_main() || (was_program.is_none() && !is_main_new) {
        return fit_from(&unit, experiment, before);
    }
    experiment.main = Some(was_program.unwrap_or_default());
    Ok(Interface { entries: unit.entries(), has_main: true, ..Interface::default() })
}

/// Fits one kernel, even of a source that has a `main`.
pub fn fit_kernel(experiment: &mut Experiment) -> Result<Interface, Failure> {
    fit_from(&parse(experiment)?, experiment, None)
}

fn parse(experiment: &Experiment) -> Result<Unit, Failure> {
    let source = experiment.sources();
    Unit::parse(experiment, &source).map_err(|failure| failure.located(&source))
}

fn is_bare(experiment: &Experiment) -> bool {
    experiment.args.is_empty() && experiment.workgroup_size.is_empty()
}

fn fit_from(
    unit: &Unit,
    experiment: &mut Experiment,
    before: Option<&Interface>,
) -> Result<Interface, Failure> {
    let original = is_bare(experiment).then(|| experiment.clone());
    let interface = fit_with_size(unit, experiment, before, DEFAULT_SIZE)?;
    let is_guess = experiment.language.has_workgroup_size() && interface.workgroup_size.is_none();
    let Some(original) = original.filter(|_| is_guess) else { return Ok(interface) };

    let mut candidates = vec![];
    for size in likely_sizes(experiment) {
        let mut candidate = original.clone();
        if fit_with_size(unit, &mut candidate, before, size).is_ok() {
            candidates.push(candidate);
        }
    }
    if let Some(best) = candidates.iter().find(|own| runs_cleanly(own)).or(candidates.first()) {
        *experiment = best.clone();
    }
    Ok(interface)
}

/// For a kernel that does not state its workgroup's size, likeliest first. Its shared tile usually
/// gives that away.
fn likely_sizes(experiment: &Experiment) -> Vec<[u32; 3]> {
    const LONGEST_SIDE: u32 = 32;
    let has_rows = reads_its_row(experiment);
    let tile = compile(experiment).ok().and_then(|program| {
        let arrays = program.memories_in(Space::Workgroup).filter_map(|(_, own)| own.ty.elements());
        arrays.map(|(_, len, _)| len).filter(|&len| len > 1).max()
    });
    match tile {
        Some(len) if has_rows => {
            let side = if len <= LONGEST_SIDE { len } else { len.isqrt().min(LONGEST_SIDE) };
            vec![[side, side, 1], DEFAULT_SQUARE]
        }
        None if has_rows => vec![DEFAULT_SQUARE],
        Some(len @ ..=32) => vec![DEFAULT_SIZE, [len, 1, 1]],
        Some(len @ ..=1024) => vec![[len, 1, 1], [len / 2, 1, 1], DEFAULT_SIZE],
        _ => vec![],
    }
}

/// Whether the kernel has a use for a lane's y.
fn reads_its_row(experiment: &Experiment) -> bool {
    let workgroup_size = DEFAULT_SQUARE.map(Size::from).into();
    let Ok(program) = compile(&Experiment { workgroup_size, ..experiment.clone() }) else {
        return false;
    };
    let reads_row = |inst: &Inst| matches!(inst, Inst::Builtin { builtin: Builtin::LaneId(1), .. });
    program.kernels.iter().any(|kernel| {
        let (mut builder, body) = Builder::reopen(program.memories.clone(), kernel.clone());
        simplify(&mut builder, body, Aim::Legibility);
        any_inst(&builder.kernel.body, reads_row)
    })
}

fn runs_cleanly(experiment: &Experiment) -> bool {
    const PATIENCE: u64 = 10_000;
    let trial = Experiment { step_limit: Some(PATIENCE), ..experiment.clone() };
    let Ok(program) = compile(&trial) else { return false };
    check_once(&trial, &program).is_ok_and(|checked| checked.first_error().is_none())
}

/// `guess` is the workgroup's size, where a new launch is needed and the kernel states none.
fn fit_with_size(
    unit: &Unit,
    experiment: &mut Experiment,
    before: Option<&Interface>,
    guess: [u32; 3],
) -> Result<Interface, Failure> {
    if experiment.launches.is_empty() {
        choose_entry(experiment, &unit.entries());
    }
    let interface = unit.interface(&experiment.first_setup()?);
    let interface = interface.map_err(|failure| failure.located(&experiment.sources()))?;
    if !experiment.launches.is_empty() {
        return Ok(interface);
    }
    fit_overrides(experiment, &interface);
    carry_over_rename(experiment, &interface, before);

    let old_parameters = before.map_or(&[][..], |before| &before.parameters);
    let is_known = |parameter: &Parameter| {
        experiment.args.contains_key(&parameter.name)
            || old_parameters.iter().any(|old| old.name == parameter.name)
    };
    let is_new_kernel = !interface.parameters.iter().any(is_known);
    let lacks_size =
        experiment.workgroup_size.is_empty() && experiment.language.has_workgroup_size();
    if is_new_kernel || lacks_size {
        choose_launch(experiment, &interface, guess);
    }
    fit_arguments(experiment, &interface, old_parameters)?;
    Ok(interface)
}

fn choose_entry(experiment: &mut Experiment, entries: &[String]) {
    let stem = |entry: &str| entry.split('<').next().map(str::to_owned);
    let chosen = experiment.entry.as_deref().and_then(stem);
    if entries.iter().any(|entry| stem(entry) == chosen) {
        return;
    }
    // Helpers tend to come before the kernel that a file is about. A template needs its arguments.
    let needs_name = |last: &&String| entries.len() > 1 || last.contains('<');
    experiment.entry = entries.last().filter(needs_name).cloned();
}

fn fit_overrides(experiment: &mut Experiment, interface: &Interface) {
    if experiment.language == Language::Wgsl {
        let is_declared = |name: &String| interface.overrides.iter().any(|(own, _)| own == name);
        // An override may also be named by its `@id`.
        experiment.overrides.retain(|name, _| is_declared(name) || name.parse::<u16>().is_ok());
    }
    for (name, has_default) in &interface.overrides {
        if !has_default {
            experiment.overrides.entry(name.clone()).or_insert(1.into());
        }
    }
}

/// When exactly one name has changed, its values follow it.
fn carry_over_rename(experiment: &mut Experiment, now: &Interface, before: Option<&Interface>) {
    let Some(before) = before.filter(|own| own.parameters.len() == now.parameters.len()) else {
        return;
    };
    let pairs = before.parameters.iter().zip(&now.parameters);
    let renamed: Vec<_> = pairs.filter(|(old, new)| old.name != new.name).collect();
    if let [(old, new)] = renamed[..]
        && old.ty == new.ty
        && let Some(argument) = experiment.args.shift_remove(&old.name)
    {
        experiment.args.insert(new.name.clone(), argument);
    }
}

fn choose_launch(experiment: &mut Experiment, interface: &Interface, guess: [u32; 3]) {
    let language = experiment.language;
    let size = interface.workgroup_size.unwrap_or(guess);
    let fixed_len = |parameter: &Parameter| match parameter.ty {
        Type::Array { len: len @ 1.., .. } => Some(len),
        _ => None,
    };
    let longest = interface.parameters.iter().filter_map(fixed_len).max().unwrap_or(DEFAULT_LEN);
    let covering =
        if size[1] > 1 { 1 } else { longest.div_ceil(size.iter().product::<u32>().max(1)) };
    let workgroups = interface.workgroups.unwrap_or([covering, 1, 1]);

    let stated = |axes: [u32; 3], is_wanted: bool| {
        if is_wanted { axes.map(Size::from).into() } else { vec![] }
    };
    experiment.workgroup_size = stated(size, language.has_workgroup_size());
    experiment.workgroups = stated(workgroups, language.has_grid());
}

fn fit_arguments(
    experiment: &mut Experiment,
    interface: &Interface,
    old_parameters: &[Parameter],
) -> Result<(), Failure> {
    const SHARED_BYTES_PER_LANE: u32 = 8;
    let dispatch = experiment.dispatches()?.remove(0);
    let size =
        dispatch.setup.workgroup_size.or(interface.workgroup_size).unwrap_or([DEFAULT_LEN, 1, 1]);
    if interface.needs_shared_bytes && experiment.shared_bytes.is_none() {
        let guess = size.iter().product::<u32>() * SHARED_BYTES_PER_LANE;
        experiment.shared_bytes = Some(interface.shared_bytes.unwrap_or(guess).into());
    }
    let maker = Maker {
        extent: [0, 1, 2].map(|axis| size[axis].saturating_mul(dispatch.workgroups[axis])),
        has_input: interface.parameters.iter().any(|parameter| parameter.role == Role::Input),
    };
    for (seed, parameter) in (0..).zip(&interface.parameters) {
        let name = &parameter.name;
        let made_up = maker.argument(parameter, seed);
        let old_type = old_parameters.iter().find(|old| old.name == *name).map(|old| &old.ty);
        let refit = |old| refitted(old, old_type, &made_up, parameter, &experiment.sizes);
        let kept = experiment.args.get(name).and_then(refit);
        experiment.args.insert(name.clone(), kept.unwrap_or(made_up));
    }
    Ok(())
}
