//! Variables that are global or static, or in shared or constant memory.

use super::scope::Symbol;
use super::{Analyser, Checked, NOT_CONSTANT};
use crate::ast::{self, AddressSpace, Name};
use crate::tree::{Declaration, Expr, ExprKind, Global, GlobalId, Home, Initial, Storage};
use crate::types::Type;
use base::language::Language;
use ir::Scalar;

/// A variable, and the code that gives it its value if that is no constant.
type Lasting = (Symbol, Option<Expr>);

impl Analyser {
    /// One outside any function. Its value is computed before `main` runs.
    pub(super) fn declare_global(&mut self, variable: &ast::Variable) -> Checked<Symbol> {
        self.at(variable.span, |this| {
            this.as_initialiser(&variable.name, |this| {
                let (ty, value) = this.typed(variable)?;
                this.lasting(variable, ty, value, false)
            })
        })
    }

    /// One inside a function. Its value is computed when it is first reached.
    pub(super) fn declare_static(
        &mut self,
        variable: &ast::Variable,
        ty: Type,
        value: Option<Expr>,
    ) -> Checked<Option<Declaration>> {
        let is_shared = ty.qualifiers.space == AddressSpace::Local;
        if is_shared && self.is(Language::Opencl) && !self.body.is_kernel && !self.is_in_library {
            return self.error_with(
                "A `__local` variable can be declared only in a `__kernel` function.",
                "Declare it in the kernel, and pass a `__local` pointer to this function.",
            );
        }
        let (symbol, code) = self.lasting(variable, ty, value, true)?;
        if let Symbol::Global(id) = symbol
            && is_shared
            && !self.is_in_library
        {
            self.body.shared.push(id);
        }
        self.env.bind(&variable.name, symbol);
        let Some(code) = code else { return Ok(None) };
        let (_, flag) = self.add_global(Global {
            name: Name::default(),
            span: variable.span,
            ty: Scalar::Bool.into(),
            home: Home::Anywhere,
            initial: Initial::Computed(
                variable.value.as_ref().map_or(variable.span, |own| own.span),
            ),
        });
        let raise = self.store(flag.clone(), Expr::number(Scalar::Bool, 1))?;
        let once = ExprKind::Conditional {
            condition: self.loaded(flag)?.into(),
            then: Expr::effects(vec![]).into(),
            otherwise: Expr::effects(vec![raise, code, Expr::effects(vec![])]).into(),
        };
        let (local, _) = self.hidden_local(Scalar::Bool.into(), Storage::Variable);
        let setup = Expr::value(once, crate::types::Kind::Void);
        Ok(Some(Declaration { local, value: None, setup: Some(setup) }))
    }

    fn add_global(&mut self, global: Global) -> (GlobalId, Expr) {
        let id = GlobalId(self.module.globals.len());
        let place = Expr::place(ExprKind::Global(id), global.ty.clone(), false);
        self.module.globals.push(global);
        (id, place)
    }

    fn home_of(&self, variable: &ast::Variable, ty: &Type, is_in_function: bool) -> Home {
        let ast::Specifiers { is_device, is_managed, is_static, .. } = variable.specifiers;
        let is_cuda = self.is(Language::Cuda);
        match ty.qualifiers.space {
            AddressSpace::Local => Home::Workgroup,
            _ if is_managed => Home::Managed,
            AddressSpace::Constant if is_cuda => Home::Device,
            _ if is_device => Home::Device,
            AddressSpace::Constant | AddressSpace::Global => Home::Anywhere,
            _ if ty.qualifiers.is_const || self.is(Language::Ispc) => Home::Anywhere,
            _ if is_static && (is_in_function || !is_cuda) => Home::Anywhere,
            _ => Home::Host,
        }
    }

    fn lasting(
        &mut self,
        variable: &ast::Variable,
        mut ty: Type,
        value: Option<Expr>,
        is_in_function: bool,
    ) -> Checked<Lasting> {
        let home = self.home_of(variable, &ty, is_in_function);
        // A program can write to its constant memory, with `cudaMemcpyToSymbol`.
        let is_fixed = ty.qualifiers.is_const
            || (ty.qualifiers.space == AddressSpace::Constant && !self.syntax.is_program);
        ty.qualifiers.is_const = is_fixed;
        if home == Home::Workgroup && value.is_some() {
            return self.error_with(
                "Shared memory cannot have an initialiser.",
                "Have the lanes write it, then pass a barrier.",
            );
        }
        if ty.varies() && !is_fixed {
            return self.unsupported("varying variables that are global or static");
        }
        self.size_of(&ty)?;
        let source = variable.value.as_ref().map_or(variable.span, |written| written.span);
        let is_hosts = matches!(home, Home::Host | Home::Anywhere);
        let value = match value {
            Some(value) => Some(self.at(source, |this| this.convert(value, &ty))?),
            None if is_hosts && self.needs_setup(&ty) => Some(self.braced(vec![], &ty)?),
            None => None,
        };
        let initial = match value.as_ref().map(|value| self.evaluate(value)) {
            None => Initial::None,
            Some(Some(bytes)) if is_fixed && !ty.is_array() => {
                return Ok((Symbol::Constant(ty, bytes), None));
            }
            Some(Some(bytes)) => Initial::Constant(bytes),
            Some(None) => {
                let must_be_constant =
                    variable.specifiers.is_constexpr && !self.types().holds_pointer(&ty);
                if must_be_constant || !is_hosts {
                    return self.at(source, |this| this.error(NOT_CONSTANT));
                }
                Initial::Computed(source)
            }
        };
        let computed = value.filter(|_| matches!(initial, Initial::Computed(_)));
        let global = Global { name: variable.name.clone(), span: variable.span, ty, home, initial };
        let (id, place) = self.add_global(global);
        let code = computed.map(|value| self.store(place, value)).transpose()?;
        Ok((Symbol::Global(id), code))
    }
}
