//! Rewrites a kernel into what WGSL can say, so that the printer can take it as it comes.
//!
//! The passes run in this order:
//!
//! 1. `simplify` drops what only the stepper needs, and leaves one scalar in each load and store.
//! 2. [`exchange`] replaces what lanes do together, such as a shuffle, with memory and barriers.
//! 3. `converge` runs if some lanes might miss a barrier, which WGSL forbids. It follows
//!    `exchange` because that adds barriers.
//! 4. [`words`] turns every access into accesses of 32-bit words. It comes last because the two
//!    passes before it add accesses.
//!
//! [`fold`] stands apart. It runs before all these, and only for a launch that needs it.

mod exchange;
mod fold;
mod words;

pub use fold::Fold;

use crate::Refusal;
use exchange::Exchange;
use ir::converge::converge;
use ir::simplify::{Aim, Names, remove_dead_code, simplify};
use ir::uniformity::{Among, Uniformity};
use ir::{Builder, Inst, Kernel, Memory, Program, Stmt, for_each_block_mut, validate};
use words::Words;

pub struct Lowered {
    /// In it an address's offset counts words, not bytes.
    pub kernel: Kernel,
    /// The program's memories, and then those that the passes added.
    pub memories: Vec<Memory>,
    pub names: Names,
}

pub fn lower(program: &Program, kernel: &Kernel) -> Result<Lowered, Refusal> {
    let (mut builder, body) = Builder::reopen(program.memories.clone(), kernel.clone());
    let names = simplify(&mut builder, body, Aim::Legibility);

    let mut exchange = Exchange::new(program.subgroup_size);
    rewrite(&mut builder, &mut |builder, inst| exchange.replace(builder, inst))?;
    validate::after("exchanging", &builder.kernel, &builder.memories);

    if Uniformity::new(&builder.kernel, &builder.memories, Among::Workgroup).has_divergent_barrier {
        // A gang's shuffle can read a lane that is switched off, so that lane must store too.
        let stored_by_all = if kernel.lock_step { exchange.value_arrays() } else { vec![] };
        converge(&mut builder, &stored_by_all);
    }

    let words = Words::new(&builder.kernel);
    rewrite(&mut builder, &mut |builder, inst| words.replace(builder, inst))?;

    remove_dead_code(&mut builder.kernel);
    validate::after("splitting into words", &builder.kernel, &builder.memories);
    Ok(Lowered { kernel: builder.kernel, memories: builder.memories, names })
}

/// Puts in the place of each instruction whatever `replace` emits for it.
fn rewrite(
    builder: &mut Builder,
    replace: &mut dyn FnMut(&mut Builder, Inst) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let mut body = std::mem::take(&mut builder.kernel.body);
    let mut outcome = Ok(());
    for_each_block_mut(&mut body, &mut |block| {
        builder.open();
        for stmt in block.drain(..) {
            match stmt {
                Stmt::Inst(inst, span) if outcome.is_ok() => {
                    builder.span = span;
                    outcome = replace(builder, inst);
                }
                other => builder.push(other),
            }
        }
        *block = builder.close();
    });
    builder.kernel.body = body;
    outcome
}

#[cfg(test)]
mod tests {
    use crate::testing::check;
    use expect_test::expect;
    use ir::{Builder, Builtin, Fences, Inst, Op};

    #[test]
    fn a_barrier_leaves_a_branch_that_only_some_lanes_take() {
        let kernel = |builder: &mut Builder| {
            let lane = builder.builtin(Builtin::LaneIndex);
            let is_low = builder.with(Op::Lt, lane, 4);
            builder.when(is_low, |builder| builder.emit(Inst::Barrier(Fences::WORKGROUP)));
        };
        check(
            kernel,
            expect![[r#"
                @compute @workgroup_size(8, 1, 1)
                fn main(@builtin(local_invocation_index) lane_index: u32) {
                    var t: bool;
                    var t_7: bool;
                    t = true;
                    if t {
                        t_7 = lane_index < 4u;
                    }
                    let t_8 = t & (!t_7);
                    t = t & t_7;
                    workgroupBarrier();
                    let t_9 = t;
                    t = t_8;
                    t = t | t_9;
                }
            "#]],
        );
    }
}
