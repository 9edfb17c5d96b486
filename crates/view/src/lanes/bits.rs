//! One value as bits, with the operand that each bit came from.

use super::layout::Row;
use crate::scene::Scene;
use ir::{Op, Reg, Scalar};
use protocol::Action;
use protocol::markup::{class_if, clipped, does, put, text};
use trace::{Detail, Operation};

const LONGEST_LABEL: usize = 22;

pub(super) struct Bits {
    lane: u32,
    /// Empty unless the step made the value by a bitwise operation.
    operands: Vec<BitRow>,
    result: BitRow,
    /// The heading of a last row, which spells out the parts of the result.
    legend: Option<&'static str>,
}

struct BitRow {
    label: String,
    width: u32,
    /// From the top bit down. Empty for a shift's count or a condition, whose bits go nowhere.
    bits: Vec<Bit>,
    value: String,
}

struct Bit {
    position: u32,
    is_set: bool,
    part: Part,
}

/// What a bit is coloured as.
#[derive(Clone, Copy)]
enum Part {
    /// Also a bit that an operation filled in or cleared.
    Plain,
    FirstOperand,
    SecondOperand,
    BothOperands,
    Sign,
    Exponent,
    Fraction,
}

impl Bits {
    pub fn new(scene: &Scene, detail: &Detail, row: &Row) -> Bits {
        let scalar = row.scalar;
        let width = match scalar {
            Scalar::Bool => 1,
            _ if scalar.is_float() => scalar.widened().bits(),
            _ => scalar.bits(),
        };
        let result = |part: &dyn Fn(u32) -> Part| BitRow {
            label: row.name.clone(),
            width,
            bits: bits_of(row.bits, width, part),
            value: scene.show(scalar, row.bits),
        };

        let lane = scene.lane;
        if let Some(operation) = bitwise_operation(detail, row) {
            let value_of = |arg| detail.values.get(&arg).map_or(0, |lanes| lanes[lane as usize]);
            let values = operation.args.map(value_of);
            Bits {
                lane,
                operands: operand_rows(scene, detail, operation, values, width),
                result: result(&|position| origin(operation.op, scalar, values, position)),
                legend: Some("from"),
            }
        } else if scalar.is_float() {
            let result = result(&|position| part_of_float(scalar, position));
            Bits { lane, operands: vec![], result, legend: Some("sign, exponent, fraction") }
        } else {
            Bits { lane, operands: vec![], result: result(&|_| Part::Plain), legend: None }
        }
    }

