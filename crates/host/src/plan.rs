//! Decides which calls may suspend, and gives each register a local.
//!
//! A function's statements are numbered in the order in which they are written. A register's *life*
//! runs from its first mention to its last, and over the whole of any loop that it reaches into
//! from outside. Registers whose lives do not overlap share a local. One whose life has a
//! suspension inside it gets a local that is *saved*: stored in the frame on the way out, and
//! loaded again.

use ir::host::{Callee, Function, HostProgram};
use ir::{Inst, Reg, Stmt, any_inst};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use wasm::scalar::value_type;
use wasm_encoder::ValType;

/// For each function, whether it makes a request, itself or through its calls.
pub(crate) struct Suspending(Vec<bool>);

impl Suspending {
    pub fn find(program: &HostProgram) -> Suspending {
        let mut found = Suspending(vec![false; program.functions.len()]);
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            // Callees tend to come after their callers.
            for (index, function) in program.functions.iter().enumerate().rev() {
                if !found.0[index] && any_inst(&function.code.body, |inst| found.is_at(inst)) {
                    found.0[index] = true;
                    has_grown = true;
                }
            }
        }
        found
    }

    pub fn includes(&self, function: usize) -> bool {
        self.0[function]
    }

    pub fn is_at(&self, inst: &Inst) -> bool {
        match inst {
            Inst::Call { callee: Callee::Function(index), .. } => self.includes(*index),
            Inst::Call { callee: Callee::Service(_) | Callee::Launch(_), .. } => true,
            _ => false,
        }
    }

    /// How many calls that may suspend are in `block`, at any depth.
    pub fn count_in(&self, block: &[Stmt]) -> u32 {
        let mut count = 0;
        ir::for_each_inst(block, &mut |inst| count += u32::from(self.is_at(inst)));
        count
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Local {
    pub ty: ValType,
    pub is_saved: bool,
}

pub(crate) struct Locals {
    /// They begin with the function's parameters.
    pub all: Vec<Local>,
    pub of_register: FxHashMap<Reg, u32>,
}

#[derive(Clone, Copy)]
struct Life {
    first: u32,
    last: u32,
}

struct Survey<'a> {
    function: &'a Function,
    suspending: &'a Suspending,
    position: u32,
    lives: FxHashMap<Reg, Life>,
    /// The positions of the calls that may suspend, ascending.
    suspensions: Vec<u32>,
    /// The loops that the walk is in, outermost first.
    loops: Vec<OpenLoop>,
}

struct OpenLoop {
    start: u32,
    /// The registers that were alive before it, and that it mentions.
    reaching_in: Vec<Reg>,
}

impl Survey<'_> {
    fn mention(&mut self, reg: Reg) {
        if self.function.code.constant(reg).is_some() {
            return;
        }
        let position = self.position;
        let life = self.lives.entry(reg).or_insert(Life { first: position, last: position });
        life.last = position;
        if let Some(outermost) = self.loops.iter_mut().find(|open| open.start > life.first) {
            outermost.reaching_in.push(reg);
        }
    }

    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            self.position += 1;
            for &reg in stmt.operands().iter().chain(stmt.results()) {
                self.mention(reg);
            }
            match stmt {
                Stmt::Inst(inst, _) if self.suspending.is_at(inst) => {
                    self.suspensions.push(self.position);
                }
                Stmt::Loop { body, .. } => self.repeat(body),
                _ => stmt.blocks().for_each(|inner| self.block(inner)),
            }
        }
    }

    fn repeat(&mut self, body: &[Stmt]) {
        self.loops.push(OpenLoop { start: self.position, reaching_in: vec![] });
        self.block(body);
        self.position += 1;
        for reg in self.loops.pop().expect("it was just pushed").reaching_in {
            self.mention(reg);
        }
    }

    fn local_for(&self, reg: Reg) -> Local {
        let Life { first, last } = self.lives[&reg];
        let next = self.suspensions.partition_point(|&position| position <= first);
        let is_saved = self.suspensions.get(next).is_some_and(|&position| position < last);
        Local { ty: value_type(self.function.code.ty(reg)), is_saved }
    }
}

