//! Snapshots of the wasm for tiny kernels. Local 7 is the chunk's first lane, 8 the budget for
//! loops, and 9 the mask.

use crate::testing::{DATA, address, barrier, load, start, store};
use crate::{Mode, compile};
use base::source::Span;
use expect_test::{Expect, expect};
use ir::{AtomicOp, Builder, Builtin, Collective, Kernel, KernelId, Op, Program, Reg, Stmt};

/// Compiles a kernel of `lanes` lanes, and compares the code of what `build` has [`shown`].
fn check_in(mode: Mode, lanes: u32, build: impl FnOnce(&mut Builder, Reg), expected: Expect) {
    let (mut builder, lane) = start(lanes);
    build(&mut builder, lane);
    let (memories, kernel) = builder.finish();
    let program = Program {
        memories,
        kernels: vec![kernel, Kernel::default()],
        host: KernelId(1),
        subgroup_size: 4,
        ..Program::default()
    };
    let listing = compile(&program, mode).listing();
    let first = listing.iter().position(|(_, span)| span.is_some()).unwrap();
    let last = listing.iter().rposition(|(_, span)| span.is_some()).unwrap();
    expected.assert_eq(&condensed(listing[first..=last].iter().map(|(line, _)| line.as_str())));
}

/// For one vector of lanes, on one thread.
fn check(build: impl FnOnce(&mut Builder, Reg), expected: Expect) {
    check_in(Mode::PLAIN, 4, build, expected);
}

/// The snapshot runs from the first code that is built under this to the last.
fn shown<T>(builder: &mut Builder, build: impl FnOnce(&mut Builder) -> T) -> T {
    builder.span = Span::new(0, 1);
    let built = build(builder);
    builder.span = Span::default();
    built
}

/// Puts on one line the instructions up to each that ends a computation.
fn condensed<'a>(listing: impl Iterator<Item = &'a str>) -> String {
    const WIDTH: usize = 76;
    const ENDINGS: &[&str] = &[
        "local.set",
        "i32.store",
        "v128.store",
        "block",
        "loop",
        "if",
        "else",
        "end",
        "br",
        "br_if",
    ];
    let mut text = String::new();
    let mut line = String::new();
    for instruction in listing {
        let words = instruction.split_whitespace().take_while(|word| !word.contains(';'));
        let words: Vec<String> = words.filter(|word| *word != "align=1").map(shortened).collect();
        let instruction = words.join(" ");
        if line.len() + instruction.len() > WIDTH {
            text += &format!("{}\n", line.trim_end());
            line = "    ".to_owned();
        }
        line += &instruction;
        if ENDINGS.contains(&words[0].as_str()) {
            text += &format!("{}\n", std::mem::take(&mut line));
        } else {
            line += ", ";
        }
    }
    text + &line
}

/// The lanes of a vector constant, in decimal.
fn shortened(word: &str) -> String {
    match word.strip_prefix("0x").map(|digits| u32::from_str_radix(digits, 16)) {
        Some(Ok(bits)) => (bits as i32).to_string(),
        _ => word.to_owned(),
    }
}

/// Stores what `compute` makes of the lane's own word, and shows that computation.
fn check_computation(mode: Mode, compute: impl FnOnce(&mut Builder, Reg) -> Reg, expected: Expect) {
    let build = |builder: &mut Builder, lane| {
        let input = load(builder, DATA, lane, 4);
        let result = shown(builder, |builder| compute(builder, input));
        store(builder, DATA, lane, 4, result);
    };
    check_in(mode, 4, build, expected);
}

const ONE_LANE: Mode = Mode { threads: 1, one_lane: true };

