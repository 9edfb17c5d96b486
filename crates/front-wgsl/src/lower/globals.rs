//! What a module declares outside its functions: constants, overrides and variables.

use super::{Frame, Lowerer, Plain, Value};
use crate::to_span;
use base::words;
use front::{Failure, LinkError, Parameter, Role, override_bits};
use ir::{Access, Binding, Contents, MemoryId, Place, Space, Type};
use naga::{
    AddressSpace, Expression, GlobalVariable, Handle, Override, ResourceBinding, StorageAccess,
};

impl Lowerer<'_> {
    /// The value of one of the module's own expressions.
    pub(super) fn constant(&mut self, handle: Handle<Expression>) -> Result<Value, Failure> {
        let module_frame = Frame::new(&self.unit.module.global_expressions);
        let outer = std::mem::replace(&mut self.frame, module_frame);
        let value = self.value(handle);
        self.frame = outer;
        value
    }

    /// A size or a length that came from overrides, so that naga could not check it.
    pub(super) fn positive(&self, value: &Value, what: &str) -> Result<u32, Failure> {
        if let Value::Plain(Plain { ty, regs }) = value
            && let Some(bits) = self.builder.known(regs[0])
            && ty.scalar().signed(bits) > 0
        {
            return Ok(bits as u32);
        }
        Err(self.error(format!("{what} must be greater than 0.")))
    }

    /// An experiment may give an override by its name or by its `@id`.
    pub(super) fn check_override_names(&self) -> Result<(), Failure> {
        let overrides = || self.unit.module.overrides.iter().map(|(_, declared)| declared);
        let names = || overrides().filter_map(|declared| declared.name.as_deref());
        for given in self.setup.overrides.keys() {
            let is_name = names().any(|name| name == given);
            let mut ids = overrides().filter_map(|declared| declared.id);
            if !is_name && !ids.any(|id| given.parse() == Ok(id)) {
                let suggestion = words::suggestion(given, names());
                return Err(LinkError::NoSuchOverride { name: given.clone(), suggestion }.into());
            }
        }
        Ok(())
    }

    pub(super) fn override_value(&mut self, handle: Handle<Override>) -> Result<Value, Failure> {
        let declared = &self.unit.module.overrides[handle];
        let name = declared.name.clone().unwrap_or_default();
        let id = declared.id.map(|id| id.to_string());
        let ty = self.ty(declared.ty)?;
        let scalar = ty.scalar();

        let given_by_id = match &id {
            Some(id) => override_bits(id, scalar, self.setup)?,
            None => None,
        };
        let given_by_name = override_bits(&name, scalar, self.setup)?;
        let Some(bits) = given_by_name.or(given_by_id) else {
            let default = declared.init.ok_or(LinkError::NoOverrideValue(name))?;
            return self.constant(default);
        };

        // WebGPU knows an override that has an id by nothing else.
        let constant = (id.unwrap_or(name), scalar.to_f64(bits));
        if !self.as_written.constants.contains(&constant) {
            self.as_written.constants.push(constant);
        }
        Ok(Value::Plain(Plain { ty, regs: vec![self.builder.constant(scalar, bits)] }))
    }

    /// These are in scope everywhere, so they come before any other variable.
    pub(super) fn declare_private_variables(&mut self) -> Result<(), Failure> {
        let variables = &self.unit.module.global_variables;
        for (handle, global) in variables.iter() {
            if global.space != AddressSpace::Private {
                continue;
            }
            self.locate(variables.get_span(handle));
            let name = global.name.as_deref().unwrap_or_default();
            let ty = self.ty(global.ty)?;
            let place = self.builder.local(name, &ty, Contents::Zeros);
            if let Some(initialiser) = global.init
                && let Value::Plain(initial) = self.constant(initialiser)?
            {
                self.builder.store(&place, &initial.regs);
            }
            self.builder.reveal(name, place.address.memory);
            self.globals.insert(handle, place);
        }
        Ok(())
    }

    /// A variable gets its memory when it is first used, so an unused binding needs no argument.
    pub(super) fn global(&mut self, handle: Handle<GlobalVariable>) -> Result<Place, Failure> {
        if let Some(place) = self.globals.get(&handle) {
            return Ok(place.clone());
        }
        let used_at = self.builder.span;
        self.builder.span = to_span(self.unit.module.global_variables.get_span(handle));
        let ty = self.ty(self.unit.module.global_variables[handle].ty)?;
        let memory = self.global_memory(handle, &ty)?;
        self.builder.span = used_at;

        let place = self.builder.whole(memory, &ty);
        self.globals.insert(handle, place.clone());
        Ok(place)
    }

    fn global_memory(
        &mut self,
        handle: Handle<GlobalVariable>,
        ty: &Type,
    ) -> Result<MemoryId, Failure> {
        let global = &self.unit.module.global_variables[handle];
        if global.space == AddressSpace::WorkGroup {
            let name = global.name.as_deref().unwrap_or_default();
            return Ok(self.builder.memory(name, ty, Space::Workgroup, Contents::Zeros));
        }
        if let Some(parameter) = self.parameter(handle)?
            && let Some(access) = buffer_access(global.space)
            && let Some(ResourceBinding { group, binding }) = global.binding
            && let Some(linker) = self.linker
        {
            let span = self.builder.span;
            let memory = linker.buffer(&mut self.builder.memories, &parameter, span, self.setup)?;
            self.as_written.bindings.push(Binding { group, binding, memory, access });
            return Ok(memory);
        }
        Err(self.unsupported("variables in this address space"))
    }

    /// What the experiment must supply for a global variable, if anything.
    pub fn parameter(
        &mut self,
        handle: Handle<GlobalVariable>,
    ) -> Result<Option<Parameter>, Failure> {
        let global = &self.unit.module.global_variables[handle];
        self.builder.span = to_span(self.unit.module.global_variables.get_span(handle));
        let role = match buffer_access(global.space) {
            Some(Access::Uniform) => Role::Value,
            Some(Access::Read) => Role::Input,
            Some(Access::ReadWrite) => Role::Output,
            None => return Ok(None),
        };
        let name = global.name.as_deref().unwrap_or_default();
        Ok(Some(Parameter::new(name, self.ty(global.ty)?, role)))
    }
}

/// `None` for a space that is not a buffer's.
fn buffer_access(space: AddressSpace) -> Option<Access> {
    match space {
        AddressSpace::Uniform => Some(Access::Uniform),
        AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => {
            Some(Access::ReadWrite)
        }
        AddressSpace::Storage { .. } => Some(Access::Read),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, kernel};
    use expect_test::expect;

    #[test]
    fn only_what_is_used_must_be_given() {
        let declarations = "override n: u32; @group(0) @binding(0) var<storage> data: u32;";
        check(&kernel(declarations, ""), expect!["ok"]);
        check(
            &kernel(declarations, "let x = n + lane;"),
            expect!["The override `n` has no default. Give it a value in `overrides`."],
        );
        check(
            &kernel(declarations, "let x = data;"),
            expect!["The kernel needs `data` (u32), but `args` has no such entry."],
        );
    }
}
