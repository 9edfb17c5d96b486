//! One linear memory, the allocations in it, and the modules that run on it.

use crate::free_list::FreeList;
use crate::platform::{Memory, Module};
use crate::{Code, Error, PAGE_BYTES};

/// That of a cache line, so that threads do not share one between allocations.
const ALIGNMENT: u32 = 64;
/// A browser takes its time to grow a memory, however little is added.
const LEAST_GROWTH: u32 = 16 << 20;

pub struct Arena {
    memory: Memory,
    free: FreeList,
    most_bytes: u32,
    /// From here on, the memory has never been written.
    untouched_from: u32,
}

impl Arena {
    /// The addresses below this are never allocated, so a module may use them by a constant.
    pub const FIXED_BYTES: u32 = 1 << 16;
    /// All that an arena can hold. It keeps every address and offset within an `i32`.
    pub const MOST_BYTES: u32 = (1 << 31) - PAGE_BYTES;

    /// It can come to hold allocations of `room` bytes, and run a module on so many `threads`.
    pub fn new(room: u64, threads: u32) -> Result<Arena, Error> {
        let most_bytes =
            (room + u64::from(Arena::FIXED_BYTES)).min(Arena::MOST_BYTES.into()) as u32;
        let most_pages = most_bytes.div_ceil(PAGE_BYTES);
        let memory = Memory::new(most_pages, threads)?;
        Ok(Arena {
            // It may have served an earlier run.
            untouched_from: memory.pages() * PAGE_BYTES,
            memory,
            free: FreeList::starting_at(Arena::FIXED_BYTES),
            most_bytes: most_pages * PAGE_BYTES,
        })
    }

    /// The room that an allocation of `size` bytes takes.
    pub fn room_for(size: u32) -> u64 {
        u64::from(size.max(1)).next_multiple_of(ALIGNMENT.into())
    }

    /// The address of `size` bytes, all zero.
    pub fn allocate(&mut self, size: u32) -> Result<u32, Error> {
        let len = u32::try_from(Arena::room_for(size)).map_err(|_| Error::OutOfMemory)?;
        let start = self.free.take(len, self.most_bytes).ok_or(Error::OutOfMemory)?;
        let end = start + len;
        if let Err(error) = self.reach(end) {
            self.free.give_back(start, len);
            return Err(error);
        }
        if start < self.untouched_from {
            self.fill(start, end.min(self.untouched_from) - start, 0);
        }
        self.untouched_from = self.untouched_from.max(end);
        Ok(start)
    }

    fn reach(&mut self, end: u32) -> Result<(), Error> {
        let pages = self.memory.pages();
        if end <= pages * PAGE_BYTES {
            return Ok(());
        }
        let wanted = end.saturating_add(LEAST_GROWTH).min(self.most_bytes).div_ceil(PAGE_BYTES);
        self.memory.grow(wanted - pages)
    }

    pub fn release(&mut self, address: u32, size: u32) {
        self.free.give_back(address, Arena::room_for(size) as u32);
    }

    pub fn read(&self, address: u32, len: u32) -> Vec<u8> {
        self.memory.read(address, len)
    }

    pub fn read_words<const COUNT: usize>(&self, address: u32) -> [u32; COUNT] {
        let bytes = self.read(address, 4 * COUNT as u32);
        let (words, _) = bytes.as_chunks();
        std::array::from_fn(|index| u32::from_le_bytes(words[index]))
    }

    pub fn write(&mut self, address: u32, bytes: &[u8]) {
        self.memory.write(address, bytes);
    }

    pub fn write_words(&mut self, address: u32, words: &[u32]) {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        self.write(address, &bytes);
    }

    /// The two stretches may overlap.
    pub fn copy(&mut self, to: u32, from: u32, len: u32) {
        self.memory.copy(to, from, len);
    }

    pub fn fill(&mut self, address: u32, len: u32, byte: u8) {
        self.memory.fill(address, len, byte);
    }

    pub async fn load(&self, code: &Code) -> Result<Module, Error> {
        self.memory.load(code.bytes(self.memory.is_shared())).await
    }

    /// Calls an entry of `module` with each of `arguments` at once, on a thread for each. Gives the
    /// greatest of their results.
    pub async fn call(
        &mut self,
        module: &mut Module,
        entry: &str,
        arguments: &[u32],
    ) -> Result<u32, Error> {
        self.memory.call(module, entry, arguments).await
    }
}
