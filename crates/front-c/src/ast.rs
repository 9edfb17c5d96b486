//! The syntax tree. Names are already qualified by their namespaces; nothing is typed yet.

pub use crate::token::Name;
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
    Named {
        name: Name,
        arguments: Option<Vec<Argument>>,
        span: Span,
    },
    /// `Owner::name`.
    Member {
        owner: Rc<TypeName>,
        name: Name,
    },
    /// `decltype(expression)`.
    Of(Rc<Expr>),
    Pointer(Rc<TypeName>),
    Reference(Rc<TypeName>),
    Array {
        element: Rc<TypeName>,
        len: Option<Rc<Expr>>,
    },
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
    /// With the bits of its register.
    Literal(Scalar, u64),
    Text(Name),
    Name {
        name: Name,
        arguments: Option<Vec<Argument>>,
    },
    /// `Type::name`.
    Scoped {
        owner: TypeName,
        name: Name,
    },
    /// `object.name`. With `->`, the object is a dereference.
    Member {
        object: Box<Expr>,
        name: Name,
        arguments: Option<Vec<Argument>>,
    },
    Index {
        base: Box<Expr>,
        index: Box<Expr>,
    },
    Call {
        callee: Box<Expr>,
        arguments: Vec<Expr>,
    },
    /// `Type(a, b)`, and OpenCL's `(int2)(a, b)`.
    Construct {
        ty: TypeName,
        arguments: Vec<Expr>,
    },
    /// Also `Type{a, b}`, whose operand is the braces.
    Cast {
        ty: TypeName,
        operand: Box<Expr>,
    },
    Braces(Vec<Item>),
    Unary(Unary, Box<Expr>),
    /// `++` or `--`, as `Add` or `Sub`.
    Increment {
        op: Op,
        target: Box<Expr>,
        is_prefix: bool,
    },
    Binary {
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
    /// Without an operation, plain `=`.
    Assign {
        op: Option<Op>,
        target: Box<Expr>,
        value: Box<Expr>,
    },
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Comma {
        first: Box<Expr>,
        second: Box<Expr>,
    },
    SizeOf(TypeName),
    AlignOf(TypeName),
    Lambda(Rc<Lambda>),
    /// CUDA's `kernel<<<configuration>>>(arguments)`, and ISPC's
    /// `launch[configuration] kernel(arguments)`.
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
    pub fn with_symbol(symbol: &str) -> Option<Unary> {
        use Unary::{AddressOf, Complement, Dereference, Minus, Not, Plus};
        let all = [Plus, Minus, Not, Complement, Dereference, AddressOf];
        all.into_iter().find(|unary| unary.symbol() == symbol)
    }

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

/// One of the values in braces.
#[derive(Debug)]
pub struct Item {
    pub designator: Option<Designator>,
    pub value: Expr,
}

#[derive(Debug)]
pub enum Designator {
    Field(Name),
    Index(Expr),
}

#[derive(Debug)]
pub struct Lambda {
    /// `[&]` or `[=]`.
    pub default_mode: Option<CaptureMode>,
    pub captures: Vec<Capture>,
    pub function: Rc<Function>,
}

#[derive(Debug)]
pub struct Capture {
    pub name: Name,
    pub mode: CaptureMode,
    pub value: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CaptureMode {
    ByValue,
    ByReference,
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
        condition: Condition,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
        is_constexpr: bool,
    },
    Loop(Box<Loop>),
    /// `for (variable : range)`.
    RangeFor {
        variable: Rc<Variable>,
        range: Expr,
        body: Box<Statement>,
    },
    Foreach {
        ranges: Vec<Range>,
        is_tiled: bool,
        /// That of what is in its brackets.
        subject: Span,
        body: Box<Statement>,
    },
    /// `foreach_unique`, or without values `foreach_active`.
    ForeachUnique {
        name: Name,
        values: Option<Expr>,
        subject: Span,
        body: Box<Statement>,
    },
    Switch {
        selector: Expr,
        body: Vec<Statement>,
    },
    /// Without a value, `default`.
    Case(Option<Expr>),
    Label(Name),
    Goto(Name),
    Break,
    Continue,
    Return(Option<Expr>),
}

/// What an `if` or a loop tests, which is a step of its own.
#[derive(Debug)]
pub struct Condition {
    pub holds: Expr,
    /// These two are as for a [`Statement`].
    pub span: Span,
    pub expansion: Option<Name>,
}

/// `name = first ... end`, in ISPC's `foreach`.
#[derive(Debug)]
pub struct Range {
    pub name: Name,
    pub first: Expr,
    pub end: Expr,
}

/// `while` or `do`. A `for` is a block of its first statement and one of these.
#[derive(Debug)]
pub struct Loop {
    pub condition: Option<Condition>,
    pub advance: Option<Statement>,
    pub body: Statement,
    pub tests_first: bool,
    pub unroll: Option<Unroll>,
}

/// `#pragma unroll`.
#[derive(Debug)]
pub enum Unroll {
    Wholly,
    By(Expr),
}

#[derive(Clone, Debug)]
pub enum Declaration {
    Variable(Rc<Variable>),
    Function(Rc<Function>),
    Struct(Rc<Struct>),
    /// `typedef` or `using`.
    Alias {
        name: Name,
        generics: Rc<Vec<Generic>>,
        ty: TypeName,
    },
    Assertion {
        condition: Rc<Expr>,
        message: Name,
    },
    /// What was passed over as host code. The error counts only if the name is needed after all.
    Unread {
        name: Name,
        error: Rc<Finding>,
    },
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
    pub initialisers: Vec<MemberInitialiser>,
    pub body: Option<Vec<Statement>>,
    /// The syntax errors of a body that may be host code, which count only if it is run.
    pub errors: Vec<Finding>,
    /// Every word of its body, once.
    pub mentions: Vec<Name>,
    pub is_library: bool,
}

/// `name(arguments)`, before a constructor's body.
#[derive(Debug)]
pub struct MemberInitialiser {
    pub name: Name,
    pub arguments: Vec<Expr>,
}

// The names of functions that are written without one.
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
    pub fn named(name: Name, span: Span) -> TypeName {
        TypeName::Named { name, arguments: None, span }
    }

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
        match self.unqualified() {
            TypeName::Named { name: own, arguments: None, .. } => **own == *name,
            _ => false,
        }
    }
}

impl ExprKind {
    pub fn name(name: Name) -> ExprKind {
        ExprKind::Name { name, arguments: None }
    }
}

impl Declaration {
    /// An alias that is no template.
    pub fn alias(name: Name, ty: TypeName) -> Declaration {
        Declaration::Alias { name, generics: Rc::default(), ty }
    }

    pub fn name(&self) -> Name {
        match self {
            Declaration::Variable(variable) => variable.name.clone(),
            Declaration::Function(function) => function.name.clone(),
            Declaration::Struct(definition) => definition.name.clone(),
            Declaration::Alias { name, .. } | Declaration::Unread { name, .. } => name.clone(),
            Declaration::Assertion { .. } => Name::default(),
        }
    }

    pub fn function(&self) -> Option<&Rc<Function>> {
        if let Declaration::Function(function) = self { Some(function) } else { None }
    }

    pub fn is_type(&self) -> bool {
        matches!(self, Declaration::Struct(_) | Declaration::Alias { .. })
    }

    /// The error that kept it from being read.
    pub fn why_unread(&self) -> Option<&Finding> {
        if let Declaration::Unread { error, .. } = self { Some(error) } else { None }
    }
}
