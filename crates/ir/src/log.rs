//! Gives a compiled kernel a `printf`, by having it append each call's values to a buffer.
//!
//! The buffer is made of words. The first counts those that lanes have claimed after it, each by an
//! atomic addition. A record is the number of its `printf`, its workgroup's index, and its values.
//! What does not fit is dropped.

use crate::{Address, Scalar, Space, Type, validate};
use crate::{AtomicOp, Builder, Builtin, Contents, Inst, Kernel, Memory, MemoryId, Op, Place, Reg};
use std::rc::Rc;

pub const BYTES: u32 = 4 << 20;
const WORD: u32 = 4;

pub struct Log {
    pub memory: MemoryId,
    prints: Vec<Print>,
}

struct Print {
    format: Rc<str>,
    types: Vec<Scalar>,
}

/// What one lane printed.
pub struct Record<'a> {
    pub workgroup: u32,
    pub format: &'a str,
    /// The type and bits of each.
    pub values: Vec<(Scalar, u64)>,
}

impl Log {
    /// Rewrites every `Print` of `kernel`. With `by_subgroup`, a subgroup's lanes print together.
    pub fn add_to(kernel: &mut Kernel, memories: &mut Vec<Memory>, by_subgroup: bool) -> Log {
        let (mut builder, body) = Builder::reopen(std::mem::take(memories), std::mem::take(kernel));
        builder.kernel.body = body;
        let words = Type::array(Type::Scalar(Scalar::U32), BYTES / WORD, WORD);
        let memory = builder.memory("printed", &words, Space::Buffer, Contents::Zeros);
        let mut log = Log { memory, prints: vec![] };
        builder.rewrite(
            |_, inst| matches!(inst, Inst::Print { .. }),
            |builder, inst| {
                if let Inst::Print { format, values } = inst {
                    log.append(builder, format, &values);
                }
                if by_subgroup {
                    let party = builder.u32(0);
                    builder.emit(Inst::SubgroupBarrier { party });
                }
            },
        );
        validate::after("adding a log", &builder.kernel, &builder.memories);
        *kernel = builder.kernel;
        *memories = builder.memories;
        log
    }

    fn append(&mut self, builder: &mut Builder, format: Rc<str>, values: &[Reg]) {
        let mut words = vec![builder.u32(self.prints.len() as u32), workgroup_index(builder)];
        for &value in values {
            words.extend(builder.reinterpret(&[value], builder.ty(value), Scalar::U32));
        }
        let types = values.iter().map(|&value| builder.ty(value)).collect();
        self.prints.push(Print { format, types });

        let counter = Address::new(self.memory, builder.u32(0));
        let len = builder.u32(words.len() as u32);
        // Once the log is full the count stands still, so that it cannot wrap round.
        let claimed = builder.atomic(AtomicOp::Load, &counter, len, None);
        let has_room = builder.with(Op::Lt, claimed, BYTES / WORD);
        builder.when(has_room, |builder| {
            let before = builder.atomic(AtomicOp::Update(Op::Add), &counter, len, None);
            for (position, &word) in (1..).zip(&words) {
                let index = builder.with(Op::Add, before, position);
                let fits = builder.with(Op::Lt, index, BYTES / WORD);
                builder.when(fits, |builder| {
                    let address = Address::new(self.memory, builder.with(Op::Mul, index, WORD));
                    builder.store(&Place { address, ty: Type::Scalar(Scalar::U32) }, &[word]);
                });
            }
        });
    }

    /// The bytes of the log that are in use, given its first word. More than [`BYTES`] if records
    /// were dropped.
    pub fn used_bytes(claimed: u32) -> u32 {
        WORD.saturating_mul(claimed.saturating_add(1))
    }

    /// The whole records in the bytes that are in use, workgroup by workgroup.
    pub fn records(&self, bytes: &[u8]) -> Vec<Record<'_>> {
        let mut rest = &bytes[WORD as usize..];
        let mut records: Vec<Record> = std::iter::from_fn(|| self.take_record(&mut rest)).collect();
        records.sort_by_key(|record| record.workgroup);
        records
    }

    fn take_record(&self, bytes: &mut &[u8]) -> Option<Record<'_>> {
        let mut take = |ty: Scalar| Some(ty.read(bytes.split_off(..ty.size() as usize)?));
        let Print { format, types } = self.prints.get(take(Scalar::U32)? as usize)?;
        let workgroup = take(Scalar::U32)? as u32;
        let values = types.iter().map(|&ty| Some((ty, take(ty)?))).collect::<Option<_>>()?;
        Some(Record { workgroup, format, values })
    }
}

fn workgroup_index(builder: &mut Builder) -> Reg {
    let mut index = builder.builtin(Builtin::WorkgroupId(2));
    for axis in [1, 0] {
        let count = builder.builtin(Builtin::WorkgroupCount(axis));
        let position = builder.builtin(Builtin::WorkgroupId(axis));
        index = builder.multiply_add(index, count, position);
    }
    index
}
