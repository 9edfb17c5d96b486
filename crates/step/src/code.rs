//! A kernel's statements laid out in a line.
//!
//! Everything that waits lies later in the line than everything that it waits for. So running the
//! lanes with the lowest program counter first gives the reconvergence of a mask stack, and any
//! lane can still run alone.

use base::source::Span;
use ir::{Inst, Kernel, Label, MemoryId, Reg, SiteId, Stmt};
use std::ops::Range;

pub enum Code {
    Inst(Inst, Span),
    /// Lanes where the condition is false go to `otherwise`. `branch` indexes the listing's
    /// `conditions`.
    Branch {
        condition: Reg,
        otherwise: u32,
        branch: usize,
    },
    Jump(u32),
    /// The lane is done, by a `return` or else by reaching the end.
    End {
        returned: bool,
    },
}

/// A stretch of code that lanes can be inside or outside of.
#[derive(Clone, Debug)]
pub struct Region {
    pub code: Range<u32>,
    pub kind: RegionKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RegionKind {
    Arm { branch: usize, taken: bool },
    Loop(Span),
    Block,
}

#[derive(Default)]
pub struct Listing {
    pub code: Vec<Code>,
    /// Outer ones before those inside them.
    pub regions: Vec<Region>,
    /// The source of each branch's condition.
    pub conditions: Vec<Span>,
    /// Where each statement's step begins.
    pub steps: Vec<u32>,
    /// Whether lanes can only be scheduled a subgroup at a time.
    pub moves_in_subgroups: bool,
    /// Those that the kernel touches.
    pub(crate) memories: Vec<MemoryId>,
    /// The jumps whose labels have yet to end.
    exits: Vec<OpenExit>,
}

struct OpenExit {
    label: Label,
    position: usize,
}

/// Stands in the code until its target is known.
const PLACEHOLDER: Code = Code::Jump(0);

impl Listing {
    pub fn new(kernel: &Kernel) -> Listing {
        let moves_in_subgroups = kernel.lock_step || kernel.uses_subgroups();
        let mut listing = Listing {
            steps: vec![0; kernel.sites.len()],
            moves_in_subgroups,
            memories: kernel.memories(),
            ..Listing::default()
        };
        listing.block(&kernel.body);
        listing.code.push(Code::End { returned: false });
        listing
    }

    /// The regions round a statement, outermost first.
    pub fn around(&self, site: SiteId) -> impl DoubleEndedIterator<Item = &Region> {
        let pc = self.steps[site.index()];
        self.regions.iter().filter(move |region| region.code.contains(&pc))
    }

    fn here(&self) -> u32 {
        self.code.len() as u32
    }

    fn region(&mut self, kind: RegionKind, fill: impl FnOnce(&mut Listing)) {
        let index = self.regions.len();
        self.regions.push(Region { code: self.here()..0, kind });
        fill(self);
        self.regions[index].code.end = self.here();
    }

    fn land_exits(&mut self, label: Label) {
        let target = self.here();
        for exit in self.exits.extract_if(.., |exit| exit.label == label) {
            self.code[exit.position] = Code::Jump(target);
        }
    }

    fn branch(&mut self, condition: Reg, then: &[Stmt], otherwise: &[Stmt], span: Span) {
        let branch = self.conditions.len();
        self.conditions.push(span);
        let start = self.code.len();
        self.code.push(PLACEHOLDER);
        self.region(RegionKind::Arm { branch, taken: true }, |listing| listing.block(then));
        if otherwise.is_empty() {
            self.code[start] = Code::Branch { condition, otherwise: self.here(), branch };
            return;
        }
        let skip = self.code.len();
        self.code.push(PLACEHOLDER);
        self.code[start] = Code::Branch { condition, otherwise: self.here(), branch };
        self.region(RegionKind::Arm { branch, taken: false }, |listing| listing.block(otherwise));
        self.code[skip] = Code::Jump(self.here());
    }

    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            let start = self.code.len();
            match stmt {
                Stmt::Inst(inst, span) => {
                    if let Inst::Step(site) = inst {
                        self.steps[site.index()] = self.here();
                    }
                    self.code.push(Code::Inst(inst.clone(), *span));
                }
                Stmt::If { condition, then, otherwise, span } => {
                    self.branch(*condition, then, otherwise, *span);
                }
                Stmt::Block { label, body } => {
                    self.region(RegionKind::Block, |listing| listing.block(body));
                    self.land_exits(*label);
                }
                Stmt::Loop { label, body, span } => {
                    self.region(RegionKind::Loop(*span), |listing| {
                        listing.block(body);
                        listing.code.push(Code::Jump(start as u32));
                    });
                    self.land_exits(*label);
                }
                Stmt::Exit(Label::KERNEL) => self.code.push(Code::End { returned: true }),
                Stmt::Exit(label) => {
                    self.exits.push(OpenExit { label: *label, position: start });
                    self.code.push(PLACEHOLDER);
                }
            }
        }
    }
}
