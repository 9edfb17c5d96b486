//! Lowers an entry point: its overrides, globals and built-in values, and the functions that it inlines.

use super::{Unit, span};
use base::finding::Finding;
use base::source::Span;
use experiment::Setup;
use front::{Failure, Linker, Role, check_growth, check_workgroup_size, override_bits};
use ir::{
    Access, AsWritten, Binding, Builder, Builtin, Contents, Label, Op, Place, Reg, Space, Type,
    VariableId,
};
use naga::{AddressSpace, BuiltIn, Expression, Handle, TypeInner};
use rustc_hash::FxHashMap;

pub type Lowered<T> = Result<T, Failure>;

/// What an expression gives: scalars, or for a pointer the place that it points to.
#[derive(Clone, Debug)]
pub enum Value {
    Plain(Type, Vec<Reg>),
    Pointer(Place),
}

pub struct Lowerer<'a> {
    pub unit: &'a Unit,
    pub builder: Builder,
    pub linker: Option<&'a Linker<'a>>,
    pub setup: &'a Setup,
    pub width: u32,
    pub frame: Frame<'a>,
    pub types: FxHashMap<Handle<naga::Type>, Type>,
    globals: FxHashMap<Handle<naga::GlobalVariable>, Place>,
    as_written: AsWritten,
}

/// One inlined call, or the module's constant expressions.
pub struct Frame<'a> {
    pub expressions: &'a naga::Arena<Expression>,
    pub function: Option<&'a naga::Function>,
    pub values: FxHashMap<Handle<Expression>, Value>,
    pub arguments: Vec<Value>,
    pub locals: FxHashMap<Handle<naga::LocalVariable>, Place>,
    pub result: Option<Place>,
    pub exit: Label,
    pub breaks: Vec<Label>,
    pub continues: Vec<Label>,
    /// The position in the outline of the statement being lowered.
    pub statement: Option<usize>,
    /// The outline's statements that have had their step.
    pub stepped: rustc_hash::FxHashSet<usize>,
    /// For each variable in scope: where, and the scope that it was added to.
    pub scopes: Vec<(Span, Option<VariableId>)>,
}

impl<'a> Frame<'a> {
    fn new(
        expressions: &'a naga::Arena<Expression>,
        function: Option<&'a naga::Function>,
    ) -> Frame<'a> {
        Frame {
            expressions,
            function,
            values: FxHashMap::default(),
            arguments: vec![],
            locals: FxHashMap::default(),
            result: None,
            exit: Label::KERNEL,
            breaks: vec![],
            continues: vec![],
            statement: None,
            stepped: Default::default(),
            scopes: vec![],
        }
    }
}

