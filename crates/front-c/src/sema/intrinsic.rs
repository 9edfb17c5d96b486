//! The functions that the library is written in, and the built-ins whose names follow a pattern.

use super::convert::Operand;
use super::{Analyser, Checked};
use crate::ast::AddressSpace;
use crate::missing::{self, Role};
use crate::tree::{DeviceFunction, Expr, ExprKind, Intrinsic, PrintTo};
use crate::types::{Kind, Type, vector_named};
use base::language::Language;
use ir::host::Service;
use ir::{AtomicOp, Collective, Op, Scalar};

fn operation(name: &str) -> Option<Op> {
    Op::ALL.iter().copied().find(|op| op.name() == name)
}

fn applied(intrinsic: Intrinsic, arguments: Vec<Expr>, ty: impl Into<Type>) -> Expr {
    Expr::value(ExprKind::Intrinsic(intrinsic, arguments), ty)
}

impl Analyser {
    /// A call of a name that nothing declares.
    pub(super) fn intrinsic(&mut self, written: &str, arguments: Vec<Expr>) -> Checked<Expr> {
        let name = missing::without_std(written);
        if self.is(Language::Cuda)
            && let Some(vector) = name.strip_prefix("make_")
            && let Some((scalar, len)) = vector_named(vector, Language::Cuda)
        {
            return self.vector_literal(scalar, len, arguments);
        }
        let mut loaded = vec![];
        for argument in arguments {
            loaded.push(if argument.text().is_some() { argument } else { self.loaded(argument)? });
        }
        let arguments = loaded;
        if let Some(plain) = self.plain_form(name) {
            return self.call_on_floats(plain, arguments);
        }
        if let Some(target) = self.print_target(name) {
            return self.print(target, arguments);
        }
        if self.is(Language::Opencl)
            && let Some(call) = self.vector_function(name, &arguments)?
        {
            return Ok(call);
        }
        match name.strip_prefix("__") {
            Some(primitive) if self.is_in_library || primitive == "components" => {
                let varies = arguments.iter().any(Expr::varies);
                let result = self.primitive(primitive, arguments)?;
                let is_settled = result.ty.qualifiers.varying.is_some();
                Ok(if is_settled { result } else { result.varying_if(varies) })
            }
            _ => self.unknown(written, Role::Function),
        }
    }

