//! The syntax tree on one line, with every operator in brackets so that its shape shows.

use crate::ast::{
    AddressSpace, Argument, Declaration, Designator, Expr, ExprKind, Function, Generic, Item, Loop,
    Statement, StatementKind, TypeName, Unroll, Variable,
};
use ir::Op;

fn joined<T>(items: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(separator)
}

/// Nothing, or `prefix` and the item.
fn optional<T>(prefix: &str, item: Option<T>, show: impl Fn(T) -> String) -> String {
    item.map(|item| format!("{prefix}{}", show(item))).unwrap_or_default()
}

pub fn declarations(all: &[Declaration]) -> String {
    joined(all, "; ", declaration)
}

fn declaration(declaration: &Declaration) -> String {
    match declaration {
        Declaration::Variable(own) => variable(own),
        Declaration::Function(own) => function(own),
        Declaration::Struct(own) => {
            let word = if own.is_union { "union" } else { "struct" };
            let angles = generics(&own.generics) + &arguments(&own.specialises);
            format!("{word} {}{angles} {{ {} }}", own.name, declarations(&own.members))
        }
        Declaration::Alias { name, generics: own, ty: aliased } => {
            format!("type {name}{} = {}", generics(own), ty(aliased))
        }
        Declaration::Assertion { condition, message } => {
            format!("assert {} {message:?}", expr(condition))
        }
        Declaration::Unread { name, .. } => format!("unread {name}"),
    }
}

fn variable(variable: &Variable) -> String {
    let value = optional(" = ", variable.value.as_deref(), expr);
    format!("{}: {}{value}", variable.name, ty(&variable.ty))
}

fn function(function: &Function) -> String {
    let word = if function.specifiers.is_kernel { "kernel" } else { "fn" };
    let angles = generics(&function.generics) + &arguments(&function.specialises);
    let parameters = joined(&function.parameters, ", ", variable);
    let mut text =
        format!("{word} {}{angles}({parameters}) -> {}", function.name, ty(&function.result));
    for initialiser in &function.initialisers {
        text += &format!(" {}({})", initialiser.name, exprs(&initialiser.arguments));
    }
    text += &optional(" ", function.body.as_deref(), block);
    if !function.errors.is_empty() {
        text += " with errors";
    }
    text
}

fn generics(all: &[Generic]) -> String {
    let generic = |own: &Generic| {
        let default = optional(" = ", own.default.as_ref(), argument);
        format!("{}{}{default}", own.name, optional(": ", own.ty.as_ref(), ty))
    };
    if all.is_empty() { String::new() } else { format!("<{}>", joined(all, ", ", generic)) }
}

fn arguments(all: &Option<Vec<Argument>>) -> String {
    optional("", all.as_ref(), |all| format!("<{}>", joined(all, ", ", argument)))
}

fn argument(argument: &Argument) -> String {
    match argument {
        Argument::Type(own) => ty(own),
        Argument::Value(value) => expr(value),
    }
}

/// It reads from left to right, as in Rust.
fn ty(name: &TypeName) -> String {
    match name {
        TypeName::Void => "void".into(),
        TypeName::Auto => "auto".into(),
        TypeName::Scalar(scalar) => scalar.to_string(),
        TypeName::Vector(scalar, len) => format!("{scalar}x{len}"),
        TypeName::Named { name, arguments: own, .. } => format!("{name}{}", arguments(own)),
        TypeName::Member { owner, name } => format!("{}::{name}", ty(owner)),
        TypeName::Of(value) => format!("typeof {}", expr(value)),
        TypeName::Pointer(target) => format!("*{}", ty(target)),
        TypeName::Reference(target) => format!("&{}", ty(target)),
        TypeName::Array { element, len } => {
            format!("[{}]{}", optional("", len.as_deref(), expr), ty(element))
        }
        TypeName::Qualified(inner, qualifiers) => {
            let space = match qualifiers.space {
                AddressSpace::Private => "",
                AddressSpace::Global => "global ",
                AddressSpace::Constant => "constant ",
                AddressSpace::Local => "local ",
            };
            let variability = match qualifiers.varying {
                None => "",
                Some(true) => "varying ",
                Some(false) => "uniform ",
            };
            let constness = if qualifiers.is_const { "const " } else { "" };
            format!("{space}{variability}{constness}{}", ty(inner))
        }
    }
}

pub fn statements(all: &[Statement]) -> String {
    joined(all, "; ", statement)
}

fn block(all: &[Statement]) -> String {
    if all.is_empty() { "{}".into() } else { format!("{{ {} }}", statements(all)) }
}

