//! The IR as text, for tests and for reading. Nothing parses it.
//!
//! `%3` is a temporary and `$3` a variable; a constant is written as its value, such as `4u32`.
//! `@tile[%3]` is the address at that *byte* offset in a memory, and `'1` is a label. A kernel that
//! is not valid prints too, with `?` before what it lacks.

use crate::host::{Callee, HostProgram};
use crate::{Address, AtomicOp, Builtin, Collective, Contents, Fences, Inst, Kernel, Label};
use crate::{Memory, MemoryId, Program, Reg, Scalar, SiteId, SiteKind, Space, Stmt, simplify};
use std::fmt;

/// A kernel, with the memories that it touches and the source's names for its variables.
pub fn kernel(kernel: &Kernel, memories: &[Memory]) -> String {
    let mut printer = Printer::new(kernel, memories);
    let [x, y, z] = kernel.workgroup_size;
    let manner = if kernel.lock_step { " in lock-step" } else { "" };
    printer.line(format!("kernel {}, {x}x{y}x{z} lanes{manner} {{", kernel.name));
    printer.depth += 1;
    printer.declarations();
    printer.stmts(&kernel.body);
    printer.depth -= 1;
    printer.line("}");
    printer.text
}

/// Only a kernel's statements.
pub fn body(kernel: &Kernel, memories: &[Memory]) -> String {
    let mut printer = Printer::new(kernel, memories);
    printer.stmts(&kernel.body);
    printer.text
}

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "subgroups of {}", self.subgroup_size)?;
        for (index, each) in self.kernels.iter().enumerate() {
            let role = if index == self.host.index() { " host" } else { "" };
            write!(formatter, "\n#{index}{role} {}", kernel(each, &self.memories))?;
        }
        Ok(())
    }
}

impl fmt::Display for HostProgram {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (index, function) in self.functions.iter().enumerate() {
            let mut printer = Printer::new(&function.code, &self.memories);
            let parameters = printer.regs(&function.parameters);
            let results = printer.regs(&function.results);
            let heading = format!("#{index} {}({parameters}) -> ({results})", function.code.name);
            printer.nested(heading, &function.code.body);
            writeln!(formatter, "{}}}", printer.text)?;
        }
        Ok(())
    }
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Label::KERNEL => write!(formatter, "'kernel"),
            Label(number) => write!(formatter, "'{number}"),
        }
    }
}

struct Printer<'a> {
    kernel: &'a Kernel,
    memories: &'a [Memory],
    /// The memories that the kernel touches.
    used: Vec<MemoryId>,
    text: String,
    depth: usize,
}

