//! The IR's operations as WGSL expressions. What WGSL lacks is a call into the helpers in `shaders/`.

use ir::{Op, Scalar};
use std::sync::LazyLock;

const HELPERS: &str = concat!(
    include_str!("../../../shaders/helpers.wgsl"),
    "\n",
    include_str!("../../../shaders/integers.wgsl"),
    "\n",
    include_str!("../../../shaders/doubles.wgsl")
);

/// 64-bit values are pairs of words, low first.
pub fn type_name(ty: Scalar) -> &'static str {
    if ty.size() == 8 { "vec2<u32>" } else { ty.name() }
}

pub fn literal(ty: Scalar, bits: u64) -> String {
    match ty {
        Scalar::Bool => ty.show(bits),
        Scalar::U32 => format!("{bits}u"),
        Scalar::I32 if ty.signed(bits) < 0 => format!("i32({})", ty.show(bits)),
        Scalar::I32 => format!("{bits}i"),
        Scalar::F32 if ty.to_f64(bits).is_finite() => format!("{}f", ty.show(bits)),
        Scalar::F32 => format!("bitcast<f32>(at_run_time({bits:#x}u))"),
        _ => format!("vec2({:#x}u, {:#x}u)", bits as u32, bits >> 32),
    }
}

/// `text`, safe to use as an operator's operand.
pub fn operand(text: &str) -> String {
    let mut depth = 0;
    let is_compound = text.starts_with(['-', '!', '~'])
        || text.chars().any(|c| {
            depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
            depth == 0 && c == ' '
        });
    if is_compound { format!("({text})") } else { text.to_owned() }
}

pub fn bitcast(text: String, from: Scalar, to: Scalar) -> String {
    if type_name(from) == type_name(to) { text } else { format!("bitcast<{to}>({text})") }
}

/// `right` is the second operand's value, if that is constant.
pub fn operation(
    op: Op,
    ty: Scalar,
    to: Scalar,
    args: &[String],
    right: Option<u64>,
) -> Result<String, String> {
    let (a, list) = (&args[0], args.join(", "));
    let call = |name: &str| Ok(format!("{name}({list})"));
    let helper = |name: String| match definition(&name) {
        Some(_) => call(&name),
        None => Err(format!("WebGPU has no `{}` for {ty}", op.name())),
    };
    match op {
        Op::Copy => Ok(a.clone()),
        Op::Select => {
            // WGSL would read `a < b, c > d` as a template list.
            let [no, yes] = [&args[1], a]
                .map(|arg| if arg.contains(" < ") { operand(arg) } else { arg.clone() });
            Ok(format!("select({no}, {yes}, {})", args[2]))
        }
        _ if op.is_move(ty, to) && op == Op::Convert && ty.size() == 4 => call(to.name()),
        _ if op.is_move(ty, to) => Ok(bitcast(a.clone(), ty, to)),
        Op::Convert if ty == Scalar::Bool && to.size() == 8 => {
            operation(op, Scalar::U32, to, &[format!("u32({a})")], None)
        }
        Op::Convert if ty.is_integer() && to.is_integer() && ty.size() == 8 => {
            Ok(format!("{to}({}.x)", operand(a)))
        }
        Op::Convert if ty.is_integer() && to == Scalar::I64 => {
            operation(op, ty, Scalar::U64, args, None)
        }
        Op::Gt | Op::Ge if ty.size() == 8 => operation(
            if op == Op::Gt { Op::Lt } else { Op::Le },
            ty,
            to,
            &[args[1].clone(), a.clone()],
            None,
        ),
        // Some drivers take `!=` to be false for a NaN.
        Op::Ne if ty.size() == 8 || ty.is_float() => {
            Ok(format!("!{}", operand(&operation(Op::Eq, ty, to, args, None)?)))
        }
        Op::Le if ty.size() == 8 && !ty.is_float() => {
            Ok(format!("!{}", operation(Op::Gt, ty, to, args, None)?))
        }
        Op::Min | Op::Max if ty.size() == 8 && !ty.is_float() => Ok(format!(
            "select({list}, {})",
            operation(if op == Op::Min { Op::Gt } else { Op::Lt }, ty, to, args, None)?
        )),
        Op::Convert if ty.size() == 8 || to.size() == 8 || (ty.is_float() && to.is_integer()) => {
            helper(format!("{ty}_to_{to}"))
        }
        Op::Convert => call(to.name()),
        Op::And | Op::Or | Op::Xor | Op::Not if ty.size() == 8 => {
            operation(op, Scalar::U32, to, args, None)
        }
        _ if ty == Scalar::I64 && definition(&format!("i64_{}", op.name())).is_none() => {
            helper(format!("u64_{}", op.name()))
        }
        _ if ty.size() == 8 || definition(&format!("{ty}_{}", op.name())).is_some() => {
            helper(format!("{ty}_{}", op.name()))
        }
        Op::Neg if ty == Scalar::U32 => Ok(format!("0u - {}", operand(a))),
        Op::Neg => Ok(format!("-{}", operand(a))),
        Op::Not => Ok(format!("{}{}", if ty == Scalar::Bool { '!' } else { '~' }, operand(a))),
        Op::Xor if ty == Scalar::Bool => operation(Op::Ne, ty, to, args, right),
        // WGSL refuses these when it can see them.
        Op::Shl | Op::Shr if let Some(count @ 32..) = right => {
            operation(op, ty, to, &[a.clone(), format!("{}u", count % 32)], None)
        }
        Op::Div | Op::Rem if right == Some(0) && !ty.is_float() => {
            operation(op, ty, to, &[a.clone(), format!("{ty}(at_run_time(0u))")], None)
        }
        _ if let Some(symbol) = op.symbol() => {
            Ok(format!("{} {symbol} {}", operand(a), operand(&args[1])))
        }
        Op::Popcount => call("countOneBits"),
        Op::LeadingZeros => call("countLeadingZeros"),
        Op::TrailingZeros => call("countTrailingZeros"),
        Op::ReverseBits => call("reverseBits"),
        Op::UnpackHalf => Ok(format!("unpack2x16float({a}).x")),
        Op::Exponent => Ok(format!("frexp({a}).exp")),
        _ if naga::keywords::wgsl::BUILTIN_IDENTIFIERS.contains(&op.name().as_str()) => {
            call(&op.name())
        }
        _ => helper(format!("{ty}_{}", op.name())),
    }
}

/// Each helper's name and text, with the comment above it.
fn helpers() -> impl Iterator<Item = (&'static str, &'static str)> {
    static ALL: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
        let named = |text: &'static str| {
            Some((text.lines().find_map(|line| line.strip_prefix("fn "))?.split('(').next()?, text))
        };
        HELPERS.split("\n\n").filter_map(named).collect()
    });
    ALL.iter().copied()
}

pub fn definition(name: &str) -> Option<&'static str> {
    helpers().find(|(own, _)| *own == name).map(|(_, text)| text)
}

/// The helpers that `code` needs, directly or not.
pub fn helpers_for(code: &str) -> Vec<&'static str> {
    let (mut needed, mut searched) = (vec![], 0);
    let mut text = code;
    loop {
        let calls = helpers()
            .filter(|(name, own)| text.contains(&format!("{name}(")) && !needed.contains(own));
        needed.extend(calls.map(|(_, own)| own).collect::<Vec<_>>());
        let Some(next) = needed.get(searched) else { return needed };
        (text, searched) = (next, searched + 1);
    }
}
