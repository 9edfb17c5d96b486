//! What an `#include` asks for, and which of the source's own headers that is.

use crate::token::{self, Kind, Token};
use base::finding::Finding;
use base::source::{Source, Span};

/// The headers whose declarations the library has, at least in part, or that declare nothing
/// that is needed.
const STANDARD: &str = "assert.h cassert cctype cfloat climits cmath cstddef cstdint cstdio \
    cstdlib cstring ctime ctype.h cuda.h cuda_runtime.h cuda_runtime_api.h device_functions.h \
    device_launch_parameters.h float.h limits.h math.h stdbool.h stddef.h stdint.h stdio.h \
    stdlib.h string.h sys/time.h time.h amp.h amp_math.h cooperative_groups.h";

pub struct Include {
    pub name: String,
    /// In quotes, as a program's own headers are, and not in angle brackets.
    pub is_quoted: bool,
    span: Span,
}

impl Include {
    /// `operand` is what follows the word `include` in the directive at `span`.
    pub fn read(operand: &[Token], span: Span) -> Include {
        let is_quoted = operand.first().is_some_and(|first| first.kind == Kind::Text);
        let name = token::spell(operand).trim_matches(['"', '<', '>']).to_owned();
        Include { name, is_quoted, span }
    }

    pub fn is_standard(&self) -> bool {
        STANDARD.split_whitespace().any(|name| name == self.name)
    }

    /// The header's text.
    pub fn find(&self, source: &Source) -> Option<Span> {
        let includer = source.header_of(self.span).map(|header| header.name.as_str());
        experiment::header_names(includer, &self.name).into_iter().find_map(|name| {
            source.headers().iter().find(|header| header.name == name).map(|header| header.span)
        })
    }

    pub fn not_found(&self) -> Box<Finding> {
        let message = format!("The header `{}` is not among the program's files.", self.name);
        let help = "Put it beside the program, or paste its text in place of this line.";
        Finding::error(self.span, message).help(help).into()
    }
}
