//! Types a kernel and lowers it to the IR in one walk, inlining every call. A template is lowered again for each use,
//! with its parameters bound in the environment; a constant expression is lowered into a block that is thrown away.
//!
//! The walk assumes the best of what it has not yet seen, such as that a pointer is never reassigned. Where that turns
//! out false it leaves a [`Mark`], and the whole kernel is lowered again.

mod call;
mod convert;
mod declare;
mod entry;
mod expression;
mod gang;
mod host;
mod initialise;
mod intrinsic;
mod lambda;
mod memory;
mod operator;
mod overload;
mod print;
mod resolve;
mod statement;
mod structure;
mod template;
mod vector;

use super::ast::{
    self, AddressSpace, Declaration, Expr, ExprKind, Function, Name, Qualifiers, TypeName,
};
use super::types::{Kind, Type};
use super::{Found, Unit, missing};
use base::finding::Finding;
use base::source::Span;
use base::{limits, words};
use experiment::{Language, Setup};
use front::Linker;
use ir::{
    self, Address, Block, Builder, Contents, Inst, Kernel, Label, MemoryId, Op, Reg, Scalar, Space,
    Stmt,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

#[derive(Clone, Debug)]
struct Value {
    ty: Type,
    at: At,
}

#[derive(Clone, Debug)]
enum At {
    /// Its scalars, in order.
    Registers(Vec<Reg>),
    Place(Place),
    /// Braces, which take their type from where they are used.
    List(Vec<(Option<initialise::Position>, Value)>),
    Text(Name),
}

#[derive(Clone, Debug)]
struct Place {
    address: Address,
    /// The expression that names it.
    span: Span,
    /// In ISPC, the address is varying.
    is_scattered: bool,
    /// Some components of the vector at the address.
    components: Option<Vec<u32>>,
}

#[derive(Clone, Debug)]
enum Symbol {
    Type(Type),
    Constant(Type, Rc<[u64]>),
    /// A variable that outlives any one kernel.
    Memory(Type, MemoryId),
    Value(Value),
    /// The struct whose members are in scope, and its instance unless the function is static.
    Members(usize, Option<Value>),
    /// Its declaration had an error, which has been reported.
    Broken,
}

#[derive(Clone, Debug, Default)]
struct Env(Option<Rc<(Name, Symbol, Env)>>);

impl Env {
    fn bind(&mut self, name: &Name, symbol: Symbol) {
        *self = Env(Some(Rc::new((name.clone(), symbol, self.clone()))));
    }

    /// Innermost first.
    fn iter(&self) -> impl Iterator<Item = (&Name, &Symbol)> {
        std::iter::successors(self.0.as_deref(), |(_, _, outer)| outer.0.as_deref())
            .map(|(name, symbol, _)| (name, symbol))
    }

    fn get(&self, name: &str) -> Option<&Symbol> {
        self.iter().find(|(own, _)| ***own == *name).map(|(_, symbol)| symbol)
    }
}

/// Link by link, since thousands of names dropped recursively would overflow the stack.
impl Drop for Env {
    fn drop(&mut self) {
        while let Some((_, _, mut outer)) = self.0.take().and_then(Rc::into_inner) {
            self.0 = outer.0.take();
        }
    }
}

/// What an earlier walk has learnt about the declaration, loop or function at some span.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Mark {
    /// The variable changes where its value cannot be followed.
    Changes(Name, Span),
    /// The uniform variable is assigned while some lanes are off, so all must share one copy.
    Shared(Name, Span),
    /// Lanes leave the loop at different times.
    Masked(Span),
    /// The result of this `?:` is written to or referred to, so it must be a place.
    Refers(Span),
    /// The ISPC function launches tasks, so it is a host routine.
    Launches,
}

/// The function being inlined.
#[derive(Default)]
struct Frame {
    exit: Label,
    is_library: bool,
    is_kernel: bool,
    /// `None` until a `return` has given an `auto` function its type.
    result_type: Option<Type>,
    returns_reference: bool,
    result: Option<Value>,
    /// That of its outermost block.
    epoch: u32,
    masks: u32,
    loops: Vec<statement::Breakable>,
    labels: Vec<(Name, Label)>,
}

