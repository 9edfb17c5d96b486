//! Places in a kernel's text.

use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// A range of bytes in the learner's source.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// A kernel's text and that of its headers, with their lines indexed. Clones share the text.
///
/// The files lie end to end, the main one first, so that one [`Span`] can be in any of them.
#[derive(Clone, Debug, Default)]
pub struct Source {
    all: Rc<str>,
    line_starts: Rc<[u32]>,
    main: Span,
    headers: Rc<[Header]>,
}

#[derive(Clone, Debug)]
pub struct Header {
    pub name: String,
    pub span: Span,
}

impl Source {
    pub fn new(text: &str) -> Source {
        Source::with_headers(text, [])
    }

    /// `headers` gives each one's name and text.
    pub fn with_headers<'a>(
        text: &str,
        headers: impl IntoIterator<Item = (&'a String, &'a String)>,
    ) -> Source {
        let mut all = as_compiled(text);
        let main = Span::new(0, all.len());
        let append = |(name, text): (&String, &'a String)| {
            all.push('\n');
            let start = all.len();
            all.push_str(&as_compiled(text));
            Header { name: name.clone(), span: Span::new(start, all.len()) }
        };
        let headers = headers.into_iter().map(append).collect();
        let later_starts = all.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = [0].into_iter().chain(later_starts).collect();
        Source { all: all.into(), line_starts, main, headers }
    }

    /// That of the main file.
    pub fn text(&self) -> &str {
        self.slice(self.main)
    }

    /// That of every file.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        [self.text()].into_iter().chain(self.headers.iter().map(|header| self.slice(header.span)))
    }

    pub fn headers(&self) -> &[Header] {
        &self.headers
    }

    /// `None` for a span in the main file.
    pub fn header_of(&self, span: Span) -> Option<&Header> {
        self.headers.iter().rfind(|header| header.span.start <= span.start)
    }

    pub fn slice(&self, span: Span) -> &str {
        self.all.get(span.range()).unwrap_or("")
    }

    /// The text of `span` on one line, for quoting in a sentence.
    pub fn quote(&self, span: Span) -> String {
        self.slice(span).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The 1-based line of its own file on which `span` starts.
    pub fn line(&self, span: Span) -> u32 {
        let lines_to =
            |offset: u32| self.line_starts.partition_point(|&start| start <= offset) as u32;
        let earlier = self.header_of(span).map_or(0, |header| lines_to(header.span.start) - 1);
        lines_to(span.start) - earlier
    }

    /// Such as "7", or "7 of checks.h".
    pub fn line_name(&self, span: Span) -> String {
        match self.header_of(span) {
            Some(header) => format!("{} of {}", self.line(span), header.name),
            None => self.line(span).to_string(),
        }
    }

    pub fn line_count(&self) -> usize {
        self.line(Span { start: self.main.end, ..self.main }) as usize
    }
}

/// Drops a byte order mark. A carriage return that stands alone ends a line, as it does for GCC.
fn as_compiled(text: &str) -> String {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let stretches: Vec<String> = text.split("\r\n").map(|own| own.replace('\r', "\n")).collect();
    stretches.join("\r\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_ends_one_line() {
        let source = Source::new("\u{feff}a\rb\r\nc\nd");
        assert_eq!(source.text(), "a\nb\r\nc\nd");
        assert_eq!(source.line(Span::new(7, 8)), 4);
    }
}
