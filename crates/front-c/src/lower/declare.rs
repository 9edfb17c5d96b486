//! Declaring variables, and looking names up.

use super::template::automatic;
use super::*;
use front::{Parameter, Role};

impl Lowerer<'_> {
    pub(super) fn declare(&mut self, declaration: &Declaration) -> Found<()> {
        match declaration {
            Declaration::Variable(variable) => {
                let symbol = self.at(variable.span, |this| this.declare_variable(variable));
                self.env.bind(&variable.name, symbol.clone().unwrap_or(Symbol::Broken));
                return symbol.map(drop);
            }
            Declaration::Struct(own) => {
                let ty = self.instantiate(&[own], vec![], self.env.clone())?;
                self.env.bind(&own.name, Symbol::Type(ty));
            }
            Declaration::Alias(name, _, ty) => {
                let ty = self.resolve(ty)?;
                self.env.bind(name, Symbol::Type(ty));
            }
            Declaration::Assertion(condition, message)
                if self.constant_integer(condition)? == 0 =>
            {
                return Err(Finding::error(
                    condition.span,
                    format!("This `static_assert` fails. {}", words::capitalised(message))
                        .trim_end(),
                ));
            }
            Declaration::Assertion(..) | Declaration::Function(_) | Declaration::Unread(..) => {}
        }
        Ok(())
    }

    /// Its type, and its initialiser's value.
    fn typed(&mut self, variable: &ast::Variable) -> Found<(Type, Option<Value>)> {
        let Some(expr) = &variable.value else {
            return Ok((self.resolve_declared(&variable.ty)?, None));
        };
        let mut value = self.expression(expr)?;
        if let (At::Text(text), TypeName::Array(..)) = (value.at.clone(), &variable.ty) {
            value.ty = Kind::Void.into();
            value.at = At::List(
                text.bytes()
                    .chain([0])
                    .map(|byte| (None, self.number(Scalar::I32, byte.into())))
                    .collect(),
            );
        }
        let ty = match self.deduced(&variable.ty, &value) {
            Some(ty) => ty,
            None => {
                self.resolve_declared(&variable.ty).and_then(|ty| self.sized_for(ty, &value))?
            }
        };
        Ok((ty, Some(value)))
    }

    /// The type that `value` gives a declaration with `auto` in it.
    pub(super) fn deduced(&self, pattern: &TypeName, value: &Value) -> Option<Type> {
        let decayed = value
            .ty
            .element()
            .filter(|_| value.ty.is_array())
            .map_or(value.ty.clone(), Type::pointer);
        automatic(
            pattern,
            &if pattern.referent().1 { value.ty.clone() } else { decayed.plain(value.varies()) },
        )
    }

    fn declare_variable(&mut self, variable: &ast::Variable) -> Found<Symbol> {
        if variable.specifiers.is_static || variable.specifiers.is_constexpr {
            return self.lasting(variable);
        }
        let (ty, value) = self.typed(variable)?;
        match (ty.qualifiers.space, value) {
            (AddressSpace::Global, _) => self.error_with(
                "A variable inside a function cannot be `__global`.",
                "Only what a pointer points to can be: `__global float *p`.",
            ),
            (AddressSpace::Local | AddressSpace::Constant, _) if !variable.ty.referent().1 => {
                self.lasting(variable)
            }
            (_, None) if variable.ty.referent().1 => self
                .error(format!("The reference `{}` needs something to refer to.", variable.name)),
            (_, None) if matches!(ty.kind, Kind::Array(_, 0)) => {
                self.error(format!("The array `{}` needs a length.", variable.name))
            }
            (_, None) => {
                let declared = self.named_variable(&variable.name, &ty)?;
                if self.b.memories[self.memory_of(&declared).index()].space == Space::Private {
                    self.b.emit(Inst::Reset(self.memory_of(&declared)));
                }
                self.initialise_by_default(&declared).map(|()| Symbol::Value(declared))
            }
            (_, Some(value)) => self
                .bound(
                    variable,
                    &ty,
                    value,
                    variable.value.as_ref().map_or(variable.span, |expr| expr.span),
                )
                .map(Symbol::Value),
        }
    }

    pub(super) fn named_variable(&mut self, name: &Name, ty: &Type) -> Found<Value> {
        let is_opaque = self.holds_pointer(ty) || self.frame.is_library;
        let is_library_type =
            matches!(ty.kind, Kind::Struct(id) if self.structs[id].declaration.is_library);
        // The sizes of what an AMP host routine allocates and launches have to be known.
        let is_followed = is_opaque
            || is_library_type
            || ty.qualifiers.is_const
            || (self.is_host && self.is(Language::Amp));
        let variable = self.variable(name, ty, is_followed && !ty.is_array())?;
        if self.is_shown() && !name.is_empty() {
            let (outer, site) = (self.b.scope, self.b.site.take_if(|_| is_opaque));
            self.b.reveal(name, self.memory_of(&variable));
            // A pointer's two numbers would mean nothing to a learner, so it keeps only its name.
            if is_opaque {
                (self.b.scope, self.b.site) = (outer, site);
            }
        }
        Ok(variable)
    }

    /// A variable, parameter or reference that starts as `value`, which is written at `source`.
    pub(super) fn bound(
        &mut self,
        variable: &ast::Variable,
        ty: &Type,
        value: Value,
        source: Span,
    ) -> Found<Value> {
        let is_reference = variable.ty.referent().1;
        if is_reference && !ty.qualifiers.is_const {
            self.want_place(&value);
        }
        let value = if is_reference { value } else { self.copied(value)? };
        if is_reference
            && value.ty.is_like(ty)
            && value.place().is_some()
            && (value.ty.varies() == ty.varies() || !ty.qualifiers.is_const)
        {
            if (value.ty.qualifiers.is_const && !ty.qualifiers.is_const)
                || (value.varies() && ty.qualifiers.varying == Some(false))
            {
                return self.at(source, |this| {
                    this.error(format!(
                        "`{}` cannot refer to this, which is `const` or varying.",
                        variable.name
                    ))
                });
            }
            return Ok(Value { ty: value.ty.qualified(ty.qualifiers), ..value });
        }
        let registers = self.at(source, |this| this.convert(value.clone(), ty))?;
        let ty = ty.clone().qualified(Qualifiers {
            varying: value.varies().then_some(true),
            ..Qualifiers::default()
        });
        if self.frame.is_library
            && (ty.qualifiers.is_const || variable.value.is_none())
            && !matches!(ty.kind, Kind::Struct(_))
        {
            return Ok(Value::new(ty, registers));
        }
        if is_reference && !ty.qualifiers.is_const && value.place().is_some() {
            return self.at(source, |this| {
                this.error(format!(
                    "`{}` refers to a `{}`, but this is `{}`.",
                    variable.name,
                    this.name_of(&ty),
                    this.name_of(&value.ty)
                ))
            });
        }
        self.at(variable.span, |this| {
            this.named_variable(&variable.name, &ty)
                .inspect(|declared| this.store(declared, &registers))
        })
    }

    /// A global or static variable, or one in shared or constant memory.
    pub(super) fn lasting(&mut self, variable: &ast::Variable) -> Found<Symbol> {
        let (name, span) = (&variable.name, self.b.span);
        let (mut ty, initial) = match &variable.value {
            None => (self.resolve_declared(&variable.ty)?, None),
            Some(expr) => {
                let lower = |this: &mut Self| {
                    this.typed(variable).and_then(|(ty, value)| {
                        Ok(Value::new(
                            ty.clone(),
                            this.convert(value.unwrap_or(Value::void()), &ty)?,
                        ))
                    })
                };
                self.at(expr.span, |this| this.fold(lower)).map(|(ty, bits)| (ty, Some(bits)))?
            }
        };
        let Qualifiers { space, is_const, .. } = ty.qualifiers;
        let is_fixed = is_const || space == AddressSpace::Constant;
        match &initial {
            Some(_) if space == AddressSpace::Local => {
                return self.error_with(
                    "Shared memory cannot have an initialiser.",
                    "Have the lanes write it, then pass a barrier.",
                );
            }
            Some(bits) if is_fixed && !ty.is_array() => {
                return Ok(Symbol::Constant(ty, Rc::clone(bits)));
            }
            _ if space == AddressSpace::Local
                && self.is(Language::Opencl)
                && !self.frame.is_kernel
                && !self.frame.is_library =>
            {
                return self.error_with(
                    "A `__local` variable can be declared only in a `__kernel` function.",
                    "Declare it in the kernel, and pass a `__local` pointer to this function.",
                );
            }
            _ if ty.varies() && !is_fixed => {
                return self.unsupported("varying variables that are global or static");
            }
            _ if self.holds_pointer(&ty) && space != AddressSpace::Local => {
                return self.unsupported("pointers that are global or static");
            }
            _ if space == AddressSpace::Private
                && !is_fixed
                && self.language != Language::Ispc
                && !variable.specifiers.is_device
                && !variable.specifiers.is_static =>
            {
                return self.error(format!("`{name}` belongs to the host, where a kernel cannot reach it. Pass it as a parameter, or make it a constant."));
            }
            _ => {}
        }
        ty.qualifiers.is_const |= is_fixed;
        let is_dynamic = space == AddressSpace::Local && matches!(ty.kind, Kind::Array(_, 0));
        if let (None, Some(linker), false) = (&initial, self.linker, space == AddressSpace::Local)
            && linker.experiment.args.contains_key(&**name)
        {
            let parameter = Parameter::new(
                name,
                self.layout(&ty),
                if is_fixed { Role::Input } else { Role::Output },
            );
            let memory = linker.buffer(&mut self.b.memories, &parameter, span, self.setup);
            return memory
                .map(|memory| Symbol::Memory(ty, memory))
                .or_else(|reason| self.error(reason));
        }
        let (layout, size) =
            (self.layout(&ty), if is_dynamic { self.setup.shared_bytes } else { self.stride(&ty) });
        let contents = match initial {
            _ if space == AddressSpace::Local => Contents::Unwritten,
            None => Contents::Zeros,
            Some(bits) => {
                let mut bytes = vec![0; size as usize];
                layout.scalars().into_iter().zip(&*bits).for_each(|((offset, scalar), &bits)| {
                    scalar.write(bits, &mut bytes[offset as usize..])
                });
                Contents::Bytes(bytes.into())
            }
        };
        let space = if space == AddressSpace::Local { Space::Workgroup } else { Space::Buffer };
        let memory = ir::Memory {
            name: name.to_string(),
            ty: layout,
            space,
            size,
            span,
            writable: !is_fixed,
            contents,
        };
        // Every `extern __shared__` array is the same bytes.
        let is_same = |it: &ir::Memory| {
            if is_dynamic {
                it.space == space && it.size == size && it.ty.open_array().is_some()
            } else {
                *it == memory
            }
        };
        let index = self.b.memories.iter().position(is_same).unwrap_or(self.b.memories.len());
        self.b.memories.extend((index == self.b.memories.len()).then_some(memory));
        Ok(Symbol::Memory(ty, MemoryId(index as u32)))
    }

    pub(super) fn lookup(&mut self, name: &Name) -> Found<Option<Symbol>> {
        for (own, symbol) in self.env.clone().iter() {
            match symbol {
                Symbol::Members(id, Some(object))
                    if let Some(field) = self.structs[*id]
                        .fields
                        .iter()
                        .find(|field| field.declaration.name == *name)
                        .cloned() =>
                {
                    return self
                        .field(object.clone(), &field)
                        .map(|member| Some(Symbol::Value(member)));
                }
                _ if own == name => return Ok(Some(symbol.clone())),
                _ => {}
            }
        }
        let variables = self.declarations(name).filter_map(|it| {
            if let Declaration::Variable(variable) = it { Some(variable) } else { None }
        });
        let Some(variable) = variables.min_by_key(|variable| variable.value.is_none()) else {
            return Ok(None);
        };
        if !self.globals.contains_key(name) {
            let symbol = self.within(Env::default(), |this| {
                this.at(variable.span, |this| this.lasting(variable))
            })?;
            self.globals.insert(name.clone(), symbol);
        }
        Ok(self.globals.get(name).cloned())
    }

    pub(super) fn value_of(&mut self, name: &str, symbol: Symbol) -> Found<Value> {
        match symbol {
            Symbol::Constant(ty, bits) => {
                let value = self.constant(&ty, &bits);
                self.note(&value, true);
                Ok(value)
            }
            Symbol::Memory(ty, memory) => Ok(self.whole(&ty, memory)),
            Symbol::Value(value) => Ok(value),
            Symbol::Broken => self.silent_error(),
            Symbol::Type(_) | Symbol::Members(..) => {
                self.error(format!("`{name}` is a type, where a value is needed."))
            }
        }
    }
}
