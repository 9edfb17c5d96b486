//! The taints of one call's expressions.

use super::flow::State;
use super::taint::{Spread, Taint};
use crate::to_span;
use base::source::Span;
use naga::{
    AddressSpace, Binding, BuiltIn, Expression, Function, GlobalVariable, Handle, Module,
    StorageAccess, TypeInner,
};

#[derive(Clone, Default)]
pub struct Value {
    /// For a pointer, this is the taint of the address and not of what is there.
    pub taint: Taint,
    pub points_to: Option<Target>,
}

#[derive(Clone, Copy)]
pub enum Target {
    /// `slot` is a position in [`State::locals`].
    Local {
        slot: usize,
        is_whole: bool,
    },
    Global(Handle<GlobalVariable>),
}

impl Value {
    fn plain(taint: Taint) -> Value {
        Value { taint, points_to: None }
    }

    fn pointer(target: Target) -> Value {
        Value { taint: Taint::default(), points_to: Some(target) }
    }
}

/// One call under way.
pub struct Frame<'a> {
    module: &'a Module,
    function: &'a Function,
    /// By the expression's index.
    values: Vec<Value>,
    /// The join of what every `return` so far gives.
    pub result: Taint,
}

impl<'a> Frame<'a> {
    /// The function's local variables have the slots from `first_slot` on.
    pub fn new(
        module: &'a Module,
        function: &'a Function,
        arguments: &[Value],
        first_slot: usize,
    ) -> Frame<'a> {
        // naga has no statement that evaluates these.
        let initial = |(_, expression): (_, &Expression)| match *expression {
            Expression::FunctionArgument(index) => arguments[index as usize].clone(),
            Expression::GlobalVariable(global) => Value::pointer(Target::Global(global)),
            Expression::LocalVariable(local) => {
                Value::pointer(Target::Local { slot: first_slot + local.index(), is_whole: true })
            }
            _ => Value::default(),
        };
        let values = function.expressions.iter().map(initial).collect();
        Frame { module, function, values, result: Taint::default() }
    }

    pub fn value(&self, handle: Handle<Expression>) -> &Value {
        &self.values[handle.index()]
    }

    pub fn taint(&self, handle: Handle<Expression>) -> &Taint {
        &self.value(handle).taint
    }

    pub fn span(&self, handle: Handle<Expression>) -> Span {
        to_span(self.function.expressions.get_span(handle))
    }

    /// Gives a statement's result its taint.
    pub fn set(&mut self, result: Handle<Expression>, taint: Taint) {
        self.values[result.index()] = Value::plain(taint);
    }

    pub fn evaluate(&mut self, handle: Handle<Expression>, state: &State) {
        self.values[handle.index()] = match self.function.expressions[handle] {
            Expression::Load { pointer } => self.load(pointer, self.span(handle), state),
            _ => self.operation(handle),
        };
    }

    fn load(&self, pointer: Handle<Expression>, span: Span, state: &State) -> Value {
        let pointer = self.value(pointer);
        let held = match pointer.points_to {
            Some(Target::Local { slot, .. }) => state.locals[slot].clone(),
            Some(Target::Global(global)) => held_in(&self.module.global_variables[global], span),
            None => Taint::default(),
        };
        Value::plain(held.join(&pointer.taint))
    }

    fn operation(&self, handle: Handle<Expression>) -> Value {
        let operands = operands(&self.function.expressions[handle]);
        let mut taint = Taint::default();
        for &operand in &operands {
            taint = taint.join(self.taint(operand));
        }
        if let Some(name) = self.function.named_expressions.get(&handle) {
            taint = taint.because(self.span(handle), || format!("`{name}` is computed from that"));
        }
        // The only operation on a pointer is taking a part of what it points to.
        let points_to = match operands.first().and_then(|&base| self.value(base).points_to) {
            Some(Target::Local { slot, .. }) => Some(Target::Local { slot, is_whole: false }),
            other => other,
        };
        Value { taint, points_to }
    }
}

fn operands(expression: &Expression) -> Vec<Handle<Expression>> {
    match *expression {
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
    }
}

/// The taint of what the load at `span` reads from a global variable.
fn held_in(global: &GlobalVariable, span: Span) -> Taint {
    let remedy = match global.space {
        AddressSpace::Uniform => return Taint::default(),
        AddressSpace::Storage { access } if !access.contains(StorageAccess::STORE) => {
            return Taint::default();
        }
        AddressSpace::WorkGroup => " (`workgroupUniformLoad` gives all the same one)",
        _ => "",
    };
    let name = global.name.as_deref().unwrap_or_default();
    let reason = format!(
        "`{name}` can be written, so WGSL assumes that lanes read different values{remedy}"
    );
    Taint::new(Spread::Lanes, span, reason)
}

/// The built-in values that an entry point starts with.
pub fn entry_arguments(module: &Module, entry: &Function) -> Vec<Value> {
    let mut arguments = vec![];
    for (index, parameter) in (0..).zip(&entry.arguments) {
        let expression = Expression::FunctionArgument(index);
        let mut named = entry.named_expressions.keys();
        let span = match named.find(|&&handle| entry.expressions[handle] == expression) {
            Some(&handle) => to_span(entry.expressions.get_span(handle)),
            None => Span::default(),
        };
        let name = parameter.name.as_deref().unwrap_or_default();
        let spread = builtin_spread(module, parameter.ty, parameter.binding.as_ref());
        let reason = format!("`{name}` differs from lane to lane");
        arguments.push(Value::plain(Taint::new(spread, span, reason)));
    }
    arguments
}

/// A struct of built-in values is as varying as its most varying member.
fn builtin_spread(module: &Module, ty: Handle<naga::Type>, binding: Option<&Binding>) -> Spread {
    match (binding, &module.types[ty].inner) {
        (Some(Binding::BuiltIn(builtin)), _) => match builtin {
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
