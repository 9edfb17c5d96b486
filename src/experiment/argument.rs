//! An argument's values: as the experiment writes them, and as bytes.

use super::{Size, Sizes, number};
use crate::ir::{Scalar, Type};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Typed parts laid end to end, little-endian and without padding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub struct Argument {
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub scalar: Scalar,
    pub values: Values,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    List(Vec<Value>),
    Fill(Box<Fill>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fill {
    pub len: Size,
    /// A number, `"iota"` or `"hash"`; zeros without it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fill: Option<Value>,
    #[serde(default, rename = "mod", skip_serializing_if = "Option::is_none")]
    pub modulus: Option<Size>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale: Option<f64>,
}

impl Argument {
    pub fn list(scalar: Scalar, bits: impl IntoIterator<Item = u64>) -> Argument {
        let values = Values::List(bits.into_iter().map(|bits| number::to_json(scalar, bits)).collect());
        Argument { parts: vec![Part { scalar, values }] }
    }

    pub fn filled(scalar: Scalar, len: Size, fill: Option<Value>) -> Argument {
        Argument {
            parts: vec![Part { scalar, values: Values::Fill(Fill { len, fill, modulus: None, scale: None }.into()) }],
        }
    }

    /// The type and length of each part.
    pub fn shape(&self, sizes: &Sizes) -> Result<Vec<(Scalar, u32)>, String> {
        self.parts.iter().map(|part| Ok((part.scalar, part.count(sizes)?))).collect()
    }

    pub fn size(&self, sizes: &Sizes) -> Result<u64, String> {
        Ok(self.shape(sizes)?.iter().map(|&(scalar, len)| u64::from(scalar.size()) * u64::from(len)).sum())
    }

    /// Hands its bytes to `take` in order, a piece at a time, so that a large buffer is never held twice.
    pub fn stream(&self, sizes: &Sizes, take: &mut dyn FnMut(&[u8])) -> Result<(), String> {
        const PIECE: u32 = 1 << 16;
        for part in &self.parts {
            let len = part.count(sizes)?;
            for first in (0..len).step_by(PIECE as usize) {
                let mut bytes = vec![0; ((len - first).min(PIECE) * part.scalar.size()) as usize];
                part.write(sizes, first, &mut bytes)?;
                take(&bytes);
            }
        }
        Ok(())
    }

    pub fn bytes(&self, sizes: &Sizes) -> Result<Vec<u8>, String> {
        let mut bytes = vec![];
        self.stream(sizes, &mut |piece| bytes.extend_from_slice(piece))?;
        Ok(bytes)
    }

    /// The scalars of a by-value parameter: one for each listed value, or else as its bytes lie in memory.
    pub fn scalars(&self, sizes: &Sizes, ty: &Type) -> Result<Vec<u64>, String> {
        let (wanted, count) = (ty.scalars(), self.shape(sizes)?.iter().map(|&(_, len)| u64::from(len)).sum::<u64>());
        if count == wanted.len() as u64 {
            let converted = |(index, &(_, to)): (u32, &(u32, Scalar))| match self.value(sizes, index) {
                Some((from, bits)) if from.is_integer() && to.is_integer() && from.size() == to.size() => {
                    Ok(to.read(&bits.to_le_bytes()))
                }
                Some((_, bits)) if to == Scalar::Bool => Ok(u64::from(bits != 0)),
                Some((from, bits)) => number::parse(to, &from.show(bits)),
                None => self.bytes(sizes).map(|_| 0),
            };
            return (0..).zip(&wanted).map(converted).collect();
        }
        if !(ty.size()..ty.size() * 2).contains(&self.size(sizes)?) {
            return Err(format!("it has {count} values, but its type {ty} takes {}.", wanted.len()));
        }
        let bytes = self.bytes(sizes)?;
        Ok(wanted.into_iter().map(|(offset, scalar)| scalar.read(&bytes[offset as usize..])).collect())
    }

    /// `bytes` as listed values in the given shape.
    pub fn from_bytes(shape: &[(Scalar, u32)], mut bytes: &[u8], most: usize) -> Argument {
        let part = |&(scalar, len): &(Scalar, u32)| {
            let own;
            (own, bytes) = bytes.split_at((len * scalar.size()) as usize);
            Argument::list(scalar, own.chunks_exact(scalar.size() as usize).take(most).map(|cell| scalar.read(cell)))
                .parts
        };
        Argument { parts: shape.iter().flat_map(part).collect() }
    }
}

impl Part {
    pub fn count(&self, sizes: &Sizes) -> Result<u32, String> {
        match &self.values {
            Values::List(values) => Ok(values.len() as u32),
            Values::Fill(fill) => fill.len.count("len", sizes),
        }
    }

    /// Writes its values from `first` on, as many as `bytes`, which are zero, hold.
    pub fn write(&self, sizes: &Sizes, first: u32, bytes: &mut [u8]) -> Result<(), String> {
        let scalar = self.scalar;
        let cells = bytes.chunks_exact_mut(scalar.size() as usize);
        let fill = match &self.values {
            Values::Fill(fill) => &**fill,
            Values::List(values) => {
                for (index, (cell, value)) in (first..).zip(cells.zip(&values[first as usize..])) {
                    let bits = number::from_json(scalar, value, sizes);
                    scalar.write(bits.map_err(|reason| format!("At index {index}, {reason}"))?, cell);
                }
                return Ok(());
            }
        };
        match fill {
            Fill { fill: None, .. } => {}
            Fill { fill: Some(fill), modulus, scale, .. } if fill == "iota" || fill == "hash" => {
                let modulus = modulus.as_ref().map(|size| size.count("mod", sizes)).transpose()?;
                if modulus == Some(0) {
                    return Err("`mod` cannot be 0.".into());
                }
                let (hashed, scale) = (fill == "hash", scale.unwrap_or(1.0));
                for (index, cell) in (first..).zip(cells) {
                    let whole = if hashed { index.wrapping_mul(2_654_435_761) >> 8 } else { index };
                    let whole = modulus.map_or(whole, |modulus| whole % modulus);
                    scalar.write(
                        if scalar.is_float() { scalar.encode(f64::from(whole) * scale) } else { whole.into() },
                        cell,
                    );
                }
            }
            Fill { fill: Some(fill), .. } => {
                let bits = number::from_json(scalar, fill, sizes)
                    .map_err(|reason| format!("`fill` is a number, \"iota\" or \"hash\": {reason}"))?;
                cells.for_each(|cell| scalar.write(bits, cell));
            }
        }
        Ok(())
    }
}

impl TryFrom<Value> for Argument {
    type Error = String;

    fn try_from(value: Value) -> Result<Argument, String> {
        const FORM: &str = r#"an argument looks like {"u32": [1, 2, 3]} or {"f32": {"len": 16}}"#;
        let part = |value: Value| {
            let Value::Object(object) = value else { return Err(FORM.to_owned()) };
            let Ok([(name, values)]) = <[_; 1]>::try_from(object.into_iter().collect::<Vec<_>>()) else {
                return Err(format!("{FORM}, with one type in each pair of braces"));
            };
            let scalar = Scalar::ALL[1..].iter().find(|scalar| scalar.name() == name);
            let &scalar = scalar.ok_or(format!("`{name}` is not one of i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64"))?;
            let values = match values {
                Value::Array(list) => Values::List(list),
                Value::Object(_) => Values::Fill(serde_json::from_value(values).map_err(|error| error.to_string())?),
                single => Values::List(vec![single]),
            };
            Ok(Part { scalar, values })
        };
        let parts = if let Value::Array(parts) = value { parts } else { vec![value] };
        Ok(Argument { parts: parts.into_iter().map(part).collect::<Result<_, _>>()? })
    }
}

impl From<Argument> for Value {
    fn from(argument: Argument) -> Value {
        let part = |Part { scalar, values }| {
            let values = match values {
                Values::List(list) => Value::Array(list),
                Values::Fill(fill) => json!(fill),
            };
            Value::Object([(scalar.name().to_owned(), values)].into_iter().collect())
        };
        let mut parts: Vec<Value> = argument.parts.into_iter().map(part).collect();
        if parts.len() == 1 { parts.remove(0) } else { Value::Array(parts) }
    }
}
