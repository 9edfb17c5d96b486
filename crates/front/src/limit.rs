//! Refusing kernels that are too large.

use crate::LinkError;
use base::finding::Finding;
use base::source::Span;
use base::{limits, words};
use ir::{Builder, Kernel, Memory, Space, Type};

pub fn check_workgroup_size(size: [u32; 3]) -> Result<(), LinkError> {
    let lanes = size.iter().fold(1u64, |lanes, &axis| lanes.saturating_mul(axis.into()));
    let fits = (1..=limits::WORKGROUP_LANES.into()).contains(&lanes);
    if fits { Ok(()) } else { Err(LinkError::WorkgroupLanes(lanes)) }
}

/// Refuses a kernel that inlining has made too large.
pub fn check_growth(builder: &Builder) -> Result<(), Box<Finding>> {
    let what = if builder.calls.len() > limits::CALL_DEPTH {
        format!("recursion, or calls more than {} deep", limits::CALL_DEPTH)
    } else if builder.size + builder.kernel.registers.len() / 2 > limits::OPERATIONS {
        let most = words::count(limits::OPERATIONS, "operation");
        format!("kernels of more than {most}, once calls are inlined")
    } else {
        return Ok(());
    };
    Err(Finding::unsupported(builder.span, what))
}

/// Takes what [`Type::intricacy`] gives.
pub fn check_type((depth, members): (usize, usize), span: Span) -> Result<(), Box<Finding>> {
    if depth > limits::TYPE_DEPTH || members > limits::TYPE_MEMBERS {
        let members = words::count(limits::TYPE_MEMBERS, "member");
        let what =
            format!("types more than {} deep, or with more than {members}", limits::TYPE_DEPTH);
        return Err(Finding::unsupported(span, what));
    }
    Ok(())
}

pub fn check_copy(ty: &Type, span: Span) -> Result<(), Box<Finding>> {
    if ty.scalar_count() > limits::VALUE_SCALARS {
        let most = words::count(limits::VALUE_SCALARS, "value");
        return Err(Finding::unsupported(span, format!("copies of more than {most}")));
    }
    Ok(())
}

/// Refuses a kernel that needs too much memory for each workgroup or each lane.
pub fn check_memories(kernel: &Kernel, memories: &[Memory]) -> Result<(), Box<Finding>> {
    let used: Vec<&Memory> =
        kernel.memories().into_iter().map(|id| &memories[id.index()]).collect();
    for (space, limit, owner) in [
        (Space::Workgroup, limits::WORKGROUP_BYTES, "A workgroup"),
        (Space::Private, limits::PRIVATE_BYTES, "A lane"),
    ] {
        let own = || used.iter().filter(|memory| memory.space == space);
        if let Some(largest) = own().max_by_key(|memory| memory.size)
            && own().map(|memory| u64::from(memory.size)).sum::<u64>() > limit
        {
            let message = format!(
                "{owner} can have at most {} KiB of memory, and `{}` passes that.",
                limit >> 10,
                largest.name
            );
            return Err(Finding::error(largest.span, message));
        }
    }
    Ok(())
}
