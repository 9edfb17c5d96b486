//! Inlines calls.
//!
//! The function's body becomes a labelled block. `return` stores its value in a variable made for
//! this call and exits to that label, and the caller then loads the variable.

use super::{Frame, Lowerer, Plain, Value};
use front::{Failure, check_growth};
use ir::{Contents, Label, Place, Space, VariableId};
use naga::Function;

impl<'a> Lowerer<'a> {
    pub(super) fn call(
        &mut self,
        function: &'a Function,
        arguments: Vec<Value>,
    ) -> Result<Option<Plain>, Failure> {
        let caller_site = self.builder.site;
        let caller_span = self.builder.span;
        let caller_scope = self.builder.scope;

        self.builder.scope = self.module_scope();
        self.builder.calls.push(function.name.as_deref().unwrap_or_default().into());
        check_growth(&self.builder)?;
        let return_label = self.builder.label();
        let result = self.inline(function, arguments, return_label)?;
        self.builder.calls.pop();

        self.builder.scope = caller_scope;
        self.builder.resume(caller_site);
        self.builder.span = caller_span;

        let Some(result) = result else { return Ok(None) };
        let regs = self.builder.load(&result);
        self.builder.note(&regs, true);
        Ok(Some(Plain { ty: result.ty, regs }))
    }

    /// The scope that has only the module's private variables, which were the first to be revealed.
    fn module_scope(&self) -> Option<VariableId> {
        let is_private = |place: &&Place| {
            self.builder.memories[place.address.memory.index()].space == Space::Private
        };
        let count = self.globals.values().filter(is_private).count() as u32;
        count.checked_sub(1).map(VariableId)
    }

    /// Returns the place that holds the result, if the function has one.
    pub(super) fn inline(
        &mut self,
        function: &'a Function,
        arguments: Vec<Value>,
        return_label: Label,
    ) -> Result<Option<Place>, Failure> {
        // The body reads the arguments themselves. These variables are for the learner to see.
        for (parameter, argument) in function.arguments.iter().zip(&arguments) {
            if let Some(name) = &parameter.name
                && let Value::Plain(Plain { ty, regs }) = argument
            {
                self.builder.define(name, ty, regs);
            }
        }
        let mut result = None;
        if let Some(declared) = &function.result {
            let ty = self.ty(declared.ty)?;
            result = Some(self.builder.local("", &ty, Contents::Zeros));
        }

        let frame = Frame {
            function: Some(function),
            arguments,
            result: result.clone(),
            return_label,
            ..Frame::new(&function.expressions)
        };
        let outer = std::mem::replace(&mut self.frame, frame);
        if return_label == Label::KERNEL {
            self.statements(&function.body)?;
        } else {
            let body = self.block(&function.body)?;
            self.builder.labelled(return_label, body);
        }
        self.frame = outer;
        Ok(result)
    }
}