impl<'a> Printer<'a> {
    fn new(kernel: &'a Kernel, memories: &'a [Memory]) -> Printer<'a> {
        Printer { kernel, memories, used: kernel.memories(), text: String::new(), depth: 0 }
    }

    fn line(&mut self, line: impl fmt::Display) {
        self.text += &format!("{}{line}\n", "    ".repeat(self.depth));
    }

    fn declarations(&mut self) {
        for id in self.used.clone() {
            if let Some(memory) = self.memories.get(id.index()) {
                self.line(memory_declaration(&self.memory(id), memory));
            }
        }
        for variable in &self.kernel.variables {
            let Some(memory) = self.memories.get(variable.memory.index()) else { continue };
            for (reg, name) in simplify::scalar_names(variable, memory) {
                self.line(format!("name {} = {name}", self.reg(reg)));
            }
        }
    }

    fn stmts(&mut self, block: &[Stmt]) {
        for stmt in block {
            match stmt {
                Stmt::Inst(inst, _) => self.line(self.inst(inst)),
                Stmt::If { condition, then, otherwise, .. } => {
                    self.nested(format!("if {}", self.reg(*condition)), then);
                    if !otherwise.is_empty() {
                        self.nested("} else", otherwise);
                    }
                    self.line("}");
                }
                Stmt::Block { label, body } => {
                    self.nested(format!("block {label}"), body);
                    self.line("}");
                }
                Stmt::Loop { label, body, .. } => {
                    self.nested(format!("loop {label}"), body);
                    self.line("}");
                }
                Stmt::Exit(label) => self.line(format!("exit {label}")),
            }
        }
    }

    /// Leaves the closing brace to the caller.
    fn nested(&mut self, heading: impl fmt::Display, block: &[Stmt]) {
        self.line(format!("{heading} {{"));
        self.depth += 1;
        self.stmts(block);
        self.depth -= 1;
    }

    fn inst(&self, inst: &Inst) -> String {
        let action = self.action(inst);
        let results: Vec<String> = inst.results().iter().map(|&reg| self.result(reg)).collect();
        if results.is_empty() { action } else { format!("{} = {action}", results.join(", ")) }
    }

    fn action(&self, inst: &Inst) -> String {
        match inst {
            Inst::Compute { op, args, .. } => {
                format!("{} {}", op.name(), self.regs(&args[..op.arity()]))
            }
            Inst::Builtin { builtin, .. } => self.builtin(*builtin),
            Inst::Forget { variable, .. } => format!("forget {}", self.memory(*variable)),
            Inst::Reset(memory) => format!("reset {}", self.memory(*memory)),
            Inst::Load { scalar, address, .. } => {
                format!("load.{scalar} {}", self.address(address))
            }
            Inst::Store { values, scalar, address } => {
                format!("store.{scalar} {}, {}", self.address(address), self.regs(values))
            }
            Inst::Atomic { op, value, expected, address, .. } => {
                self.atomic(*op, address, *value, *expected)
            }
            Inst::Collective { op, value, lane, .. } => self.collective(*op, *value, *lane),
            Inst::Barrier(fences) => format!("barrier{}", fenced_spaces(*fences)),
            Inst::SubgroupBarrier { party } => format!("subgroup_barrier {}", self.reg(*party)),
            Inst::Fence { is_local: true } => "fence local".to_owned(),
            Inst::Fence { is_local: false } => "fence".to_owned(),
            Inst::Require { holds, otherwise } => {
                format!("require {} else {otherwise:?}", self.reg(*holds))
            }
            Inst::Print { format, values } => format!("print {format:?} ({})", self.regs(values)),
            Inst::Launch { kernel, workgroups } => {
                format!("launch #{} ({})", kernel.0, self.regs(workgroups))
            }
            Inst::Call { callee, arguments, .. } => {
                format!("call {} ({})", callee_name(*callee), self.regs(arguments))
            }
            Inst::Step(site) => self.step(*site),
            Inst::Note { values, is_call: true } => format!("note.call {}", self.regs(values)),
            Inst::Note { values, is_call: false } => format!("note {}", self.regs(values)),
        }
    }

    fn builtin(&self, builtin: Builtin) -> String {
        match builtin {
            Builtin::LaneIndex => "lane_index".to_owned(),
            Builtin::LaneId(axis) => format!("lane_id.{axis}"),
            Builtin::WorkgroupId(axis) => format!("workgroup_id.{axis}"),
            Builtin::WorkgroupCount(axis) => format!("workgroup_count.{axis}"),
            Builtin::NumberOf(memory) => format!("number_of {}", self.memory(memory)),
        }
    }

    fn atomic(&self, op: AtomicOp, address: &Address, value: Reg, expected: Reg) -> String {
        let address = self.address(address);
        let value = self.reg(value);
        match op {
            AtomicOp::Load => format!("atomic.load {address}"),
            AtomicOp::Store => format!("atomic.store {address}, {value}"),
            AtomicOp::Exchange => format!("atomic.exchange {address}, {value}"),
            AtomicOp::CompareExchange => {
                format!("atomic.exchange {address}, {value} if {}", self.reg(expected))
            }
            AtomicOp::Update(op) => format!("atomic.{} {address}, {value}", op.name()),
        }
    }

    fn collective(&self, op: Collective, value: Reg, lane: Reg) -> String {
        let value = self.reg(value);
        match op {
            Collective::Reduce(op) => format!("reduce.{} {value}", op.name()),
            Collective::InclusiveScan(op) => format!("inclusive_scan.{} {value}", op.name()),
            Collective::ExclusiveScan(op) => format!("exclusive_scan.{} {value}", op.name()),
            Collective::Shuffle => format!("shuffle {value}, {}", self.reg(lane)),
            Collective::First => format!("first {value}"),
        }
    }

    fn step(&self, id: SiteId) -> String {
        let Some(site) = self.kernel.sites.get(id.index()) else {
            return format!("step ?{}", id.0);
        };
        let kind = match site.kind {
            SiteKind::Statement => "",
            SiteKind::Condition => ".condition",
            SiteKind::Resumed => ".resumed",
        };
        format!("step{kind} {:?}", site.span.range())
    }

    fn address(&self, address: &Address) -> String {
        let manner = if address.uniform { "uniform " } else { "" };
        let memory = self.memory(address.memory);
        let mut text = format!("{manner}{memory}[{}]", self.reg(address.offset));
        for subscript in &address.subscripts {
            let index = self.reg(subscript.index);
            text += &match subscript.len {
                0 => format!(" (index {index})"),
                len => format!(" (index {index} < {len})"),
            };
        }
        text
    }

    /// The memory's name, and its number too where the name alone would not tell.
    fn memory(&self, id: MemoryId) -> String {
        if let Some(number) = id.pointer() {
            return format!("*{}", self.reg(number));
        }
        let name_of = |id: MemoryId| self.memories.get(id.index()).map(|memory| &memory.name);
        let Some(name) = name_of(id) else { return format!("@?{}", id.0) };
        let is_shared = self.used.iter().any(|&other| other != id && name_of(other) == Some(name));
        if is_shared || name.is_empty() { format!("@{name}.{}", id.0) } else { format!("@{name}") }
    }

    fn reg(&self, reg: Reg) -> String {
        let Some(register) = self.kernel.registers.get(reg.index()) else {
            return format!("?{}", reg.0);
        };
        match register.constant {
            Some(bits) if register.ty == Scalar::Bool => register.ty.show(bits),
            Some(bits) => format!("{}{}", register.ty.show(bits), register.ty),
            None if register.is_variable => format!("${}", reg.0),
            None => format!("%{}", reg.0),
        }
    }

    fn regs(&self, regs: &[Reg]) -> String {
        let names: Vec<String> = regs.iter().map(|&reg| self.reg(reg)).collect();
        names.join(", ")
    }

    fn result(&self, reg: Reg) -> String {
        match self.kernel.registers.get(reg.index()) {
            Some(register) => format!("{}: {}", self.reg(reg), register.ty),
            None => self.reg(reg),
        }
    }
}

