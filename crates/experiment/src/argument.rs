//! An argument's values: as the experiment writes them, and as bytes.

use crate::error::FormError;
use crate::{Error, Size, Sizes, number};
use base::layout::Type;
use base::scalar::Scalar;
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
        let values =
            Values::List(bits.into_iter().map(|bits| number::to_json(scalar, bits)).collect());
        Argument { parts: vec![Part { scalar, values }] }
    }

    pub fn filled(scalar: Scalar, len: Size, fill: Option<Value>) -> Argument {
        Argument {
            parts: vec![Part {
                scalar,
                values: Values::Fill(Fill { len, fill, modulus: None, scale: None }.into()),
            }],
        }
    }

    /// The type and length of each part.
    pub fn shape(&self, sizes: &Sizes) -> Result<Vec<(Scalar, u32)>, Error> {
        self.parts.iter().map(|part| Ok((part.scalar, part.count(sizes)?))).collect()
    }

    pub fn size(&self, sizes: &Sizes) -> Result<u64, Error> {
        Ok(self
            .shape(sizes)?
            .iter()
            .map(|&(scalar, len)| u64::from(scalar.size()) * u64::from(len))
            .sum())
    }

    /// Hands its bytes to `take` in order, a piece at a time, so that a large buffer is never held
    /// twice.
    pub fn stream(&self, sizes: &Sizes, take: &mut dyn FnMut(&[u8])) -> Result<(), Error> {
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

    pub fn bytes(&self, sizes: &Sizes) -> Result<Vec<u8>, Error> {
        let mut bytes = vec![];
        self.stream(sizes, &mut |piece| bytes.extend_from_slice(piece))?;
        Ok(bytes)
    }

    /// The scalars of a by-value parameter: one for each listed value, or else as its bytes lie in
    /// memory.
    pub fn scalars(&self, sizes: &Sizes, ty: &Type) -> Result<Vec<u64>, Error> {
        let wanted = ty.scalars();
        let given: u64 = self.shape(sizes)?.iter().map(|&(_, len)| u64::from(len)).sum();
        if given == wanted.len() as u64 {
            let types = wanted.iter().map(|&(_, scalar)| scalar);
            return (0..).zip(types).map(|(index, to)| self.converted(sizes, index, to)).collect();
        }
        if !(ty.size()..ty.size() * 2).contains(&self.size(sizes)?) {
            return Err(Error::ValueCount { given, ty: ty.to_string(), wanted: wanted.len() });
        }
        let bytes = self.bytes(sizes)?;
        let read = |(offset, scalar): (u32, Scalar)| scalar.read(&bytes[offset as usize..]);
        Ok(wanted.into_iter().map(read).collect())
    }

    /// Its value at `index`, as a `to`. Integers of one size keep their bits.
    fn converted(&self, sizes: &Sizes, index: u32, to: Scalar) -> Result<u64, Error> {
        let Some((from, bits)) = self.value(sizes, index) else {
            // Making all the bytes says what is wrong with the value.
            return self.bytes(sizes).map(|_| 0);
        };
        if from.is_integer() && to.is_integer() && from.size() == to.size() {
            Ok(to.read(&bits.to_le_bytes()))
        } else if to == Scalar::Bool {
            Ok(u64::from(bits != 0))
        } else {
            Ok(number::parse(to, &from.show(bits))?)
        }
    }

    /// `bytes` as listed values in the given shape.
    pub fn from_bytes(shape: &[(Scalar, u32)], mut bytes: &[u8], most: usize) -> Argument {
        let mut parts = vec![];
        for &(scalar, len) in shape {
            let (own, rest) = bytes.split_at((len * scalar.size()) as usize);
            let cells = own.chunks_exact(scalar.size() as usize).take(most);
            parts.extend(Argument::list(scalar, cells.map(|cell| scalar.read(cell))).parts);
            bytes = rest;
        }
        Argument { parts }
    }
}

impl Part {
    pub fn count(&self, sizes: &Sizes) -> Result<u32, Error> {
        match &self.values {
            Values::List(values) => Ok(values.len() as u32),
            Values::Fill(fill) => fill.len.count("len", sizes),
        }
    }

    /// Writes its values from `first` on, as many as `bytes`, which are zero, hold.
    pub fn write(&self, sizes: &Sizes, first: u32, bytes: &mut [u8]) -> Result<(), Error> {
        let scalar = self.scalar;
        match &self.values {
            Values::Fill(fill) => fill.write(scalar, sizes, first, bytes),
            Values::List(values) => {
                let cells = bytes.chunks_exact_mut(scalar.size() as usize);
                for (index, (cell, value)) in (first..).zip(cells.zip(&values[first as usize..])) {
                    let bits = number::from_json(scalar, value, sizes)
                        .map_err(|cause| Error::AtIndex { index, cause })?;
                    scalar.write(bits, cell);
                }
                Ok(())
            }
        }
    }

    fn from_json(value: Value) -> Result<Part, FormError> {
        let Value::Object(object) = value else { return Err(FormError::NotAnObject) };
        let mut entries = object.into_iter();
        let (Some((name, values)), None) = (entries.next(), entries.next()) else {
            return Err(FormError::NotOneType);
        };
        let is_named = |scalar: &Scalar| *scalar != Scalar::Bool && scalar.name() == name;
        let Some(scalar) = Scalar::ALL.into_iter().find(is_named) else {
            return Err(FormError::UnknownType(name));
        };
        let values = match values {
            Value::Array(list) => Values::List(list),
            Value::Object(_) => Values::Fill(serde_json::from_value(values)?),
            single => Values::List(vec![single]),
        };
        Ok(Part { scalar, values })
    }
}

impl Fill {
    fn write(
        &self,
        scalar: Scalar,
        sizes: &Sizes,
        first: u32,
        bytes: &mut [u8],
    ) -> Result<(), Error> {
        let Some(fill) = &self.fill else { return Ok(()) };
        let cells = bytes.chunks_exact_mut(scalar.size() as usize);
        let is_hashed = fill == "hash";
        if !is_hashed && fill != "iota" {
            let bits = number::from_json(scalar, fill, sizes).map_err(Error::Fill)?;
            cells.for_each(|cell| scalar.write(bits, cell));
            return Ok(());
        }
        let modulus = self.modulus.as_ref().map(|size| size.count("mod", sizes)).transpose()?;
        if modulus == Some(0) {
            return Err(Error::ZeroModulus);
        }
        let scale = self.scale.unwrap_or(1.0);
        for (index, cell) in (first..).zip(cells) {
            let whole = if is_hashed { index.wrapping_mul(2_654_435_761) >> 8 } else { index };
            let whole = modulus.map_or(whole, |modulus| whole % modulus);
            let bits = if scalar.is_float() {
                scalar.encode(f64::from(whole) * scale)
            } else {
                whole.into()
            };
            scalar.write(bits, cell);
        }
        Ok(())
    }
}

impl TryFrom<Value> for Argument {
    type Error = FormError;

    fn try_from(value: Value) -> Result<Argument, FormError> {
        let parts = if let Value::Array(parts) = value { parts } else { vec![value] };
        Ok(Argument { parts: parts.into_iter().map(Part::from_json).collect::<Result<_, _>>()? })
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
