//! What each name means, and looking names up.

use super::{Analyser, Checked, Problem};
use crate::ast::{self, Declaration, Name};
use crate::missing::{Role, Undeclared};
use crate::tree::{Bytes, Expr, ExprKind, GlobalId, Local, LocalId, Shown, Storage};
use crate::types::{StructId, Type};
use base::language::Language;
use base::words;
use std::rc::Rc;

/// The name of the reference to a method's object.
pub const THIS: &str = "this";
/// The library gives a built-in variable such as `threadIdx` as the function `__value_threadIdx`.
const BUILT_IN_PREFIX: &str = "__value_";

#[derive(Clone)]
pub enum Symbol {
    Type(Type),
    Constant(Type, Bytes),
    Global(GlobalId),
    /// With the number of the function body that it belongs to.
    Local {
        body: usize,
        id: LocalId,
        local: Local,
    },
    /// The struct whose members are in scope.
    Members(StructId),
    /// A variable inside its own initialiser, where only its type can be asked for.
    Unready(Type),
    /// Its declaration had an error, which has been reported.
    Broken,
}

/// A list that shares its tail, so that a template or a lambda can keep the scope that it is from.
#[derive(Clone, Default)]
pub struct Env(Option<Rc<Binding>>);

struct Binding {
    name: Name,
    symbol: Symbol,
    outer: Env,
}

impl Env {
    pub fn bind(&mut self, name: &Name, symbol: Symbol) {
        let binding = Binding { name: name.clone(), symbol, outer: self.clone() };
        *self = Env(Some(Rc::new(binding)));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Innermost first.
    pub fn iter(&self) -> impl Iterator<Item = (&Name, &Symbol)> {
        std::iter::successors(self.0.as_deref(), |binding| binding.outer.0.as_deref())
            .map(|binding| (&binding.name, &binding.symbol))
    }

    pub fn get(&self, name: &str) -> Option<&Symbol> {
        self.iter().find(|(own, _)| ***own == *name).map(|(_, symbol)| symbol)
    }
}

/// Link by link, since thousands of names dropped recursively would overflow the stack.
impl Drop for Env {
    fn drop(&mut self) {
        while let Some(mut binding) = self.0.take().and_then(Rc::into_inner) {
            self.0 = binding.outer.0.take();
        }
    }
}

impl Analyser {
    /// Adds a local to the function being checked, without bringing it into scope.
    pub(super) fn add_local(&mut self, local: Local) -> LocalId {
        self.body.locals.push(local);
        LocalId(self.body.locals.len() - 1)
    }

    pub(super) fn bind_local(&mut self, local: Local) -> LocalId {
        let id = self.add_local(local.clone());
        let name = local.name.clone();
        self.env.bind(&name, Symbol::Local { body: self.body.number, id, local });
        id
    }

    /// A local without a name, and the expression that uses it.
    pub(super) fn hidden_local(&mut self, ty: Type, storage: Storage) -> (LocalId, Expr) {
        let local =
            Local { name: Name::default(), span: Default::default(), ty, storage, constant: None };
        let id = self.add_local(local);
        (id, self.use_of(id))
    }

    pub(super) fn use_of(&self, id: LocalId) -> Expr {
        let Local { ty, storage, .. } = &self.body.locals[id.0];
        match storage {
            Storage::Value => Expr::value(ExprKind::Local(id), ty.clone()),
            Storage::Variable | Storage::Reference => {
                Expr::place(ExprKind::Local(id), ty.clone(), false)
            }
        }
    }

    /// The object of the method being checked, if it is a `class`.
    pub(super) fn own_object(&self, class: StructId) -> Option<Expr> {
        match self.env.get(THIS)? {
            Symbol::Local { body, id, local }
                if *body == self.body.number && local.ty.struct_id() == Some(class) =>
            {
                Some(self.use_of(*id))
            }
            _ => None,
        }
    }

    /// The value of the variable, constant or field called `name`, if there is one.
    pub(super) fn variable_named(&mut self, name: &Name) -> Checked<Option<Expr>> {
        for (own, symbol) in self.env.clone().iter() {
            if let Symbol::Members(class) = symbol
                && let Some(field) = self.field_named(*class, name)
                && let Some(object) = self.own_object(*class)
            {
                return Ok(Some(self.field(object, &field)));
            } else if own == name {
                return self.value_of(name, symbol.clone()).map(Some);
            }
        }
        self.global_named(name)?.map(|symbol| self.value_of(name, symbol)).transpose()
    }

    pub(super) fn global_named(&mut self, name: &Name) -> Checked<Option<Symbol>> {
        let variables = self.declarations(name).into_iter().filter_map(|declaration| {
            if let Declaration::Variable(variable) = declaration { Some(variable) } else { None }
        });
        // A definition wins over an `extern` declaration.
        let Some(variable) = variables.min_by_key(|variable| variable.value.is_none()) else {
            return Ok(None);
        };
        if !self.globals.contains_key(name) {
            let symbol = self.within(Env::default(), |this| this.declare_global(&variable))?;
            self.globals.insert(name.clone(), symbol);
        }
        Ok(self.globals.get(name).cloned())
    }

