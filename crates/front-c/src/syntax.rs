//! A source once it is preprocessed and parsed.
//!
//! A CUDA or AMP file mixes kernels with host code, which may use any of C++. What the parser could
//! not read of that does not stop the file from being read here. It stays as an unread declaration,
//! or as a function's errors, and counts only where analysis needs that name or reaches that
//! function. There are two exceptions: a file that would be left with nothing to run, and a plain
//! mistake in a program whose `main` is run.
//!
//! The [`Library`] is parsed once, apart from every source. A source starts with the library's
//! macros and names, and its own declarations come before the library's when a name is looked up.

use crate::ast::{Argument, Declaration, Function, Name, Variable};
use crate::library::Library;
use crate::missing::Imports;
use crate::preprocess::{Include, Macros, Preprocessor};
use crate::{Found, parse, token};
use base::finding::Finding;
use base::language::Language;
use base::source::{Source, Span};
use experiment::{Experiment, Setup, Size};
use front::Failure;
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub const MAIN: &str = "main";
/// Defined only while code is compiled for the device.
pub const DEVICE_MACRO: &str = "__CUDA_ARCH__";

/// A file's declarations outside functions.
#[derive(Default)]
pub struct Globals {
    pub in_order: Vec<Declaration>,
    pub by_name: FxHashMap<Name, Vec<Declaration>>,
}

impl Globals {
    pub fn new(in_order: Vec<Declaration>) -> Globals {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for declaration in &in_order {
            by_name.entry(declaration.name()).or_default().push(declaration.clone());
        }
        Globals { in_order, by_name }
    }

    /// Those that have a body.
    pub fn functions(&self) -> impl Iterator<Item = &Rc<Function>> {
        let all = self.in_order.iter().filter_map(Declaration::function);
        all.filter(|function| function.body.is_some())
    }

    pub fn variables(&self) -> impl Iterator<Item = &Rc<Variable>> {
        self.in_order.iter().filter_map(|declaration| match declaration {
            Declaration::Variable(variable) => Some(variable),
            _ => None,
        })
    }

    /// The error that kept the declaration of `name` from being read, if one did.
    pub fn why_unread(&self, name: &str) -> Option<&Finding> {
        self.by_name.get(name)?.iter().find_map(Declaration::why_unread)
    }

    /// The errors of all that were passed over.
    fn unread(&self) -> impl Iterator<Item = &Finding> {
        self.in_order.iter().filter_map(Declaration::why_unread)
    }
}

/// Whom a CUDA file is read for. Only the macro [`DEVICE_MACRO`] tells the two apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    Device,
    Host,
}

pub struct Syntax {
    pub language: Language,
    pub width: u32,
    /// Whether its own `main` is run.
    pub is_program: bool,
    pub source: Source,
    pub library: Rc<Library>,
    pub globals: Globals,
    /// The headers that it asks for, and that neither its files nor the library stand for.
    pub missing_headers: Vec<Include>,
    pub imports: Imports,
    names: parse::Names,
    macros: Macros,
}

impl Syntax {
    pub fn read(
        experiment: &Experiment,
        setup: &Setup,
        source: &Source,
        pass: Pass,
    ) -> Result<Syntax, Failure> {
        let language = experiment.language;
        let library = Library::of(language);
        let mut preprocessor = Preprocessor::new(library.macros.clone(), source);
        if pass == Pass::Host {
            preprocessor.macros.remove(DEVICE_MACRO);
        }
        preprocessor.run(token::lines(&predefined(experiment, setup), |_| Span::default())?)?;
        let lines = token::lines(source.text(), |range| Span::new(range.start, range.end))?;
        let tokens = preprocessor.run(lines)?;
        let is_program = experiment.main.is_some();
        let mut imports = Imports::new(language);
        if is_program {
            for include in &preprocessor.missing_headers {
                if include.is_programs_own() {
                    return Err(include.not_found().into());
                }
                imports.headers.push(include.name.clone());
            }
        }
        let parsed = parse::source(tokens, &library.names, imports, is_program);
        if !parsed.errors.is_empty() {
            return Err(Failure::Kernel(parsed.errors));
        }
        let syntax = Syntax {
            language,
            width: experiment.width(),
            is_program,
            source: source.clone(),
            library,
            globals: Globals::new(parsed.declarations),
            missing_headers: preprocessor.missing_headers,
            imports: parsed.imports,
            names: parsed.names,
            macros: preprocessor.macros,
        };
        // Without a kernel, what looked like host code was probably meant to be one.
        if let Some(error) = syntax.globals.unread().last()
            && syntax.kernels().is_empty()
            && !syntax.has_main()
        {
            return Err(Failure::Kernel(vec![error.clone()]));
        }
        Ok(syntax)
    }

    /// Whether no declaration was passed over.
    pub fn is_all_parsed(&self) -> bool {
        self.globals.unread().next().is_none()
    }

    pub fn main(&self) -> Option<&Rc<Function>> {
        self.globals.functions().find(|function| *function.name == *MAIN)
    }

    /// Whether it is a whole program, even one whose `main` cannot be read.
    pub fn has_main(&self) -> bool {
        self.language.rules().has_programs
            && (self.main().is_some() || self.globals.why_unread(MAIN).is_some())
    }

    /// An AMP program starts in a host function, so those that launch come first and their callers
    /// after. Where none does, the last function is plain sequential C++.
    pub fn kernels(&self) -> Vec<&Rc<Function>> {
        let is_amp = self.language == Language::Amp;
        let is_kernel = |function: &Function| {
            function.specifiers.is_kernel
                || (is_amp && function.mentions.contains(&"parallel_for_each".into()))
        };
        let functions = || self.globals.functions();
        let mut kernels: Vec<_> =
            functions().filter(|own| is_kernel(own) && own.specialises.is_none()).collect();
        if !is_amp {
            return kernels;
        }
        let others = || functions().filter(|own| !is_kernel(own) && *own.name != *MAIN);
        let calls_one =
            |own: &&Rc<Function>| kernels.iter().any(|kernel| own.mentions.contains(&kernel.name));
        let callers: Vec<_> = others().filter(calls_one).collect();
        kernels.extend(callers);
        if kernels.is_empty() {
            kernels.extend(others().last());
        }
        kernels
    }

    /// Reads the `<…>` after a kernel's name in an experiment's `entry`, as if it stood at `span`.
    pub fn template_arguments(&self, text: &str, span: Span) -> Found<Vec<Argument>> {
        if text.is_empty() {
            return Ok(vec![]);
        }
        let lines = token::lines(text, |_| span)?;
        let tokens = Preprocessor::new(self.macros.clone(), &self.source).run(lines)?;
        parse::template_arguments(tokens, self.language, &self.library.names, &self.names)
    }
}

/// The `#define`s that a compiler's options would give. `overrides` are `-D` macros.
fn predefined(experiment: &Experiment, setup: &Setup) -> String {
    let fallback = format!("kernel.{}", experiment.language.extension());
    let mut lines =
        vec![format!("#define __FILE__ {:?}", experiment.kernel.as_ref().unwrap_or(&fallback))];
    if experiment.language == Language::Ispc {
        lines.push(format!("#define TARGET_WIDTH {}", experiment.width()));
    }
    for (name, value) in &setup.overrides {
        let size = Size(value.clone());
        let text = match size.count(name, &setup.sizes) {
            Ok(count) if size.text().parse::<f64>().is_err() => count.to_string(),
            _ => size.text().replace('\n', " "),
        };
        lines.push(format!("#define {name} {text}"));
    }
    lines.join("\n")
}
