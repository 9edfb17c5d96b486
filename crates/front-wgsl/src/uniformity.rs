//! WGSL's uniformity rules, which browsers enforce and naga does not.
//!
//! They are coarser than the truth, and a kernel must pass them all the same: a vector is as varying as its most
//! varying component, and all writable memory varies. So this reads naga's module, not the lane IR. It runs the
//! function abstractly, through calls and round loops, and keeps for each varying value the chain of reasons.

use super::{Unit, span};
use base::finding::Finding;
use base::limits;
use base::source::Span;
use naga::{
    AddressSpace, BuiltIn, CollectiveOperation, Expression, GatherMode, Handle, Statement,
    StorageAccess, TypeInner,
};
use std::rc::Rc;

pub fn check(unit: &Unit, entry: &naga::Function) -> Result<(), Vec<Finding>> {
    let mut checker = Checker {
        unit,
        errors: vec![],
        visits_left: 20 * limits::OPERATIONS,
        call_span: Span::default(),
    };
    let arguments = entry.arguments.iter().enumerate().map(|(index, argument)| {
        let named = entry
            .named_expressions
            .keys()
            .find(|&&it| matches!(entry.expressions[it], Expression::FunctionArgument(i) if i as usize == index));
        let at = named.map(|&handle| span(entry.expressions.get_span(handle))).unwrap_or_default();
        let name = argument.name.as_deref().unwrap_or_default();
        let spread = builtin_spread(&unit.module, argument.ty, argument.binding.as_ref());
        Value { taint: Taint::new(spread, at, format!("`{name}` differs from lane to lane")), points_to: None }
    });
    checker.call(entry, arguments.collect(), &mut State::default());
    if checker.visits_left == 0 {
        checker.errors = vec![*Finding::unsupported(Span::default(), "loops nested this deeply")];
    }
    if checker.errors.is_empty() { Ok(()) } else { Err(checker.errors) }
}

/// Among which lanes a value may differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    #[default]
    None,
    Subgroups,
    Lanes,
}

fn builtin_spread(
    module: &naga::Module,
    ty: Handle<naga::Type>,
    binding: Option<&naga::Binding>,
) -> Spread {
    match (binding, &module.types[ty].inner) {
        (Some(naga::Binding::BuiltIn(builtin)), _) => match builtin {
            BuiltIn::WorkGroupId
            | BuiltIn::NumWorkGroups
            | BuiltIn::SubgroupSize
            | BuiltIn::NumSubgroups => Spread::None,
            BuiltIn::SubgroupId => Spread::Subgroups,
            _ => Spread::Lanes,
        },
        (_, TypeInner::Struct { members, .. }) => members
            .iter()
            .map(|member| builtin_spread(module, member.ty, member.binding.as_ref()))
            .max()
            .unwrap_or_default(),
        _ => Spread::Lanes,
    }
}

#[derive(Clone, Default)]
struct Taint {
    spread: Spread,
    reason: Option<Rc<Reason>>,
}

struct Reason {
    span: Span,
    text: String,
    earlier: Option<Rc<Reason>>,
}

impl Taint {
    fn new(spread: Spread, span: Span, text: String) -> Taint {
        Taint { spread, reason: None }.because(span, || text)
    }

    fn because(self, span: Span, text: impl FnOnce() -> String) -> Taint {
        /// More than anyone would read, and a longer chain would be dropped recursively.
        const MOST_REASONS: usize = 32;
        if self.spread == Spread::None || span.is_empty() || self.reasons().count() == MOST_REASONS
        {
            return self;
        }
        Taint {
            spread: self.spread,
            reason: Some(Rc::new(Reason { span, text: text(), earlier: self.reason })),
        }
    }

    /// The latest first.
    fn reasons(&self) -> impl Iterator<Item = &Reason> {
        std::iter::successors(self.reason.as_deref(), |reason| reason.earlier.as_deref())
    }

    fn join(&self, other: &Taint) -> Taint {
        if other.spread > self.spread { other.clone() } else { self.clone() }
    }
}

#[derive(Clone, Default)]
struct Value {
    taint: Taint,
    points_to: Option<Target>,
}

#[derive(Clone, Copy)]
enum Target {
    Local { slot: usize, is_whole: bool },
    Global(Handle<naga::GlobalVariable>),
}

#[derive(Clone, Default)]
struct State {
    /// Which lanes are here.
    control: Taint,
    /// The local variables of every call under way.
    locals: Vec<Taint>,
}

/// The states in which control leaves a statement, each way that it can.
#[derive(Default)]
struct Exits {
    next: Option<State>,
    broken: Option<State>,
    continued: Option<State>,
    returned: Option<State>,
}