fn statement(own: &Statement) -> String {
    let text = match &own.kind {
        StatementKind::Expr(value) => expr(value),
        StatementKind::Declarations(all) => declarations(all),
        StatementKind::Block(inner) => block(inner),
        StatementKind::If { condition, then, otherwise, .. } => {
            let otherwise = optional(" else ", otherwise.as_deref(), statement);
            format!("(if {} then {}{otherwise})", expr(&condition.holds), statement(then))
        }
        StatementKind::Loop(own) => repeat(own),
        StatementKind::RangeFor { variable: own, range, body } => {
            format!("for {} in {} {}", variable(own), expr(range), statement(body))
        }
        StatementKind::Foreach { ranges, body, .. } => {
            let ranges = joined(ranges, ", ", |range| {
                format!("{} in {}..{}", range.name, expr(&range.first), expr(&range.end))
            });
            format!("foreach {ranges} {}", statement(body))
        }
        StatementKind::ForeachUnique { name, values, body, .. } => {
            format!("unique {name}{} {}", optional(" in ", values.as_ref(), expr), statement(body))
        }
        StatementKind::Switch { selector, body } => {
            format!("switch {} {}", expr(selector), block(body))
        }
        StatementKind::Case(value) => format!("case{}", optional(" ", value.as_ref(), expr)),
        StatementKind::Label(name) => format!("label {name}"),
        StatementKind::Goto(name) => format!("goto {name}"),
        StatementKind::Break => "break".into(),
        StatementKind::Continue => "continue".into(),
        StatementKind::Return(value) => format!("return{}", optional(" ", value.as_ref(), expr)),
    };
    text + &optional(" from ", own.expansion.as_ref(), |expansion| format!("`{expansion}`"))
}

fn repeat(repeat: &Loop) -> String {
    let unroll = optional("", repeat.unroll.as_ref(), |unroll| match unroll {
        Unroll::Wholly => "unrolled ".into(),
        Unroll::By(count) => format!("unrolled by {} ", expr(count)),
    });
    let word = if repeat.tests_first { "while" } else { "do-while" };
    let condition = optional(" ", repeat.condition.as_ref(), |own| expr(&own.holds));
    let advance = optional(" then ", repeat.advance.as_ref(), statement);
    format!("{unroll}{word}{condition} {}{advance}", statement(&repeat.body))
}

fn exprs(all: &[Expr]) -> String {
    joined(all, ", ", expr)
}

fn symbol(op: Op) -> &'static str {
    op.symbol().unwrap()
}

fn expr(own: &Expr) -> String {
    let infix = |left, symbol: &str, right| format!("({} {symbol} {})", expr(left), expr(right));
    match &own.kind {
        ExprKind::Literal(scalar, bits) => scalar.show(*bits),
        ExprKind::Text(text) => format!("{text:?}"),
        ExprKind::Name { name, arguments: own } => format!("{name}{}", arguments(own)),
        ExprKind::Scoped { owner, name } => format!("{}::{name}", ty(owner)),
        ExprKind::Member { object, name, arguments: own } => {
            format!("{}.{name}{}", expr(object), arguments(own))
        }
        ExprKind::Index { base, index } => format!("{}[{}]", expr(base), expr(index)),
        ExprKind::Call { callee, arguments } => format!("{}({})", expr(callee), exprs(arguments)),
        ExprKind::Construct { ty: own, arguments } => {
            format!("make {}({})", ty(own), exprs(arguments))
        }
        ExprKind::Cast { ty: own, operand } => format!("({} as {})", expr(operand), ty(own)),
        ExprKind::Braces(items) => format!("{{{}}}", joined(items, ", ", item)),
        ExprKind::Unary(unary, operand) => format!("({}{})", unary.symbol(), expr(operand)),
        ExprKind::Increment { op, target, is_prefix: true } => {
            format!("({}{})", symbol(*op).repeat(2), expr(target))
        }
        ExprKind::Increment { op, target, is_prefix: false } => {
            format!("({}{})", expr(target), symbol(*op).repeat(2))
        }
        ExprKind::Binary { op, left, right } => infix(left, symbol(*op), right),
        ExprKind::Logical { op, left, right } => infix(left, &symbol(*op).repeat(2), right),
        ExprKind::Assign { op, target, value } => {
            infix(target, &format!("{}=", op.map_or("", symbol)), value)
        }
        ExprKind::Conditional { condition, then, otherwise } => {
            format!("({} ? {} : {})", expr(condition), expr(then), expr(otherwise))
        }
        ExprKind::Comma { first, second } => infix(first, ",", second),
        ExprKind::SizeOf(own) => format!("sizeof({})", ty(own)),
        ExprKind::AlignOf(own) => format!("alignof({})", ty(own)),
        ExprKind::Lambda(lambda) => {
            let default = optional("", lambda.default_mode, |mode| format!("{mode:?}; "));
            let captures =
                joined(&lambda.captures, ", ", |own| format!("{} {:?}", own.name, own.mode));
            format!("[{default}{captures}] {}", function(&lambda.function))
        }
        ExprKind::Launch { kernel, configuration, arguments } => {
            format!("launch {}[{}]({})", expr(kernel), exprs(configuration), exprs(arguments))
        }
    }
}

fn item(item: &Item) -> String {
    match &item.designator {
        None => expr(&item.value),
        Some(Designator::Field(name)) => format!("{name}: {}", expr(&item.value)),
        Some(Designator::Index(index)) => format!("{}: {}", expr(index), expr(&item.value)),
    }
}
