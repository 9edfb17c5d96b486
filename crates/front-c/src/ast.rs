//! The syntax tree. Names are already qualified by their namespaces; nothing is typed yet.

pub use super::token::Name;
use base::finding::Finding;
use base::source::Span;
use ir::{Op, Scalar};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum AddressSpace {
    #[default]
    Private,
    Global,
    Constant,
    Local,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub is_const: bool,
    /// ISPC's `varying` or `uniform`, where one is written.
    pub varying: Option<bool>,
    pub space: AddressSpace,
}

#[derive(Clone, Debug)]
pub enum TypeName {
    Void,
    Auto,
    Scalar(Scalar),
    Vector(Scalar, u32),
    Named(Name, Option<Vec<Argument>>, Span),
    Member(Rc<TypeName>, Name),
    Of(Rc<Expr>),
    Pointer(Rc<TypeName>),
    Reference(Rc<TypeName>),
    Array(Rc<TypeName>, Option<Rc<Expr>>),
    Qualified(Rc<TypeName>, Qualifiers),
}

/// Of a template.
#[derive(Clone, Debug)]
pub enum Argument {
    Type(TypeName),
    Value(Rc<Expr>),
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Literal(Scalar, u64),
    Text(Name),
    Name(Name, Option<Vec<Argument>>),
    /// `Type::name`.
    Scoped(TypeName, Name),
    Member(Box<Expr>, Name, Option<Vec<Argument>>),
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    /// `Type(a, b)`, `Type{a, b}` and OpenCL's `(int2)(a, b)`.
    Construct(TypeName, Vec<Expr>),
    Cast(TypeName, Box<Expr>),
    List(Vec<(Option<Designator>, Expr)>),
    Unary(Unary, Box<Expr>),
    Increment {
        op: Op,
        target: Box<Expr>,
        is_prefix: bool,
    },
    Binary(Op, Box<Expr>, Box<Expr>),
    /// `&&` or `||`, as `And` or `Or`.
    Logical(Op, Box<Expr>, Box<Expr>),
    Assign(Option<Op>, Box<Expr>, Box<Expr>),
    Conditional(Box<[Expr; 3]>),
    Comma(Box<Expr>, Box<Expr>),
    SizeOf(TypeName),
    AlignOf(TypeName),
    Lambda(Rc<Lambda>),
    /// CUDA's `kernel<<<configuration>>>(arguments)`, and ISPC's `launch[configuration] task(arguments)`.
    Launch {
        kernel: Box<Expr>,
        configuration: Vec<Expr>,
        arguments: Vec<Expr>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unary {
    Plus,
    Minus,
    Not,
    Complement,
    Dereference,
    AddressOf,
}

impl Unary {
    pub const ALL: [Unary; 6] =
        [Self::Plus, Self::Minus, Self::Not, Self::Complement, Self::Dereference, Self::AddressOf];

    pub fn symbol(self) -> &'static str {
        match self {
            Unary::Plus => "+",
            Unary::Minus => "-",
            Unary::Not => "!",
            Unary::Complement => "~",
            Unary::Dereference => "*",
            Unary::AddressOf => "&",
        }
    }
}

#[derive(Debug)]
pub enum Designator {
    Field(Name),
    Index(Expr),
}

#[derive(Debug)]
pub struct Lambda {
    /// `[&]` or `[=]`.
    pub takes_all_by_reference: Option<bool>,
    pub captures: Vec<Capture>,
    /// Every name that its body mentions.
    pub mentions: Vec<Name>,
    pub function: Rc<Function>,
}

#[derive(Debug)]
pub struct Capture {
    pub name: Name,
    pub is_by_reference: bool,
    pub value: Option<Expr>,
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
    /// Its text, where it comes from inside a macro.
    pub expansion: Option<Name>,
}

#[derive(Debug)]
pub enum StatementKind {
    Expr(Expr),
    Declarations(Vec<Declaration>),
    Block(Vec<Statement>),
    If {
        condition: Box<Statement>,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
        is_constexpr: bool,
    },
    Loop(Box<Loop>),
    /// `for (variable : array)`.
    ForEachOf(Rc<Variable>, Expr, Box<Statement>),
    Foreach {
        ranges: Vec<Range>,
        is_tiled: bool,
        body: Box<Statement>,
    },
    /// `foreach_unique`, or without values `foreach_active`.
    ForeachUnique(Name, Option<Expr>, Box<Statement>),
    Switch(Expr, Vec<Statement>),
    /// Without a value, `default`.
    Case(Option<Expr>),
    Label(Name),
    Goto(Name),
    Break,
    Continue,
    Return(Option<Expr>),
}

/// `name = first ... end`, in ISPC's `foreach`.
#[derive(Debug)]
pub struct Range {
    pub name: Name,
    pub first: Expr,
    pub end: Expr,
}

#[derive(Debug)]
pub struct Loop {
    pub condition: Option<Statement>,
    pub advance: Option<Statement>,
    pub body: Statement,
    pub tests_first: bool,
    /// `#pragma unroll`, with its count.
    pub unroll: Option<Option<Expr>>,
}

#[derive(Clone, Debug)]
pub enum Declaration {
    Variable(Rc<Variable>),
    Function(Rc<Function>),
    Struct(Rc<Struct>),
    Alias(Name, Rc<Vec<Generic>>, TypeName),
    Assertion(Rc<Expr>, Name),
    /// What was passed over as host code, with why it could not be read, in case a kernel needs it after all.
    Unread(Name, Rc<Finding>),
}

/// The words of a declaration that are no part of its type.
#[derive(Clone, Debug, Default)]
pub struct Specifiers {
    pub is_typedef: bool,
    pub is_static: bool,
    pub is_extern: bool,
    pub is_constexpr: bool,
    /// `__kernel`, `__global__` or `export`.
    pub is_kernel: bool,
    /// `__device__` or `restrict(amp)`.
    pub is_device: bool,
    /// `__host__`.
    pub is_host: bool,
    pub is_managed: bool,
    pub is_task: bool,
    pub alignment: Option<Rc<Expr>>,
    /// OpenCL's `reqd_work_group_size`.
    pub workgroup_size: Option<Rc<Vec<Expr>>>,
}

#[derive(Debug)]
pub struct Variable {
    pub name: Name,
    pub span: Span,
    pub ty: TypeName,
    pub specifiers: Specifiers,
    pub value: Option<Rc<Expr>>,
}

/// A template's parameter. One that stands for a value has a type.
#[derive(Debug)]
pub struct Generic {
    pub name: Name,
    pub ty: Option<TypeName>,
    pub default: Option<Argument>,
}

#[derive(Debug)]
pub struct Function {
    pub name: Name,
    pub span: Span,
    pub specifiers: Specifiers,
    pub generics: Rc<Vec<Generic>>,
    /// The arguments for which it replaces a template.
    pub specialises: Option<Vec<Argument>>,
    pub parameters: Vec<Variable>,
    pub result: TypeName,
    /// A method with `const` after its parameters.
    pub is_const: bool,
    /// A constructor's member initialisers.
    pub initialisers: Vec<(Name, Vec<Expr>)>,
    pub body: Option<Vec<Statement>>,
    /// The syntax errors of a body that may be host code, which count only if it is run.
    pub errors: Vec<Finding>,
    pub mentions: Vec<Name>,
    pub is_library: bool,
}

pub const CONSTRUCTOR: &str = "operator new";
pub const CALL: &str = "operator()";
pub const LAMBDA: &str = "lambda";
pub const CONVERSION: &str = "operator cast";

#[derive(Debug)]
pub struct Struct {
    pub name: Name,
    pub span: Span,
    pub generics: Rc<Vec<Generic>>,
    pub specialises: Option<Vec<Argument>>,
    pub members: Vec<Declaration>,
    pub is_union: bool,
    pub is_anonymous: bool,
    pub alignment: Option<Rc<Expr>>,
    pub is_library: bool,
}

impl TypeName {
    pub fn qualified(self, qualifiers: Qualifiers) -> TypeName {
        if qualifiers == Qualifiers::default() {
            self
        } else {
            TypeName::Qualified(self.into(), qualifiers)
        }
    }

