//! Cuts an experiment whose buffers are too large for an adapter into equal launches on slices of them.
//!
//! Nothing here knows whether the kernel allows that. The caller finds out by comparing the result with the whole's.

use super::{compile, stream};
use experiment::Experiment;
use ir::{MemoryId, Program, Space};
use std::rc::Rc;
use step::Buffers;

pub struct Pieces<'a> {
    whole: (&'a Experiment, &'a Program),
    /// What each piece runs.
    pub experiment: Experiment,
    pub program: Rc<Program>,
    pub count: u32,
}

impl<'a> Pieces<'a> {
    /// The fewest that fit `limit` bytes. `divided` gives the experiment at a fraction of its size.
    pub fn new(
        whole: (&'a Experiment, &'a Program),
        limit: u64,
        divided: impl Fn(u32) -> Option<Experiment>,
    ) -> Option<Pieces<'a>> {
        const MOST: u32 = 32;
        (2..=MOST).find_map(|count| {
            let experiment = divided(count)?;
            let program = compile(&experiment).ok()?;
            let sizes = |program: &Program| -> Vec<_> {
                program
                    .memories_in(Space::Buffer)
                    .map(|(id, memory)| (id, u64::from(memory.size)))
                    .collect()
            };
            let (parts, wholes) = (sizes(&program), sizes(whole.1));
            let fits = |(&(id, part), all): (&(MemoryId, u64), &(MemoryId, u64))| {
                part <= limit && [(id, part), (id, part * u64::from(count))].contains(all)
            };
            (parts.len() == wholes.len() && parts.iter().zip(&wholes).all(fits)).then_some(Pieces {
                whole,
                experiment,
                program,
                count,
            })
        })
    }

    fn is_sliced(&self, id: MemoryId) -> bool {
        self.program.memory(id).size < self.whole.1.memory(id).size
    }

    /// Hands `take` what a buffer starts with in piece `index`. One that is not sliced, such as a total, goes on from
    /// the outputs `so_far`.
    pub fn stream(
        &self,
        index: u32,
        so_far: &Buffers,
        id: MemoryId,
        take: &mut dyn FnMut(&[u8]),
    ) -> Result<(), String> {
        let memory = self.program.memory(id);
        if self.is_sliced(id) {
            let (start, mut seen) = ((index * memory.size) as usize, 0);
            stream(self.whole.0, self.whole.1.memory(id), &mut |bytes| {
                let [from, to] = [start, start + memory.size as usize]
                    .map(|at| at.saturating_sub(seen).min(bytes.len()));
                seen += bytes.len();
                if from < to {
                    take(&bytes[from..to]);
                }
            })
        } else if memory.writable && index > 0 {
            take(&so_far[id.index()]);
            Ok(())
        } else {
            stream(&self.experiment, memory, take)
        }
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
