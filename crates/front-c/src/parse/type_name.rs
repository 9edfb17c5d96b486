//! Types as they are written: specifiers, then declarators.

use super::*;
use crate::missing;

const STATEMENT_WORDS: [&str; 13] = [
    "if", "else", "for", "while", "do", "switch", "case", "default", "break", "continue", "return",
    "goto", "sizeof",
];
const ARITHMETIC_WORDS: [&str; 10] =
    ["void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned"];
const IGNORED_WORDS: [&str; 16] = [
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

impl Parser<'_> {
    pub(super) fn is_reserved(&self, word: &str) -> bool {
        STATEMENT_WORDS.contains(&word)
            || ARITHMETIC_WORDS.contains(&word)
            || self.qualify(word, &mut Qualifiers::default())
    }

    fn is_arithmetic(&self, word: &str) -> bool {
        ARITHMETIC_WORDS.contains(&word)
            || (self.language == Language::Ispc
                && ["int8", "int16", "int32", "int64"].contains(&word))
    }

    fn qualify(&self, word: &str, qualifiers: &mut Qualifiers) -> bool {
        match (self.language, word) {
            (_, "const") => qualifiers.is_const = true,
            (Language::Ispc, "uniform" | "varying") => qualifiers.varying = Some(word == "varying"),
            (Language::Opencl, "__global" | "global") => qualifiers.space = AddressSpace::Global,
            (Language::Opencl, "__constant" | "constant") | (Language::Cuda, "__constant__") => {
                qualifiers.space = AddressSpace::Constant
            }
            (Language::Opencl, "__local" | "local")
            | (Language::Cuda, "__shared__")
            | (Language::Amp, "tile_static") => qualifiers.space = AddressSpace::Local,
            (
                Language::Opencl,
                "__private" | "private" | "restrict" | "__read_only" | "read_only" | "__write_only"
                | "write_only",
            ) => {}
            _ => return IGNORED_WORDS.contains(&word),
        }
        true
    }

    pub(super) fn qualifiers(&mut self, qualifiers: &mut Qualifiers) -> bool {
        let start = self.at;
        while self.qualify(&self.peek().text, qualifiers) {
            self.next();
        }
        self.at > start
    }

    /// Takes one word that is no part of the type, if there is one.
    pub(super) fn specifier(&mut self, specifiers: &mut Specifiers) -> Found<bool> {
        let (start, token) = (self.at, self.next());
        match (self.language, &*token.text) {
            (_, "typedef") => specifiers.is_typedef = true,
            (_, "static") => specifiers.is_static = true,
            (_, "extern") => specifiers.is_extern = self.text().is_empty(),
            (_, "constexpr") if self.is_cpp() => specifiers.is_constexpr = true,
            (Language::Opencl, "__kernel" | "kernel")
            | (Language::Cuda, "__global__")
            | (Language::Ispc, "export") => specifiers.is_kernel = true,
            (Language::Cuda, "__device__") => specifiers.is_device = true,
            (Language::Cuda, "__managed__") => specifiers.is_managed = true,
            (_, "__host__") => specifiers.is_host = true,
            (Language::Ispc, "task") => specifiers.is_task = true,
            (Language::Amp, "restrict") => {
                specifiers.is_device |=
                    self.next().is("(") && self.list(")", Self::word)?.contains(&"amp".into())
            }
            (_, "__align__" | "alignas") => {
                specifiers.alignment = Some(self.parenthesised()?.into())
            }
            (_, "__launch_bounds__" | "__declspec") => self.skip(),
            (_, "[") if self.sees("[") => {
                self.at = start;
                self.skip();
            }
            (_, "__attribute__") => {
                ["(", "("].into_iter().try_for_each(|open| self.expect(open))?;
                self.list(")", |parser| parser.attribute(specifiers))?;
                self.expect(")")?;
            }
            _ => {
                self.at = start;
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn attribute(&mut self, specifiers: &mut Specifiers) -> Found<()> {
        let name = self.next();
        match name.text.trim_matches('_') {
            "aligned" => specifiers.alignment = Some(self.parenthesised()?.into()),
            "reqd_work_group_size" if self.eat("(") => {
                specifiers.workgroup_size = Some(self.list(")", Self::assignment)?.into())
            }
            "packed" | "ext_vector_type" | "vector_size" => {
                return Err(Finding::unsupported(
                    name.span,
                    format!("the attribute `{}`", name.text),
                ));
            }
            _ if self.sees("(") => self.skip(),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn sees_type(&mut self) -> bool {
        let word = self.peek().text.clone();
        self.look(|parser| {
            parser.is_arithmetic(&word)
                || ["struct", "union", "enum"].contains(&&*word)
                || (parser.is_cpp() && ["class", "auto", "decltype", "typename"].contains(&&*word))
                || parser.qualifiers(&mut Qualifiers::default())
                || parser.specifier(&mut Specifiers::default()).unwrap_or(true)
                || parser.path().is_ok_and(|(_, meaning)| {
                    matches!(meaning, Meaning::Type | Meaning::TypeTemplate)
                })
        })
    }

    /// Whether a type starts here that is not the start of an expression, as in `float(x)` or `T::size`.
    pub(super) fn sees_type_alone(&mut self) -> bool {
        let goes_on = |parser: &mut Self| {
            parser.specifiers(&mut vec![]).is_ok()
                && (parser.sees("::")
                    || parser.sees("{")
                    || (parser.sees("(") && !parser.sees_inner_declarator()))
        };
        self.sees_type() && !(self.is_cpp() && self.look(goes_on))
    }

    /// As in `float (*rows)[16]`.
    fn sees_inner_declarator(&mut self) -> bool {
        self.sees("(")
            && (self.ahead(1).is("*") || self.ahead(1).is("&"))
            && self.look(|parser| {
                parser.skip();
                parser.sees("[") || parser.sees("(")
            })
    }

    /// The start of a declaration. Structs and enumerators that it defines go to `defined`.
    pub(super) fn specifiers(
        &mut self,
        defined: &mut Vec<Declaration>,
    ) -> Found<(TypeName, Specifiers)> {
        self.specifiers_of(defined, &Rc::default())
    }

    pub(super) fn specifiers_of(
        &mut self,
        defined: &mut Vec<Declaration>,
        generics: &Rc<Vec<Generic>>,
    ) -> Found<(TypeName, Specifiers)> {
        let (mut qualifiers, mut specifiers, mut words, mut ty) =
            (Qualifiers::default(), Specifiers::default(), vec![], None);
        loop {
            let word = self.peek().text.clone();
            if self.qualifiers(&mut qualifiers) || self.specifier(&mut specifiers)? {
                continue;
            } else if ty.is_some() {
                break;
            } else if self.is_arithmetic(&word) {
                words.push(self.next().text);
            } else if !words.is_empty() {
                break;
            } else if ["struct", "union"].contains(&&*word) || (self.is_cpp() && self.sees("class"))
            {
                ty = Some(self.structure(defined, generics)?);
            } else if self.eat("enum") {
                ty = Some(self.enumeration(defined)?);
            } else if self.is_cpp() && self.eat("auto") {
                ty = Some(TypeName::Auto);
            } else if self.is_cpp() && self.eat("decltype") {
                ty = Some(TypeName::Of(self.parenthesised()?.into()));
            } else {
                ty = Some(self.named_type()?);
            }
        }
        let mut ty = ty.unwrap_or_else(|| arithmetic(&words));
        if let (TypeName::Scalar(scalar), Language::Ispc, true) =
            (&ty, self.language, self.sees("<") && self.ahead(2).is(">"))
        {
            let len = self.ahead(1).text.parse().ok().filter(|len| (1..=64).contains(len));
            ty = TypeName::Vector(
                *scalar,
                len.ok_or_else(|| {
                    Finding::error(self.ahead(1).span, "A short vector has 1 to 64 components.")
                })?,
            );
            self.at += 3;
        }
        qualifiers.is_const |= specifiers.is_constexpr && !self.ahead(1).is("(");
        Ok((ty.qualified(qualifiers), specifiers))
    }

    fn named_type(&mut self) -> Found<TypeName> {
        let (start, is_dependent) = (self.at, self.is_cpp() && self.eat("typename"));
        if self.peek().kind != Kind::Word && !self.sees("::") {
            return Err(self.unexpected("a type"));
        }
        let (name, meaning) = self.path()?;
        let span = self.span_from(start);
        if !matches!(meaning, Meaning::Type | Meaning::TypeTemplate) {
            let types = self
                .library
                .into_iter()
                .chain(&self.scopes)
                .flatten()
                .filter(|(_, meaning)| **meaning == Meaning::Type);
            let hint = base::words::suggestion(
                &name,
                types.map(|(name, _)| &**name).chain(ARITHMETIC_WORDS).chain([
                    "__global__",
                    "__device__",
                    "__shared__",
                    "__kernel",
                    "uniform",
                ]),
            );
            return Err(missing::or_error(
                &name,
                span,
                format!("`{name}` is not a type here.{hint}"),
                &hint,
            ));
        }
        let mut ty =
            TypeName::Named(name, self.arguments_if(meaning == Meaning::TypeTemplate)?, span);
        // `Outer::Inner x` names a type, where `Outer::size` and `Outer::make()` do not.
        while self.sees("::")
            && (is_dependent || self.ahead(2).kind == Kind::Word)
            && self.eat("::")
        {
            ty = TypeName::Member(ty.into(), self.word()?);
        }
        Ok(ty)
    }

    /// A template's arguments, if one was just named and they follow.
    pub(super) fn arguments_if(&mut self, is_template: bool) -> Found<Option<Vec<Argument>>> {
        (is_template && self.eat("<")).then(|| self.list(">", Self::template_argument)).transpose()
    }

    pub(super) fn template_argument(&mut self) -> Found<Argument> {
        let start = self.at;
        if self.sees_type() {
            let ty = self.type_name()?;
            if self.sees(",") || self.sees(">") || self.sees(";") {
                return Ok(Argument::Type(ty));
            }
            self.at = start;
        }
        Ok(Argument::Value(self.conditional()?.into()))
    }

    /// specifiers, and a declarator without a name
    pub(super) fn type_name(&mut self) -> Found<TypeName> {
        let base = self.specifiers(&mut vec![])?.0;
        Ok(self.declarator(base)?.0)
    }

    pub(super) fn pointers(&mut self, mut ty: TypeName) -> Found<TypeName> {
        let depth = self.depth;
        while self.sees("*") || self.sees("&") || self.sees("&&") {
            self.deepen()?;
            ty = if self.next().is("*") {
                TypeName::Pointer(ty.into())
            } else {
                TypeName::Reference(ty.into())
            };
            let mut qualifiers = Qualifiers::default();
            self.qualifiers(&mut qualifiers);
            ty = ty.qualified(qualifiers);
        }
        self.depth = depth;
        Ok(ty)
    }

    /// pointers (name | "(" declarator ")")? ("[" length? "]")*
    pub(super) fn declarator(&mut self, base: TypeName) -> Found<(TypeName, Name, Span)> {
        let ty = self.pointers(base)?;
        if self.sees_inner_declarator() {
            let inner = self.at + 1;
            self.skip();
            if self.sees("(") {
                return Err(Finding::unsupported(self.peek().span, "function pointers"));
            }
            let ty = self.dimensions(ty)?;
            let end = std::mem::replace(&mut self.at, inner);
            let declared = self.bracketed(false, |parser| parser.declarator(ty))?;
            self.at = end;
            return Ok(declared);
        }
        let span = self.peek().span;
        let name = if self.peek().kind == Kind::Word { self.word()? } else { Name::default() };
        Ok((if *name == *"operator" { ty } else { self.dimensions(ty)? }, name, span))
    }

    fn dimensions(&mut self, element: TypeName) -> Found<TypeName> {
        if !self.eat("[") {
            return Ok(element);
        }
        let len = (!self.sees("]")).then(|| self.expression()).transpose()?;
        self.expect("]")?;
        Ok(TypeName::Array(
            self.bracketed(false, |parser| parser.dimensions(element))?.into(),
            len.map(Rc::new),
        ))
    }
}

fn arithmetic(words: &[Name]) -> TypeName {
    let has = |word: &str| words.iter().any(|own| **own == *word);
    let sizes = [("char", 1), ("int8", 1), ("short", 2), ("int16", 2), ("long", 8), ("int64", 8)];
    let size = sizes.into_iter().find(|(word, _)| has(word)).map_or(4, |(_, size)| size);
    let others = [("bool", Scalar::Bool), ("float", Scalar::F32), ("double", Scalar::F64)];
    let other = others.into_iter().find(|(word, _)| has(word)).map(|(_, scalar)| scalar);
    if has("void") {
        TypeName::Void
    } else {
        TypeName::Scalar(other.unwrap_or(Scalar::integer(size, !has("unsigned"))))
    }
}
