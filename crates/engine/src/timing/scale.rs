//! Makes an experiment larger or smaller, in the way that its author would.

use super::TimingError;
use crate::{check_once, compile, fit_kernel};
use experiment::{Experiment, Fill, Parameter, Part, Role, Size, Values};
use ir::{Builtin, Inst, any_inst};
use serde_json::Value;

fn count(experiment: &Experiment, part: &Part) -> u32 {
    part.count(&experiment.sizes).unwrap_or(u32::MAX)
}

/// The values in its largest buffer.
pub(super) fn largest(experiment: &Experiment) -> u32 {
    let parts = experiment.args.values().flat_map(|argument| &argument.parts);
    parts.map(|part| count(experiment, part)).max().unwrap_or(0)
}

/// Gives `part` `len` values that stay within the range of those that it has.
fn refill(part: &mut Part, len: Size) {
    let values = match &mut part.values {
        Values::Fill(fill) => return fill.len = len,
        Values::List(values) => values,
    };
    // A value that is written as text is taken for a byte.
    let magnitude = |value: &Value| value.as_f64().unwrap_or(u8::MAX.into());
    let greatest = values.iter().map(magnitude).fold(0.0, f64::max) as u32;
    let mut fill = Fill { len, fill: None, modulus: None, scale: None };
    if greatest > 0 {
        fill.fill = Some("hash".into());
        fill.modulus = Some(greatest.saturating_add(1).into());
    }
    part.values = Values::Fill(fill.into());
}

/// The experiment with about this many values in its largest buffer.
pub(super) fn scaled(experiment: &Experiment, elements: u32) -> Result<Experiment, TimingError> {
    if experiment.main.is_some() {
        return Err(TimingError::Program);
    }
    match experiment.sizes.get_key_value("n").or(experiment.sizes.first()) {
        Some((name, &size)) => by_named_size(experiment, name, size, elements),
        None => by_grid(experiment, elements),
    }
}

/// Searches for the least multiple of the size that gives enough.
fn by_named_size(
    experiment: &Experiment,
    name: &str,
    size: i64,
    elements: u32,
) -> Result<Experiment, TimingError> {
    let mut scaled = experiment.clone();
    for part in scaled.args.values_mut().flat_map(|argument| &mut argument.parts) {
        if size > 1 && matches!(&part.values, Values::List(list) if list.len() as i64 == size) {
            refill(part, Size::from_text(name));
        }
    }
    let unit = size.max(1);
    let mut low = 1;
    let mut high = i64::from(elements);
    while low < high {
        let middle = (low + high) / 2;
        scaled.sizes[name] = middle * unit;
        if largest(&scaled) < elements {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    scaled.sizes[name] = low * unit;

    let before = largest(experiment).max(1);
    if largest(&scaled) <= before && before < elements {
        return Err(TimingError::SizeUnused(name.to_owned()));
    }
    Ok(scaled)
}

/// Grows its grid and its buffers of open length in proportion.
fn by_grid(experiment: &Experiment, elements: u32) -> Result<Experiment, TimingError> {
    let mut scaled = experiment.clone();
    let interface = fit_kernel(&mut scaled)?;
    let reads_its_place =
        |inst: &Inst| matches!(inst, Inst::Builtin { builtin: Builtin::WorkgroupId(0), .. });
    let program = compile(experiment)?;
    let uses_grid = program.kernels.iter().any(|kernel| any_inst(&kernel.body, reads_its_place));
    let workgroups = match experiment
        .dispatches()
        .map_err(crate::Error::from)?
        .pop()
        .map(|own| own.workgroups)
    {
        Some([x, 1, 1])
            if experiment.launches.is_empty() && (uses_grid || !experiment.language.has_grid()) =>
        {
            x
        }
        _ => return Err(TimingError::UnknownGrowth),
    };

    let before = largest(experiment).max(1);
    let factor = elements.div_ceil(before);
    scaled.workgroups = vec![workgroups.saturating_mul(factor).into()];
    for parameter in interface.parameters.iter().filter(|own| own.role != Role::Local) {
        for part in &mut scaled.args[&parameter.name].parts {
            grow_part(part, parameter, count(experiment, part), before, factor);
        }
    }
    Ok(scaled)
}

/// `before` is the length of the largest buffer, which a value that equals it is taken to give.
fn grow_part(part: &mut Part, parameter: &Parameter, len: u32, before: u32, factor: u32) {
    if parameter.ty.open_array().is_some() {
        refill(part, len.saturating_mul(factor).into());
    } else if let (Values::List(values), Role::Value) = (&mut part.values, parameter.role) {
        for value in values.iter_mut().filter(|value| **value == before) {
            *value = (before * factor).into();
        }
    }
}

/// A kernel that leaves most of its buffers alone would seem to move them at an absurd speed.
pub(super) fn check_traffic_grows(experiment: &Experiment) -> Result<(), TimingError> {
    const SMALL: u32 = 1000;
    let sectors_at = |elements: u32| {
        let experiment =
            scaled(experiment, elements).ok().filter(|own| largest(own) <= 64 * SMALL)?;
        let program = compile(&experiment).ok()?;
        let checked = check_once(&experiment, &program).ok()?;
        checked.outputs.map(|_| checked.costs.total(&program).global_sectors)
    };
    let small = largest(experiment).max(SMALL);
    match (sectors_at(small), sectors_at(small.saturating_mul(4))) {
        (Some(few), Some(more)) if 2 * more < 3 * few => Err(TimingError::TrafficConstant),
        _ => Ok(()),
    }
}
