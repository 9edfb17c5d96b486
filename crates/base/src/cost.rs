//! The counters of the cost model. docs/cost-model.md says what each counts.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    pub warp_instructions: u64,
    /// The lanes that were active in those instructions.
    pub lane_instructions: u64,
    /// Their share of all the lanes in those instructions.
    pub utilisation: f64,
    pub divergent_branches: u64,
    pub barriers: u64,
    /// Atomics that had to wait for another lane of their subgroup on the same address.
    pub atomic_contention: u64,
    pub global_accesses: u64,
    pub global_sectors: u64,
    pub bank_conflicts: u64,
}

impl Cost {
    /// The field with this name.
    pub fn counter(&self, name: &str) -> Option<f64> {
        serde_json::json!(self).get(name)?.as_f64()
    }

    /// `width` is the number of lanes in a subgroup.
    pub fn add(&mut self, other: &Cost, width: u32) {
        self.warp_instructions += other.warp_instructions;
        self.lane_instructions += other.lane_instructions;
        self.divergent_branches += other.divergent_branches;
        self.barriers += other.barriers;
        self.atomic_contention += other.atomic_contention;
        self.global_accesses += other.global_accesses;
        self.global_sectors += other.global_sectors;
        self.bank_conflicts += other.bank_conflicts;
        self.utilisation = self.lane_instructions as f64
            / (self.warp_instructions * u64::from(width)).max(1) as f64;
    }
}
