//! The module as text, for the Compiled view.

use crate::Compiled;
use base::source::Span;
use std::ops::Range;

impl Compiled {
    /// Each line, with the source that it came from.
    pub fn listing(&self) -> Vec<(String, Option<Span>)> {
        let bytes = self.code.bytes(self.kernels.values().any(|kernel| kernel.threads > 1));
        let mut text = String::new();
        let lines = wasmprinter::Config::new()
            .offsets_and_lines(&bytes, &mut text)
            .expect("the module is well formed");
        let functions = Compiled::workgroup_functions(&bytes);

        let mut listing = vec![];
        for (offset, line) in lines {
            let span = offset.and_then(|offset| self.origin(&functions, offset as u32));
            listing.push((line.trim_end().to_owned(), span));
        }
        listing
    }

    /// Where in the module each kernel's workgroup function has its instructions.
    fn workgroup_functions(bytes: &[u8]) -> Vec<Range<u32>> {
        let payloads = wasmparser::Parser::new(0).parse_all(bytes).flatten();
        let bodies = payloads.filter_map(|payload| match payload {
            wasmparser::Payload::CodeSectionEntry(body) => {
                body.get_binary_reader_for_operators().ok()
            }
            _ => None,
        });
        // Each kernel has two functions, and the second is the loop over the grid.
        let code = bodies.step_by(2);
        code.map(|reader| reader.original_position() as u32..reader.range().end as u32).collect()
    }

    fn origin(&self, functions: &[Range<u32>], offset: u32) -> Option<Span> {
        let index = functions.partition_point(|function| function.end <= offset);
        let within = offset.checked_sub(functions.get(index)?.start)?;
        let origins = &self.origins[index];
        let (_, span) = origins[..origins.partition_point(|&(from, _)| from <= within)].last()?;
        Some(*span).filter(|span| !span.is_empty())
    }
}
