//! `printf`, and ISPC's `print`, whose `%` takes any value.

use super::*;

impl Lowerer<'_> {
    /// Leaves a format with one conversion for each register, which already has the type that the conversion names.
    pub(super) fn print(&mut self, arguments: &[Value]) -> Found<Value> {
        let Some((Value { at: At::Text(text), .. }, rest)) = arguments.split_first() else {
            return self.error("The first argument must be a string in quotes.");
        };
        let (mut text, mut rest, mut format, mut values) =
            (&**text, rest.iter(), String::new(), vec![]);
        while let Some((before, after)) = text.split_once('%') {
            let end = if self.is(Language::Ispc) {
                Some(0)
            } else {
                after.find(|c| "diouxXfFeEgGaAcsp%".contains(c)).map(|at| at + 1)
            };
            let Some((written, after)) = end.map(|end| after.split_at(end)) else {
                return self.error("This format ends inside a conversion.");
            };
            (format, text) = (format + before, after);
            let flags = written.split(|c: char| c.is_alphabetic()).next().unwrap_or_default();
            // The limit keeps a width from asking for a gigabyte of spaces.
            if flags.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() > 3) {
                return self.unsupported("a field of more than 999 characters");
            }
            for _ in flags.matches('*') {
                let width =
                    self.integer(rest.next().cloned().unwrap_or(Value::void()), "A field's width")?;
                values.push(self.b.clamp_to(width, 0.0, 999.0));
            }
            let Some(argument) = (written != "%").then(|| rest.next()) else {
                format += "%%";
                continue;
            };
            match argument.map(|argument| (argument, &argument.at, argument.ty.numeric())) {
                Some((_, At::Text(text), _)) if !flags.contains('*') => {
                    format += &fish_printf::sprintf!(format!("%{flags}s").as_str(), &**text)
                        .replace('%', "%%")
                }
                Some((argument, _, Some((scalar, len)))) => {
                    let conversion = written.chars().last().unwrap_or(if scalar.is_float() {
                        'f'
                    } else if scalar.is_signed() {
                        'd'
                    } else {
                        'u'
                    });
                    if "fFeEgGaA".contains(conversion) != scalar.is_float()
                        || "sp".contains(conversion)
                    {
                        return self.error(format!(
                            "`%{written}` does not print `{}`.",
                            self.name_of(&argument.ty)
                        ));
                    }
                    let size = if written.contains("hh") || conversion == 'c' {
                        1
                    } else if written.contains('h') && !written.contains("hl") {
                        2
                    } else {
                        scalar.size().max(4)
                    };
                    let to = if scalar.is_float() {
                        scalar
                    } else {
                        Scalar::integer(size, "di".contains(conversion))
                    };
                    format += &vec![format!("%{flags}{conversion}"); len].join(",");
                    values.extend(
                        self.read(argument)?.into_iter().map(|reg| self.b.convert(reg, to)),
                    );
                }
                Some(_) => {
                    return self.unsupported(
                        "printing anything but numbers, vectors and strings in quotes",
                    );
                }
                None => return self.error(format!("There is no argument for `%{written}`.")),
            }
        }
        self.b.emit(Inst::Print { format: (format + text).into(), values });
        Ok(self.number(Scalar::I32, 0))
    }
}
