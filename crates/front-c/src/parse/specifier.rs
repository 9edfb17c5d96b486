//! The words that start a declaration, which C allows in any order: `const static unsigned int`.
//!
//! A qualifier, such as `const`, is part of the type. A specifier, such as `static`, is not.

use super::Parser;
use super::declaration::Template;
use crate::Found;
use crate::ast::{AddressSpace, Declaration, Name, Qualifiers, Specifiers, TypeName};
use base::finding::Finding;
use base::language::Language;
use ir::Scalar;

const STATEMENT_WORDS: &[&str] = &[
    "if", "else", "for", "while", "do", "switch", "case", "default", "break", "continue", "return",
    "goto", "sizeof",
];

pub(super) const ARITHMETIC_WORDS: &[&str] =
    &["void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned"];

const ISPC_ARITHMETIC_WORDS: &[&str] = &["int8", "int16", "int32", "int64"];

/// They change nothing that Lanelab shows.
const IGNORED_WORDS: &[&str] = &[
    "volatile",
    "inline",
    "register",
    "__inline",
    "__inline__",
    "__forceinline",
    "__forceinline__",
    "__noinline__",
    "noinline",
    "__restrict",
    "__restrict__",
    "mutable",
    "explicit",
    "friend",
    "noexcept",
    "__grid_constant__",
];

const IGNORED_OPENCL_WORDS: &[&str] =
    &["__private", "private", "restrict", "__read_only", "read_only", "__write_only", "write_only"];

