//! Named sizes, and the arithmetic that an experiment may write over them.

use crate::{limits, words};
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

    pub fn value(&self, sizes: &Sizes) -> Result<f64, String> {
        evaluate(&self.text(), sizes)
    }

    /// Its value, which `field` needs to be a count.
    pub fn count(&self, field: &str, sizes: &Sizes) -> Result<u32, String> {
        let value = self.value(sizes).map_err(|reason| format!("In `{field}`: {reason}"))?;
        if value.fract() != 0.0 {
            return Err(format!("`{field}` is {value}, which is not whole. Round it with `ceil(…)` or `floor(…)`."));
        }
        if !(0.0..=u32::MAX.into()).contains(&value) {
            return Err(format!("`{field}` is {value}, but must lie between 0 and {}.", u32::MAX));
        }
        Ok(value as u32)
    }
}

/// Division is exact, so that `ceil(n/64)` means what it says.
pub fn evaluate(text: &str, sizes: &Sizes) -> Result<f64, String> {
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

    fn unexpected(&self) -> String {
        match self.rest.trim() {
            "" => "the expression ends too early.".into(),
            rest => format!("`{}` cannot be read.", rest.chars().take(24).collect::<String>()),
        }
    }

    // sum = product (("+" | "-") product)*
    fn sum(&mut self) -> Result<f64, String> {
        let mut value = self.product()?;
        while let Some(symbol) = ['+', '-'].into_iter().find(|&symbol| self.eat(symbol)) {
            value += if symbol == '+' { self.product()? } else { -self.product()? };
        }
        Ok(value)
    }

    // product = factor (("*" | "/" | "%") factor)*
    fn product(&mut self) -> Result<f64, String> {
        let mut value = self.factor()?;
        while let Some(symbol) = ['*', '/', '%'].into_iter().find(|&symbol| self.eat(symbol)) {
            match (symbol, self.factor()?) {
                ('*', factor) => value *= factor,
                (_, 0.0) => return Err("it divides by zero.".into()),
                ('/', divisor) => value /= divisor,
                (_, divisor) => value %= divisor,
            }
        }
        Ok(value)
    }

    // factor = "-" factor | number | name | name? "(" sum ("," sum)* ")"
    fn factor(&mut self) -> Result<f64, String> {
        if self.depth == limits::NESTING {
            return Err("the expression is nested too deeply.".into());
        }
        self.depth += 1;
        let value = if self.eat('-') { self.factor().map(|value| -value) } else { self.primary() };
        self.depth -= 1;
        value
    }

    fn primary(&mut self) -> Result<f64, String> {
        let text = self.rest.trim_start();
        let end = text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '.').unwrap_or(text.len());
        let word;
        (word, self.rest) = text.split_at(end);
        if !self.eat('(') {
            return match self.sizes.get(word) {
                Some(&size) => Ok(size as f64),
                None if word.starts_with(char::is_alphabetic) => {
                    let hint = words::suggestion(word, self.sizes.keys().map(String::as_str));
                    Err(format!("`{word}` is neither a number nor one of the `sizes`.{hint}"))
                }
                None if word.is_empty() => Err(self.unexpected()),
                None => word.parse().map_err(|_| format!("`{word}` is not a number.")),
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
            _ => Err(format!(
                "`{word}(…)` is not one of ceil(x), floor(x), log2(x), min(x, y), max(x, y) and pow(x, y)."
            )),
        }
    }
}
