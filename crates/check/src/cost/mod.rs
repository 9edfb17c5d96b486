//! Counts what a run would cost on a model GPU. docs/cost-model.md states the model.

mod memory;

pub use memory::{bank_passes, sectors};

use crate::{Access, access_of};
use base::cost::Cost;
use ir::{Contents, Inst, Kernel, Memory, Program, Space, Stmt, for_each_stmt};
use std::collections::BTreeMap;
use step::{Event, Now, Observer, subgroups};

/// The cost of each statement of each kernel.
pub struct Costs {
    /// By kernel, then by site. A kernel's last entry is for what precedes its first statement.
    sites: Vec<Vec<SiteCost>>,
    /// By kernel, then by register: whether hardware would compute it.
    charged: Vec<Vec<bool>>,
    scratch: Vec<u32>,
}

#[derive(Clone, Default)]
struct SiteCost {
    cost: Cost,
    runs: u32,
}

impl Costs {
    pub fn new(program: &Program) -> Costs {
        let nothing_yet = |kernel: &Kernel| vec![SiteCost::default(); kernel.sites.len() + 1];
        Costs {
            sites: program.kernels.iter().map(nothing_yet).collect(),
            charged: program.kernels.iter().map(charged_registers).collect(),
            scratch: vec![],
        }
    }

    pub fn total(&self, program: &Program) -> Cost {
        let mut total = Cost::default();
        for site in self.sites.iter().flatten() {
            total.add(&site.cost, program.subgroup_size);
        }
        total
    }

    /// Each line of the main file that ran, with its cost.
    pub fn by_line(&self, program: &Program) -> Vec<(u32, Cost)> {
        let source = &program.source;
        let mut lines = BTreeMap::<u32, Cost>::new();
        for (kernel, costs) in program.kernels.iter().zip(&self.sites) {
            for (site, SiteCost { cost, runs }) in kernel.sites.iter().zip(costs) {
                if *runs > 0 && source.header_of(site.span).is_none() {
                    lines
                        .entry(source.line(site.span))
                        .or_default()
                        .add(cost, program.subgroup_size);
                }
            }
        }
        lines.into_iter().collect()
    }

    /// Whether hardware would issue an instruction for `inst`.
    fn is_issued(&self, now: &Now, inst: &Inst) -> bool {
        let kernel = now.kernel;
        match inst {
            Inst::Compute { to, op, args } => {
                let is_charged = self.charged[now.group.kernel.index()][to.index()];
                is_charged && !op.is_move(kernel.ty(args[0]), kernel.ty(*to))
            }
            Inst::Load { address, .. } => {
                now.program.memory(address.memory).contents != Contents::Launch
            }
            Inst::Builtin { .. }
            | Inst::Forget { .. }
            | Inst::Reset(_)
            | Inst::Require { .. }
            | Inst::Note { .. } => false,
            _ => true,
        }
    }

    fn current_site(&mut self, now: &Now) -> &mut SiteCost {
        let sites = &mut self.sites[now.group.kernel.index()];
        let index = now.group.site.map_or(sites.len() - 1, |site| site.index());
        &mut sites[index]
    }

    fn issue(&mut self, now: &Now, event: Event) {
        let group = now.group;
        let width = now.program.subgroup_size;
        let mut scratch = std::mem::take(&mut self.scratch);
        let SiteCost { cost, runs } = self.current_site(now);
        if !is_unrolled_away(now, *runs) {
            cost.lane_instructions += group.active.len() as u64;
            cost.warp_instructions += match group.unbroken() {
                Some(lanes) => {
                    ((lanes.end - 1) >> width.ilog2()) - (lanes.start >> width.ilog2()) + 1
                }
                None => subgroups(&group.active, width).count(),
            } as u64;
            match event {
                Event::Branched { branch, diverged: true, .. } => {
                    count_divergence(cost, now, branch)
                }
                Event::Executed(inst, _) => count_traffic(cost, now, inst, &mut scratch),
                _ => {}
            }
        }
        self.scratch = scratch;
    }
}

impl Observer for Costs {
    fn observe(&mut self, now: &Now, event: Event) {
        let is_host_code = now.group.launch.is_none() && !now.kernel.lock_step;
        match event {
            _ if is_host_code => {}
            Event::Executed(Inst::Step(_), _) => self.current_site(now).runs += 1,
            Event::Releasing(_) => self.current_site(now).cost.barriers += 1,
            Event::Executed(inst, _) if self.is_issued(now, inst) => self.issue(now, event),
            Event::Branched { .. } => self.issue(now, event),
            _ => {}
        }
    }
}

/// What only the checks need is free, and so is working out which lane a shuffle reads.
fn charged_registers(kernel: &Kernel) -> Vec<bool> {
    let mut charged: Vec<bool> = kernel.registers.iter().map(|own| own.is_variable).collect();
    let mut statements = vec![];
    for_each_stmt(&kernel.body, &mut |stmt| statements.push(stmt));
    for stmt in statements.into_iter().rev() {
        let operands = match stmt {
            Stmt::Inst(Inst::Require { .. } | Inst::Note { .. }, _) => vec![],
            Stmt::Inst(Inst::Compute { to, .. }, _) if !charged[to.index()] => vec![],
            Stmt::Inst(Inst::Collective { value, .. }, _) => vec![*value],
            _ => stmt.operands(),
        };
        for reg in operands {
            charged[reg.index()] = true;
        }
    }
    charged
}

/// Whether the statement tests or advances an unrolled loop, in one of the passes that do not.
fn is_unrolled_away(now: &Now, runs: u32) -> bool {
    match now.group.site.and_then(|site| now.kernel.site(site).unrolled) {
        None => false,
        Some(0) => true,
        Some(factor) => runs % factor != 1 % factor,
    }
}

fn count_divergence(cost: &mut Cost, now: &Now, branch: usize) {
    let way = |lane: &u16| now.group.decisions[branch][usize::from(*lane)];
    for lanes in subgroups(&now.group.active, now.program.subgroup_size) {
        cost.divergent_branches += u64::from(lanes.iter().any(|lane| way(lane) != way(&lanes[0])));
    }
}

fn count_traffic(cost: &mut Cost, now: &Now, inst: &Inst, scratch: &mut Vec<u32>) {
    let Some((address, (access, bytes))) = inst.address().zip(access_of(now, inst)) else { return };
    let memory = now.program.memory(address.memory);
    let mut rest = &now.group.offsets[..];
    for lanes in subgroups(&now.group.active, now.program.subgroup_size) {
        let offsets = rest.split_off(..lanes.len()).unwrap_or_default();
        match (access, memory.space) {
            (Access::Atomic, _) => cost.atomic_contention += memory::repeats(offsets, scratch),
            (Access::AtomicRead, _) | (_, Space::Private) => {}
            (_, Space::Workgroup) => {
                let (passes, fewest) = bank_passes(offsets, bytes, scratch);
                cost.bank_conflicts += u64::from(passes - fewest);
            }
            (_, Space::Buffer) if is_table(memory) => {}
            (_, Space::Buffer) => {
                // A uniform sits in a cache for constants, as a parameter does.
                let is_uniform = !memory.writable && memory.element_count().is_none();
                cost.global_accesses += u64::from(!is_uniform);
                cost.global_sectors += sectors(offsets, bytes, scratch).len() as u64;
            }
        }
    }
}

/// Whether it is a constant of the source, which hardware keeps with the code.
fn is_table(buffer: &Memory) -> bool {
    !buffer.writable && !matches!(buffer.contents, Contents::Argument(_))
}
