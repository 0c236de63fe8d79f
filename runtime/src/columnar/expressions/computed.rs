//! Builds a computed column from the blocks of its expression.

use std::ops::Range;

use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder, NullBuffer};

use super::block::{Block, BlockValues};
use super::iter_blocks;
use super::kernels::{BlockEvaluator, find_non_finite};
use super::mask::Mask;
use super::operands::ColumnRow;
use crate::columnar::arrow::build_array;
use crate::columnar::schema::build_data_type;
use crate::columnar::{Column, ColumnData, DenseColumn, DenseData};
use crate::model::{Expr, Type, ValueSchema};
use crate::validate::{Evaluator, ExprValue};

/// The values of `expr` for each row of the struct `column`, and the rows in which `schema` rejects them.
pub(super) fn compute_column(
    expr: &Expr,
    schema: &ValueSchema,
    column: &DenseColumn,
) -> (DenseColumn, BooleanBuffer) {
    let row_count = column.row_count;
    let mut slots = Column::new(schema).data;
    reserve_slots(&mut slots, row_count);
    let mut validity = BooleanBufferBuilder::new(row_count);
    let mut failed_rows = BooleanBufferBuilder::new(row_count);
    for rows in iter_blocks(row_count) {
        let block = ComputedBlock::new(expr, schema, column, rows.clone());
        block.validity.append_to(&mut validity, rows.len());
        block.failed.append_to(&mut failed_rows, rows.len());
        block.append_to(&mut slots, rows.len());
    }
    let array = build_array(slots.into(), &build_data_type(&schema.ty.column_type()), row_count, None)
        .expect("the slots have the representation of the column's type");
    let nulls = Some(NullBuffer::new(validity.build())).filter(|nulls| nulls.null_count() > 0);
    (DenseColumn::new(row_count, nulls, DenseData::Scalars(array)), failed_rows.build())
}

fn reserve_slots(slots: &mut ColumnData, row_count: usize) {
    match slots {
        ColumnData::Int64(values) => values.reserve_exact(row_count),
        ColumnData::Int128(values) => values.reserve_exact(row_count),
        ColumnData::Float(values) => values.reserve_exact(row_count),
        ColumnData::String(strings) => strings.ends.reserve_exact(row_count),
        ColumnData::Bool(_)
        | ColumnData::Binary(_)
        | ColumnData::Dictionary { .. }
        | ColumnData::Struct { .. }
        | ColumnData::List { .. } => {}
    }
}

/// A block of a computed column.
struct ComputedBlock<'a> {
    values: BlockValues<'a>,
    /// The results of the scalar evaluator that replace those in `values`, each with its index in the block.
    replacements: Vec<(usize, ExprValue<'a>)>,
    /// The rows that are not null, including those that failed.
    validity: Mask,
    failed: Mask,
}

impl<'a> ComputedBlock<'a> {
    fn new(expr: &'a Expr, schema: &ValueSchema, column: &'a DenseColumn, rows: Range<usize>) -> Self {
        let mut evaluator = BlockEvaluator::new(column, rows.clone());
        let Block { validity, values } = evaluator.evaluate(expr);
        evaluator.undecided |= validity & find_invalid_values(&values, &schema.ty);
        let validity = validity & evaluator.struct_validity;
        let mut block = Self { values, replacements: Vec::new(), validity, failed: Mask::NONE };
        let mut buffer = String::new();
        for index in evaluator.get_undecided_rows().iter_indices() {
            let result = Evaluator(ColumnRow { column, row: rows.start + index }).evaluate(expr);
            let value = result.ok().filter(|value| value.to_value(&schema.ty, &mut buffer).is_ok());
            block.validity.set(index, value != Some(ExprValue::Null));
            block.failed.set(index, value.is_none());
            block.replacements.extend(value.map(|value| (index, value)));
        }
        if !schema.nullable {
            block.failed |= evaluator.struct_validity & !block.validity;
            block.validity = evaluator.struct_validity;
        }
        block
    }

    fn append_to(self, slots: &mut ColumnData, row_count: usize) {
        let Self { values, replacements, validity, failed: _ } = self;
        match slots {
            ColumnData::Int64(slots) => {
                let values = if let BlockValues::Scaled(values) = &values { &values[..] } else { &[] };
                append_values(slots, values, row_count, replacements, |value| value.units() as i64);
            }
            ColumnData::Int128(slots) => {
                let values = if let BlockValues::Scaled(values) = &values { &values[..] } else { &[] };
                append_values(slots, values, row_count, replacements, ExprValue::units);
            }
            ColumnData::Float(slots) => {
                let values = if let BlockValues::Float(values) = &values { &values[..] } else { &[] };
                let convert = |value| if let ExprValue::Float(value) = value { value } else { 0.0 };
                append_values(slots, values, row_count, replacements, convert);
            }
            ColumnData::String(slots) => {
                let values = if let BlockValues::String(values) = &values { &values[..] } else { &[] };
                let convert = |value| if let ExprValue::String(text) = value { text } else { "" };
                let mut strings = Vec::new();
                append_values(&mut strings, values, row_count, replacements, convert);
                for (index, text) in strings.into_iter().enumerate() {
                    slots.push(if validity.get(index) { text } else { "" });
                }
            }
            ColumnData::Bool(slots) => {
                let mut values = if let BlockValues::Bool(values) = values { values } else { Mask::NONE };
                for (index, value) in replacements {
                    values.set(index, value == ExprValue::Bool(true));
                }
                values.append_to(slots.as_builder_mut(), row_count);
            }
            ColumnData::Binary(_)
            | ColumnData::Dictionary { .. }
            | ColumnData::Struct { .. }
            | ColumnData::List { .. } => {
                unreachable!("a computed column holds scalars other than binary, and an enum as strings")
            }
        }
    }
}

/// Appends `row_count` slots. `values` is empty if the kernel's results are all null.
fn append_values<'a, S: Copy, T: From<S> + Copy + Default>(
    slots: &mut Vec<T>,
    values: &[S],
    row_count: usize,
    replacements: Vec<(usize, ExprValue<'a>)>,
    convert: impl Fn(ExprValue<'a>) -> T,
) {
    let start = slots.len();
    slots.extend(values.iter().map(|&value| T::from(value)));
    slots.resize(start + row_count, T::default());
    for (index, value) in replacements {
        slots[start + index] = convert(value);
    }
}

/// The rows whose value a computed column of `field_type` may be unable to hold. Such a column has no
/// constraint but the range of its type, and that of integers and decimals includes every `i64`.
fn find_invalid_values(values: &BlockValues<'_>, field_type: &Type) -> Mask {
    match (values, field_type) {
        (BlockValues::Float(values), _) => find_non_finite(values),
        (BlockValues::Scaled(values), Type::Temporal(constraints)) if !constraints.accepts_all(values) => {
            Mask::from_flags(values.iter().map(|&units| !constraints.accepts(units.into())))
        }
        _ => Mask::NONE,
    }
}
