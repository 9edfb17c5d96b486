//! The type and value of a number as written.

use base::language::Language;
use ir::Scalar;

/// Its type, and the bits of its register. `None` if it is no number of this dialect.
pub(super) fn number(text: &str, language: Language) -> Option<(Scalar, u64)> {
    let is_ispc = language == Language::Ispc;
    let (text, scale) = if is_ispc { without_unit(text) } else { (text, 1) };
    let text = text.replace('\'', "").to_ascii_lowercase();
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ => (&text[..], 10),
    };
    let exponent_mark = if radix == 16 { 'p' } else { 'e' };
    // ISPC takes `1f` and `1d`, where C needs a point.
    let has_float_suffix = is_ispc && radix == 10 && digits.ends_with(['f', 'd']);
    if digits.contains(['.', exponent_mark]) || has_float_suffix {
        float(digits, radix, is_ispc)
    } else {
        integer(digits, radix, scale, is_ispc)
    }
}

/// ISPC's `4k` is 4 times 1024.
fn without_unit(text: &str) -> (&str, u64) {
    for (unit, scale) in [('k', 1 << 10), ('M', 1 << 20), ('G', 1 << 30)] {
        if let Some(count) = text.strip_suffix(unit) {
            return (count, scale);
        }
    }
    (text, 1)
}

/// It has the first type that its suffix allows and its value fits.
fn integer(text: &str, radix: u32, scale: u64, is_ispc: bool) -> Option<(Scalar, u64)> {
    let digits = text.trim_end_matches(['u', 'l']);
    let suffix = &text[digits.len()..];
    let radix = if radix == 10 && digits.starts_with('0') { 8 } else { radix };
    let value = u64::from_str_radix(digits, radix).ok()?.checked_mul(scale)?;

    let is_unsigned = suffix.contains('u');
    let is_long = suffix.contains(if is_ispc { "ll" } else { "l" });
    let candidates: &[Scalar] = match (is_unsigned, is_long) {
        (true, true) => &[Scalar::U64],
        (true, false) => &[Scalar::U32, Scalar::U64],
        (false, true) => &[Scalar::I64, Scalar::U64],
        (false, false) if radix == 10 && !is_ispc => &[Scalar::I32, Scalar::I64, Scalar::U64],
        (false, false) => &[Scalar::I32, Scalar::U32, Scalar::I64, Scalar::U64],
    };
    let scalar = candidates.iter().find(|scalar| {
        let (_, most) = scalar.range();
        i128::from(value) <= most
    })?;
    Some((*scalar, value))
}

/// Without a suffix it is a `double`, but in ISPC a `float` unless its exponent is marked by `d`.
fn float(text: &str, radix: u32, is_ispc: bool) -> Option<(Scalar, u64)> {
    let (digits, scalar) = match text.split_at(text.len() - 1) {
        (digits, "f") => (digits, Scalar::F32),
        (digits, "d" | "l") => (digits, Scalar::F64),
        _ if is_ispc && !text.contains('d') => (text, Scalar::F32),
        _ => (text, Scalar::F64),
    };
    let value = if radix == 16 {
        hexadecimal_float(digits)?
    } else if scalar == Scalar::F32 {
        // Going by way of a `double` would round twice.
        digits.parse::<f32>().ok()?.into()
    } else {
        digits.replace('d', "e").parse().ok()?
    };
    Some((scalar, scalar.encode(value)))
}

/// Such as `1.8p3`, which is 12.
fn hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('p')?;
    let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
    let whole = u64::from_str_radix(&mantissa.replace('.', ""), 16).ok()?;
    let exponent: i32 = exponent.parse().ok()?;
    Some(libm::scalbn(whole as f64, exponent.saturating_sub(4 * places)))
}

#[cfg(test)]
mod tests {
    use super::number;
    use base::language::Language;
    use base::language::Language::{Cuda, Ispc};
    use expect_test::{Expect, expect};

    fn check(language: Language, numbers: &str, expected: Expect) {
        let show = |text| match number(text, language) {
            Some((scalar, bits)) => format!("{}{scalar}", scalar.show(bits)),
            None => "none".to_owned(),
        };
        expected.assert_eq(&numbers.split(' ').map(show).collect::<Vec<_>>().join(" "));
    }

    #[test]
    fn an_integer_has_the_first_type_that_fits() {
        check(Cuda, "0 017 0x1F 0b101 1'000", expect!["0i32 15i32 31i32 5i32 1000i32"]);
        check(Cuda, "1u 1l 1ULL", expect!["1u32 1i64 1u64"]);
        check(Cuda, "2147483648 0x80000000", expect!["2147483648i64 2147483648u32"]);
    }

    #[test]
    fn floats() {
        check(Cuda, "1.5 1.5f 1e3 .5F 2.", expect!["1.5f64 1.5f32 1000.0f64 0.5f32 2.0f64"]);
        check(Cuda, "0x1.8p3 0x1p-1f", expect!["12.0f64 0.5f32"]);
    }

    #[test]
    fn ispc_has_its_own_suffixes() {
        check(Ispc, "1.5 1.5d 1.5d2 1f", expect!["1.5f32 1.5f64 150.0f64 1.0f32"]);
        check(
            Ispc,
            "4k 1M 1l 1ll 2147483648",
            expect!["4096i32 1048576i32 1i32 1i64 2147483648u32"],
        );
    }

    #[test]
    fn what_is_no_number() {
        check(
            Cuda,
            "1f 4k 08 1.2.3 1e 99999999999999999999",
            expect!["none none none none none none"],
        );
    }
}
