//! What is known of variables while they are lowered.
//!
//! **Epochs.** A pointer must be traced to its memory, and a launch needs its size, so the
//! constants in some variables are followed. An epoch is a stretch of code that runs straight
//! through: each branch and each loop begins a new one. A variable's contents stay known as long as
//! every store to it is in the epoch of its declaration.
//!
//! **Masks.** In ISPC a uniform variable is one for the whole gang. Each lane can keep its own copy
//! as long as all lanes assign it together, which is so if no more varying branches and loops
//! (masks) enclose the assignment than enclosed the declaration.
//!
//! **Marks.** The walk assumes the best of what it has not yet seen: at the top of a loop it reads
//! a constant that the bottom may change. When an assumption fails it leaves a [`Mark`] on the
//! declaration, and the whole body is lowered again with that known. Marks only accumulate, so this
//! ends, usually at the second walk.

use crate::ast::Name;
use base::source::Span;
use ir::{Builder, MemoryId, Reg, Scalar};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    /// The variable changes where its value cannot be followed.
    Changes(Declared),
    /// The uniform variable is assigned while some lanes are off, so all must share one copy.
    Shared(Declared),
    /// Lanes leave the loop at this span at different times.
    Masked(Span),
}

/// A declaration, as it is known from one walk to the next.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Declared {
    pub name: Name,
    pub span: Span,
}

pub type Marks = FxHashSet<Mark>;

/// A variable in a lane's own memory.
pub struct Private {
    declared: Declared,
    epoch: u32,
    /// For a uniform variable in ISPC: the masks round its declaration.
    uniform_under: Option<u32>,
    /// The constants that it holds, by offset. `None` if it is not followed.
    constants: Option<FxHashMap<u32, (Scalar, u64)>>,
}

#[derive(Default)]
pub struct Knowledge {
    pub epoch: u32,
    epoch_count: u32,
    pub masks: u32,
    /// The memories of the counters of the `for` being advanced.
    pub counters: Range<u32>,
    pub marks: Marks,
    pub privates: FxHashMap<MemoryId, Private>,
}

impl Knowledge {
    /// Returns the epoch that has ended.
    pub fn begin_epoch(&mut self) -> u32 {
        self.epoch_count += 1;
        std::mem::replace(&mut self.epoch, self.epoch_count)
    }

    pub fn declare(
        &mut self,
        memory: MemoryId,
        declared: Declared,
        follows: bool,
        is_uniform: bool,
    ) {
        let follows = follows && !self.marks.contains(&Mark::Changes(declared.clone()));
        let private = Private {
            declared,
            epoch: self.epoch,
            uniform_under: is_uniform.then_some(self.masks),
            constants: follows.then(FxHashMap::default),
        };
        self.privates.insert(memory, private);
    }

    pub fn is_private(&self, memory: MemoryId) -> bool {
        self.privates.contains_key(&memory)
    }

    pub fn constant_at(&self, memory: MemoryId, offset: u32, scalar: Scalar) -> Option<u64> {
        let &(own, bits) = self.privates.get(&memory)?.constants.as_ref()?.get(&offset)?;
        (own == scalar).then_some(bits)
    }

    /// Takes note of a store. Returns whether the variable's contents are still known.
    pub fn stored(
        &mut self,
        builder: &Builder,
        place: &ir::Place,
        registers: &[Reg],
        is_scattered: bool,
    ) -> bool {
        let memory = place.address.memory;
        let Some(private) = self.privates.get_mut(&memory) else { return false };
        // Lanes that have left a loop never see its counter again.
        let is_partial = |masks| masks != self.masks && !self.counters.contains(&memory.0);
        if private.uniform_under.is_some_and(|masks| is_scattered || is_partial(masks)) {
            self.marks.insert(Mark::Shared(private.declared.clone()));
        }
        let start = builder.known(place.address.offset).filter(|_| private.epoch == self.epoch);
        let (Some(constants), Some(start)) = (&mut private.constants, start) else {
            self.lose(memory);
            return false;
        };
        for ((offset, scalar), &reg) in place.ty.scalars().into_iter().zip(registers) {
            let offset = (start as u32).wrapping_add(offset);
            // A scalar that starts up to seven bytes earlier may reach into this one.
            for other in offset.saturating_sub(7)..offset.saturating_add(scalar.size()) {
                let overlaps = |(own, _): &(Scalar, u64)| other.saturating_add(own.size()) > offset;
                if constants.get(&other).is_some_and(overlaps) {
                    constants.remove(&other);
                }
            }
            if let Some(bits) = builder.known(reg) {
                constants.insert(offset, (scalar, bits));
            }
        }
        true
    }

    /// The variable has changed in a way that cannot be followed.
    pub fn lose(&mut self, memory: MemoryId) {
        if let Some(private) = self.privates.get_mut(&memory)
            && private.constants.take().is_some()
        {
            self.marks.insert(Mark::Changes(private.declared.clone()));
        }
    }

    /// The variable's address has gone where it cannot be followed, so anything may write to it.
    pub fn escaped(&mut self, memory: MemoryId) {
        self.lose(memory);
        if let Some(private) = self.privates.get(&memory)
            && private.uniform_under.is_some()
        {
            self.marks.insert(Mark::Shared(private.declared.clone()));
        }
    }
}
