//! Collects findings, and says who met them and when.

use base::finding::{Finding, Kind, Moment};
use base::source::Span;
use base::words;
use rustc_hash::FxHashMap;
use step::Now;

const MOST: usize = 100;

/// Keeps one finding for each kind and pair of places, however often it happens.
#[derive(Clone, Default)]
pub struct Findings {
    list: Vec<Finding>,
    positions: FxHashMap<Key, usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    kind: Kind,
    /// In the order of the source.
    places: [Span; 2],
}

impl Findings {
    /// Counts one more of the fault at `place`, which is described only if it is the first.
    pub(crate) fn report(&mut self, kind: Kind, place: Span, describe: impl FnOnce() -> Finding) {
        self.report_pair(kind, [place, place], 1, describe);
    }

    pub(crate) fn report_pair(
        &mut self,
        kind: Kind,
        [one, other]: [Span; 2],
        count: u64,
        describe: impl FnOnce() -> Finding,
    ) {
        let key = Key { kind, places: [one.min(other), one.max(other)] };
        match self.positions.get(&key) {
            Some(&position) => self.list[position].count += count,
            None if self.list.len() < MOST => {
                self.positions.insert(key, self.list.len());
                self.list.push(describe());
            }
            None => {}
        }
    }

    /// Takes in a finding from elsewhere, such as another launch.
    pub fn add(&mut self, finding: Finding) {
        let place = |index: usize| finding.labels.get(index).map(|label| label.span);
        let first = place(0).unwrap_or_default();
        let places = [first, place(1).unwrap_or(first)];
        self.report_pair(finding.kind, places, finding.count, || finding);
    }

    /// Errors in the order in which they first happened, then advice.
    pub fn into_list(mut self) -> Vec<Finding> {
        self.list.sort_by_key(|finding| !finding.kind.is_error());
        self.list
    }
}

/// Says when a fault first happened.
pub(crate) trait Happened {
    fn at(self, now: &Now, lanes: Vec<u32>, element: Option<String>) -> Self;
}

impl Happened for Finding {
    fn at(mut self, now: &Now, lanes: Vec<u32>, element: Option<String>) -> Finding {
        self.first = Some(Moment { step: now.step, position: now.position(), lanes, element });
        self
    }
}

/// "lane 3", and its workgroup where there are several.
pub(crate) fn lane_name(now: &Now, lane: usize, workgroup: u32) -> String {
    match now.group.grid {
        _ if now.group.launch.is_none() && now.kernel.lanes() == 1 => "the host".into(),
        [1, 1, 1] => format!("lane {lane}"),
        _ => format!("lane {lane} of workgroup {workgroup}"),
    }
}

/// The same for a lane of the running workgroup, to begin a sentence.
pub(crate) fn subject(now: &Now, lane: usize) -> String {
    words::capitalised(&lane_name(now, lane, now.group.index))
}
