//! What stands outside any function, namespaces included, and passing over host code.

use super::Parser;
use super::declaration::{Place, Template};
use super::names::Meaning;
use crate::Found;
use crate::ast::{Declaration, Name};
use crate::token::{Kind, Token};
use std::rc::Rc;

/// A declaration with one of these in it is not host code.
const DEVICE_MARKS: [&str; 5] =
    ["__global__", "__device__", "__constant__", "__shared__", "restrict"];

impl Parser<'_> {
    /// One that cannot be read, and may be host code, is passed over.
    pub(super) fn external(&mut self, found: &mut Vec<Declaration>) {
        let start = self.position;
        let known_errors = self.errors.len();
        let Err(error) = self.bracketed(|parser| parser.group_or_declaration(found)) else {
            return;
        };
        let failed_at = self.position;
        self.skip_statement(start);
        let tokens = &self.tokens[start..self.position.max(failed_at + 1)];
        if self.language.is_cpp() && !self.is_in_library() && may_be_host_code(tokens) {
            let name = declared_name(tokens).unwrap_or_default();
            found.push(Declaration::Unread { name, error: Rc::new(*error) });
            self.errors.truncate(known_errors);
        } else {
            self.errors.push(*error);
        }
    }

    /// "extern" text group | "namespace" (name "::"?)* group | declaration
    fn group_or_declaration(&mut self, found: &mut Vec<Declaration>) -> Found<()> {
        let outer_prefix = self.prefix.clone();
        let outer_visible = self.visible.len();
        if self.sees("extern") && self.ahead(1).kind == Kind::Text && self.ahead(2).is("{") {
            self.position += 2;
        } else if self.is_cpp() && self.sees("namespace") && !self.ahead(2).is("=") {
            self.advance();
            while !self.sees("{") {
                self.enter_namespace()?;
                self.eat("::");
            }
        } else {
            return self.declaration(found, Place::File);
        }
        self.expect("{")?;
        while !self.sees("}") && !self.is_at_end() {
            self.external(found);
        }
        self.prefix = outer_prefix;
        self.visible.truncate(outer_visible);
        self.expect("}")
    }

    fn enter_namespace(&mut self) -> Found<()> {
        let name = self.word()?;
        let prefix = format!("{}{name}::", self.prefix);
        self.declare(&name, Meaning::Namespace(prefix.as_str().into()));
        self.visible.push(prefix.clone());
        self.prefix = prefix;
        Ok(())
    }

    /// ("using" name "=" type | "using" "namespace"? path | "namespace" name "=" path) ";"
    pub(super) fn using(&mut self, found: &mut Vec<Declaration>, template: &Template) -> Found<()> {
        let names_namespace = self.take().is("namespace");
        self.eat("namespace");
        if !self.ahead(1).is("=") {
            self.make_visible()?;
            return self.expect(";");
        }
        let name = self.word()?;
        self.expect("=")?;
        if names_namespace {
            // Another name for one of the library's needs no declaring, as that one does not.
            if let meaning @ Meaning::Namespace(_) = self.path()?.meaning {
                self.declare_in(template.home, &name, meaning);
            }
        } else {
            let ty = self.type_name()?;
            let is_template = !template.generics.is_empty();
            let meaning = if is_template { Meaning::TypeTemplate } else { Meaning::Type };
            let name = self.declare_in(template.home, &name, meaning);
            found.push(Declaration::Alias { name, generics: Rc::clone(&template.generics), ty });
        }
        self.expect(";")
    }

    /// Using one name of a namespace makes them all visible.
    fn make_visible(&mut self) -> Found<()> {
        let path = self.path()?;
        if let Meaning::Namespace(prefix) = path.meaning {
            self.visible.insert(0, prefix.to_string());
        } else if let Some((namespace, _)) = path.name.rsplit_once("::") {
            self.visible.insert(0, format!("{namespace}::"));
        }
        Ok(())
    }
}

/// No host code has a stray character, or starts by closing a brace.
fn may_be_host_code(tokens: &[Token]) -> bool {
    let rules_it_out = |token: &Token| token.kind == Kind::Other || token.is_any(&DEVICE_MARKS);
    !tokens[0].is("}") && !tokens.iter().any(rules_it_out)
}

/// The struct or the function that `tokens` seem meant to declare.
fn declared_name(tokens: &[Token]) -> Option<Name> {
    for [token, next] in tokens.array_windows() {
        if token.is("{") {
            break;
        } else if token.is_any(&["struct", "class"]) {
            return Some(next.text.clone());
        } else if next.is("(") {
            return Some(token.text.clone());
        }
    }
    None
}
