//! The preprocessor. `#include` reads only the source's own headers: what the standard ones declare
//! is in the library.

use super::token::{self, Kind, Name, Token, spell};
use super::{Found, parse};
pub use crate::include::Include;
use base::finding::Finding;
use base::source::{Source, Span};
use base::{limits, words};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// What `#pragma unroll` leaves, before its argument in brackets.
pub const UNROLL: &str = "__unroll";

pub struct Macro {
    parameters: Option<Vec<Name>>,
    is_variadic: bool,
    body: Vec<Token>,
}

pub type Macros = FxHashMap<Name, Rc<Macro>>;

pub struct Preprocessor<'a> {
    pub macros: Macros,
    /// Those that neither the source's own files nor the library stand for.
    pub missing_headers: Vec<Include>,
    source: &'a Source,
    /// The headers that have said `#pragma once`.
    read_once: Vec<Span>,
    includes: usize,
    expanding: Vec<Name>,
    made: usize,
    counter: u32,
    depth: usize,
}

struct Conditional {
    span: Span,
    is_live: bool,
    /// No later arm can be taken.
    is_settled: bool,
}

impl<'a> Preprocessor<'a> {
    pub fn new(macros: Macros, source: &'a Source) -> Self {
        Preprocessor {
            macros,
            missing_headers: vec![],
            source,
            read_once: vec![],
            includes: 0,
            expanding: vec![],
            made: 0,
            counter: 0,
            depth: 0,
        }
    }

    pub fn run(&mut self, lines: Vec<Vec<Token>>) -> Found<Vec<Token>> {
        let (mut output, mut pending, mut open) = (vec![], vec![], Vec::<Conditional>::new());
        let mut lines = std::collections::VecDeque::from(lines);
        while let Some(line) = lines.pop_front() {
            let is_live = open.iter().all(|conditional| conditional.is_live);
            let [hash, name, rest @ ..] = &line[..] else {
                pending.extend(line.into_iter().filter(|token| is_live && !token.is("#")));
                continue;
            };
            let span = hash.span.to(line[line.len() - 1].span);
            let unopened =
                || Finding::error(span, format!("This `#{}` has no `#if` before it.", name.text));
            match &*name.text {
                _ if !hash.is("#") => pending.extend(line.into_iter().filter(|_| is_live)),
                "if" | "ifdef" | "ifndef" => {
                    let holds = is_live && self.condition(name, rest)?;
                    open.push(Conditional { span, is_live: holds, is_settled: holds || !is_live });
                }
                "elif" | "else" => {
                    let last = open.last_mut().ok_or_else(unopened)?;
                    last.is_live =
                        !last.is_settled && (name.is("else") || self.condition(name, rest)?);
                    last.is_settled |= last.is_live;
                }
                "endif" => _ = open.pop().ok_or_else(unopened)?,
                _ if !is_live => {}
                "define" | "undef" => {
                    output.extend(self.expand(std::mem::take(&mut pending))?);
                    self.define(name, rest)?;
                }
                "pragma" if rest.first().is_some_and(|first| first.is("pack")) => {
                    return Err(Finding::unsupported(span, "`#pragma pack`"));
                }
                "pragma" if rest.first().is_some_and(|first| first.is("once")) => {
                    self.read_once.extend(self.source.header_of(span).map(|header| header.span));
                }
                "pragma" => pending.extend(pragma(rest, span)),
                "error" => {
                    return Err(Finding::error(
                        span,
                        format!("The source stops here with `#error`: {}", spell(rest)),
                    ));
                }
                "include" => {
                    for line in self.include(rest, span)?.into_iter().rev() {
                        lines.push_front(line);
                    }
                }
                "line" | "warning" => {}
                other => {
                    let hint = words::suggestion(
                        other,
                        ["define", "include", "pragma", "ifdef", "ifndef", "endif"],
                    );
                    return Err(Finding::error(
                        span,
                        format!("`#{other}` is not a directive.{hint}"),
                    ));
                }
            }
        }
        if let Some(conditional) = open.pop() {
            return Err(Finding::error(conditional.span, "This condition has no `#endif`."));
        }
        output.extend(self.expand(pending)?);
        Ok(output)
    }

