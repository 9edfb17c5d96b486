//! Finds data races by asking whether anything orders two accesses, never which ran first.
//!
//! Each word remembers two accessors of each kind: the latest, and one from another lane, so that a lane's own access
//! cannot hide another's. Workgroups run one after another, so an access's time also tells whose it was.

use super::{Access, Findings, Happened, access_of, lane_name};
use base::finding::{Finding, Kind};
use base::source::Span;
use base::words;
use ir::{Address, Inst, MemoryId, Program, Space, for_each_inst};
use rustc_hash::FxHashMap;
use step::{Event, Now};

#[derive(Clone, Copy, Default)]
struct Accessor {
    /// 0 for nobody.
    time: u32,
    lane: u16,
    /// Indexes [`Races::places`].
    place: u16,
}

/// Accessors by kind: reads, writes and atomics.
type Cell = [[Accessor; 2]; 3];
const PAGE: usize = 256;

#[derive(Default)]
struct Shadow {
    /// Log2 of the bytes that a cell stands for.
    shift: u32,
    is_written: bool,
    /// The time of the latest access of each kind, anywhere in it.
    latest: [u32; 3],
    pages: Vec<Vec<Cell>>,
}

/// The time of a lane's last fence that reaches other workgroups, and of its last of any reach.
type Fenced = [u32; 2];

/// A fence and then an atomic, which publish the lane's earlier accesses to whoever uses that atomic next.
struct Release {
    group_start: u32,
    lane: u16,
    fenced: Fenced,
    time: u32,
    barrier: u32,
}

pub(super) struct Races {
    shadows: Vec<Shadow>,
    places: Vec<Span>,
    place_of: FxHashMap<Span, u16>,
    order: Order,
}

#[derive(Default)]
struct Order {
    time: u32,
    launch_start: u32,
    group_start: u32,
    /// The start time and index of each workgroup of this launch.
    groups: Vec<(u32, u32)>,
    /// The last barrier that fenced buffers, the last that fenced workgroup memory, and the last of any kind.
    barriers: [u32; 3],
    /// For each lane, how far it has synchronised with each lane of its subgroup.
    met: Vec<Vec<u32>>,
    fenced: FxHashMap<u16, Fenced>,
    releases: FxHashMap<(MemoryId, u32), Vec<Release>>,
    /// How many releases of each atomic this workgroup has seen.
    acquired: FxHashMap<(MemoryId, u32), usize>,
}

impl Races {
    pub fn new(program: &Program) -> Races {
        let mut shadows: Vec<Shadow> =
            program.memories.iter().map(|_| Shadow { shift: 2, ..Shadow::default() }).collect();
        for kernel in &program.kernels {
            for_each_inst(&kernel.body, &mut |inst| {
                let Some(address) = inst.address() else { return };
                let shadow = &mut shadows[address.memory.index()];
                shadow.is_written |= !matches!(inst, Inst::Load { .. })
                    && program.memory(address.memory).space != Space::Private;
                if let Inst::Load { scalar, .. } | Inst::Store { scalar, .. } = inst {
                    shadow.shift = shadow.shift.min(scalar.size().ilog2());
                }
            });
        }
        let order = Order { time: 1, launch_start: 1, group_start: 1, ..Order::default() };
        Races { shadows, places: vec![], place_of: FxHashMap::default(), order }
    }

    pub fn observe(&mut self, now: &Now, event: Event, findings: &mut Findings) {
        let order = &mut self.order;
        order.time = order.time.saturating_add(1);
        let time = order.time;
        match event {
            Event::LaunchBoundary => {
                *order = Order { time, launch_start: time, group_start: time, ..Order::default() }
            }
            Event::WorkgroupBegan => {
                order.groups.push((time, now.group.index));
                (order.group_start, order.met, order.fenced, order.acquired) =
                    (time, vec![], FxHashMap::default(), FxHashMap::default());
            }
            Event::Releasing(fences) => {
                for (barrier, applies) in
                    order.barriers.iter_mut().zip([fences.buffers, fences.workgroup, true])
                {
                    *barrier = if applies { time } else { *barrier };
                }
            }
            Event::Executed(Inst::SubgroupBarrier { party }, _) => {
                order.meet(now, now.group.register(*party))
            }
            Event::Executed(Inst::Fence { is_local }, _) => {
                for &lane in &now.group.active {
                    order.fenced.entry(lane).or_default()[usize::from(*is_local)..].fill(time);
                }
            }
            Event::Executed(inst, span) => {
                if let Some(address) =
                    inst.address().filter(|address| self.shadows[address.memory.index()].is_written)
                {
                    self.access(now, inst, address, span, findings);
                }
            }
            _ => {}
        }
    }

