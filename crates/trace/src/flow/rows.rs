//! Gives each statement, in each iteration of its loops, a row. Every workgroup and schedule gets the same rows.

use super::NodeId;
use crate::cells;
use ir::{Inst, SiteId};
use rustc_hash::FxHashMap;
use step::{Code, Now, Region, RegionKind};

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// The variable or array that its values are put in, or loaded from.
    pub name: String,
    /// The loop counters, such as `stride 4`.
    pub round: String,
    pub launch: Option<u32>,
    pub lanes: u32,
    /// Columns for each workgroup of its launch.
    pub group_width: u32,
    /// How many barriers its workgroup had passed.
    pub barriers: u32,
    /// Its drawn nodes, by column.
    pub nodes: Vec<NodeId>,
    /// Sorts rows into program order.
    pub(super) order: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Rows {
    pub rows: Vec<Row>,
    /// Counts launch boundaries, so that the host's rows fall between the launches.
    pub phase: u32,
    pub barriers: u32,
    /// Counts the instructions of the current step.
    pub slot: u32,
    known: FxHashMap<Vec<u32>, u32>,
    /// For each lane: the start and iteration of each loop that it is in, and then its statement.
    paths: Vec<std::rc::Rc<Vec<u32>>>,
    current: std::rc::Rc<Vec<u32>>,
}

fn loops<'a>(now: &Now<'a>, site: SiteId) -> impl Iterator<Item = &'a Region> {
    now.listing.around(site).filter(|region| matches!(region.kind, RegionKind::Loop(_)))
}

impl Rows {
    pub fn begin_workgroup(&mut self) {
        (self.paths, self.current, self.slot, self.barriers) = Default::default();
    }

    pub fn begin_step(&mut self, now: &Now, site: SiteId) {
        self.paths.resize(now.group.pcs.len(), Default::default());
        let (before, pc) =
            (&self.paths[usize::from(now.group.active[0])], now.listing.steps[site.index()]);
        let (mut path, mut common) = (vec![], 0);
        for (depth, region) in loops(now, site).enumerate() {
            let goes_on = common == depth
                && before.len() > 2 * depth + 1
                && before[2 * depth] == region.code.start;
            common += usize::from(goes_on);
            path.extend([region.code.start, if goes_on { before[2 * depth + 1] } else { 0 }]);
        }
        if common > 0 && before.last().is_some_and(|&last| pc <= last) {
            path[2 * common - 1] += 1;
        }
        path.push(pc);
        (self.current, self.slot) = (path.into(), 0);
        now.group
            .active
            .iter()
            .for_each(|&lane| self.paths[usize::from(lane)] = self.current.clone());
    }

    /// The row for one component of the current instruction.
    pub fn row(&mut self, now: &Now, component: usize, name: impl FnOnce() -> String) -> u32 {
        let order = [&[self.phase], &self.current[..], &[self.slot, component as u32]].concat();
        *self.known.entry(order).or_insert_with_key(|order| {
            let round =
                now.group.site.map(|site| round(now, site, &self.current)).unwrap_or_default();
            let (launch, lanes) = (now.group.launch, now.kernel.lanes());
            self.rows.push(Row {
                name: name(),
                round,
                launch,
                lanes,
                barriers: self.barriers,
                order: order.clone(),
                ..Row::default()
            });
            self.rows.len() as u32 - 1
        })
    }
}

/// Names the current iteration by each loop's counter: a variable of its heading that it assigns, and that all lanes agree on.
fn round(now: &Now, site: SiteId, path: &[u32]) -> String {
    /// Naming costs a look at every variable, and nobody reads this far down.
    const MOST_NAMED: u32 = 256;
    let name = |(region, iteration): (&Region, u32)| {
        let RegionKind::Loop(span) = region.kind else { return String::new() };
        let heading = now.program.source.slice(span).split('{').next().unwrap_or_default();
        let code = &now.listing.code[region.code.start as usize..region.code.end as usize];
        let is_assigned = |reg| {
            code.iter()
                .any(|code| matches!(code, Code::Inst(Inst::Compute { to, .. }, _) if *to == reg))
        };
        let variables = if iteration < MOST_NAMED { cells(now, site) } else { vec![] };
        let first = usize::from(now.group.active[0]);
        let counter = heading.split(|c: char| !c.is_alphanumeric() && c != '_').find_map(|word| {
            let cell = variables.iter().find(|cell| {
                cell.variable == word
                    && cell.path.is_empty()
                    && cell.register.is_some_and(is_assigned)
            })?;
            let agrees = now
                .group
                .active
                .iter()
                .all(|&lane| cell.lanes[usize::from(lane)] == cell.lanes[first]);
            agrees.then(|| format!("{word} {}", cell.scalar.show(cell.lanes[first])))
        });
        counter.unwrap_or(format!("round {}", iteration + 1))
    };
    loops(now, site)
        .zip(path.iter().skip(1).step_by(2).copied())
        .map(name)
        .collect::<Vec<_>>()
        .join(", ")
        .replace(", round ", ".")
}
