//! Fits an exercise's experiment to an answer, which may have chosen its own names.

use crate::fault::Fault;
use engine::Unit;
use experiment::{Argument, Experiment, Interface, Launch, Role, Size};
use indexmap::IndexMap;

// An answer cannot say how much workgroup memory its launch should provide, so it gets enough for
// two values in each lane.
const LOCAL_VALUES_PER_LANE: u32 = 2;
const SHARED_BYTES_PER_LANE: u32 = 8;

/// Chooses the kernel to launch, and gives each of its parameters an argument.
pub(crate) fn fit_to_kernel(experiment: &mut Experiment) -> Result<(), Fault> {
    let source = experiment.sources();
    let unit = Unit::parse(experiment, &source).map_err(|failure| failure.located(&source))?;
    // An exercise that spells out its launches has fixed all the names.
    if !experiment.launches.is_empty() {
        return Ok(());
    }

    let entries = unit.entries();
    let has_named_entry = experiment.entry.as_ref().is_some_and(|entry| entries.contains(entry));
    if !has_named_entry {
        experiment.entry = entries.last().cloned();
    }

    let setup = experiment.first_setup().map_err(Fault::does_not_fit)?;
    let interface = unit.interface(&setup).map_err(|failure| failure.located(&source))?;
    let lanes = setup.workgroup_size.map_or(1, |size| size.iter().product());
    bind_parameters(experiment, &interface, lanes);
    if interface.needs_shared_bytes && experiment.shared_bytes.is_none() {
        experiment.shared_bytes = Some(Size::from(SHARED_BYTES_PER_LANE * lanes));
    }
    Ok(())
}

/// A parameter takes the argument of its name. Those with other names take the rest in order.
fn bind_parameters(experiment: &mut Experiment, interface: &Interface, lanes: u32) {
    let parameters = &interface.parameters;
    let arguments: Vec<String> = experiment.args.keys().cloned().collect();
    let mut spare_arguments =
        arguments.iter().filter(|name| parameters.iter().all(|parameter| parameter.name != **name));
    let mut bind = IndexMap::new();
    for parameter in parameters {
        if arguments.contains(&parameter.name) {
            continue;
        }
        if parameter.role == Role::Local {
            let len = Size::from(LOCAL_VALUES_PER_LANE * lanes);
            let scratch = Argument::filled(parameter.ty.scalar(), len, None);
            experiment.args.insert(parameter.name.clone(), scratch);
        } else if let Some(argument) = spare_arguments.next() {
            bind.insert(parameter.name.clone(), argument.clone());
        }
    }
    if !bind.is_empty() {
        experiment.launches.push(Launch { bind, ..Launch::default() });
    }
}
