//! Interprets statements over taints, and reports each operation that some lanes might miss.

use super::flow::{Exits, State, merged};
use super::taint::{Reason, Spread, Taint};
use super::values::{Frame, Target, Value, entry_arguments};
use crate::{Unit, to_span};
use base::finding::Finding;
use base::limits;
use base::source::Span;
use naga::{
    Block, CollectiveOperation, Expression, Function, GatherMode, Handle, Statement, SwitchCase,
};

/// Each level of loops multiplies the visits to a statement, so there must be a limit.
const MOST_VISITS: usize = 20 * limits::OPERATIONS;

pub fn check(unit: &Unit, entry: &Function) -> Result<(), Vec<Finding>> {
    let mut checker =
        Checker { unit, errors: vec![], visits_left: MOST_VISITS, last_call: Span::default() };
    checker.call(entry, &entry_arguments(&unit.module, entry), &mut State::default());
    if checker.visits_left == 0 {
        return Err(vec![*Finding::unsupported(Span::default(), "loops nested this deeply")]);
    }
    if checker.errors.is_empty() { Ok(()) } else { Err(checker.errors) }
}

struct Checker<'a> {
    unit: &'a Unit,
    errors: Vec<Finding>,
    visits_left: usize,
    /// The last call in the learner's source, which stands for what the bridge appended.
    last_call: Span,
}

/// The lanes that must reach an operation together.
#[derive(Clone, Copy)]
enum Party {
    Workgroup,
    Subgroup,
}

