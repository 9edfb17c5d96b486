//! Appends code to a kernel, folding constants as it goes.

use super::*;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Builder {
    pub memories: Vec<Memory>,
    pub kernel: Kernel,
    /// The span that new instructions get.
    pub span: Span,
    /// The innermost variable in scope.
    pub scope: Option<VariableId>,
    /// The functions being inlined, outermost first.
    pub calls: Vec<Rc<str>>,
    /// The statement being lowered.
    pub site: Option<SiteId>,
    /// How many statements have been appended.
    pub size: usize,
    /// The blocks that enclose the one being filled, which is the kernel's `body`.
    enclosing: Vec<Block>,
    constants: FxHashMap<(Scalar, u64), Reg>,
}

impl Builder {
    pub fn new(memories: Vec<Memory>, name: &str, workgroup_size: [u32; 3]) -> Builder {
        let kernel =
            Kernel { name: name.to_owned(), workgroup_size, label_count: 1, ..Kernel::default() };
        Builder { memories, kernel, ..Builder::default() }
    }

    /// Takes up a finished kernel to rewrite it, and gives back its old body.
    pub fn reopen(memories: Vec<Memory>, mut kernel: Kernel) -> (Builder, Block) {
        let registers = (0..).map(Reg).zip(&kernel.registers);
        let constants =
            registers.filter_map(|(reg, it)| Some(((it.ty, it.constant?), reg))).collect();
        let body = std::mem::take(&mut kernel.body);
        (Builder { memories, kernel, constants, ..Builder::default() }, body)
    }

    /// Moves into registers the private variables that are only addressed by constants.
    pub fn finish(mut self) -> (Vec<Memory>, Kernel) {
        promote::promote(&mut self);
        tidy(&mut self.kernel);
        (self.memories, self.kernel)
    }

    pub fn ty(&self, reg: Reg) -> Scalar {
        self.kernel.ty(reg)
    }

    pub fn known(&self, reg: Reg) -> Option<u64> {
        self.kernel.constant(reg)
    }

    fn register(&mut self, ty: Scalar, constant: Option<u64>, is_variable: bool) -> Reg {
        self.kernel.registers.push(Register { ty: ty.widened(), constant, is_variable });
        Reg(self.kernel.registers.len() as u32 - 1)
    }

    pub fn temporary(&mut self, ty: Scalar) -> Reg {
        self.register(ty, None, false)
    }

    /// A register to [`assign`](Self::assign) to.
    pub fn mutable(&mut self, ty: Scalar) -> Reg {
        self.register(ty, None, true)
    }

    pub fn constant(&mut self, ty: Scalar, bits: u64) -> Reg {
        let key = (ty.widened(), bits & ty.widened().mask());
        if let Some(&reg) = self.constants.get(&key) {
            return reg;
        }
        let reg = self.register(key.0, Some(key.1), false);
        self.constants.insert(key, reg);
        reg
    }

    pub fn u32(&mut self, value: u32) -> Reg {
        self.constant(Scalar::U32, value.into())
    }

    pub fn bool(&mut self, value: bool) -> Reg {
        self.constant(Scalar::Bool, value.into())
    }

    /// A constant of the same type as `other`.
    pub fn like(&mut self, other: Reg, value: f64) -> Reg {
        let ty = self.ty(other);
        self.constant(ty, if ty.is_float() { ty.encode(value) } else { value as i64 as u64 })
    }

    pub fn push(&mut self, stmt: Stmt) {
        self.size += 1;
        self.kernel.body.push(stmt);
    }

    pub fn emit(&mut self, inst: Inst) {
        self.push(Stmt::Inst(inst, self.span));
    }

    /// Applies `op`, with a result of type `to`.
    pub fn compute(&mut self, op: Op, to: Scalar, operands: &[Reg]) -> Reg {
        let args = [0, 1, 2].map(|i| *operands.get(i).unwrap_or(&operands[0]));
        if let [Some(a), Some(b), Some(c)] = args.map(|arg| self.known(arg)) {
            return self.constant(to, op.eval(self.ty(args[0]), to, [a, b, c]));
        }
        if let Some(same) = self.unchanged(op, to, args) {
            return same;
        }
        let result = self.temporary(to);
        self.emit(Inst::Compute { to: result, op, args });
        result
    }

