//! The current step in one subgroup: its busy lanes, and the sectors or banks that it touches.

use crate::scene::Scene;
use check::{Access, bank_passes, sectors};
use ir::Space;
use std::ops::Range;
use trace::{Accessed, Detail};

const WORD_BYTES: u32 = 4;
const SECTOR_BYTES: u32 = 32;
const BANKS: usize = 32;
const MOST_ACCESSES: usize = 6;
const MOST_SECTORS: usize = 64;

pub(super) struct ThisStep {
    pub subgroup_word: &'static str,
    /// That of the chosen lane if it runs, or else of the first that does.
    pub subgroup: u32,
    /// For each lane of the subgroup, whether it runs.
    pub slots: Vec<bool>,
    pub accesses: Vec<AccessCost>,
}

pub(super) struct AccessCost {
    pub access: Access,
    pub memory_name: String,
    pub traffic: Traffic,
}

pub(super) enum Traffic {
    /// Atomics on one address wait for each other.
    Queue { longest: usize },
    /// A buffer moves in whole sectors.
    Sectors { count: usize, shown: Vec<Sector> },
    /// Each bank of workgroup memory gives one word in a pass.
    Banks { conflicts: u32, words_by_bank: Vec<usize> },
}

pub(super) struct Sector {
    pub bytes: Range<u32>,
    /// For each of its words, whether the access wanted it.
    pub needed: Vec<bool>,
}

impl ThisStep {
    pub fn new(scene: &Scene, detail: &Detail) -> ThisStep {
        let size = scene.now.program.subgroup_size;
        let subgroup = detail.active_or_first(scene.lane) / size;
        let lanes = subgroup * size..(subgroup + 1) * size;
        let accesses = detail.accesses.iter().take(MOST_ACCESSES);
        ThisStep {
            subgroup_word: scene.subgroup_word(),
            subgroup,
            slots: lanes.clone().map(|lane| detail.is_active(lane)).collect(),
            accesses: accesses
                .filter_map(|accessed| access_cost(scene, accessed, &lanes))
                .collect(),
        }
    }
}

/// `None` if it costs these lanes nothing.
fn access_cost(scene: &Scene, accessed: &Accessed, lanes: &Range<u32>) -> Option<AccessCost> {
    let memory = scene.now.program.memory(accessed.memory);
    let offsets: Vec<u32> = accessed
        .lanes
        .iter()
        .filter(|access| access.is_in_bounds && lanes.contains(&access.lane))
        .map(|access| access.offset)
        .collect();
    if offsets.is_empty() {
        return None;
    }
    let traffic = match (memory.space, accessed.access) {
        (Space::Private, _) => return None,
        (_, Access::Atomic | Access::AtomicRead) => queue(&offsets),
        (Space::Buffer, _) => sector_traffic(&offsets, accessed.bytes),
        (Space::Workgroup, _) => bank_traffic(&offsets, accessed.bytes),
    };
    Some(AccessCost { access: accessed.access, memory_name: memory.name.clone(), traffic })
}

fn queue(offsets: &[u32]) -> Traffic {
    let length_at = |offset: &u32| offsets.iter().filter(|other| *other == offset).count();
    Traffic::Queue { longest: offsets.iter().map(length_at).max().unwrap_or(0) }
}

fn sector_traffic(offsets: &[u32], bytes: u32) -> Traffic {
    let is_needed = |word_start: u32| {
        let word_end = word_start + WORD_BYTES;
        offsets.iter().any(|&offset| offset < word_end && word_start < offset + bytes)
    };
    let mut scratch = vec![];
    let touched = sectors(offsets, bytes, &mut scratch);
    let mut shown = vec![];
    for number in touched.iter().take(MOST_SECTORS) {
        let bytes = number * SECTOR_BYTES..(number + 1) * SECTOR_BYTES;
        let needed = bytes.clone().step_by(WORD_BYTES as usize).map(is_needed).collect();
        shown.push(Sector { bytes, needed });
    }
    Traffic::Sectors { count: touched.len(), shown }
}

fn bank_traffic(offsets: &[u32], bytes: u32) -> Traffic {
    let mut words = vec![];
    let (passes, fewest_passes) = bank_passes(offsets, bytes, &mut words);
    let mut words_by_bank = vec![0; BANKS];
    for word in words {
        words_by_bank[word as usize % BANKS] += 1;
    }
    Traffic::Banks { conflicts: passes - fewest_passes, words_by_bank }
}

#[cfg(test)]
mod tests {
    use super::{Traffic, bank_traffic, queue, sector_traffic};
    use expect_test::{Expect, expect};
    use protocol::markup::put;

    fn check(traffic: Traffic, expect: Expect) {
        let mut out = String::new();
        match traffic {
            Traffic::Queue { longest } => put!(out, "{longest} in a queue"),
            Traffic::Sectors { count, shown } => {
                put!(out, "{count} sectors:");
                for sector in shown {
                    let words = sector.needed.iter().map(|&needed| if needed { '#' } else { '.' });
                    put!(out, " {:?} {}", sector.bytes, words.collect::<String>());
                }
            }
            Traffic::Banks { conflicts, words_by_bank } => {
                put!(out, "{conflicts} conflicts: {:?}", &words_by_bank[..4]);
            }
        }
        expect.assert_eq(&out);
    }

    #[test]
    fn an_access_may_straddle_sectors() {
        check(sector_traffic(&[0, 28], 8), expect!["2 sectors: 0..32 ##.....# 32..64 #......."]);
    }

    #[test]
    fn different_words_of_a_bank_conflict_but_the_same_word_does_not() {
        check(bank_traffic(&[0, 128, 256, 4], 4), expect!["2 conflicts: [3, 1, 0, 0]"]);
        check(bank_traffic(&[8, 8, 8, 8], 4), expect!["0 conflicts: [0, 0, 1, 0]"]);
    }

    #[test]
    fn the_busiest_address_sets_the_queue() {
        check(queue(&[0, 4, 0, 0]), expect!["3 in a queue"]);
    }
}
