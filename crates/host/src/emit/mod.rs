//! The wasm for a host program: a function for each of its own, and a few that they share.
//!
//! # Suspending
//!
//! wasm cannot pause, so a process leaves by returning from every function, and comes back by
//! calling them all again. A function numbers its calls that may suspend, from 1.
//!
//! - *On the way out*, it puts that number and its saved locals in its frame, and returns at once.
//!   The stack pointer is then reset, so the same calls get the same frames again.
//! - *On the way in*, it loads them, and skips all code up to the call with that number. The local
//!   `resume` holds the number meanwhile, and is 0 in ordinary running (`control`).
//!
//! Code without such calls, which is where a program spends its time, pays nothing for this.

mod call;
mod control;
mod frame;
mod memory;
mod shared;

pub(crate) use shared::{ENTRY, RESUMING};

use crate::image::{Image, control as word};
use crate::plan::{Locals, Suspending};
use crate::site::{SiteKind, Sites};
use base::source::Span;
use frame::Frame;
use ir::host::{Function, HostProgram};
use ir::{Builtin, Inst, Label, Reg, Scalar};
use wasm::scalar::{self, at, value_type};
use wasm::{Code, Scalars};
use wasm_encoder::{BlockType, InstructionSink, ValType};

pub(crate) fn compile(program: &HostProgram, image: &Image, budget: u64) -> (Code, Sites) {
    let suspending = Suspending::find(program);
    let mut sites = Sites::default();
    let mut code = Code::default();
    shared::add_all(&mut code, image, budget);
    for function in &program.functions {
        let locals = Locals::plan(function, &suspending);
        let emitter = Emitter {
            program,
            function,
            image,
            suspending: &suspending,
            sites: &mut sites,
            frame: Frame::lay_out(program, function, &locals),
            own: OwnLocals::after(&locals),
            locals,
            bytes: vec![],
            span: Span::default(),
            open_blocks: vec![],
            suspensions: 0,
        };
        let types = |regs: &[Reg]| -> Vec<ValType> {
            regs.iter().map(|&reg| value_type(function.code.ty(reg))).collect()
        };
        code.add(&types(&function.parameters), &types(&function.results), &emitter.function());
    }
    (code, sites)
}

struct Emitter<'a> {
    program: &'a HostProgram,
    function: &'a Function,
    image: &'a Image,
    suspending: &'a Suspending,
    sites: &'a mut Sites,
    frame: Frame,
    locals: Locals,
    own: OwnLocals,
    bytes: Vec<u8>,
    /// That of the statement being emitted.
    span: Span,
    /// The wasm blocks round it, outermost first.
    open_blocks: Vec<Target>,
    /// How many calls that may suspend have been emitted.
    suspensions: u32,
}

/// What a branch to a wasm block does.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    Exit(Label),
    Suspend,
    /// Nothing branches to it by name.
    Other,
}

/// The locals that stand for no register.
#[derive(Clone, Copy)]
struct OwnLocals {
    /// The address of the function's frame.
    frame: u32,
    resume: u32,
    /// An entry's place in the table, and then the address that an access goes to.
    address: u32,
}

impl OwnLocals {
    const COUNT: usize = 3;

    fn after(locals: &Locals) -> OwnLocals {
        let first = locals.all.len() as u32;
        OwnLocals { frame: first, resume: first + 1, address: first + 2 }
    }
}

impl Emitter<'_> {
    fn function(mut self) -> wasm_encoder::Function {
        let function = self.function;
        let may_suspend = self.suspending.count_in(&function.code.body) > 0;
        self.span = function.span;
        self.enter(may_suspend);
        self.open(Target::Suspend).block(BlockType::Empty);
        self.open(Target::Exit(Label::KERNEL)).block(BlockType::Empty);
        self.block(&function.code.body);
        self.close();
        self.leave();
        self.push_operands(&function.results);
        self.code().return_();
        self.close();
        if may_suspend {
            self.save_locals();
        }
        // After a suspension the caller ignores them.
        self.push_operands(&function.results);
        self.code().end();

        let declared = self.locals.all[function.parameters.len()..].iter().map(|local| local.ty);
        let declared = declared.chain([ValType::I32; OwnLocals::COUNT]);
        let mut emitted = wasm_encoder::Function::new_with_locals_types(declared);
        emitted.raw(self.bytes);
        emitted
    }

    fn code(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.bytes)
    }

    fn site(&mut self, kind: SiteKind) -> i32 {
        self.sites.add(self.span, kind)
    }

    /// Moves the value on the stack into `reg`.
    fn set(&mut self, reg: Reg) {
        let local = self.locals.of_register[&reg];
        self.code().local_set(local);
    }

    fn set_control_word(&mut self, word: u32, value: i32) {
        let place = at(self.image.control + word);
        self.code().i32_const(0).i32_const(value).i32_store(place);
    }

    fn inst(&mut self, inst: &Inst) {
        match *inst {
            Inst::Compute { to, op, args } => {
                self.push_computed(op, self.type_of(to), args);
                self.set(to);
            }
            Inst::Builtin { to, builtin: Builtin::NumberOf(memory) } => {
                self.push_number(memory);
                self.set(to);
            }
            Inst::Forget { to, .. } => {
                let ty = self.type_of(to);
                scalar::constant(&mut self.code(), ty, 0);
                self.set(to);
            }
            Inst::Reset(memory) => self.reset(memory),
            Inst::Load { ref to, scalar, ref address } => self.load(to, scalar, address),
            Inst::Store { ref values, scalar, ref address } => self.store(values, scalar, address),
            Inst::Call { ref to, callee, ref arguments } => self.call(to, callee, arguments),
            Inst::Require { holds, ref otherwise } => {
                let site = self.site(SiteKind::Requirement { otherwise: otherwise.clone() });
                self.require(holds, site);
            }
            Inst::Step(_) | Inst::Note { .. } => {}
            Inst::Builtin { .. }
            | Inst::Atomic { .. }
            | Inst::Collective { .. }
            | Inst::Barrier(_)
            | Inst::SubgroupBarrier { .. }
            | Inst::Fence { .. }
            | Inst::Print { .. }
            | Inst::Launch { .. } => unreachable!("the front end keeps these to kernels"),
        }
    }

    /// A real processor mostly carries on, so the first failure is noted and no more.
    fn require(&mut self, holds: Reg, site: i32) {
        let unmet = at(self.image.control + word::UNMET_SITE);
        self.push_operand(holds);
        self.code().i32_eqz().if_(BlockType::Empty);
        self.code().i32_const(0).i32_load(unmet).i32_eqz().if_(BlockType::Empty);
        self.set_control_word(word::UNMET_SITE, site);
        self.code().end().end();
    }
}

impl Scalars for Emitter<'_> {
    type Operand = Reg;

    fn sink(&mut self) -> InstructionSink<'_> {
        self.code()
    }

    fn push_operand(&mut self, reg: Reg) {
        let ty = self.type_of(reg);
        if let Some(bits) = self.constant_of(reg) {
            return scalar::constant(&mut self.code(), ty, bits);
        }
        let local = self.locals.of_register[&reg];
        self.code().local_get(local);
    }

    fn type_of(&self, reg: Reg) -> Scalar {
        self.function.code.ty(reg)
    }

    fn constant_of(&self, reg: Reg) -> Option<u64> {
        self.function.code.constant(reg)
    }
}
