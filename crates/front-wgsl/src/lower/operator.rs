//! Binary operators on scalars, vectors and matrices.

use super::types::matrix;
use super::{Lowerer, Plain};
use ir::{Builder, Op, Reg, Scalar, Type};
use naga::BinaryOperator;

impl Lowerer<'_> {
    pub(super) fn binary(
        &mut self,
        operator: BinaryOperator,
        left: &Plain,
        right: &Plain,
    ) -> Plain {
        let builder = &mut self.builder;
        let op = ir_op(operator);
        // The only arrays that an operator takes are matrices.
        let result = match (op, &left.ty, &right.ty) {
            (Op::Mul, Type::Vector(..), Type::Array { .. }) => {
                vector_times_matrix(builder, left, right)
            }
            (Op::Mul, &Type::Array { len: columns, .. }, Type::Vector(..) | Type::Array { .. }) => {
                matrix_times_columns(builder, left, columns as usize, right)
            }
            (Op::Rem, ..) if left.ty.scalar().is_float() => float_remainder(builder, left, right),
            _ if op.is_comparison() => {
                Plain::vector(Scalar::Bool, builder.zip(op, &left.regs, &right.regs))
            }
            _ => {
                // One side may be a scalar, which then stands for every component.
                let wider = if left.regs.len() >= right.regs.len() { left } else { right };
                Plain { ty: wider.ty.clone(), regs: builder.zip(op, &left.regs, &right.regs) }
            }
        };
        self.rounded(result)
    }
}

fn ir_op(operator: BinaryOperator) -> Op {
    match operator {
        BinaryOperator::Add => Op::Add,
        BinaryOperator::Subtract => Op::Sub,
        BinaryOperator::Multiply => Op::Mul,
        BinaryOperator::Divide => Op::Div,
        BinaryOperator::Modulo => Op::Rem,
        BinaryOperator::Equal => Op::Eq,
        BinaryOperator::NotEqual => Op::Ne,
        BinaryOperator::Less => Op::Lt,
        BinaryOperator::LessEqual => Op::Le,
        BinaryOperator::Greater => Op::Gt,
        BinaryOperator::GreaterEqual => Op::Ge,
        // naga has already made a branch of whatever must short-circuit.
        BinaryOperator::And | BinaryOperator::LogicalAnd => Op::And,
        BinaryOperator::InclusiveOr | BinaryOperator::LogicalOr => Op::Or,
        BinaryOperator::ExclusiveOr => Op::Xor,
        BinaryOperator::ShiftLeft => Op::Shl,
        BinaryOperator::ShiftRight => Op::Shr,
    }
}

/// One row of a matrix that has `rows` of them.
pub fn matrix_row(cells: &[Reg], rows: usize, row: usize) -> Vec<Reg> {
    cells[row..].iter().step_by(rows).copied().collect()
}

fn vector_times_matrix(builder: &mut Builder, vector: &Plain, matrix: &Plain) -> Plain {
    let columns = matrix.regs.chunks(vector.regs.len());
    let regs = columns.map(|column| builder.dot(&vector.regs, column)).collect();
    Plain::vector(vector.ty.scalar(), regs)
}

/// `right` is a matrix, or a vector, which is one column.
fn matrix_times_columns(
    builder: &mut Builder,
    left: &Plain,
    left_columns: usize,
    right: &Plain,
) -> Plain {
    let scalar = left.ty.scalar();
    let rows = left.regs.len() / left_columns;
    let mut regs = vec![];
    for column in right.regs.chunks(left_columns) {
        for row in 0..rows {
            regs.push(builder.dot(&matrix_row(&left.regs, rows, row), column));
        }
    }
    match regs.len() / rows {
        1 => Plain::vector(scalar, regs),
        columns => Plain { ty: matrix(scalar, columns, rows), regs },
    }
}

/// WGSL defines it as `left - right * trunc(left / right)`, where the IR's is exact.
fn float_remainder(builder: &mut Builder, left: &Plain, right: &Plain) -> Plain {
    let mut quotients = builder.zip(Op::Div, &left.regs, &right.regs);
    for quotient in &mut quotients {
        *quotient = builder.unary(Op::Trunc, *quotient);
    }
    let multiples = builder.zip(Op::Mul, &right.regs, &quotients);
    Plain::vector(left.ty.scalar(), builder.zip(Op::Sub, &left.regs, &multiples))
}
