//! Gives a kernel the inputs and launch that it lacks, and leaves alone those that still fit.

use super::{check_once, compile};
use crate::Unit;
use experiment::{Argument, Experiment, Part, Setup, Size, Values};
use front::{Failure, Interface, Parameter, Role};
use ir::{Scalar, Space, Type};
use serde_json::json;

const DEFAULT_SIZE: [u32; 3] = [32, 1, 1];
const DEFAULT_SQUARE: [u32; 3] = [8, 8, 1];
const DEFAULT_LEN: u32 = 16;

/// `before` is the interface that the experiment was last fitted to. Arguments that the kernel no longer names stay,
/// so that an edit and its undoing lose nothing.
pub fn fit(experiment: &mut Experiment, before: Option<&Interface>) -> Result<Interface, Failure> {
    let bare = (experiment.args.is_empty() && experiment.workgroup_size.is_empty())
        .then(|| experiment.clone());
    let interface = fit_with_size(experiment, before, DEFAULT_SIZE)?;
    if let Some(bare) =
        bare.filter(|it| it.language.has_workgroup_size() && interface.workgroup_size.is_none())
    {
        let fitted = |size| {
            let mut candidate = bare.clone();
            fit_with_size(&mut candidate, before, size).ok().map(|_| candidate)
        };
        let likely: Vec<Experiment> =
            likely_sizes(experiment).into_iter().filter_map(fitted).collect();
        if let Some(best) = likely.iter().find(|it| runs_cleanly(it)).or(likely.first()) {
            *experiment = best.clone();
        }
    }
    Ok(interface)
}

/// For a kernel that does not state its workgroup's size, likeliest first. Its shared tile usually gives that away.
fn likely_sizes(experiment: &Experiment) -> Vec<[u32; 3]> {
    let tile = compile(experiment).ok().and_then(|program| {
        let declared =
            program.memories_in(Space::Workgroup).filter_map(|(_, memory)| memory.ty.elements());
        declared.map(|(_, len, _)| len).filter(|&len| len > 1).max()
    });
    let has_rows = ["threadIdx.y", "_id(1)"].iter().any(|name| experiment.text().contains(name));
    match (has_rows, tile) {
        (true, Some(side @ ..=32)) => vec![[side, side, 1], DEFAULT_SQUARE],
        (true, Some(len)) => vec![[len.isqrt().min(32), len.isqrt().min(32), 1], DEFAULT_SQUARE],
        (true, None) => vec![DEFAULT_SQUARE],
        (false, Some(len @ 33..=1024)) => vec![[len, 1, 1], [len / 2, 1, 1], DEFAULT_SIZE],
        (false, Some(len @ ..=32)) => vec![DEFAULT_SIZE, [len, 1, 1]],
        (false, _) => vec![],
    }
}

fn runs_cleanly(experiment: &Experiment) -> bool {
    const PATIENCE: u64 = 10_000;
    let trial = Experiment { step_limit: Some(PATIENCE), ..experiment.clone() };
    compile(&trial).is_ok_and(|program| {
        check_once(&trial, &program).is_ok_and(|it| it.first_error().is_none())
    })
}

