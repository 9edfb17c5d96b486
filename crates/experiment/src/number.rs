//! Scalars as people write them. A value that does not fit its type is refused, never changed.

use crate::NumberError;
use crate::size::{Sizes, evaluate};
use base::scalar::Scalar;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Radix {
    #[default]
    Dec,
    Hex,
    Bin,
}

impl Radix {
    /// Floats and truth values are shown in decimal whatever the radix.
    pub fn show(self, scalar: Scalar, bits: u64) -> String {
        match self {
            Radix::Hex if scalar.is_integer() => format!("0x{:X}", bits & scalar.mask()),
            Radix::Bin if scalar.is_integer() => format!("0b{:b}", bits & scalar.mask()),
            _ => scalar.show(bits),
        }
    }
}

/// The register bits of a literal such as `-3`, `0xFFu`, `1e3`, `1.0f` or `nan`.
pub fn parse(scalar: Scalar, text: &str) -> Result<u64, NumberError> {
    match literal(text) {
        Some(literal) => fit(scalar, literal, text.trim()),
        None if text.contains(',') => Err(NumberError::Comma(text.to_owned())),
        None => Err(NumberError::NotANumber(text.trim().to_owned())),
    }
}

/// The register bits of a JSON value, which may be an expression over `sizes`.
pub fn from_json(scalar: Scalar, value: &Value, sizes: &Sizes) -> Result<u64, NumberError> {
    match value {
        Value::Number(number) => {
            let exact = number.as_i128().map(Literal::Integer);
            fit(scalar, exact.unwrap_or(Literal::Real(number.as_f64().unwrap_or(f64::NAN))), number)
        }
        Value::Bool(truth) => fit(scalar, Literal::Integer((*truth).into()), truth),
        Value::String(text) if literal(text).is_some() || sizes.is_empty() => parse(scalar, text),
        Value::String(text) => fit(scalar, Literal::Real(evaluate(text, sizes)?), text),
        other => Err(NumberError::NotANumber(other.to_string())),
    }
}

/// 64-bit integers, and floats that JSON lacks, are strings.
pub fn to_json(scalar: Scalar, bits: u64) -> Value {
    match scalar {
        Scalar::I64 | Scalar::U64 => scalar.show(bits).into(),
        _ if !scalar.is_float() => scalar.signed(bits & scalar.mask()).into(),
        _ => {
            let text = scalar.show(bits);
            text.parse()
                .ok()
                .and_then(serde_json::Number::from_f64)
                .map_or(text.into(), Value::Number)
        }
    }
}

#[derive(Clone, Copy)]
enum Literal {
    Integer(i128),
    /// Hexadecimal or binary, which may also spell a negative number's bits.
    Pattern(i128),
    Real(f64),
}

fn literal(text: &str) -> Option<Literal> {
    let text = text.trim().to_lowercase().replace('−', "-");
    let (sign, digits) = text
        .strip_prefix('-')
        .map_or((1, text.strip_prefix('+').unwrap_or(&text)), |rest| (-1, rest));
    let whole = digits.trim_end_matches(['u', 'l', 'i']);
    for (prefix, radix) in [("0x", 16), ("0b", 2)] {
        if let Some(digits) = whole.strip_prefix(prefix) {
            return u64::from_str_radix(&digits.replace('_', ""), radix)
                .ok()
                .map(|bits| Literal::Pattern(sign * i128::from(bits)));
        }
    }
    match digits {
        "true" | "false" => Some(Literal::Integer((digits == "true").into())),
        "inf" | "infinity" => Some(Literal::Real(sign as f64 * f64::INFINITY)),
        "nan" => Some(Literal::Real(f64::NAN)),
        _ if !digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') => None,
        _ => match whole.parse::<i128>() {
            Ok(integer) if integer != 0 || sign > 0 => Some(Literal::Integer(sign * integer)),
            _ => {
                let real = digits.trim_end_matches(['f', 'h']).parse::<f64>().ok();
                real.filter(|real| real.is_finite()).map(|real| Literal::Real(sign as f64 * real))
            }
        },
    }
}

fn fit(scalar: Scalar, literal: Literal, text: impl std::fmt::Display) -> Result<u64, NumberError> {
    if scalar.is_float() {
        let real = match literal {
            Literal::Integer(integer) | Literal::Pattern(integer) => integer as f64,
            Literal::Real(real) => real,
        };
        let mut bytes = [0; 8];
        scalar.write(scalar.encode(real), &mut bytes);
        let bits = scalar.read(&bytes);
        let overflows = real.is_finite() && scalar.to_f64(bits).is_infinite();
        return if overflows {
            Err(NumberError::TooLarge { text: text.to_string(), scalar })
        } else {
            Ok(bits)
        };
    }
    let (least, most) = scalar.range();
    let (integer, top) = match literal {
        Literal::Integer(integer) => (integer, most),
        Literal::Pattern(bits) => (bits, scalar.mask().into()),
        Literal::Real(real) if real.fract() != 0.0 => {
            return Err(NumberError::NotWhole { text: text.to_string(), scalar });
        }
        Literal::Real(real)
            if real.abs() > 2f64.powi(53) && real.abs() < 2f64.powi(64) && scalar.size() == 8 =>
        {
            return Err(NumberError::LostDigits(text.to_string()));
        }
        Literal::Real(real) => (real as i128, most),
    };
    if !(least..=top).contains(&integer) {
        return Err(NumberError::OutOfRange { text: text.to_string(), scalar, least, most });
    }
    Ok(scalar.signed(integer as u64 & scalar.mask()) as u64 & scalar.widened().mask())
}
