//! Values for a parameter that has none, or whose type has changed.

use experiment::{Argument, Parameter, Part, Role, Size, Sizes, Values};
use ir::{Scalar, Type};
use serde_json::{Value, json};

/// A longer buffer is given as a fill.
const MOST_LISTED: u64 = 4096;

/// The old values, if they can stand for `parameter`, converted or extended as needed.
pub(super) fn refitted(
    old: &Argument,
    old_type: Option<&Type>,
    made_up: &Argument,
    parameter: &Parameter,
    sizes: &Sizes,
) -> Option<Argument> {
    let mut argument = old.clone();
    if let (Some(old_type), [part], [wanted]) =
        (old_type, &mut argument.parts[..], &made_up.parts[..])
        && old_type.scalar() != parameter.ty.scalar()
    {
        part.scalar = wanted.scalar;
    }
    let missing_bytes = parameter.ty.size().saturating_sub(argument.size(sizes).ok()?);
    if let [Part { scalar, values: Values::List(list) }] = &mut argument.parts[..] {
        let len = list.len() as u64;
        let added = missing_bytes.div_ceil(scalar.size().into()).min(MOST_LISTED);
        list.extend((len..len + added).map(|index| json!(index % 100 + 1)));
    }
    let is_valid = old_type == Some(&parameter.ty) || argument.stream(sizes, &mut |_| {}).is_ok();
    (is_valid && argument.size(sizes).ok()? >= parameter.ty.size()).then_some(argument)
}

/// What the made-up values of one kernel go by.
pub(super) struct Maker {
    /// The launch's lanes along each axis.
    pub extent: [u32; 3],
    /// Without an input, a kernel works in place, and its outputs need values.
    pub has_input: bool,
}

/// An experiment gives a `bool` as a byte.
fn as_given(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::U8 } else { scalar }
}

impl Maker {
    /// Distinct values for an input, zeros for an output, and for a whole number that is passed by
    /// value, the launch's width. Each `seed` gives another order.
    pub fn argument(&self, parameter: &Parameter, seed: u64) -> Argument {
        let Parameter { ty, role, suggested, .. } = parameter;
        let bytes = match (*suggested, role, ty) {
            (Some(value), Role::Value, &Type::Scalar(scalar)) if scalar != Scalar::Bool => {
                return Argument::list(scalar, [scalar.encode(value)]);
            }
            (Some(bytes), Role::Input | Role::Output, _) => bytes as u64,
            _ => {
                let lanes =
                    self.extent.iter().fold(1u32, |lanes, &axis| lanes.saturating_mul(axis));
                let stride = ty.open_array().map_or(0, |(_, stride)| stride);
                ty.size() + u64::from(stride) * u64::from(lanes)
            }
        };
        let first = as_given(ty.scalar());
        let count = bytes / u64::from(first.size());
        let is_zero = match role {
            Role::Local => true,
            Role::Output => self.has_input || ty.elements().is_none(),
            Role::Input | Role::Value => false,
        };
        if is_zero || count > MOST_LISTED {
            return Argument::filled(first, Size(count.into()), (!is_zero).then(|| "iota".into()));
        }
        self.listed(parameter, bytes, count, seed)
    }

    /// `count` is how many of the type's first scalar would fit in the `bytes`.
    fn listed(&self, parameter: &Parameter, bytes: u64, count: u64, seed: u64) -> Argument {
        let ty = &parameter.ty;
        let first = as_given(ty.scalar());
        // A stride that shares no factor with the count visits every value once.
        let factors = || (2..=count).filter(|&factor| count.is_multiple_of(factor));
        let is_coprime = |stride: &u64| factors().all(|factor| !stride.is_multiple_of(factor));
        let stride = (count * 5 / 8 + seed * 2..).find(is_coprime).unwrap_or(1);

        let mut parts = vec![];
        let mut offset = 0;
        let mut index = 0;
        while offset < bytes {
            let size = u64::from(first.size());
            let padding =
                if offset % size == 0 && bytes - offset >= size { first } else { Scalar::U8 };
            let leaf = ty.leaf(offset as i64, 1).scalar.map(as_given);
            let scalar = leaf.unwrap_or(padding);
            let mut value = match parameter.role {
                _ if leaf.is_none() => 0,
                Role::Value if scalar.is_float() => 2,
                Role::Value if count == 1 || ty.elements().is_none() => self.extent[0].into(),
                _ => (index * stride + seed) % count.max(1) + 1,
            };
            if !scalar.is_float() {
                value %= (scalar.range().1 as u64).saturating_add(1);
            }
            append(&mut parts, scalar, json!(value));
            offset += u64::from(scalar.size());
            index += 1;
        }
        Argument { parts }
    }
}

fn append(parts: &mut Vec<Part>, scalar: Scalar, value: Value) {
    match parts.last_mut() {
        Some(Part { scalar: last, values: Values::List(list) }) if *last == scalar => {
            list.push(value)
        }
        _ => parts.push(Part { scalar, values: Values::List(vec![value]) }),
    }
}
