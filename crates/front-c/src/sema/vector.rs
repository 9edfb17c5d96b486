//! Vectors: components, literals, and OpenCL's functions that a loop over components cannot
//! express.

use super::convert::{Operand, load};
use super::{Analyser, Checked};
use crate::ast::Unary;
use crate::missing;
use crate::tree::{Expr, ExprKind, Intrinsic, Part, VectorFunction};
use crate::types::{Kind, Type, component_named, vector_named};
use base::finding::{self, Finding};
use base::language::Language;
use ir::{Op, Scalar};

/// A name that starts with one of these is OpenCL's, though perhaps not for the given arguments.
const STEMS: [&str; 14] = [
    "select",
    "any",
    "all",
    "dot",
    "length",
    "distance",
    "normalize",
    "cross",
    "shuffle",
    "fast_",
    "as_",
    "convert_",
    "vload",
    "vstore",
];

/// The components that `name` picks from a vector of `len`.
fn picked(name: &str, len: u32, language: Language) -> Option<Vec<u32>> {
    let half = len.div_ceil(2);
    let position = |letter| "xyzw".find(letter).or("rgba".find(letter)).map(|index| index as u32);
    // Those of a three-component vector include its padding.
    let within = |index: u32| index.min(len - 1);
    let components: Vec<u32> = match (name, name.strip_prefix(['s', 'S'])) {
        _ if language == Language::Cuda => {
            vec!["xyzw".find(name).filter(|_| name.len() == 1)? as u32]
        }
        ("lo", _) => (0..half).collect(),
        ("hi", _) => (half..2 * half).map(within).collect(),
        ("odd", _) => (0..half).map(|index| within(2 * index + 1)).collect(),
        ("even", _) => (0..half).map(|index| 2 * index).collect(),
        (_, Some(digits)) => {
            digits.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?
        }
        _ => name.chars().map(position).collect::<Option<_>>()?,
    };
    let is_valid = [1, 2, 3, 4, 8, 16].contains(&components.len())
        && components.iter().all(|&index| index < len);
    is_valid.then_some(components)
}

/// The type that a name such as `uchar4` or `float` stands for in `as_…` and `convert_…`.
fn shape_named(name: &str) -> Option<(Scalar, usize)> {
    match vector_named(name, Language::Opencl) {
        Some((scalar, len)) => Some((scalar, len as usize)),
        None => Some((component_named(name)?, 1)),
    }
}

/// The number that the library knows a rounding mode by.
fn rounding(suffix: &str) -> Option<u64> {
    ["rtz", "rte", "rtp", "rtn"].into_iter().position(|mode| mode == suffix).map(|mode| mode as u64)
}

impl Analyser {
    pub(super) fn swizzle(&mut self, vector: Expr, name: &str) -> Checked<Expr> {
        let (scalar, len) = vector.ty.numeric().unwrap_or((Scalar::Bool, 0));
        let Some(components) = picked(name, len as u32, self.language) else {
            return self
                .error(format!("`{}` has no component `{name}`.", self.name_of(&vector.ty)));
        };
        let ty = Type::vector(scalar, components.len()).qualified(vector.ty.qualifiers);
        let category = vector.category;
        let kind = ExprKind::Swizzle { vector: vector.into(), components };
        Ok(Expr { category, ..Expr::value(kind, ty) })
    }

    pub(super) fn vector_literal(
        &mut self,
        scalar: Scalar,
        len: u32,
        items: Vec<Expr>,
    ) -> Checked<Expr> {
        let ty = Type::from(Kind::Vector(scalar, len));
        let mut parts = vec![];
        let mut given = 0;
        for item in items {
            let own = item.ty.numeric().map_or(1, |(_, len)| len);
            let value = self.convert(item, &Type::vector(scalar, own))?;
            parts.push(Part { offset: given * scalar.size(), value });
            given += own as u32;
        }
        if given != len {
            let name = self.name_of(&ty);
            return self.error(format!("`{name}` has {len} components, but is given {given}."));
        }
        Ok(Expr::value(ExprKind::Aggregate(parts), ty))
    }

    pub(super) fn advise_on_vector_index(&mut self) {
        if self.is(Language::Opencl) && !self.is_in_library {
            let message = "Indexing a vector with `[]` is not OpenCL C 1.2, though compilers built \
                           on clang accept it.";
            let advice = Finding::new(finding::Kind::NotPortable, message)
                .help("Name the component, as in `v.s3`, or use `shuffle`.")
                .label(self.span, "");
            self.body.advice.push(advice);
        }
    }

