//! The host's `printf` family, which reads its format when it runs, and reading numbers from text.

use super::runtime::{Halt, Serving};
use base::finding::Finding;
use base::format::{self, Conversion, Piece};
use experiment::report::Stream;
use host::{Pointer, Value};
use ir::Scalar;

/// A conversion's flags, width and precision, once any `*` has been given its number.
#[derive(Debug, Default, PartialEq)]
struct Field {
    flags: String,
    width: usize,
    precision: Option<usize>,
}

impl Field {
    /// `None` if `written` is not what may come between `%` and a conversion's length.
    fn read(written: &str, mut next_star: impl FnMut() -> i64) -> Option<Field> {
        let sizes = written.trim_start_matches(['-', '+', ' ', '#', '0', '\'']);
        let mut flags = written[..written.len() - sizes.len()].replace('\'', "");
        let mut number = |text: &str| match text {
            "" => Some(0),
            "*" => Some(next_star().clamp(-i64::from(format::WIDEST), format::WIDEST.into())),
            digits => digits.parse::<u16>().ok().map(i64::from),
        };
        let (width, precision) = match sizes.split_once('.') {
            Some((width, precision)) => (number(width)?, Some(number(precision)?)),
            None => (number(sizes)?, None),
        };
        if width < 0 {
            flags.push('-');
        }
        let precision = precision.and_then(|digits| digits.try_into().ok());
        Some(Field { flags, width: width.unsigned_abs() as usize, precision })
    }

    fn number(&self, letter: char, ty: Scalar, bits: u64) -> Vec<u8> {
        let width = if self.width > 0 { self.width.to_string() } else { String::new() };
        let precision = self.precision.map(|digits| format!(".{digits}")).unwrap_or_default();
        let format = format!("%{}{width}{precision}{letter}", self.flags);
        check::formatted(&format, [(ty, bits)]).into_bytes()
    }

    /// C counts the width of text in bytes.
    fn padded(&self, text: &[u8]) -> Vec<u8> {
        let padding = vec![b' '; self.width.saturating_sub(text.len())];
        if self.flags.contains('-') { [text, &padding].concat() } else { [&padding, text].concat() }
    }
}