impl Locals {
    pub fn plan(function: &Function, suspending: &Suspending) -> Locals {
        let mut survey = Survey {
            function,
            suspending,
            position: 0,
            lives: FxHashMap::default(),
            suspensions: vec![],
            loops: vec![],
        };
        // A result starts as zero, for a function that ends without giving one.
        let interface = || function.parameters.iter().chain(&function.results).copied();
        interface().for_each(|reg| survey.mention(reg));
        survey.block(&function.code.body);
        survey.position += 1;
        function.results.iter().for_each(|&reg| survey.mention(reg));

        let mut inner: Vec<Reg> = survey.lives.keys().copied().collect();
        inner.retain(|reg| survey.lives[reg].first > 0);
        inner.sort_unstable_by_key(|&reg| (survey.lives[&reg].first, reg));

        let mut locals = Locals { all: vec![], of_register: FxHashMap::default() };
        let mut free: FxHashMap<Local, Vec<u32>> = FxHashMap::default();
        // By the position at which each is last needed.
        let mut taken = BinaryHeap::new();
        for reg in interface().chain(inner) {
            let life = survey.lives[&reg];
            while let Some(&Reverse((last, index))) = taken.peek()
                && last < life.first
            {
                taken.pop();
                free.entry(locals.all[index as usize]).or_default().push(index);
            }
            let local = survey.local_for(reg);
            let index = free.entry(local).or_default().pop().unwrap_or_else(|| {
                locals.all.push(local);
                locals.all.len() as u32 - 1
            });
            taken.push(Reverse((life.last, index)));
            locals.of_register.insert(reg, index);
        }
        locals
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ir::host::Service;
    use ir::{Builder, Op, Scalar};

    fn request(builder: &mut Builder, arguments: Vec<Reg>) -> Reg {
        let answer = builder.temporary(Scalar::U32);
        let callee = Callee::Service(Service::Clock);
        builder.emit(Inst::Call { to: vec![answer], callee, arguments });
        answer
    }

    /// Plans what `build` appends, and gives the locals of the registers that it returns.
    fn plan<const COUNT: usize>(
        build: impl FnOnce(&mut Builder) -> [Reg; COUNT],
    ) -> [(u32, bool); COUNT] {
        let mut builder = Builder::new(vec![], "test", [1; 3]);
        let registers = build(&mut builder);
        let function = Function {
            code: builder.kernel,
            span: builder.span,
            parameters: vec![],
            results: vec![],
        };
        let locals = Locals::plan(&function, &Suspending(vec![]));
        let indices = registers.map(|reg| locals.of_register[&reg]);
        indices.map(|index| (index, locals.all[index as usize].is_saved))
    }

    #[test]
    fn only_what_outlives_a_request_is_saved() {
        let planned = plan(|builder| {
            let kept = request(builder, vec![]);
            let passed = builder.with(Op::Add, kept, 1);
            let answer = request(builder, vec![passed]);
            [kept, passed, answer, builder.binary(Op::Add, kept, answer)]
        });
        // The sum takes the local that the argument had.
        assert_eq!(planned, [(0, true), (1, false), (2, false), (1, false)]);
    }

    #[test]
    fn what_a_loop_reads_lives_through_all_of_it() {
        let [(_, outer), (_, inner)] = plan(|builder| {
            let outer = request(builder, vec![]);
            builder.open();
            let inner = builder.with(Op::Add, outer, 1);
            request(builder, vec![inner]);
            let repeat =
                Stmt::Loop { body: builder.close(), label: builder.label(), span: builder.span };
            builder.push(repeat);
            [outer, inner]
        });
        assert!(outer && !inner);
    }
}
