//! Reads the format of a `printf`.

/// Keeps a width from asking for a gigabyte of spaces.
pub const WIDEST: u16 = 999;

#[derive(Debug, PartialEq)]
pub enum Piece<'a> {
    Text(&'a str),
    Conversion(Conversion<'a>),
}

#[derive(Debug, Default, PartialEq)]
pub struct Conversion<'a> {
    /// All that follows the `%`.
    pub written: &'a str,
    /// The flags, the width and the precision.
    pub flags: &'a str,
    /// Such as `ll`.
    pub length: &'a str,
    /// `None` where the value's type decides.
    pub letter: Option<char>,
}

#[derive(Debug, PartialEq)]
pub enum Error {
    Unfinished,
    TooWide,
}

impl Conversion<'_> {
    /// How many arguments give its width and precision.
    pub fn stars(&self) -> usize {
        self.flags.matches('*').count()
    }

    /// The bytes that an integer is cut down to, if fewer than an `int`'s.
    pub fn narrow_size(&self) -> Option<u32> {
        match self.length {
            _ if self.letter == Some('c') || self.length.ends_with("hh") => Some(1),
            length if length.ends_with('h') => Some(2),
            _ => None,
        }
    }
}

pub fn takes_float(letter: char) -> bool {
    "fFeEgGaA".contains(letter)
}

pub fn pieces(mut format: &str) -> Result<Vec<Piece<'_>>, Error> {
    let mut pieces = vec![];
    while let Some((before, after)) = format.split_once('%') {
        pieces.push(Piece::Text(before));
        let last = after.find(|c| "diouxXfFeEgGaAcsp%".contains(c)).ok_or(Error::Unfinished)?;
        let (written, rest) = after.split_at(last + 1);
        format = rest;
        if written == "%" {
            pieces.push(Piece::Text("%"));
            continue;
        }
        let flags_end = written.find(char::is_alphabetic).unwrap_or(last);
        let flags = &written[..flags_end];
        let mut numbers = flags.split(|c: char| !c.is_ascii_digit());
        if numbers.any(|digits| digits.trim_start_matches('0').len() > 3) {
            return Err(Error::TooWide);
        }
        let length = &written[flags_end..last];
        let letter = written.chars().last();
        pieces.push(Piece::Conversion(Conversion { written, flags, length, letter }));
    }
    pieces.push(Piece::Text(format));
    Ok(pieces)
}

/// The pieces of a format in which a bare `%` takes any value.
pub fn placeholders(format: &str) -> Vec<Piece<'_>> {
    let pair = |text| [Piece::Conversion(Conversion::default()), Piece::Text(text)];
    format.split('%').flat_map(pair).skip(1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_conversion_is_taken_apart() {
        let conversion =
            Conversion { written: "-*.3lld", flags: "-*.3", length: "ll", letter: Some('d') };
        assert_eq!(conversion.stars(), 1);
        let wanted = ["a", "%", " "].map(Piece::Text).into_iter();
        let wanted: Vec<_> =
            wanted.chain([Piece::Conversion(conversion), Piece::Text("!")]).collect();
        assert_eq!(pieces("a%% %-*.3lld!"), Ok(wanted));
    }

    #[test]
    fn bad_formats_are_refused() {
        assert_eq!(pieces("100%"), Err(Error::Unfinished));
        assert_eq!(pieces("%1000d"), Err(Error::TooWide));
    }
}