/// `guess` is the workgroup's size, where a new launch is needed and the kernel states none.
fn fit_with_size(
    experiment: &mut Experiment,
    before: Option<&Interface>,
    guess: [u32; 3],
) -> Result<Interface, Failure> {
    let source = experiment.sources();
    let unit = Unit::parse(experiment, &source).map_err(|failure| failure.located(&source))?;
    let mut setup = experiment.first_setup()?;
    let entries = unit.entries();
    let stem = |entry: &str| entry.split('<').next().map(str::to_owned);
    if experiment.launches.is_empty()
        && !entries.iter().any(|entry| stem(entry) == setup.entry.as_deref().and_then(stem))
    {
        // Helpers tend to come before the kernel that a file is about.
        experiment.entry =
            entries.last().filter(|_| entries.len() > 1 || entries[0].contains('<')).cloned();
        setup = Setup { entry: experiment.entry.clone(), ..setup };
    }
    let interface = unit.interface(&setup).map_err(|failure| failure.located(&source))?;
    if !experiment.launches.is_empty() {
        return Ok(interface);
    }
    if experiment.language == experiment::Language::Wgsl {
        experiment.overrides.retain(|name, _| {
            interface.overrides.iter().any(|(own, _)| own == name) || name.parse::<u16>().is_ok()
        });
    }
    for (name, _) in interface.overrides.iter().filter(|(_, has_default)| !has_default) {
        experiment.overrides.entry(name.clone()).or_insert(1.into());
    }
    carry_over_rename(experiment, &interface, before);
    let is_new = before.is_none_or(|before| {
        !before
            .parameters
            .iter()
            .any(|old| interface.parameters.iter().any(|new| old.name == new.name))
    });
    let is_new = is_new
        && interface
            .parameters
            .iter()
            .all(|parameter| !experiment.args.contains_key(&parameter.name));
    if is_new || (experiment.workgroup_size.is_empty() && experiment.language.has_workgroup_size())
    {
        choose_launch(experiment, &interface, guess);
    }
    let dispatch = experiment.dispatches()?.remove(0);
    let size =
        dispatch.setup.workgroup_size.or(interface.workgroup_size).unwrap_or([DEFAULT_LEN, 1, 1]);
    let extent = [0, 1, 2].map(|axis| size[axis].saturating_mul(dispatch.workgroups[axis]));
    if interface.needs_shared_bytes && experiment.shared_bytes.is_none() {
        experiment.shared_bytes =
            Some(interface.shared_bytes.unwrap_or(size.iter().product::<u32>() * 8).into());
    }
    let has_input = interface.parameters.iter().any(|parameter| parameter.role == Role::Input);
    for (index, parameter) in (0..).zip(&interface.parameters) {
        let made = made_up(parameter, extent, index, has_input);
        let old_type = before
            .and_then(|before| before.parameters.iter().find(|old| old.name == parameter.name))
            .map(|old| &old.ty);
        let kept = experiment
            .args
            .get(&parameter.name)
            .and_then(|old| refitted(old, &made, parameter, old_type, experiment));
        experiment.args.insert(parameter.name.clone(), kept.unwrap_or(made));
    }
    Ok(interface)
}

/// When exactly one name has changed, its values follow it.
fn carry_over_rename(experiment: &mut Experiment, now: &Interface, before: Option<&Interface>) {
    let Some(before) = before.filter(|before| before.parameters.len() == now.parameters.len())
    else {
        return;
    };
    let changed: Vec<_> = before
        .parameters
        .iter()
        .zip(&now.parameters)
        .filter(|(old, new)| old.name != new.name)
        .collect();
    if let [(old, new)] = changed[..]
        && old.ty == new.ty
        && let Some(argument) = experiment.args.shift_remove(&old.name)
    {
        experiment.args.insert(new.name.clone(), argument);
    }
}

fn choose_launch(experiment: &mut Experiment, interface: &Interface, guess: [u32; 3]) {
    let size = interface.workgroup_size.unwrap_or(guess);
    experiment.workgroup_size =
        if experiment.language.has_workgroup_size() { size.map(Size::from).into() } else { vec![] };
    let lanes: u32 = size.iter().product();
    let fixed = interface.parameters.iter().filter_map(|it| {
        if let Type::Array { len: len @ 1.., .. } = it.ty { Some(len) } else { None }
    });
    let covering = fixed.max().unwrap_or(DEFAULT_LEN).div_ceil(lanes.max(1));
    let workgroups = interface.workgroups.unwrap_or([if size[1] > 1 { 1 } else { covering }, 1, 1]);
    experiment.workgroups =
        if experiment.language.has_grid() { workgroups.map(Size::from).into() } else { vec![] };
}