    pub fn render(&self) -> String {
        let mut out = String::from(r#"<div class="bits">"#);
        let clear = does(&Action::Clear);
        put!(out, r#"<button class="close" aria-label="Close the bits" {clear}>×</button>"#);
        put!(out, r#"<table aria-label="Bits in lane {}">"#, self.lane);
        for operand in &self.operands {
            operand.render(&mut out);
        }
        self.result.render(&mut out);
        if let Some(legend) = self.legend {
            put!(out, r#"<tr class="origins"><th scope="row">{legend}</th>"#);
            for bit in &self.result.bits {
                put!(out, "<td>{}</td>", bit.part.sign());
            }
            put!(out, "<td></td></tr>");
        }
        out + "</table></div>"
    }
}

/// The operation that made the row's value, looking through copies, if it works bit by bit.
fn bitwise_operation(detail: &Detail, row: &Row) -> Option<Operation> {
    if row.scalar == Scalar::Bool {
        return None;
    }
    let mut register = row.source?;
    // The copies of `x = x` go round in a circle. Any other chain meets each operation once.
    for _ in 0..detail.operations.len() {
        let operation = *detail.operations.get(&register)?;
        match operation.op {
            Op::Copy | Op::Bitcast => register = operation.args[0],
            Op::Shl | Op::Shr | Op::And | Op::Or | Op::Xor | Op::Not | Op::Select => {
                return Some(operation);
            }
            _ => return None,
        }
    }
    None
}

fn operand_rows(
    scene: &Scene,
    detail: &Detail,
    operation: Operation,
    values: [u64; 3],
    width: u32,
) -> Vec<BitRow> {
    let Operation { op, args } = operation;
    let mut rows = vec![];
    for (index, &register) in args[..op.arity()].iter().enumerate() {
        let (name, part) = match (index, op) {
            (0, _) => ("A", Some(Part::FirstOperand)),
            (1, Op::Shl | Op::Shr) => (op.symbol().unwrap_or_default(), None),
            (1, _) => ("B", Some(Part::SecondOperand)),
            _ => ("if", None),
        };
        rows.push(BitRow {
            label: format!("{name} {}", as_written(scene, detail, register)),
            width,
            bits: match part {
                Some(part) => bits_of(values[index], width, &|_| part),
                None => vec![],
            },
            value: scene.show(scene.now.kernel.ty(register), values[index]),
        });
    }
    rows
}

/// The source expression whose value is in `register`, or nothing.
fn as_written(scene: &Scene, detail: &Detail, register: Reg) -> String {
    match detail.notes.iter().rfind(|note| note.registers.contains(&register)) {
        Some(note) => scene.source().quote(note.span),
        None => String::new(),
    }
}

fn bits_of(value: u64, width: u32, part: &dyn Fn(u32) -> Part) -> Vec<Bit> {
    let bit = |position| Bit { position, is_set: is_set(value, position), part: part(position) };
    (0..width).rev().map(bit).collect()
}

fn is_set(value: u64, position: u32) -> bool {
    value >> position & 1 == 1
}

/// Which operand decided a bit of the result.
fn origin(op: Op, scalar: Scalar, operands: [u64; 3], position: u32) -> Part {
    let [first, second, condition] = operands;
    let shift = second as u32 % scalar.bits();
    let first_if = |is_kept: bool| if is_kept { Part::FirstOperand } else { Part::Plain };
    match op {
        Op::Shl => first_if(position >= shift),
        Op::Shr => first_if(position + shift < scalar.bits() || scalar.is_signed()),
        Op::And => first_if(is_set(second, position)),
        Op::Or | Op::Xor => match (is_set(first, position), is_set(second, position)) {
            (false, false) => Part::Plain,
            (true, false) => Part::FirstOperand,
            (false, true) => Part::SecondOperand,
            (true, true) => Part::BothOperands,
        },
        Op::Select if condition == 0 => Part::SecondOperand,
        _ => Part::FirstOperand,
    }
}

/// An `f16` is shown as the `f32` that holds it.
fn part_of_float(scalar: Scalar, position: u32) -> Part {
    let fraction_bits = if scalar == Scalar::F64 { 52 } else { 23 };
    if position < fraction_bits {
        Part::Fraction
    } else if position + 1 < scalar.widened().bits() {
        Part::Exponent
    } else {
        Part::Sign
    }
}

impl BitRow {
    fn render(&self, out: &mut String) {
        put!(out, r#"<tr><th scope="row">{}</th>"#, text(&clipped(&self.label, LONGEST_LABEL)));
        if self.bits.is_empty() {
            put!(out, r#"<td colspan="{}"></td>"#, self.width);
        }
        for Bit { position, is_set, part } in &self.bits {
            let digit = u8::from(*is_set);
            let nibble = class_if(position % 4 == 0, "nibble");
            put!(out, r#"<td class="bit{digit} from-{} {nibble}" "#, part.class());
            put!(out, r#"title="bit {position}">{digit}</td>"#);
        }
        put!(out, r#"<td class="value">{}</td></tr>"#, self.value);
    }
}

impl Part {
    fn class(self) -> &'static str {
        match self {
            Part::Plain => "",
            Part::FirstOperand => "A",
            Part::SecondOperand => "B",
            Part::BothOperands => "AB",
            Part::Sign => "s",
            Part::Exponent => "e",
            Part::Fraction => "f",
        }
    }

    /// At most one character.
    fn sign(self) -> &'static str {
        match self {
            Part::BothOperands => "+",
            _ => self.class(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Bits;
    use crate::lanes::layout::Layout;
    use crate::testing::{at_step, look, run};
    use expect_test::{Expect, expect};
    use protocol::Viewing;
    use protocol::markup::put;

    /// The bits of `x` in lane 5 after the last statement of `body`.
    fn check(body: &str, expect: Expect) {
        let session = run(body);
        let at_end = at_step(session.trace.last_step());
        let viewing = Viewing { lane: Some(5), value: Some("x".to_owned()), ..at_end };
        let bits = look(&session, &viewing, |scene| {
            let detail = scene.detail.unwrap();
            Bits::new(scene, detail, Layout::new(scene, detail).opened().unwrap())
        });

        let mut out = String::new();
        for row in bits.operands.iter().chain([&bits.result]) {
            let digits: String =
                row.bits.iter().map(|bit| if bit.is_set { '1' } else { '0' }).collect();
            let width = row.width as usize;
            put!(out, "{digits:_<width$} {} = {}\n", row.label.trim(), row.value);
        }
        for bit in &bits.result.bits {
            put!(out, "{:.<1}", bit.part.sign());
        }
        expect.assert_eq(&out);
    }

    #[test]
    fn each_bit_names_its_operand() {
        check(
            "let x = i | 12;",
            expect![[r#"
            00000000000000000000000000000101 A = 5
            00000000000000000000000000001100 B = 12
            00000000000000000000000000001101 x = 13
            ............................B+.A"#]],
        );
        check(
            "let x = i << 4;",
            expect![[r#"
            00000000000000000000000000000101 A = 5
            ________________________________ << = 4
            00000000000000000000000001010000 x = 80
            AAAAAAAAAAAAAAAAAAAAAAAAAAAA...."#]],
        );
    }

    #[test]
    fn a_float_is_cut_into_its_fields() {
        check(
            "let x = -f32(i);",
            expect![[r#"
            11000000101000000000000000000000 x = -5.0
            seeeeeeeefffffffffffffffffffffff"#]],
        );
    }

    #[test]
    fn a_variable_that_is_assigned_to_itself_has_no_operands() {
        check(
            "var x = i; x = x;",
            expect![[r#"
            00000000000000000000000000000101 x = 5
            ................................"#]],
        );
    }

    #[test]
    fn a_choice_of_halves_is_as_wide_as_their_registers() {
        check(
            "let x = select(f16(i), 2h, i > 1);",
            expect![[r#"
            01000000000000000000000000000000 A = 2.0
            01000000101000000000000000000000 B f16(i) = 5.0
            ________________________________ if i > 1 = true
            01000000000000000000000000000000 x = 2.0
            AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"#]],
        );
    }
}
