use super::{chunk_size, cuts, is_mostly_atomics, private};
use crate::testing::{DATA, address, barrier, load, start, store, words};
use expect_test::{Expect, expect};
use ir::{AtomicOp, Builder, Collective, Contents, Inst, Label, Op, Place, Reg, Scalar, Space};
use ir::{Stmt, Type, print};

fn check(builder: &Builder, expected: Expect) {
    expected.assert_eq(&print::kernel(&builder.kernel, &builder.memories));
}

#[test]
fn a_chunk_fits_the_workgroup_its_rows_or_its_subgroups() {
    let chunk_for = |size: [u32; 3]| chunk_size(&Builder::new(vec![], "test", size).kernel, 32);
    assert_eq!(chunk_for([256, 1, 1]), 16);
    assert_eq!(chunk_for([5, 1, 1]), 8);
    assert_eq!(chunk_for([1, 1, 1]), 4);
    assert_eq!(chunk_for([24, 8, 1]), 8);
    assert_eq!(chunk_for([7, 8, 1]), 16);

    let (mut builder, lane) = start(256);
    builder.collective(Collective::First, lane, None);
    assert_eq!(chunk_size(&builder.kernel, 32), 32);
}

#[test]
fn atomics_keep_a_kernel_on_one_thread_unless_lanes_cooperate() {
    let (mut builder, lane) = start(16);
    assert!(!is_mostly_atomics(&builder));
    let cell = address(&mut builder, DATA, lane, 4);
    builder.atomic(AtomicOp::Update(Op::Add), &cell, lane, None);
    assert!(is_mostly_atomics(&builder));
    barrier(&mut builder);
    assert!(!is_mostly_atomics(&builder));
}

#[test]
fn only_many_distant_rows_are_cut_apart() {
    let barriers_for = |rows: u32, row_bytes: u32| {
        let (mut builder, lane) = start(64);
        let base = builder.with(Op::Mul, lane, 4);
        for row in 0..rows {
            let offset = builder.with(Op::Add, base, row * row_bytes);
            load(&mut builder, DATA, offset, 1);
        }
        cuts::cut_between_rows(&mut builder, 16);
        builder.kernel.body.iter().filter(|stmt| stmt.has_barrier()).count()
    };
    assert_eq!(barriers_for(8, 256), 7);
    assert_eq!(barriers_for(7, 256), 0);
    assert_eq!(barriers_for(8, 4), 0);
}

fn return_in_some_lanes(builder: &mut Builder, lane: Reg) {
    let is_spare = builder.with(Op::Gt, lane, 9);
    builder.branch(is_spare, vec![Stmt::Exit(Label::KERNEL)], vec![]);
    store(builder, DATA, lane, 4, lane);
}

#[test]
fn a_return_after_the_last_barrier_parts_no_lanes_at_a_cut() {
    let (mut builder, lane) = start(16);
    barrier(&mut builder);
    return_in_some_lanes(&mut builder, lane);
    cuts::wrap_tails(&mut builder);
    assert!(!cuts::lanes_part_at_a_cut(&builder));
    check(
        &builder,
        expect![[r#"
            kernel test, 16x1x1 lanes {
                buffer @data: array<u32, 64>, 256 bytes, zeros
                %0: u32 = lane_index
                barrier workgroup
                %2: bool = gt %0, 9u32
                block '1 {
                    if %2 {
                        exit '1
                    }
                    %4: u32 = mul %0, 4u32
                    store.u32 @data[%4], %0
                }
            }
        "#]],
    );
}

#[test]
fn a_return_before_a_barrier_does() {
    let (mut builder, lane) = start(16);
    return_in_some_lanes(&mut builder, lane);
    barrier(&mut builder);
    cuts::wrap_tails(&mut builder);
    assert!(cuts::lanes_part_at_a_cut(&builder));
}

/// Stores a `scalar` eight bytes into a private array, in six lanes and chunks of four.
fn spread_store_of(scalar: Scalar) -> Builder {
    let (mut builder, lane) = start(6);
    let array = builder.memory("array", &words(3), Space::Private, Contents::Zeros);
    let two = builder.u32(2);
    let address = address(&mut builder, array, two, 4);
    builder.store(&Place { address, ty: Type::Scalar(scalar) }, &[lane]);
    private::spread_private_memories(&mut builder, 4);
    builder
}

#[test]
fn private_words_are_interleaved() {
    check(
        &spread_store_of(Scalar::U32),
        expect![[r#"
            kernel test, 6x1x1 lanes {
                workgroup @array: array<u32, 3>, 128 bytes, unwritten
                %0: u32 = lane_index
                %5: u32 = lane_index
                %7: u32 = mul %5, 4u32
                %8: u32 = add %7, 64u32
                store.u32 @array[%8], %0
            }
        "#]],
    );
}

#[test]
fn private_bytes_lie_lane_after_lane() {
    check(
        &spread_store_of(Scalar::U8),
        expect![[r#"
            kernel test, 6x1x1 lanes {
                workgroup @array: array<u32, 3>, 128 bytes, unwritten
                %0: u32 = lane_index
                %5: u32 = lane_index
                %8: u32 = mul %5, 16u32
                %9: u32 = add %8, 8u32
                store.u8 @array[%9], %0
            }
        "#]],
    );
}

#[test]
fn only_an_f32_function_is_expanded_and_it_keeps_its_exact_form_for_unusual_lanes() {
    let is_exp = |stmt: &Stmt| matches!(stmt, Stmt::Inst(Inst::Compute { op: Op::Exp, .. }, _));
    for (ty, is_expanded) in [(Scalar::F32, true), (Scalar::F64, false)] {
        let (mut builder, lane) = start(4);
        let argument = builder.convert(lane, ty);
        builder.unary(Op::Exp, argument);
        crate::maths::expand(&mut builder);
        assert_eq!(builder.kernel.body.iter().any(is_exp), !is_expanded);
        assert!(ir::any_stmt(&builder.kernel.body, is_exp));
    }
}