struct Lowerer<'a> {
    unit: &'a Unit,
    language: Language,
    linker: Option<&'a Linker<'a>>,
    setup: &'a Setup,
    b: Builder,
    /// Those that the host routine launches.
    launched: Vec<Kernel>,
    is_host: bool,
    env: Env,
    frame: Frame,
    globals: FxHashMap<Name, Symbol>,
    structs: Vec<structure::Struct>,
    closures: Vec<lambda::Closure>,
    locals: FxHashMap<MemoryId, memory::Local>,
    /// Names a stretch of code that runs straight through, and counts those named so far.
    epoch: u32,
    epochs: u32,
    /// In ISPC: how many varying branches and loops enclose this point, and the variables of a `for` being advanced.
    masks: u32,
    counters: std::ops::Range<u32>,
    marks: FxHashSet<Mark>,
    /// The first register of each `?:` that could have been a place.
    choices: FxHashMap<Reg, Span>,
    /// A constant is being worked out: branches are decided and loops run now. `leaving` is the exit under way.
    is_folding: bool,
    leaving: Option<Label>,
    /// The statement comes from a macro, so its parts have no text of their own.
    is_expanded: bool,
    depth: usize,
    errors: Vec<Finding>,
}

impl Value {
    fn new(ty: impl Into<Type>, registers: Vec<Reg>) -> Value {
        Value { ty: ty.into(), at: At::Registers(registers) }
    }

    fn void() -> Value {
        Value::new(Kind::Void, vec![])
    }

    fn place(&self) -> Option<&Place> {
        if let At::Place(place) = &self.at { Some(place) } else { None }
    }

    fn varies(&self) -> bool {
        match &self.at {
            At::List(items) => items.iter().any(|(_, item)| item.varies()),
            _ => self.ty.varies() || self.place().is_some_and(|place| place.is_scattered),
        }
    }

    fn varying_if(mut self, varies: bool) -> Value {
        self.ty = self.ty.plain(varies);
        self
    }
}

