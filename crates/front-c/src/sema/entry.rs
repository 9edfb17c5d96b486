//! Where analysis starts: a kernel that an experiment names, or a program's `main`.

use super::overload::Chosen;
use super::scope::{Env, Symbol};
use super::template::{Deduction, has_auto};
use super::{Analyser, Checked, Problem};
use crate::ast::{self, AddressSpace, Declaration};
use crate::tree::{FunctionId, GlobalId, Side};
use base::finding::{self, Finding};
use std::rc::Rc;

/// Why a function cannot be started.
pub enum EntryError {
    /// The arguments that were written for its template do not fit.
    Template(Box<Finding>),
    Signature(Box<Finding>),
}

impl Analyser {
    /// Checks `function` for these template arguments, and all that it calls.
    pub fn entry(
        &mut self,
        function: &Rc<ast::Function>,
        arguments: &[ast::Argument],
    ) -> Result<FunctionId, EntryError> {
        self.span = function.span;
        let finding = |problem| match problem {
            Problem::New(finding) => finding,
            Problem::Reported => Finding::error(function.span, "This function has errors."),
        };
        let (env, given) = self
            .template_arguments(arguments)
            .and_then(|given| {
                let deduction = Deduction::new(&function.generics, &given);
                self.complete(&function.name, deduction, Env::default())
            })
            .map_err(|problem| EntryError::Template(finding(problem)))?;
        let chosen = Chosen {
            function: Rc::clone(function),
            owner: None,
            env,
            given,
            parameters: vec![],
            defaults: vec![],
            each: None,
        };
        let id = self.start(chosen).map_err(|problem| EntryError::Signature(finding(problem)))?;
        self.check_pending();
        Ok(id)
    }

    fn start(&mut self, mut chosen: Chosen) -> Checked<FunctionId> {
        for parameter in &Rc::clone(&chosen.function).parameters {
            let ty = self.in_scope_of(&chosen, |this| {
                this.at(parameter.span, |this| this.resolve_parameter(&parameter.ty))
            })?;
            chosen.parameters.push(ty);
        }
        let candidates = self.functions_named(&chosen.function.name);
        let chosen = self.specialised(chosen, &candidates, &Env::default());
        self.instance(&chosen, false)
    }

    /// OpenCL's `reqd_work_group_size`.
    pub fn required_size(&mut self, kernel: &ast::Function) -> Result<Option<[u32; 3]>, Problem> {
        let Some(stated) = &kernel.specifiers.workgroup_size else { return Ok(None) };
        let mut size = [1; 3];
        for (axis, expr) in size.iter_mut().zip(stated.iter()) {
            *axis = self.constant_integer(expr)? as u32;
        }
        Ok(Some(size))
    }

    /// Checks every function that is not a template. Gives the errors of those on these `sides`,
    /// but not what is merely unsupported, which matters only where it is reached.
    pub fn errors_anywhere(&mut self, sides: &[Side]) -> Vec<Finding> {
        let syntax = Rc::clone(&self.syntax);
        let mut errors = vec![];
        for function in syntax.globals.functions() {
            let is_plain = function.generics.is_empty()
                && function.specialises.is_none()
                && !function.parameters.iter().any(|parameter| has_auto(&parameter.ty))
                && !self.is_method(function);
            if !is_plain || !sides.contains(&self.side_of(function)) {
                continue;
            }
            let own = match self.entry(function, &[]) {
                Ok(id) if self.module.function(id).needs_linking => continue,
                Ok(id) => self.module.function(id).errors.clone(),
                Err(EntryError::Template(error) | EntryError::Signature(error)) => vec![*error],
            };
            if own.iter().all(|error| error.kind != finding::Kind::Unsupported) {
                errors.extend(own);
            }
        }
        errors
    }

    /// Whether it is defined outside its struct, as `Owner::name`.
    fn is_method(&self, function: &ast::Function) -> bool {
        function
            .name
            .rsplit_once("::")
            .is_some_and(|(owner, _)| !self.declarations(owner).is_empty())
    }

    /// Gives the errors of all that `roots` reach. If there are none, gives those of the other
    /// functions on these `sides`, unless they may come from a header that was not read.
    pub fn check(&mut self, roots: &[FunctionId], sides: &[Side]) -> Result<(), Vec<Finding>> {
        let mut errors = self.failed_assertions();
        for id in self.module.reachable(roots) {
            errors.extend_from_slice(&self.module.function(id).errors);
        }
        let is_all_read = self.syntax.missing_headers.is_empty() && self.syntax.is_all_parsed();
        if errors.is_empty() && is_all_read {
            errors = self.errors_anywhere(sides);
        }
        in_order(errors)
    }

    /// The `static_assert`s outside any function that fail.
    fn failed_assertions(&mut self) -> Vec<Finding> {
        let syntax = Rc::clone(&self.syntax);
        let mut errors = vec![];
        for declaration in &syntax.globals.in_order {
            if matches!(declaration, Declaration::Assertion { .. })
                && let Err(Problem::New(error)) = self.declare_other(declaration)
            {
                errors.push(*error);
            }
        }
        errors
    }

    /// The variables in constant memory that have no initialiser.
    pub fn open_constants(&mut self) -> Vec<GlobalId> {
        let syntax = Rc::clone(&self.syntax);
        let mut found = vec![];
        for variable in syntax.globals.variables().filter(|variable| variable.value.is_none()) {
            if let Ok(Some(Symbol::Global(id))) = self.global_named(&variable.name)
                && self.module.global(id).ty.qualifiers.space == AddressSpace::Constant
            {
                found.push(id);
            }
        }
        found
    }

    /// Checks every global variable in order, since a program initialises those that it never
    /// names.
    pub fn declare_all_globals(&mut self) -> Result<(), Vec<Finding>> {
        let syntax = Rc::clone(&self.syntax);
        let mut errors = vec![];
        for variable in syntax.globals.variables().filter(|variable| variable.value.is_some()) {
            if let Err(Problem::New(error)) = self.global_named(&variable.name) {
                errors.push(*error);
            }
        }
        self.check_pending();
        in_order(errors)
    }
}

/// Each once, from the top of the source down, up to the first thing that is unsupported.
fn in_order(mut errors: Vec<Finding>) -> Result<(), Vec<Finding>> {
    errors.sort_by_key(|error| error.labels.first().map(|label| label.span.start));
    errors.dedup();
    if let Some(last) = errors.iter().position(|error| error.kind == finding::Kind::Unsupported) {
        errors.truncate(last + 1);
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}
