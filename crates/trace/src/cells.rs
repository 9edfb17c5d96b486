//! The source's variables at one moment, taken apart into scalars.

use ir::{Reg, Scalar, SiteId, Variable};
use step::Now;

/// The most scalars of one variable that are shown.
const MOST_CELLS: usize = 16;

/// One scalar of a variable, across the lanes.
#[derive(Clone)]
pub struct Cell {
    pub variable: String,
    /// Such as `.x`; empty for a scalar variable.
    pub path: String,
    pub scalar: Scalar,
    /// `None` for a variable that lives in memory.
    pub register: Option<Reg>,
    pub lanes: Vec<u64>,
}

impl Cell {
    /// Such as `id.x`.
    pub fn full_name(&self) -> String {
        format!("{}{}", self.variable, self.path)
    }

    /// Whether every lane has the same value.
    pub fn is_uniform(&self) -> bool {
        self.lanes.iter().all(|&bits| bits == self.lanes[0])
    }
}

/// The variables visible at `site`, in order of declaration.
pub fn cells(now: &Now, site: SiteId) -> Vec<Cell> {
    let mut innermost_first: Vec<&Variable> = vec![];
    for variable in now.kernel.scope(site) {
        let is_shadowed = innermost_first.iter().any(|inner| inner.name == variable.name);
        if !is_shadowed {
            innermost_first.push(variable);
        }
    }

    let mut cells = vec![];
    for variable in innermost_first.into_iter().rev() {
        let ty = &now.program.memory(variable.memory).ty;
        for (offset, scalar) in ty.scalars().into_iter().take(MOST_CELLS) {
            let register = register_at(variable, offset);
            let lanes = match register {
                Some(register) => now.group.register(register).to_vec(),
                None => stored_values(now, variable, offset, scalar),
            };
            cells.push(Cell {
                variable: variable.name.clone(),
                path: ty.leaf(offset.into(), 1).path,
                scalar,
                register,
                lanes,
            });
        }
    }
    cells
}

fn register_at(variable: &Variable, offset: u32) -> Option<Reg> {
    let registers = variable.registers.as_ref()?;
    let (_, register) = registers.iter().find(|(own_offset, _)| *own_offset == offset)?;
    Some(*register)
}

/// A variable that the kernel never touches has no bytes, and reads as zero.
fn stored_values(now: &Now, variable: &Variable, offset: u32, scalar: Scalar) -> Vec<u64> {
    let value_in = |lane| match now.bytes(variable.memory, lane).get(offset as usize..) {
        None | Some([]) => 0,
        Some(bytes) => scalar.read(bytes),
    };
    (0..now.group.pcs.len()).map(value_in).collect()
}
