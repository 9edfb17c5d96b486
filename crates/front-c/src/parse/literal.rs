//! The type and value of a number as written.

use experiment::Language;
use ir::Scalar::{self, *};

pub(super) fn number(text: &str, language: Language) -> Option<(Scalar, u64)> {
    let is_ispc = language == Language::Ispc;
    let (text, scale) = match text.char_indices().last()? {
        (at, unit @ ('k' | 'M' | 'G')) if is_ispc => {
            (&text[..at], 1 << (10 + 10 * "kMG".find(unit)?))
        }
        _ => (text, 1),
    };
    let text = text.replace('\'', "").to_ascii_lowercase();
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ => (&text[..], 10),
    };
    if digits.contains(['.', if radix == 16 { 'p' } else { 'e' }])
        || (is_ispc && radix == 10 && digits.ends_with(['f', 'd']))
    {
        return float(digits, radix, is_ispc);
    }
    let (digits, suffix) = digits.split_at(digits.trim_end_matches(['u', 'l']).len());
    let radix = if radix == 10 && digits.starts_with('0') { 8 } else { radix };
    let value = u64::from_str_radix(digits, radix).ok()?.checked_mul(scale)?;
    let (is_unsigned, is_long) =
        (suffix.contains('u'), suffix.contains(if is_ispc { "ll" } else { "l" }));
    let fits = |scalar: &Scalar| {
        let may_be_unsigned = is_unsigned || radix != 10 || is_ispc || *scalar == U64;
        i128::from(value) <= scalar.range().1
            && (scalar.size() == 8 || !is_long)
            && if scalar.is_signed() { !is_unsigned } else { may_be_unsigned }
    };
    Some(([I32, U32, I64, U64].into_iter().find(fits)?, value))
}

fn float(text: &str, radix: u32, is_ispc: bool) -> Option<(Scalar, u64)> {
    let (digits, scalar) = match text.split_at(text.len() - 1) {
        (digits, "f") => (digits, F32),
        (digits, "d" | "l") => (digits, F64),
        _ => (text, if is_ispc && !text.contains('d') { F32 } else { F64 }),
    };
    let value = if radix == 16 {
        let (mantissa, exponent) = digits.split_once('p')?;
        let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
        libm::scalbn(
            u64::from_str_radix(&mantissa.replace('.', ""), 16).ok()? as f64,
            exponent.parse::<i32>().ok()?.saturating_sub(4 * places),
        )
    } else if scalar == F32 {
        digits.parse::<f32>().ok()?.into()
    } else {
        digits.replace('d', "e").parse().ok()?
    };
    Some((scalar, scalar.encode(value)))
}
