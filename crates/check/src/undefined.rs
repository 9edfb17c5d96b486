//! Follows undefined values, from unwritten memory and from shuffles of absent lanes, to where they matter.
//!
//! Copying such a value is harmless, as when a struct is half filled in. It is reported once it decides a branch or
//! an address, or leaves the kernel; the report names the read that it came from.

use super::{Findings, Happened, lane_name};
use base::finding::{Finding, Kind};
use base::source::Span;
use base::words;
use ir::{Collective, Contents, Inst, KernelId, MemoryId, Op, Program, Reg, Space, any_inst};
use rustc_hash::FxHashMap;
use step::{Event, Now, shuffle_source, subgroups};

/// 0 for a defined value. Otherwise it indexes [`Undefined::origins`] from 1, or is [`UNWRITTEN`].
type Tag = u16;
const UNWRITTEN: Tag = Tag::MAX;

#[derive(Default)]
struct Shadow {
    /// Empty where every lane's value is defined.
    registers: Vec<Vec<Tag>>,
    /// A tag for each byte.
    memories: Vec<Vec<Tag>>,
    /// The workgroup memories in which every byte was defined at the last barrier, and still is.
    complete: Vec<MemoryId>,
    /// The variable that each forgotten register belongs to.
    variables: FxHashMap<Reg, MemoryId>,
}

#[derive(Default)]
pub(super) struct Undefined {
    shadows: FxHashMap<KernelId, Shadow>,
    origins: Origins,
}

/// What to report for each read that has given an undefined value.
#[derive(Default)]
struct Origins {
    findings: Vec<Finding>,
    tags: FxHashMap<Span, Tag>,
}

impl Origins {
    fn tag(&mut self, span: Span, describe: impl FnOnce() -> Finding) -> Tag {
        *self.tags.entry(span).or_insert_with(|| {
            self.findings.push(describe());
            self.findings.len().min(usize::from(UNWRITTEN) - 1) as Tag
        })
    }

    fn unwritten(
        &mut self,
        now: &Now,
        span: Span,
        lane: usize,
        memory: MemoryId,
        element: impl FnOnce() -> String,
    ) -> Tag {
        self.tag(span, || {
            let (declared, element) = (now.program.memory(memory), element());
            let (who, line) = (words::capitalised(&lane_name(now, lane, now.group.index)), now.program.source.line(declared.span));
            let message = format!("{who} uses `{element}`, which nothing has written since it was declared on line {line}.");
            let help = match declared.space {
                Space::Workgroup => "This language does not zero shared memory. Have a lane write every element, a neutral value if need be, before the barrier.",
                _ => "This language does not zero variables. Give it a value where it is declared.",
            };
            Finding::new(Kind::UninitializedRead, message).help(help).label(span, "read here").label(declared.span, "declared here").at(now, vec![lane as u32], Some(element))
        })
    }
}

impl Shadow {
    fn tag(&self, reg: Reg, lane: usize) -> Tag {
        self.registers[reg.index()].get(lane).copied().unwrap_or(0)
    }

    fn is_clean(&self, regs: &[Reg]) -> bool {
        regs.iter().all(|reg| self.registers[reg.index()].is_empty())
    }

    fn set(&mut self, now: &Now, reg: Reg, lane: usize, tag: Tag) {
        let tags = &mut self.registers[reg.index()];
        if tag != 0 || !tags.is_empty() {
            tags.resize(now.group.pcs.len(), 0);
            tags[lane] = tag;
        }
    }

    fn find_complete(&mut self, now: &Now) {
        for (id, _) in now.program.memories_in(Space::Workgroup) {
            let tags = &self.memories[id.index()];
            if !self.complete.contains(&id) && !tags.is_empty() && tags.iter().all(|&tag| tag == 0)
            {
                self.complete.push(id);
            }
        }
    }

