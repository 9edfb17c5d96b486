//! The memory of a run: allocations that follow the work from one back end to another.
//!
//! An allocation has up to three copies: in the wasm arena for host code and SIMD128, on the GPU,
//! and as plain bytes for the stepper. Asking for one brings it up to date. Asking to write it
//! makes the others stale, so nothing is copied while the work stays in one place.

use crate::Error;
use base::finding::Label;
use base::ranges::Ranges;
use gpu::Gpu;
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;
use wasm::Arena;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AllocationId(pub u32);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Intent {
    Read,
    Write,
}

/// Who may come to use an allocation.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Users {
    HostOnly,
    /// It gets the guards that SIMD128 needs.
    Kernels,
}

impl Users {
    fn guard(self) -> u32 {
        match self {
            Users::HostOnly => 0,
            Users::Kernels => simd::GUARD,
        }
    }
}

pub(crate) struct Heap {
    pub arena: Arena,
    allocations: Vec<Allocation>,
    /// The ids that have been released, oldest first.
    released: VecDeque<AllocationId>,
    /// How many ids there may be. A released one is used again only after that.
    most_ids: usize,
    /// The sum of the sizes.
    pub bytes: u64,
}

#[derive(Default)]
struct Allocation {
    size: u32,
    guard: u32,
    in_arena: Option<Replica<u32>>,
    on_gpu: Option<Replica<gpu::Buffer>>,
    /// Dropped when it goes stale.
    plain: Option<Rc<Vec<u8>>>,
    /// The bytes that something may have written.
    written: Ranges,
    /// The last thing that a program did to it, to show beside a read of bytes that it missed.
    history: Option<Label>,
}

struct Replica<Place> {
    place: Place,
    is_current: bool,
}

impl<Place> Replica<Place> {
    fn current(copy: &Option<Replica<Place>>) -> Option<&Place> {
        copy.as_ref().filter(|copy| copy.is_current).map(|copy| &copy.place)
    }

    fn mark(copy: &mut Option<Replica<Place>>, is_current: bool) {
        if let Some(copy) = copy {
            copy.is_current = is_current;
        }
    }
}

impl Heap {
    pub fn new(arena: Arena, most_ids: usize) -> Heap {
        Heap { arena, allocations: vec![], released: Default::default(), most_ids, bytes: 0 }
    }

    /// What a buffer of `size` bytes takes in the arena.
    pub fn room_for_buffer(size: u32) -> u64 {
        Arena::room_for(size) + 2 * u64::from(simd::GUARD)
    }

    fn get(&mut self, id: AllocationId) -> &mut Allocation {
        &mut self.allocations[id.0 as usize]
    }

    fn add(&mut self, allocation: Allocation) -> Result<AllocationId, Error> {
        let id = if self.allocations.len() < self.most_ids {
            self.allocations.push(Allocation::default());
            AllocationId(self.allocations.len() as u32 - 1)
        } else {
            self.released.pop_front().ok_or(wasm::Error::OutOfMemory)?
        };
        self.bytes += u64::from(allocation.size);
        *self.get(id) = allocation;
        Ok(id)
    }

    /// It starts as zeros, none of which counts as written.
    pub fn allocate(&mut self, size: u32, users: Users) -> Result<AllocationId, Error> {
        let guard = users.guard();
        let address = self.arena.allocate(size.saturating_add(2 * guard))? + guard;
        let in_arena = Some(Replica { place: address, is_current: true });
        self.add(Allocation { size, guard, in_arena, ..Allocation::default() })
    }

    /// One that only the GPU and the stepper will use, and that takes no room in the arena.
    pub async fn allocate_on_gpu(&mut self, gpu: &Gpu, size: u32) -> Result<AllocationId, Error> {
        let on_gpu = Some(Replica { place: gpu::Buffer::new(gpu, size).await?, is_current: true });
        self.add(Allocation { size, on_gpu, ..Allocation::default() })
    }

    pub fn release(&mut self, id: AllocationId) {
        let Allocation { size, guard, in_arena, .. } = std::mem::take(self.get(id));
        if let Some(Replica { place: address, .. }) = in_arena {
            self.arena.release(address - guard, size + 2 * guard);
        }
        self.bytes -= u64::from(size);
        self.released.push_back(id);
    }