    pub(super) fn vector_logical(&mut self, op: Op, left: Expr, right: Expr) -> Checked<Expr> {
        let left = self.binary(Op::Ne, left, Expr::number(Scalar::I32, 0))?;
        let mut right = self.binary(Op::Ne, right, Expr::number(Scalar::I32, 0))?;
        if !right.ty.is_vector() && self.is(Language::Opencl) {
            right = self.unary(Unary::Minus, right)?;
        }
        self.binary(op, left, right)
    }

    /// A scalar condition holds if it is not zero, and a vector's component if its top bit is set.
    pub(super) fn select(
        &mut self,
        if_false: Expr,
        if_true: Expr,
        condition: Expr,
    ) -> Checked<Expr> {
        let operands = [&if_false, &if_true, &condition].map(Operand::of);
        let shape = match if_false.ty.is_like(&if_true.ty) {
            true => if_false.ty.numeric(),
            false => self.common_shape(&if_false.ty, &if_true.ty, false),
        };
        let (Some((scalar, own_len)), Some((tested, len))) = (shape, condition.ty.numeric()) else {
            return self.refuse("select", &operands);
        };
        let sizes_agree = len == 1 || tested == Scalar::Bool || scalar.size() == tested.size();
        if tested.is_float() || (own_len != 1 && own_len != len) || !sizes_agree {
            return self.refuse("select", &operands);
        }
        let ty = Type::vector(scalar, len);
        let arguments = vec![self.cast(if_false, &ty)?, self.cast(if_true, &ty)?, condition];
        let kind = ExprKind::Intrinsic(Intrinsic::Vector(VectorFunction::Select), arguments);
        Ok(Expr::value(kind, ty.plain(operands.iter().any(|operand| operand.varies))))
    }

    /// `None` if `name` is no such function.
    pub(super) fn vector_function(
        &mut self,
        name: &str,
        arguments: &[Expr],
    ) -> Checked<Option<Expr>> {
        // `alloca` starts as `all` does.
        if !STEMS.iter().any(|stem| name.starts_with(stem)) || missing::in_kernels(name).is_some() {
            return Ok(None);
        }
        let call = match arguments {
            [if_false, if_true, condition] if name == "select" => {
                Some(self.select(if_false.clone(), if_true.clone(), condition.clone())?)
            }
            [value] if let Some(target) = name.strip_prefix("as_") => reinterpreted(target, value),
            [value] if let Some(suffixes) = name.strip_prefix("convert_") => {
                self.converted(suffixes, value)?
            }
            [offset, pointer] if let Some(form) = name.strip_prefix("vload") => {
                self.vector_load(form, offset, pointer)?
            }
            [value, offset, pointer] if let Some(form) = name.strip_prefix("vstore") => {
                self.vector_store(form, value, offset, pointer)?
            }
            _ => across_components(name.trim_start_matches("fast_"), arguments),
        };
        call.map_or_else(|| self.refuse(name, &Operand::all(arguments)), |call| Ok(Some(call)))
    }

    /// `convert_TYPE`, with `_sat` and a rounding mode if it has them.
    fn converted(&mut self, suffixes: &str, value: &Expr) -> Checked<Option<Expr>> {
        let words: Vec<&str> = suffixes.split('_').collect();
        let saturates = words.get(1) == Some(&"sat");
        let mode = rounding(words[words.len() - 1]);
        let Some((to, len)) = shape_named(words[0]) else { return Ok(None) };
        let is_all_read = words.len() == 1 + usize::from(saturates) + usize::from(mode.is_some());
        if !is_all_read || value.ty.numeric().is_none_or(|(_, own)| own != len) {
            return Ok(None);
        }
        let (least, most) = if to.is_float() { (0, 0) } else { to.range() };
        let arguments = vec![
            value.clone(),
            Expr::number(to, least as u64),
            Expr::number(to, most as u64),
            Expr::number(Scalar::I32, mode.unwrap_or(to.is_float().into())),
            Expr::number(Scalar::Bool, saturates.into()),
        ];
        let function = if to.is_float() { "__to_float" } else { "__to_integer" };
        self.call_function(function, &[], arguments).map(Some)
    }