    fn access(
        &mut self,
        now: &Now,
        inst: &Inst,
        address: &Address,
        span: Span,
        findings: &mut Findings,
    ) {
        let Some((access, bytes)) = access_of(now, inst) else { return };
        let place = *self.place_of.entry(span).or_insert_with(|| {
            self.places.push(span);
            (self.places.len() - 1) as u16
        });
        let (shadow, order, memory) = (
            &mut self.shadows[address.memory.index()],
            &mut self.order,
            now.program.memory(address.memory),
        );
        shadow.pages.resize((memory.size as usize >> shadow.shift) / PAGE + 1, vec![]);
        let (own_kind, rivals): (usize, &[Access]) = match access {
            Access::Read => (0, &[Access::Write, Access::Atomic]),
            Access::Write => (1, &[Access::Write, Access::Read, Access::Atomic]),
            Access::Atomic => (2, &[Access::Write, Access::Read]),
            Access::AtomicRead => (2, &[Access::Write]),
        };
        let is_shared = memory.space == Space::Workgroup;
        // Older accesses are to an earlier workgroup's copy, or in an earlier launch.
        let oldest = if is_shared { order.group_start } else { order.launch_start };
        let barrier = order.barriers[usize::from(is_shared)];
        // After a barrier most kinds have nothing left to race with, and need not be looked for in each cell.
        shadow.latest[own_kind] = order.time;
        let unordered_from = if is_shared { oldest.max(barrier) } else { oldest };
        let rivals: Vec<Access> = rivals
            .iter()
            .copied()
            .filter(|&it| shadow.latest[it as usize] >= unordered_from)
            .collect();
        let (time, group_start, shift) = (order.time, order.group_start, shadow.shift);
        let lanes = if address.uniform && now.kernel.lock_step { 1 } else { usize::MAX };
        for (lane, offset) in now.group.accesses().take(lanes) {
            let own = Accessor { time, lane: lane as u16, place };
            if matches!(access, Access::Atomic | Access::AtomicRead) {
                order.synchronise((address.memory, offset), own, access == Access::Atomic);
            }
            for index in (offset >> shift) as usize..((offset + bytes - 1) >> shift) as usize + 1 {
                let page = &mut shadow.pages[index / PAGE];
                if page.is_empty() {
                    page.resize(PAGE, Cell::default());
                }
                let cell = &mut page[index % PAGE];
                for &rival in &rivals {
                    for other in cell[rival as usize] {
                        if other.time >= unordered_from && !order.precedes(now, other, own, barrier)
                        {
                            let race = Race {
                                now,
                                inst,
                                offset,
                                bytes,
                                order,
                                first: (other, rival, self.places[usize::from(other.place)]),
                                second: (own, access, span),
                            };
                            findings.has_competing_writes |=
                                access == Access::Write && rival == Access::Write;
                            findings.report(Kind::DataRace, race.first.2, span, || {
                                race.describe(address)
                            });
                        }
                    }
                }
                // Kept among the atomics, a load would seem to race with plain reads.
                if access != Access::AtomicRead {
                    let [latest, other] = &mut cell[own_kind];
                    let keeps_foreign = (oldest..group_start).contains(&other.time);
                    if !keeps_foreign && (latest.lane != own.lane || latest.time < group_start) {
                        *other = *latest;
                    }
                    *latest = own;
                }
            }
        }
    }
}

impl Order {
    #[inline]
    fn precedes(&self, now: &Now, first: Accessor, second: Accessor, barrier: u32) -> bool {
        if first.time >= self.group_start {
            let width = now.program.subgroup_size as u16;
            let met = || {
                first.lane / width == second.lane / width
                    && self
                        .met
                        .get(usize::from(second.lane))
                        .is_some_and(|met| first.time < met[usize::from(first.lane % width)])
            };
            if first.lane == second.lane
                || first.time < barrier
                || (now.kernel.lock_step && first.time < second.time)
                || met()
            {
                return true;
            }
        }
        !self.acquired.is_empty() && self.was_released(first)
    }

    fn was_released(&self, access: Accessor) -> bool {
        let group_start = self.group_of(access).0;
        self.acquired.iter().any(|(atomic, &seen)| {
            let releases = &self.releases[atomic][..seen];
            let own = releases[releases.partition_point(|it| it.group_start < group_start)..]
                .iter()
                .take_while(|it| it.group_start == group_start);
            own.into_iter().any(|it| {
                let fenced = it.fenced[usize::from(group_start == self.group_start)];
                fenced > 0
                    && (access.time < it.barrier
                        || (it.lane == access.lane
                            && (access.time < fenced || access.time == it.time)))
            })
        })
    }

    fn group_of(&self, access: Accessor) -> (u32, u32) {
        self.groups[..self.groups.partition_point(|&(start, _)| start <= access.time)]
            .last()
            .copied()
            .unwrap_or_default()
    }

    fn synchronise(&mut self, atomic: (MemoryId, u32), by: Accessor, writes: bool) {
        if let Some(&fenced) = self.fenced.get(&by.lane).filter(|_| writes) {
            let release = Release {
                group_start: self.group_start,
                lane: by.lane,
                fenced,
                time: by.time,
                barrier: self.barriers[0],
            };
            self.releases.entry(atomic).or_default().push(release);
        }
        if let Some(releases) = self.releases.get(&atomic) {
            self.acquired.insert(atomic, releases.len());
        }
    }

