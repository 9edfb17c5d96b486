//! What a `#define` says.

use crate::Found;
use crate::token::{Name, Token};
use base::finding::Finding;
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub type Macros = FxHashMap<Name, Rc<Macro>>;

pub struct Macro {
    /// `None` for one that is used without brackets.
    pub(super) parameters: Option<Vec<Name>>,
    /// The last parameter takes all the arguments that are left, with their commas.
    pub(super) is_variadic: bool,
    pub(super) body: Vec<Token>,
}

impl Macro {
    /// `rest` is what follows the `name` on its line.
    pub(super) fn read(name: &Token, rest: &[Token]) -> Found<Macro> {
        let has_parameters = rest.first().is_some_and(|open| open.is("(") && !open.follows_space);
        if !has_parameters {
            return Ok(Macro { parameters: None, is_variadic: false, body: rest.into() });
        }
        let Some(close) = rest.iter().position(|token| token.is(")")) else {
            return Err(Finding::error(name.span, "This macro's parameters have no `)`."));
        };
        let mut parameters = vec![];
        for parameter in rest[1..close].split(|token| token.is(",")) {
            match parameter {
                [] => {}
                [dots, ..] if dots.is("...") => parameters.push("__VA_ARGS__".into()),
                [name, ..] => parameters.push(name.text.clone()),
            }
        }
        Ok(Macro {
            parameters: Some(parameters),
            is_variadic: rest[close - 1].is("..."),
            body: rest[close + 1..].into(),
        })
    }

    pub(super) fn parameter_count(&self) -> usize {
        self.parameters.as_ref().map_or(0, Vec::len)
    }

    /// The position of the parameter that `token` names.
    pub(super) fn parameter_named(&self, token: &Token) -> Option<usize> {
        self.parameters.as_ref()?.iter().position(|parameter| *parameter == token.text)
    }
}
