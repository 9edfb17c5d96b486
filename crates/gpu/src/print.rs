//! Prints a kernel as WGSL, with the learner's names.

use super::expression::{bitcast, definition, helpers_for, literal, operand, operation, type_name};
use super::lower::lower;
use base::source::Span;
use ir::simplify::Names;
use ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub const ENTRY: &str = "main";
const BUILTINS: [(&str, &str); 4] = [
    ("lane_index", "@builtin(local_invocation_index) lane_index: u32"),
    ("lane_id", "@builtin(local_invocation_id) lane_id: vec3<u32>"),
    ("group_id", "@builtin(workgroup_id) group_id: vec3<u32>"),
    ("group_count", "@builtin(num_workgroups) group_count: vec3<u32>"),
];

pub struct Printed {
    /// Each line, with the source that it came from.
    pub lines: Vec<(String, Option<Span>)>,
    pub bindings: Vec<Binding>,
}

impl Printed {
    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|(line, _)| [line, "\n"]).collect()
    }
}

/// The error completes "The kernel cannot run on WebGPU: ".
pub fn print(program: &Program, kernel: &Kernel) -> Result<Printed, String> {
    let (lowered, names) = lower(program, kernel)?;
    let kernel = &lowered.kernel;
    let mut printer = Printer { kernel, wanted: names, indent: 1, ..Printer::new(kernel) };
    printer.taken.extend(
        BUILTINS.iter().map(|(name, _)| *name).chain([ENTRY, "attempt"]).map(str::to_owned),
    );
    let (mut head, mut bindings) = (vec![], vec![]);
    for id in kernel.memories() {
        head.push((
            printer.declare(id, &lowered.memories[id.index()], &mut bindings),
            Some(lowered.memories[id.index()].span),
        ));
    }
    for_each_stmt(&kernel.body, &mut |stmt| printer.count_uses(stmt));
    printer.block(&kernel.body)?;
    let body: String = printer.lines.iter().map(|(line, _)| line.as_str()).collect();
    let parameters: Vec<&str> = BUILTINS
        .iter()
        .filter(|(name, _)| body.contains(name))
        .map(|(_, parameter)| *parameter)
        .collect();
    let [x, y, z] = kernel.workgroup_size;
    let opening = format!(
        "\n@compute @workgroup_size({x}, {y}, {z})\nfn {ENTRY}({}) {{",
        parameters.join(",\n        ")
    );
    let plain =
        |text: &str| text.split('\n').map(|line| (line.to_owned(), None)).collect::<Vec<_>>();
    head.extend(plain(&opening));
    head.extend(printer.variables.iter().map(|declaration| (format!("    {declaration}"), None)));
    head.append(&mut printer.lines);
    head.extend(plain("}"));
    head.extend(
        helpers_for(&body)
            .into_iter()
            .flat_map(|helper| plain(&format!("\n{}", helper.trim_end()))),
    );
    Ok(Printed { lines: head, bindings })
}

struct Array {
    name: String,
    element: Scalar,
    is_atomic: bool,
    /// WGSL refuses a constant index from here on: past the end, or in a table whose values it would fold.
    refused_from: u32,
}

struct Printer<'a> {
    kernel: &'a Kernel,
    lines: Vec<(String, Option<Span>)>,
    variables: Vec<String>,
    arrays: FxHashMap<MemoryId, Array>,
    wanted: Names,
    names: FxHashMap<Reg, String>,
    taken: FxHashSet<String>,
    uses: FxHashMap<Reg, u32>,
    /// Temporaries that are used once and not yet printed, oldest first.
    pending: Vec<(Reg, String)>,
    /// The enclosing blocks and loops.
    breakable: Vec<Label>,
    indent: usize,
    span: Span,
}