impl Serving<'_> {
    pub fn stream(&self, pointer: Pointer) -> Result<Stream, Halt> {
        match pointer.bits() {
            1 => Ok(Stream::Out),
            2 => Ok(Stream::Error),
            _ => Err(self.fault("This stream is neither `stdout` nor `stderr`.").into()),
        }
    }

    pub fn write(&mut self, stream: Stream, data: Pointer, len: u64) -> Result<u64, Halt> {
        if len > 0 {
            let bytes =
                self.heap.arena.read(self.host_bytes(data, len, false)?.address, len as u32);
            self.runtime.output.write(stream, &bytes);
        }
        Ok(len)
    }

    /// `arguments` begin with the format.
    pub fn print(&mut self, stream: Stream, arguments: &[Value]) -> Result<u64, Halt> {
        let text = self.formatted(arguments)?;
        self.runtime.output.write(stream, &text);
        Ok(text.len() as u64)
    }

    pub fn print_to_text(
        &mut self,
        to: Pointer,
        room: u64,
        arguments: &[Value],
    ) -> Result<u64, Halt> {
        let mut text = self.formatted(arguments)?;
        let len = text.len() as u64;
        if room > 0 {
            text.truncate(len.min(room - 1) as usize);
            text.push(0);
            let place = self.host_bytes(to, text.len() as u64, true)?;
            self.heap.arena.write(place.address, &text);
        }
        Ok(len)
    }

    /// The bytes at `pointer` before the first zero, or else the first `most`.
    fn text_at(&self, pointer: Pointer, most: usize) -> Result<Vec<u8>, Halt> {
        const PIECE: u32 = 256;
        let mut text = vec![];
        while text.len() < most {
            let next =
                Pointer { offset: pointer.offset.wrapping_add(text.len() as u32), ..pointer };
            let place = self.host_bytes(next, 1, false)?;
            let piece = self.heap.arena.read(place.address, place.room.min(PIECE));
            let end = piece.iter().position(|&byte| byte == 0);
            text.extend(&piece[..end.unwrap_or(piece.len())]);
            if end.is_some() {
                break;
            }
        }
        text.truncate(most);
        Ok(text)
    }

    fn formatted(&mut self, arguments: &[Value]) -> Result<Vec<u8>, Halt> {
        let format = self.text_at(Pointer::from_bits(arguments[0].bits), usize::MAX)?;
        let format = String::from_utf8_lossy(&format);
        let mut rest = arguments[1..].iter().copied();
        let mut text = vec![];
        // Like glibc, this prints a `%` that begins no conversion as it stands.
        let mut finished = &*format;
        let pieces = loop {
            match format::pieces(finished) {
                Ok(pieces) => break pieces,
                Err(format::Error::Unfinished) => {
                    finished = &finished[..finished.rfind('%').unwrap_or(0)]
                }
                Err(format::Error::TooWide) => {
                    let what = format!("a field of more than {} characters", format::WIDEST);
                    return Err(Halt::Finding(Finding::unsupported(self.span, what)));
                }
            }
        };
        for piece in pieces {
            match piece {
                Piece::Text(plain) => text.extend(plain.bytes()),
                Piece::Conversion(conversion) => {
                    text.extend(self.converted(&conversion, &mut rest)?)
                }
            }
        }
        text.extend(format[finished.len()..].bytes());
        Ok(text)
    }

    fn converted(
        &mut self,
        conversion: &Conversion,
        rest: &mut impl Iterator<Item = Value>,
    ) -> Result<Vec<u8>, Halt> {
        let written = conversion.written;
        let star =
            || rest.next().map_or(0, |value| Scalar::I32.signed(value.bits & Scalar::I32.mask()));
        let is_length = conversion.length.chars().all(|letter| "hlLqjzt".contains(letter));
        let field = Field::read(conversion.flags, star).filter(|_| is_length);
        let (Some(field), Some(letter @ 'A'..)) = (field, conversion.letter) else {
            return Ok(format!("%{written}").into_bytes());
        };
        let Some(Value { ty, bits }) = rest.next() else {
            self.misprint(format!("There is no argument for `%{written}`"));
            return Ok(b"?".into());
        };
        if format::takes_float(letter) != ty.is_float() {
            let given = if ty.is_float() { "a floating-point number" } else { "a whole number" };
            self.misprint(format!("`%{written}` is given {given}"));
            return Ok(b"?".into());
        }
        Ok(match letter {
            's' if bits == 0 => field.padded(b"(null)"),
            's' => field.padded(
                &self.text_at(Pointer::from_bits(bits), field.precision.unwrap_or(usize::MAX))?,
            ),
            'c' => field.padded(&[bits as u8]),
            'p' if bits == 0 => field.padded(b"(nil)"),
            'p' => field.padded(format!("{bits:#x}").as_bytes()),
            _ if ty.is_float() => field.number(letter, ty, bits),
            _ => {
                let usual = if conversion.length.is_empty() { 4 } else { 8 };
                let size = conversion.narrow_size().unwrap_or(usual);
                let read_as = Scalar::integer(size, matches!(letter, 'd' | 'i'));
                field.number(letter, read_as, bits & read_as.mask())
            }
        })
    }

    fn misprint(&mut self, reason: String) {
        let message =
            format!("{reason}, so a real program prints nonsense there. Lanelab prints `?`.");
        let help =
            "Use `%d` for an `int`, `%f` for a `float` or `double`, and `%zu` for a `size_t`.";
        self.runtime.findings.add(self.fault(message).help(help));
    }

    /// As `strtod` does. It stores at `len` how many bytes the number has.
    pub fn read_number(&mut self, text: Pointer, len: Pointer) -> Result<f64, Halt> {
        const LONGEST: usize = 512;
        let text = self.text_at(text, LONGEST)?;
        let (number, used) = leading_number(&text);
        let place = self.host_bytes(len, 4, true)?;
        self.heap.arena.write_words(place.address, &[used as u32]);
        Ok(number)
    }
}

/// The longest number that `text` begins with after any spaces, and where that ends.
fn leading_number(text: &[u8]) -> (f64, usize) {
    let start = text.len() - text.trim_ascii_start().len();
    let up_to = |end: usize| Some((str::from_utf8(&text[start..end]).ok()?.parse().ok()?, end));
    (start + 1..=text.len()).rev().find_map(up_to).unwrap_or((0.0, 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_takes_its_number_from_the_arguments() {
        let field =
            |flags: &str, width, precision| Some(Field { flags: flags.into(), width, precision });
        assert_eq!(Field::read("+08.3", || 0), field("+0", 8, Some(3)));
        assert_eq!(Field::read("*.*", || -5), field("-", 5, None));
        assert_eq!(Field::read(".", || 0), field("", 0, Some(0)));
        assert_eq!(Field::read("\n", || 0), None);
    }

    #[test]
    fn a_number_ends_where_it_can_go_no_further() {
        assert_eq!(leading_number(b" -1.5e2x"), (-150.0, 7));
        assert_eq!(leading_number(b"2e+"), (2.0, 1));
        assert_eq!(leading_number(b"  x"), (0.0, 0));
    }
}
