//! Each dialect's built-in functions and classes, which are source code in `library/`.

use crate::preprocess::{Macros, Preprocessor};
use crate::syntax::Globals;
use crate::{parse, token};
use base::language::Language;
use base::source::{Source, Span};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

const COMMON: &str = include_str!("../library/common.h");
const CPP: &str = include_str!("../library/cpp.h");

pub struct Library {
    pub macros: Macros,
    pub names: parse::Names,
    pub globals: Globals,
}

fn headers(language: Language) -> &'static [&'static str] {
    match language {
        Language::Opencl => &[COMMON, include_str!("../library/opencl.h")],
        Language::Ispc => &[COMMON, include_str!("../library/ispc.h")],
        Language::Amp => &[COMMON, CPP, include_str!("../library/amp.h")],
        // nvcc includes the runtime's header in every file, and that includes the C library's.
        Language::Cuda => &[
            COMMON,
            CPP,
            include_str!("../library/cuda.h"),
            include_str!("../library/host/string.h"),
            include_str!("../library/host/stdlib.h"),
            include_str!("../library/host/stdio.h"),
            include_str!("../library/host/time.h"),
            include_str!("../library/host/cuda_runtime.h"),
            include_str!("../library/host/device.h"),
        ],
        Language::Wgsl => &[],
    }
}

impl Library {
    /// Each is read once by each thread.
    pub fn of(language: Language) -> Rc<Library> {
        thread_local!(static READ: RefCell<FxHashMap<Language, Rc<Library>>> = RefCell::default());
        READ.with_borrow_mut(|read| {
            Rc::clone(read.entry(language).or_insert_with(|| Library::read(language).into()))
        })
    }

    fn read(language: Language) -> Library {
        let source = Source::default();
        let mut preprocessor = Preprocessor::new(Macros::default(), &source);
        let tokens = token::lines(&headers(language).concat(), |_| Span::default())
            .and_then(|lines| preprocessor.run(lines))
            .expect("the library is well formed");
        let parsed = parse::library(tokens, language);
        assert_eq!(parsed.errors, [], "the library is well formed");
        preprocessor.macros.retain(|name, _| !name.starts_with("LIB_"));
        let globals = Globals::new(parsed.declarations);
        Library { macros: preprocessor.macros, names: parsed.names, globals }
    }
}
