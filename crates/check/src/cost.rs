//! Counts what a run would cost on a model GPU. docs/cost-model.md states the model.

use super::{Access, access_of};
use base::cost::Cost;
use ir::{Contents, Inst, Kernel, Program, Space, Stmt, for_each_stmt};
use step::{Event, Now, OUTSIDE, Observer, subgroups};

const SECTOR_BYTES: u32 = 32;
const BANKS: u32 = 32;

/// The cost of each statement of each kernel.
pub struct Costs {
    /// With how often the statement ran. A kernel's last entry is for what precedes its first statement.
    sites: Vec<Vec<(Cost, u32)>>,
    /// For each kernel's registers: whether hardware would compute it.
    charged: Vec<Vec<bool>>,
    scratch: Vec<u32>,
}

impl Costs {
    pub fn new(program: &Program) -> Costs {
        Costs {
            sites: program
                .kernels
                .iter()
                .map(|kernel| vec![Default::default(); kernel.sites.len() + 1])
                .collect(),
            charged: program.kernels.iter().map(charged).collect(),
            scratch: vec![],
        }
    }

    pub fn total(&self, program: &Program) -> Cost {
        let mut total = Cost::default();
        self.sites.iter().flatten().for_each(|(cost, _)| total.add(cost, program.subgroup_size));
        total
    }

    /// Each line that ran, with its cost.
    pub fn by_line(&self, program: &Program) -> Vec<(u32, Cost)> {
        let mut lines = std::collections::BTreeMap::<u32, Cost>::new();
        for (kernel, costs) in program.kernels.iter().zip(&self.sites) {
            for (site, (cost, _)) in
                kernel.sites.iter().zip(costs).filter(|(_, (_, runs))| *runs > 0)
            {
                lines
                    .entry(program.source.line(site.span))
                    .or_default()
                    .add(cost, program.subgroup_size);
            }
        }
        lines.into_iter().collect()
    }
}

/// What only the checks need is free, and so is working out which lane a shuffle reads.
fn charged(kernel: &Kernel) -> Vec<bool> {
    let (mut charged, mut statements) =
        (kernel.registers.iter().map(|register| register.is_variable).collect::<Vec<_>>(), vec![]);
    for_each_stmt(&kernel.body, &mut |stmt| statements.push(stmt));
    for stmt in statements.into_iter().rev() {
        let operands = match stmt {
            Stmt::Inst(Inst::Require { .. } | Inst::Note { .. }, _) => vec![],
            Stmt::Inst(Inst::Compute { to, .. }, _) if !charged[to.index()] => vec![],
            Stmt::Inst(Inst::Collective { value, .. }, _) => vec![*value],
            _ => stmt.operands(),
        };
        operands.into_iter().for_each(|reg| charged[reg.index()] = true);
    }
    charged
}