    /// `sin`, for C's `sinf`, CUDA's `__sinf`, and OpenCL's `native_sin` and `half_sin`.
    fn plain_form<'a>(&self, name: &'a str) -> Option<&'a str> {
        let plain = match self.language {
            Language::Opencl => name.strip_prefix("native_").or(name.strip_prefix("half_"))?,
            Language::Cuda | Language::Amp => name.strip_suffix('f')?.trim_start_matches("__"),
            _ => return None,
        };
        let declarations = self.syntax.library.globals.by_name.get(plain)?;
        let mut functions = declarations.iter().filter_map(|own| own.function());
        functions.any(|function| !function.specifiers.is_host).then_some(plain)
    }

    fn call_on_floats(&mut self, name: &str, arguments: Vec<Expr>) -> Checked<Expr> {
        let takes_exponent = ["ldexp", "scalbn"].contains(&name);
        let mut narrowed = vec![];
        for (index, argument) in arguments.into_iter().enumerate() {
            let is_float = argument.ty.scalar().is_some() && (index == 0 || !takes_exponent);
            narrowed.push(if is_float {
                self.cast(argument, &Scalar::F32.into())?
            } else {
                argument
            });
        }
        self.as_library(true, |this| this.call_function(name, &[], narrowed))
    }

    fn print_target(&self, name: &str) -> Option<PrintTo> {
        match (self.language, name) {
            (Language::Ispc, "print") => Some(PrintTo::Console),
            (Language::Ispc, _) => None,
            (_, "printf") => Some(PrintTo::Console),
            (Language::Cuda, "fprintf") => Some(PrintTo::Stream),
            (Language::Cuda, "sprintf") => Some(PrintTo::Text),
            (Language::Cuda, "snprintf") => Some(PrintTo::BoundedText),
            _ => None,
        }
    }

    /// Checks the arguments up to the format. The rest are held to it when it is read.
    fn print(&mut self, target: PrintTo, mut arguments: Vec<Expr>) -> Checked<Expr> {
        let characters = Type::from(Scalar::I8);
        let before_format = match target {
            PrintTo::Console => vec![],
            PrintTo::Stream => vec![self.library_type("FILE")?.pointer()],
            PrintTo::Text => vec![characters.clone().pointer()],
            PrintTo::BoundedText => vec![characters.clone().pointer(), Scalar::U64.into()],
        };
        let Some(format) = arguments.get(before_format.len()) else {
            return self.error("The format is missing: a string in quotes, such as `\"%d\\n\"`.");
        };
        if format.ty.element().is_none_or(|element| !element.is_like(&characters)) {
            return self.error("The format must be a string in quotes.");
        }
        for (index, ty) in before_format.iter().enumerate() {
            let argument = arguments.remove(index);
            arguments.insert(index, self.convert(argument, ty)?);
        }
        Ok(applied(Intrinsic::Print(target), arguments, Scalar::I32))
    }

    fn library_type(&mut self, name: &str) -> Checked<Type> {
        let written = crate::ast::TypeName::named(name.into(), Default::default());
        self.as_library(true, |this| this.resolve(&written))
    }

    /// `name` is without its two underscores.
    fn primitive(&mut self, name: &str, mut arguments: Vec<Expr>) -> Checked<Expr> {
        if let Some(value) = self.fact(name, &arguments) {
            let fact = Expr::number(Scalar::I32, value.into());
            return Ok(Expr { ty: Type::from(Scalar::I32).qualified(self.uniform()), ..fact });
        }
        let ty = arguments.first().map_or(Kind::Void.into(), |first| first.ty.plain(false));
        let scalar = ty.numeric().map_or(Scalar::U32, |(scalar, _)| scalar);
        let uniform = |scalar: Scalar| Type::from(scalar).qualified(self.uniform());
        let device =
            |function, arguments, ty: Type| applied(Intrinsic::Device(function), arguments, ty);
        let word = Type::from(Scalar::U32);
        let void = Type::from(Kind::Void);
        let (family, member) = name.split_once('_').unwrap_or((name, ""));
        Ok(match (family, member) {
            ("op", _) if let Some(op) = operation(member) => {
                let result = if op == Op::Exponent { Scalar::I32 } else { scalar };
                applied(Intrinsic::Compute(op), arguments, result)
            }
            ("lane", "index") => {
                device(DeviceFunction::LaneIndex, arguments, word.plain(self.is(Language::Ispc)))
            }
            ("lane", "id") => device(DeviceFunction::LaneId, arguments, word),
            ("group", "id") => device(DeviceFunction::WorkgroupId, arguments, word),
            ("group", "count") => device(DeviceFunction::WorkgroupCount, arguments, word),
            ("group", "size") => device(DeviceFunction::WorkgroupSize, arguments, word),
            ("lanes", "") => device(DeviceFunction::Lanes, arguments, uniform(Scalar::I32)),
            ("ballot", "") => device(DeviceFunction::Ballot, arguments, uniform(Scalar::U64)),
            ("barrier", "") => device(DeviceFunction::Barrier, arguments, void),
            ("subgroup", "barrier") => device(DeviceFunction::SubgroupBarrier, arguments, void),
            ("fence", "") => device(DeviceFunction::Fence, arguments, void),
            ("is", "constant") => applied(Intrinsic::IsConstant, arguments, uniform(Scalar::I32)),
            ("on", "host") => applied(Intrinsic::IsOnHost, arguments, uniform(Scalar::I32)),
            ("unsigned", "") => {
                applied(Intrinsic::Reinterpret, arguments, Scalar::integer(scalar.size(), false))
            }
            // The first argument's bits, as the second's type.
            ("bits", "") if let Some(to) = arguments.pop().and_then(|like| like.ty.scalar()) => {
                applied(Intrinsic::Reinterpret, arguments, to)
            }
            ("first" | "shuffle" | "reduce" | "inclusive" | "exclusive", _)
                if ty.numeric().is_some() =>
            {
                self.collective(family, operation(member), arguments)?
            }
            ("atomic", _) => self.atomic(member, arguments)?,
            ("require", "") if let Some(otherwise) = arguments[1].text().cloned() => {
                let holds = self.truth(arguments.remove(0))?;
                applied(Intrinsic::Require(otherwise), vec![holds], void)
            }
            ("allocate", "") => applied(Intrinsic::Allocate, arguments.split_off(1), ty.pointer()),
            ("launch", "") => self.launch_lambda(arguments)?,
            ("copy", "bytes") => applied(Intrinsic::CopyBytes, arguments, void),
            ("fill", "bytes") => applied(Intrinsic::FillBytes, arguments, void),
            // The first argument only gives the type of the result.
            ("service", _) if let Some(service) = Service::named(member) => {
                applied(Intrinsic::Service(service), arguments.split_off(1), ty)
            }
            _ => return self.refuse(name, &Operand::all(&arguments)),
        })
    }

    /// What the types of the arguments alone decide.
    fn fact(&self, name: &str, arguments: &[Expr]) -> Option<u32> {
        if name == "width" {
            return Some(self.syntax.width);
        }
        let argument = arguments.first()?;
        let (scalar, len) = argument.ty.numeric().unwrap_or((Scalar::U32, 1));
        let is_shared = |target: Type| target.qualifiers.space == AddressSpace::Local;
        Some(match name {
            "is_float" => scalar.is_float().into(),
            "is_signed" => scalar.is_signed().into(),
            "is_shared" => argument.ty.element().is_some_and(is_shared).into(),
            "is_varying" => argument.varies().into(),
            "components" => len.next_power_of_two() as u32,
            _ => return None,
        })
    }

    fn collective(
        &mut self,
        family: &str,
        combine: Option<Op>,
        mut arguments: Vec<Expr>,
    ) -> Checked<Expr> {
        let op = match (family, combine) {
            ("reduce", Some(op)) => Collective::Reduce(op),
            ("inclusive", Some(op)) => Collective::InclusiveScan(op),
            ("exclusive", Some(op)) => Collective::ExclusiveScan(op),
            ("shuffle", _) => Collective::Shuffle,
            _ => Collective::First,
        };
        let is_uniform = match op {
            Collective::Reduce(_) | Collective::First => true,
            Collective::InclusiveScan(_) | Collective::ExclusiveScan(_) => false,
            Collective::Shuffle => {
                let lane = self.cast(arguments.remove(1), &Scalar::U32.into())?;
                arguments.push(lane);
                !arguments[1].varies()
            }
        };
        let varies = !is_uniform && self.is(Language::Ispc);
        let ty = arguments[0].ty.plain(varies).qualified(self.uniform());
        Ok(applied(Intrinsic::Device(DeviceFunction::Collective(op)), arguments, ty))
    }

    /// The arguments are a pointer, the value, and for `compare` the one that is expected. The
    /// result has the place instead of the pointer.
    fn atomic(&mut self, name: &str, mut arguments: Vec<Expr>) -> Checked<Expr> {
        let op = match name {
            "load" => AtomicOp::Load,
            "exchange" => AtomicOp::Exchange,
            "compare" => AtomicOp::CompareExchange,
            _ => AtomicOp::Update(operation(name).unwrap_or(Op::Add)),
        };
        let pointer = arguments.remove(0);
        let message = format!("There is no such atomic for `{}`.", self.name_of(&pointer.ty));
        let target = self.dereference(pointer)?;
        let takes_floats = matches!(op, AtomicOp::Exchange | AtomicOp::Load)
            || (op == AtomicOp::Update(Op::Add) && self.is(Language::Cuda))
            || self.is(Language::Ispc);
        let fits = |scalar: &Scalar| scalar.size() >= 4 && (takes_floats || !scalar.is_float());
        let Some(scalar) =
            target.ty.scalar().filter(fits).filter(|_| !target.ty.qualifiers.is_const)
        else {
            let help = "Use 32-bit integers, or retry a compare-and-swap on the value's bits.";
            return self.error_with(message, help);
        };
        let mut operands = vec![target];
        for argument in arguments {
            operands.push(self.convert(argument, &scalar.into())?);
        }
        Ok(applied(Intrinsic::Device(DeviceFunction::Atomic(op)), operands, scalar))
    }
}