impl<'a> Lowerer<'a> {
    pub fn new(unit: &'a Unit, builder: Builder, setup: &'a Setup, width: u32) -> Lowerer<'a> {
        let frame = Frame::new(&unit.module.global_expressions, None);
        let (types, globals, as_written) = Default::default();
        Lowerer { unit, builder, linker: None, setup, width, frame, types, globals, as_written }
    }

    /// Moves to `at`, unless that lies in what the bridge appended, or naga took it from an earlier statement.
    pub fn locate(&mut self, at: naga::Span) {
        let statement = self.frame.statement.map(|index| self.unit.outline[index].span);
        if at.is_defined() && span(at).end as usize <= self.unit.source.text().len() {
            self.builder.span = statement
                .filter(|own| span(at).end <= own.start)
                .unwrap_or(self.with_arguments(span(at)));
        }
    }

    /// naga gives a built-in's call the span of its name alone.
    fn with_arguments(&self, name: Span) -> Span {
        let (rest, mut depth) = (&self.unit.source.text().as_bytes()[name.end as usize..], 0);
        let closes = |&byte: &u8| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        };
        let close = rest.iter().position(closes).filter(|_| rest[0] == b'(');
        Span { end: name.end + close.map_or(0, |close| close as u32 + 1), ..name }
    }

    pub fn constant(&mut self, handle: Handle<Expression>) -> Lowered<Value> {
        let outer = std::mem::replace(
            &mut self.frame,
            Frame::new(&self.unit.module.global_expressions, None),
        );
        let value = self.value(handle);
        self.frame = outer;
        value
    }

    pub fn override_value(&mut self, handle: Handle<naga::Override>) -> Lowered<Value> {
        let declared = &self.unit.module.overrides[handle];
        let (name, ty) = (declared.name.as_deref().unwrap_or_default(), self.ty(declared.ty)?);
        let id = declared.id.map(|id| id.to_string());
        let by_id =
            id.as_ref().map(|id| override_bits(id, ty.scalar(), self.setup)).transpose()?.flatten();
        match (override_bits(name, ty.scalar(), self.setup)?.or(by_id), declared.init) {
            (Some(bits), _) => {
                let constant = (id.unwrap_or(name.to_owned()), ty.scalar().to_f64(bits));
                if !self.as_written.constants.contains(&constant) {
                    self.as_written.constants.push(constant);
                }
                Ok(Value::Plain(ty.clone(), vec![self.builder.constant(ty.scalar(), bits)]))
            }
            (None, Some(init)) => self.constant(init),
            (None, None) => Err(format!(
                "The override `{name}` has no default. Give it a value in `overrides`."
            )
            .into()),
        }
    }

    pub fn positive(&self, value: Value, what: &str) -> Lowered<u32> {
        let number = match value {
            Value::Plain(ty, regs) => {
                self.builder.known(regs[0]).map(|bits| ty.scalar().signed(bits))
            }
            Value::Pointer(_) => None,
        };
        let positive = number.filter(|&number| number > 0).map(|number| number as u32);
        Ok(positive.ok_or_else(|| {
            Finding::error(self.builder.span, format!("{what} must be greater than 0."))
        })?)
    }

    pub fn workgroup_size(&mut self, entry: &naga::EntryPoint) -> Lowered<[u32; 3]> {
        let text = self.unit.source.text();
        let header = text.find(&format!("fn {}", entry.name)).unwrap_or(text.len());
        let attribute = text[..header]
            .rfind("@workgroup_size")
            .map(|at| Span::new(at, at + "@workgroup_size".len()));
        let mut size = entry.workgroup_size;
        for (axis, given) in
            size.iter_mut().zip(entry.workgroup_size_overrides.into_iter().flatten())
        {
            if let Some(given) = given {
                let value = self.constant(given)?;
                *axis = self.positive(value, "A workgroup's size")?;
            }
        }
        check_workgroup_size(size)
            .map_err(|reason| Finding::error(attribute.unwrap_or_default(), reason))?;
        Ok(size)
    }

    pub fn entry_point(&mut self, entry: &'a naga::EntryPoint) -> Lowered<()> {
        let module = &self.unit.module;
        for name in self.setup.overrides.keys() {
            let names = || module.overrides.iter().filter_map(|(_, it)| it.name.as_deref());
            if !names().any(|it| it == name)
                && !module
                    .overrides
                    .iter()
                    .any(|(_, it)| it.id == name.parse().ok() && it.id.is_some())
            {
                return Err(format!(
                    "The kernel has no override `{name}`.{}",
                    base::words::suggestion(name, names())
                )
                .into());
            }
        }
        self.builder.kernel.workgroup_size = self.workgroup_size(entry)?;
        for (handle, global) in module
            .global_variables
            .iter()
            .filter(|(_, global)| global.space == AddressSpace::Private)
        {
            self.locate(module.global_variables.get_span(handle));
            let ty = self.ty(global.ty)?;
            let name = global.name.as_deref().unwrap_or_default();
            let place = self.builder.local(name, &ty, Contents::Zeros);
            if let Some(Value::Plain(_, regs)) =
                global.init.map(|init| self.constant(init)).transpose()?
            {
                self.builder.store(&place, &regs);
            }
            self.builder.reveal(name, place.address.memory);
            self.globals.insert(handle, place);
        }
        let mut arguments = vec![];
        for argument in &entry.function.arguments {
            let regs = self.entry_argument(argument.ty, argument.binding.as_ref())?;
            arguments.push(Value::Plain(self.ty(argument.ty)?, regs));
        }
        self.inline(&entry.function, arguments, Label::KERNEL)?;
        self.as_written.native_source =
            self.unit.runs_natively.then(|| self.unit.bridged.text.clone());
        self.as_written.uses_f16 = self.unit.bridged.enables_f16;
        self.as_written.uses_subgroups = self.unit.bridged.enables_subgroups;
        self.builder.kernel.as_written = Some(std::mem::take(&mut self.as_written));
        Ok(())
    }

    fn entry_argument(
        &mut self,
        ty: Handle<naga::Type>,
        binding: Option<&naga::Binding>,
    ) -> Lowered<Vec<Reg>> {
        if let TypeInner::Struct { members, .. } = &self.unit.module.types[ty].inner {
            let members = members
                .iter()
                .map(|member| self.entry_argument(member.ty, member.binding.as_ref()));
            return Ok(members.collect::<Lowered<Vec<_>>>()?.concat());
        }
        let (builder, width) = (&mut self.builder, self.width);
        let mut axes = |builtin: fn(usize) -> Builtin| {
            (0..3).map(|axis| builder.builtin(builtin(axis))).collect()
        };
        let subgroup_value = match binding {
            Some(naga::Binding::BuiltIn(builtin)) => match builtin {
                BuiltIn::LocalInvocationId => return Ok(axes(Builtin::LaneId)),
                BuiltIn::WorkGroupId => return Ok(axes(Builtin::WorkgroupId)),
                BuiltIn::NumWorkGroups => return Ok(axes(Builtin::WorkgroupCount)),
                BuiltIn::GlobalInvocationId => {
                    return Ok((0..3).map(|axis| builder.global_id(axis)).collect());
                }
                BuiltIn::LocalInvocationIndex => {
                    return Ok(vec![builder.builtin(Builtin::LaneIndex)]);
                }
                BuiltIn::SubgroupSize => builder.u32(width),
                BuiltIn::NumSubgroups => builder.u32(builder.kernel.lanes().div_ceil(width)),
                BuiltIn::SubgroupId => builder.subgroup_id(width),
                BuiltIn::SubgroupInvocationId => builder.subgroup_lane(width),
                other => {
                    return Err(Finding::unsupported(
                        builder.span,
                        format!("the built-in value {other:?}"),
                    )
                    .into());
                }
            },
            _ => {
                return Err(Finding::error(
                    builder.span,
                    "A kernel's parameters must each be a `@builtin`.",
                )
                .into());
            }
        };
        self.builder.span = self
            .unit
            .source
            .text()
            .find("subgroup")
            .map(|at| Span::new(at, at + "subgroup".len()))
            .unwrap_or_default();
        self.require_subgroups()?;
        Ok(vec![subgroup_value])
    }

    pub fn require_subgroups(&self) -> Lowered<()> {
        if self.unit.bridged.enables_subgroups {
            return Ok(());
        }
        let error = Finding::error(
            self.builder.span,
            "Subgroups are an extension of WGSL, and this kernel has not enabled it.",
        );
        Err(Box::new(error.help("Make `enable subgroups;` the first line.")).into())
    }

    pub fn global(&mut self, handle: Handle<naga::GlobalVariable>) -> Lowered<Place> {
        if let Some(place) = self.globals.get(&handle) {
            return Ok(place.clone());
        }
        let (global, used_at) = (&self.unit.module.global_variables[handle], self.builder.span);
        let parameter = self.parameter(handle)?;
        let ty = self.ty(global.ty)?;
        let memory = match (parameter, global.binding, self.linker) {
            (Some(parameter), Some(naga::ResourceBinding { group, binding }), Some(linker)) => {
                let memory = linker.buffer(
                    &mut self.builder.memories,
                    &parameter,
                    self.builder.span,
                    self.setup,
                )?;
                let access = match parameter.role {
                    Role::Output => Access::ReadWrite,
                    Role::Input => Access::Read,
                    _ => Access::Uniform,
                };
                self.as_written.bindings.push(Binding { group, binding, memory, access });
                memory
            }
            _ if global.space == AddressSpace::WorkGroup => self.builder.memory(
                global.name.as_deref().unwrap_or_default(),
                &ty,
                Space::Workgroup,
                Contents::Zeros,
            ),
            _ => {
                return Err(Finding::unsupported(
                    self.builder.span,
                    "variables in this address space",
                )
                .into());
            }
        };
        self.builder.span = used_at;
        let place = self.builder.whole(memory, &ty);
        self.globals.insert(handle, place.clone());
        Ok(place)
    }

    pub fn array_length(&mut self, array: &Place) -> Reg {
        let size = self.builder.memories[array.address.memory.index()].size;
        let room = self.builder.from(Op::Sub, size.into(), array.address.offset);
        self.builder.with(Op::Div, room, array.ty.open_array().map_or(1, |(_, stride)| stride))
    }

    pub fn call(
        &mut self,
        function: &'a naga::Function,
        arguments: Vec<Value>,
    ) -> Lowered<Option<Value>> {
        let (caller, call_span, scope) = (self.builder.site, self.builder.span, self.builder.scope);
        // Only the module's private variables stay in scope; they were revealed first.
        let privates = self.globals.values().filter(|place| {
            self.builder.memories[place.address.memory.index()].space == Space::Private
        });
        self.builder.scope = (privates.count() as u32).checked_sub(1).map(VariableId);
        self.builder.calls.push(function.name.as_deref().unwrap_or_default().into());
        check_growth(&self.builder)?;
        let exit = self.builder.label();
        let result = self.inline(function, arguments, exit)?;
        self.builder.calls.pop();
        self.builder.scope = scope;
        self.builder.resume(caller);
        self.builder.span = call_span;
        Ok(result.map(|place| {
            let regs = self.builder.load(&place);
            self.builder.note(&regs, true);
            Value::Plain(place.ty, regs)
        }))
    }

    /// Returns the place that holds the result.
    fn inline(
        &mut self,
        function: &'a naga::Function,
        arguments: Vec<Value>,
        exit: Label,
    ) -> Lowered<Option<Place>> {
        for (argument, value) in function.arguments.iter().zip(&arguments) {
            if let (Some(name), Value::Plain(ty, regs)) = (&argument.name, value) {
                self.builder.define(name, ty, regs);
            }
        }
        let result = function.result.as_ref().map(|result| self.ty(result.ty)).transpose()?;
        let result = result.map(|ty| self.builder.local("", &ty, Contents::Zeros));
        let frame =
            Frame { arguments, result, exit, ..Frame::new(&function.expressions, Some(function)) };
        let outer = std::mem::replace(&mut self.frame, frame);
        if exit == Label::KERNEL {
            self.statements(&function.body)?;
        } else {
            let body = self.block(&function.body)?;
            self.builder.labelled(exit, body);
        }
        Ok(std::mem::replace(&mut self.frame, outer).result)
    }
}