    /// The operand that `op` would hand back as it is.
    fn unchanged(&self, op: Op, to: Scalar, [a, b, c]: [Reg; 3]) -> Option<Reg> {
        let neutral = |reg: Reg| !to.is_float() && self.known(reg) == Some(op.identity(to));
        let same = match op {
            Op::Convert | Op::Bitcast if self.ty(a) == to => a,
            Op::Select => [b, a][self.known(c)? as usize],
            Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor if neutral(a) => b,
            Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Sub | Op::Shl | Op::Shr
                if neutral(b) =>
            {
                a
            }
            _ => return None,
        };
        // A variable may change before the result is used.
        (!self.kernel.registers[same.index()].is_variable).then_some(same)
    }

    pub fn unary(&mut self, op: Op, a: Reg) -> Reg {
        self.compute(op, self.ty(a), &[a])
    }

    pub fn binary(&mut self, op: Op, a: Reg, b: Reg) -> Reg {
        let b = if matches!(op, Op::Shl | Op::Shr) { self.convert(b, Scalar::U32) } else { b };
        self.compute(op, if op.is_comparison() { Scalar::Bool } else { self.ty(a) }, &[a, b])
    }

    /// `a op value`, for a constant `value`.
    pub fn with(&mut self, op: Op, a: Reg, value: impl Into<f64>) -> Reg {
        let b = self.like(a, value.into());
        self.binary(op, a, b)
    }

    pub fn select(&mut self, condition: Reg, if_true: Reg, if_false: Reg) -> Reg {
        self.compute(Op::Select, self.ty(if_true), &[if_true, if_false, condition])
    }

    /// Converts by value; a narrow type's result stays in its wider register.
    pub fn convert(&mut self, a: Reg, to: Scalar) -> Reg {
        let wide = self.compute(Op::Convert, to.widened(), &[a]);
        match to {
            Scalar::U8 | Scalar::U16 => self.with(Op::And, wide, to.mask() as u32),
            Scalar::I8 | Scalar::I16 => {
                let raised = self.with(Op::Shl, wide, 32 - to.bits());
                self.with(Op::Shr, raised, 32 - to.bits())
            }
            Scalar::F16 => {
                let packed = self.compute(Op::PackHalf, Scalar::U32, &[wide]);
                self.compute(Op::UnpackHalf, Scalar::F32, &[packed])
            }
            _ => wide,
        }
    }

    pub fn bitcast(&mut self, a: Reg, to: Scalar) -> Reg {
        self.compute(Op::Bitcast, to, &[a])
    }

    pub fn assign(&mut self, variable: Reg, value: Reg) {
        self.emit(Inst::Compute { to: variable, op: Op::Copy, args: [value; 3] });
    }

    pub fn builtin(&mut self, builtin: Builtin) -> Reg {
        let size = self.kernel.workgroup_size;
        let builtin = match builtin {
            Builtin::LaneId(axis) if size[axis] == 1 && axis > 0 => return self.u32(0),
            Builtin::LaneId(axis) if size[axis] == self.kernel.lanes() => Builtin::LaneIndex,
            other => other,
        };
        let to = self.temporary(Scalar::U32);
        self.emit(Inst::Builtin { to, builtin });
        to
    }

    pub fn collective(&mut self, op: Collective, value: Reg, lane: Option<Reg>) -> Reg {
        let to = self.temporary(self.ty(value));
        self.emit(Inst::Collective { to, op, value, lane: lane.unwrap_or(value) });
        to
    }

    pub fn require(&mut self, holds: Reg, otherwise: &str) {
        if self.known(holds) != Some(1) {
            self.emit(Inst::Require { holds, otherwise: otherwise.into() });
        }
    }

    pub fn label(&mut self) -> Label {
        self.kernel.label_count += 1;
        Label(self.kernel.label_count - 1)
    }

    /// Starts a nested block, which takes all new statements until it is closed.
    pub fn open(&mut self) {
        self.enclosing.push(std::mem::take(&mut self.kernel.body));
    }

    pub fn close(&mut self) -> Block {
        std::mem::replace(&mut self.kernel.body, self.enclosing.pop().unwrap_or_default())
    }

