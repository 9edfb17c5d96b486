//! Declarations inside a function.

use super::convert::{Operand, load};
use super::function::OUTSIDE_FUNCTIONS;
use super::scope::Symbol;
use super::template::has_auto;
use super::{Analyser, Checked};
use crate::ast::{self, AddressSpace, Qualifiers};
use crate::tree::{Declaration, Expr, ExprKind, Local, LocalId, Storage};
use crate::types::Type;
use base::finding::Finding;
use base::words;
use std::rc::Rc;

impl Analyser {
    /// Anything but a variable: these only give names a meaning.
    pub(super) fn declare_other(&mut self, declaration: &ast::Declaration) -> Checked<()> {
        match declaration {
            ast::Declaration::Struct(own) => {
                let ty = self.instantiate(&[Rc::clone(own)], vec![], self.env.clone())?;
                self.env.bind(&own.name, Symbol::Type(ty));
            }
            ast::Declaration::Alias { name, ty, .. } => {
                let ty = self.resolve(ty)?;
                self.env.bind(name, Symbol::Type(ty));
            }
            ast::Declaration::Assertion { condition, message } => {
                if self.constant_integer(condition)? == 0 {
                    let text =
                        format!("This `static_assert` fails. {}", words::capitalised(message));
                    return Err(Finding::error(condition.span, text.trim_end()).into());
                }
            }
            ast::Declaration::Variable(_)
            | ast::Declaration::Function(_)
            | ast::Declaration::Unread { .. } => {}
        }
        Ok(())
    }

    /// A variable that fails is still in scope, so that its uses are not errors too.
    pub(super) fn declare_variable(
        &mut self,
        variable: &ast::Variable,
    ) -> Checked<Option<Declaration>> {
        self.at(variable.span, |this| this.variable(variable))
            .inspect_err(|_| self.env.bind(&variable.name, Symbol::Broken))
    }

    /// Its type, and its initialiser before any conversion.
    pub(super) fn typed(&mut self, variable: &ast::Variable) -> Checked<(Type, Option<Expr>)> {
        let Some(written) = &variable.value else {
            return Ok((self.resolve_declared(&variable.ty)?, None));
        };
        let value = self.scoped(|this| {
            // As in `float *p = (float *)malloc(n * sizeof(*p))`.
            if !this.is_in_library
                && !has_auto(&variable.ty)
                && this.body.number != OUTSIDE_FUNCTIONS
            {
                let ty = this.resolve_declared(&variable.ty)?;
                this.env.bind(&variable.name, Symbol::Unready(ty));
            }
            this.expression(written)
        })?;
        let ty = match Operand::of(&value).deduced(&variable.ty) {
            Some(ty) => ty,
            None => {
                let ty = self.resolve_declared(&variable.ty)?;
                self.sized_for(ty, &value)?
            }
        };
        Ok((ty, Some(value)))
    }

    fn variable(&mut self, variable: &ast::Variable) -> Checked<Option<Declaration>> {
        let name = &variable.name;
        let (ty, value) = self.typed(variable)?;
        let is_reference = variable.ty.is_reference();
        let has_own_space = !is_reference
            && matches!(ty.qualifiers.space, AddressSpace::Local | AddressSpace::Constant);
        if variable.specifiers.is_static || variable.specifiers.is_constexpr || has_own_space {
            return self.declare_static(variable, ty, value);
        }
        if ty.qualifiers.space == AddressSpace::Global {
            return self.error_with(
                "A variable inside a function cannot be `__global`.",
                "Only what a pointer points to can be: `__global float *p`.",
            );
        }
        match value {
            Some(value) => {
                let source = variable.value.as_ref().map_or(variable.span, |written| written.span);
                self.at(source, |this| this.declare_with(variable, ty, value)).map(Some)
            }
            None if is_reference => {
                self.error(format!("The reference `{name}` needs something to refer to."))
            }
            None if ty.is_open_array() => self.error(format!("The array `{name}` needs a length.")),
            None => {
                self.size_of(&ty)?;
                let local = self.bind_local(new_local(variable, ty, Storage::Variable));
                let setup = self.default_setup(&self.use_of(local))?;
                let setup = (!setup.is_empty()).then(|| Expr::effects(setup));
                Ok(Some(Declaration { local, value: None, setup }))
            }
        }
    }

    /// Declares a variable or a reference that starts as `value`.
    pub(super) fn declare_with(
        &mut self,
        variable: &ast::Variable,
        ty: Type,
        value: Expr,
    ) -> Checked<Declaration> {
        let varying = value.varies().then_some(true);
        let value = self.initial(variable, &ty, value)?;
        let ty = match value.is_place() {
            true => value.ty.clone().qualified(ty.qualifiers),
            false => ty.qualified(Qualifiers { varying, ..Qualifiers::default() }),
        };
        let is_fixed = self.body.is_built_in && ty.qualifiers.is_const;
        let storage = Self::parameter_storage(&ty, &variable.ty, is_fixed);
        if storage != Storage::Reference {
            self.size_of(&ty)?;
        }
        let may_be_constant = ty.qualifiers.is_const && !ty.is_array() && !value.is_place();
        let constant = may_be_constant.then(|| self.evaluate(&value)).flatten();
        let mut local = Local { constant, ..new_local(variable, ty, storage) };
        // Each lane reaches its own element through such a reference.
        if value.is_scattered() {
            local.ty.qualifiers.varying = Some(true);
        }
        Ok(Declaration { local: self.bind_local(local), value: Some(value), setup: None })
    }

    /// `value` as a variable or a parameter of type `ty` takes it: the place itself for a reference
    /// that can refer to it, and otherwise a converted copy.
    pub(super) fn initial(
        &mut self,
        declared: &ast::Variable,
        ty: &Type,
        value: Expr,
    ) -> Checked<Expr> {
        if !declared.ty.is_reference() {
            let copy = self.copied(value)?;
            return self.convert(copy, ty);
        }
        let name = &declared.name;
        let is_const = ty.qualifiers.is_const;
        // Choosing between two values costs less than choosing between their addresses.
        let is_choice = matches!(value.core().kind, ExprKind::Conditional { .. });
        let value = if is_const && is_choice { load(value) } else { value };
        if value.is_place()
            && value.ty.is_like(ty)
            && (value.ty.varies() == ty.varies() || !is_const)
        {
            let drops_const = value.ty.qualifiers.is_const && !is_const;
            if drops_const || (value.varies() && ty.qualifiers.varying == Some(false)) {
                return self
                    .error(format!("`{name}` cannot refer to this, which is `const` or varying."));
            }
            return Ok(value);
        }
        let own = value.is_place().then(|| self.name_of(&value.ty));
        let copy = self.convert(value, ty)?;
        match own.filter(|_| !is_const) {
            Some(own) => {
                let wanted = self.name_of(ty);
                self.error(format!("`{name}` refers to a `{wanted}`, but this is `{own}`."))
            }
            None => Ok(copy),
        }
    }

    /// Brings into scope a local that is already there.
    pub(super) fn reveal_local(&mut self, index: usize) {
        let local = self.body.locals[index].clone();
        let name = local.name.clone();
        self.env.bind(&name, Symbol::Local { body: self.body.number, id: LocalId(index), local });
    }
}

fn new_local(variable: &ast::Variable, ty: Type, storage: Storage) -> Local {
    Local { name: variable.name.clone(), span: variable.span, ty, storage, constant: None }
}