    pub(super) fn value_of(&mut self, name: &str, symbol: Symbol) -> Checked<Expr> {
        match symbol {
            Symbol::Local { body, id, .. } if body == self.body.number => Ok(self.use_of(id)),
            Symbol::Constant(ty, bytes)
            | Symbol::Local { local: Local { ty, constant: Some(bytes), .. }, .. } => {
                Ok(Expr { shown: Shown::AsCall, ..Expr::value(ExprKind::Constant(bytes), ty) })
            }
            Symbol::Local { .. } => {
                self.error(format!("`{name}` belongs to another function, and is not captured."))
            }
            Symbol::Global(id) => {
                Ok(Expr::place(ExprKind::Global(id), self.module.global(id).ty.clone(), false))
            }
            Symbol::Unready(ty) if self.body.is_unevaluated => {
                Ok(self.hidden_local(ty, Storage::Variable).1)
            }
            Symbol::Unready(_) => self.error_with(
                format!("`{name}` is used before it has been given its value."),
                format!("If another `{name}` is meant, give the new variable a name of its own."),
            ),
            Symbol::Broken => Err(Problem::Reported),
            Symbol::Type(_) | Symbol::Members(_) => self.type_as_value(name),
        }
    }

    fn type_as_value<T>(&self, name: &str) -> Checked<T> {
        self.error(format!("`{name}` is a type, where a value is needed."))
    }

    /// A name that is used as a value.
    pub(super) fn named(&mut self, name: &Name) -> Checked<Expr> {
        if let Some(value) = self.variable_named(name)? {
            return Ok(if **name == *THIS { self.address_of(value) } else { value });
        }
        let built_in = format!("{BUILT_IN_PREFIX}{name}");
        if !self.declarations(&built_in).is_empty() {
            return self.call_function(&built_in, &[], vec![]);
        }
        let functions = self.functions_named(name);
        if ["__func__", "__FUNCTION__"].contains(&&**name) {
            self.text(&self.body.name.clone())
        } else if self.declarations(name).iter().any(Declaration::is_type) {
            self.type_as_value(name)
        } else if functions.is_empty() {
            self.unknown(name, Role::Value)
        } else if functions.iter().all(|function| function.is_library) {
            self.error(format!("`{name}` is a function. Call it, as in `{name}()`."))
        } else {
            self.unsupported(format!("function pointers (`{name}` is used without calling it)"))
        }
    }

    /// `kernel<<1, 32>>(…)` reads as two shifts.
    pub(super) fn refuse_shifted_kernel(&mut self, shifted: &ast::Expr) -> Checked<()> {
        if let ast::ExprKind::Name { name, .. } = &shifted.kind
            && let Some(Declaration::Function(function)) = self.declarations(name).first()
            && function.specifiers.is_kernel
            && self.variable_named(name)?.is_none()
        {
            let message = format!("A launch has three brackets on each side: `{name}<<<…>>>(…)`.");
            return self.error(message);
        }
        Ok(())
    }

    pub(super) fn unknown<T>(&self, name: &str, role: Role) -> Checked<T> {
        if let Some(error) = self.syntax.globals.why_unread(name) {
            return Err(error.clone().into());
        }
        let globals = [&self.syntax.globals, &self.syntax.library.globals]
            .into_iter()
            .flat_map(|globals| &globals.by_name)
            .filter(|(_, all)| self.body.is_host_code || !all.iter().all(is_only_for_hosts))
            .map(|(name, _)| name);
        let known = self.env.iter().map(|(name, _)| name).chain(globals);
        let known = known.map(|name| name.trim_start_matches(BUILT_IN_PREFIX));
        // No declaration could give its type.
        let print = if self.is(Language::Ispc) { "print" } else { "printf" };
        let built_ins: &[&str] = if role == Role::Function { &[print] } else { &[] };
        let suggestion = words::suggestion(name, known.chain(built_ins.iter().copied()));
        let synced = format!("{name}_sync");
        let absent = format!("Nothing called `{name}` is in scope here.");
        if !self.declarations(&synced).is_empty() {
            let hint = format!("Since CUDA 9 it is `{synced}`, which first takes a mask of lanes.");
            return self.error(format!("{absent} {hint}"));
        }
        let message = format!("{absent}{suggestion}");
        let used = Undeclared { name, role, span: self.span };
        Err(self.syntax.imports.or_error(used, message, &suggestion).into())
    }
}

fn is_only_for_hosts(declaration: &Declaration) -> bool {
    declaration.function().is_some_and(|own| own.is_library && own.specifiers.is_host)
}