    pub fn unqualified(&self) -> &TypeName {
        if let TypeName::Qualified(inner, _) = self { inner.unqualified() } else { self }
    }

    pub fn is_reference(&self) -> bool {
        matches!(self.unqualified(), TypeName::Reference(_))
    }

    /// What a reference refers to; any other type itself.
    pub fn referent(&self) -> &TypeName {
        if let TypeName::Reference(inner) = self.unqualified() { inner } else { self }
    }

    /// Whether it is just this name, qualified or not.
    pub fn is_named(&self, name: &str) -> bool {
        matches!(self.unqualified(), TypeName::Named(own, None, _) if **own == *name)
    }
}

impl Statement {
    /// That of a condition, which the parser always makes from one.
    pub fn expression(&self) -> &Expr {
        match &self.kind {
            StatementKind::Expr(expr) => expr,
            _ => unreachable!("a condition is an expression"),
        }
    }
}

impl Declaration {
    pub fn name(&self) -> Name {
        match self {
            Declaration::Variable(it) => it.name.clone(),
            Declaration::Function(it) => it.name.clone(),
            Declaration::Struct(it) => it.name.clone(),
            Declaration::Alias(name, ..) | Declaration::Unread(name, _) => name.clone(),
            Declaration::Assertion(..) => Name::default(),
        }
    }

    pub fn function(&self) -> Option<&Rc<Function>> {
        if let Declaration::Function(function) = self { Some(function) } else { None }
    }
}
