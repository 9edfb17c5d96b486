//! Finding the uses of macros.
//!
//! The input is a stack, with the next token on top. A use is popped and its replacement pushed, so
//! the replacement is read again together with what follows it, as C requires.
//!
//! A macro must not expand inside itself. Under each replacement lies an [`End`](Kind::End) token,
//! and until that is popped the macro counts as expanding. Its name is spent if it is met in that
//! time, and stays so wherever it is passed afterwards.

use super::definition::Macro;
use super::{Preprocessor, pragma_tokens};
use crate::Found;
use crate::token::{self, Kind, Token};
use base::finding::Finding;
use base::source::Span;
use base::{limits, words};
use std::rc::Rc;

/// One use of a macro.
pub(super) struct Use {
    pub name: Token,
    pub arguments: Vec<Vec<Token>>,
    /// With the arguments.
    pub span: Span,
}

impl Preprocessor<'_> {
    pub(super) fn expand(&mut self, mut input: Vec<Token>) -> Found<Vec<Token>> {
        input.reverse();
        let mut output = vec![];
        while let Some(token) = self.take(&mut input) {
            if token.kind != Kind::Word {
                output.push(token);
                continue;
            }
            let next = input.iter().rfind(|next| next.kind != Kind::End);
            let is_called = next.is_some_and(|next| next.is("("));
            if let Some(definition) = self.macro_used(&token, is_called) {
                self.replace(&definition, token, &mut input)?;
            } else if is_called && token.is("_Pragma") {
                self.pragma_operator(token, &mut input)?;
            } else {
                output.push(self.with_built_in_value(token));
            }
        }
        Ok(output)
    }

    /// The next token. Passing the end of an expansion lets its macro be used again.
    fn take(&mut self, input: &mut Vec<Token>) -> Option<Token> {
        while input.pop_if(|token| token.kind == Kind::End).is_some() {
            self.expanding.pop();
        }
        let mut token = input.pop()?;
        token.is_spent |= token.kind == Kind::Word && self.expanding.contains(&token.text);
        Some(token)
    }

    fn macro_used(&self, name: &Token, is_called: bool) -> Option<Rc<Macro>> {
        let definition = self.macros.get(&name.text)?;
        let is_used = !name.is_spent && (is_called || definition.parameters.is_none());
        is_used.then(|| Rc::clone(definition))
    }

    /// Takes the macro's arguments from `input`, and puts its replacement there.
    fn replace(&mut self, definition: &Macro, name: Token, input: &mut Vec<Token>) -> Found<()> {
        let mut used = match &definition.parameters {
            Some(parameters) if definition.is_variadic => {
                self.call(name, input, parameters.len())?
            }
            Some(_) => self.call(name, input, usize::MAX)?,
            None => Use { span: name.span, name, arguments: vec![] },
        };
        fit_arguments(definition, &mut used)?;

        self.argument_depth += 1;
        if self.argument_depth + self.expanding.len() > limits::NESTING {
            let what = format!("macros more than {} deep", limits::NESTING);
            return Err(Finding::unsupported(used.span, what));
        }
        let replacement = self.substitute(definition, &used)?;
        self.argument_depth -= 1;

        self.count_tokens(replacement.len() + 1, used.span)?;
        self.expanding.push(used.name.text.clone());
        input.push(Token { kind: Kind::End, ..used.name });
        input.extend(replacement.into_iter().rev());
        Ok(())
    }

    /// A few lines of macros can double their size again and again.
    pub(super) fn count_tokens(&mut self, made: usize, span: Span) -> Found<()> {
        self.tokens_made += made;
        if self.tokens_made > limits::TOKENS {
            let most = words::count(limits::TOKENS, "token");
            let what = format!("macros that expand to more than {most}");
            return Err(Finding::unsupported(span, what));
        }
        Ok(())
    }

    /// Takes the brackets after `name`. The last of `most_arguments` takes any further commas.
    fn call(&mut self, name: Token, input: &mut Vec<Token>, most_arguments: usize) -> Found<Use> {
        let mut arguments = vec![];
        let mut current = vec![];
        let mut depth = 0;
        self.take(input);
        while let Some(token) = self.take(input) {
            match &*token.text {
                ")" if depth == 0 => {
                    arguments.push(current);
                    return Ok(Use { span: name.span.to(token.span), name, arguments });
                }
                "," if depth == 0 && arguments.len() + 1 < most_arguments => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            current.push(token);
        }
        let message = format!("The arguments of the macro `{}` have no closing `)`.", name.text);
        Err(Finding::error(name.span, message))
    }

    /// `_Pragma("unroll")`, which is how a macro writes a `#pragma`.
    fn pragma_operator(&mut self, name: Token, input: &mut Vec<Token>) -> Found<()> {
        let span = name.span;
        let argument = self.call(name, input, 1)?.arguments.concat();
        let mut text = String::new();
        for token in self.expand(argument)? {
            if token.kind == Kind::Text {
                text += &token::unescape(&token.text);
            }
        }
        let operands = token::lines(&text, |_| span)?.concat();
        input.extend(pragma_tokens(&operands, span).into_iter().rev());
        Ok(())
    }

    /// The number that `__LINE__` or `__COUNTER__` stands for; any other token as it is.
    fn with_built_in_value(&mut self, token: Token) -> Token {
        let value = match &*token.text {
            "__LINE__" => self.source.line(token.span),
            "__COUNTER__" => {
                self.counter += 1;
                self.counter - 1
            }
            _ => return token,
        };
        Token { kind: Kind::Number, text: value.to_string().into(), ..token }
    }
}

/// Makes sure that there is an argument for each parameter.
fn fit_arguments(definition: &Macro, used: &mut Use) -> Found<()> {
    let wanted = definition.parameter_count();
    if definition.is_variadic && used.arguments.len() + 1 == wanted {
        used.arguments.push(vec![]);
    }
    let given = used.arguments.len();
    // Empty brackets are one empty argument, or none.
    if given == wanted || (wanted == 0 && used.arguments.iter().all(Vec::is_empty)) {
        return Ok(());
    }
    let name = &used.name.text;
    let wanted = words::count(wanted, "argument");
    let message = format!("The macro `{name}` takes {wanted}, but is given {given}.");
    Err(Finding::error(used.span, message))
}
