//! Rewrites what browsers allow, and naga's validator does not, into something that it does.
//!
//! The result is only fit to validate: it has the original's other errors, but not its meaning.
//!
//! - A uniform buffer may have a storage buffer's layout. It becomes a read-only storage buffer.
//! - A parameter may point to a buffer or to workgroup memory. It is dropped, and the function uses
//!   a new global variable of that type instead.
//! - A shuffle's lane may be an `i32`. Each becomes `subgroupBroadcastFirst`, which takes none.

use naga::{
    AddressSpace, Arena, Block, Expression, Function, GatherMode, GlobalVariable, Handle, Module,
    ResourceBinding, Statement, StorageAccess, TypeInner,
};

const READ_ONLY_STORAGE: AddressSpace = AddressSpace::Storage { access: StorageAccess::LOAD };

/// For each parameter of a function, the global variable that replaces it, if one does.
type StandIns = Vec<Option<Handle<GlobalVariable>>>;

pub fn relaxed(module: &Module) -> Module {
    let mut module = module.clone();
    for (_, global) in module.global_variables.iter_mut() {
        // An array without a length is an error in a uniform buffer, and must stay one.
        let has_open_array = module.types[global.ty].inner.is_dynamically_sized(&module.types);
        if global.space == AddressSpace::Uniform && !has_open_array {
            global.space = READ_ONLY_STORAGE;
        }
    }

    let mut by_function: Vec<StandIns> = vec![];
    for (_, function) in module.functions.iter_mut() {
        let mut stand_ins = vec![];
        for parameter in &function.arguments {
            let ty = &module.types[parameter.ty].inner;
            stand_ins.push(add_stand_in(ty, &mut module.global_variables));
        }
        replace_parameters(function, &stand_ins);
        by_function.push(stand_ins);
    }

    for (_, function) in module.functions.iter_mut() {
        relax_calls(&mut function.body, &by_function);
    }
    for entry in &mut module.entry_points {
        relax_calls(&mut entry.function.body, &by_function);
    }
    module
}

/// A new global variable for a parameter of this type, if naga would refuse the parameter.
fn add_stand_in(
    parameter_type: &TypeInner,
    globals: &mut Arena<GlobalVariable>,
) -> Option<Handle<GlobalVariable>> {
    let &TypeInner::Pointer { base, space } = parameter_type else { return None };
    let unused_binding = ResourceBinding { group: u32::MAX, binding: globals.len() as u32 };
    let global = GlobalVariable {
        name: None,
        space: match space {
            AddressSpace::Function | AddressSpace::Private => return None,
            AddressSpace::Uniform => READ_ONLY_STORAGE,
            other => other,
        },
        binding: if space == AddressSpace::WorkGroup { None } else { Some(unused_binding) },
        ty: base,
        init: None,
        memory_decorations: naga::MemoryDecorations::empty(),
    };
    Some(globals.append(global, naga::Span::UNDEFINED))
}

fn replace_parameters(function: &mut Function, stand_ins: &StandIns) {
    for (_, expression) in function.expressions.iter_mut() {
        let Expression::FunctionArgument(index) = *expression else { continue };
        let index = index as usize;
        *expression = match stand_ins[index] {
            Some(global) => Expression::GlobalVariable(global),
            None => {
                let kept_before = stand_ins[..index].iter().filter(|other| other.is_none());
                Expression::FunctionArgument(kept_before.count() as u32)
            }
        };
    }
    drop_replaced(&mut function.arguments, stand_ins);
}

/// Drops the parameters, or a call's arguments, that have stand-ins.
fn drop_replaced<T>(items: &mut Vec<T>, stand_ins: &StandIns) {
    let mut stand_ins = stand_ins.iter();
    items.retain(|_| stand_ins.next().is_none_or(Option::is_none));
}

fn relax_calls(block: &mut Block, by_function: &[StandIns]) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Call { function, arguments, .. } => {
                drop_replaced(arguments, &by_function[function.index()]);
            }
            Statement::SubgroupGather { mode: GatherMode::QuadSwap(_), .. } => {}
            Statement::SubgroupGather { mode, .. } => *mode = GatherMode::BroadcastFirst,
            Statement::Block(inner) => relax_calls(inner, by_function),
            Statement::Switch { cases, .. } => {
                for case in cases {
                    relax_calls(&mut case.body, by_function);
                }
            }
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                relax_calls(first, by_function);
                relax_calls(second, by_function);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Unit;
    use crate::testing::{check, kernel};
    use base::source::Source;
    use expect_test::expect;

    /// Such a source is accepted, but kept from native wgpu.
    fn check_relaxed(declarations: &str, body: &str) {
        let unit = Unit::parse(&Source::new(&kernel(declarations, body))).unwrap();
        assert!(!unit.runs_natively);
    }

    #[test]
    fn what_only_naga_refuses_is_accepted() {
        check_relaxed("@group(0) @binding(0) var<uniform> u: array<f32, 4>;", "let x = u[0];");
        check_relaxed("enable subgroups;", "let x = subgroupShuffle(lane, 1i);");
        check_relaxed(
            "var<workgroup> w: u32; fn put(p: ptr<workgroup, u32>, x: u32) { *p = x; }",
            "if lane == 0 { put(&w, 1); }",
        );
    }

    #[test]
    fn other_errors_are_still_found() {
        check(
            &kernel("fn f(p: ptr<workgroup, u32>) { if *p + 1 {} }", ""),
            expect![[r#"
                Compile error: The condition `*p + 1` is not a `bool`.
                - line 1, `*p + 1`
                Help: Compare it: `x != 0`. For a vector, use `any(…)` or `all(…)`."#]],
        );
    }
}
