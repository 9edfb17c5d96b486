//! Begins a step for each statement that the learner wrote, and brings their names into scope.
//!
//! The walk is over naga's statements, and the steps are those of the outline. One of the learner's
//! may be several of naga's, or none. So before each of naga's, its span is looked up in the
//! outline, and if the statement there has not had its step, that begins:
//!
//! 1. The step under way is finished. Only now does what it declares come into scope, since only
//!    now is its value known.
//! 2. Declarations that are in scope here and have had no step get one. These are the ones that
//!    naga dropped, such as `let n = 4;` and `var i = 0;`.
//! 3. The variables whose blocks have ended go out of scope.
//! 4. The step is emitted. If it declares a `var`, that gets its first value. naga may have moved
//!    that to the top of the function, and the learner should see it here.

use super::{Lowerer, Plain, Value};
use crate::outline::{self, Declaration};
use crate::to_span;
use base::source::Span;
use front::Failure;
use ir::{Inst, SiteKind, VariableId};
use naga::{Expression, Function, Handle, LocalVariable, Statement};
use rustc_hash::FxHashSet;

/// How many of naga's statements are searched for a span that places the first of them.
const LOOKAHEAD: usize = 4;

/// How far one call has come through the outline. A statement is known by its position there.
#[derive(Default)]
pub struct Progress {
    /// The statement whose step is under way.
    pub current: Option<usize>,
    /// The statements whose steps have begun.
    begun: FxHashSet<usize>,
    /// Innermost last.
    in_scope: Vec<Scoped>,
}

/// A variable that is in scope.
struct Scoped {
    name: String,
    /// For a `let`.
    expression: Option<Handle<Expression>>,
    is_var: bool,
    extent: Span,
    /// The builder's scope before the variable was added.
    outer: Option<VariableId>,
}

