//! What a launch from host code passes, and how much of that is compiled into the kernel.

use crate::{Contents, Memory, Scalar, Space, Type};
use base::source::Span;

/// A kernel as the host sees it.
#[derive(Clone, Debug)]
pub struct LaunchSite {
    pub name: String,
    /// All its parameters, taken apart.
    pub scalars: Vec<Scalar>,
    pub pointers: Vec<PointerParameter>,
}

#[derive(Clone, Debug)]
pub struct PointerParameter {
    pub name: String,
    pub span: Span,
    /// That of its offset among the site's `scalars`. Its number comes next.
    pub position: usize,
    /// An open array of what it points to.
    pub ty: Type,
    pub is_const: bool,
}

/// All of a launch that its kernel is lowered for. Launches of one shape share their code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub workgroup_size: [u32; 3],
    pub shared_bytes: u32,
    /// One for each of the site's `scalars`.
    pub arguments: Vec<Argument>,
    /// The size in bytes of each different allocation that the pointers lead to.
    pub buffers: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Known(u64),
    /// A pointer's number, which stands for this one of the shape's `buffers`.
    Buffer(u32),
    /// The kernel reads it from its [`Contents::Launch`] memory.
    Varies,
}

impl Argument {
    /// The bytes that each argument has in a [`Contents::Launch`] memory.
    pub const SLOT: u32 = 8;
}

impl LaunchSite {
    /// The buffers of a kernel of this shape, each named after the first parameter that points
    /// into it.
    pub fn buffers_of(&self, shape: &Shape) -> Vec<Memory> {
        let mut buffers: Vec<Memory> = vec![];
        for pointer in &self.pointers {
            let Argument::Buffer(index) = shape.arguments[pointer.position + 1] else { continue };
            let index = index as usize;
            if index == buffers.len() {
                buffers.push(Memory {
                    name: pointer.name.clone(),
                    ty: pointer.ty.clone(),
                    space: Space::Buffer,
                    size: shape.buffers[index],
                    span: pointer.span,
                    writable: false,
                    contents: Contents::Argument(index),
                });
            }
            buffers[index].writable |= !pointer.is_const;
        }
        buffers
    }

    /// A shape that says as little as one can, to find the errors that any launch would meet.
    pub fn any_shape(&self) -> Shape {
        const SOME_BYTES: u32 = 4096;
        let mut arguments = vec![Argument::Varies; self.scalars.len()];
        for (index, pointer) in (0..).zip(&self.pointers) {
            arguments[pointer.position + 1] = Argument::Buffer(index);
        }
        Shape {
            workgroup_size: [4, 4, 2],
            shared_bytes: SOME_BYTES,
            arguments,
            buffers: vec![SOME_BYTES; self.pointers.len()],
        }
    }
}
