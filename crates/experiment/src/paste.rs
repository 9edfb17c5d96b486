//! Reads values pasted from a spreadsheet, Python, NumPy or C.

use crate::{Error, number};
use base::scalar::Scalar;

/// The register bits of every value in `text`, in reading order.
pub fn values(scalar: Scalar, text: &str) -> Result<Vec<u64>, Error> {
    let text = without_comments(text.trim_start_matches('\u{feff}'));
    if text.contains("...") || text.contains('…') {
        return Err(Error::Elided);
    }
    let (body, bracketed) = inside_brackets(&text);
    let mut lines: Vec<&str> = body.lines().filter(|line| !line.trim().is_empty()).collect();
    let is_header = |line: &str| {
        cells(line).all(|cell| {
            !cell.starts_with(|c: char| c.is_ascii_digit())
                && number::parse(Scalar::F64, cell).is_err()
        })
    };
    while lines.len() > 1 && is_header(lines[0]) {
        lines.remove(0);
    }
    if !bracketed && let Some(cell) = ambiguous_comma(&lines) {
        return Err(Error::AmbiguousComma(cell.to_owned()));
    }
    let parse = |(index, cell)| {
        number::parse(scalar, cell)
            .map_err(|cause| Error::PastedValue { position: index + 1, cause })
    };
    let values: Vec<u64> =
        lines.into_iter().flat_map(cells).enumerate().map(parse).collect::<Result<_, _>>()?;
    if values.is_empty() { Err(Error::NothingPasted) } else { Ok(values) }
}

fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || ",;[]{}()\"'".contains(c))
        .filter(|cell| !cell.is_empty())
}

fn without_comments(text: &str) -> String {
    let mut pieces = text.split("/*");
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    kept.extend(pieces.map(|piece| piece.split_once("*/").map_or("", |(_, after)| after)));
    let code = kept.split(['\n', '\r']).map(|line| {
        line.split("//").next().unwrap_or_default().split("# ").next().unwrap_or_default()
    });
    code.collect::<Vec<_>>().join("\n")
}

/// The list in `int a[4] = {…};` or `np.array([…], dtype=float32)`.
fn inside_brackets(text: &str) -> (&str, bool) {
    let list = match text.split_once('=') {
        Some((name, value)) if !name.contains(',') && !name.contains('(') => value,
        _ => text,
    };
    match (list.find(['[', '{']), list.rfind([']', '}'])) {
        (Some(open), Some(close)) if open < close && !list[..open].contains('\n') => {
            (&list[open..close], true)
        }
        _ => (list, list.trim_start().starts_with('(')),
    }
}

/// A piece such as `1,5` or `1,000`, where the comma may lie inside a number.
fn ambiguous_comma<'a>(lines: &[&'a str]) -> Option<&'a str> {
    let pieces =
        || lines.iter().flat_map(|line| line.split(|c: char| c.is_whitespace() || c == ';'));
    let inner_commas = |piece: &str| piece.trim_matches(',').matches(',').count();
    let digits_only =
        |piece: &str| piece.chars().all(|c| c.is_ascii_digit() || ",.-+\"".contains(c));
    let thousands = |piece: &str| {
        piece
            .split(',')
            .skip(1)
            .all(|group| group.split('.').next().is_some_and(|digits| digits.len() == 3))
            && piece.contains(",0")
    };
    let is_list = pieces().any(|piece| inner_commas(piece) > 1 && !thousands(piece));
    pieces().find(|piece| {
        !is_list && inner_commas(piece) > 0 && digits_only(piece) && piece.matches('.').count() < 2
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_forms_give_the_same_values() {
        for text in [
            "1 2 1000",
            "1,2,1000",
            "1, 2, 1e3,",
            "\u{feff}value\r\n1\r\n2\r\n1000\r\n",
            "a\tb\tc\n1\t2\t1000",
            "[1, 0b10, 0x3E8]",
            "array([[1.],\n [2.],\n [1000.]], dtype=float32)",
            "x = np.array([1,2,1000])",
            "const float a[3] = { 1.0f, 2.f, /* last */ 1000u }; // three",
            "1;2;1000",
        ] {
            assert_eq!(values(Scalar::U32, text), Ok(vec![1, 2, 1000]), "{text}");
        }
    }

    #[test]
    fn doubtful_forms_are_named() {
        for (text, reason) in [
            ("1,5", "one number or two"),
            ("1,5\t2,25", "one number or two"),
            ("1,000,000", "one number or two"),
            ("1 2 -3", "does not fit u32"),
            ("1 2.5", "not a whole number"),
            ("[0 1 ... 99]", "left out"),
            ("1 two", "`two` is not a number"),
        ] {
            assert!(values(Scalar::U32, text).unwrap_err().to_string().contains(reason), "{text}");
        }
    }
}
