//! Launches what one dispatch cannot say: part of a grid, or one longer than the adapter allows.
//!
//! The workgroups to run are laid out in rows of one width. The kernel is rewritten to work out its
//! place in the original grid, and the spare workgroups that fill the last row return at once.

use ir::{Builder, Builtin, Inst, Kernel, Label, Op, Reg, Stmt, for_each_block_mut};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fold {
    original: [u32; 3],
    /// The workgroups to run, counted along the original's x first.
    first: u32,
    end: u32,
    rows: u32,
}

impl Fold {
    /// `None` if `workgroups` is all of a grid whose axes fit in `limit`.
    pub fn needed_for(grid: [u32; 3], workgroups: Range<u32>, limit: u32) -> Option<Fold> {
        let is_whole = workgroups == (0..grid.iter().product());
        if is_whole && grid.iter().all(|&axis| axis <= limit) {
            return None;
        }
        let rows = (workgroups.len() as u32).div_ceil(limit);
        Some(Fold { original: grid, first: workgroups.start, end: workgroups.end, rows })
    }

    /// The grid to dispatch in place of the original.
    pub fn grid(self) -> [u32; 3] {
        [(self.end - self.first).div_ceil(self.rows), self.rows, 1]
    }

    /// The position along `axis` of the original's workgroup with this `index`.
    fn coordinate(self, builder: &mut Builder, index: Reg, axis: usize) -> Reg {
        let per_step: u32 = self.original[..axis].iter().product();
        let is_outermost = self.original[axis + 1..].iter().all(|&later| later == 1);
        let mut steps = index;
        if per_step > 1 {
            steps = builder.with(Op::Div, index, per_step);
        }
        if is_outermost { steps } else { builder.with(Op::Rem, steps, self.original[axis]) }
    }

    /// The kernel to dispatch in place of `original`.
    pub fn kernel(self, original: &Kernel) -> Kernel {
        let kernel = Kernel { as_written: None, ..original.clone() };
        let (mut builder, mut body) = Builder::reopen(vec![], kernel);

        let column = builder.builtin(Builtin::WorkgroupId(0));
        let row = builder.builtin(Builtin::WorkgroupId(1));
        let width = builder.u32(self.grid()[0]);
        let within = builder.multiply_add(row, width, column);
        let index = builder.with(Op::Add, within, self.first);
        let is_spare = builder.with(Op::Ge, index, self.end);
        builder.branch(is_spare, vec![Stmt::Exit(Label::KERNEL)], vec![]);
        let position = [0, 1, 2].map(|axis| self.coordinate(&mut builder, index, axis));
        let counts = self.original.map(|count| builder.u32(count));

        for_each_block_mut(&mut body, &mut |block| {
            for stmt in block {
                let Stmt::Inst(Inst::Builtin { to, builtin }, span) = *stmt else { continue };
                let value = match builtin {
                    Builtin::WorkgroupId(axis) => position[axis],
                    Builtin::WorkgroupCount(axis) => counts[axis],
                    _ => continue,
                };
                *stmt = Stmt::Inst(Inst::Compute { to, op: Op::Copy, args: [value; 3] }, span);
            }
        });
        builder.kernel.body.append(&mut body);
        builder.kernel
    }
}

#[cfg(test)]
mod tests {
    use super::Fold;
    use crate::testing::{check_kernel, element, program};
    use expect_test::expect;
    use ir::{Builtin, Scalar, Space};

    #[test]
    fn only_a_part_or_a_long_grid_is_folded() {
        let folded = |grid, workgroups| Fold::needed_for(grid, workgroups, 100).map(Fold::grid);
        assert_eq!(folded([100, 100, 1], 0..10_000), None);
        assert_eq!(folded([100, 1, 1], 98..100), Some([2, 1, 1]));
        assert_eq!(folded([1, 101, 1], 0..101), Some([51, 2, 1]));
        assert_eq!(folded([300, 1, 1], 0..300), Some([100, 3, 1]));
    }

    #[test]
    fn the_kernel_sees_the_original_row() {
        let program = program(|builder| {
            let position = builder.builtin(Builtin::WorkgroupId(0));
            let count = builder.builtin(Builtin::WorkgroupCount(0));
            let place = element(builder, "counts", Space::Buffer, Scalar::U32, position);
            builder.store(&place, &[count]);
        });
        let fold = Fold::needed_for([101, 1, 1], 0..101, 100).unwrap();
        check_kernel(
            &program,
            &fold.kernel(&program.kernels[0]),
            expect![[r#"
            @group(0) @binding(0) var<storage, read_write> counts: array<u32>;

            @compute @workgroup_size(8, 1, 1)
            fn main(@builtin(workgroup_id) group_id: vec3<u32>) {
                let t = (group_id.y * 51u) + group_id.x;
                if t >= 101u {
                    return;
                }
                counts[t] = 101u;
            }
        "#]],
        );
    }
}
