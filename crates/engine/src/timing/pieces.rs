//! Cuts an experiment whose buffers are too large for an adapter into equal launches on slices of
//! them.
//!
//! Nothing here knows whether the kernel allows that. The caller finds out by comparing the result
//! with the whole's.

use crate::buffers::stream;
use crate::compile;
use experiment::Experiment;
use front::LinkError;
use ir::{MemoryId, Program, Space};
use std::rc::Rc;
use step::Buffers;

const MOST_PIECES: u32 = 32;

pub(super) struct Pieces<'a> {
    whole_experiment: &'a Experiment,
    whole_program: &'a Program,
    /// What each piece runs.
    pub experiment: Experiment,
    pub program: Rc<Program>,
    pub count: u32,
}

fn buffer_sizes(program: &Program) -> Vec<(MemoryId, u64)> {
    program.memories_in(Space::Buffer).map(|(id, memory)| (id, memory.size.into())).collect()
}

impl<'a> Pieces<'a> {
    /// The fewest whose buffers have at most `limit` bytes, if the whole's have more. `divided`
    /// gives the experiment at a fraction of its size.
    pub fn if_needed(
        whole_experiment: &'a Experiment,
        whole_program: &'a Program,
        limit: u64,
        divided: impl Fn(u32) -> Option<Experiment>,
    ) -> Option<Pieces<'a>> {
        let wholes = buffer_sizes(whole_program);
        if wholes.iter().all(|&(_, size)| size <= limit) {
            return None;
        }
        (2..=MOST_PIECES).find_map(|count| {
            let experiment = divided(count)?;
            let program = compile(&experiment).ok()?;
            let parts = buffer_sizes(&program);
            // Each buffer is either kept whole or sliced evenly.
            let fits = |(&(id, part), whole): (&(MemoryId, u64), &(MemoryId, u64))| {
                part <= limit && [(id, part), (id, part * u64::from(count))].contains(whole)
            };
            let all_fit = parts.len() == wholes.len() && parts.iter().zip(&wholes).all(fits);
            all_fit.then_some(Pieces {
                whole_experiment,
                whole_program,
                experiment,
                program,
                count,
            })
        })
    }

    fn is_sliced(&self, id: MemoryId) -> bool {
        self.program.memory(id).size < self.whole_program.memory(id).size
    }

    /// Hands `take` what a buffer starts with in piece `index`. One that is not sliced, such as a
    /// total, goes on from the outputs `so_far`.
    pub fn stream(
        &self,
        index: u32,
        so_far: &Buffers,
        id: MemoryId,
        take: &mut dyn FnMut(&[u8]),
    ) -> Result<(), LinkError> {
        let memory = self.program.memory(id);
        if !self.is_sliced(id) {
            if memory.writable && index > 0 {
                take(&so_far[id.index()]);
                return Ok(());
            }
            return stream(&self.experiment, memory, take);
        }
        let start = (index * memory.size) as usize;
        let end = start + memory.size as usize;
        let mut seen = 0;
        stream(self.whole_experiment, self.whole_program.memory(id), &mut |bytes| {
            let [from, to] = [start, end].map(|at| at.saturating_sub(seen).min(bytes.len()));
            seen += bytes.len();
            if from < to {
                take(&bytes[from..to]);
            }
        })
    }

    pub fn join(&self, so_far: &mut Buffers, outputs: Buffers) {
        so_far.resize(outputs.len(), Rc::default());
        for (id, _) in self.program.memories_in(Space::Buffer) {
            let joined = Rc::make_mut(&mut so_far[id.index()]);
            if !self.is_sliced(id) {
                joined.clear();
            }
            joined.extend_from_slice(&outputs[id.index()]);
        }
    }
}
