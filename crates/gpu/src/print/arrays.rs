//! Each memory as a WGSL array of words.
//!
//! The elements have the type that the kernel uses them as, if there is just one. Otherwise they
//! are `u32`, and each access has a `bitcast`. One atomic access makes all the elements atomic.

use super::expression::Expression;
use ir::{Access, Binding, Contents, Inst, Kernel, Memory, MemoryId, Scalar, Space, for_each_inst};
use rustc_hash::FxHashSet;

pub struct Array<'a> {
    name: String,
    id: MemoryId,
    memory: &'a Memory,
    pub element_type: Scalar,
    pub is_atomic: bool,
}

impl<'a> Array<'a> {
    pub fn new(name: String, id: MemoryId, memory: &'a Memory, kernel: &Kernel) -> Array<'a> {
        let mut used_as = FxHashSet::default();
        let mut is_atomic = false;
        for_each_inst(&kernel.body, &mut |inst| {
            if inst.memory() != Some(id) {
                return;
            }
            match inst {
                Inst::Load { scalar, .. } | Inst::Store { scalar, .. } => {
                    used_as.insert(*scalar);
                }
                _ => is_atomic = true,
            }
        });
        let used_as: Vec<Scalar> = used_as.into_iter().collect();
        let element_type = match used_as[..] {
            [only] if !is_atomic && table(memory).is_none() => only,
            _ => Scalar::U32,
        };
        Array { name, id, memory, element_type, is_atomic }
    }

    /// WGSL has no empty arrays.
    fn word_count(&self) -> u32 {
        self.memory.size.div_ceil(4).max(1)
    }

    /// The declaration. If that needs a buffer, the next binding is added to `bindings`.
    pub fn declare(&self, kernel: &Kernel, bindings: &mut Vec<Binding>) -> String {
        let name = &self.name;
        let len = self.word_count();
        let element = if self.is_atomic { "atomic<u32>" } else { self.element_type.name() };
        match (self.memory.space, table(self.memory)) {
            (Space::Private, _) => format!("var<private> {name}: array<{element}, {len}>;"),
            (Space::Workgroup, _) => format!("var<workgroup> {name}: array<{element}, {len}>;"),
            (Space::Buffer, Some(bytes)) => {
                format!("const {name} = array<u32, {len}>({});", listed_as_words(bytes))
            }
            (Space::Buffer, None) => {
                let is_written = kernel.writes(self.id);
                let access = if is_written { Access::ReadWrite } else { Access::Read };
                let mode = if is_written { "read_write" } else { "read" };
                let binding = bindings.len() as u32;
                bindings.push(Binding { group: 0, binding, memory: self.id, access });
                format!(
                    "@group(0) @binding({binding}) var<storage, {mode}> {name}: array<{element}>;"
                )
            }
        }
    }

    /// `constant` is the index's value, if that is known.
    pub fn element(&self, mut index: Expression, constant: Option<u64>) -> Expression {
        // WGSL refuses a constant index past the end. With one into a table it would fold the
        // value, and might refuse what follows from that.
        if let Some(constant) = constant
            && (constant >= self.word_count().into() || table(self.memory).is_some())
        {
            index = index.at_run_time();
        }
        Expression::Element { array: self.name.clone(), index: Box::new(index) }
    }
}

/// The memory's bytes, if they are known and never change.
fn table(memory: &Memory) -> Option<&[u8]> {
    match &memory.contents {
        Contents::Bytes(bytes) if !memory.writable => Some(bytes),
        _ => None,
    }
}

fn listed_as_words(bytes: &[u8]) -> String {
    let mut words = vec![];
    for chunk in bytes.chunks(4) {
        let mut word = [0; 4];
        word[..chunk.len()].copy_from_slice(chunk);
        words.push(format!("{:#x}", u32::from_le_bytes(word)));
    }
    words.join(", ")
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, element, own_element, update};
    use expect_test::expect;
    use ir::{Builder, Place, Scalar, Space, Type};

    #[test]
    fn a_memory_used_as_two_types_is_words() {
        let kernel = |builder: &mut Builder| {
            let input = own_element(builder, "input", Scalar::F32);
            let output = own_element(builder, "output", Scalar::F32);
            let value = builder.load(&input);
            builder.store(&output, &value);
            let as_integer = Place { ty: Type::Scalar(Scalar::I32), ..output };
            let zero = builder.constant(Scalar::I32, 0);
            builder.store(&as_integer, &[zero]);
        };
        check(
            kernel,
            expect![[r#"
            @group(0) @binding(0) var<storage, read> input: array<f32>;
            @group(0) @binding(1) var<storage, read_write> output: array<u32>;

            @compute @workgroup_size(8, 1, 1)
            fn main(@builtin(local_invocation_index) lane_index: u32) {
                output[lane_index] = bitcast<u32>(input[lane_index]);
                output[lane_index] = bitcast<u32>(0i);
            }
        "#]],
        );
    }

    #[test]
    fn a_table_is_a_constant() {
        let look_up = |builder: &mut Builder, index| {
            let word = Type::Scalar(Scalar::U32);
            let values = [builder.u32(10), builder.u32(0x1234)];
            let table = builder.table("table", &Type::array(word.clone(), 2, 4), &values).unwrap();
            let address = builder.indexed(&table.address, index, 4, 2);
            builder.load(&Place { address, ty: word })[0]
        };
        check(
            |builder| update(builder, Scalar::U32, look_up),
            expect![[r#"
            @group(0) @binding(0) var<storage, read_write> data: array<u32>;
            const table = array<u32, 2>(0xa, 0x1234);

            @compute @workgroup_size(8, 1, 1)
            fn main(@builtin(local_invocation_index) lane_index: u32) {
                data[lane_index] = table[data[lane_index]];
            }
        "#]],
        );
    }

    #[test]
    fn a_constant_index_past_the_end_is_hidden() {
        let kernel = |builder: &mut Builder| {
            let index = builder.u32(8);
            let place = element(builder, "tile", Space::Workgroup, Scalar::U32, index);
            builder.store(&place, &[index]);
        };
        check(
            kernel,
            expect![[r#"
                var<workgroup> tile: array<u32, 8>;

                @compute @workgroup_size(8, 1, 1)
                fn main() {
                    tile[at_run_time(8u)] = 8u;
                }
                fn at_run_time…
            "#]],
        );
    }
}