impl<'a> Lowerer<'a> {
    fn new(unit: &'a Unit, setup: &'a Setup, b: Builder) -> Lowerer<'a> {
        let (launched, env, frame, globals, structs, closures, locals, marks, choices, errors) =
            Default::default();
        let (epoch, epochs, masks, depth, counters, leaving, is_folding, is_expanded, is_host) =
            Default::default();
        Lowerer {
            unit,
            language: unit.language,
            linker: None,
            setup,
            b,
            launched,
            is_host,
            env,
            frame,
            globals,
            structs,
            closures,
            locals,
            epoch,
            epochs,
            masks,
            counters,
            marks,
            choices,
            is_folding,
            leaving,
            is_expanded,
            depth,
            errors,
        }
    }

    fn is(&self, language: Language) -> bool {
        self.language == language
    }

    fn error<T>(&self, message: impl Into<String>) -> Found<T> {
        Err(Finding::error(self.b.span, message))
    }

    fn error_with<T>(&self, message: impl Into<String>, help: impl Into<String>) -> Found<T> {
        Err(Finding::error(self.b.span, message).help(help).into())
    }

    fn unsupported<T>(&self, what: impl std::fmt::Display) -> Found<T> {
        Err(Finding::unsupported(self.b.span, what))
    }

    fn not_constant<T>(&self) -> Found<T> {
        self.error("This must be a constant, known when the kernel is compiled.")
    }

    /// An error that follows from one already reported.
    fn silent_error<T>(&self) -> Found<T> {
        self.error("")
    }

    fn report(&mut self, error: Finding) {
        if !error.message.is_empty() && !self.errors.contains(&error) {
            self.errors.push(error);
        }
    }

    /// Whether going on could only repeat an error, perhaps without end.
    fn has_given_up(&self) -> bool {
        self.errors.len() >= 20
            || self.errors.iter().any(|error| error.kind == base::finding::Kind::Unsupported)
    }

    /// Lowers the code at `span`. The library's has none, so it counts as its caller's.
    fn at<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Found<T>) -> Found<T> {
        let outer = self.b.span;
        if !span.is_empty() {
            self.b.span = span;
        }
        self.depth += 1;
        let result = if self.depth > limits::INLINED_NESTING {
            self.unsupported(format!(
                "recursion, or code nested more than {} deep once calls are inlined",
                limits::INLINED_NESTING
            ))
        } else {
            front::check_growth(&self.b).and_then(|()| lower(self))
        };
        (self.b.span, self.depth) = (outer, self.depth - 1);
        result
    }

    fn within<T>(&mut self, env: Env, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.env, env), self.b.scope);
        let result = lower(self);
        (self.env, self.b.scope) = outer;
        result
    }

    /// Lowers code as the library's, or as the learner's.
    fn as_library<T>(&mut self, is_library: bool, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame.is_library, is_library);
        let result = lower(self);
        self.frame.is_library = outer;
        result
    }

    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.within(self.env.clone(), lower)
    }

    fn begin_epoch(&mut self) -> u32 {
        self.epochs += 1;
        std::mem::replace(&mut self.epoch, self.epochs)
    }

    /// Code that may run in some lanes only, or many times.
    fn nested<T>(
        &mut self,
        is_masked: bool,
        lower: impl FnOnce(&mut Self) -> Found<T>,
    ) -> Found<(Block, T)> {
        if self.is_folding {
            return self.not_constant();
        }
        let outer = self.begin_epoch();
        self.masks += u32::from(is_masked);
        self.b.open();
        let result = lower(self);
        let block = self.b.close();
        (self.masks, self.epoch) = (self.masks - u32::from(is_masked), outer);
        if block.iter().any(|stmt| !stmt.escapes().is_empty()) {
            self.begin_epoch();
        }
        Ok((block, result?))
    }

    /// Lowers for the result alone, and throws the code away.
    fn scratch<T>(
        &mut self,
        is_folding: bool,
        lower: impl FnOnce(&mut Self) -> Found<T>,
    ) -> Found<T> {
        let outer = (
            self.b.site.take(),
            self.b.span,
            self.begin_epoch(),
            std::mem::replace(&mut self.is_folding, is_folding),
            self.leaving.take(),
        );
        self.b.open();
        let result = self.scoped(lower);
        self.b.close();
        (self.b.site, self.b.span, self.epoch, self.is_folding, self.leaving) = outer;
        result
    }

    /// The value that `lower` gives, which must be known now.
    fn fold(&mut self, lower: impl FnOnce(&mut Self) -> Found<Value>) -> Found<(Type, Rc<[u64]>)> {
        self.scratch(true, |this| {
            let value = lower(this)?;
            let bits: Option<_> =
                this.read(&value)?.into_iter().map(|reg| this.b.known(reg)).collect();
            bits.map_or_else(|| this.not_constant(), |bits| Ok((value.ty, bits)))
        })
    }

    fn constant_integer(&mut self, expr: &Expr) -> Found<i64> {
        self.at(expr.span, |this| match this.fold(|this| this.expression(expr))? {
            (Type { kind: Kind::Scalar(scalar), .. }, bits) if !scalar.is_float() => {
                Ok(scalar.widened().signed(bits[0]))
            }
            (ty, _) => this
                .error(format!("This must be a whole number, but it is `{}`.", this.name_of(&ty))),
        })
    }

    fn constant(&mut self, ty: &Type, bits: &[u64]) -> Value {
        let scalars = self.layout(ty).scalars();
        Value::new(
            ty.clone(),
            scalars
                .into_iter()
                .zip(bits)
                .map(|((_, scalar), &bits)| self.b.constant(scalar, bits))
                .collect(),
        )
    }

    fn number(&mut self, scalar: Scalar, bits: u64) -> Value {
        Value::new(scalar, vec![self.b.constant(scalar, bits)])
    }

    /// Whether the code being lowered is the learner's to see.
    fn is_shown(&self) -> bool {
        !self.frame.is_library && !self.is_folding
    }

    /// Records the value of the expression at the builder's span.
    fn note(&mut self, value: &Value, is_call: bool) {
        if let (At::Registers(registers), true) =
            (&value.at, value.ty.numeric().is_some() && self.is_shown() && !self.is_expanded)
        {
            self.b.note(registers, is_call);
        }
    }

    /// The learner's declarations of `name`, then the library's.
    fn declarations(&self, name: &str) -> impl Iterator<Item = &'a Declaration> + use<'a> {
        let own = self.unit.globals.by_name.get(name).filter(|_| !self.frame.is_library);
        own.into_iter().chain(self.unit.library.globals.by_name.get(name)).flatten()
    }

    fn unknown<T>(&self, name: &str) -> Found<T> {
        let globals = [&self.unit.globals, &self.unit.library.globals]
            .into_iter()
            .flat_map(|globals| globals.by_name.keys());
        let known = self
            .env
            .iter()
            .map(|(name, _)| name)
            .chain(globals)
            .map(|name| name.trim_start_matches("__value_"));
        let synced = Some(format!("{name}_sync"))
            .filter(|synced| self.declarations(synced).next().is_some());
        let hint = synced.map_or_else(
            || words::suggestion(name, known).to_string(),
            |synced| format!(" Since CUDA 9 it is `{synced}`, which first takes a mask of lanes."),
        );
        Err(missing::or_error(
            name,
            self.b.span,
            format!("Nothing called `{name}` is in scope here.{hint}"),
        ))
    }
}
