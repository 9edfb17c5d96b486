//! Lambdas. Each is a struct of its own, with a field for each capture and its body as the call
//! operator. What is captured by reference is held as a pointer.

use super::convert::load;
use super::scope::{Symbol, THIS};
use super::structure::{Class, Origin, Packer};
use super::{Analyser, Checked};
use crate::ast::{self, Name};
use crate::layout::{Field, StructKind};
use crate::tree::{Bytes, Capture, Expr, ExprKind, Local, LocalId, Part, Storage};
use crate::types::{Kind, StructId, Type};
use base::language::Language;
use std::rc::Rc;

pub(super) struct Closure {
    pub function: Rc<ast::Function>,
    /// One for each field.
    captures: Vec<Captured>,
}

#[derive(Clone)]
struct Captured {
    name: Name,
    is_by_reference: bool,
    constant: Option<Bytes>,
}

impl Analyser {
    pub(super) fn closure(&mut self, lambda: &ast::Lambda) -> Checked<Expr> {
        let mut captures = vec![];
        let mut values = vec![];
        let mentions = lambda.function.mentions.iter().filter(|name| ***name != *THIS);
        for name in mentions.chain([&THIS.into()]) {
            if let Some((captured, value)) = self.capture(lambda, name)? {
                captures.push(captured);
                values.push(value);
            }
        }
        let mut packer = Packer::new(false, 1);
        for (captured, value) in captures.iter().zip(&values) {
            let name = captured.name.clone();
            let field = Field { name, ty: value.ty.clone(), offset: 0, default: None };
            packer.add(field, self.size_of(&value.ty)?, self.types().alignment(&value.ty));
        }
        let closure = Closure { function: Rc::clone(&lambda.function), captures };
        let class =
            Class { origin: Origin::Lambda(closure), arguments: vec![], env: self.env.clone() };
        let id = self.add_struct(ast::LAMBDA, StructKind::Closure, false, class)?;
        self.finish_struct(id, packer)?;
        let fields = self.types()[id].fields.iter();
        let parts = fields.zip(values).map(|(field, value)| Part { offset: field.offset, value });
        Ok(Expr::value(ExprKind::Aggregate(parts.collect()), Kind::Struct(id)))
    }

    /// How `name` is captured, and its field's value, if it is a local that the lambda needs.
    fn capture(&mut self, lambda: &ast::Lambda, name: &Name) -> Checked<Option<(Captured, Expr)>> {
        let stated = lambda.captures.iter().find(|capture| capture.name == *name);
        let is_parameter = lambda.function.parameters.iter().any(|own| own.name == *name);
        let initialiser = stated.and_then(|capture| capture.value.as_ref());
        let (value, constant) = match (initialiser, self.env.get(name)) {
            (Some(initialiser), _) => (self.expression(initialiser)?, None),
            (None, Some(Symbol::Local { body, id, local }))
                if *body == self.body.number && !is_parameter =>
            {
                (self.use_of(*id), local.constant.clone())
            }
            _ => return Ok(None),
        };
        let mode = stated.map(|capture| capture.mode).or(lambda.default_mode);
        let is_written_by_reference = mode != Some(ast::CaptureMode::ByValue);
        let is_kernel = self.is_amp_kernel(&lambda.function) && self.body.is_host_code;
        if is_kernel && **name != *THIS {
            self.check_amp_capture(name, &value, is_written_by_reference)?;
        }
        // A kernel cannot reach the host's variables, and an AMP `array` is only a handle.
        let is_by_reference =
            (is_written_by_reference || **name == *THIS) && value.is_place() && !is_kernel;
        let value = if is_by_reference { self.address_of(value) } else { load(value) };
        Ok(Some((Captured { name: name.clone(), is_by_reference, constant }, value)))
    }

    fn is_amp_kernel(&self, lambda: &ast::Function) -> bool {
        self.is(Language::Amp) && lambda.specifiers.is_device
    }

    fn check_amp_capture(&self, name: &str, value: &Expr, is_by_reference: bool) -> Checked<()> {
        let class = self.types().library_class(&value.ty);
        if value.ty.is_pointer() || class == Some("vector") {
            return self.error_with(
                format!(
                    "A `restrict(amp)` lambda cannot capture `{name}`, which is the host's memory."
                ),
                format!("Wrap `{name}` in an `array_view`, and use that."),
            );
        }
        let can_change = value.is_place() && !value.ty.qualifiers.is_const;
        if is_by_reference != (class == Some("array")) && can_change {
            return self.error(format!(
                "A `restrict(amp)` lambda captures an `array` by reference and all else by value, \
                 so it cannot capture `{name}` this way."
            ));
        }
        Ok(())
    }

    /// The library's `launcher` holds the learner's lambda. Without `restrict(amp)`, that may refer
    /// to variables of the host.
    pub(super) fn check_launched_lambda(&self, launcher: StructId) -> Checked<()> {
        for id in self.types()[launcher].fields.iter().filter_map(|field| field.ty.struct_id()) {
            if let Origin::Lambda(closure) = &self.classes[id.0].origin
                && let Some(captured) = closure.captures.iter().find(|own| own.is_by_reference)
            {
                return self.error_with(
                    format!("A kernel cannot refer to the host's `{}`.", captured.name),
                    "Capture with `[=]`, and put `restrict(amp)` after the lambda's parameters.",
                );
            }
        }
        Ok(())
    }

    /// Brings the captures into scope, if `owner` is a lambda and its body is about to be checked.
    pub(super) fn bind_captures(&mut self, owner: StructId) -> Option<Vec<Capture>> {
        let Origin::Lambda(closure) = &self.classes[owner.0].origin else { return None };
        let is_kernel = self.is_amp_kernel(&closure.function);
        let captures = closure.captures.clone();
        let fields = self.types()[owner].fields.clone();
        let bind = |(captured, field): (Captured, Field)| {
            let mut place = self.field(self.use_of(LocalId(0)), &field);
            if let Some(target) = field.ty.element().filter(|_| captured.is_by_reference) {
                place = Expr::place(ExprKind::Dereference(place.into()), target, false);
            }
            // A kernel's captures are variables of its own, which the views show.
            let is_copied = is_kernel && !captured.is_by_reference;
            let ty: Type = if is_copied { place.ty.clone().constant() } else { place.ty.clone() };
            let local = self.bind_local(Local {
                name: captured.name,
                span: Default::default(),
                ty,
                storage: if is_copied { Storage::Variable } else { Storage::Reference },
                constant: captured.constant,
            });
            Capture { local, place }
        };
        Some(captures.into_iter().zip(fields).map(bind).collect())
    }
}
