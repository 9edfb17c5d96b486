//! What a process keeps in the arena, besides what it allocates.
//!
//! ```text
//! | control words | a request's arguments | table | stack |     and a block for each global
//! ```
//!
//! A [`Pointer`] is an offset and a *number*, which indexes the table. The [`Entry`] there says
//! where the memory starts and how much of it the host may touch, so every access is checked with
//! one comparison. The entry of a device allocation, or of one that has been freed, allows no
//! bytes.
//!
//! A variable on the stack is aligned to [`STACK_SLOT`], so its number follows from its address.

use ir::host::HostProgram;
use ir::{Contents, MemoryId, Space};
use rustc_hash::FxHashMap;
use std::ops::Range;
use wasm::Arena;

/// As Linux gives a process.
pub const STACK_BYTES: u32 = 8 << 20;
pub(crate) const STACK_SLOT: u32 = 64;

pub(crate) const NUMBERS: u32 = 1 << 21;
/// Those below are null and the standard streams, and lead to no memory.
const GLOBAL_NUMBERS: Range<u32> = 3..1 << 17;
pub(crate) const STACK_NUMBERS: Range<u32> =
    GLOBAL_NUMBERS.end..GLOBAL_NUMBERS.end + STACK_BYTES / STACK_SLOT;
/// These are for the driver to give out.
pub const HEAP_NUMBERS: Range<u32> = STACK_NUMBERS.end..NUMBERS;

/// The offsets of an entry's words.
pub(crate) const ENTRY_ADDRESS: u32 = 0;
pub(crate) const ENTRY_SIZE: u32 = 4;
pub(crate) const ENTRY_VARIABLE: u32 = 8;
pub(crate) const ENTRY_BYTES: u32 = 16;

/// The offsets of the control words. Each site is a position in the program's sites, from 1.
pub(crate) mod control {
    /// What stopped the process. For an access, the next three say where it went.
    pub const FAULT_SITE: u32 = 0;
    pub const FAULT_NUMBER: u32 = 4;
    pub const FAULT_OFFSET: u32 = 8;
    pub const FAULT_BYTES: u32 = 12;
    /// The last call that the learner wrote, to stand for the library's code, which has no lines.
    pub const CALL_SITE: u32 = 16;
    /// The first requirement that was not met.
    pub const UNMET_SITE: u32 = 20;
    /// The answer to a request, and from there on its arguments, all as 64 bits.
    pub const ANSWER: u32 = 24;
    pub const ARGUMENTS: u32 = 32;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pointer {
    pub number: u32,
    pub offset: u32,
}

impl Pointer {
    pub fn from_bits(bits: u64) -> Pointer {
        Pointer { number: (bits >> 32) as u32, offset: bits as u32 }
    }

    pub fn bits(self) -> u64 {
        u64::from(self.number) << 32 | u64::from(self.offset)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Entry {
    pub address: u32,
    /// How many bytes the host may touch.
    pub size: u32,
    /// The host program's memory that it is, or was until its function returned.
    pub variable: Option<MemoryId>,
}

#[derive(Clone, Copy)]
pub(crate) struct Global {
    pub number: u32,
    pub address: u32,
}

pub(crate) struct Image {
    pub control: u32,
    pub table: u32,
    pub stack: u32,
    pub globals: FxHashMap<MemoryId, Global>,
}

impl Image {
    /// `symbols` gives the number of each global that is in the driver's heap instead.
    pub fn lay_out(
        program: &HostProgram,
        most_arguments: u32,
        symbols: &[(MemoryId, u32)],
        arena: &mut Arena,
    ) -> Result<Image, wasm::Error> {
        let mut image = Image {
            control: arena.allocate(control::ARGUMENTS + 8 * most_arguments)?,
            table: arena.allocate(NUMBERS * ENTRY_BYTES)?,
            stack: arena.allocate(STACK_BYTES)?,
            globals: FxHashMap::default(),
        };
        for &(memory, number) in symbols {
            image.globals.insert(memory, Global { number, address: 0 });
        }
        let mut numbers = GLOBAL_NUMBERS;
        for (id, memory) in (0..).map(MemoryId).zip(&program.memories) {
            if memory.space != Space::Buffer || image.globals.contains_key(&id) {
                continue;
            }
            let number = numbers.next().ok_or(wasm::Error::OutOfMemory)?;
            let address = arena.allocate(memory.size)?;
            if let Contents::Bytes(bytes) = &memory.contents {
                arena.write(address, bytes);
            }
            image.set_entry(
                arena,
                number,
                Entry { address, size: memory.size, variable: Some(id) },
            );
            image.globals.insert(id, Global { number, address });
        }
        Ok(image)
    }

    fn entry_address(&self, number: u32) -> u32 {
        self.table + number % NUMBERS * ENTRY_BYTES
    }

    pub fn entry(&self, arena: &Arena, number: u32) -> Entry {
        let [address, size, variable] = arena.read_words(self.entry_address(number));
        Entry { address, size, variable: variable.checked_sub(1).map(MemoryId) }
    }

    pub fn set_entry(&self, arena: &mut Arena, number: u32, entry: Entry) {
        let variable = entry.variable.map_or(0, variable_word);
        arena.write_words(self.entry_address(number), &[entry.address, entry.size, variable]);
    }
}

/// How an entry names its variable. 0 is for none.
pub(crate) fn variable_word(memory: MemoryId) -> u32 {
    memory.0 + 1
}