impl Checker<'_> {
    /// Returns the result's taint. Only the locals of `state` change, since the lanes that make a
    /// call all come back from it.
    fn call(&mut self, function: &Function, arguments: &[Value], state: &mut State) -> Taint {
        let first_slot = state.locals.len();
        let mut frame = Frame::new(&self.unit.module, function, arguments, first_slot);
        let mut inside = state.clone();
        inside.locals.resize(first_slot + function.local_variables.len(), Taint::default());
        let exits = self.block(&function.body, &mut frame, inside);
        if let Some(mut after) = merged(exits.next, exits.returned) {
            after.locals.truncate(first_slot);
            state.locals = after.locals;
        }
        frame.result
    }

    fn block(&mut self, block: &Block, frame: &mut Frame, state: State) -> Exits {
        let mut exits = Exits::by_the_end(state);
        for (statement, &span) in block.span_iter() {
            let Some(state) = exits.next.take() else { break };
            if self.visits_left == 0 {
                break;
            }
            self.visits_left -= 1;
            let span = to_span(span);
            let span = if self.unit.is_in_source(span) { span } else { self.last_call };
            exits = exits.merge(self.statement(statement, span, frame, state));
        }
        exits
    }

    fn statement(
        &mut self,
        statement: &Statement,
        span: Span,
        frame: &mut Frame,
        mut state: State,
    ) -> Exits {
        match *statement {
            Statement::Block(ref block) => self.block(block, frame, state),
            Statement::If { condition, ref accept, ref reject } => {
                let inside = self.branch_on(condition, span, frame, &state);
                let accepted = self.block(accept, frame, inside.clone());
                let rejected = self.block(reject, frame, inside);
                accepted.merge(rejected).reconverged(&state.control)
            }
            Statement::Switch { selector, ref cases } => {
                let inside = self.branch_on(selector, span, frame, &state);
                self.cases(cases, frame, &inside).reconverged(&state.control)
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                let exits = self.repeat(body, continuing, break_if, frame, state.clone());
                exits.reconverged(&state.control)
            }
            Statement::Break => Exits { broken: Some(state), ..Exits::default() },
            Statement::Continue => Exits { continued: Some(state), ..Exits::default() },
            Statement::Return { value } => {
                if let Some(value) = value {
                    frame.result = frame.result.join(frame.taint(value));
                }
                frame.result = frame.result.join(&state.control);
                let reason = || "and some of them return here".to_owned();
                state.control = state.control.because(span, reason);
                Exits { returned: Some(state), ..Exits::default() }
            }
            _ => {
                self.simple_statement(statement, span, frame, &mut state);
                Exits::by_the_end(state)
            }
        }
    }

    /// The state inside the branch at `span`.
    fn branch_on(
        &self,
        condition: Handle<Expression>,
        span: Span,
        frame: &Frame,
        state: &State,
    ) -> State {
        let written = self.unit.outline.iter().find(|statement| {
            statement.is_condition && (statement.start..statement.span.end).contains(&span.start)
        });
        let place = written.map_or(frame.span(condition), |statement| statement.span);
        let reason = || format!("so lanes may disagree about `{}`", self.unit.source.quote(place));
        let disagreement = frame.taint(condition).clone().because(place, reason);
        State { control: state.control.join(&disagreement), locals: state.locals.clone() }
    }

    fn cases(&mut self, cases: &[SwitchCase], frame: &mut Frame, inside: &State) -> Exits {
        let mut exits = Exits::default();
        // A case that falls through is empty: it is the 1 of `case 1, 2`.
        for case in cases.iter().filter(|case| !case.fall_through) {
            exits = exits.merge(self.block(&case.body, frame, inside.clone()));
        }
        exits.next = merged(exits.next.take(), exits.broken.take());
        exits
    }

    /// Goes round a loop until the state at its `head` is settled.
    fn repeat(
        &mut self,
        body: &Block,
        continuing: &Block,
        break_if: Option<Handle<Expression>>,
        frame: &mut Frame,
        mut head: State,
    ) -> Exits {
        loop {
            let mut exits = self.block(body, frame, head.clone());
            let mut again = match merged(exits.next.take(), exits.continued.take()) {
                Some(state) => self.block(continuing, frame, state).next,
                None => None,
            };
            if let Some(condition) = break_if
                && let Some(state) = &mut again
            {
                *state = self.branch_on(condition, frame.span(condition), frame, state);
                exits.broken = merged(exits.broken, Some(state.clone()));
            }
            match again.map(|again| head.join(&again)) {
                Some(widened) if !widened.has_same_spreads(&head) => head = widened,
                _ => {
                    exits.next = exits.broken.take();
                    return exits;
                }
            }
        }
    }

    /// A statement that lanes leave only by its end.
    fn simple_statement(
        &mut self,
        statement: &Statement,
        span: Span,
        frame: &mut Frame,
        state: &mut State,
    ) {
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    frame.evaluate(handle, state);
                }
            }
            Statement::Store { pointer, value } => {
                self.store(frame.value(pointer), frame.taint(value), span, state);
            }
            Statement::ControlBarrier(_) => self.require(Party::Workgroup, &state.control, span),
            Statement::WorkGroupUniformLoad { pointer, result } => {
                self.require(Party::Workgroup, &state.control.join(frame.taint(pointer)), span);
                frame.set(result, Taint::default());
            }
            Statement::Atomic { result: Some(result), .. } => {
                let reason = "an atomic gives each lane its own answer".to_owned();
                frame.set(result, Taint::new(Spread::Lanes, span, reason));
            }
            Statement::Call { function, ref arguments, result } => {
                self.last_call = span;
                let arguments: Vec<Value> =
                    arguments.iter().map(|&argument| frame.value(argument).clone()).collect();
                let returned = self.call(&self.unit.module.functions[function], &arguments, state);
                if let Some(result) = result {
                    frame.set(result, returned);
                }
            }
            Statement::SubgroupBallot { result, predicate } => {
                let mut answer = self.subgroup_call(Spread::Subgroups, span, state);
                if let Some(predicate) = predicate {
                    answer = answer.join(frame.taint(predicate));
                }
                frame.set(result, answer);
            }
            Statement::SubgroupCollectiveOperation { collective_op, argument, result, .. } => {
                let spread = match collective_op {
                    CollectiveOperation::Reduce => Spread::Subgroups,
                    CollectiveOperation::InclusiveScan | CollectiveOperation::ExclusiveScan => {
                        Spread::Lanes
                    }
                };
                let answer = self.subgroup_call(spread, span, state);
                frame.set(result, answer.join(frame.taint(argument)));
            }
            Statement::SubgroupGather { mode, argument, result } => {
                let spread = match mode {
                    GatherMode::BroadcastFirst | GatherMode::Broadcast(_) => Spread::Subgroups,
                    GatherMode::ShuffleDown(distance)
                    | GatherMode::ShuffleUp(distance)
                    | GatherMode::ShuffleXor(distance) => {
                        self.require(Party::Subgroup, frame.taint(distance), span);
                        Spread::Lanes
                    }
                    _ => Spread::Lanes,
                };
                let answer = self.subgroup_call(spread, span, state);
                frame.set(result, answer.join(frame.taint(argument)));
            }
            _ => {}
        }
    }

    fn store(&self, pointer: &Value, value: &Taint, span: Span, state: &mut State) {
        // A global variable that can be written varies whatever is stored in it.
        let Some(Target::Local { slot, is_whole }) = pointer.points_to else { return };
        let mut stored = value.join(&pointer.taint).join(&state.control);
        // naga has stores of its own, for `&&` and `||`, which explain nothing.
        let mut statements = self.unit.outline.iter().filter(|statement| !statement.is_condition);
        if statements.any(|statement| statement.span.start == span.start) {
            stored = stored.because(span, || "which this assignment depends on".to_owned());
        }
        state.locals[slot] = if is_whole { stored } else { state.locals[slot].join(&stored) };
    }

    /// Checks a subgroup operation, and returns the taint that it gives even to a uniform operand.
    fn subgroup_call(&mut self, spread: Spread, span: Span, state: &State) -> Taint {
        self.require(Party::Subgroup, &state.control, span);
        let among = if spread == Spread::Lanes { "lanes" } else { "subgroups" };
        Taint::new(spread, span, format!("this may differ between {among}"))
    }

    /// Reports the call at `span`, unless `taint` is the same throughout `party`.
    fn require(&mut self, party: Party, taint: &Taint, span: Span) {
        let is_allowed = match party {
            Party::Workgroup => taint.spread == Spread::None,
            Party::Subgroup => {
                taint.spread <= Spread::Subgroups
                    || self.unit.bridged.lenient.iter().any(|lenient| lenient.contains(span))
            }
        };
        // A statement may be visited many times.
        if is_allowed || self.errors.iter().any(|error| error.labels[0].span == span) {
            return;
        }
        self.errors.push(divergence(party, self.unit.source.slice(span), span, taint));
    }
}

fn divergence(party: Party, call: &str, span: Span, taint: &Taint) -> Finding {
    let function = call.split_once('(').map_or(call, |(function, _)| function).trim();
    let group = match party {
        Party::Workgroup => "workgroup",
        Party::Subgroup => "subgroup",
    };
    let message = format!(
        "Every lane of the {group} must reach `{function}` together, \
         and WGSL cannot be sure that they do."
    );
    let help = match party {
        Party::Workgroup => {
            "Guard the work, not the barrier: move the barrier out of the branch or loop, \
             and do not return before it."
        }
        Party::Subgroup => {
            "Call it outside the branch, \
             with a neutral value in the lanes that have nothing to add."
        }
    };
    let mut finding = Finding::error(span, message).help(help);
    let latest_first: Vec<&Reason> = taint.reasons().collect();
    for (number, reason) in (1..).zip(latest_first.into_iter().rev()) {
        finding = finding.label(reason.span, format!("{number}. {}", reason.text));
    }
    finding
}