    pub fn size(&self, id: AllocationId) -> u32 {
        self.allocations[id.0 as usize].size
    }

    pub fn written(&self, id: AllocationId) -> &Ranges {
        &self.allocations[id.0 as usize].written
    }

    pub fn history(&self, id: AllocationId) -> Option<&Label> {
        self.allocations[id.0 as usize].history.as_ref()
    }

    pub fn set_history(&mut self, id: AllocationId, label: Label) {
        self.get(id).history = Some(label);
    }

    pub fn mark_written(&mut self, id: AllocationId, bytes: Range<u32>) {
        self.get(id).written.insert(bytes);
    }

    /// Where it is in the arena, up to date or not.
    pub fn address(&self, id: AllocationId) -> u32 {
        let copy = self.allocations[id.0 as usize].in_arena.as_ref();
        copy.expect("it was allocated in the arena").place
    }

    /// Returns its address.
    pub async fn bring_to_arena(&mut self, id: AllocationId, intent: Intent) -> Result<u32, Error> {
        let address = self.address(id);
        if Replica::current(&self.get(id).in_arena).is_none() {
            let bytes = self.bytes(id).await?;
            self.arena.write(address, &bytes);
        }
        let allocation = self.get(id);
        Replica::mark(&mut allocation.in_arena, true);
        if intent == Intent::Write {
            Replica::mark(&mut allocation.on_gpu, false);
            allocation.plain = None;
        }
        Ok(address)
    }

    pub async fn bring_to_gpu(
        &mut self,
        id: AllocationId,
        gpu: &Gpu,
        intent: Intent,
    ) -> Result<(), Error> {
        if self.get(id).on_gpu.is_none() {
            let place = gpu::Buffer::new(gpu, self.size(id)).await?;
            self.get(id).on_gpu = Some(Replica { place, is_current: false });
        }
        if Replica::current(&self.get(id).on_gpu).is_none() {
            let bytes = self.arena.read(self.address(id), self.size(id));
            self.gpu_buffer(id).write(0, &bytes);
        }
        let allocation = self.get(id);
        Replica::mark(&mut allocation.on_gpu, true);
        if intent == Intent::Write {
            Replica::mark(&mut allocation.in_arena, false);
            allocation.plain = None;
        }
        Ok(())
    }

    /// Its buffer, once it has been [brought](Self::bring_to_gpu) there.
    pub fn gpu_buffer(&self, id: AllocationId) -> &gpu::Buffer {
        let copy = self.allocations[id.0 as usize].on_gpu.as_ref();
        &copy.expect("it has been brought to the GPU").place
    }

    /// All of it, as the stepper takes it.
    pub async fn bytes(&mut self, id: AllocationId) -> Result<Rc<Vec<u8>>, Error> {
        let allocation = &self.allocations[id.0 as usize];
        let bytes = match (&allocation.plain, Replica::current(&allocation.in_arena)) {
            (Some(bytes), _) => return Ok(Rc::clone(bytes)),
            (None, Some(&address)) => self.arena.read(address, allocation.size),
            (None, None) => self.gpu_buffer(id).read(allocation.size as usize).await?,
        };
        Ok(Rc::clone(self.get(id).plain.insert(Rc::new(bytes))))
    }

    /// Gives it all new contents.
    pub fn replace(&mut self, id: AllocationId, bytes: Rc<Vec<u8>>) {
        self.write_piece(id, 0, &bytes);
        self.get(id).plain = Some(bytes);
    }

    /// For filling all of it, in order. Only the last piece may end inside a word.
    pub fn write_piece(&mut self, id: AllocationId, offset: u32, bytes: &[u8]) {
        let allocation = &mut self.allocations[id.0 as usize];
        allocation.plain = None;
        allocation.written.insert(offset..offset + bytes.len() as u32);
        let is_in_arena = allocation.in_arena.is_some();
        Replica::mark(&mut allocation.in_arena, true);
        Replica::mark(&mut allocation.on_gpu, !is_in_arena);
        if is_in_arena {
            self.arena.write(self.address(id) + offset, bytes);
        } else {
            self.gpu_buffer(id).write(offset as usize, bytes);
        }
    }
}
