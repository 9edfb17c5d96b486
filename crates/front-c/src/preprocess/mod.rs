//! The preprocessor: from lines of tokens to one list of tokens, without directives or macros.
//!
//! A macro's arguments may run over several lines, and even past an `#if`. So ordinary lines are
//! only gathered, and are expanded when a `#define` or `#undef` is about to change their meaning.
//! `#include` reads only the source's own headers: what the standard ones declare is in the
//! library.

mod conditional;
mod definition;
mod expand;
mod include;
mod substitute;
#[cfg(test)]
mod tests;

pub use definition::Macros;
pub use include::Include;

use crate::Found;
use crate::token::{self, Kind, Name, Token};
use base::finding::Finding;
use base::source::{Source, Span};
use base::{limits, words};
use conditional::Conditionals;
use definition::Macro;
use std::collections::VecDeque;
use std::rc::Rc;

/// What `#pragma unroll` leaves, before its argument in brackets.
pub const UNROLL: &str = "__unroll";

/// Those that a misspelt directive is compared with.
const COMMON_DIRECTIVES: [&str; 6] = ["define", "include", "pragma", "ifdef", "ifndef", "endif"];

pub struct Preprocessor<'a> {
    pub macros: Macros,
    /// Those that neither the source's own files nor the library stand for.
    pub missing_headers: Vec<Include>,
    source: &'a Source,
    /// The headers that have said `#pragma once`.
    read_once: Vec<Span>,
    include_count: usize,
    /// The macros whose expansions are being read, outermost first.
    expanding: Vec<Name>,
    /// How many macros are having their arguments expanded.
    argument_depth: usize,
    tokens_made: usize,
    /// The next value of `__COUNTER__`.
    counter: u32,
}

/// A line that starts with `#`.
struct Directive<'a> {
    name: &'a Token,
    operands: &'a [Token],
    span: Span,
}

/// How far one run has come.
struct Progress {
    unread: VecDeque<Vec<Token>>,
    unexpanded: Vec<Token>,
    finished: Vec<Token>,
}

impl<'a> Preprocessor<'a> {
    pub fn new(macros: Macros, source: &'a Source) -> Self {
        Preprocessor {
            macros,
            missing_headers: vec![],
            source,
            read_once: vec![],
            include_count: 0,
            expanding: vec![],
            argument_depth: 0,
            tokens_made: 0,
            counter: 0,
        }
    }

    pub fn run(&mut self, lines: Vec<Vec<Token>>) -> Found<Vec<Token>> {
        let mut progress = Progress { unread: lines.into(), unexpanded: vec![], finished: vec![] };
        let mut conditionals = Conditionals::default();
        while let Some(line) = progress.unread.pop_front() {
            match &line[..] {
                [hash] if hash.is("#") => {}
                [hash, name, operands @ ..] if hash.is("#") => {
                    let span = hash.span.to(operands.last().unwrap_or(name).span);
                    let directive = Directive { name, operands, span };
                    if directive.is_conditional() {
                        conditionals.follow(&directive, || self.holds(&directive))?;
                    } else if conditionals.are_live() {
                        self.obey(&directive, &mut progress)?;
                    }
                }
                _ if conditionals.are_live() => progress.unexpanded.extend(line),
                _ => {}
            }
        }
        conditionals.finish()?;
        self.expand_gathered(&mut progress)?;
        Ok(progress.finished)
    }

    fn expand_gathered(&mut self, progress: &mut Progress) -> Found<()> {
        let gathered = std::mem::take(&mut progress.unexpanded);
        progress.finished.extend(self.expand(gathered)?);
        Ok(())
    }

    fn obey(&mut self, directive: &Directive, progress: &mut Progress) -> Found<()> {
        let Directive { name, operands, span } = *directive;
        match &*name.text {
            "define" => {
                self.expand_gathered(progress)?;
                let name = directive.macro_name()?;
                let definition = Macro::read(name, &operands[1..])?;
                self.macros.insert(name.text.clone(), Rc::new(definition));
            }
            "undef" => {
                self.expand_gathered(progress)?;
                self.macros.remove(&directive.macro_name()?.text);
            }
            "include" => {
                for line in self.include(directive)?.into_iter().rev() {
                    progress.unread.push_front(line);
                }
            }
            "pragma" => match operands {
                [first, ..] if first.is("pack") => {
                    return Err(Finding::unsupported(span, "`#pragma pack`"));
                }
                [first, ..] if first.is("once") => {
                    if let Some(header) = self.source.header_of(span) {
                        self.read_once.push(header.span);
                    }
                }
                _ => progress.unexpanded.extend(pragma_tokens(operands, span)),
            },
            "error" => {
                let reason = token::spell(operands);
                let message = format!("The source stops here with `#error`: {reason}");
                return Err(Finding::error(span, message));
            }
            "line" | "warning" => {}
            other => {
                let hint = words::suggestion(other, COMMON_DIRECTIVES);
                return Err(Finding::error(span, format!("`#{other}` is not a directive.{hint}")));
            }
        }
        Ok(())
    }

    /// The lines of the header that `directive` names, if it is one of the source's own.
    fn include(&mut self, directive: &Directive) -> Found<Vec<Vec<Token>>> {
        let include = Include::read(directive.operands, directive.span);
        let Some(header) = include.find(self.source) else {
            if !include.is_standard() {
                self.missing_headers.push(include);
            }
            return Ok(vec![]);
        };
        self.include_count += 1;
        if self.include_count > limits::INCLUDES {
            let help = "A header that includes itself needs `#pragma once` or a guard.";
            let error = Finding::error(directive.span, "Headers are included here without end.");
            return Err(error.help(help).into());
        }
        if self.read_once.contains(&header) {
            return Ok(vec![]);
        }
        let start = header.start as usize;
        token::lines(self.source.slice(header), |range| {
            Span::new(start + range.start, start + range.end)
        })
    }
}

impl Directive<'_> {
    fn is_conditional(&self) -> bool {
        self.name.is_any(&["if", "ifdef", "ifndef", "elif", "else", "endif"])
    }

    fn macro_name(&self) -> Found<&Token> {
        match self.operands.first() {
            Some(name) if name.kind == Kind::Word => Ok(name),
            _ => {
                let message = format!("`#{}` needs a name after it.", self.name.text);
                Err(Finding::error(self.name.span, message))
            }
        }
    }
}

/// What a pragma leaves for the parser: `__unroll(count)` for `unroll`, and for any other nothing.
fn pragma_tokens(operands: &[Token], span: Span) -> Vec<Token> {
    let count = match operands {
        [name, count @ ..] if name.is("unroll") => count,
        _ => return vec![],
    };
    let mut tokens =
        vec![Token::new(Kind::Word, UNROLL, span), Token::new(Kind::Symbol, "(", span)];
    tokens.extend_from_slice(count);
    tokens.push(Token::new(Kind::Symbol, ")", span));
    tokens
}