impl Parser<'_> {
    /// Whether `word` cannot be a name.
    pub(super) fn is_reserved(&self, word: &str) -> bool {
        STATEMENT_WORDS.contains(&word)
            || ARITHMETIC_WORDS.contains(&word)
            || self.qualify(word, &mut Qualifiers::default())
    }

    pub(super) fn sees_arithmetic_word(&self) -> bool {
        self.sees_any(ARITHMETIC_WORDS) || (self.is_ispc() && self.sees_any(ISPC_ARITHMETIC_WORDS))
    }

    /// Adds `word` to `qualifiers`. Returns whether it is one.
    fn qualify(&self, word: &str, qualifiers: &mut Qualifiers) -> bool {
        match (self.language, word) {
            (_, "const") => qualifiers.is_const = true,
            (Language::Ispc, "uniform") => qualifiers.varying = Some(false),
            (Language::Ispc, "varying") => qualifiers.varying = Some(true),
            (Language::Opencl, "__global" | "global") => qualifiers.space = AddressSpace::Global,
            (Language::Opencl, "__constant" | "constant") | (Language::Cuda, "__constant__") => {
                qualifiers.space = AddressSpace::Constant;
            }
            (Language::Opencl, "__local" | "local")
            | (Language::Cuda, "__shared__")
            | (Language::Amp, "tile_static") => qualifiers.space = AddressSpace::Local,
            (Language::Opencl, _) if IGNORED_OPENCL_WORDS.contains(&word) => {}
            _ => return IGNORED_WORDS.contains(&word),
        }
        true
    }

    /// Takes all the qualifiers that are next. Returns whether there were any.
    pub(super) fn qualifiers(&mut self, qualifiers: &mut Qualifiers) -> bool {
        let start = self.position;
        while self.qualify(&self.peek().text, qualifiers) {
            self.advance();
        }
        self.position > start
    }

    /// Takes one specifier or attribute. Returns whether there was one.
    pub(super) fn specifier(&mut self, specifiers: &mut Specifiers) -> Found<bool> {
        if self.sees_run(&["[", "["]) {
            self.skip();
            return Ok(true);
        }
        let start = self.position;
        match (self.language, &*self.take().text) {
            (_, "typedef") => specifiers.is_typedef = true,
            (_, "static") => specifiers.is_static = true,
            // `extern "C"` says only how the name is linked.
            (_, "extern") => specifiers.is_extern = self.text().is_empty(),
            (_, "constexpr") if self.is_cpp() => specifiers.is_constexpr = true,
            (Language::Opencl, "__kernel" | "kernel")
            | (Language::Cuda, "__global__")
            | (Language::Ispc, "export") => specifiers.is_kernel = true,
            (Language::Cuda, "__device__") => specifiers.is_device = true,
            (Language::Cuda, "__managed__") => specifiers.is_managed = true,
            (_, "__host__") => specifiers.is_host = true,
            (Language::Ispc, "task") => specifiers.is_task = true,
            (Language::Amp, "restrict") => specifiers.is_device |= self.restricts_to_amp()?,
            (_, "__align__" | "alignas") => {
                specifiers.alignment = Some(self.parenthesised()?.into());
            }
            (_, "__launch_bounds__" | "__declspec") => self.skip(),
            (_, "__attribute__") => {
                self.expect("(")?;
                self.expect("(")?;
                self.list(")", |parser| parser.attribute(specifiers))?;
                self.expect(")")?;
            }
            _ => {
                self.position = start;
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// "(" names ")", after "restrict"
    fn restricts_to_amp(&mut self) -> Found<bool> {
        if !self.take().is("(") {
            return Ok(false);
        }
        Ok(self.list(")", Self::word)?.contains(&"amp".into()))
    }

    fn attribute(&mut self, specifiers: &mut Specifiers) -> Found<()> {
        let name = self.take();
        match name.text.trim_matches('_') {
            "aligned" => specifiers.alignment = Some(self.parenthesised()?.into()),
            "reqd_work_group_size" if self.sees("(") => {
                specifiers.workgroup_size = Some(self.arguments()?.into());
            }
            "packed" | "ext_vector_type" | "vector_size" => {
                let what = format!("the attribute `{}`", name.text);
                return Err(Finding::unsupported(name.span, what));
            }
            _ if self.sees("(") => self.skip(),
            _ => {}
        }
        Ok(())
    }

    /// The type that the specifiers give, where nothing else about them matters.
    pub(super) fn base_type(&mut self) -> Found<TypeName> {
        let (ty, _) = self.specifiers(&mut vec![], &self.no_template())?;
        Ok(ty)
    }

    /// The start of a declaration. Structs and enumerators that it defines go to `defined`.
    pub(super) fn specifiers(
        &mut self,
        defined: &mut Vec<Declaration>,
        template: &Template,
    ) -> Found<(TypeName, Specifiers)> {
        let mut qualifiers = Qualifiers::default();
        let mut specifiers = Specifiers::default();
        // A type is one of these two.
        let mut arithmetic_words = vec![];
        let mut other_type = None;
        loop {
            while self.qualifiers(&mut qualifiers) || self.specifier(&mut specifiers)? {}
            if other_type.is_some() {
                break;
            } else if self.sees_arithmetic_word() {
                arithmetic_words.push(self.take().text);
            } else if arithmetic_words.is_empty() {
                other_type = Some(self.other_type(defined, template)?);
            } else {
                break;
            }
        }
        let ty = other_type.unwrap_or_else(|| arithmetic_type(&arithmetic_words));
        let ty = self.short_vector_of(ty)?;
        // A `constexpr` variable is `const`, but such a function's result is not.
        qualifiers.is_const |= specifiers.is_constexpr && !self.ahead(1).is("(");
        Ok((ty.qualified(qualifiers), specifiers))
    }

    fn other_type(
        &mut self,
        defined: &mut Vec<Declaration>,
        template: &Template,
    ) -> Found<TypeName> {
        if self.sees_any(&["struct", "union"]) || (self.is_cpp() && self.sees("class")) {
            self.structure(defined, template)
        } else if self.eat("enum") {
            self.enumeration(defined)
        } else if self.is_cpp() && self.eat("auto") {
            Ok(TypeName::Auto)
        } else if self.is_cpp() && self.eat("decltype") {
            Ok(TypeName::Of(self.parenthesised()?.into()))
        } else {
            self.named_type()
        }
    }

    /// ISPC's `float<3>`. Without such a length, `component` itself.
    fn short_vector_of(&mut self, component: TypeName) -> Found<TypeName> {
        let TypeName::Scalar(scalar) = component else { return Ok(component) };
        if !(self.is_ispc() && self.sees("<") && self.ahead(2).is(">")) {
            return Ok(component);
        }
        let written = self.ahead(1);
        let Ok(len @ 1..=64) = written.text.parse() else {
            return Err(Finding::error(written.span, "A short vector has 1 to 64 components."));
        };
        self.position += 3;
        Ok(TypeName::Vector(scalar, len))
    }
}

fn arithmetic_type(words: &[Name]) -> TypeName {
    let has = |word: &str| words.iter().any(|own| **own == *word);
    let integer = |size| Scalar::integer(size, !has("unsigned"));
    if has("void") {
        return TypeName::Void;
    }
    TypeName::Scalar(if has("bool") {
        Scalar::Bool
    } else if has("float") {
        Scalar::F32
    } else if has("double") {
        Scalar::F64
    } else if has("char") || has("int8") {
        integer(1)
    } else if has("short") || has("int16") {
        integer(2)
    } else if has("long") || has("int64") {
        integer(8)
    } else {
        integer(4)
    })
}
