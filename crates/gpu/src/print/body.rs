//! The printer of the entry point's body, and how it refers to values.
//!
//! The IR has a register for every operation, and a `let` for each would be unreadable. So a
//! temporary that is used once is not printed when it is computed: it is *pending*, and its use
//! takes the expression in. A statement might change what a pending expression reads, so those
//! still pending when one is printed get their `let`s before it.

use super::arrays::Array;
use super::expression::{Expression, type_name};
use super::helpers;
use super::names::Namer;
use super::{Line, PARAMETERS};
use crate::Refusal;
use base::source::Span;
use ir::simplify::Names;
use ir::{AtomicOp, Inst, Kernel, Label, MemoryId, Reg, Stmt, for_each_stmt};
use rustc_hash::{FxHashMap, FxHashSet};

/// An expression this long gets a `let`, even if it is used once.
const LONG_EXPRESSION: usize = 90;

#[derive(Default)]
pub struct Body {
    /// The declarations of the variables, which all go at the top.
    pub variables: Vec<String>,
    pub lines: Vec<Line>,
    pub called_helpers: FxHashSet<&'static str>,
    pub read_parameters: FxHashSet<&'static str>,
}

pub struct Printer<'a> {
    pub kernel: &'a Kernel,
    pub arrays: FxHashMap<MemoryId, Array<'a>>,
    pub namer: Namer,
    body: Body,
    /// The learner's name for each register that has one.
    wanted_names: Names,
    /// How each register that has been printed is referred to.
    references: FxHashMap<Reg, Expression>,
    /// How often each register is read. Those that never are have no entry.
    use_counts: FxHashMap<Reg, u32>,
    /// Oldest first.
    pending: Vec<Pending>,
    /// The enclosing blocks and loops, outermost first.
    pub enclosing: Vec<Label>,
    pub indent: usize,
    /// The source of the statement being printed.
    pub span: Span,
}

struct Pending {
    reg: Reg,
    value: Expression,
}

impl<'a> Printer<'a> {
    pub fn new(
        kernel: &'a Kernel,
        arrays: FxHashMap<MemoryId, Array<'a>>,
        namer: Namer,
        wanted_names: Names,
    ) -> Printer<'a> {
        Printer {
            kernel,
            arrays,
            namer,
            body: Body::default(),
            wanted_names,
            references: FxHashMap::default(),
            use_counts: FxHashMap::default(),
            pending: vec![],
            enclosing: vec![],
            indent: 1,
            span: Span::default(),
        }
    }

    pub fn print(mut self) -> Result<Body, Refusal> {
        let statements = &self.kernel.body;
        for_each_stmt(statements, &mut |stmt| self.survey(stmt));
        self.block(statements)?;
        Ok(self.body)
    }

    /// Notes what must be known of a statement before those above it are printed.
    fn survey(&mut self, stmt: &Stmt) {
        // An assignment shows the name, so its value needs no `let` of its own.
        if let Stmt::Inst(Inst::Compute { to, args: [value, ..], .. }, _) = *stmt
            && self.is_variable(to)
            && !self.is_variable(value)
        {
            self.wanted_names.remove(&value);
        }
        for reg in printed_operands(stmt) {
            *self.use_counts.entry(reg).or_default() += 1;
        }
    }

    /// Prints a statement, after the pending values that it might change.
    pub fn line(&mut self, text: &str) {
        for Pending { reg, value } in std::mem::take(&mut self.pending) {
            let name = self.reference(reg);
            let value = self.text(&value);
            self.push_line(&format!("let {name} = {value};"));
        }
        self.push_line(text);
    }

    /// At the end of a block, where nothing can use them any more.
    pub fn drop_pending(&mut self) {
        self.pending.clear();
    }

    fn push_line(&mut self, text: &str) {
        let margin = "    ".repeat(self.indent);
        let span = if self.span.is_empty() { None } else { Some(self.span) };
        self.body.lines.push((format!("{margin}{text}"), span));
    }

    /// The text of an expression that is about to be printed. Notes what it calls and reads.
    pub fn text(&mut self, expression: &Expression) -> String {
        expression.for_each_part(&mut |part| {
            if let Expression::Call { function, .. } = part
                && let Some(helper) = helpers::find(function)
            {
                self.body.called_helpers.insert(helper.name);
            }
            if let Expression::Atom(name) = part
                && let Some(parameter) = PARAMETERS.iter().find(|parameter| parameter.name == name)
            {
                self.body.read_parameters.insert(parameter.name);
            }
        });
        expression.to_string()
    }

    /// One use of `reg`.
    pub fn value(&mut self, reg: Reg) -> Expression {
        if let Some(bits) = self.kernel.constant(reg) {
            return Expression::literal(self.kernel.ty(reg), bits);
        }
        match self.pending.iter().position(|pending| pending.reg == reg) {
            Some(position) => self.pending.remove(position).value,
            None => self.reference(reg),
        }
    }

    /// The register's name. It gets one, and if it is a variable a declaration, when first asked.
    fn reference(&mut self, reg: Reg) -> Expression {
        if let Some(known) = self.references.get(&reg) {
            return known.clone();
        }
        let wanted = self.wanted_names.get(&reg).map_or("", String::as_str);
        let name = self.namer.unique(wanted);
        if self.is_variable(reg) {
            let ty = type_name(self.kernel.ty(reg));
            self.body.variables.push(format!("var {name}: {ty};"));
        }
        let reference = Expression::atom(name);
        self.references.insert(reg, reference.clone());
        reference
    }

    /// Gives `to` a value that never changes and is as short as a name, so needs no `let`.
    pub fn define_as_alias(&mut self, to: Reg, value: Expression) {
        if self.is_nameless_temporary(to) {
            self.references.insert(to, value);
        } else {
            self.define_now(to, value);
        }
    }

    /// Gives `to` a value whose evaluation has no effect, and so may wait for its use.
    pub fn define(&mut self, to: Reg, value: Expression) {
        let can_wait = self.is_nameless_temporary(to)
            && self.use_counts.get(&to) == Some(&1)
            && value.to_string().len() < LONG_EXPRESSION;
        if can_wait {
            self.pending.push(Pending { reg: to, value });
        } else {
            self.define_now(to, value);
        }
    }

    pub fn define_now(&mut self, to: Reg, value: Expression) {
        let value = self.text(&value);
        if self.is_discarded(to) {
            return self.line(&format!("_ = {value};"));
        }
        let name = self.reference(to);
        let keyword = if self.is_variable(to) { "" } else { "let " };
        self.line(&format!("{keyword}{name} = {value};"));
    }

    /// Whether `reg` is a temporary that nothing reads.
    pub fn is_discarded(&self, reg: Reg) -> bool {
        !self.is_variable(reg) && !self.use_counts.contains_key(&reg)
    }

    fn is_nameless_temporary(&self, reg: Reg) -> bool {
        !self.is_variable(reg) && !self.wanted_names.contains_key(&reg)
    }

    fn is_variable(&self, reg: Reg) -> bool {
        self.kernel.registers[reg.index()].is_variable
    }
}