fn merged(a: Option<State>, b: Option<State>) -> Option<State> {
    a.into_iter().chain(b).reduce(|a, b| State {
        control: a.control.join(&b.control),
        locals: a.locals.iter().zip(&b.locals).map(|(a, b)| a.join(b)).collect(),
    })
}

impl Exits {
    fn merge(self, other: Exits) -> Exits {
        Exits {
            next: merged(self.next, other.next),
            broken: merged(self.broken, other.broken),
            continued: merged(self.continued, other.continued),
            returned: merged(self.returned, other.returned),
        }
    }

    /// Lanes come together again after a statement that all of them must leave by its end.
    fn reconverged(mut self, before: &Taint) -> Exits {
        let others = [&self.broken, &self.continued, &self.returned].into_iter().flatten();
        let left = others.map(|state| state.control.clone()).reduce(|a, b| a.join(&b));
        if let Some(next) = &mut self.next {
            next.control = left.map_or(before.clone(), |left| next.control.join(&left));
        }
        self
    }
}

struct Frame<'a> {
    function: &'a naga::Function,
    values: Vec<Value>,
    result: Taint,
}

struct Checker<'a> {
    unit: &'a Unit,
    errors: Vec<Finding>,
    visits_left: usize,
    /// The last call in the learner's source, which stands for what the bridge appended.
    call_span: Span,
}

impl<'a> Checker<'a> {
    fn call(
        &mut self,
        function: &'a naga::Function,
        arguments: Vec<Value>,
        state: &mut State,
    ) -> Taint {
        let first_local = state.locals.len();
        let initial = |(_, expression): (_, &Expression)| match *expression {
            Expression::FunctionArgument(index) => arguments[index as usize].clone(),
            Expression::GlobalVariable(global) => {
                Value { points_to: Some(Target::Global(global)), ..Value::default() }
            }
            Expression::LocalVariable(local) => Value {
                points_to: Some(Target::Local {
                    slot: first_local + local.index(),
                    is_whole: true,
                }),
                ..Value::default()
            },
            _ => Value::default(),
        };
        let mut frame = Frame {
            function,
            values: function.expressions.iter().map(initial).collect(),
            result: Taint::default(),
        };
        let mut inner = state.clone();
        inner.locals.resize(first_local + function.local_variables.len(), Taint::default());
        let exits = self.block(&function.body, &mut frame, inner);
        if let Some(mut after) = merged(exits.next, exits.returned) {
            after.locals.truncate(first_local);
            state.locals = after.locals;
        }
        frame.result
    }

    fn block(&mut self, block: &'a naga::Block, frame: &mut Frame<'a>, state: State) -> Exits {
        let mut exits = Exits { next: Some(state), ..Exits::default() };
        for (statement, &at) in block.span_iter() {
            let Some(state) = exits.next.take().filter(|_| self.visits_left > 0) else { break };
            self.visits_left -= 1;
            exits = exits.merge(self.statement(statement, span(at), frame, state));
        }
        exits
    }

    fn branch_on(
        &self,
        condition: Handle<Expression>,
        at: Span,
        frame: &Frame,
        state: &State,
    ) -> State {
        let own = span(frame.function.expressions.get_span(condition));
        let written = self
            .unit
            .outline
            .iter()
            .find(|it| it.is_condition && (it.start..it.span.end).contains(&at.start));
        let place = written.map_or(own, |statement| statement.span);
        let text = || format!("so lanes may disagree about `{}`", self.unit.source.quote(place));
        State {
            control: state
                .control
                .join(&frame.values[condition.index()].taint.clone().because(place, text)),
            ..state.clone()
        }
    }