impl<'a> Printer<'a> {
    fn new(kernel: &'a Kernel) -> Printer<'a> {
        let (lines, variables, arrays, wanted, names, taken, uses, pending, breakable, span) =
            Default::default();
        Printer {
            kernel,
            lines,
            variables,
            arrays,
            wanted,
            names,
            taken,
            uses,
            pending,
            breakable,
            indent: 0,
            span,
        }
    }

    fn count_uses(&mut self, stmt: &Stmt) {
        let used = match stmt {
            Stmt::Inst(Inst::Compute { to, op, args }, _) => {
                // The assignment shows the name, so the value needs no `let` of its own.
                if self.kernel.registers[to.index()].is_variable
                    && !self.kernel.registers[args[0].index()].is_variable
                {
                    self.wanted.remove(&args[0]);
                }
                args[..op.arity()].to_vec()
            }
            // A retried exchange prints its operands more than once.
            Stmt::Inst(Inst::Atomic { op: AtomicOp::CompareExchange, .. }, _) => {
                stmt.operands().repeat(2)
            }
            Stmt::Inst(Inst::Atomic { value, address, .. }, _) => vec![*value, address.offset],
            _ => stmt.operands(),
        };
        used.into_iter().for_each(|reg| *self.uses.entry(reg).or_default() += 1);
    }

    fn unique(&mut self, wanted: &str) -> String {
        let cleaned: String =
            wanted.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        let stem = Some(cleaned.trim_matches('_'))
            .filter(|stem| stem.starts_with(char::is_alphabetic))
            .unwrap_or("t");
        let keywords = [naga::keywords::wgsl::RESERVED, naga::keywords::wgsl::BUILTIN_IDENTIFIERS];
        let is_free = |name: &String| {
            !self.taken.contains(name)
                && !keywords.iter().any(|list| list.contains(&name.as_str()))
                && definition(name).is_none()
        };
        let first_number = if stem == "t" { self.taken.len() } else { 2 };
        let name = [stem.to_owned()]
            .into_iter()
            .chain((first_number..).map(|n| format!("{stem}_{n}")))
            .find(is_free)
            .unwrap_or_default();
        self.taken.insert(name.clone());
        name
    }

    fn declare(&mut self, id: MemoryId, memory: &Memory, bindings: &mut Vec<Binding>) -> String {
        let (mut types, mut is_atomic) = (FxHashSet::default(), false);
        for_each_inst(&self.kernel.body, &mut |inst| match inst {
            Inst::Load { scalar, address, .. } | Inst::Store { scalar, address, .. }
                if address.memory == id =>
            {
                _ = types.insert(*scalar)
            }
            _ => is_atomic |= inst.memory() == Some(id),
        });
        let table = if let Contents::Bytes(bytes) = &memory.contents {
            (!memory.writable).then_some(bytes)
        } else {
            None
        };
        let element = types
            .iter()
            .copied()
            .next()
            .filter(|_| types.len() == 1 && !is_atomic && table.is_none())
            .unwrap_or(Scalar::U32);
        let (name, len) = (self.unique(&memory.name), memory.size.div_ceil(4).max(1));
        let cell = if is_atomic { "atomic<u32>" } else { element.name() };
        self.arrays.insert(
            id,
            Array {
                name: name.clone(),
                element,
                is_atomic,
                refused_from: if table.is_some() { 0 } else { len },
            },
        );
        match (memory.space, table) {
            (Space::Private, _) => format!("var<private> {name}: array<{cell}, {len}>;"),
            (Space::Workgroup, _) => format!("var<workgroup> {name}: array<{cell}, {len}>;"),
            (Space::Buffer, Some(bytes)) => {
                let words = bytes.chunks(4).map(|word| {
                    word.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte))
                });
                format!(
                    "const {name} = array<u32, {len}>({});",
                    words.map(|word| format!("{word:#x}")).collect::<Vec<_>>().join(", ")
                )
            }
            (Space::Buffer, None) => {
                let (access, mode) = if self.kernel.writes(id) {
                    (Access::ReadWrite, "read_write")
                } else {
                    (Access::Read, "read")
                };
                bindings.push(Binding {
                    group: 0,
                    binding: bindings.len() as u32,
                    memory: id,
                    access,
                });
                format!(
                    "@group(0) @binding({}) var<storage, {mode}> {name}: array<{cell}>;",
                    bindings.len() - 1
                )
            }
        }
    }

    fn name(&mut self, reg: Reg) -> String {
        if let Some(name) = self.names.get(&reg) {
            return name.clone();
        }
        let name = self.unique(&self.wanted.get(&reg).cloned().unwrap_or_default());
        if self.kernel.registers[reg.index()].is_variable {
            self.variables.push(format!("var {name}: {};", type_name(self.kernel.ty(reg))));
        }
        self.names.insert(reg, name.clone());
        name
    }

    fn value(&mut self, reg: Reg) -> String {
        match (self.kernel.constant(reg), self.pending.iter().position(|(own, _)| *own == reg)) {
            (Some(bits), _) => literal(self.kernel.ty(reg), bits),
            (_, Some(position)) => self.pending.remove(position).1,
            _ => self.name(reg),
        }
    }

    /// Prints a statement, after the values that it might change.
    fn line(&mut self, text: &str) {
        let mut lines: Vec<String> = std::mem::take(&mut self.pending)
            .into_iter()
            .map(|(reg, value)| format!("let {} = {value};", self.name(reg)))
            .collect();
        lines.push(text.to_owned());
        let (margin, span) =
            ("    ".repeat(self.indent), Some(self.span).filter(|span| !span.is_empty()));
        self.lines.extend(lines.into_iter().map(|line| (format!("{margin}{line}"), span)));
    }

    fn define(&mut self, to: Reg, value: String, can_wait: bool) {
        const LONGEST_INLINED: usize = 90;
        let is_variable = self.kernel.registers[to.index()].is_variable;
        match self.uses.get(&to) {
            Some(1)
                if can_wait
                    && !is_variable
                    && !self.wanted.contains_key(&to)
                    && value.len() < LONGEST_INLINED =>
            {
                self.pending.push((to, value))
            }
            None if !is_variable => self.line(&format!(
                "{}{value};",
                if value.starts_with("atomic") { "" } else { "_ = " }
            )),
            _ => {
                let name = self.name(to);
                self.line(&format!("{}{name} = {value};", if is_variable { "" } else { "let " }));
            }
        }
    }

    fn nested(&mut self, opening: &str, block: &[Stmt]) -> Result<(), String> {
        // WGSL allows 127 braces, and a block takes two.
        if self.indent > 60 {
            return Err(
                "its blocks, or the cases of a `switch`, nest deeper than WGSL allows".into()
            );
        }
        self.line(opening);
        self.indent += 1;
        self.block(block)?;
        self.pending.clear();
        self.indent -= 1;
        Ok(())
    }

    fn block(&mut self, block: &[Stmt]) -> Result<(), String> {
        for stmt in block {
            if let Stmt::Inst(_, span) | Stmt::If { span, .. } | Stmt::Loop { span, .. } = stmt {
                self.span = *span;
            }
            match stmt {
                Stmt::Inst(inst, _) => self.inst(inst)?,
                Stmt::If { condition, then, otherwise, .. } => {
                    let condition = self.value(*condition);
                    if then.is_empty() {
                        self.nested(&format!("if !{} {{", operand(&condition)), otherwise)?;
                    } else {
                        self.nested(&format!("if {condition} {{"), then)?;
                        if !otherwise.is_empty() {
                            self.nested("} else {", otherwise)?;
                        }
                    }
                    self.line("}");
                }
                Stmt::Block { label, body } | Stmt::Loop { label, body, .. } => {
                    self.breakable(stmt, *label, body)?
                }
                Stmt::Exit(Label::KERNEL) => self.line("return;"),
                Stmt::Exit(label) if self.breakable.last() == Some(label) => self.line("break;"),
                Stmt::Exit(label) => self.line(&format!("leaving_{} = true; break;", label.0)),
            }
        }
        Ok(())
    }

    /// `break` leaves only the innermost of these, so an exit from further in sets a flag that each on the way tests.
    fn breakable(&mut self, stmt: &Stmt, label: Label, body: &[Stmt]) -> Result<(), String> {
        let mut is_left_from_inside = false;
        for_each_stmt(body, &mut |inner| {
            is_left_from_inside |= matches!(inner, Stmt::Block { .. } | Stmt::Loop { .. })
                && inner.escapes().contains(&label)
        });
        if is_left_from_inside {
            self.line(&format!("var leaving_{} = false;", label.0));
        }
        let (opening, closing) = if matches!(stmt, Stmt::Loop { .. }) {
            ("loop {", "}")
        } else {
            ("switch 0 { default {", "} }")
        };
        self.breakable.push(label);
        self.nested(opening, body)?;
        self.breakable.pop();
        self.line(closing);
        for outer in stmt.escapes().into_iter().filter(|&outer| outer != Label::KERNEL) {
            self.line(&format!("if leaving_{} {{ break; }}", outer.0));
        }
        Ok(())
    }

    fn cell(&mut self, address: &Address) -> (String, Scalar, bool) {
        let index = self.value(address.offset);
        let Array { name, element, is_atomic, refused_from } = &self.arrays[&address.memory];
        let is_refused = self
            .kernel
            .constant(address.offset)
            .is_some_and(|index| index >= u64::from(*refused_from));
        (
            if is_refused {
                format!("{name}[at_run_time({index})]")
            } else {
                format!("{name}[{index}]")
            },
            *element,
            *is_atomic,
        )
    }

    fn inst(&mut self, inst: &Inst) -> Result<(), String> {
        match inst {
            Inst::Compute { to, op, args } => {
                let texts: Vec<String> =
                    args[..op.arity()].iter().map(|&arg| self.value(arg)).collect();
                let value = operation(
                    *op,
                    self.kernel.ty(args[0]),
                    self.kernel.ty(*to),
                    &texts,
                    self.kernel.constant(args[1]),
                )?;
                self.define(*to, value, true);
            }
            Inst::Builtin { to, builtin } => {
                let value = match *builtin {
                    Builtin::LaneIndex => "lane_index".to_owned(),
                    Builtin::LaneId(axis) => format!("lane_id.{}", &"xyz"[axis..=axis]),
                    Builtin::WorkgroupId(axis) => format!("group_id.{}", &"xyz"[axis..=axis]),
                    Builtin::WorkgroupCount(axis) => format!("group_count.{}", &"xyz"[axis..=axis]),
                };
                if self.kernel.registers[to.index()].is_variable || self.wanted.contains_key(to) {
                    self.define(*to, value, false)
                } else {
                    _ = self.names.insert(*to, value)
                }
            }
            Inst::Load { to, scalar, address } => {
                let (cell, element, is_atomic) = self.cell(address);

                let word = match (address.uniform, is_atomic) {
                    (true, _) => format!("workgroupUniformLoad(&{cell})"),
                    (false, true) => format!("atomicLoad(&{cell})"),
                    (false, false) => cell,
                };
                self.define(to[0], bitcast(word, element, *scalar), !address.uniform);
            }
            Inst::Store { values, scalar, address } => {
                let ((cell, element, is_atomic), value) =
                    (self.cell(address), self.value(values[0]));
                let word = bitcast(value, *scalar, element);
                self.line(&if is_atomic {
                    format!("atomicStore(&{cell}, {word});")
                } else {
                    format!("{cell} = {word};")
                });
            }
            Inst::Atomic { to, op, value, expected, address } => {
                self.atomic(*to, *op, [*value, *expected], address)
            }
            Inst::Barrier(fences) => {
                if fences.buffers {
                    self.line("storageBarrier();");
                }
                if fences.workgroup || !fences.buffers {
                    self.line("workgroupBarrier();");
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn atomic(&mut self, to: Reg, op: AtomicOp, [value, expected]: [Reg; 2], address: &Address) {
        let (ty, (cell, ..)) = (self.kernel.ty(to), self.cell(address));
        let value = bitcast(self.value(value), ty, Scalar::U32);
        let old = match op {
            AtomicOp::Load => format!("atomicLoad(&{cell})"),
            AtomicOp::Store => return self.line(&format!("atomicStore(&{cell}, {value});")),
            AtomicOp::Exchange => format!("atomicExchange(&{cell}, {value})"),
            AtomicOp::Update(combine) => format!("atomic{combine:?}(&{cell}, {value})"),
            AtomicOp::CompareExchange => {
                // WGSL's may fail for no reason.
                let (expected, found) =
                    (bitcast(self.value(expected), ty, Scalar::U32), self.unique("found"));
                self.line(&format!("var {found}: u32;"));
                self.line("loop {");
                self.line(&format!(
                    "    let attempt = atomicCompareExchangeWeak(&{cell}, {expected}, {value});"
                ));
                self.line(&format!("    {found} = attempt.old_value;"));
                self.line(&format!(
                    "    if attempt.exchanged || {found} != {expected} {{ break; }}"
                ));
                self.line("}");
                found
            }
        };
        self.define(to, bitcast(old, Scalar::U32, ty), false);
    }
}