    /// The statements that `fill` appends.
    pub fn block(&mut self, fill: impl FnOnce(&mut Builder)) -> Block {
        self.open();
        fill(self);
        self.close()
    }

    pub fn branch(&mut self, condition: Reg, then: Block, otherwise: Block) {
        self.push(Stmt::If { condition, then, otherwise, span: self.span });
    }

    pub fn when(&mut self, condition: Reg, fill: impl FnOnce(&mut Builder)) {
        let then = self.block(fill);
        self.branch(condition, then, vec![]);
    }

    /// Appends a block that exits to `label` leave. If none does, its statements stand for themselves.
    pub fn labelled(&mut self, label: Label, mut body: Block) {
        if matches!(body.last(), Some(Stmt::Exit(last)) if *last == label) {
            body.pop();
        }
        // What precedes the first exit stays outside, so that its temporaries are still in scope after the block.
        let first_exit =
            body.iter().position(|stmt| stmt.escapes().contains(&label)).unwrap_or(body.len());
        self.kernel.body.extend(body.drain(..first_exit));
        if !body.is_empty() {
            self.push(Stmt::Block { label, body });
        }
    }

    /// Begins a source statement.
    pub fn step(&mut self, span: Span, kind: SiteKind) -> &mut Site {
        let id = SiteId(self.kernel.sites.len() as u32);
        self.kernel.sites.push(Site {
            span,
            kind,
            scope: self.scope,
            calls: self.calls.clone(),
            ..Site::default()
        });
        (self.span, self.site) = (span, Some(id));
        self.emit(Inst::Step(id));
        &mut self.kernel.sites[id.index()]
    }

    /// Goes on with the statement at `caller` after a call that it made.
    pub fn resume(&mut self, caller: Option<SiteId>) {
        if let Some(id) = caller.filter(|_| caller != self.site) {
            let site = self.kernel.site(id).clone();
            *self.step(site.span, SiteKind::Resumed) = Site { kind: SiteKind::Resumed, ..site };
        }
    }

    pub fn note(&mut self, values: &[Reg], is_call: bool) {
        const LONGEST: usize = 16;
        let computed = is_call || values.iter().any(|&value| self.known(value).is_none());
        if computed && (1..=LONGEST).contains(&values.len()) && !self.span.is_empty() {
            self.emit(Inst::Note { values: values.to_vec(), is_call });
        }
    }

    pub fn memory(&mut self, name: &str, ty: &Type, space: Space, contents: Contents) -> MemoryId {
        let size = u32::try_from(ty.size()).unwrap_or(u32::MAX);
        let (name, ty) = (name.to_owned(), ty.clone());
        self.memories.push(Memory {
            name,
            ty,
            space,
            size,
            span: self.span,
            writable: true,
            contents,
        });
        MemoryId(self.memories.len() as u32 - 1)
    }

    /// Brings `memory` into scope under `name`.
    pub fn reveal(&mut self, name: &str, memory: MemoryId) {
        self.kernel.variables.push(Variable {
            name: name.to_owned(),
            memory,
            outer: self.scope,
            registers: None,
        });
        self.scope = Some(VariableId(self.kernel.variables.len() as u32 - 1));
        if let Some(site) = self.site.map(|id| &mut self.kernel.sites[id.index()])
            && site.calls.len() == self.calls.len()
        {
            site.scope = self.scope;
        }
    }
}

/// Drops unreachable code, and the steps that resume a statement with nothing left to do.
fn tidy(kernel: &mut Kernel) {
    let sites = &kernel.sites;
    for_each_block_mut(&mut kernel.body, &mut |block| {
        if let Some(exit) = block.iter().position(|stmt| matches!(stmt, Stmt::Exit(_))) {
            block.truncate(exit + 1);
        }
        let mut busy = (1..=block.len())
            .map(|next| !matches!(block.get(next), None | Some(Stmt::Inst(Inst::Step(_), _))))
            .collect::<Vec<_>>()
            .into_iter();
        block.retain(|stmt| {
            let resumes = matches!(stmt, Stmt::Inst(Inst::Step(id), _) if sites[id.index()].kind == SiteKind::Resumed);
            busy.next() == Some(true) || !resumes
        });
    });
}
