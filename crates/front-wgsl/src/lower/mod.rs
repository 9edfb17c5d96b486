//! Lowers one entry point of naga's module to a kernel of the lane IR.
//!
//! It is one walk, which inlines each call as it meets it. A vector, matrix, array or struct is a
//! flat list of registers, a [`Plain`]. A pointer never exists at run time: it is a [`Place`] that
//! the walk carries along. Each variable gets a memory, and the builder later moves into registers
//! those that can go there.
//!
//! naga has checked the types, so the only errors here are for limits, for what an experiment's
//! overrides and arguments bring, and for what Lanelab does not run.

mod access;
mod builtin;
mod call;
mod entry;
mod expression;
mod globals;
mod operator;
mod packing;
mod statement;
mod steps;
mod subgroup;
mod types;

pub use types::ir_scalar;

use crate::{Unit, to_span};
use base::finding::Finding;
use base::source::Span;
use experiment::Setup;
use front::{Failure, Linker};
use ir::{AsWritten, Builder, Kernel, Label, Memory, Place, Reg, Scalar, Type};
use naga::{Arena, Expression, Function, GlobalVariable, Handle, LocalVariable};
use rustc_hash::FxHashMap;
use steps::Progress;

pub struct Lowerer<'a> {
    unit: &'a Unit,
    setup: &'a Setup,
    builder: Builder,
    /// `None` if only declarations are looked at.
    linker: Option<&'a Linker<'a>>,
    frame: Frame<'a>,
    types: FxHashMap<Handle<naga::Type>, Type>,
    /// The private variables, and the other global ones that have been used so far.
    globals: FxHashMap<Handle<GlobalVariable>, Place>,
    /// What the GPU needs to run the source itself.
    as_written: AsWritten,
}

/// One inlined call, or the module's constant expressions.
struct Frame<'a> {
    function: Option<&'a Function>,
    expressions: &'a Arena<Expression>,
    /// The expressions that have been evaluated.
    values: FxHashMap<Handle<Expression>, Value>,
    arguments: Vec<Value>,
    locals: FxHashMap<Handle<LocalVariable>, Place>,
    /// Where `return` leaves its value.
    result: Option<Place>,
    return_label: Label,
    /// Innermost last.
    break_labels: Vec<Label>,
    continue_labels: Vec<Label>,
    progress: Progress,
}

impl<'a> Frame<'a> {
    fn new(expressions: &'a Arena<Expression>) -> Frame<'a> {
        Frame {
            function: None,
            expressions,
            values: FxHashMap::default(),
            arguments: vec![],
            locals: FxHashMap::default(),
            result: None,
            return_label: Label::KERNEL,
            break_labels: vec![],
            continue_labels: vec![],
            progress: Progress::default(),
        }
    }

    fn span(&self, expression: Handle<Expression>) -> Span {
        to_span(self.expressions.get_span(expression))
    }
}

/// What an expression gives.
#[derive(Clone, Debug)]
enum Value {
    Plain(Plain),
    Pointer(Place),
}

/// A value that is not a pointer.
#[derive(Clone, Debug)]
struct Plain {
    ty: Type,
    /// One for each scalar, in the order of memory. A matrix goes column by column.
    regs: Vec<Reg>,
}

impl Plain {
    /// A vector, or with one register a scalar.
    fn vector(scalar: Scalar, regs: Vec<Reg>) -> Plain {
        Plain { ty: Type::vector(scalar, regs.len()), regs }
    }
}

impl<'a> Lowerer<'a> {
    pub fn new(
        unit: &'a Unit,
        setup: &'a Setup,
        builder: Builder,
        linker: &'a Linker<'a>,
    ) -> Lowerer<'a> {
        Lowerer { builder, linker: Some(linker), ..Lowerer::for_declarations(unit, setup) }
    }

    /// One that can work out types and sizes, which may depend on overrides, but not a kernel.
    pub fn for_declarations(unit: &'a Unit, setup: &'a Setup) -> Lowerer<'a> {
        Lowerer {
            unit,
            setup,
            builder: Builder::default(),
            linker: None,
            frame: Frame::new(&unit.module.global_expressions),
            types: FxHashMap::default(),
            globals: FxHashMap::default(),
            as_written: AsWritten::default(),
        }
    }

    /// All the program's memories, and the kernel.
    pub fn finish(mut self) -> (Vec<Memory>, Kernel) {
        let bridged = &self.unit.bridged;
        self.builder.kernel.as_written = Some(AsWritten {
            native_source: if self.unit.runs_natively { Some(bridged.text.clone()) } else { None },
            uses_f16: bridged.enables_f16,
            uses_subgroups: bridged.enables_subgroups,
            ..self.as_written
        });
        self.builder.finish()
    }

    /// An error at the code being lowered.
    fn error(&self, message: impl Into<String>) -> Failure {
        Finding::error(self.builder.span, message).into()
    }

    fn unsupported(&self, what: &str) -> Failure {
        Finding::unsupported(self.builder.span, what).into()
    }
}

/// For what naga's module can hold, but no compute shader of WGSL's can.
fn not_in_compute_shaders(span: Span) -> Failure {
    Finding::error(span, "This is not part of WGSL's compute shaders.").into()
}
