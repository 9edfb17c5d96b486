//! The shape of an instruction's result, from the shapes of its operands.
//!
//! Among a whole workgroup the rules are no sharper than WGSL's, so nothing is linear there.

use super::{Among, Shape};
use crate::{Address, Builtin, Collective, Inst, Kernel, Memory, MemoryId, Op, Reg, Scalar, Space};
use rustc_hash::FxHashSet;

pub(super) struct ShapeRules<'a> {
    kernel: &'a Kernel,
    memories: &'a [Memory],
    among: Among,
    /// The buffers that the kernel reads and never writes.
    unchanging: FxHashSet<MemoryId>,
    /// The registers that hold the lane index itself.
    lane_indices: FxHashSet<Reg>,
}

impl<'a> ShapeRules<'a> {
    pub fn new(kernel: &'a Kernel, memories: &'a [Memory], among: Among) -> ShapeRules<'a> {
        let is_unchanging =
            |&id: &MemoryId| memories[id.index()].space == Space::Buffer && !kernel.writes(id);
        let unchanging = kernel.memories().into_iter().filter(is_unchanging).collect();
        ShapeRules { kernel, memories, among, unchanging, lane_indices: FxHashSet::default() }
    }

    pub fn shape_of(&mut self, inst: &Inst, shapes: &[Shape]) -> Shape {
        match inst {
            Inst::Builtin { to, builtin } => self.builtin(*to, *builtin),
            Inst::Load { address, .. } => self.load(address, shapes[address.offset.index()]),
            Inst::Collective { op: Collective::Reduce(_) | Collective::First, .. } => {
                self.only_in_a_chunk(Shape::UNIFORM)
            }
            Inst::Compute { to, op, args } => self.compute(*to, *op, *args, shapes),
            _ => Shape::Varying,
        }
    }

    fn only_in_a_chunk(&self, shape: Shape) -> Shape {
        match self.among {
            Among::Chunk(_) => shape,
            Among::Workgroup => Shape::Varying,
        }
    }

    fn builtin(&mut self, to: Reg, builtin: Builtin) -> Shape {
        let is_within_a_row = match self.among {
            Among::Chunk(lanes) => self.kernel.workgroup_size[0].is_multiple_of(lanes),
            Among::Workgroup => false,
        };
        match builtin {
            Builtin::LaneIndex => {
                self.lane_indices.insert(to);
                self.only_in_a_chunk(Shape::Linear(1))
            }
            Builtin::NumberOf(_) => Shape::Varying,
            Builtin::LaneId(_) if !is_within_a_row => Shape::Varying,
            Builtin::LaneId(0) => Shape::Linear(1),
            Builtin::LaneId(_) | Builtin::WorkgroupId(_) | Builtin::WorkgroupCount(_) => {
                Shape::UNIFORM
            }
        }
    }

    fn load(&self, address: &Address, offset: Shape) -> Shape {
        let is_private = self.memories[address.memory.index()].space == Space::Private;
        let is_broadcast = address.uniform && !self.kernel.lock_step;
        match offset {
            Shape::Unknown => Shape::Unknown,
            _ if is_private => Shape::Varying,
            Shape::UNIFORM if is_broadcast || self.unchanging.contains(&address.memory) => offset,
            // A chunk's lanes read at the same moment, but a workgroup's need not.
            Shape::UNIFORM => self.only_in_a_chunk(offset),
            Shape::Linear(_) | Shape::Varying => Shape::Varying,
        }
    }

    fn compute(&mut self, to: Reg, op: Op, args: [Reg; 3], shapes: &[Shape]) -> Shape {
        let is_word = matches!(self.kernel.ty(to), Scalar::I32 | Scalar::U32);
        match args.map(|arg| shapes[arg.index()]) {
            [Shape::UNIFORM, Shape::UNIFORM, Shape::UNIFORM] => Shape::UNIFORM,
            [Shape::Linear(left), Shape::Linear(right), Shape::Linear(_)] if is_word => {
                self.stride(to, op, args, left, right).map_or(Shape::Varying, Shape::Linear)
            }
            operands if operands.contains(&Shape::Unknown) => Shape::Unknown,
            _ => Shape::Varying,
        }
    }

    /// The stride of a result whose operands are linear, if it has one.
    fn stride(
        &mut self,
        to: Reg,
        op: Op,
        [left, right, _]: [Reg; 3],
        left_stride: i32,
        right_stride: i32,
    ) -> Option<i32> {
        let is_lane_index = self.lane_indices.contains(&left);
        if op.is_move(self.kernel.ty(left), self.kernel.ty(to)) {
            if is_lane_index && !self.kernel.is_variable(to) {
                self.lane_indices.insert(to);
            }
            return Some(left_stride);
        }
        let constant = |reg: Reg| self.kernel.constant(reg).map(|bits| bits as u32);
        match op {
            Op::Add => Some(left_stride.wrapping_add(right_stride)),
            Op::Sub => Some(left_stride.wrapping_sub(right_stride)),
            Op::Mul => match constant(right) {
                Some(factor) => Some(left_stride.wrapping_mul(factor as i32)),
                None => Some(right_stride.wrapping_mul(constant(left)? as i32)),
            },
            Op::Shl => Some(left_stride.wrapping_shl(constant(right)?)),
            _ if is_lane_index => self.stride_from_lane_index(op, constant(right)?),
            _ => None,
        }
    }

    /// The stride of `lane_index op constant`. A chunk's lanes differ only in the low bits of their
    /// index, so it is 1 if those are all kept, and 0 if they are all dropped.
    fn stride_from_lane_index(&self, op: Op, constant: u32) -> Option<i32> {
        let Among::Chunk(lanes) = self.among else { return None };
        let low_bits = lanes - 1;
        let is_whole_chunks = constant > 0 && constant.is_multiple_of(lanes);
        match op {
            Op::And if constant & low_bits == low_bits => Some(1),
            Op::Rem if is_whole_chunks => Some(1),
            Op::Shr if (lanes.ilog2()..32).contains(&constant) => Some(0),
            Op::Div if is_whole_chunks => Some(0),
            _ => None,
        }
    }
}
