//! ISPC's `foreach` family.

use super::{Binding, Lowered, Lowerer};
use crate::tree::{Expr, Heading, LocalId, Range, Statement};
use base::finding::Finding;
use ir::{Builtin, Collective, Label, Op, Reg, Scalar, SiteKind, Stmt};

/// One range of a `foreach`.
struct Axis {
    local: LocalId,
    first: Reg,
    end: Reg,
    /// How many lanes lie along it.
    lanes: u32,
}

/// How many lanes lie along each of `rank` ranges.
fn tile(width: u32, rank: usize, is_tiled: bool) -> Vec<u32> {
    // ispc gives the spare lanes of three ranges to the later two.
    match (rank, width) {
        (3, 8) if is_tiled => return vec![2, 2, 2],
        (3, 64) if is_tiled => return vec![2, 4, 8],
        _ => {}
    }
    let mut lanes = vec![1; rank];
    for doubling in 0..width.ilog2() as usize {
        let from_last = if is_tiled { doubling % rank } else { 0 };
        lanes[rank - 1 - from_last] *= 2;
    }
    lanes
}

impl Lowerer<'_> {
    pub(super) fn foreach(
        &mut self,
        ranges: &[Range],
        is_tiled: bool,
        heading: Heading,
        body: &[Statement],
    ) -> Lowered<()> {
        if self.knowledge.masks > 0 {
            return Err(Finding::unsupported(
                heading.span,
                "a `foreach` that only some lanes reach",
            ));
        }
        self.step(heading.span, None, SiteKind::Statement);
        let mut axes = vec![];
        for (range, lanes) in ranges.iter().zip(tile(self.context.width, ranges.len(), is_tiled)) {
            let first = self.register(&range.first)?;
            axes.push(Axis { local: range.local, first, end: self.register(&range.end)?, lanes });
        }
        self.foreach_axis(&axes, &mut vec![], heading, body)
    }

    /// Loops over the axis after those that `indices` are from.
    fn foreach_axis(
        &mut self,
        axes: &[Axis],
        indices: &mut Vec<Reg>,
        heading: Heading,
        body: &[Statement],
    ) -> Lowered<()> {
        let axis = &axes[indices.len()];
        let lanes_inside: u32 = axes[indices.len() + 1..].iter().map(|inner| inner.lanes).product();
        let counter = self.builder.mutable(Scalar::I32);
        self.builder.assign(counter, axis.first);
        self.looped(false, |this, exit| {
            let base = this.count_up(counter, axis.lanes, exit, axis.end);
            let lane = this.builder.builtin(Builtin::LaneIndex);
            let mut within = this.builder.with(Op::Shr, lane, lanes_inside.ilog2());
            if axis.lanes != this.context.width {
                within = this.builder.with(Op::And, within, axis.lanes - 1);
            }
            let within = match axis.lanes {
                1 => this.builder.like(base, 0.0),
                _ => this.builder.convert(within, Scalar::I32),
            };
            indices.push(this.builder.binary(Op::Add, base, within));
            if indices.len() < axes.len() {
                return this.foreach_axis(axes, indices, heading, body);
            }
            this.scoped(|this| this.foreach_pass(axes, indices, exit, heading, body))
        })
    }

    fn foreach_pass(
        &mut self,
        axes: &[Axis],
        indices: &[Reg],
        exit: Label,
        heading: Heading,
        body: &[Statement],
    ) -> Lowered<()> {
        self.step(heading.span, None, SiteKind::Statement);
        let mut is_inside = self.builder.bool(true);
        for (axis, &index) in axes.iter().zip(indices) {
            self.bind(axis.local, Binding::Registers(vec![index]));
            let is_before_end = self.builder.binary(Op::Lt, index, axis.end);
            is_inside = self.builder.binary(Op::And, is_inside, is_before_end);
        }
        let (then, ()) = self.nested(true, |this| this.loop_body(exit, heading.span, body))?;
        self.push_branch(heading.subject, is_inside, then, vec![]);
        Ok(())
    }

    /// Each pass takes the first lane that is left, and with it those of the same value.
    pub(super) fn foreach_unique(
        &mut self,
        local: LocalId,
        values: Option<&Expr>,
        heading: Heading,
        body: &[Statement],
    ) -> Lowered<()> {
        self.step(heading.span, None, SiteKind::Statement);
        let own = match values {
            Some(values) => self.register(values)?,
            None => {
                let lane = self.builder.builtin(Builtin::LaneIndex);
                self.builder.convert(lane, Scalar::I32)
            }
        };
        let scalar = self.builder.ty(own);
        self.looped(true, |this, exit| {
            this.scoped(|this| {
                this.step(heading.span, None, SiteKind::Statement);
                let first = this.builder.collective(Collective::First, own, None);
                this.bind(local, Binding::Registers(vec![first]));
                // By bits, so that a NaN has its turn too.
                let bits =
                    if scalar.is_float() { Scalar::integer(scalar.size(), false) } else { scalar };
                let [own, first] = [own, first].map(|reg| this.builder.bitcast(reg, bits));
                let has_turn = this.builder.binary(Op::Eq, own, first);
                let (mut then, ()) =
                    this.nested(true, |this| this.loop_body(exit, heading.span, body))?;
                then.push(Stmt::Exit(exit));
                this.push_branch(heading.subject, has_turn, then, vec![]);
                Ok(())
            })
        })
    }
}
