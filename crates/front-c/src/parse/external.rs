//! What stands outside any function, namespaces included, and passing over host code.

use super::Parser;
use super::declaration::{Place, Template};
use super::names::{Meaning, Path};
use crate::ast::{Declaration, Name};
use crate::token::{Kind, Token};
use crate::{Found, missing};
use std::rc::Rc;

/// A declaration with one of these in it is not host code.
const DEVICE_MARKS: [&str; 5] =
    ["__global__", "__device__", "__constant__", "__shared__", "restrict"];

impl Parser<'_> {
    /// One that cannot be read, and may be host code, is passed over.
    pub(super) fn external(&mut self, found: &mut Vec<Declaration>) {
        let start = self.position;
        let known_errors = self.errors.len();
        let read = |parser: &mut Self| parser.group_or_declaration(found);
        let Err(error) = self.blaming(|parser| parser.bracketed(read)) else { return };
        let failed_at = self.position;
        self.skip_external(start);
        let tokens = &self.tokens[start..self.position.max(failed_at + 1)];
        if !self.has_host_code() || self.is_mistake(&error) || !may_be_host_code(tokens) {
            self.errors.push(*error);
            return;
        }
        self.errors.truncate(known_errors);
        let error = Rc::from(error);
        for name in declared_names(&self.tokens[start..self.position]) {
            self.lacking.pass_over(&name, &error);
            found.push(Declaration::Unread { name, error: Rc::clone(&error) });
        }
    }

    /// A `}` does not end `typedef struct { … } Name;`, nor a constructor with `: size{0} { … }`.
    fn skip_external(&mut self, start: usize) {
        self.skip_statement(start);
        while self.previous().is("}")
            && (self.sees_any(&[",", "{"])
                || (self.sees_word() && self.ahead(1).is_any(&[";", ",", "["])))
        {
            self.skip_statement(self.position);
        }
    }

    /// "extern" text group | "namespace" (name "::"?)* group | declaration
    fn group_or_declaration(&mut self, found: &mut Vec<Declaration>) -> Found<()> {
        let outer_prefix = self.prefix.clone();
        let outer_visible = self.visible.len();
        if self.sees_run(&["inline", "namespace"]) {
            return self.unsupported("inline namespaces");
        }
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
            if let meaning @ Meaning::Namespace(_) = self.used_path()?.meaning {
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

    /// A path after `using`. Nothing is known of what lies inside `std::chrono` and its like.
    fn used_path(&mut self) -> Found<Path> {
        let path = self.path()?;
        self.lacking.imports.uses_std |= *path.name == *"std" || missing::is_in_std(&path.name);
        while missing::is_in_std(&path.name) && self.eat("::") {
            self.word()?;
        }
        Ok(path)
    }

    /// Using one name of a namespace makes them all visible.
    fn make_visible(&mut self) -> Found<()> {
        let path = self.used_path()?;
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

/// What `tokens` seem meant to declare. If nothing does, one empty name.
fn declared_names(tokens: &[Token]) -> Vec<Name> {
    let mut names = vec![];
    let mut depth = 0;
    let mut is_in_value = false;
    for (index, [token, next]) in tokens.array_windows().enumerate() {
        let is_bracketed = depth == 1 && !is_in_value && index > 0 && tokens[index - 1].is("(");
        match &*token.text {
            // As in `void (*callback)(int)`.
            "*" if is_bracketed && next.kind == Kind::Word => names.push(next.text.clone()),
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            "<" if !is_in_value => depth += 1,
            ">" if !is_in_value => depth -= 1,
            _ if depth > 0 => {}
            "=" => is_in_value = true,
            "," => is_in_value = false,
            // Base classes or member initialisers follow.
            ":" => break,
            _ if token.kind != Kind::Word || is_in_value || token.is_any(&["void", "struct"]) => {}
            _ if next.is_any(&["(", "[", "{", "=", ",", ";", ":"]) => {
                names.push(token.text.clone())
            }
            _ => {}
        }
    }
    if names.is_empty() {
        names.push(Name::default());
    }
    names
}