#[test]
fn arithmetic_takes_a_vector_at_a_time() {
    let square = |builder: &mut Builder, input| builder.binary(Op::Mul, input, input);
    check_computation(
        Mode::PLAIN,
        square,
        expect![[r#"
            local.get 15, local.get 15, i32x4.mul, local.set 17
        "#]],
    );
}

#[test]
fn a_division_cannot_trap() {
    let divide = |builder: &mut Builder, input| builder.from(Op::Div, 100.0, input);
    check_computation(
        ONE_LANE,
        divide,
        expect![[r#"
            i32.const 100, local.get 14, i32.const 1, local.get 14, i32.const 0, i32.ne,
                select, i32.div_u, local.set 15
        "#]],
    );
}

#[test]
fn what_wasm_lacks_is_a_call() {
    let reverse = |builder: &mut Builder, input| builder.unary(Op::ReverseBits, input);
    check_computation(
        ONE_LANE,
        reverse,
        expect![[r#"
            i32.const 394780, local.get 14, i64.extend_i32_u, local.get 14,
                i64.extend_i32_u, local.get 14, i64.extend_i32_u, call 0, i32.wrap_i64,
                local.set 15
        "#]],
    );
}

#[test]
fn a_reduction_goes_lane_by_lane() {
    let sum =
        |builder: &mut Builder, input| builder.collective(Collective::Reduce(Op::Add), input, None);
    check_computation(
        Mode::PLAIN,
        sum,
        expect![[r#"
            i32.const 0, local.set 17
            local.get 17, local.get 15, i32x4.extract_lane 0, i32.add, local.set 17
            local.get 17, local.get 15, i32x4.extract_lane 1, i32.add, local.set 17
            local.get 17, local.get 15, i32x4.extract_lane 2, i32.add, local.set 17
            local.get 17, local.get 15, i32x4.extract_lane 3, i32.add, local.set 17
            local.get 17, local.set 18
        "#]],
    );
}

#[test]
fn a_gather_is_clamped() {
    let gather = |builder: &mut Builder, input| load(builder, DATA, input, 4);
    check_computation(
        Mode::PLAIN,
        gather,
        expect![[r#"
            local.get 15, v128.const i32x4 4 4 4 4, i32x4.mul, local.set 17
            local.get 17, v128.const i32x4 256 256 256 256, i32x4.min_u, local.get 10,
                i32x4.splat, i32x4.add, local.set 18
            local.get 18, i32x4.extract_lane 0, v128.load32_zero offset=8192,
                local.set 16
            local.get 18, i32x4.extract_lane 1, local.get 16,
                v128.load32_lane offset=8192 1, local.set 16
            local.get 18, i32x4.extract_lane 2, local.get 16,
                v128.load32_lane offset=8192 2, local.set 16
            local.get 18, i32x4.extract_lane 3, local.get 16,
                v128.load32_lane offset=8192 3, local.set 19
        "#]],
    );
}

#[test]
fn a_contiguous_store_in_bounds_is_one_instruction() {
    let build = |builder: &mut Builder, lane| {
        shown(builder, |builder| store(builder, DATA, lane, 4, lane));
    };
    check(
        build,
        expect![[r#"
            local.get 12, i32.const 4, i32.mul, local.set 13
            local.get 13, local.get 10, i32.add, local.set 14
            local.get 14, local.get 12, i32x4.splat, v128.const i32x4 0 1 2 3, i32x4.add,
                v128.store offset=8192
            end
        "#]],
    );
}

#[test]
fn an_atomic_on_one_thread_is_a_load_and_a_store() {
    let add = |builder: &mut Builder, input| {
        let zero = builder.u32(0);
        let cell = address(builder, DATA, zero, 4);
        builder.atomic(AtomicOp::Update(Op::Add), &cell, input, None)
    };
    check_computation(
        ONE_LANE,
        add,
        expect![[r#"
            i32.const 0, local.get 9, i32.add, local.set 13
            local.get 13, local.get 13, i32.load offset=8192, local.set 15
            local.get 15, local.get 14, i32.add, i32.store offset=8192
            local.get 15, local.set 16
        "#]],
    );
}

#[test]
fn a_uniform_branch_is_a_wasm_branch() {
    let build = |builder: &mut Builder, _| {
        let group = builder.builtin(Builtin::WorkgroupId(0));
        let is_first = builder.with(Op::Eq, group, 0);
        let then = builder.block(|builder| {
            shown(builder, |builder| store(builder, DATA, group, 4, group));
        });
        shown(builder, |builder| builder.branch(is_first, then, vec![]));
    };
    check(
        build,
        expect![[r#"
            local.get 12, if
            block
            local.get 11, i32.const 4, i32.mul, local.set 14
            local.get 14, i32.const 0, i32.add, local.tee 15, i32.const 256,
                local.get 15, i32.const 256, i32.lt_u, select, local.get 10, i32.add,
                local.set 15
            local.get 15, local.get 11, i32.store offset=8192
            end
            else
            block
            end
            end
            end
        "#]],
    );
}

#[test]
fn a_varying_branch_masks_its_store() {
    let build = |builder: &mut Builder, lane| {
        let is_high = builder.with(Op::Gt, lane, 1);
        shown(builder, |builder| {
            builder.when(is_high, |builder| store(builder, DATA, lane, 4, lane));
        });
    };
    check(
        build,
        expect![[r#"
            local.get 9, local.set 14
            local.get 9, local.get 13, v128.andnot, local.set 15
            local.get 9, local.get 13, v128.and, local.set 9
            block
            local.get 9, v128.any_true, i32.eqz, br_if 0
            local.get 12, i32.const 4, i32.mul, local.set 16
            local.get 16, local.get 10, i32.add, local.set 17
            local.get 17, local.get 12, i32x4.splat, v128.const i32x4 0 1 2 3, i32x4.add,
                local.get 17, v128.load offset=8192, local.get 9, v128.bitselect,
                v128.store offset=8192
            end
            local.get 15, local.set 9
            local.get 14, local.set 9
            end
        "#]],
    );
}

#[test]
fn a_varying_loop_runs_until_all_lanes_are_idle() {
    let build = |builder: &mut Builder, lane| {
        let label = builder.label();
        shown(builder, |builder| {
            let body = builder.block(|builder| {
                let word = load(builder, DATA, lane, 4);
                let is_done = builder.with(Op::Eq, word, 0);
                builder.branch(is_done, vec![Stmt::Exit(label)], vec![]);
            });
            builder.push(Stmt::Loop { label, body, span: builder.span });
        });
    };
    check(
        build,
        expect![[r#"
            local.get 9, local.set 13
            block
            loop
            local.get 12, i32.const 4, i32.mul, local.set 14
            local.get 14, local.get 10, i32.add, local.set 15
            local.get 15, v128.load offset=8192, local.set 16
            local.get 16, v128.const i32x4 0 0 0 0, i32x4.eq, local.set 18
            local.get 9, local.get 18, v128.andnot, local.set 9
            local.get 9, v128.any_true, i32.eqz, br_if 1
            local.get 8, i32.const 1, i32.sub, local.tee 8, i32.const 0, i32.gt_s,
                br_if 0
            end
            i32.const 1, return, end
            local.get 13, local.set 9
            end
        "#]],
    );
}

#[test]
fn across_a_barrier_a_loaded_word_is_spilled_and_the_lane_index_recomputed() {
    let build = |builder: &mut Builder, lane| {
        shown(builder, |builder| {
            let word = load(builder, DATA, lane, 4);
            barrier(builder);
            store(builder, DATA, lane, 4, word);
        });
    };
    check(
        build,
        expect![[r#"
            local.get 12, i32.const 4, i32.mul, local.set 13
            local.get 13, local.get 10, i32.add, local.set 14
            local.get 14, v128.load offset=8192, local.set 15
            end
            local.get 7, i32.const 2, i32.shl, local.get 6, i32.add, local.get 15,
                v128.store offset=512
            local.get 7, i32.const 4, i32.add, local.tee 7, local.get 11, i32.lt_u,
                br_if 0
            end
            local.get 8, i32.const 1, i32.sub, local.set 8
            block
            end
            block
            end
            i32.const 0, local.set 7
            i32.const 4, local.set 17
            loop
            v128.const i32x4 -1 -1 -1 -1, local.set 9
            local.get 7, local.set 12
            local.get 7, i32.const 2, i32.shl, local.get 6, i32.add,
                v128.load offset=512, local.set 15
            block
            local.get 12, i32.const 4, i32.mul, local.set 18
            local.get 18, local.get 10, i32.add, local.set 14
            local.get 14, local.get 15, v128.store offset=8192
            end
        "#]],
    );
}

#[test]
fn a_bound_between_chunks_shortens_their_loop_and_needs_no_mask() {
    let build = |builder: &mut Builder, lane| {
        let zero = builder.u32(0);
        shown(builder, |builder| store(builder, DATA, zero, 4, zero));
        barrier(builder);
        let is_low = builder.with(Op::Lt, lane, 16);
        shown(builder, |builder| {
            builder.when(is_low, |builder| store(builder, DATA, zero, 4, zero));
        });
    };
    check_in(
        Mode::PLAIN,
        64,
        build,
        expect![[r#"
            i32.const 0, local.get 13, i32.add, local.set 16
            local.get 16, i32.const 0, i32.store offset=8192
            end
            local.get 7, i32.const 16, i32.add, local.tee 7, local.get 14, i32.lt_u,
                br_if 0
            end
            local.get 8, i32.const 4, i32.sub, local.set 8
            block
            end
            block
            end
            i32.const 0, local.set 7
            i32.const 64, local.set 17
            i32.const 16, i32.const 0, i32.add, local.get 17, i32.const 16, local.get 17,
                i32.lt_u, select, local.set 17
            loop
            v128.const i32x4 -1 -1 -1 -1, local.set 9
            v128.const i32x4 -1 -1 -1 -1, local.set 10
            v128.const i32x4 -1 -1 -1 -1, local.set 11
            v128.const i32x4 -1 -1 -1 -1, local.set 12
            local.get 7, local.set 15
            block
            local.get 15, i32x4.splat, v128.const i32x4 0 1 2 3, i32x4.add,
                v128.const i32x4 16 16 16 16, i32x4.lt_u, local.set 18
            local.get 15, i32x4.splat, v128.const i32x4 4 5 6 7, i32x4.add,
                v128.const i32x4 16 16 16 16, i32x4.lt_u, local.set 19
            local.get 15, i32x4.splat, v128.const i32x4 8 9 10 11, i32x4.add,
                v128.const i32x4 16 16 16 16, i32x4.lt_u, local.set 20
            local.get 15, i32x4.splat, v128.const i32x4 12 13 14 15, i32x4.add,
                v128.const i32x4 16 16 16 16, i32x4.lt_u, local.set 21
            i32.const 0, local.get 13, i32.add, local.set 16
            local.get 16, i32.const 0, i32.store offset=8192
            end
        "#]],
    );
}
