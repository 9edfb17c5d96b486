//! A kernel: its code, and the tables that the code refers to.

use crate::{Block, Inst, MemoryId, Reg, Scalar, Site, SiteId, Variable, VariableId};
use crate::{Stmt, any_inst, for_each_block_mut, for_each_inst};
use base::{limits, words};

#[derive(Clone, Debug, Default)]
pub struct Kernel {
    pub name: String,
    pub workgroup_size: [u32; 3],
    pub form: Form,
    pub body: Block,
    pub registers: Vec<Register>,
    pub sites: Vec<Site>,
    pub variables: Vec<Variable>,
    pub label_count: u32,
    /// It is a function of a program's [host code](crate::host).
    pub is_host_code: bool,
    /// Each store is visible to all its lanes at once.
    pub lock_step: bool,
    /// What the front end has to say about code that it accepts.
    pub advice: Vec<base::finding::Finding>,
    /// How a WGSL kernel is dispatched as the learner wrote it.
    pub as_written: Option<AsWritten>,
}

/// How far the passes have brought a kernel, which decides the rules that it keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// As a front end left it.
    #[default]
    Lowered,
    /// Without what only the stepper needs. Every load and store moves one scalar.
    Simplified,
    /// Simplified, and every lane reaches every barrier. Any instruction may use a variable.
    Converged,
}

/// A constant, a variable, or else a temporary.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Register {
    pub ty: Scalar,
    pub constant: Option<u64>,
    /// Assigned any number of times, and only in the active lanes.
    pub is_variable: bool,
}

#[derive(Clone, Debug, Default)]
pub struct AsWritten {
    /// The source as native wgpu takes it, if it can.
    pub native_source: Option<String>,
    pub constants: Vec<(String, f64)>,
    pub bindings: Vec<Binding>,
    pub uses_f16: bool,
    pub uses_subgroups: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Binding {
    pub group: u32,
    pub binding: u32,
    pub memory: MemoryId,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Uniform,
    Read,
    ReadWrite,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("The launch has more than the limit of {}.", words::count(limits::LAUNCH_LANES, "lane"))]
pub struct TooManyLanes {
    pub lanes: u64,
}

impl Kernel {
    /// How many lanes a workgroup has.
    pub fn lanes(&self) -> u32 {
        self.workgroup_size.iter().product()
    }

    /// How many lanes a launch of `workgroups` has.
    pub fn lanes_in_launch(&self, workgroups: [u32; 3]) -> Result<u64, TooManyLanes> {
        let mut lanes = u64::from(self.lanes());
        for count in workgroups {
            lanes = lanes.saturating_mul(count.into());
        }
        if lanes > limits::LAUNCH_LANES {
            return Err(TooManyLanes { lanes });
        }
        Ok(lanes)
    }

    #[inline(always)]
    pub fn ty(&self, reg: Reg) -> Scalar {
        self.registers[reg.index()].ty
    }

    pub fn constant(&self, reg: Reg) -> Option<u64> {
        self.registers[reg.index()].constant
    }

    #[inline(always)]
    pub fn is_variable(&self, reg: Reg) -> bool {
        self.registers[reg.index()].is_variable
    }

    pub fn site(&self, id: SiteId) -> &Site {
        &self.sites[id.index()]
    }

    /// The variables visible at `site`, innermost first. Shadowed ones come after those that hide
    /// them.
    pub fn scope(&self, site: SiteId) -> impl Iterator<Item = &Variable> {
        let variable = |id: Option<VariableId>| id.map(|id| &self.variables[id.index()]);
        std::iter::successors(variable(self.site(site).scope), move |inner| variable(inner.outer))
    }

    /// The memories that its code touches, in order of declaration.
    pub fn memories(&self) -> Vec<MemoryId> {
        let mut used = vec![];
        for_each_inst(&self.body, &mut |inst| {
            if let Some(memory) = inst.memory().filter(|id| id.pointer().is_none()) {
                used.push(memory);
            }
        });
        used.sort_unstable();
        used.dedup();
        used
    }

    /// Gives every memory that it names another id.
    pub fn renumber_memories(&mut self, renumbered: impl Fn(MemoryId) -> MemoryId) {
        for variable in &mut self.variables {
            variable.memory = renumbered(variable.memory);
        }
        for_each_block_mut(&mut self.body, &mut |block| {
            for stmt in block {
                let Stmt::Inst(inst, _) = stmt else { continue };
                let memory = match inst {
                    Inst::Reset(memory) | Inst::Forget { variable: memory, .. } => Some(memory),
                    _ => inst.address_mut().map(|address| &mut address.memory),
                };
                if let Some(memory) = memory {
                    *memory = renumbered(*memory);
                }
            }
        });
    }

    pub fn writes(&self, memory: MemoryId) -> bool {
        any_inst(&self.body, |inst| {
            inst.memory() == Some(memory) && !matches!(inst, Inst::Load { .. })
        })
    }

    pub fn uses_subgroups(&self) -> bool {
        any_inst(&self.body, |inst| {
            matches!(inst, Inst::Collective { .. } | Inst::SubgroupBarrier { .. })
        })
    }
}