fn memory_declaration(name: &str, memory: &Memory) -> String {
    let space = match memory.space {
        Space::Buffer => "buffer",
        Space::Workgroup => "workgroup",
        Space::Private => "private",
    };
    let contents = match &memory.contents {
        Contents::Argument(position) => format!("argument {position}"),
        Contents::Launch => "from the launch".to_owned(),
        Contents::Bytes(_) => "given".to_owned(),
        Contents::Zeros => "zeros".to_owned(),
        Contents::Unwritten => "unwritten".to_owned(),
    };
    let access = if memory.writable { "" } else { ", read-only" };
    format!("{space} {name}: {}, {} bytes, {contents}{access}", memory.ty, memory.size)
}

fn callee_name(callee: Callee) -> String {
    match callee {
        Callee::Function(index) => format!("#{index}"),
        Callee::Service(service) => format!("{service:?}"),
        Callee::Launch(site) => format!("launch #{site}"),
        Callee::CopyBytes | Callee::FillBytes => format!("{callee:?}"),
    }
}

fn fenced_spaces(fences: Fences) -> &'static str {
    match fences {
        Fences { workgroup: true, buffers: true } => " workgroup, buffers",
        Fences { workgroup: true, buffers: false } => " workgroup",
        Fences { workgroup: false, buffers: true } => " buffers",
        Fences { workgroup: false, buffers: false } => "",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{WORD, start};
    use crate::{Builder, KernelId, Op, Type};
    use base::source::Span;
    use expect_test::expect;

    #[test]
    fn a_program_shows_its_kernels_with_their_memories() {
        let (mut builder, lane) = start();
        builder.step(Span::new(3, 9), SiteKind::Statement);
        builder.define("pair", &Type::Vector(Scalar::U32, 2), &[lane, lane]);
        let total = builder.collective(Collective::Reduce(Op::Add), lane, None);
        let is_small = builder.with(Op::Lt, total, 9);
        builder.require(is_small, "Too large.");
        let cell = builder.element(lane);
        builder.atomic(AtomicOp::CompareExchange, &cell.address, total, Some(lane));
        let namesake = builder.memory("data", &WORD, Space::Workgroup, Contents::Unwritten);
        let namesake = builder.whole(namesake, &WORD);
        builder.store(&namesake, &[total]);
        let (memories, kernel) = builder.finish();

        let mut host = Builder::new(vec![], "main", [1; 3]);
        let workgroups = [2, 1, 1].map(|count| host.u32(count));
        host.emit(Inst::Launch { kernel: KernelId(0), workgroups });
        let program = Program {
            memories,
            kernels: vec![kernel, host.kernel],
            host: KernelId(1),
            subgroup_size: 8,
            ..Program::default()
        };
        expect![[r#"
            subgroups of 8

            #0 kernel test, 16x1x1 lanes {
                buffer @data.0: array<u32, 64>, 256 bytes, argument 0
                workgroup @data.2: u32, 4 bytes, unwritten
                name $8 = pair.x
                name $9 = pair.y
                %0: u32 = lane_index
                step 3..9
                $8: u32 = copy %0
                $9: u32 = copy %0
                %2: u32 = reduce.add %0
                %4: bool = lt %2, 9u32
                require %4 else "Too large."
                %6: u32 = mul %0, 4u32
                %7: u32 = atomic.exchange @data.0[%6] (index %0), %2 if %0
                store.u32 @data.2[0u32], %2
            }

            #1 host kernel main, 1x1x1 lanes {
                launch #0 (2u32, 1u32, 1u32)
            }
        "#]]
        .assert_eq(&program.to_string());
    }

    #[test]
    fn what_is_missing_is_marked() {
        let (mut builder, _) = start();
        let address = Address::new(MemoryId(7), Reg(8));
        builder.emit(Inst::Load { to: vec![Reg(9)], scalar: Scalar::U32, address });
        builder.emit(Inst::Step(SiteId(6)));
        expect![[r#"
            kernel test, 16x1x1 lanes {
                %0: u32 = lane_index
                ?9 = load.u32 @?7[?8]
                step ?6
            }
        "#]]
        .assert_eq(&kernel(&builder.kernel, &builder.memories));
    }
}