    /// The lines of the header that `operand` names, if it is one of the source's own.
    fn include(&mut self, operand: &[Token], span: Span) -> Found<Vec<Vec<Token>>> {
        let include = Include::read(operand, span);
        let Some(header) = include.find(self.source) else {
            if !include.is_standard() {
                self.missing_headers.push(include);
            }
            return Ok(vec![]);
        };
        self.includes += 1;
        if self.includes > limits::INCLUDES {
            let help = "A header that includes itself needs `#pragma once` or a guard.";
            let error = Finding::error(span, "Headers are included here without end.");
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

    fn define(&mut self, directive: &Token, rest: &[Token]) -> Found<()> {
        let Some((name, mut body)) = rest.split_first().filter(|(name, _)| name.kind == Kind::Word)
        else {
            return Err(Finding::error(
                directive.span,
                format!("`#{}` needs a name after it.", directive.text),
            ));
        };
        let (mut parameters, mut is_variadic) = (None, false);
        if body.first().is_some_and(|open| open.is("(") && !open.follows_space) {
            let close = body.iter().position(|token| token.is(")"));
            let close = close
                .ok_or_else(|| Finding::error(name.span, "This macro's parameters have no `)`."))?;
            let named = |list: &[Token]| {
                if list[0].is("...") { "__VA_ARGS__".into() } else { list[0].text.clone() }
            };
            parameters = Some(
                body[1..close]
                    .split(|it| it.is(","))
                    .filter(|list| !list.is_empty())
                    .map(named)
                    .collect(),
            );
            (is_variadic, body) = (body[close - 1].is("..."), &body[close + 1..]);
        }
        self.macros.insert(
            name.text.clone(),
            Rc::new(Macro { parameters, is_variadic, body: body.into() }),
        );
        if directive.is("undef") {
            self.macros.remove(&name.text);
        }
        Ok(())
    }

    fn condition(&mut self, directive: &Token, mut rest: &[Token]) -> Found<bool> {
        let truth =
            |holds: bool, span| Token::new(Kind::Number, if holds { "1" } else { "0" }, span);
        if let (true, [name, ..]) = (directive.text.ends_with("def"), rest) {
            return Ok(self.macros.contains_key(&name.text) == directive.is("ifdef"));
        }
        let mut tokens = vec![];
        while let [first, after @ ..] = rest {
            let asked = match after {
                [open, name, _, ..] if first.is("defined") && open.is("(") => Some((name, 3)),
                [name, ..] if first.is("defined") => Some((name, 1)),
                _ => None,
            };
            tokens.push(asked.map_or(first.clone(), |(name, _)| {
                truth(self.macros.contains_key(&name.text), name.span)
            }));
            rest = &after[asked.map_or(0, |(_, len)| len)..];
        }
        let numeric = |token: Token| {
            if token.kind == Kind::Word { truth(token.is("true"), token.span) } else { token }
        };
        parse::condition(self.expand(tokens)?.into_iter().map(numeric).collect(), directive.span)
    }

    fn expand(&mut self, mut input: Vec<Token>) -> Found<Vec<Token>> {
        input.reverse();
        let mut output = vec![];
        while let Some(mut token) = self.take(&mut input) {
            let span = token.span;
            let is_called =
                input.iter().rfind(|next| next.kind != Kind::End).is_some_and(|next| next.is("("));
            let known = self
                .macros
                .get(&token.text)
                .filter(|it| !token.is_spent && (is_called || it.parameters.is_none()));
            let Some(known) = known.cloned() else {
                match &*token.text {
                    "__LINE__" => {
                        (token.kind, token.text) =
                            (Kind::Number, self.source.line(span).to_string().into())
                    }
                    "__COUNTER__" => {
                        (token.kind, token.text, self.counter) =
                            (Kind::Number, self.counter.to_string().into(), self.counter + 1)
                    }
                    "_Pragma" if is_called => {
                        let argument = self.arguments(&token, &mut input, 1)?.0.concat();
                        let text = self
                            .expand(argument)?
                            .iter()
                            .filter(|it| it.kind == Kind::Text)
                            .map(|it| token::unescape(&it.text))
                            .collect::<String>();
                        input.extend(
                            pragma(&token::lines(&text, |_| span)?.concat(), span)
                                .into_iter()
                                .rev(),
                        );
                        continue;
                    }
                    _ => {}
                }
                output.push(token);
                continue;
            };
            let (arguments, span) = match &known.parameters {
                Some(parameters) => self.arguments(
                    &token,
                    &mut input,
                    if known.is_variadic { parameters.len() } else { usize::MAX },
                )?,
                None => (vec![], span),
            };
            let replacement =
                self.substitute(&known, &Token { span, ..token.clone() }, arguments)?;
            self.made += replacement.len() + 1;
            if self.made > limits::TOKENS {
                return Err(Finding::unsupported(
                    span,
                    format!(
                        "macros that expand to more than {}",
                        words::count(limits::TOKENS, "token")
                    ),
                ));
            }
            self.expanding.push(token.text.clone());
            input.push(Token { kind: Kind::End, ..token });
            input.extend(replacement.into_iter().rev());
        }
        Ok(output)
    }

    /// The next token of `input`, which is reversed. Passing the end of an expansion lets its macro be used again.
    fn take(&mut self, input: &mut Vec<Token>) -> Option<Token> {
        while input.pop_if(|token| token.kind == Kind::End).is_some() {
            self.expanding.pop();
        }
        let mut token = input.pop()?;
        token.is_spent |= token.kind == Kind::Word && self.expanding.contains(&token.text);
        Some(token)
    }

    /// At most `most` arguments, the last taking any further commas, and the span of the whole use.
    fn arguments(
        &mut self,
        name: &Token,
        input: &mut Vec<Token>,
        most: usize,
    ) -> Found<(Vec<Vec<Token>>, Span)> {
        let (mut arguments, mut current, mut depth) = (vec![], vec![], 0);
        self.take(input);
        while let Some(token) = self.take(input) {
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            if depth < 0 {
                arguments.push(current);
                return Ok((arguments, name.span.to(token.span)));
            } else if depth == 0 && token.is(",") && arguments.len() + 1 < most {
                arguments.push(std::mem::take(&mut current));
            } else {
                current.push(token);
            }
        }
        Err(Finding::error(
            name.span,
            format!("The arguments of the macro `{}` have no closing `)`.", name.text),
        ))
    }

    fn substitute(
        &mut self,
        known: &Macro,
        name: &Token,
        mut arguments: Vec<Vec<Token>>,
    ) -> Found<Vec<Token>> {
        let parameters = known.parameters.as_deref().unwrap_or_default();
        arguments
            .extend((known.is_variadic && arguments.len() + 1 == parameters.len()).then(Vec::new));
        if arguments.len() != parameters.len()
            && !(parameters.is_empty() && arguments.concat().is_empty())
        {
            let wanted = words::count(parameters.len(), "argument");
            return Err(Finding::error(
                name.span,
                format!(
                    "The macro `{}` takes {wanted}, but is given {}.",
                    name.text,
                    arguments.len()
                ),
            ));
        }
        self.depth += 1;
        if self.depth + self.expanding.len() > limits::NESTING {
            return Err(Finding::unsupported(
                name.span,
                format!("macros more than {} deep", limits::NESTING),
            ));
        }
        let origin = name.origin.clone().or(Some((name.text.clone(), name.span)));
        let own = |token: Token| Token { span: name.span, origin: origin.clone(), ..token };
        let position =
            |token: &Token| parameters.iter().position(|parameter| *parameter == token.text);
        let (mut output, mut expanded, mut left_is_empty) =
            (Vec::<Token>::new(), vec![None; arguments.len()], false);
        for (index, token) in known.body.iter().enumerate() {
            let before = |by: usize, text: &str| {
                index.checked_sub(by).is_some_and(|at| known.body[at].is(text))
            };
            let next = known.body.get(index + 1);
            if token.is("##") || (token.is("#") && next.and_then(position).is_some()) {
                continue;
            }
            let pastes = before(1, "##");
            let mut piece = match position(token) {
                Some(at) if before(1, "#") => {
                    vec![own(Token::new(
                        Kind::Text,
                        &format!("{:?}", spell(&arguments[at])),
                        name.span,
                    ))]
                }
                Some(at) if pastes || next.is_some_and(|next| next.is("##")) => {
                    arguments[at].clone()
                }
                Some(at) => match &expanded[at] {
                    Some(tokens) => Vec::clone(tokens),
                    None => expanded[at].insert(self.expand(arguments[at].clone())?).clone(),
                },
                None => vec![own(token.clone())],
            };
            piece.iter_mut().take(1).for_each(|first| {
                first.follows_space =
                    if index == 0 { name.follows_space } else { token.follows_space }
            });
            let is_empty = piece.is_empty();
            if pastes && before(2, ",") {
                output.pop_if(|_| is_empty);
            } else if let Some(left) = output.pop_if(|_| pastes && !is_empty && !left_is_empty) {
                let text = format!("{}{}", left.text, piece[0].text);
                let [joined] = &token::lines(&text, |_| name.span)?.concat()[..] else {
                    return Err(Finding::error(
                        name.span,
                        format!("`##` makes `{text}` here, which is not one token."),
                    ));
                };
                piece[0] = own(Token { follows_space: left.follows_space, ..joined.clone() });
            }
            left_is_empty = is_empty && (left_is_empty || !pastes);
            self.made += piece.len();
            output.extend(piece.into_iter().filter(|_| self.made <= limits::TOKENS));
        }
        self.depth -= 1;
        Ok(output)
    }
}

fn pragma(words: &[Token], span: Span) -> Vec<Token> {
    let Some((_, count)) = words.split_first().filter(|(name, _)| name.is("unroll")) else {
        return vec![];
    };
    let [name, open, close] = [(Kind::Word, UNROLL), (Kind::Symbol, "("), (Kind::Symbol, ")")]
        .map(|(kind, text)| Token::new(kind, text, span));
    [&[name, open], count, &[close]].concat()
}
