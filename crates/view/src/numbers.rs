//! Writing numbers where room is short.

use experiment::Radix;
use ir::Scalar;
use protocol::markup::clipped;

/// One value alone, or several in brackets.
pub(crate) fn tuple(mut values: Vec<String>) -> String {
    const MOST_VALUES: usize = 8;
    if values.len() == 1 {
        return values.remove(0);
    }
    if values.len() > MOST_VALUES {
        values.truncate(MOST_VALUES);
        values.push("…".to_owned());
    }
    format!("({})", values.join(", "))
}

/// A number in at most `room` characters: whole if it fits, or else rounded, or with an exponent,
/// or as a last resort cut off.
pub(crate) fn fitted(radix: Radix, scalar: Scalar, bits: u64, room: usize) -> String {
    let whole = radix.show(scalar, bits);
    if whole.len() <= room {
        return whole;
    }
    if scalar == Scalar::Bool {
        return if bits != 0 { "T" } else { "F" }.to_owned();
    }

    let value = scalar.to_f64(bits);
    if scalar.is_float() && value.abs() >= 0.01 {
        for decimals in (0..room).rev() {
            let rounded = format!("{value:.decimals$}");
            let has_needless_zeros = decimals > 0 && rounded.ends_with("00");
            if rounded.len() <= room && !has_needless_zeros {
                return rounded;
            }
        }
    }
    if scalar.is_float() || radix == Radix::Dec {
        for decimals in (0..room).rev() {
            let with_exponent = format!("{value:.decimals$e}");
            if with_exponent.len() <= room {
                return with_exponent;
            }
        }
    }
    clipped(&whole, room)
}

#[cfg(test)]
mod tests {
    use super::fitted;
    use experiment::Radix;
    use ir::Scalar;

    fn check(radix: Radix, scalar: Scalar, value: f64, room: usize, expected: &str) {
        assert_eq!(fitted(radix, scalar, scalar.encode(value), room), expected);
    }

    #[test]
    fn numbers_are_shortened_to_fit() {
        check(Radix::Dec, Scalar::U32, 12345.0, 5, "12345");
        check(Radix::Dec, Scalar::U32, 1234567.0, 5, "1.2e6");
        check(Radix::Hex, Scalar::U32, 1234567.0, 5, "0x12…");
        check(Radix::Hex, Scalar::F32, 1.23456, 4, "1.23");
        check(Radix::Dec, Scalar::F32, 2.00001, 5, "2.0");
        check(Radix::Dec, Scalar::F32, 0.001234, 6, "1.2e-3");
        check(Radix::Dec, Scalar::Bool, 1.0, 1, "T");
    }
}
