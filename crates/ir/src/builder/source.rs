//! Records which statement, expression and name of the source the code comes from.

use crate::{Builder, Inst, Kernel, MemoryId, Reg, Site, SiteId, SiteKind, Stmt};
use crate::{Variable, VariableId, for_each_block_mut};
use base::source::Span;

impl Builder {
    /// Begins a source statement.
    pub fn step(&mut self, span: Span, kind: SiteKind) -> &mut Site {
        let id = SiteId(self.kernel.sites.len() as u32);
        let calls = self.calls.clone();
        self.kernel.sites.push(Site { span, kind, scope: self.scope, calls, ..Site::default() });
        self.span = span;
        self.site = Some(id);
        self.emit(Inst::Step(id));
        &mut self.kernel.sites[id.index()]
    }

    /// Goes on with the statement at `caller` after a call that it made.
    pub fn resume(&mut self, caller: Option<SiteId>) {
        if let Some(id) = caller
            && caller != self.site
        {
            let original = self.kernel.site(id).clone();
            let resumed = self.step(original.span, SiteKind::Resumed);
            *resumed = Site { kind: SiteKind::Resumed, ..original };
        }
    }

    /// Says that the expression at the current span has these values, if they are worth showing.
    pub fn note(&mut self, values: &[Reg], is_call: bool) {
        const LONGEST: usize = 16;
        let is_computed = is_call || values.iter().any(|&value| self.known(value).is_none());
        if is_computed && (1..=LONGEST).contains(&values.len()) && !self.span.is_empty() {
            self.emit(Inst::Note { values: values.to_vec(), is_call });
        }
    }

    /// Brings `memory` into scope under `name`.
    pub fn reveal(&mut self, name: &str, memory: MemoryId) {
        self.kernel.variables.push(Variable {
            name: name.to_owned(),
            memory,
            outer: self.scope,
            registers: None,
        });
        self.scope = Some(VariableId(self.kernel.variables.len() as u32 - 1));

        // The statement that declares it shows it too. A caller does not see a callee's parameter.
        let Some(id) = self.site else { return };
        let site = &mut self.kernel.sites[id.index()];
        if site.calls.len() == self.calls.len() {
            site.scope = self.scope;
        }
    }
}

/// Drops the steps that resume a statement with nothing left to do.
pub(super) fn drop_idle_resumptions(kernel: &mut Kernel) {
    let sites = &kernel.sites;
    let resumes = |stmt: &Stmt| match stmt {
        Stmt::Inst(Inst::Step(id), _) => sites[id.index()].kind == SiteKind::Resumed,
        _ => false,
    };
    for_each_block_mut(&mut kernel.body, &mut |block| {
        let mut stmts = std::mem::take(block).into_iter().peekable();
        block.reserve_exact(stmts.len());
        while let Some(stmt) = stmts.next() {
            let is_idle = matches!(stmts.peek(), None | Some(Stmt::Inst(Inst::Step(_), _)));
            if !(is_idle && resumes(&stmt)) {
                block.push(stmt);
            }
        }
    });
}
