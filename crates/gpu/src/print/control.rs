//! Prints branches, blocks, loops and the exits from them.
//!
//! An IR exit may leave any enclosing block, and WGSL's `break` only the innermost loop or
//! `switch`. So a block is printed as a `switch` with one case. An exit from further in sets a flag
//! and breaks, and each block on its way out is followed by a test of that flag.

use super::body::Printer;
use super::expression::Expression;
use crate::Refusal;
use ir::{Label, Reg, Stmt, for_each_stmt};

/// WGSL allows 127 nested braces, and a block takes two.
const DEEPEST_INDENT: usize = 60;

impl Printer<'_> {
    pub fn block(&mut self, block: &[Stmt]) -> Result<(), Refusal> {
        for stmt in block {
            match stmt {
                Stmt::Inst(inst, span) => {
                    self.span = *span;
                    self.instruction(inst)?;
                }
                Stmt::If { condition, then, otherwise, span } => {
                    self.span = *span;
                    self.branch(*condition, then, otherwise)?;
                }
                Stmt::Block { label, body } => {
                    self.breakable("switch 0 { default {", *label, body, "} }")?;
                    self.pass_on_exits(stmt);
                }
                Stmt::Loop { label, body, span } => {
                    self.span = *span;
                    self.breakable("loop {", *label, body, "}")?;
                    self.pass_on_exits(stmt);
                }
                Stmt::Exit(Label::KERNEL) => self.line("return;"),
                Stmt::Exit(label) if self.enclosing.last() == Some(label) => self.line("break;"),
                Stmt::Exit(label) => self.line(&format!("{} = true; break;", flag(*label))),
            }
        }
        Ok(())
    }

    /// Prints the line that opens a block, and the block, but not its closing brace.
    fn indented(&mut self, opening: &str, block: &[Stmt]) -> Result<(), Refusal> {
        if self.indent > DEEPEST_INDENT {
            return Err(Refusal::NestedTooDeep);
        }
        self.line(opening);
        self.indent += 1;
        self.block(block)?;
        self.drop_pending();
        self.indent -= 1;
        Ok(())
    }

    fn branch(&mut self, condition: Reg, then: &[Stmt], otherwise: &[Stmt]) -> Result<(), Refusal> {
        let condition = self.value(condition);
        if then.is_empty() {
            let opposite = self.text(&Expression::prefix('!', condition));
            self.indented(&format!("if {opposite} {{"), otherwise)?;
        } else {
            let condition = self.text(&condition);
            self.indented(&format!("if {condition} {{"), then)?;
            if !otherwise.is_empty() {
                self.indented("} else {", otherwise)?;
            }
        }
        self.line("}");
        Ok(())
    }

    /// Prints a block or a loop.
    fn breakable(
        &mut self,
        opening: &str,
        label: Label,
        body: &[Stmt],
        closing: &str,
    ) -> Result<(), Refusal> {
        let mut is_left_from_further_in = false;
        for_each_stmt(body, &mut |inner| {
            let takes_breaks = matches!(inner, Stmt::Block { .. } | Stmt::Loop { .. });
            is_left_from_further_in |= takes_breaks && inner.escapes().contains(&label);
        });
        if is_left_from_further_in {
            self.line(&format!("var {} = false;", flag(label)));
        }
        self.enclosing.push(label);
        self.indented(opening, body)?;
        self.enclosing.pop();
        self.line(closing);
        Ok(())
    }

    /// After a block or a loop, breaks again for the exits in it that lead further out.
    fn pass_on_exits(&mut self, stmt: &Stmt) {
        for outer in stmt.escapes() {
            if outer != Label::KERNEL {
                self.line(&format!("if {} {{ break; }}", flag(outer)));
            }
        }
    }
}

/// The variable that says that a lane is on its way out to `label`.
fn flag(label: Label) -> String {
    format!("leaving_{}", label.0)
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, update};
    use expect_test::expect;
    use ir::{Builder, Builtin, Label, Op, Scalar, Stmt};

    fn exit_in_lane(builder: &mut Builder, lane: u32, label: Label) {
        let own_lane = builder.builtin(Builtin::LaneIndex);
        let is_chosen = builder.with(Op::Eq, own_lane, lane);
        builder.branch(is_chosen, vec![Stmt::Exit(label)], vec![]);
    }

    fn increment(builder: &mut Builder) {
        update(builder, Scalar::U32, |builder, value| builder.with(Op::Add, value, 1));
    }

    #[test]
    fn an_exit_from_further_in_sets_a_flag() {
        let kernel = |builder: &mut Builder| {
            let outer = builder.label();
            let inner = builder.label();
            let inner_body = builder.block(|builder| {
                exit_in_lane(builder, 0, inner);
                exit_in_lane(builder, 1, outer);
                exit_in_lane(builder, 2, Label::KERNEL);
            });
            let body = builder.block(|builder| {
                builder.labelled(inner, inner_body);
                increment(builder);
            });
            builder.push(Stmt::Loop { label: outer, body, span: builder.span });
        };
        check(
            kernel,
            expect![[r#"
            @group(0) @binding(0) var<storage, read_write> data: array<u32>;

            @compute @workgroup_size(8, 1, 1)
            fn main(@builtin(local_invocation_index) lane_index: u32) {
                var leaving_1 = false;
                loop {
                    let t = lane_index == 0u;
                    switch 0 { default {
                        if t {
                            break;
                        }
                        if lane_index == 1u {
                            leaving_1 = true; break;
                        }
                        if lane_index == 2u {
                            return;
                        }
                    } }
                    if leaving_1 { break; }
                    data[lane_index] = data[lane_index] + 1u;
                }
            }
        "#]],
        );
    }

    #[test]
    fn deep_nesting_is_refused() {
        let kernel = |builder: &mut Builder| {
            let lane = builder.builtin(Builtin::LaneIndex);
            let condition = builder.with(Op::Eq, lane, 0);
            let mut block = builder.block(increment);
            for _ in 0..60 {
                block = builder.block(|builder| builder.branch(condition, block, vec![]));
            }
            builder.branch(condition, block, vec![]);
        };
        check(
            kernel,
            expect!["its blocks, or the cases of a `switch`, nest deeper than WGSL allows"],
        );
    }
}
