//! Checks and computed columns, evaluated a column at a time.
//!
//! The kernels work on blocks of rows in 64-bit numbers. A row for which that gives no result, such as one
//! with a larger decimal, is passed to the record validator's own evaluator. So a row is suspect exactly if
//! a formula rejects it, and the record validator is needed only for its violations.

mod aggregates;
mod block;
mod computed;
mod kernels;
mod mask;
mod operands;
mod sparse;

use std::ops::Range;

use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder};

use self::computed::compute_column;
use self::kernels::BlockEvaluator;
use self::mask::{BLOCK_ROWS, Mask};
use self::operands::ColumnRow;
use super::{DenseColumn, DenseData};
use crate::model::{Expr, StructSchema};
use crate::validate::{Evaluator, ExprValue};

/// Fills the computed members of the struct `column`, and returns the rows that its formulas reject. The
/// formulas of the structs inside it must have been applied.
///
/// A null struct is never rejected. A row that holds an invalid value may or may not be.
pub(crate) fn apply_formulas(structure: &StructSchema, column: &mut DenseColumn) -> BooleanBuffer {
    let mut suspects = BooleanBuffer::new_unset(column.row_count);
    for (index, field, formula) in structure.computed() {
        let (computed, failed_rows) = compute_column(&formula.expr, &field.schema, column);
        suspects |= &failed_rows;
        if let DenseData::Struct(members) = &mut column.data {
            members[index] = computed;
        }
    }
    let mut failed_rows = BooleanBufferBuilder::new(column.row_count);
    // Checks often share operands, which are then still in the cache.
    for rows in iter_blocks(column.row_count) {
        let mut failed = Mask::NONE;
        for check in structure.checks() {
            failed |= find_failed_rows(&check.formula.expr, column, rows.clone());
        }
        failed.append_to(&mut failed_rows, rows.len());
    }
    suspects |= &failed_rows.build();
    suspects
}

/// The rows of a block of the struct `column` for which `condition` is false or overflows.
fn find_failed_rows(condition: &Expr, column: &DenseColumn, rows: Range<usize>) -> Mask {
    let mut evaluator = BlockEvaluator::new(column, rows.clone());
    let is_false = evaluator.evaluate(condition).to_ternary().is_false;
    let mut failed = is_false & evaluator.struct_validity;
    for index in evaluator.get_undecided_rows().iter_indices() {
        let result = Evaluator(ColumnRow { column, row: rows.start + index }).evaluate(condition);
        failed.set(index, matches!(result, Ok(ExprValue::Bool(false)) | Err(_)));
    }
    failed
}

fn iter_blocks(row_count: usize) -> impl Iterator<Item = Range<usize>> {
    (0..row_count).step_by(BLOCK_ROWS).map(move |start| start..row_count.min(start + BLOCK_ROWS))
}
