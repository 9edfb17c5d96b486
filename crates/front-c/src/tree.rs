//! The typed tree: what [`sema`](crate::sema) makes of the syntax, and what kernels, host code and
//! constants are all made from.
//!
//! Nothing is left to decide in it. Each template has become one function for each use, each call
//! names its overload, and each conversion, constructor and operator function is written out.

use crate::ast::{Name, Unary};
use crate::layout::Types;
use crate::types::{Kind, Type};
use base::finding::Finding;
use base::source::Span;
use ir::host::Service;
use ir::{AtomicOp, Collective, Op, Scalar};
use rustc_hash::FxHashSet;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalId(pub usize);

/// Indexes the locals of the function that it is used in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalId(pub usize);

/// A constant, as it would lie in memory.
pub type Bytes = Rc<[u8]>;

pub struct Module {
    pub types: Types,
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
}

pub struct Function {
    pub name: Name,
    /// What its template's parameters stand for, as they would be written.
    pub template_arguments: Vec<String>,
    pub span: Span,
    pub side: Side,
    pub is_library: bool,
    pub is_kernel: bool,
    pub is_constexpr: bool,
    /// For a function that returns a reference, what that refers to.
    pub result: Type,
    pub returns_reference: bool,
    /// The first of the locals. A method's or a lambda's begin with a reference to its object.
    pub parameter_count: usize,
    pub has_object: bool,
    pub locals: Vec<Local>,
    /// For a lambda.
    pub captures: Option<Vec<Capture>>,
    /// `None` until it has been checked. Statements that have errors are left out.
    pub body: Option<Vec<Statement>>,
    pub errors: Vec<Finding>,
    pub advice: Vec<Finding>,
    /// The shared memory that it declares, which the views show in this order.
    pub shared: Vec<GlobalId>,
    /// The functions that it calls or launches.
    pub callees: Vec<FunctionId>,
    /// Whether it has a [`Dispatch`].
    pub dispatches: bool,
    /// It calls a function that has no body here, which is an error only if it is itself reached.
    pub needs_linking: bool,
}

/// Where a function may run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Host,
    Device,
    Both,
}

#[derive(Clone)]
pub struct Local {
    pub name: Name,
    pub span: Span,
    pub ty: Type,
    pub storage: Storage,
    /// Its value, where it can be used in a constant expression.
    pub constant: Option<Bytes>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    Variable,
    /// Another name for a place.
    Reference,
    /// A name for a value, which has no address and cannot change.
    Value,
}

/// How a lambda's body reaches a field of its object.
pub struct Capture {
    pub local: LocalId,
    /// The place, in terms of the first parameter.
    pub place: Expr,
}

/// A variable that is global or static, or in shared or constant memory.
pub struct Global {
    pub name: Name,
    pub span: Span,
    pub ty: Type,
    pub home: Home,
    pub initial: Initial,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Home {
    Host,
    Device,
    Managed,
    /// A constant or a static variable, which is wherever the code that uses it runs.
    Anywhere,
    Workgroup,
}

pub enum Initial {
    None,
    Constant(Bytes),
    /// Host code gives it its value. The span is that of the initialiser.
    Computed(Span),
}

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
    /// Its text, where it comes from inside a macro.
    pub expansion: Option<Name>,
    /// Whether the stepper stops at it.
    pub is_step: bool,
}