    /// The active lanes of each party in each subgroup learn all that any of them knew.
    fn meet(&mut self, now: &Now, parties: &[u64]) {
        let width = now.program.subgroup_size as usize;
        self.met.resize(now.group.pcs.len(), vec![0; width]);
        let (mut active, party) = (now.group.active.clone(), |&lane: &u16| {
            (usize::from(lane) / width, parties[usize::from(lane)])
        });
        active.sort_by_key(party);
        for lanes in active.chunk_by(|a, b| party(a) == party(b)) {
            let each = || lanes.iter().map(|&lane| usize::from(lane));
            let mut known: Vec<u32> = (0..width)
                .map(|other| each().map(|lane| self.met[lane][other]).max().unwrap_or(0))
                .collect();
            each().for_each(|lane| known[lane % width] = self.time);
            each().for_each(|lane| self.met[lane].clone_from(&known));
        }
    }
}

struct Race<'a> {
    now: &'a Now<'a>,
    inst: &'a Inst,
    offset: u32,
    bytes: u32,
    order: &'a Order,
    first: (Accessor, Access, Span),
    second: (Accessor, Access, Span),
}

impl Race<'_> {
    fn describe(&self, address: &Address) -> Finding {
        let (now, source) = (self.now, &self.now.program.source);
        let ((first, first_access, first_span), (second, second_access, second_span)) =
            (self.first, self.second);
        let element = now.program.memory(address.memory).element(self.offset, self.bytes);
        let one = format!(
            "{} {}",
            lane_name(now, first.lane.into(), self.order.group_of(first).1),
            first_access.verb()
        );
        let other = format!(
            "{} {}",
            lane_name(now, second.lane.into(), now.group.index),
            second_access.verb()
        );
        let (first_line, second_line) = (source.line(first_span), source.line(second_span));
        let mut message = format!(
            "{} `{element}` on line {first_line} and {other} it on line {second_line}, with nothing to order the two.",
            words::capitalised(&one)
        );
        if let Inst::Store { values, .. } = self.inst
            && first_access == Access::Write
            && first_span == second_span
            && values.iter().all(|&value| {
                let lanes = now.group.register(value);
                now.kernel.constant(value).is_some()
                    || (first.time == second.time
                        && lanes[usize::from(first.lane)] == lanes[usize::from(second.lane)])
            })
        {
            message.push_str(" The values are equal, but it is still a race.");
        }
        let mut lanes = vec![u32::from(second.lane)];
        lanes.extend((first.time >= self.order.group_start).then_some(u32::from(first.lane)));
        lanes.sort_unstable();
        Finding::new(Kind::DataRace, message)
            .help(self.repair(address))
            .label(second_span, format!("{other} `{element}`"))
            .label(first_span, format!("{one} `{element}`"))
            .at(now, lanes, Some(element))
    }

    fn repair(&self, address: &Address) -> String {
        let ((first, first_access, _), (second, second_access, _), now) =
            (self.first, self.second, self.now);
        let is_buffer = now.program.memory(address.memory).space == Space::Buffer;
        let same_warp = u32::from(first.lane ^ second.lane) < now.program.subgroup_size;
        let has_barrier = self.order.barriers[2] > self.order.group_start;
        let repair = if first_access == Access::Atomic
            || matches!(second_access, Access::Atomic | Access::AtomicRead)
        {
            "An atomic is safe only beside other atomics. Make both accesses atomic, or order them with a barrier or a second launch."
        } else if first.time < self.order.group_start {
            "No barrier orders different workgroups. Use an atomic, give each workgroup its own element, or finish in a second launch."
        } else if first.time < self.order.barriers[2] && is_buffer {
            "A barrier lies between them, but it does not fence buffers. Use `storageBarrier()`, or in OpenCL `CLK_GLOBAL_MEM_FENCE`."
        } else if first.time < self.order.barriers[2] {
            "A barrier lies between them, but it does not fence workgroup memory. Use `workgroupBarrier()`, or in OpenCL `CLK_LOCAL_MEM_FENCE`."
        } else if first_access == Access::Write && second_access == Access::Write
            || self.updates_in_place(address)
        {
            "Several lanes write one element, so all but one update can be lost. Use an atomic, or give each lane its own element and combine them in a tree."
        } else if let Some(repair) = now.program.rules.subgroup_race_repair
            && same_warp
            && has_barrier
            && now.group.active.len() <= 32
        {
            repair
        } else if second_access == Access::Write {
            "Put a barrier between the read and the write: between the rounds of a loop, or within one statement by reading into a variable first."
        } else {
            "Put a barrier between the write and the read, where every lane reaches it."
        };
        repair.to_owned()
    }

    /// Whether several lanes are storing to this very element, as in `total += x`.
    fn updates_in_place(&self, address: &Address) -> bool {
        let same = self.now.group.accesses().filter(|&(_, offset)| offset == self.offset);
        self.second.1 == Access::Write && !address.uniform && same.count() > 1
    }
}
