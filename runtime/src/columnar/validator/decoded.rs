//! The columns whose values need the record validator's conversions: it decodes them one column at a time.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray, make_array};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_select::take::take;
use arrow_select::zip::zip;

use super::findings::iter_valid_rows;
use super::{ColumnValidator, Findings};
use crate::columnar::arrow_records::ArrayValues;
use crate::columnar::schema::build_scalar_type;
use crate::columnar::{Column, DenseColumn, DenseData};
use crate::model::{Field, Value, ValueSchema};
use crate::validate::{DecodeResult, ValidationContext, ValueDecoder};

impl ColumnValidator<'_> {
    /// Decodes each value of a column of scalars, and marks those that fail.
    pub(super) fn decode_scalars(
        &mut self,
        values: &ArrayValues<'_>,
        schema: &ValueSchema,
        nulls: Option<NullBuffer>,
        findings: &mut Findings,
    ) -> DenseColumn {
        let row_count = findings.row_count();
        let mut column = Column { valid_indices: Some(Vec::new()), ..Column::new(schema) };
        for row in iter_valid_rows(row_count, nulls.as_ref()) {
            if !self.decode_row(values, schema, row, &mut |decoder| column.decode_value(decoder, schema, row))
            {
                column.truncate(row);
                findings.mark_row(row);
            }
        }
        let decoded = build_dense_column(column, schema, row_count);
        // `values.nulls` also has the floats that `null_values` lists, which the array itself does not.
        let input = values.array.as_ref().filter(|array| array.nulls() == values.nulls.as_ref());
        let input = input.map(|array| DenseColumn::new(row_count, nulls, DenseData::Scalars(array.clone())));
        let is_unchanged = input.is_some_and(|input| have_equal_values(&input, &decoded));
        DenseColumn { input_index: values.column_index.filter(|_| is_unchanged), ..decoded }
    }

    /// Calls `decode` with a decoder of the value at `row`, and returns whether that value is valid.
    pub(super) fn decode_row(
        &mut self,
        values: &ArrayValues<'_>,
        schema: &ValueSchema,
        row: usize,
        decode: &mut dyn FnMut(&mut ValueDecoder<'_>) -> DecodeResult<()>,
    ) -> bool {
        let mut is_valid = false;
        values.visit_value(row, &mut |value| {
            is_valid = self.context.decode_nested_value(value, schema, self.depth, decode);
        });
        is_valid
    }
}

fn build_dense_column(column: Column, schema: &ValueSchema, row_count: usize) -> DenseColumn {
    let array =
        column.into_array(&build_scalar_type(schema), row_count).expect("a column has its schema's type");
    DenseColumn::new(row_count, array.nulls().cloned(), DenseData::Scalars(array))
}

/// A column of `field` that has `value` in each of its rows, if that is a valid scalar and presence is not tracked.
pub(super) fn build_constant_column(
    value: Value<'_>,
    field: &Field,
    row_count: usize,
) -> Option<DenseColumn> {
    let schema = &field.schema;
    if !schema.ty.is_scalar() || field.track_presence {
        return None;
    }
    let mut column = Column::new(schema);
    ValidationContext::default()
        .validate_input(value, |decoder| column.decode_value(decoder, schema, 0))
        .ok()?;
    let array = column.into_array(&build_scalar_type(schema), 1).ok()?;
    let array = take(&array, &arrow_array::UInt8Array::from_value(0, row_count), None).ok()?;
    Some(DenseColumn::new(row_count, array.nulls().cloned(), DenseData::Scalars(array)))
}

/// Replaces `rows` of `column`, which are null, with those of `constant`.
pub(super) fn fill_rows(column: &mut DenseColumn, rows: &BooleanBuffer, constant: &DenseColumn) {
    let (DenseData::Scalars(constant), None) = (&constant.data, &constant.nulls) else { return };
    let array = match &column.data {
        DenseData::Scalars(array) => select_rows(&BooleanArray::new(rows.clone(), None), constant, array),
        DenseData::Null | DenseData::Struct(_) | DenseData::List { .. } => constant.clone(),
    };
    let nulls = column.nulls.as_ref().map(|nulls| NullBuffer::new(nulls.inner() | rows));
    *column = DenseColumn::new(
        column.row_count,
        nulls.filter(|nulls| nulls.null_count() > 0),
        DenseData::Scalars(array),
    );
}

/// The rows of `selected` where `mask` is true, and otherwise those of `other`, which has the same type.
fn select_rows(mask: &BooleanArray, selected: &ArrayRef, other: &ArrayRef) -> ArrayRef {
    const SAME_TYPE: &str = "the arrays have the same type and length";
    let (Some(selected), Some(other)) = (selected.as_any_dictionary_opt(), other.as_any_dictionary_opt())
    else {
        return zip(mask, selected, other).expect(SAME_TYPE);
    };
    // Arrow would concatenate the two dictionaries of an enum, which are equal.
    let keys = zip(mask, &selected.keys(), &other.keys()).expect(SAME_TYPE).to_data();
    let builder =
        keys.into_builder().data_type(other.data_type().clone()).add_child_data(other.values().to_data());
    make_array(builder.build().expect(SAME_TYPE))
}

/// Whether two columns of scalars have the same type, nulls and values.
pub(super) fn have_equal_values(left: &DenseColumn, right: &DenseColumn) -> bool {
    left.to_scalar_array().is_some_and(|array| Some(array) == right.to_scalar_array())
}
