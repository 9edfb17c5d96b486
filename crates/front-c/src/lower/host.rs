//! Launching from a host routine: AMP's `parallel_for_each` and ISPC's `launch`.

use super::*;

impl Lowerer<'_> {
    /// Lowers `body` as a kernel of its own, with copies of `values`, and launches it.
    pub(super) fn launch(
        &mut self,
        size: [u32; 3],
        workgroups: [Reg; 3],
        values: Vec<Value>,
        body: impl FnOnce(&mut Self, Vec<Value>) -> Found<()>,
    ) -> Found<()> {
        if !self.is_host {
            return self.unsupported("a launch from inside a kernel or task");
        }
        front::check_workgroup_size(size).or_else(|reason| self.error(reason))?;
        let mut scalars = vec![];
        values.iter().try_for_each(|value| self.gather(value, &mut scalars))?;
        for &reg in &scalars {
            let memory = self.memory_named(reg);
            self.escape(reg);
            if memory.is_some_and(|memory| self.locals.contains_key(&memory))
                && self.is(Language::Amp)
            {
                return self.unsupported("an `array_view` of a single variable of the host");
            }
        }
        // What is not constant travels through a buffer.
        let travelling: Vec<Reg> =
            scalars.iter().copied().filter(|&reg| self.b.known(reg).is_none()).collect();
        let field = |(index, &reg): (u32, &Reg)| ir::Field {
            name: index.to_string(),
            ty: ir::Type::Scalar(self.b.ty(reg)),
            offset: 8 * index,
        };
        let record = ir::Record {
            name: "values".into(),
            fields: (0..).zip(&travelling).map(field).collect(),
            size: 8 * travelling.len() as u32,
        };
        let layout = ir::Type::Struct(record.into());
        let memory = self.b.memory("passed to the kernel", &layout, Space::Buffer, Contents::Zeros);
        let mut place = self.b.whole(memory, &layout);
        place.address.uniform = true;
        self.b.store(&place, &travelling);

        let mut builder =
            Builder::new(std::mem::take(&mut self.b.memories), &self.b.kernel.name, size);
        (builder.span, builder.kernel.lock_step) = (self.b.span, self.b.kernel.lock_step);
        let frame = Frame { is_library: self.frame.is_library, ..Frame::default() };
        let outer = (
            std::mem::replace(&mut self.frame, frame),
            std::mem::take(&mut self.locals),
            std::mem::take(&mut self.masks),
            self.begin_epoch(),
        );
        let mut host = std::mem::replace(&mut self.b, builder);
        self.is_host = false;
        let place = self.b.whole(memory, &layout);
        let mut arrived = self.b.load(&place).into_iter();
        let copy = |&reg: &Reg| {
            host.known(reg).map_or_else(
                || arrived.next().unwrap_or_default(),
                |bits| self.b.constant(host.ty(reg), bits),
            )
        };
        let mut copies = scalars.iter().map(copy).collect::<Vec<_>>().into_iter();
        let outcome = values
            .iter()
            .map(|value| self.scatter(value, &mut copies))
            .collect::<Found<_>>()
            .and_then(|values| body(self, values));
        host.memories = std::mem::take(&mut self.b.memories);
        self.launched.push(std::mem::replace(&mut self.b, host).kernel);
        (self.frame, self.locals, self.masks, self.epoch) = outer;
        self.is_host = true;
        self.b.emit(Inst::Launch {
            kernel: ir::KernelId(self.launched.len() as u32 - 1),
            workgroups,
        });
        outcome
    }

    /// The scalars of `value`; for a lambda, those of its captures.
    fn gather(&mut self, value: &Value, scalars: &mut Vec<Reg>) -> Found<()> {
        match value.ty.kind {
            Kind::Closure(id) => self.closures[id]
                .captures
                .clone()
                .iter()
                .try_for_each(|(_, captured)| self.gather(captured, scalars)),
            _ if value.varies() => self.unsupported("varying arguments to a task"),
            _ => self.read(value).map(|registers| scalars.extend(registers)),
        }
    }

    fn scatter(&mut self, value: &Value, scalars: &mut dyn Iterator<Item = Reg>) -> Found<Value> {
        let Kind::Closure(id) = value.ty.kind else {
            return Ok(Value::new(
                value.ty.clone(),
                scalars.take(self.layout(&value.ty).scalar_count() as usize).collect(),
            ));
        };
        let mut closure = self.closures[id].clone();
        let was_library =
            std::mem::replace(&mut self.frame.is_library, closure.entry().0.is_library);
        for (name, captured) in &mut closure.captures {
            *captured = self.scatter(captured, scalars)?;
            if !matches!(captured.ty.kind, Kind::Closure(_)) {
                let (registers, ty) = (
                    self.read(captured)?,
                    captured
                        .ty
                        .clone()
                        .qualified(Qualifiers { is_const: true, ..Qualifiers::default() }),
                );
                *captured = self
                    .named_variable(name, &ty)
                    .inspect(|variable| self.store(variable, &registers))?;
            }
        }
        self.frame.is_library = was_library;
        Ok(self.closure_value(closure))
    }

    pub(super) fn launch_tasks(
        &mut self,
        task: &Expr,
        counts: &[Expr],
        arguments: &[Expr],
    ) -> Found<Value> {
        if self.marks.insert(Mark::Launches) {
            return Ok(Value::void());
        }
        let ExprKind::Name(name, _) = &task.kind else { return self.silent_error() };
        let tasks: Vec<_> = self
            .declarations(name)
            .filter_map(Declaration::function)
            .filter(|it| it.specifiers.is_task)
            .cloned()
            .collect();
        if tasks.is_empty() || counts.len() > 3 {
            return self.error(format!(
                "`launch` takes up to three counts and a function marked `task`, which `{name}` is not."
            ));
        }
        let mut workgroups = [self.b.u32(1); 3];
        for (count, expr) in workgroups.iter_mut().zip(counts) {
            let wanted = self.expression(expr).and_then(|value| {
                self.convert(value, &Type::from(Scalar::I32).qualified(self.uniform()))
            })?[0];
            let wanted = self.b.with(Op::Max, wanted, 0);
            *count = self.b.convert(wanted, Scalar::U32);
        }
        let arguments = self.expressions(arguments)?;
        let chosen = self.choose(name, &tasks, &Env::default(), &[], &arguments, true)?;
        let by_reference =
            || chosen.function.parameters.iter().map(|parameter| parameter.ty.referent().1);
        let passed = arguments
            .into_iter()
            .zip(by_reference())
            .map(|(value, refers)| if refers { self.address_of(value) } else { self.loaded(value) })
            .collect::<Found<_>>()?;
        self.launch([self.unit.width, 1, 1], workgroups, passed, |this, values| {
            let arguments = values
                .into_iter()
                .zip(by_reference())
                .map(|(value, refers)| if refers { this.dereference(value) } else { Ok(value) })
                .collect::<Found<_>>()?;
            this.inline(chosen.clone(), None, arguments).map(drop)
        })?;
        Ok(Value::void())
    }
}
