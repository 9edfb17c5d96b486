//! What a file's own host code says of a launch, for running the kernel alone.
//!
//! The host's statements are walked once, in order, into every block. Variables keep the values
//! that are constant, so `int blocks = (n + 255) / 256` is known if `n` is.

use crate::constant::Evaluator;
use crate::tree::{Expr, ExprKind, FunctionId, Launch, LocalId, Module, Statement, StatementKind};
use ir::Scalar;

pub struct StatedLaunch {
    pub kernel: FunctionId,
    pub workgroups: Option<[u32; 3]>,
    pub workgroup_size: Option<[u32; 3]>,
    pub shared_bytes: Option<u32>,
    /// A number's value, or the bytes allocated for a pointer.
    pub arguments: Vec<Option<f64>>,
}

/// The first launch of a kernel called `name`, in any function that has been checked.
pub fn find(module: &Module, name: &str) -> Option<StatedLaunch> {
    let launches = |callee: &FunctionId| *module.function(*callee).name == *name;
    let mut hosts = module.functions.iter().filter(|host| host.callees.iter().any(launches));
    hosts.find_map(|host| {
        let mut evaluator = Evaluator::new(module, &host.locals);
        evaluator.calls_any_function = true;
        Walk { module, name, evaluator, allocated: vec![] }.statements(host.body.as_ref()?)
    })
}

struct Walk<'a> {
    module: &'a Module,
    name: &'a str,
    evaluator: Evaluator<'a>,
    /// The pointers that `cudaMalloc` has set, with their bytes.
    allocated: Vec<(LocalId, f64)>,
}

impl Walk<'_> {
    fn statements(&mut self, statements: &[Statement]) -> Option<StatedLaunch> {
        statements.iter().find_map(|statement| match &statement.kind {
            StatementKind::Block(inner) | StatementKind::If { then: inner, .. } => {
                self.statements(inner)
            }
            StatementKind::Loop(repeat) => self.statements(&repeat.body),
            StatementKind::Declare(declarations) => {
                for declaration in declarations {
                    declaration.value.iter().for_each(|value| self.note_allocation(value));
                    self.evaluator.try_to_declare(declaration);
                }
                None
            }
            StatementKind::Expr(Expr { kind: ExprKind::Launch(launch), .. }) => self.launch(launch),
            StatementKind::Expr(expr) => {
                self.note_allocation(expr);
                self.evaluator.constant(expr);
                None
            }
            _ => None,
        })
    }

    fn launch(&mut self, launch: &Launch) -> Option<StatedLaunch> {
        if *self.module.function(launch.kernel).name != *self.name {
            return None;
        }
        let argument = |walk: &mut Self, argument: &Expr| {
            let local = local_in(argument);
            let allocated = walk.allocated.iter().rfind(|(own, _)| Some(*own) == local);
            allocated.map(|&(_, bytes)| bytes).or_else(|| walk.number(argument))
        };
        let shared_bytes = launch.shared_bytes.as_ref().and_then(|bytes| self.number(bytes));
        Some(StatedLaunch {
            kernel: launch.kernel,
            workgroups: self.axes(&launch.grid),
            workgroup_size: self.axes(&launch.block),
            shared_bytes: shared_bytes.map(|bytes| bytes as u32),
            arguments: launch.arguments.iter().map(|own| argument(self, own)).collect(),
        })
    }

    fn axes(&mut self, dim3: &Expr) -> Option<[u32; 3]> {
        let bytes = self.evaluator.constant(dim3)?;
        Some([0, 4, 8].map(|offset| Scalar::U32.read(&bytes[offset..]) as u32))
    }

    fn number(&mut self, expr: &Expr) -> Option<f64> {
        let scalar = expr.ty.scalar()?;
        Some(scalar.widened().to_f64(scalar.read(&self.evaluator.constant(expr)?)))
    }

    /// Finds `cudaMalloc(&pointer, bytes)`, also inside a call that checks its result.
    fn note_allocation(&mut self, expr: &Expr) {
        let ExprKind::Call { function, arguments } = &expr.core().kind else { return };
        arguments.iter().for_each(|inner| self.note_allocation(inner));
        if let [pointer, bytes, ..] = &arguments[..]
            && ["cudaMalloc", "cudaMallocManaged"].contains(&&*self.module.function(*function).name)
            && let (Some(local), Some(bytes)) = (local_in(pointer), self.number(bytes))
        {
            self.allocated.push((local, bytes));
        }
    }
}

/// The variable that `expr` reads or takes the address of.
fn local_in(expr: &Expr) -> Option<LocalId> {
    match &expr.core().kind {
        ExprKind::Local(id) => Some(*id),
        ExprKind::Load(inner) | ExprKind::AddressOf(inner) => local_in(inner),
        _ => None,
    }
}
