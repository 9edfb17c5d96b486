//! wasm's own blocks, branches and loops.
//!
//! wasm names the target of a jump by how many blocks lie between. Here a block is named by its
//! *depth* from the outside instead, which does not change as others open inside it.

use crate::emitter::{Emitter, FUEL};
use base::source::Span;
use wasm_encoder::BlockType;

impl Emitter<'_> {
    /// Opens a wasm block, and returns its depth.
    pub fn open(&mut self) -> u32 {
        self.code().block(BlockType::Empty);
        self.depth += 1;
        self.depth
    }

    pub fn close(&mut self) {
        self.code().end();
        self.depth -= 1;
    }

    /// Jumps to the end of the block at `depth`.
    pub fn jump(&mut self, depth: u32) {
        let relative = self.depth - depth;
        self.code().br(relative);
    }

    /// The same, if the scalar on the stack is not zero.
    pub fn jump_if(&mut self, depth: u32) {
        let relative = self.depth - depth;
        self.code().br_if(relative);
    }

    /// A branch on the scalar that is on the stack. `emit_arm` is called for each arm.
    pub fn either<Arm>(
        &mut self,
        then: Arm,
        otherwise: Arm,
        mut emit_arm: impl FnMut(&mut Self, Arm),
    ) {
        self.code().if_(BlockType::Empty);
        self.depth += 1;
        emit_arm(self, then);
        self.code().else_();
        emit_arm(self, otherwise);
        self.close();
    }

    /// A wasm loop, which starts again if `body` leaves true on the stack.
    pub fn do_while(&mut self, body: impl FnOnce(&mut Self)) {
        self.code().loop_(BlockType::Empty);
        self.depth += 1;
        body(self);
        self.code().br_if(0);
        self.close();
    }

    /// Repeats `body` until it jumps out. If the budget is spent first, the function returns this
    /// loop's number.
    pub fn repeat(&mut self, span: Span, body: impl FnOnce(&mut Self)) {
        self.loops.push(span);
        let number = self.loops.len() as i32;
        self.do_while(|emitter| {
            body(emitter);
            emitter.locate(span);
            emitter.code().local_get(FUEL).i32_const(1).i32_sub().local_tee(FUEL);
            emitter.code().i32_const(0).i32_gt_s();
        });
        self.code().i32_const(number).return_();
    }
}
