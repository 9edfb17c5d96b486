//! Prepares a kernel for a compiler: drops what only the stepper needs, then forwards values, folds constants, shares
//! repeated operations and removes dead code. Afterwards every load and store moves one scalar.

mod speed;

use super::*;
use rustc_hash::{FxHashMap, FxHashSet};
use speed::is_cheap;

/// The learner's name for each register that has one.
pub type Names = FxHashMap<Reg, String>;

pub fn variable_names(kernel: &Kernel, memories: &[Memory]) -> Names {
    let mut names = Names::default();
    for variable in &kernel.variables {
        let ty = &memories[variable.memory.index()].ty;
        let named = |&(offset, reg): &(u32, Reg)| {
            (reg, format!("{}{}", variable.name, ty.leaf(offset.into(), 1).path))
        };
        names.extend(variable.registers.iter().flatten().map(named));
    }
    names
}

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    /// The result follows the source, loop for loop.
    Legibility,
    /// Also the rewrites in [`speed`].
    Speed,
}

pub fn simplify(builder: &mut Builder, body: Block, aim: Aim) -> Names {
    let names = variable_names(&builder.kernel, &builder.memories);
    let (replaced, relabelled, definitions) = Default::default();
    let mut pass = Pass { builder, aim, names, replaced, relabelled, definitions };
    pass.block(body, &mut Known::default());
    let names = pass.names;
    if aim == Aim::Speed {
        speed::remove_overwritten(&mut builder.kernel);
    }
    remove_dead_code(&mut builder.kernel);
    names
}

/// What holds at some point of the code.
#[derive(Clone, Default)]
struct Known {
    variables: FxHashMap<Reg, Reg>,
    computed: FxHashMap<(Op, Scalar, [Reg; 3]), Reg>,
}

impl Known {
    fn forget_assigned(&mut self, stmt: &Stmt) {
        for_each_inst(std::slice::from_ref(stmt), &mut |inst| {
            inst.results().iter().for_each(|reg| _ = self.variables.remove(reg));
            // Holding a value across a barrier costs more than computing it again.
            if matches!(inst, Inst::Barrier(_)) {
                self.computed.clear();
            }
        });
    }
}

struct Pass<'a> {
    builder: &'a mut Builder,
    aim: Aim,
    names: Names,
    replaced: FxHashMap<Reg, Reg>,
    relabelled: FxHashMap<Label, Label>,
    definitions: FxHashMap<Reg, (Op, [Reg; 3])>,
}

