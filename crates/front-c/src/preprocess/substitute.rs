//! Putting a macro's arguments into its body, with `#` and `##`.
//!
//! Each token of the body gives a piece of the replacement: itself, or for a parameter its
//! argument. An argument is expanded first, unless `#` or `##` is beside its parameter. Its tokens
//! keep their own spans, while those of the body take that of the use.

use super::Preprocessor;
use super::definition::Macro;
use super::expand::Use;
use crate::Found;
use crate::token::{self, Kind, Origin, Token};
use base::finding::Finding;

impl Preprocessor<'_> {
    pub(super) fn substitute(&mut self, definition: &Macro, used: &Use) -> Found<Vec<Token>> {
        let mut output: Vec<Token> = vec![];
        // Each is expanded at most once, however often the body names it.
        let mut expanded_arguments: Vec<Option<Vec<Token>>> = vec![None; used.arguments.len()];
        // Whether what stands before a `##` here came to nothing.
        let mut is_left_empty = false;
        for (index, token) in definition.body.iter().enumerate() {
            let before = &definition.body[..index];
            let next = definition.body.get(index + 1);
            let is_next_a_parameter = |next| definition.parameter_named(next).is_some();
            if token.is("##") || (token.is("#") && next.is_some_and(is_next_a_parameter)) {
                continue;
            }
            let is_pasted_on = ends_with(before, &["##"]);
            let mut piece = match definition.parameter_named(token) {
                None => vec![used.adopt(token.clone())],
                Some(position) if ends_with(before, &["#"]) => {
                    vec![used.stringised(&used.arguments[position])]
                }
                Some(position) if is_pasted_on || next.is_some_and(|next| next.is("##")) => {
                    used.arguments[position].clone()
                }
                Some(position) => match &mut expanded_arguments[position] {
                    Some(tokens) => tokens.clone(),
                    unknown => {
                        let tokens = self.expand(used.arguments[position].clone())?;
                        unknown.insert(tokens).clone()
                    }
                },
            };
            if let Some(first) = piece.first_mut() {
                let stands_for = if index == 0 { &used.name } else { token };
                first.follows_space = stands_for.follows_space;
            }

            if ends_with(before, &[",", "##"]) {
                // GNU C's `, ## __VA_ARGS__` pastes nothing, but drops a comma that nothing
                // follows.
                if piece.is_empty() {
                    output.pop();
                }
            } else if is_pasted_on
                && !is_left_empty
                && let Some(right) = piece.first_mut()
                && let Some(left) = output.pop()
            {
                *right = used.pasted(&left, right)?;
            }
            is_left_empty = piece.is_empty() && (is_left_empty || !is_pasted_on);
            self.count_tokens(piece.len(), used.span)?;
            output.extend(piece);
        }
        Ok(output)
    }
}

impl Use {
    /// Marks `token` as made by this use.
    fn adopt(&self, token: Token) -> Token {
        let own = || Origin { name: self.name.text.clone(), span: self.span };
        let origin = self.name.origin.clone().unwrap_or_else(own);
        Token { span: self.span, origin: Some(origin), ..token }
    }

    fn stringised(&self, argument: &[Token]) -> Token {
        let quoted = format!("{:?}", token::spell(argument));
        self.adopt(Token::new(Kind::Text, &quoted, self.span))
    }

    fn pasted(&self, left: &Token, right: &Token) -> Found<Token> {
        let text = format!("{}{}", left.text, right.text);
        let [joined] = &token::lines(&text, |_| self.span)?.concat()[..] else {
            let message = format!("`##` makes `{text}` here, which is not one token.");
            return Err(Finding::error(self.span, message));
        };
        Ok(self.adopt(Token { follows_space: left.follows_space, ..joined.clone() }))
    }
}

fn ends_with(tokens: &[Token], texts: &[&str]) -> bool {
    let Some(start) = tokens.len().checked_sub(texts.len()) else { return false };
    tokens[start..].iter().zip(texts).all(|(token, text)| token.is(text))
}