impl Observer for Costs {
    fn observe(&mut self, now: &Now, event: Event) {
        let (group, width) = (now.group, now.program.subgroup_size);
        let is_host_code = group.launch.is_none() && !now.kernel.lock_step;
        let sites = &mut self.sites[group.kernel.index()];
        let index = group.site.map_or(sites.len() - 1, |site| site.index());
        let (cost, runs) = &mut sites[index];
        match event {
            _ if is_host_code => return,
            Event::Executed(Inst::Step(_), _) => return *runs += 1,
            Event::Executed(Inst::Compute { to, op, args }, _)
                if op.is_move(now.kernel.ty(args[0]), now.kernel.ty(*to))
                    || !self.charged[group.kernel.index()][to.index()] =>
            {
                return;
            }
            Event::Executed(
                Inst::Builtin { .. }
                | Inst::Forget { .. }
                | Inst::Reset(_)
                | Inst::Require { .. }
                | Inst::Note { .. },
                _,
            ) => return,
            Event::Releasing(_) => return cost.barriers += 1,
            Event::Executed(..) | Event::Branched { .. } => {}
            _ => return,
        }
        if group
            .site
            .and_then(|site| now.kernel.site(site).unrolled)
            .is_some_and(|factor| factor == 0 || *runs % factor != 1 % factor)
        {
            return;
        }
        cost.lane_instructions += group.active.len() as u64;
        if let (
            Event::Executed(Inst::Compute { .. }, _) | Event::Branched { diverged: false, .. },
            Some(lanes),
        ) = (event, group.unbroken())
        {
            let [first, last] =
                [lanes.start, lanes.end - 1].map(|lane| lane as u64 >> width.ilog2());
            return cost.warp_instructions += last - first + 1;
        }
        let mut offsets = &group.offsets[..];
        for lanes in subgroups(&group.active, width) {
            cost.warp_instructions += 1;
            match event {
                Event::Branched { branch, diverged: true, .. } => {
                    let way = |lane: &u16| group.decisions[branch][usize::from(*lane)];
                    cost.divergent_branches +=
                        u64::from(lanes.iter().any(|lane| way(lane) != way(&lanes[0])));
                }
                Event::Executed(inst, _)
                    if let Some((address, (access, bytes))) =
                        inst.address().zip(access_of(now, inst)) =>
                {
                    let (own, memory);
                    ((own, offsets), memory) =
                        (offsets.split_at(lanes.len()), now.program.memory(address.memory));
                    match (access, memory.space) {
                        (Access::Atomic, _) => {
                            cost.atomic_contention +=
                                (own.len() - pieces(own, 1, 1, &mut self.scratch).len()) as u64
                        }
                        (Access::AtomicRead, _) | (_, Space::Private) => {}
                        (_, Space::Workgroup) => {
                            let (passes, fewest) = bank_passes(own, bytes, &mut self.scratch);
                            cost.bank_conflicts += u64::from(passes - fewest);
                        }
                        (_, Space::Buffer)
                            if matches!(memory.contents, Contents::Argument(_))
                                || memory.writable =>
                        {
                            // A uniform sits in a cache for constants, as a parameter does.
                            cost.global_accesses +=
                                u64::from(memory.writable || memory.element_count().is_some());
                            cost.global_sectors +=
                                sectors(own, bytes, &mut self.scratch).len() as u64;
                        }
                        (_, Space::Buffer) => {}
                    }
                }
                _ => {}
            }
        }
    }
}

/// The distinct aligned pieces of `size` bytes that accesses of `bytes` bytes touch, ascending.
#[inline(always)]
fn pieces<'a>(offsets: &[u32], bytes: u32, size: u32, scratch: &'a mut Vec<u32>) -> &'a [u32] {
    scratch.clear();
    if let [first, .., last] = *offsets
        && last != OUTSIDE
        && offsets.windows(2).fold(true, |all, pair| all & (pair[1] == pair[0].wrapping_add(bytes)))
        && first != OUTSIDE
    {
        scratch.extend(first / size..(last + bytes).div_ceil(size));
        return scratch;
    }
    for &offset in offsets.iter().filter(|&&offset| offset != OUTSIDE) {
        for piece in offset / size..(offset + bytes).div_ceil(size) {
            if scratch.last() != Some(&piece) {
                scratch.push(piece);
            }
        }
    }
    scratch.sort_unstable();
    scratch.dedup();
    scratch
}

/// The sectors of a buffer that one subgroup's access touches.
pub fn sectors<'a>(offsets: &[u32], bytes: u32, scratch: &'a mut Vec<u32>) -> &'a [u32] {
    pieces(offsets, bytes, SECTOR_BYTES, scratch)
}

/// The passes that one subgroup's access to shared memory takes, and the fewest that so many words could.
/// The words are left in `scratch`.
pub fn bank_passes(offsets: &[u32], bytes: u32, scratch: &mut Vec<u32>) -> (u32, u32) {
    let words = pieces(offsets, bytes, 4, scratch);
    if words.first().zip(words.last()).is_some_and(|(first, last)| last - first < BANKS) {
        return (1, 1);
    }
    let mut banks = [0; BANKS as usize];
    words.iter().for_each(|word| banks[(word % BANKS) as usize] += 1);
    (banks.into_iter().max().unwrap_or(0), (words.len() as u32).div_ceil(BANKS))
}