impl Pass<'_> {
    fn nested(&mut self, block: Block, known: &Known) -> Block {
        self.builder.open();
        self.block(block, &mut known.clone());
        self.builder.close()
    }

    fn block(&mut self, block: Block, known: &mut Known) {
        for mut stmt in block {
            if matches!(self.builder.kernel.body.last(), Some(Stmt::Exit(_))) {
                return;
            }
            // A renamed temporary may then have been replaced.
            let replace = |reg: Reg| *self.replaced.get(&reg).unwrap_or(&reg);
            stmt.replace_operands(&mut |reg| replace(replace(reg)));
            if self.aim == Aim::Speed {
                self.rename(&mut stmt);
            }
            match stmt {
                Stmt::Loop { label, ref body, .. }
                    if self.aim == Aim::Speed && self.unroll(label, body, known) => {}
                Stmt::Inst(inst, span) => {
                    self.builder.span = span;
                    self.inst(inst, known);
                }
                Stmt::If { condition, then, otherwise, .. }
                    if self.builder.known(condition).is_some() =>
                {
                    self.block(
                        if self.builder.known(condition) == Some(1) { then } else { otherwise },
                        known,
                    );
                }
                _ => {
                    let before = known.clone();
                    known.forget_assigned(&stmt);
                    let inside = if matches!(stmt, Stmt::Loop { .. }) { &*known } else { &before };
                    stmt.blocks_mut()
                        .for_each(|block| *block = self.nested(std::mem::take(block), inside));
                    match stmt {
                        Stmt::If { condition, then, otherwise, .. }
                            if self.aim == Aim::Speed
                                && is_cheap(&then)
                                && is_cheap(&otherwise) =>
                        {
                            *known = before;
                            self.choose(condition, [then, otherwise], known);
                        }
                        Stmt::Block { label, body } => self.builder.labelled(label, body),
                        other => self.builder.push(other),
                    }
                }
            }
        }
    }

    fn inst(&mut self, mut inst: Inst, known: &mut Known) {
        let is_variable =
            |builder: &Builder, reg: Reg| builder.kernel.registers[reg.index()].is_variable;
        inst.address_mut().into_iter().for_each(|address| address.subscripts.clear());
        match inst {
            Inst::Step(_) | Inst::Note { .. } | Inst::Require { .. } | Inst::Print { .. } => {}
            Inst::Forget { to, .. } => {
                let zero = self.builder.like(to, 0.0);
                self.inst(Inst::Compute { to, op: Op::Copy, args: [zero; 3] }, known);
            }
            Inst::Reset(memory) => self.reset(memory),
            Inst::Compute { to, args: [value, ..], .. } if is_variable(self.builder, to) => {
                known.variables.insert(to, value);
                if let Some(name) = self.names.get(&to).cloned() {
                    self.names.entry(value).or_insert(name);
                }
                self.builder.emit(inst);
            }
            Inst::Compute { to, args: [variable, ..], .. }
                if is_variable(self.builder, variable) =>
            {
                match known.variables.get(&variable) {
                    Some(&value) => _ = self.replaced.insert(to, value),
                    None => {
                        known.variables.extend((self.aim == Aim::Speed).then_some((variable, to)));
                        self.builder.emit(inst)
                    }
                }
            }
            Inst::Compute { to, op, args } => {
                let value = self.compute(op, self.builder.ty(to), args, known);
                self.replaced.insert(to, value);
            }
            Inst::Load { to, scalar, address } => {
                for (i, to) in (0..).zip(to) {
                    let address = self.displaced(&address, i * scalar.size(), known);
                    self.builder.emit(Inst::Load { to: vec![to], scalar, address });
                }
            }
            Inst::Store { values, scalar, address } => {
                for (i, value) in (0..).zip(values) {
                    let address = self.displaced(&address, i * scalar.size(), known);
                    self.builder.emit(Inst::Store { values: vec![value], scalar, address });
                }
            }
            Inst::Barrier(_) => {
                known.computed.clear();
                self.builder.emit(inst);
            }
            _ => self.builder.emit(inst),
        }
    }

    fn displaced(&mut self, address: &Address, bytes: u32, known: &mut Known) -> Address {
        let bytes = self.builder.u32(bytes);
        Address {
            offset: self.compute(
                Op::Add,
                Scalar::U32,
                [address.offset, bytes, address.offset],
                known,
            ),
            ..address.clone()
        }
    }

    fn compute(&mut self, op: Op, to: Scalar, args: [Reg; 3], known: &mut Known) -> Reg {
        let from = self.builder.ty(args[0]);
        let power_of_two = self
            .builder
            .known(args[1])
            .filter(|it| it.is_power_of_two() && matches!(from, Scalar::U32 | Scalar::U64));
        match (op, self.definitions.get(&args[0]).copied(), power_of_two) {
            (Op::Copy, ..) => return args[0],
            (Op::Div, _, Some(divisor)) => {
                let count = self.builder.u32(divisor.ilog2());
                return self.compute(Op::Shr, to, [args[0], count, args[0]], known);
            }
            (Op::Rem, _, Some(divisor)) => {
                let mask = self.builder.constant(to, divisor - 1);
                return self.compute(Op::And, to, [args[0], mask, args[0]], known);
            }
            _ if self.aim == Aim::Speed
                && [from, to].iter().all(|ty| matches!(ty, Scalar::I32 | Scalar::U32))
                && let Some(value) = self.constant_last(op, to, args, known) =>
            {
                return value;
            }
            // Two values that were widened from `u32` compare as they did before.
            _ if op.is_comparison()
                && let Some([a, b]) = self.before_widening(args) =>
            {
                return self.compute(op, to, [a, b, a], known);
            }
            // `size_t` arithmetic that only ends in an address needs 32 bits.
            (Op::Convert, Some((inner, [a, b, _])), _)
                if from.is_integer() && to.is_integer() && from.size() > to.size() =>
            {
                let narrow = |pass: &mut Self, reg: Reg, known: &mut Known| {
                    pass.compute(Op::Convert, to, [reg; 3], known)
                };
                if inner == Op::Convert && !self.builder.ty(a).is_float() {
                    return narrow(self, a, known);
                }
                if matches!(inner, Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor) {
                    let (a, b) = (narrow(self, a, known), narrow(self, b, known));
                    return self.compute(inner, to, [a, b, a], known);
                }
            }
            _ => {}
        }
        let result = *known
            .computed
            .entry((op, to, args))
            .or_insert_with(|| self.builder.compute(op, to, &args));
        if !args.contains(&result) && self.builder.known(result).is_none() {
            self.definitions.insert(result, (op, args));
        }
        result
    }

    fn before_widening(&mut self, [a, b, _]: [Reg; 3]) -> Option<[Reg; 2]> {
        let mut narrow = |reg: Reg| match (self.builder.known(reg), self.definitions.get(&reg)) {
            _ if self.builder.ty(reg) != Scalar::U64 => None,
            (Some(bits), _) => Some(self.builder.u32(bits.try_into().ok()?)),
            (_, Some(&(Op::Convert, [inner, ..]))) => {
                (self.builder.ty(inner) == Scalar::U32).then_some(inner)
            }
            _ => None,
        };
        Some([narrow(a)?, narrow(b)?])
    }

    fn reset(&mut self, memory: MemoryId) {
        let b = &mut *self.builder;
        let Memory { size, contents: Contents::Zeros, .. } = b.memories[memory.index()] else {
            return;
        };
        let (cursor, label, zero) = (b.mutable(Scalar::U32), b.label(), b.u32(0));
        b.assign(cursor, zero);
        let body = b.block(|b| {
            let offset = b.unary(Op::Copy, cursor);
            let address = Address { offset, ..b.whole(memory, &Type::Scalar(Scalar::U32)).address };
            b.emit(Inst::Store { values: vec![zero], scalar: Scalar::U32, address });
            let next = b.with(Op::Add, offset, 4);
            b.assign(cursor, next);
            let done = b.with(Op::Ge, next, size);
            b.branch(done, vec![Stmt::Exit(label)], vec![]);
        });
        b.push(Stmt::Loop { label, body, span: b.span });
    }
}

pub fn remove_dead_code(kernel: &mut Kernel) {
    let (mut pending, mut sources) = (vec![], FxHashMap::<Reg, Vec<Reg>>::default());
    for_each_stmt(&kernel.body, &mut |stmt| match stmt {
        Stmt::Inst(inst, _) if inst.is_pure() => {
            sources.entry(inst.results()[0]).or_default().extend(inst.operands())
        }
        _ => pending.extend(stmt.operands()),
    });
    let mut live = FxHashSet::default();
    while let Some(reg) = pending.pop() {
        if live.insert(reg) {
            pending.extend(sources.remove(&reg).unwrap_or_default());
        }
    }
    for_each_block_mut(&mut kernel.body, &mut |block| {
        block.retain(|stmt| match stmt {
            Stmt::Inst(inst, _) => !inst.is_pure() || live.contains(&inst.results()[0]),
            Stmt::If { then, otherwise, .. } => !then.is_empty() || !otherwise.is_empty(),
            _ => true,
        });
    });
}
