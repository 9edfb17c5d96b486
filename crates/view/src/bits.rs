//! One value as bits, with the operand that each bit came from.

use super::{Action, Scene};
use ir::{Op, Reg, Scalar};
use protocol::markup::{class_if, clipped, does, put, text};
use trace::Detail;

/// `source` is the register in which this step computed the value.
pub(super) fn draw(
    scene: &Scene,
    detail: &Detail,
    name: &str,
    scalar: Scalar,
    value: u64,
    source: Option<Reg>,
) -> String {
    let lane = scene.lane as usize;
    let mut operation = source.and_then(|reg| detail.operations.get(&reg));
    while let Some((Op::Copy | Op::Bitcast, [inner, ..])) = operation {
        operation = detail.operations.get(inner);
    }
    let operation = operation.filter(|(op, _)| {
        matches!(op, Op::Shl | Op::Shr | Op::And | Op::Or | Op::Xor | Op::Not | Op::Select)
            && scalar != Scalar::Bool
    });
    let mut out = format!(
        r#"<div class="bits"><button class="close" aria-label="Close the bits" {}>×</button><table aria-label="Bits in lane {lane}">"#,
        does(&Action::Clear)
    );
    let mut origins = None;
    if let Some(&(op, args)) = operation {
        let values = args.map(|reg| detail.values.get(&reg).map_or(0, |lanes| lanes[lane]));
        for (index, &reg) in args[..op.arity()].iter().enumerate() {
            let written = detail
                .notes
                .iter()
                .rfind(|note| note.registers.contains(&reg))
                .map(|note| scene.now.program.source.quote(note.span));
            let (ty, letter) = (scene.now.kernel.ty(reg), ["A", "B", "if"][index]);
            let is_count = index == 1 && matches!(op, Op::Shl | Op::Shr);
            let label = format!(
                "{} {}",
                if is_count { op.symbol().unwrap_or_default() } else { letter },
                written.unwrap_or_default()
            );
            row(
                &mut out,
                scene,
                &label,
                ty,
                values[index],
                scalar.bits(),
                (!is_count && ty != Scalar::Bool).then_some(&|_| letter),
            );
        }
        origins =
            Some((0..scalar.bits()).map(|bit| origin(op, scalar, values, bit)).collect::<Vec<_>>());
    }
    let fraction = if scalar == Scalar::F64 { 52 } else { 23 };
    let part = |bit: u32| match &origins {
        Some(origins) => origins[bit as usize],
        None if !scalar.is_float() => "",
        None if bit < fraction => "f",
        None if bit + 1 < scalar.widened().bits() => "e",
        None => "s",
    };
    let width = if scalar == Scalar::Bool {
        1
    } else {
        scalar.widened().bits().min(if scalar.is_float() { 64 } else { scalar.bits() })
    };
    row(&mut out, scene, name, scalar, value, width, Some(&part));
    if origins.is_some() || scalar.is_float() {
        put!(
            out,
            r#"<tr class="origins"><th scope="row">{}</th>"#,
            if origins.is_some() { "from" } else { "sign, exponent, fraction" }
        );
        (0..width).rev().for_each(|bit| {
            put!(out, "<td>{}</td>", if part(bit) == "AB" { "+" } else { part(bit) })
        });
        put!(out, "<td></td></tr>");
    }
    out + "</table></div>"
}

/// Which operand decided a bit of the result; nothing where it was filled in or cleared.
fn origin(op: Op, scalar: Scalar, [a, b, choice]: [u64; 3], bit: u32) -> &'static str {
    let (count, [in_a, in_b]) = (b as u32 % scalar.bits(), [a, b].map(|bits| bits >> bit & 1 == 1));
    match op {
        Op::Shl => class_if(bit >= count, "A"),
        Op::Shr => class_if(bit + count < scalar.bits() || scalar.is_signed(), "A"),
        Op::And => class_if(in_b, "A"),
        Op::Or | Op::Xor => ["", "A", "B", "AB"][usize::from(in_a) + 2 * usize::from(in_b)],
        Op::Select if choice == 0 => "B",
        _ => "A",
    }
}

fn row(
    out: &mut String,
    scene: &Scene,
    label: &str,
    scalar: Scalar,
    bits: u64,
    width: u32,
    part: Option<&dyn Fn(u32) -> &'static str>,
) {
    put!(out, r#"<tr><th scope="row">{}</th>"#, text(&clipped(label, 22)));
    match part {
        Some(part) => (0..width).rev().for_each(|bit| {
            put!(
                out,
                r#"<td class="bit{} from-{} {}" title="bit {bit}">{0}</td>"#,
                bits >> bit & 1,
                part(bit),
                class_if(bit % 4 == 0, "nibble")
            )
        }),
        None => put!(out, r#"<td colspan="{width}"></td>"#),
    }
    put!(out, r#"<td class="value">{}</td></tr>"#, scene.show(scalar, bits));
}