impl Lowerer<'_> {
    /// Begins the steps that are due before the statement at `index` of `block`.
    pub(super) fn step_to(
        &mut self,
        block: &naga::Block,
        index: usize,
        span: Span,
    ) -> Result<(), Failure> {
        let owner = match block[index] {
            // These have no step of their own.
            Statement::Block(_) | Statement::Loop { .. } => return self.catch_up_to(span.start),
            Statement::Emit(_) => self.owner_of_emit(block, index),
            _ => self.owner_of(span),
        };
        if let Some(owner) = owner
            && self.frame.progress.begun.insert(owner)
        {
            self.catch_up_to(self.unit.outline[owner].span.start)?;
            self.begin_step(owner)?;
        }
        Ok(())
    }

    /// The learner's statement in which `span` starts.
    fn owner_of(&self, span: Span) -> Option<usize> {
        let outline = &self.unit.outline;
        let started = outline.partition_point(|statement| statement.start <= span.start);
        let owner = started.checked_sub(1)?;
        if span.is_empty() || span.start >= outline[owner].span.end {
            return None;
        }
        Some(owner)
    }

    /// An expression's span may be missing, as for the load in `x += 1`, or be that of an earlier
    /// declaration. It then belongs to whatever comes next.
    fn owner_of_emit(&self, block: &naga::Block, index: usize) -> Option<usize> {
        let progress = &self.frame.progress;
        for (statement, &span) in block.span_iter().skip(index).take(LOOKAHEAD) {
            let span = match statement {
                Statement::Emit(range) => {
                    range.clone().map(|handle| self.frame.span(handle)).max().unwrap_or_default()
                }
                _ => to_span(span),
            };
            if let Some(owner) = self.owner_of(span)
                && (progress.current == Some(owner) || !progress.begun.contains(&owner))
            {
                return Some(owner);
            }
        }
        None
    }

    /// Steps through the declarations in scope at `position` for which naga has no statement.
    fn catch_up_to(&mut self, position: u32) -> Result<(), Failure> {
        self.finish_step()?;
        for (index, statement) in self.unit.outline.iter().enumerate() {
            if let Some(declaration) = &statement.declares
                && declaration.scope.range().contains(&(position as usize))
                && self.frame.progress.begun.insert(index)
            {
                self.begin_step(index)?;
                self.finish_step()?;
            }
        }
        Ok(())
    }

    fn begin_step(&mut self, index: usize) -> Result<(), Failure> {
        let statement = &self.unit.outline[index];
        let has_ended = |variable: &mut Scoped| !variable.extent.contains(statement.span);
        while let Some(variable) = self.frame.progress.in_scope.pop_if(has_ended) {
            self.builder.scope = variable.outer;
        }

        let kind = if statement.is_condition { SiteKind::Condition } else { SiteKind::Statement };
        self.builder.step(statement.span, kind);
        self.frame.progress.current = Some(index);

        if let Some(function) = self.frame.function
            && let Some(declaration) = &statement.declares
            && let Some(local) = declared_var(function, declaration, statement.span)
        {
            // naga has a store of its own only for an initialiser that it could not hoist.
            let place = self.local(local)?;
            if let Some(hoisted) = function.local_variables[local].init {
                let regs = self.plain(hoisted)?.regs;
                self.builder.store(&place, &regs);
            } else if !declaration.has_initialiser {
                self.builder.emit(Inst::Reset(place.address.memory));
            }
        }
        Ok(())
    }

    /// Brings into scope what the statement under way declares.
    pub(super) fn finish_step(&mut self) -> Result<(), Failure> {
        let Some(index) = self.frame.progress.current.take() else { return Ok(()) };
        let statement = &self.unit.outline[index];
        let Some(declaration) = &statement.declares else { return Ok(()) };
        let Some(function) = self.frame.function else { return Ok(()) };

        let expression = self.declared_let(function, declaration, statement.span);
        self.frame.progress.in_scope.push(Scoped {
            name: declaration.name.clone(),
            expression,
            is_var: declaration.is_var,
            extent: declaration.scope,
            outer: self.builder.scope,
        });
        if let Some(local) = declared_var(function, declaration, statement.span) {
            let place = self.local(local)?;
            self.builder.reveal(&declaration.name, place.address.memory);
        } else if let Some(expression) = expression
            && let Value::Plain(Plain { ty, regs }) = self.value(expression)?
        {
            self.builder.span = statement.span;
            self.builder.define(&declaration.name, &ty, &regs);
        }
        Ok(())
    }

    /// naga's expression for the `let` at `span`.
    ///
    /// An expression has only one name, and `let b = a` takes it from `a`. So the place is tried
    /// first. The name is for a copy, whose expression lies elsewhere, and for an expression with
    /// no place.
    fn declared_let(
        &self,
        function: &Function,
        declaration: &Declaration,
        span: Span,
    ) -> Option<Handle<Expression>> {
        if declaration.is_var {
            return None;
        }
        let place_of = |handle| to_span(function.expressions.get_span(handle));
        let named = &function.named_expressions;
        for &handle in named.keys().rev() {
            if !place_of(handle).is_empty() && span.contains(place_of(handle)) {
                return Some(handle);
            }
        }

        let in_scope = &self.frame.progress.in_scope;
        let copied = declaration.copied.as_ref();
        let original = in_scope.iter().rfind(|variable| Some(&variable.name) == copied);
        if let Some(expression) = original.and_then(|original| original.expression) {
            return Some(expression);
        }
        // Other blocks may use the name too, and their expressions must not be worked out here.
        let is_namesake = |handle: &Handle<Expression>| {
            named.get(handle) == Some(&declaration.name)
                && (copied.is_some() || place_of(*handle).is_empty())
        };
        let is_timeless =
            |handle: &Handle<Expression>| function.expressions[*handle].needs_pre_emit();
        let handles = || function.expressions.iter().map(|(handle, _)| handle);
        let next = handles()
            .find(|handle| !is_timeless(handle) && !self.frame.values.contains_key(handle))
            .filter(is_namesake);
        let timeless = handles().filter(is_timeless).rfind(is_namesake);
        if original.is_some_and(|original| original.is_var) { next } else { timeless.or(next) }
    }

    fn current_statement(&self) -> Option<&outline::Statement> {
        Some(&self.unit.outline[self.frame.progress.current?])
    }

    /// The condition as written, if the branch at `span` is the statement under way, and not an
    /// `&&` or `||` inside it.
    pub(super) fn written_condition(&self, span: Span) -> Option<Span> {
        let statement = self.current_statement()?;
        let is_whole_branch = statement.is_condition && span.end > statement.span.end;
        if is_whole_branch { Some(statement.span) } else { None }
    }

    /// Makes `place` the source of the code that follows, as far as the learner would agree.
    pub(super) fn locate(&mut self, place: naga::Span) {
        let span = to_span(place);
        if !place.is_defined() || !self.unit.is_in_source(span) {
            return;
        }
        self.builder.span = match self.current_statement() {
            // naga took this span from an earlier statement.
            Some(statement) if span.end <= statement.span.start => statement.span,
            _ => with_arguments(self.unit.source.text(), span),
        };
    }
}

