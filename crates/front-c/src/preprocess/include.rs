//! What an `#include` asks for, and which of the source's own headers that is.

use crate::token::{self, Kind, Token};
use base::finding::{Finding, Repair};
use base::source::{Source, Span};

/// The headers whose declarations the library has, at least in part, or that declare nothing
/// that is needed.
const STANDARD: &str = "assert.h cassert cctype cfloat climits cmath cstddef cstdint cstdio \
    cstdlib cstring ctime ctype.h cuda.h cuda_runtime.h cuda_runtime_api.h device_functions.h \
    device_launch_parameters.h float.h inttypes.h limits.h math.h stdbool.h stddef.h stdint.h \
    stdio.h stdlib.h string.h sys/time.h time.h vector_functions.h vector_types.h cinttypes \
    amp.h amp_math.h cooperative_groups.h";

/// How the names of the CUDA toolkit's other headers begin.
const TOOLKIT: &str = "cublas curand cufft cusparse cusolver cudnn cub/ thrust/ cuda/ cuda_fp \
    cuda_bf16 cuda_profiler nvToolsExt nvtx3/ mma.h";

pub struct Include {
    pub name: String,
    /// In quotes, as a program's own headers are, and not in angle brackets.
    is_quoted: bool,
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

    /// Whether it is one that the program should have come with. The toolkit's are often quoted
    /// too.
    pub fn is_programs_own(&self) -> bool {
        self.is_quoted && !TOOLKIT.split_whitespace().any(|start| self.name.starts_with(start))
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
        let help = "Paste its text in place of this line. Or open it together with the program in \
                    the page, or name its folder with `-I` on the command line.";
        let repair = Some(Repair::KernelAlone);
        Finding { repair, ..Finding::error(self.span, message).help(help) }.into()
    }
}
