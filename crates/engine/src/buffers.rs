//! An experiment's buffers: what they start with, and what a run leaves in them.

use base::limits;
use experiment::{Argument, Experiment};
use front::LinkError;
use indexmap::IndexMap;
use ir::{Contents, Memory, MemoryId, Program, Space};
use std::rc::Rc;
use step::Buffers;

/// Hands `take` the bytes that a buffer starts with, a piece at a time.
pub(crate) fn stream(
    experiment: &Experiment,
    memory: &Memory,
    take: &mut dyn FnMut(&[u8]),
) -> Result<(), LinkError> {
    match &memory.contents {
        Contents::Argument(position) => {
            let streamed = experiment.args[*position].stream(&experiment.sizes, take);
            streamed.map_err(|cause| LinkError::argument(&memory.name, cause))?;
        }
        Contents::Bytes(bytes) => take(bytes),
        Contents::Zeros | Contents::Unwritten | Contents::Launch => {
            take(&vec![0; memory.size as usize])
        }
    }
    Ok(())
}

/// The buffers as the stepper takes them.
pub fn inputs(experiment: &Experiment, program: &Program) -> Result<Buffers, LinkError> {
    let sizes = program.memories_in(Space::Buffer).map(|(_, memory)| u64::from(memory.size));
    if sizes.sum::<u64>() > limits::STEPPER_BUFFER_BYTES {
        return Err(LinkError::TooLargeToStep);
    }
    let mut buffers = vec![Rc::default(); program.memories.len()];
    for (id, memory) in program.memories_in(Space::Buffer) {
        let mut bytes = Vec::with_capacity(memory.size as usize);
        stream(experiment, memory, &mut |piece| bytes.extend_from_slice(piece))?;
        buffers[id.index()] = Rc::new(bytes);
    }
    Ok(buffers)
}

/// A writable argument.
#[derive(Clone, Copy)]
pub struct ResultBuffer<'a> {
    pub id: MemoryId,
    pub memory: &'a Memory,
    /// In the experiment's `args`, or among the buffers of a program's launch.
    pub position: usize,
}

pub fn results(program: &Program) -> impl Iterator<Item = ResultBuffer<'_>> {
    program.memories_in(Space::Buffer).filter_map(|(id, memory)| match memory.contents {
        Contents::Argument(position) if memory.writable => {
            Some(ResultBuffer { id, memory, position })
        }
        _ => None,
    })
}

/// The writable arguments after a run, in the shape in which they were given.
pub fn outputs(
    experiment: &Experiment,
    program: &Program,
    buffers: &Buffers,
    most_listed: usize,
) -> Result<IndexMap<String, Argument>, experiment::Error> {
    let mut results: Vec<_> = results(program).collect();
    results.sort_by_key(|result| result.position);
    let mut outputs = IndexMap::new();
    for ResultBuffer { id, memory, position } in results {
        let shape = experiment.args[position].shape(&experiment.sizes)?;
        let values = Argument::from_bytes(&shape, &buffers[id.index()], most_listed);
        outputs.insert(memory.name.clone(), values);
    }
    Ok(outputs)
}