/// The old values, if they can stand for `parameter`, converted or extended as needed.
fn refitted(
    old: &Argument,
    made: &Argument,
    parameter: &Parameter,
    old_type: Option<&Type>,
    experiment: &Experiment,
) -> Option<Argument> {
    let mut argument = old.clone();
    if let (Some(old_type), [part], [wanted]) = (old_type, &mut argument.parts[..], &made.parts[..])
        && old_type.scalar() != parameter.ty.scalar()
    {
        part.scalar = wanted.scalar;
    }
    let missing = parameter.ty.size().saturating_sub(argument.size(&experiment.sizes).ok()?);
    if let (1.., [Part { scalar, values: Values::List(list) }]) = (missing, &mut argument.parts[..])
    {
        let len = list.len() as u64;
        list.extend(
            (len..len + missing.div_ceil(scalar.size().into()).min(4096))
                .map(|index| json!(index % 100 + 1)),
        );
    }
    let is_valid =
        old_type == Some(&parameter.ty) || argument.stream(&experiment.sizes, &mut |_| {}).is_ok();
    (is_valid && argument.size(&experiment.sizes).ok()? >= parameter.ty.size()).then_some(argument)
}

/// Distinct values for an input, zeros for an output, and for a whole number passed by value, the launch's extent.
fn made_up(parameter: &Parameter, extent: [u32; 3], seed: u32, has_input: bool) -> Argument {
    const MOST_LISTED: u64 = 4096;
    let (ty, lanes) =
        (&parameter.ty, extent.iter().fold(1u32, |lanes, &axis| lanes.saturating_mul(axis)));
    let size =
        ty.size() + ty.open_array().map_or(0, |(_, stride)| u64::from(stride) * u64::from(lanes));
    let size = match (parameter.suggested, parameter.role, ty) {
        (Some(value), Role::Value, &Type::Scalar(scalar)) if scalar != Scalar::Bool => {
            return Argument::list(scalar, [scalar.encode(value)]);
        }
        (Some(bytes), Role::Input | Role::Output, _) => bytes as u64,
        _ => size,
    };
    let first = Some(ty.scalar()).filter(|&scalar| scalar != Scalar::Bool).unwrap_or(Scalar::U8);
    let count = size / u64::from(first.size());
    let is_zero = parameter.role == Role::Local
        || (parameter.role == Role::Output && (has_input || ty.elements().is_none()));
    if is_zero || count > MOST_LISTED {
        return Argument::filled(first, Size(count.into()), (!is_zero).then(|| "iota".into()));
    }
    let (mut parts, mut offset) = (Vec::<Part>::new(), 0);
    // A stride that shares no factor with the count visits every value once.
    let stride = (count * 5 / 8 + u64::from(seed) * 2..)
        .find(|stride| (2..=count).all(|factor| count % factor != 0 || stride % factor != 0))
        .unwrap_or(1);
    for index in (0..).take_while(|_| size > 0) {
        let own = ty
            .leaf(offset as i64, 1)
            .scalar
            .map(|scalar| if scalar == Scalar::Bool { Scalar::U8 } else { scalar });
        let scalar = own.unwrap_or(
            if offset % u64::from(first.size()) == 0 && size - offset >= first.size().into() {
                first
            } else {
                Scalar::U8
            },
        );
        let value = match (own, parameter.role) {
            (None, _) => 0,
            (_, Role::Value) if scalar.is_float() => 2,
            (_, Role::Value) if count == 1 || ty.elements().is_none() => extent[0].into(),
            _ => (index * stride + u64::from(seed)) % count.max(1) + 1,
        };
        let value = json!(if scalar.is_float() {
            value
        } else {
            value % (scalar.range().1 as u64).saturating_add(1)
        });
        match parts.last_mut() {
            Some(Part { scalar: last, values: Values::List(list) }) if *last == scalar => {
                list.push(value)
            }
            _ => parts.push(Part { scalar, values: Values::List(vec![value]) }),
        }
        offset += u64::from(scalar.size());
        if offset >= size {
            break;
        }
    }
    Argument { parts }
}
