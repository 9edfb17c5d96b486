//! Gives an instruction's results the tags of what they were made from.

use super::origins::{Origins, Reader};
use super::shadow::Shadow;
use super::{DEFINED, Tag, UNWRITTEN};
use base::source::Span;
use ir::{AtomicOp, Collective, Contents, Inst, MemoryId, Op, Reg, Space};
use step::{Now, shuffle_source, subgroups};

pub(super) struct Propagation<'a> {
    pub shadow: &'a mut Shadow,
    pub origins: &'a mut Origins,
    pub now: &'a Now<'a>,
    pub span: Span,
}

impl<'a> Propagation<'a> {
    #[inline]
    pub fn follow(&mut self, inst: &Inst) {
        let program = self.now.program;
        let is_local = |memory: MemoryId| program.memory(memory).space != Space::Buffer;
        match *inst {
            Inst::Forget { to, variable } => self.forget(to, variable),
            Inst::Reset(memory) if program.memory(memory).contents == Contents::Unwritten => {
                for lane in self.now.group.lanes() {
                    self.shadow.bytes(self.now, memory, lane).fill(UNWRITTEN);
                }
            }
            Inst::Compute { to, ref args, .. }
                if self.shadow.is_clean(&[to]) && self.shadow.is_clean(args) => {}
            Inst::Compute { to, op, args } => self.compute(to, op, args),
            Inst::Load { to: ref regs, ref address, .. }
            | Inst::Store { values: ref regs, ref address, .. }
                if self.shadow.complete.contains(&address.memory) && self.shadow.is_clean(regs) => {
            }
            Inst::Load { ref to, scalar, ref address } if is_local(address.memory) => {
                self.load(to, scalar.size(), address.memory);
            }
            Inst::Store { ref values, scalar, ref address } if is_local(address.memory) => {
                self.store(values, scalar.size(), address.memory);
            }
            Inst::Atomic { to, op, ref address, .. } if is_local(address.memory) => {
                self.atomic(to, op, address.memory);
            }
            Inst::Collective { to, op: Collective::Shuffle, value, lane } => {
                self.shuffle(to, value, lane);
            }
            Inst::Collective { to, op, value, .. } if !self.shadow.is_clean(&[to, value]) => {
                self.combine(to, op, value);
            }
            _ => {}
        }
    }

    fn reader(&self, lane: usize) -> Reader<'a> {
        Reader { now: self.now, span: self.span, lane }
    }

    fn forget(&mut self, register: Reg, variable: MemoryId) {
        self.shadow.variables.insert(register, variable);
        for lane in self.now.group.lanes() {
            self.shadow.set(self.now, register, lane, UNWRITTEN);
        }
    }

    fn compute(&mut self, to: Reg, op: Op, args: [Reg; 3]) {
        let now = self.now;
        for lane in now.group.lanes() {
            let [first, second, third] = args.map(|arg| self.shadow.tag(arg, lane));
            let mut tag = match op {
                Op::Select if now.group.register(args[2])[lane] != 0 => third.max(first),
                Op::Select => third.max(second),
                _ => first.max(second).max(third),
            };
            if tag == UNWRITTEN
                && let Some(&variable) = self.shadow.variables.get(&args[0])
            {
                let name = || now.program.memory(variable).name.clone();
                tag = self.origins.unwritten(self.reader(lane), variable, name);
            }
            self.shadow.set(now, to, lane, tag);
        }
    }

    /// The tag that `lane` gets by reading these bytes.
    fn read(&mut self, memory: MemoryId, lane: usize, offset: u32, size: u32) -> Tag {
        let now = self.now;
        let bytes = &self.shadow.bytes(now, memory, lane)[offset as usize..][..size as usize];
        match bytes.iter().copied().max().unwrap_or(DEFINED) {
            UNWRITTEN => {
                let element = || now.program.memory(memory).element(offset, size);
                self.origins.unwritten(self.reader(lane), memory, element)
            }
            tag => tag,
        }
    }

    fn write(&mut self, memory: MemoryId, lane: usize, offset: u32, size: u32, tag: Tag) {
        self.shadow.bytes(self.now, memory, lane)[offset as usize..][..size as usize].fill(tag);
    }

    fn load(&mut self, results: &[Reg], size: u32, memory: MemoryId) {
        for (lane, start) in self.now.group.accesses() {
            for (component, &to) in (0..).zip(results) {
                let tag = self.read(memory, lane, start + component * size, size);
                self.shadow.set(self.now, to, lane, tag);
            }
        }
    }

    fn store(&mut self, values: &[Reg], size: u32, memory: MemoryId) {
        self.shadow.complete.retain(|&id| id != memory);
        for (lane, start) in self.now.group.accesses() {
            for (component, &value) in (0..).zip(values) {
                let tag = self.shadow.tag(value, lane);
                self.write(memory, lane, start + component * size, size, tag);
            }
        }
    }

    fn atomic(&mut self, to: Reg, op: AtomicOp, memory: MemoryId) {
        let size = self.now.kernel.ty(to).size();
        let replaces = matches!(op, AtomicOp::Store | AtomicOp::Exchange);
        for (lane, offset) in self.now.group.accesses() {
            let old = self.read(memory, lane, offset, size);
            self.write(memory, lane, offset, size, if replaces { DEFINED } else { old });
            self.shadow.set(self.now, to, lane, old);
        }
    }

    fn shuffle(&mut self, to: Reg, value: Reg, wanted: Reg) {
        let now = self.now;
        let width = now.program.subgroup_size as usize;
        for lane in now.group.lanes() {
            let source = shuffle_source(lane, now.group.register(wanted)[lane], width);
            let takes_part =
                now.kernel.lock_step || now.group.active.binary_search(&(source as u16)).is_ok();
            let tag = if takes_part {
                self.shadow.tag(value, source)
            } else {
                self.origins.absent_lane(self.reader(lane), source)
            };
            self.shadow.set(now, to, lane, tag);
        }
    }

    fn combine(&mut self, to: Reg, op: Collective, value: Reg) {
        for lanes in subgroups(&self.now.group.active, self.now.program.subgroup_size) {
            let sources = if op == Collective::First { &lanes[..1] } else { lanes };
            let tags = sources.iter().map(|&lane| self.shadow.tag(value, lane.into()));
            let tag = tags.max().unwrap_or(DEFINED);
            for &lane in lanes {
                self.shadow.set(self.now, to, lane.into(), tag);
            }
        }
    }
}