/// naga gives a built-in's call the span of its name alone.
fn with_arguments(source: &str, name: Span) -> Span {
    let rest = &source.as_bytes()[name.end as usize..];
    if !rest.starts_with(b"(") {
        return name;
    }
    let mut depth = 0;
    for (taken, byte) in (1..).zip(rest) {
        match byte {
            b'(' => depth += 1,
            b')' if depth == 1 => return Span { start: name.start, end: name.end + taken },
            b')' => depth -= 1,
            _ => {}
        }
    }
    name
}

/// naga's variable for the declaration at `span`, if that is a `var`.
fn declared_var(
    function: &Function,
    declaration: &Declaration,
    span: Span,
) -> Option<Handle<LocalVariable>> {
    if !declaration.is_var {
        return None;
    }
    let locals = &function.local_variables;
    let (handle, _) = locals.iter().find(|&(handle, local)| {
        let start = to_span(locals.get_span(handle)).start as usize;
        local.name.as_ref() == Some(&declaration.name) && span.range().contains(&start)
    })?;
    Some(handle)
}

#[cfg(test)]
mod tests {
    use crate::testing::{compile, kernel};
    use base::source::Source;
    use expect_test::{Expect, expect};
    use ir::SiteId;

    /// Shows each step, with the names in scope after it, innermost first.
    fn check(declarations: &str, body: &str, expected: Expect) {
        let source = Source::new(&kernel(declarations, body));
        let program = compile(&source).unwrap();
        let kernel = &program.kernels[0];
        let mut shown = String::new();
        for (index, site) in (0..).zip(&kernel.sites) {
            let scope = kernel.scope(SiteId(index));
            let names: Vec<&str> = scope.map(|variable| variable.name.as_str()).collect();
            shown += &format!("{:32}{}\n", source.quote(site.span), names.join(" "));
        }
        expected.assert_eq(&shown);
    }

    #[test]
    fn declarations_that_naga_drops_have_steps() {
        check(
            "",
            "let n = 4u; var x = 0u; let m = n; x += m;",
            expect![[r#"
                let n = 4u                      n lane
                var x = 0u                      x n lane
                let m = n                       m x n lane
                x += m                          m x n lane
            "#]],
        );
    }

    #[test]
    fn a_copy_is_not_taken_for_its_namesake_in_another_block() {
        let swap = "if a < b { let held = a; a = b; b = held; }";
        let source = Source::new(&kernel("", &format!("var a = lane; var b = 2u; {swap} {swap}")));
        let program = compile(&source).unwrap();
        let listing = ir::print::body(&program.kernels[0], &program.memories);
        let copies: Vec<&str> = listing
            .lines()
            .filter(|line| line.starts_with("    ") && line.contains("copy"))
            .map(str::trim)
            .collect();
        expect![[r#"
                %6: u32 = copy $14
                $16: u32 = copy %6
                %7: u32 = copy $15
                $14: u32 = copy %7
                $15: u32 = copy %6
                %11: u32 = copy $14
                $17: u32 = copy %11
                %12: u32 = copy $15
                $14: u32 = copy %12
                $15: u32 = copy %11"#]]
        .assert_eq(&copies.join("\n"));
    }

    #[test]
    fn a_loops_variable_ends_with_it() {
        check(
            "",
            "var x = lane; for (var i = 0u; i < 2; i++) { x += i; } x = 0;",
            expect![[r#"
                var x = lane                    x lane
                var i = 0u                      i x lane
                i < 2                           i x lane
                x += i                          i x lane
                i++                             i x lane
                x = 0                           x lane
            "#]],
        );
    }

    #[test]
    fn a_short_circuit_is_one_step() {
        check(
            "",
            "let a = lane > 1 && lane < 5; if a || lane == 0 { return; }",
            expect![[r#"
                let a = lane > 1 && lane < 5    a lane
                a || lane == 0                  a lane
                return                          a lane
            "#]],
        );
    }

    #[test]
    fn a_function_sees_only_its_own_names_and_the_modules() {
        let declarations = "var<private> p = 1u; fn twice(v: u32) -> u32 { return 2 * v; }";
        check(
            declarations,
            "let x = twice(lane) + p;",
            expect![[r#"
                let x = twice(lane) + p         lane p
                return 2 * v                    v p
                let x = twice(lane) + p         x lane p
            "#]],
        );
    }
}
