//! Operations in which the active lanes of a subgroup exchange values.

use crate::Workgroup;
use ir::{Collective, Program, Reg};

/// The active lanes, one subgroup at a time.
pub fn subgroups(active: &[u16], width: u32) -> impl Iterator<Item = &[u16]> {
    let mut rest = active;
    std::iter::from_fn(move || {
        let last_of_subgroup = u32::from(*rest.first()?) | (width - 1);
        let len = rest.partition_point(|&lane| u32::from(lane) <= last_of_subgroup);
        rest.split_off(..len)
    })
}

/// The lane that `lane` reads in a shuffle that names `wanted`.
pub fn shuffle_source(lane: usize, wanted: u64, width: usize) -> usize {
    (lane & !(width - 1)) | (wanted as usize & (width - 1))
}

pub(super) fn exchange(
    group: &mut Workgroup,
    program: &Program,
    to: Reg,
    op: Collective,
    value: Reg,
    wanted: Reg,
) {
    let ty = program.kernel(group.kernel).ty(to);
    let width = program.subgroup_size;
    let mut results = std::mem::take(&mut group.registers[to.index()]);
    let values = group.register(value);
    for subgroup in subgroups(&group.active, width) {
        let lanes = subgroup.iter().map(|&lane| usize::from(lane));
        match op {
            Collective::First => {
                for lane in lanes {
                    results[lane] = values[usize::from(subgroup[0])];
                }
            }
            Collective::Shuffle => {
                for lane in lanes {
                    let source = shuffle_source(lane, group.register(wanted)[lane], width as usize);
                    results[lane] = values.get(source).copied().unwrap_or(0);
                }
            }
            Collective::Reduce(combine) => {
                let add = |total, lane: usize| combine.eval(ty, ty, [total, values[lane], 0]);
                let total = lanes.clone().fold(combine.identity(ty), add);
                for lane in lanes {
                    results[lane] = total;
                }
            }
            Collective::InclusiveScan(combine) | Collective::ExclusiveScan(combine) => {
                let is_exclusive = matches!(op, Collective::ExclusiveScan(_));
                let mut before = combine.identity(ty);
                for lane in lanes {
                    let after = combine.eval(ty, ty, [before, values[lane], 0]);
                    results[lane] = if is_exclusive { before } else { after };
                    before = after;
                }
            }
        }
    }
    group.registers[to.index()] = results;
}