    fn bytes(&mut self, now: &Now, id: MemoryId, lane: usize) -> &mut [Tag] {
        let (memory, tags) = (now.program.memory(id), &mut self.memories[id.index()]);
        if tags.is_empty() {
            *tags = vec![
                if memory.contents == Contents::Unwritten { UNWRITTEN } else { 0 };
                now.group.memories[id.index()].len()
            ];
        }
        let size = memory.size as usize;
        &mut tags[if memory.space == Space::Private { lane * size } else { 0 }..][..size]
    }
}

impl Undefined {
    /// `None` for a program in which no value can be undefined.
    pub fn if_needed(program: &Program) -> Option<Undefined> {
        let is_source = |inst: &Inst| match inst {
            Inst::Forget { .. } | Inst::Collective { op: Collective::Shuffle, .. } => true,
            _ => inst
                .memory()
                .is_some_and(|memory| program.memory(memory).contents == Contents::Unwritten),
        };
        program
            .kernels
            .iter()
            .any(|kernel| any_inst(&kernel.body, is_source))
            .then(Undefined::default)
    }

    pub fn observe(&mut self, now: &Now, event: Event, findings: &mut Findings) {
        if matches!(event, Event::WorkgroupBegan) {
            self.shadows.remove(&now.group.kernel);
        }
        let shadow = self.shadows.entry(now.group.kernel).or_insert_with(|| Shadow {
            registers: vec![vec![]; now.kernel.registers.len()],
            memories: vec![vec![]; now.program.memories.len()],
            ..Shadow::default()
        });
        let used: Vec<Reg> = match event {
            Event::Executed(inst, span) => {
                propagate(shadow, &mut self.origins, now, inst, span);
                match inst {
                    Inst::Store { values, address, .. }
                        if now.program.memory(address.memory).space == Space::Buffer =>
                    {
                        [values, &[address.offset][..]].concat()
                    }
                    Inst::Atomic { value, address, .. } => vec![*value, address.offset],
                    Inst::Print { values, .. } => values.clone(),
                    _ => inst.address().map(|address| address.offset).into_iter().collect(),
                }
            }
            Event::Branched { condition, .. } => vec![condition],
            Event::Releasing(_) => return shadow.find_complete(now),
            _ => return,
        };
        for &reg in used.iter().filter(|&&reg| !shadow.is_clean(&[reg])) {
            for tag in now.group.active.iter().map(|&lane| shadow.tag(reg, lane.into())) {
                if let Some(origin) = usize::from(tag)
                    .checked_sub(1)
                    .and_then(|index| self.origins.findings.get(index))
                {
                    findings.report(
                        origin.kind,
                        origin.labels[0].span,
                        origin.labels[0].span,
                        || origin.clone(),
                    );
                }
            }
        }
    }
}

