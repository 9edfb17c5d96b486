//! From the [typed tree](crate::tree) to the IR.
//!
//! A kernel becomes one flat body: every call is inlined, and every vector and struct is taken
//! apart into scalars. A program's host code goes through the same walk, but keeps its functions.
//!
//! An expression is lowered for one of three things: its [registers](Lowerer::registers), its
//! [place](Lowerer::place), or its [effect](Lowerer::effect). Every variable starts in a memory of
//! its own, and the IR later moves into registers those that need no address. [`knowledge`] says
//! how constants are followed through variables, and why a body may be lowered more than once.

mod call;
mod choice;
mod dispatch;
mod expression;
mod gang;
mod host;
mod intrinsic;
mod kernel;
mod knowledge;
mod operator;
mod place;
mod print;
mod statement;
#[cfg(test)]
mod tests;
mod variable;

pub use host::lower_host;
pub use kernel::{Kernels, lower_for_experiment, lower_for_launch};

use crate::ast::Name;
use crate::layout::Types;
use crate::tree::{Function, GlobalId, Module};
use crate::types::Type;
use base::finding::Finding;
use base::language::Language;
use base::limits;
use base::source::Span;
use experiment::Setup;
use front::Linker;
use ir::{Address, Block, Builder, Kernel, Label, MemoryId, Reg};
use knowledge::Knowledge;
use rustc_hash::FxHashMap;

type Lowered<T> = Result<T, Box<Finding>>;

/// What the code being lowered runs as.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Kernel,
    /// A function that is stepped like a kernel, and launches others: AMP's, or ISPC's with tasks.
    Routine,
    /// A function of a program's host.
    Host,
}

#[derive(Clone, Debug)]
struct Place {
    address: Address,
    ty: Type,
    /// The expression that names it.
    span: Span,
    /// Whether the learner wrote that expression, so that a read of it may be quoted.
    is_written_out: bool,
    /// In ISPC, the address is varying.
    is_scattered: bool,
    /// Some components of the vector at the address.
    components: Option<Vec<u32>>,
}

/// What a local or an argument stands for.
#[derive(Clone, Debug)]
enum Binding {
    Place(Place),
    /// Its scalars, in order.
    Registers(Vec<Reg>),
}

/// The function being lowered or inlined.
struct Frame<'a> {
    function: &'a Function,
    /// By local.
    bindings: Vec<Option<Binding>>,
    /// Where `return` leads, and where it leaves its value.
    exit: Label,
    result: call::Outcome,
    /// Those of its outermost block.
    epoch: u32,
    masks: u32,
    loops: Vec<statement::Breakable>,
    labels: Vec<(Name, Label)>,
}

/// What stays the same while something is lowered.
#[derive(Clone, Copy)]
struct Context<'a> {
    module: &'a Module,
    width: u32,
    source: &'a base::source::Source,
    shared_bytes: u32,
    /// For a kernel of an experiment, whose arguments may give values to global variables.
    experiment: Option<(&'a Linker<'a>, &'a Setup)>,
}

struct Lowerer<'a> {
    context: Context<'a>,
    role: Role,
    builder: Builder,
    frame: Frame<'a>,
    knowledge: Knowledge,
    /// The library's variables are one for each place that they are used from.
    globals: FxHashMap<(GlobalId, Span), MemoryId>,
    /// The memories before this one were made for earlier kernels.
    first_memory: usize,
    /// The kernels that a routine launches.
    launched: Vec<Kernel>,
    /// While an AMP kernel is lowered: the frame that its captures were bound in, at its start.
    kernel_lambda: Option<Frame<'a>>,
    host: host::Calls,
    /// The statement comes from a macro, so its parts have no text of their own.
    is_expanded: bool,
    depth: usize,
}

impl<'a> Frame<'a> {
    fn new(function: &'a Function, exit: Label, knowledge: &Knowledge) -> Frame<'a> {
        Frame {
            function,
            bindings: vec![None; function.locals.len()],
            exit,
            result: call::Outcome::Unknown,
            epoch: knowledge.epoch,
            masks: knowledge.masks,
            loops: vec![],
            labels: vec![],
        }
    }
}

impl<'a> Lowerer<'a> {
    fn new(context: Context<'a>, role: Role, function: &'a Function, mut builder: Builder) -> Self {
        let knowledge = Knowledge::default();
        builder.span = function.span;
        builder.kernel.is_host_code = role == Role::Host;
        Lowerer {
            context,
            role,
            first_memory: builder.memories.len(),
            builder,
            frame: Frame::new(function, Label::KERNEL, &knowledge),
            knowledge,
            globals: FxHashMap::default(),
            launched: vec![],
            kernel_lambda: None,
            host: host::Calls::default(),
            is_expanded: false,
            depth: 0,
        }
    }

    fn types(&self) -> &'a Types {
        &self.context.module.types
    }

    fn is(&self, language: Language) -> bool {
        self.types().language == language
    }

    fn is_in_library(&self) -> bool {
        self.frame.function.is_library
    }

    /// Whether the code being lowered is for the learner to step through.
    fn is_shown(&self) -> bool {
        !self.is_in_library() && self.role != Role::Host
    }

    fn error<T>(&self, message: impl Into<String>) -> Lowered<T> {
        Err(Finding::error(self.builder.span, message))
    }

    fn error_with<T>(&self, message: impl Into<String>, help: &str) -> Lowered<T> {
        Err(Finding::error(self.builder.span, message).help(help).into())
    }

    fn unsupported<T>(&self, what: impl std::fmt::Display) -> Lowered<T> {
        Err(Finding::unsupported(self.builder.span, what))
    }

    /// Lowers the code at `span`. Code that has none counts as that round it.
    fn at<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let outer = self.builder.span;
        if !span.is_empty() {
            self.builder.span = span;
        }
        self.depth += 1;
        let result = if self.depth > limits::LOWERED_NESTING {
            Err(crate::too_deep(self.builder.span))
        } else {
            front::check_growth(&self.builder).and_then(|()| lower(self))
        };
        self.depth -= 1;
        self.builder.span = outer;
        result
    }

    /// The variables that `lower` declares go out of the views' scope afterwards.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.builder.scope;
        let result = lower(self);
        self.builder.scope = outer;
        result
    }

    /// Code that may run in some lanes only, or many times.
    fn nested<T>(
        &mut self,
        is_masked: bool,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<(Block, T)> {
        let outer = self.knowledge.begin_epoch();
        self.knowledge.masks += u32::from(is_masked);
        self.builder.open();
        let result = lower(self);
        let block = self.builder.close();
        self.knowledge.masks -= u32::from(is_masked);
        self.knowledge.epoch = outer;
        // What follows is skipped by those who leave.
        if block.iter().any(|stmt| !stmt.escapes().is_empty()) {
            self.knowledge.begin_epoch();
        }
        Ok((block, result?))
    }
}
