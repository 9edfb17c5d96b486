//! ISPC's `foreach` family.

use super::*;
use ast::Statement;
use ir::{Builtin, Collective, SiteKind};

/// How many lanes lie along each of `rank` ranges.
fn tile(width: u32, rank: usize, is_tiled: bool) -> Vec<u32> {
    let mut lanes = vec![1; rank];
    for doubling in 0..width.ilog2() as usize {
        lanes[rank - 1 - if is_tiled { doubling % rank } else { 0 }] *= 2;
    }
    // ispc keeps the last range at least four wide where it can, and gives three ranges' spare lanes to the later two.
    match (&mut lanes[..], width) {
        ([first, _, last], 64) if is_tiled => (*first, *last) = (2, 8),
        ([first, _, last], 8) if is_tiled => (*first, *last) = (2, 2),
        _ => {}
    }
    lanes
}

impl Lowerer<'_> {
    fn heading(&self, body: &Statement) -> Span {
        let text = self.unit.source.slice(Span { end: body.span.start, ..self.b.span });
        if text.is_empty() {
            self.b.span
        } else {
            Span { end: self.b.span.start + text.trim_end().len() as u32, ..self.b.span }
        }
    }

    /// The branch that picks the lanes for one pass of the loop at `heading`.
    fn only_where(&mut self, condition: Reg, heading: Span, then: Vec<Stmt>) {
        self.b.push(Stmt::If {
            condition,
            then,
            otherwise: vec![],
            span: Span { start: heading.start + 1, ..heading },
        });
    }

    fn loop_variable(&mut self, name: &Name, ty: Type, value: Reg) -> Found<()> {
        let variable = self
            .named_variable(name, &ty.qualified(Qualifiers { is_const: true, ..self.uniform() }))?;
        self.store(&variable, &[value]);
        self.env.bind(name, Symbol::Value(variable));
        Ok(())
    }

    pub(super) fn foreach(
        &mut self,
        ranges: &[(Name, Expr, Expr)],
        is_tiled: bool,
        body: &Statement,
    ) -> Found<()> {
        let heading = self.heading(body);
        if self.frame.loops.iter().any(|it| it.exit.is_none()) {
            return Err(Finding::error(heading, "A `foreach` cannot be inside another.")
                .help("Write one over both ranges: `foreach (row = 0 ... h, col = 0 ... w)`.")
                .into());
        } else if self.masks > 0 {
            return Err(Finding::unsupported(heading, "a `foreach` that only some lanes reach"));
        }
        self.step(heading, None, SiteKind::Statement);
        let whole = Type::from(Scalar::I32).qualified(self.uniform());
        let mut bounds = vec![];
        for (_, first, end) in ranges {
            let [first, end] = [first, end].map(|bound| {
                self.at(bound.span, |this| {
                    this.expression(bound).and_then(|value| this.convert(value, &whole))
                })
            });
            bounds.push((first?[0], end?[0]));
        }
        let lanes = tile(self.unit.width, ranges.len(), is_tiled);
        self.foreach_range(&bounds, &lanes, &mut vec![], &mut |this, next, indices| {
            this.scoped(|this| {
                this.step(heading, None, SiteKind::Statement);
                let mut is_inside = this.b.bool(true);
                for (((name, ..), &index), &(_, end)) in ranges.iter().zip(indices).zip(&bounds) {
                    this.loop_variable(name, Type::from(Scalar::I32).plain(true), index)?;
                    let is_before_end = this.b.binary(Op::Lt, index, end);
                    is_inside = this.b.binary(Op::And, is_inside, is_before_end);
                }
                let then = this.nested(true, |this| this.loop_body(None, next, heading, body))?.0;
                this.only_where(is_inside, heading, then);
                Ok(())
            })
        })
    }

    /// Loops over the range after those that `indices` are from.
    fn foreach_range(
        &mut self,
        bounds: &[(Reg, Reg)],
        lanes: &[u32],
        indices: &mut Vec<Reg>,
        innermost: &mut impl FnMut(&mut Self, Label, &[Reg]) -> Found<()>,
    ) -> Found<()> {
        let (rank, counter) = (indices.len(), self.b.mutable(Scalar::I32));
        self.b.assign(counter, bounds[rank].0);
        self.looped(false, |this, exit, next| {
            let (base, lane) = (
                this.count_up(counter, lanes[rank], exit, bounds[rank].1),
                this.b.builtin(Builtin::LaneIndex),
            );
            let row = this.b.with(Op::Shr, lane, lanes[rank + 1..].iter().product::<u32>().ilog2());
            let within = if lanes[rank] == this.unit.width {
                row
            } else {
                this.b.with(Op::And, row, lanes[rank] - 1)
            };
            let within = if lanes[rank] == 1 {
                this.b.like(base, 0.0)
            } else {
                this.b.convert(within, Scalar::I32)
            };
            indices.push(this.b.binary(Op::Add, base, within));
            if indices.len() == bounds.len() {
                innermost(this, next, indices)
            } else {
                this.foreach_range(bounds, lanes, indices, innermost)
            }
        })
    }

    /// Each pass takes the first lane that is left, and with it those of the same value.
    pub(super) fn foreach_unique(
        &mut self,
        name: &Name,
        values: Option<&Expr>,
        body: &Statement,
    ) -> Found<()> {
        let heading = self.heading(body);
        self.step(heading, None, SiteKind::Statement);
        let (scalar, own) = match values.map(|values| self.expression(values)).transpose()? {
            Some(value) if let Some(scalar) = value.ty.scalar() => (scalar, self.read(&value)?[0]),
            Some(_) => return self.unsupported("`foreach_unique` over anything but numbers"),
            None => {
                let lane = self.b.builtin(Builtin::LaneIndex);
                (Scalar::I32, self.b.convert(lane, Scalar::I32))
            }
        };
        self.looped(true, |this, exit, next| {
            this.scoped(|this| {
                this.step(heading, None, SiteKind::Statement);
                let first = this.b.collective(Collective::First, own, None);
                this.loop_variable(name, scalar.into(), first)?;
                // By bits, so that a NaN has its turn too.
                let [a, b] = [own, first].map(|reg| {
                    if scalar.is_float() {
                        this.b.bitcast(reg, Scalar::integer(scalar.size(), false))
                    } else {
                        reg
                    }
                });
                let has_turn = this.b.binary(Op::Eq, a, b);
                let mut then =
                    this.nested(true, |this| this.loop_body(None, next, heading, body))?.0;
                then.push(Stmt::Exit(exit));
                this.only_where(has_turn, heading, then);
                Ok(())
            })
        })
    }
}
