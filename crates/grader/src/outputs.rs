//! Runs an answer once, and compares its outputs with the right ones.

use crate::fault::{Fault, LastWrite, WrongValue};
use engine::{Difference, ResultBuffer, Session, Verdict};
use experiment::Experiment;
use indexmap::IndexMap;

/// The bytes that each output should end with, by its name.
pub(crate) type RightOutputs = IndexMap<String, Vec<u8>>;

/// The outputs named in `unordered` may have their values in any order.
pub(crate) fn check(
    run: &Experiment,
    right_outputs: &RightOutputs,
    unordered: &[String],
) -> Result<(), Fault> {
    let program = engine::compile(run)?;
    let checked = engine::check_once(run, &program).map_err(Fault::does_not_fit)?;
    if let Some(finding) = checked.first_error() {
        let finding = Box::new(finding.clone());
        return Err(Fault::Found { run: Box::new(run.clone()), finding });
    }

    let mut found = checked.outputs.unwrap_or_default();
    // A buffer on which the exercise has no opinion is right as it is.
    let mut right = found.clone();
    for (name, bytes) in right_outputs {
        let output = engine::results(&program).find(|result| result.memory.name == *name);
        let Some(ResultBuffer { id, memory, .. }) = output else {
            return Err(Fault::NeverWritten { output: name.clone() });
        };
        let index = id.index();
        if unordered.contains(name) {
            let value_size = memory.ty.scalar().size() as usize;
            found[index] = sorted(&found[index], value_size).into();
            right[index] = sorted(bytes, value_size).into();
        } else {
            right[index] = bytes.clone().into();
        }
    }

    let Verdict::Differs(difference) = engine::compare(run, &program, &found, &right) else {
        return Ok(());
    };
    let Difference { element, values: [found, right] } = difference;
    let is_sorted = unordered.iter().any(|name| element.starts_with(name));
    let last_write = last_write(run, &element)?;
    let wrong = WrongValue { run: run.clone(), element, found, right, is_sorted, last_write };
    Err(Fault::WrongValue(Box::new(wrong)))
}

/// Sorts values of `value_size` bytes as unsigned little-endian numbers.
fn sorted(bytes: &[u8], value_size: usize) -> Vec<u8> {
    let mut values: Vec<&[u8]> = bytes.chunks(value_size).collect();
    values.sort_by(|left, right| left.iter().rev().cmp(right.iter().rev()));
    values.concat()
}

/// Runs the kernel again with a trace, which a run that turns out right does not need.
fn last_write(run: &Experiment, element: &str) -> Result<Option<LastWrite>, Fault> {
    let session = Session::open(run, false)?;
    for write in session.trace.writes.iter().rev() {
        let memory = session.program.memory(write.memory);
        let mut offsets = write.offset..write.offset + u32::from(write.bytes);
        if offsets.any(|offset| memory.element(offset, 1) == element) {
            return Ok(Some(LastWrite { step: write.step, lane: write.lane.into() }));
        }
    }
    Ok(None)
}