pub enum StatementKind {
    Expr(Expr),
    Declare(Vec<Declaration>),
    Block(Vec<Statement>),
    If {
        condition: Condition,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    Loop(Box<Loop>),
    RangeFor(Box<RangeFor>),
    Foreach {
        ranges: Vec<Range>,
        is_tiled: bool,
        heading: Heading,
        body: Vec<Statement>,
    },
    /// Without `values`, `foreach_active`.
    ForeachUnique {
        local: LocalId,
        values: Option<Expr>,
        heading: Heading,
        body: Vec<Statement>,
    },
    Switch {
        selector: Expr,
        selector_span: Span,
        cases: Vec<Case>,
    },
    Label(Name),
    /// Forwards, to a label of an enclosing block.
    Goto(Name),
    Break,
    Continue,
    Return(Option<Expr>),
}

pub struct Declaration {
    pub local: LocalId,
    pub value: Option<Expr>,
    /// For a variable without a value: the call of its constructor, if it has one.
    pub setup: Option<Expr>,
}

/// A truth that is a step of its own.
pub struct Condition {
    pub holds: Expr,
    pub span: Span,
    pub expansion: Option<Name>,
}

pub struct Loop {
    pub condition: Option<Condition>,
    pub advance: Vec<Statement>,
    pub body: Vec<Statement>,
    pub tests_first: bool,
    /// How many times `#pragma unroll` unrolls it; 0 means wholly.
    pub unrolled: Option<u32>,
}

/// `for (element : range)`.
pub struct RangeFor {
    /// Binds the range, which `len` and `element` then use.
    pub range: Declaration,
    pub len: Expr,
    /// Counts the passes, for `element`.
    pub index: LocalId,
    pub element: Declaration,
    pub heading: Span,
    pub body: Vec<Statement>,
}

/// One of ISPC's `foreach` family, up to its body.
#[derive(Clone, Copy)]
pub struct Heading {
    pub span: Span,
    /// What is in its brackets, which decides the lanes that run each pass.
    pub subject: Span,
}

pub struct Range {
    pub local: LocalId,
    pub first: Expr,
    pub end: Expr,
}

/// Runs on into the next.
pub struct Case {
    /// `None` for `default`.
    pub value: Option<u64>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub category: Category,
    /// Empty for what the learner did not write, such as a conversion or the library's code.
    pub span: Span,
    pub shown: Shown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Category {
    Value,
    /// In ISPC it is scattered if its address is varying.
    Place {
        is_scattered: bool,
    },
}

/// Whether the stepper's sentence may quote an expression's value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shown {
    Never,
    /// Unless it is a constant, which says nothing new.
    AsOperation,
    AsCall,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(Bytes),
    Text(Name),
    Local(LocalId),
    Global(GlobalId),
    /// Its operand unchanged, but for the type: a second span, or a cast that keeps the bits.
    Same(Box<Expr>),
    Load(Box<Expr>),
    AddressOf(Box<Expr>),
    Dereference(Box<Expr>),
    Field {
        object: Box<Expr>,
        offset: u32,
    },
    /// Element `index` from the place `first` on. A `len` of 0 leaves the bound to the memory.
    Index {
        first: Box<Expr>,
        index: Box<Expr>,
        len: u32,
    },
    Swizzle {
        vector: Box<Expr>,
        components: Vec<u32>,
    },
    /// Between numbers, vectors and pointers. One number fills a whole vector.
    Convert(Box<Expr>),
    /// `-`, `~` or `!`, on each component.
    Unary(Unary, Box<Expr>),
    /// On each component. Both operands have one type, but for the count of a shift.
    Binary {
        op: Op,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// Adds or subtracts so many elements.
    Step {
        op: Op,
        pointer: Box<Expr>,
        count: Box<Expr>,
    },
    /// The difference of two pointers, or their comparison.
    Pointers {
        op: Op,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// `&&` or `||`, as `And` or `Or`.
    Logical {
        op: Op,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// Works out the value first.
    Assign {
        target: Box<Expr>,
        value: Box<Expr>,
    },
    /// Gives the last one's value, or is its place.
    Sequence(Vec<Expr>),
    /// Names a value or a place, so that `body` can use it twice.
    Let {
        local: LocalId,
        value: Box<Expr>,
        body: Box<Expr>,
    },
    /// An array, struct or vector that is zero but for these parts.
    Aggregate(Vec<Part>),
    /// What `setup` leaves in a new variable.
    Construct {
        object: LocalId,
        setup: Box<Expr>,
    },
    Call {
        function: FunctionId,
        arguments: Vec<Expr>,
    },
    /// Calls a function of scalars for each component of its vector arguments.
    CallEach {
        function: FunctionId,
        arguments: Vec<Expr>,
        len: usize,
    },
    Intrinsic(Intrinsic, Vec<Expr>),
    Dispatch(Box<Dispatch>),
    Launch(Box<Launch>),
    /// Braces take their type from where they are used, so none is left in a finished tree.
    Braces(Vec<Item>),
}

#[derive(Clone, Debug)]
pub struct Part {
    pub offset: u32,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub position: Option<Position>,
    pub value: Expr,
}

/// Where a designator puts its value.
#[derive(Clone, Debug)]
pub enum Position {
    Field(Name),
    Index(i64),
}

/// A launch by a routine that is itself stepped: AMP's `parallel_for_each` and ISPC's `launch`.
#[derive(Clone, Debug)]
pub struct Dispatch {
    pub size: Vec<Expr>,
    pub workgroups: Vec<Expr>,
    pub function: FunctionId,
    pub arguments: Vec<Expr>,
}

/// CUDA's `kernel<<<grid, block, shared_bytes, stream>>>(arguments)`.
#[derive(Clone, Debug)]
pub struct Launch {
    pub kernel: FunctionId,
    pub grid: Expr,
    pub block: Expr,
    pub shared_bytes: Option<Expr>,
    pub stream: Option<Expr>,
    pub arguments: Vec<Expr>,
}

/// What the library is written in, and the built-ins that it cannot express.
#[derive(Clone, Debug, PartialEq)]
pub enum Intrinsic {
    Compute(Op),
    /// The same bits, laid end to end, as the result's type.
    Reinterpret,
    /// 1 if the argument is known once calls are inlined.
    IsConstant,
    /// 1 in the code of a program's host.
    IsOnHost,
    /// The language leaves the behaviour undefined unless the argument holds.
    Require(Name),
    Print(PrintTo),
    Vector(VectorFunction),
    Device(DeviceFunction),
    /// A buffer for a routine that is stepped, of so many elements.
    Allocate,
    Service(Service),
    CopyBytes,
    FillBytes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PrintTo {
    /// `printf`, and ISPC's `print`.
    Console,
    Stream,
    Text,
    BoundedText,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VectorFunction {
    /// Each truth as all ones or zero.
    AllOnes,
    Select,
    Any,
    All,
    Dot,
    Length,
    Distance,
    Normalize,
    Cross,
    /// The last argument picks among the components of the others.
    Shuffle,
}

/// What only a lane of a kernel can do. An axis is an argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeviceFunction {
    LaneIndex,
    LaneId,
    WorkgroupId,
    WorkgroupCount,
    WorkgroupSize,
    Lanes,
    Ballot,
    Collective(Collective),
    Atomic(AtomicOp),
    Barrier,
    SubgroupBarrier,
    Fence,
}

impl Expr {
    pub fn value(kind: ExprKind, ty: impl Into<Type>) -> Expr {
        let ty = ty.into();
        Expr { kind, ty, category: Category::Value, span: Span::default(), shown: Shown::Never }
    }

    pub fn place(kind: ExprKind, ty: Type, is_scattered: bool) -> Expr {
        Expr { category: Category::Place { is_scattered }, ..Expr::value(kind, ty) }
    }

    /// `bits` are those of a register.
    pub fn number(scalar: Scalar, bits: u64) -> Expr {
        let mut bytes = vec![0; scalar.size() as usize];
        scalar.write(bits, &mut bytes);
        Expr::value(ExprKind::Constant(bytes.into()), scalar)
    }

    /// Runs these for their effects.
    pub fn effects(effects: Vec<Expr>) -> Expr {
        Expr::value(ExprKind::Sequence(effects), Kind::Void)
    }

    pub fn is_place(&self) -> bool {
        self.category != Category::Value
    }

    pub fn is_scattered(&self) -> bool {
        self.category == Category::Place { is_scattered: true }
    }

    /// Whether ISPC's lanes may each have their own value of it.
    pub fn varies(&self) -> bool {
        match &self.kind {
            ExprKind::Braces(items) => items.iter().any(|item| item.value.varies()),
            _ => self.ty.varies() || self.is_scattered(),
        }
    }

    pub fn varying_if(mut self, varies: bool) -> Expr {
        self.ty = self.ty.plain(varies);
        self
    }

    /// The same value or place, as a `ty`.
    pub fn seen_as(self, ty: Type) -> Expr {
        Expr { category: self.category, ..Expr::value(ExprKind::Same(self.into()), ty) }
    }

    /// What is inside any [`ExprKind::Same`].
    pub fn core(&self) -> &Expr {
        match &self.kind {
            ExprKind::Same(inner) => inner.core(),
            _ => self,
        }
    }

    pub fn text(&self) -> Option<&Name> {
        if let ExprKind::Text(text) = &self.core().kind { Some(text) } else { None }
    }
}

impl Function {
    pub fn parameters(&self) -> &[Local] {
        &self.locals[..self.parameter_count]
    }

    /// The library's functions are always inlined, but for those that only a host has.
    pub fn is_built_in(&self) -> bool {
        self.is_library && self.side != Side::Host
    }

    /// With its template's arguments, as an experiment's `entry` spells it.
    pub fn full_name(&self) -> String {
        match &self.template_arguments[..] {
            [] => self.name.to_string(),
            arguments => format!("{}<{}>", self.name, arguments.join(",")),
        }
    }
}

impl Global {
    /// The library's shared memory is another one for each call in the learner's code.
    pub fn is_per_use(&self) -> bool {
        self.home == Home::Workgroup && self.span.is_empty()
    }

    /// Whether it is an `extern __shared__` array, whose bytes the launch gives.
    pub fn is_sized_at_launch(&self) -> bool {
        self.home == Home::Workgroup && self.ty.is_open_array() && !self.is_per_use()
    }
}

impl Module {
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0]
    }

    pub fn global(&self, id: GlobalId) -> &Global {
        &self.globals[id.0]
    }

    /// The `roots`, and every function that they call or launch, however indirectly.
    pub fn reachable(&self, roots: &[FunctionId]) -> Vec<FunctionId> {
        let mut found = roots.to_vec();
        let mut seen: FxHashSet<FunctionId> = roots.iter().copied().collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            found.extend(self.function(id).callees.iter().filter(|&&callee| seen.insert(callee)));
            next += 1;
        }
        found
    }
}
