//! A module, apart from its imports. Those are always the same two: `evaluate`, and the memory.

use crate::PAGE_BYTES;
use ir::{Op, Scalar};
use wasm_encoder::{CodeSection, ConstExpr, EntityType, ExportKind, ExportSection, Function};
use wasm_encoder::{FunctionSection, GlobalSection, GlobalType, ImportSection, MemoryType, Module};
use wasm_encoder::{TypeSection, ValType};

/// The index of the imported function, and of its type.
pub(crate) const EVALUATE: u32 = 0;

pub struct Code {
    types: TypeSection,
    functions: FunctionSection,
    globals: GlobalSection,
    exports: ExportSection,
    bodies: CodeSection,
}

impl Default for Code {
    fn default() -> Code {
        let mut types = TypeSection::new();
        let operands = [ValType::I32, ValType::I64, ValType::I64, ValType::I64];
        types.ty().function(operands, [ValType::I64]);
        Code {
            types,
            functions: FunctionSection::new(),
            globals: GlobalSection::new(),
            exports: ExportSection::new(),
            bodies: CodeSection::new(),
        }
    }
}

impl Code {
    /// What to call the function that is added after `earlier` others by.
    pub fn index_of(earlier: usize) -> u32 {
        EVALUATE + 1 + earlier as u32
    }

    /// Returns its index.
    pub fn add(&mut self, parameters: &[ValType], results: &[ValType], body: &Function) -> u32 {
        let index = Code::index_of(self.functions.len() as usize);
        self.functions.function(self.types.len());
        self.types.ty().function(parameters.iter().copied(), results.iter().copied());
        self.bodies.function(body);
        index
    }

    /// Adds a function for [`Arena::call`](crate::Arena::call). It takes and gives one `i32`.
    pub fn add_entry(&mut self, name: &str, body: &Function) {
        let index = self.add(&[ValType::I32], &[ValType::I32], body);
        self.exports.export(name, ExportKind::Func, index);
    }

    /// Globals are numbered from 0, in the order in which they are added.
    pub fn add_global(&mut self, val_type: ValType, first_value: &ConstExpr) {
        self.globals.global(GlobalType { val_type, mutable: true, shared: false }, first_value);
    }

    /// The module, for a memory that is `shared` between threads or is not.
    pub fn bytes(&self, shared: bool) -> Vec<u8> {
        let memory = MemoryType {
            minimum: 1,
            maximum: Some((1 << 32) / u64::from(PAGE_BYTES)),
            memory64: false,
            shared,
            page_size_log2: None,
        };
        let mut imports = ImportSection::new();
        imports.import("lanelab", "evaluate", EntityType::Function(EVALUATE));
        imports.import("lanelab", "memory", memory);

        let mut module = Module::new();
        module.section(&self.types).section(&imports).section(&self.functions);
        if !self.globals.is_empty() {
            module.section(&self.globals);
        }
        module.section(&self.exports).section(&self.bodies);
        module.finish()
    }
}

/// The first argument of [`evaluate`].
pub(crate) fn operation_code(op: Op, ty: Scalar, to: Scalar) -> i32 {
    i32::from_le_bytes([op as u8, ty as u8, to as u8, 0])
}

/// What a module calls for operations that wasm lacks, so that they mean exactly what they do in
/// the stepper.
pub(crate) extern "C" fn evaluate(code: u32, first: u64, second: u64, third: u64) -> u64 {
    let [op, ty, to, _] = code.to_le_bytes().map(usize::from);
    Op::ALL[op].eval(Scalar::ALL[ty], Scalar::ALL[to], [first, second, third])
}
