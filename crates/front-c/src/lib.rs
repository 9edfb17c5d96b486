//! The front end for OpenCL C, CUDA, ISPC and C++ AMP: one lexer, preprocessor and parser, and a lowerer that types
//! each dialect's way while it inlines the kernel.
//!
//! Each dialect's built-in functions and classes are source code in `library/`, over a few intrinsics.

mod ast;
mod lower;
mod missing;
mod parse;
mod pointers;
mod preprocess;
mod token;
mod types;

use ast::{Declaration, Function, Name};
use base::finding::Finding;
use base::source::{Source, Span};
use experiment::{Experiment, Language, Setup, Size};
use front::Failure;
use preprocess::{Macros, Preprocessor};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::rc::Rc;

type Found<T> = Result<T, Box<Finding>>;

/// A file's declarations outside functions.
#[derive(Default)]
struct Globals {
    in_order: Vec<Declaration>,
    by_name: FxHashMap<Name, Vec<Declaration>>,
}

impl Globals {
    fn new(in_order: Vec<Declaration>) -> Globals {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for declaration in &in_order {
            by_name.entry(declaration.name()).or_default().push(declaration.clone());
        }
        Globals { in_order, by_name }
    }

    fn functions(&self) -> impl Iterator<Item = &Rc<Function>> {
        self.in_order
            .iter()
            .filter_map(Declaration::function)
            .filter(|function| function.body.is_some())
    }
}

struct Library {
    macros: Macros,
    names: parse::Scope,
    globals: Globals,
}

impl Library {
    fn of(language: Language) -> Rc<Library> {
        thread_local!(static READ: [OnceCell<Rc<Library>>; 5] = Default::default());
        READ.with(|read| {
            Rc::clone(read[language as usize].get_or_init(|| Library::read(language).into()))
        })
    }

    fn read(language: Language) -> Library {
        const CPP: &str = include_str!("../library/cpp.h");
        let own = match language {
            Language::Opencl => [include_str!("../library/opencl.h"), ""],
            Language::Ispc => [include_str!("../library/ispc.h"), ""],
            Language::Cuda => [CPP, include_str!("../library/cuda.h")],
            Language::Amp | Language::Wgsl => [CPP, include_str!("../library/amp.h")],
        };
        let text = [include_str!("../library/common.h"), own[0], own[1]].concat();
        let mut preprocessor = Preprocessor::new(Macros::default(), &|_| 0);
        let tokens =
            token::lines(&text, |_| Span::default()).and_then(|lines| preprocessor.run(lines));
        let parsed = parse::parse(tokens.expect("the library is well formed"), language, None);
        assert_eq!(parsed.errors, [], "the library is well formed");
        preprocessor.macros.retain(|name, _| !name.starts_with("LIB_"));
        Library {
            macros: preprocessor.macros,
            names: parsed.names,
            globals: Globals::new(parsed.declarations),
        }
    }
}

pub struct Unit {
    language: Language,
    width: u32,
    library: Rc<Library>,
    globals: Globals,
    names: parse::Scope,
    macros: Macros,
    source: Source,
}

impl Unit {
    /// `overrides` in `setup` are `-D` macros.
    pub fn parse(experiment: &Experiment, setup: &Setup, source: &Source) -> Result<Unit, Failure> {
        let (language, width, line_of) =
            (experiment.language, experiment.width(), |span| source.line(span));
        let library = Library::of(language);
        let mut preprocessor = Preprocessor::new(library.macros.clone(), &line_of);
        let mut options = if language == Language::Ispc {
            format!("#define TARGET_WIDTH {width}\n")
        } else {
            String::new()
        };
        for (name, value) in &setup.overrides {
            let text = Size(value.clone()).text();
            let sized = Size(value.clone())
                .count(name, &setup.sizes)
                .ok()
                .filter(|_| text.parse::<f64>().is_err());
            options += &format!(
                "#define {name} {}\n",
                sized.map_or(text, |count| count.to_string()).replace('\n', " ")
            );
        }
        preprocessor.run(token::lines(&options, |_| Span::default())?)?;
        let tokens = preprocessor
            .run(token::lines(source.text(), |range| Span::new(range.start, range.end))?)?;
        let parsed = parse::parse(tokens, language, Some(&library.names));
        if !parsed.errors.is_empty() {
            return Err(Failure::Kernel(parsed.errors));
        }
        let (globals, macros) = (Globals::new(parsed.declarations), preprocessor.macros);
        let unit = Unit {
            language,
            width,
            library,
            globals,
            names: parsed.names,
            macros,
            source: source.clone(),
        };
        // Without a kernel, what looked like host code was probably meant to be one.
        match unit
            .globals
            .in_order
            .iter()
            .rfind(|it| matches!(it, Declaration::Unread(..)) && unit.kernels().is_empty())
        {
            Some(Declaration::Unread(_, error)) => {
                Err(Failure::Kernel(vec![Finding::clone(error)]))
            }
            _ => Ok(unit),
        }
    }

    /// An AMP program starts in a host function, so those that launch come first and their callers after.
    /// Where none does, the last function is plain sequential C++.
    fn kernels(&self) -> Vec<&Rc<Function>> {
        let is_kernel = |it: &Function| {
            it.specifiers.is_kernel
                || (self.language == Language::Amp
                    && it.mentions.contains(&"parallel_for_each".into()))
        };
        let mut kernels: Vec<_> = self
            .globals
            .functions()
            .filter(|it| is_kernel(it) && it.specialises.is_none())
            .collect();
        let calls_one = |it: &&Rc<Function>| {
            !is_kernel(it)
                && *it.name != *"main"
                && kernels.iter().any(|kernel| it.mentions.contains(&kernel.name))
        };
        let callers: Vec<_> = self
            .globals
            .functions()
            .filter(calls_one)
            .filter(|_| self.language == Language::Amp)
            .collect();
        kernels.extend(callers);
        if kernels.is_empty() && self.language == Language::Amp {
            kernels.extend(self.globals.functions().filter(|it| *it.name != *"main").last());
        }
        kernels
    }
}
