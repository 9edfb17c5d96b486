//! Launches a row of workgroups that is longer than the adapter allows.
//!
//! The row is cut into several of one width, which are stacked along y. The kernel is rewritten to
//! work out its place in the original row, and the spare workgroups that fill the last row return
//! at once.

use ir::{Builder, Builtin, Inst, Kernel, Label, Op, Stmt, for_each_block_mut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fold {
    /// The workgroups in the original row.
    count: u32,
    width: u32,
    rows: u32,
}

impl Fold {
    /// `None` if the grid's x fits in `limit`, or if its y is in use.
    pub fn needed_for([count, y, _]: [u32; 3], limit: u32) -> Option<Fold> {
        if count <= limit || y != 1 {
            return None;
        }
        let rows = count.div_ceil(limit);
        Some(Fold { count, width: count.div_ceil(rows), rows })
    }

    /// The grid to dispatch in place of the original.
    pub fn grid(self, [_, _, z]: [u32; 3]) -> [u32; 3] {
        [self.width, self.rows, z]
    }

    /// The kernel to dispatch in place of `original`.
    pub fn kernel(self, original: &Kernel) -> Kernel {
        let kernel = Kernel { as_written: None, ..original.clone() };
        let (mut builder, mut body) = Builder::reopen(vec![], kernel);

        let column = builder.builtin(Builtin::WorkgroupId(0));
        let row = builder.builtin(Builtin::WorkgroupId(1));
        let width = builder.u32(self.width);
        let position = builder.multiply_add(row, width, column);
        let zero = builder.u32(0);
        let one = builder.u32(1);
        let count = builder.u32(self.count);
        let is_spare = builder.binary(Op::Ge, position, count);
        builder.branch(is_spare, vec![Stmt::Exit(Label::KERNEL)], vec![]);

        for_each_block_mut(&mut body, &mut |block| {
            for stmt in block {
                let Stmt::Inst(Inst::Builtin { to, builtin }, span) = *stmt else { continue };
                let value = match builtin {
                    Builtin::WorkgroupId(0) => position,
                    Builtin::WorkgroupId(1) => zero,
                    Builtin::WorkgroupCount(0) => count,
                    Builtin::WorkgroupCount(1) => one,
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
    fn only_one_long_row_is_folded() {
        let folded = |grid| Fold::needed_for(grid, 100).map(|fold| fold.grid(grid));
        assert_eq!(folded([100, 1, 1]), None);
        assert_eq!(folded([101, 2, 1]), None);
        assert_eq!(folded([101, 1, 7]), Some([51, 2, 7]));
        assert_eq!(folded([300, 1, 1]), Some([100, 3, 1]));
    }

    #[test]
    fn the_kernel_sees_the_original_row() {
        let program = program(|builder| {
            let position = builder.builtin(Builtin::WorkgroupId(0));
            let count = builder.builtin(Builtin::WorkgroupCount(0));
            let place = element(builder, "counts", Space::Buffer, Scalar::U32, position);
            builder.store(&place, &[count]);
        });
        let fold = Fold::needed_for([101, 1, 1], 100).unwrap();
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