    /// The place that `vload` or `vstore` reaches. `form` is the rest of its name, such as `4` or
    /// `a_half2_rtz`.
    fn vector_at(&mut self, form: &str, offset: &Expr, pointer: &Expr) -> Checked<Option<Expr>> {
        let is_aligned = form.starts_with("a_");
        let halves = form.trim_start_matches('a').strip_prefix("_half");
        let digits = halves.unwrap_or(form).split('_').next().unwrap_or_default();
        let len = if digits.is_empty() && halves.is_some() { Ok(1) } else { digits.parse::<u32>() };
        let (Ok(len @ (1..=4 | 8 | 16)), Some(element)) = (len, pointer.ty.element()) else {
            return Ok(None);
        };
        let Some(scalar) = element.scalar().filter(|&own| (own == Scalar::F16) == halves.is_some())
        else {
            return Ok(None);
        };
        let stride = if is_aligned { len.next_power_of_two() } else { len };
        let index =
            self.binary(Op::Mul, offset.clone(), Expr::number(Scalar::I32, stride.into()))?;
        let first = self.index(pointer.clone(), index)?;
        Ok(Some(first.seen_as(Type::vector(scalar, len as usize).qualified(element.qualifiers))))
    }

    fn vector_load(&mut self, form: &str, offset: &Expr, pointer: &Expr) -> Checked<Option<Expr>> {
        let Some(value) = self.vector_at(form, offset, pointer)?.map(load) else { return Ok(None) };
        Ok(Some(match value.ty.numeric() {
            Some((Scalar::F16, len)) => {
                Expr::value(ExprKind::Convert(value.into()), Type::vector(Scalar::F32, len))
            }
            _ => value,
        }))
    }

    fn vector_store(
        &mut self,
        form: &str,
        value: &Expr,
        offset: &Expr,
        pointer: &Expr,
    ) -> Checked<Option<Expr>> {
        let Some(target) = self.vector_at(form, offset, pointer)? else { return Ok(None) };
        let mut value = value.clone();
        if let (Some((Scalar::F16, len)), Some((_, own))) =
            (target.ty.numeric(), value.ty.numeric())
            && own == len
        {
            let mode = form.rsplit('_').next().and_then(rounding).unwrap_or(1);
            let arguments = vec![value, Expr::number(Scalar::I32, mode)];
            value = self.call_function("__to_half", &[], arguments)?;
        }
        let assignment = self.assign(target, value)?;
        self.cast(assignment, &Kind::Void.into()).map(Some)
    }
}

/// `as_TYPE`. A vector of three has the size of one of four, and a truth that of an `int`.
fn reinterpreted(target: &str, value: &Expr) -> Option<Expr> {
    let (to, count) = shape_named(target)?;
    let (from, len) = value.ty.numeric()?;
    let from = if from == Scalar::Bool { Scalar::I32 } else { from };
    let size = |scalar: Scalar, len: usize| scalar.size() * len.next_power_of_two() as u32;
    let widened = Expr::value(ExprKind::Convert(value.clone().into()), Type::vector(from, len));
    let kind = ExprKind::Intrinsic(Intrinsic::Reinterpret, vec![widened]);
    (size(from, len) == size(to, count)).then(|| Expr::value(kind, Type::vector(to, count)))
}

/// The functions whose result depends on several components of an argument.
fn across_components(name: &str, arguments: &[Expr]) -> Option<Expr> {
    let (scalar, len) = arguments.first()?.ty.numeric()?;
    let are_alike = |all: &[Expr]| all.iter().all(|own| own.ty.numeric() == Some((scalar, len)));
    let are_floats = scalar.is_float() && are_alike(arguments);
    let has_top_bit = scalar.is_signed() || (scalar, len) == (Scalar::Bool, 1);
    let (function, ty) = match (name, arguments) {
        ("any", [_]) if has_top_bit => (VectorFunction::Any, Scalar::Bool.into()),
        ("all", [_]) if has_top_bit => (VectorFunction::All, Scalar::Bool.into()),
        ("dot", [_, _]) if are_floats => (VectorFunction::Dot, scalar.into()),
        ("length", [_]) if are_floats => (VectorFunction::Length, scalar.into()),
        ("distance", [_, _]) if are_floats => (VectorFunction::Distance, scalar.into()),
        ("normalize", [_]) if are_floats => (VectorFunction::Normalize, Type::vector(scalar, len)),
        ("cross", [_, _]) if are_floats && matches!(len, 3 | 4) => {
            (VectorFunction::Cross, Type::vector(scalar, len))
        }
        ("shuffle", [_, mask]) | ("shuffle2", [_, _, mask])
            if len.is_power_of_two()
                && mask.ty.is_vector()
                && are_alike(&arguments[..arguments.len() - 1]) =>
        {
            (VectorFunction::Shuffle, Type::vector(scalar, mask.ty.numeric()?.1))
        }
        _ => return None,
    };
    Some(Expr::value(ExprKind::Intrinsic(Intrinsic::Vector(function), arguments.into()), ty))
}