    fn statement(
        &mut self,
        statement: &'a Statement,
        at: Span,
        frame: &mut Frame<'a>,
        mut state: State,
    ) -> Exits {
        let at = if at.end as usize > self.unit.source.text().len() { self.call_span } else { at };
        let taint =
            |frame: &Frame, handle: Handle<Expression>| frame.values[handle.index()].taint.clone();
        let varying = |text: &str| Taint::new(Spread::Lanes, at, text.to_owned());
        let mut result = None;
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    frame.values[handle.index()] = self.expression(handle, frame, &state);
                }
            }
            Statement::Block(ref block) => return self.block(block, frame, state),
            Statement::If { condition, ref accept, ref reject } => {
                let inside = self.branch_on(condition, at, frame, &state);
                return self
                    .block(accept, frame, inside.clone())
                    .merge(self.block(reject, frame, inside))
                    .reconverged(&state.control);
            }
            Statement::Switch { selector, ref cases } => {
                let inside = self.branch_on(selector, at, frame, &state);
                let bodies = cases.iter().filter(|case| !case.fall_through);
                let mut exits = bodies.fold(Exits::default(), |exits, case| {
                    exits.merge(self.block(&case.body, frame, inside.clone()))
                });
                exits.next = merged(exits.next.take(), exits.broken.take());
                return exits.reconverged(&state.control);
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                return self.repeat(body, continuing, break_if, frame, state);
            }
            Statement::Break => return Exits { broken: Some(state), ..Exits::default() },
            Statement::Continue => return Exits { continued: Some(state), ..Exits::default() },
            Statement::Return { value } => {
                frame.result = frame
                    .result
                    .join(&value.map(|value| taint(frame, value)).unwrap_or_default())
                    .join(&state.control);
                state.control = state.control.because(at, || "and some of them return here".into());
                return Exits { returned: Some(state), ..Exits::default() };
            }
            Statement::Store { pointer, value } => {
                if let Some(Target::Local { slot, is_whole }) =
                    frame.values[pointer.index()].points_to
                {
                    let stored =
                        taint(frame, value).join(&taint(frame, pointer)).join(&state.control);
                    let is_statement = self
                        .unit
                        .outline
                        .iter()
                        .any(|it| !it.is_condition && it.span.start == at.start);
                    let stored = stored
                        .because(if is_statement { at } else { Span::default() }, || {
                            "which this assignment depends on".into()
                        });
                    state.locals[slot] =
                        if is_whole { stored } else { state.locals[slot].join(&stored) };
                }
            }
            Statement::ControlBarrier(_) => self.require(Spread::None, &state.control, at),
            Statement::WorkGroupUniformLoad { pointer, result: loaded } => {
                self.require(Spread::None, &state.control.join(&taint(frame, pointer)), at);
                result = Some((loaded, Taint::default()));
            }
            Statement::Atomic { result: old, .. } => {
                result = old.map(|old| (old, varying("an atomic gives each lane its own answer")))
            }
            Statement::Call { function, ref arguments, result: returned } => {
                self.call_span = at;
                let arguments = arguments
                    .iter()
                    .map(|argument| frame.values[argument.index()].clone())
                    .collect();
                let value = self.call(&self.unit.module.functions[function], arguments, &mut state);
                result = returned.map(|returned| (returned, value));
            }
            Statement::SubgroupBallot { result: answer, predicate: operand } => {
                result = Some((
                    answer,
                    self.subgroup_call(operand.map(|it| taint(frame, it)), true, &state, at),
                ));
            }
            Statement::SubgroupCollectiveOperation {
                collective_op,
                argument,
                result: answer,
                ..
            } => {
                let agrees = collective_op == CollectiveOperation::Reduce;
                result = Some((
                    answer,
                    self.subgroup_call(Some(taint(frame, argument)), agrees, &state, at),
                ));
            }
            Statement::SubgroupGather { mode, argument, result: answer } => {
                if let GatherMode::ShuffleDown(by)
                | GatherMode::ShuffleUp(by)
                | GatherMode::ShuffleXor(by) = mode
                {
                    self.require(Spread::Subgroups, &taint(frame, by), at);
                }
                let agrees = matches!(mode, GatherMode::BroadcastFirst | GatherMode::Broadcast(_));
                result = Some((
                    answer,
                    self.subgroup_call(Some(taint(frame, argument)), agrees, &state, at),
                ));
            }
            _ => {}
        }
        if let Some((handle, taint)) = result {
            frame.values[handle.index()] = Value { taint, points_to: None };
        }
        Exits { next: Some(state), ..Exits::default() }
    }

    fn subgroup_call(
        &mut self,
        operand: Option<Taint>,
        lanes_agree: bool,
        state: &State,
        at: Span,
    ) -> Taint {
        self.require(Spread::Subgroups, &state.control, at);
        let (spread, among) =
            if lanes_agree { (Spread::Subgroups, "subgroups") } else { (Spread::Lanes, "lanes") };
        Taint::new(spread, at, format!("this may differ between {among}"))
            .join(&operand.unwrap_or_default())
    }

    fn repeat(
        &mut self,
        body: &'a naga::Block,
        continuing: &'a naga::Block,
        break_if: Option<Handle<Expression>>,
        frame: &mut Frame<'a>,
        before: State,
    ) -> Exits {
        let spreads = |state: &State| {
            state
                .locals
                .iter()
                .chain([&state.control])
                .map(|taint| taint.spread)
                .collect::<Vec<_>>()
        };
        let mut head = before.clone();
        loop {
            let mut exits = self.block(body, frame, head.clone());
            let mut again = merged(exits.next.take(), exits.continued.take())
                .and_then(|state| self.block(continuing, frame, state).next);
            if let Some((condition, state)) = break_if.zip(again.as_ref()) {
                again = Some(self.branch_on(
                    condition,
                    span(frame.function.expressions.get_span(condition)),
                    frame,
                    state,
                ));
                exits.broken = merged(exits.broken, again.clone());
            }
            let widened = merged(Some(head.clone()), again).unwrap_or_default();
            if spreads(&widened) == spreads(&head) {
                exits.next = exits.broken.take();
                return exits.reconverged(&before.control);
            }
            head = widened;
        }
    }

    fn expression(&self, handle: Handle<Expression>, frame: &Frame, state: &State) -> Value {
        let value = |operand: Handle<Expression>| &frame.values[operand.index()];
        let operands = match frame.function.expressions[handle] {
            Expression::Load { pointer } => {
                let held = match value(pointer).points_to {
                    Some(Target::Local { slot, .. }) => state.locals[slot].clone(),
                    Some(Target::Global(global)) => {
                        self.global(global, span(frame.function.expressions.get_span(handle)))
                    }
                    None => Taint::default(),
                };
                return Value { taint: held.join(&value(pointer).taint), points_to: None };
            }
            Expression::Compose { ref components, .. } => components.clone(),
            Expression::Access { base, index } => vec![base, index],
            Expression::AccessIndex { base: operand, .. }
            | Expression::Splat { value: operand, .. }
            | Expression::Swizzle { vector: operand, .. }
            | Expression::Unary { expr: operand, .. }
            | Expression::Relational { argument: operand, .. }
            | Expression::As { expr: operand, .. }
            | Expression::Bitcast { expr: operand, .. } => vec![operand],
            Expression::Binary { left, right, .. } => vec![left, right],
            Expression::Select { condition, accept, reject } => vec![condition, accept, reject],
            Expression::Math { arg, arg1, arg2, arg3, .. } => {
                [Some(arg), arg1, arg2, arg3].into_iter().flatten().collect()
            }
            _ => vec![],
        };
        let mut taint = operands
            .iter()
            .fold(Taint::default(), |taint, &operand| taint.join(&value(operand).taint));
        if let Some(name) = frame.function.named_expressions.get(&handle) {
            taint = taint.because(span(frame.function.expressions.get_span(handle)), || {
                format!("`{name}` is computed from that")
            });
        }
        let points_to =
            operands.first().and_then(|&base| value(base).points_to).map(|target| match target {
                Target::Local { slot, .. } => Target::Local { slot, is_whole: false },
                global => global,
            });
        Value { taint, points_to }
    }

    fn global(&self, handle: Handle<naga::GlobalVariable>, at: Span) -> Taint {
        let global = &self.unit.module.global_variables[handle];
        let name = global.name.as_deref().unwrap_or_default();
        let text = match global.space {
            AddressSpace::Uniform => return Taint::default(),
            AddressSpace::Storage { access } if !access.contains(StorageAccess::STORE) => {
                return Taint::default();
            }
            AddressSpace::WorkGroup => format!(
                "`{name}` can be written, so WGSL assumes that lanes read different values (`workgroupUniformLoad` gives all the same one)"
            ),
            _ => {
                format!("`{name}` can be written, so WGSL assumes that lanes read different values")
            }
        };
        Taint::new(Spread::Lanes, at, text)
    }

    fn require(&mut self, allowed: Spread, taint: &Taint, at: Span) {
        let is_barrier = allowed == Spread::None;
        let excused =
            !is_barrier && self.unit.bridged.lenient.iter().any(|lenient| lenient.contains(at));
        if taint.spread <= allowed
            || excused
            || self.errors.iter().any(|error| error.labels[0].span == at)
        {
            return;
        }
        let name = self.unit.source.slice(at).split('(').next().unwrap_or_default().trim();
        let (group, help) = if is_barrier {
            (
                "workgroup",
                "Guard the work, not the barrier: move the barrier out of the branch or loop, and do not return before it.",
            )
        } else {
            (
                "subgroup",
                "Call it outside the branch, with a neutral value in the lanes that have nothing to add.",
            )
        };
        let message = format!(
            "Every lane of the {group} must reach `{name}` together, and WGSL cannot be sure that they do."
        );
        let mut reasons: Vec<&Reason> = taint.reasons().collect();
        reasons.reverse();
        let error = Finding::error(at, message).help(help);
        self.errors.push((1..).zip(reasons).fold(error, |error, (n, reason)| {
            error.label(reason.span, format!("{n}. {}", reason.text))
        }));
    }
}
