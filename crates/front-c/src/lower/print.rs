//! A kernel's `printf`, and ISPC's `print`, whose `%` takes any value.
//!
//! The format is read now. What is left for run time has one conversion for each register, and each
//! register already has the type that its conversion names.

use super::{Lowered, Lowerer};
use crate::tree::{Expr, PrintTo};
use base::format::{self, Conversion, Piece};
use base::language::Language;
use ir::{Inst, Reg, Scalar};

#[derive(Default)]
struct Printed {
    format: String,
    values: Vec<Reg>,
}

impl Lowerer<'_> {
    pub(super) fn print(&mut self, target: PrintTo, arguments: &[Expr]) -> Lowered<Vec<Reg>> {
        if target != PrintTo::Console {
            return self.error_with("Only the host has this function.", "A kernel has `printf`.");
        }
        let Some(text) = arguments[0].text() else {
            return self.error("The first argument must be a string in quotes.");
        };
        let pieces = match self.is(Language::Ispc) {
            true => format::placeholders(text),
            false => format::pieces(text).or_else(|error| match error {
                format::Error::Unfinished => self.error("This format ends inside a conversion."),
                format::Error::TooWide => self.unsupported("a field of more than 999 characters"),
            })?,
        };
        let mut rest = arguments[1..].iter();
        let mut printed = Printed::default();
        for piece in pieces {
            match piece {
                Piece::Text(text) => printed.format += &text.replace('%', "%%"),
                Piece::Conversion(conversion) => {
                    self.print_one(&conversion, &mut rest, &mut printed)?
                }
            }
        }
        self.builder.emit(Inst::Print { format: printed.format.into(), values: printed.values });
        Ok(vec![self.builder.constant(Scalar::I32, 0)])
    }

    fn print_one(
        &mut self,
        conversion: &Conversion,
        rest: &mut std::slice::Iter<Expr>,
        printed: &mut Printed,
    ) -> Lowered<()> {
        let Conversion { written, flags, .. } = conversion;
        for _ in 0..conversion.stars() {
            let is_whole = |width: &&Expr| width.ty.scalar().is_some_and(Scalar::is_integer);
            let Some(width) = rest.next().filter(is_whole) else {
                return self.error("A field's width must be a whole number.");
            };
            let width = self.register(width)?;
            printed.values.push(self.builder.clamp_to(width, 0.0, format::WIDEST.into()));
        }
        let Some(argument) = rest.next() else {
            return self.error(format!("There is no argument for `%{written}`."));
        };
        if let Some(text) = argument.text().filter(|_| conversion.stars() == 0) {
            let field = fish_printf::sprintf!(format!("%{flags}s").as_str(), &**text);
            printed.format += &field.replace('%', "%%");
            return Ok(());
        }
        let Some((scalar, len)) = argument.ty.numeric() else {
            return self
                .unsupported("printing anything but numbers, vectors and strings in quotes");
        };
        let letter = conversion.letter.unwrap_or(match scalar {
            _ if scalar.is_float() => 'f',
            _ if scalar.is_signed() => 'd',
            _ => 'u',
        });
        if format::takes_float(letter) != scalar.is_float() || matches!(letter, 's' | 'p') {
            let ty = self.types().name_of(&argument.ty);
            return self.error(format!("`%{written}` does not print `{ty}`."));
        }
        let size = conversion.narrow_size().unwrap_or(scalar.size().max(4));
        let is_signed = matches!(letter, 'd' | 'i');
        let to = if scalar.is_float() { scalar } else { Scalar::integer(size, is_signed) };
        printed.format += &vec![format!("%{flags}{letter}"); len].join(",");
        for reg in self.registers(argument)? {
            printed.values.push(self.builder.convert(reg, to));
        }
        Ok(())
    }
}