/// The registers that a statement reads, as often as its WGSL does.
fn printed_operands(stmt: &Stmt) -> Vec<Reg> {
    match stmt {
        Stmt::Inst(Inst::Compute { op, args, .. }, _) => args[..op.arity()].to_vec(),
        // This is printed as a loop, which reads them more than once.
        Stmt::Inst(Inst::Atomic { op: AtomicOp::CompareExchange, .. }, _) => {
            stmt.operands().repeat(2)
        }
        Stmt::Inst(Inst::Atomic { value, address, .. }, _) => vec![*value, address.offset],
        _ => stmt.operands(),
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, own_element, update};
    use expect_test::expect;
    use ir::{Builder, Op, Scalar, Type};

    #[test]
    fn only_a_value_that_is_named_or_used_twice_gets_a_let() {
        let compute = |builder: &mut Builder, value| {
            let square = builder.binary(Op::Mul, value, value);
            let sum = builder.with(Op::Add, square, 1);
            let named = builder.define("sum", &Type::Scalar(Scalar::F32), &[sum]);
            let sum = builder.load(&named)[0];
            builder.unary(Op::Sqrt, sum)
        };
        check(
            |builder| update(builder, Scalar::F32, compute),
            expect![[r#"
            @group(0) @binding(0) var<storage, read_write> data: array<f32>;

            @compute @workgroup_size(8, 1, 1)
            fn main(@builtin(local_invocation_index) lane_index: u32) {
                let t = data[lane_index];
                let sum = (t * t) + 1.0f;
                data[lane_index] = sqrt(sum);
            }
        "#]],
        );
    }

    #[test]
    fn a_load_does_not_wait_past_a_store() {
        let swap = |builder: &mut Builder| {
            let left = own_element(builder, "left", Scalar::U32);
            let right = own_element(builder, "right", Scalar::U32);
            let from_left = builder.load(&left);
            let from_right = builder.load(&right);
            builder.store(&left, &from_right);
            builder.store(&right, &from_left);
        };
        check(
            swap,
            expect![[r#"
            @group(0) @binding(0) var<storage, read_write> left: array<u32>;
            @group(0) @binding(1) var<storage, read_write> right: array<u32>;

            @compute @workgroup_size(8, 1, 1)
            fn main(@builtin(local_invocation_index) lane_index: u32) {
                let t = left[lane_index];
                left[lane_index] = right[lane_index];
                right[lane_index] = t;
            }
        "#]],
        );
    }

    #[test]
    fn an_unused_value_is_discarded_whatever_its_name() {
        // Both branches are removed as dead code, but the first's condition is left.
        let kernel = |builder: &mut Builder| {
            let place = own_element(builder, "atomic_flags", Scalar::U32);
            let flag = builder.load(&place)[0];
            let is_clear = builder.with(Op::Eq, flag, 0);
            let was_clear = builder.mutable(Scalar::Bool);
            let yes = builder.bool(true);
            builder.when(is_clear, |builder| builder.assign(was_clear, yes));
            let condition = builder.unary(Op::Copy, was_clear);
            builder.when(condition, |_| {});
        };
        check(
            kernel,
            expect![[r#"
                @group(0) @binding(0) var<storage, read> atomic_flags: array<u32>;

                @compute @workgroup_size(8, 1, 1)
                fn main(@builtin(local_invocation_index) lane_index: u32) {
                    _ = atomic_flags[lane_index] == 0u;
                }
            "#]],
        );
    }
}
