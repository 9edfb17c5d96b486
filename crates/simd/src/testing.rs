//! Shorthands for building the tiny kernels of this crate's tests.

use ir::{Address, Builder, Builtin, Contents, Fences, Inst, MemoryId, Op, Place, Reg, Scalar};
use ir::{Space, Type};

/// The buffer of 64 words that [`start`] declares.
pub const DATA: MemoryId = MemoryId(0);

/// A kernel with one buffer, and the register that holds the lane's index.
pub fn start(lanes: u32) -> (Builder, Reg) {
    let mut builder = Builder::new(vec![], "test", [lanes, 1, 1]);
    builder.memory("data", &words(64), Space::Buffer, Contents::Zeros);
    let lane = builder.builtin(Builtin::LaneIndex);
    (builder, lane)
}

pub fn words(len: u32) -> Type {
    Type::array(Type::Scalar(Scalar::U32), len, 4)
}

pub fn address(builder: &mut Builder, memory: MemoryId, index: Reg, stride: u32) -> Address {
    Address::new(memory, builder.with(Op::Mul, index, stride))
}

/// The `u32` at `index * stride` bytes.
pub fn load(builder: &mut Builder, memory: MemoryId, index: Reg, stride: u32) -> Reg {
    let address = address(builder, memory, index, stride);
    builder.load(&Place { address, ty: Type::Scalar(Scalar::U32) })[0]
}

pub fn store(builder: &mut Builder, memory: MemoryId, index: Reg, stride: u32, value: Reg) {
    let address = address(builder, memory, index, stride);
    builder.store(&Place { address, ty: Type::Scalar(builder.ty(value)) }, &[value]);
}

pub fn barrier(builder: &mut Builder) {
    builder.emit(Inst::Barrier(Fences::WORKGROUP));
}
