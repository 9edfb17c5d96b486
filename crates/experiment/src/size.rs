//! Named sizes, and the arithmetic that an experiment may write over them.

use crate::{Error, NumberError};
use base::{limits, words};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub type Sizes = IndexMap<String, i64>;

/// A whole number, or an expression over the sizes such as `"ceil(n/64)"`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Size(pub Value);

impl From<u32> for Size {
    fn from(count: u32) -> Size {
        Size(count.into())
    }
}

impl Size {
    pub fn from_text(text: &str) -> Size {
        Size(text.trim().parse::<u32>().map_or_else(|_| text.trim().into(), Value::from))
    }

    pub fn text(&self) -> String {
        self.0.as_str().map_or_else(|| self.0.to_string(), str::to_owned)
    }

    pub fn value(&self, sizes: &Sizes) -> Result<f64, NumberError> {
        evaluate(&self.text(), sizes)
    }

    /// Its value, which `field` needs to be a count.
    pub fn count(&self, field: &str, sizes: &Sizes) -> Result<u32, Error> {
        let value =
            self.value(sizes).map_err(|cause| Error::InField { field: field.to_owned(), cause })?;
        if value.fract() != 0.0 {
            return Err(Error::FractionalCount { field: field.to_owned(), value });
        }
        if !(0.0..=u32::MAX.into()).contains(&value) {
            return Err(Error::CountOutOfRange { field: field.to_owned(), value });
        }
        Ok(value as u32)
    }
}

/// Division is exact, so that `ceil(n/64)` means what it says.
pub fn evaluate(text: &str, sizes: &Sizes) -> Result<f64, NumberError> {
    let mut parser = Parser { rest: text, sizes, depth: 0 };
    let value = parser.sum()?;
    if parser.rest.trim().is_empty() { Ok(value) } else { Err(parser.unexpected()) }
}

struct Parser<'a> {
    rest: &'a str,
    sizes: &'a Sizes,
    depth: usize,
}

impl Parser<'_> {
    fn eat(&mut self, symbol: char) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn unexpected(&self) -> NumberError {
        match self.rest.trim() {
            "" => NumberError::EndsEarly,
            rest => NumberError::Unexpected(rest.chars().take(24).collect()),
        }
    }

    // sum = product (("+" | "-") product)*
    fn sum(&mut self) -> Result<f64, NumberError> {
        let mut value = self.product()?;
        while let Some(symbol) = ['+', '-'].into_iter().find(|&symbol| self.eat(symbol)) {
            value += if symbol == '+' { self.product()? } else { -self.product()? };
        }
        Ok(value)
    }

    // product = factor (("*" | "/" | "%") factor)*
    fn product(&mut self) -> Result<f64, NumberError> {
        let mut value = self.factor()?;
        while let Some(symbol) = ['*', '/', '%'].into_iter().find(|&symbol| self.eat(symbol)) {
            match (symbol, self.factor()?) {
                ('*', factor) => value *= factor,
                (_, 0.0) => return Err(NumberError::DividesByZero),
                ('/', divisor) => value /= divisor,
                (_, divisor) => value %= divisor,
            }
        }
        Ok(value)
    }

    // factor = "-" factor | number | name | name? "(" sum ("," sum)* ")"
    fn factor(&mut self) -> Result<f64, NumberError> {
        if self.depth == limits::NESTING {
            return Err(NumberError::TooDeep);
        }
        self.depth += 1;
        let value = if self.eat('-') { self.factor().map(|value| -value) } else { self.primary() };
        self.depth -= 1;
        value
    }

    fn primary(&mut self) -> Result<f64, NumberError> {
        let text = self.rest.trim_start();
        let end =
            text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '.').unwrap_or(text.len());
        let (word, rest) = text.split_at(end);
        self.rest = rest;
        if !self.eat('(') {
            return match self.sizes.get(word) {
                Some(&size) => Ok(size as f64),
                None if word.starts_with(char::is_alphabetic) => {
                    let suggestion = words::suggestion(word, self.sizes.keys().map(String::as_str));
                    Err(NumberError::UnknownSize { name: word.to_owned(), suggestion })
                }
                None if word.is_empty() => Err(self.unexpected()),
                None => word.parse().map_err(|_| NumberError::NotANumber(word.to_owned())),
            };
        }
        let mut operands = vec![self.sum()?];
        while self.eat(',') {
            operands.push(self.sum()?);
        }
        if !self.eat(')') {
            return Err(self.unexpected());
        }
        match (word, &operands[..]) {
            ("", &[x]) => Ok(x),
            ("ceil", &[x]) => Ok(x.ceil()),
            ("floor", &[x]) => Ok(x.floor()),
            ("log2", &[x]) => Ok(libm::log2(x)),
            ("min", &[x, y]) => Ok(x.min(y)),
            ("max", &[x, y]) => Ok(x.max(y)),
            ("pow", &[x, y]) => Ok(libm::pow(x, y)),
            _ => Err(NumberError::UnknownFunction(word.to_owned())),
        }
    }
}