fn propagate(shadow: &mut Shadow, origins: &mut Origins, now: &Now, inst: &Inst, span: Span) {
    let lanes = || now.group.active.iter().map(|&lane| usize::from(lane));
    let is_local = |memory: MemoryId| now.program.memory(memory).space != Space::Buffer;
    match *inst {
        Inst::Forget { to, variable } => {
            shadow.variables.insert(to, variable);
            lanes().for_each(|lane| shadow.set(now, to, lane, UNWRITTEN));
        }
        Inst::Reset(memory) if now.program.memory(memory).contents == Contents::Unwritten => {
            shadow.complete.retain(|&id| id != memory);
            lanes().for_each(|lane| shadow.bytes(now, memory, lane).fill(UNWRITTEN));
        }
        Inst::Compute { to, op, args } if !shadow.is_clean(&[to, args[0], args[1], args[2]]) => {
            for lane in lanes() {
                let [a, b, c] = args.map(|arg| shadow.tag(arg, lane));
                let mut tag = if op == Op::Select {
                    c.max([b, a][now.group.register(args[2])[lane] as usize & 1])
                } else {
                    a.max(b).max(c)
                };
                if let Some(&variable) = shadow.variables.get(&args[0]).filter(|_| tag == UNWRITTEN)
                {
                    tag = origins.unwritten(now, span, lane, variable, || {
                        now.program.memory(variable).name.clone()
                    });
                }
                shadow.set(now, to, lane, tag);
            }
        }
        Inst::Load { to: ref values, ref address, .. }
        | Inst::Store { ref values, ref address, .. }
            if shadow.complete.contains(&address.memory) && shadow.is_clean(values) => {}
        Inst::Load { ref to, scalar, ref address } if is_local(address.memory) => {
            for (lane, offset) in now.group.accesses() {
                for (&to, offset) in to.iter().zip((offset..).step_by(scalar.size() as usize)) {
                    let bytes = &shadow.bytes(now, address.memory, lane)[offset as usize..]
                        [..scalar.size() as usize];
                    let mut tag = bytes.iter().copied().max().unwrap_or(0);
                    if tag == UNWRITTEN {
                        tag = origins.unwritten(now, span, lane, address.memory, || {
                            now.program.memory(address.memory).element(offset, scalar.size())
                        });
                    }
                    shadow.set(now, to, lane, tag);
                }
            }
        }
        Inst::Store { ref values, scalar, ref address } if is_local(address.memory) => {
            shadow.complete.retain(|&id| id != address.memory);
            for (lane, offset) in now.group.accesses() {
                for (&value, offset) in
                    values.iter().zip((offset as usize..).step_by(scalar.size() as usize))
                {
                    let tag = shadow.tag(value, lane);
                    shadow.bytes(now, address.memory, lane)[offset..][..scalar.size() as usize]
                        .fill(tag);
                }
            }
        }
        Inst::Atomic { to, op, ref address, .. } if is_local(address.memory) => {
            let size = now.kernel.ty(to).size();
            let replaces = matches!(op, ir::AtomicOp::Store | ir::AtomicOp::Exchange);
            for (lane, offset) in now.group.accesses() {
                let mut tag = shadow.bytes(now, address.memory, lane)[offset as usize];
                if tag == UNWRITTEN {
                    tag = origins.unwritten(now, span, lane, address.memory, || {
                        now.program.memory(address.memory).element(offset, size)
                    });
                }
                shadow.bytes(now, address.memory, lane)[offset as usize..][..size as usize]
                    .fill(if replaces { 0 } else { tag });
                shadow.set(now, to, lane, tag);
            }
        }
        Inst::Collective { to, op: Collective::Shuffle, value, lane: wanted } => {
            for lane in lanes() {
                let source = shuffle_source(
                    lane,
                    now.group.register(wanted)[lane],
                    now.program.subgroup_size as usize,
                );
                let tag = if now.kernel.lock_step
                    || now.group.active.binary_search(&(source as u16)).is_ok()
                {
                    shadow.tag(value, source)
                } else {
                    origins.tag(span, || {
                        let who = words::capitalised(&lane_name(now, lane, now.group.index));
                        let message = format!("{who} shuffles a value from lane {source}, which takes no part, and that value is used.");
                        let help = "Let every lane take part, with a neutral value where it has no data, or ignore what comes from absent lanes.";
                        Finding::new(Kind::UndefinedOperation, message).help(help).label(span, "").at(now, vec![lane as u32], None)
                    })
                };
                shadow.set(now, to, lane, tag);
            }
        }
        Inst::Collective { to, op, value, .. } if !shadow.is_clean(&[to, value]) => {
            for lanes in subgroups(&now.group.active, now.program.subgroup_size) {
                let sources = if op == Collective::First { &lanes[..1] } else { lanes };
                let tag =
                    sources.iter().map(|&lane| shadow.tag(value, lane.into())).max().unwrap_or(0);
                lanes.iter().for_each(|&lane| shadow.set(now, to, lane.into(), tag));
            }
        }
        _ => {}
    }
}
