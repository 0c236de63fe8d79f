//! Validates columns of scalars with the block tests of their constraints.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef, downcast_integer_array, make_array};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, NullBuffer};
use arrow_schema::DataType;

use super::{ColumnValidator, Findings, strings};
use crate::columnar::arrow_records::{ArrayValues, expand_strings, get_input_type};
use crate::columnar::from_array::{convert_integers, get_native_values};
use crate::columnar::schema::build_scalar_type;
use crate::columnar::{Column, ColumnData, DenseColumn, DenseData};
use crate::constraints::{FloatConstraints, IntConstraints, TemporalConstraints};
use crate::model::{InputType, Type, ValueSchema};

impl ColumnValidator<'_> {
    pub(super) fn validate_scalars(
        &mut self,
        values: &ArrayValues<'_>,
        schema: &ValueSchema,
        nulls: Option<NullBuffer>,
        findings: &mut Findings,
    ) -> DenseColumn {
        let is_plain = schema.null_values.is_empty() && values.is_decoded == schema.encoded;
        let array = values.array.as_ref().filter(|_| is_plain);
        let Some(array) = array.and_then(|array| check_array(array, schema, nulls.as_ref(), findings)) else {
            return self.decode_scalars(values, schema, nulls, findings);
        };
        let column = DenseColumn::new(array.len(), nulls, DenseData::Scalars(array));
        DenseColumn { input_index: values.column_index, ..column }
    }
}

/// Marks the invalid values of `array`, and returns it with the column type of `schema`. Returns `None` if
/// a valid value may be stored as another, which takes the record validator's conversions.
fn check_array(
    array: &ArrayRef,
    schema: &ValueSchema,
    nulls: Option<&NullBuffer>,
    findings: &mut Findings,
) -> Option<ArrayRef> {
    let input_type = get_input_type(array.data_type())?;
    let data_type = build_scalar_type(schema);
    match &schema.ty {
        Type::Bool { .. } => (input_type == InputType::Bool).then(|| array.clone()),
        Type::Int(constraints) => check_integers(array, constraints, &data_type, nulls, findings),
        Type::Float(constraints) => check_floats(array, constraints, nulls, findings),
        Type::Decimal(constraints) => {
            if !matches!(input_type, InputType::Decimal { scale, .. } if scale == constraints.scale) {
                return None;
            }
            let values = array.as_primitive::<Decimal128Type>().values();
            let accepts_all = |block: &[i128]| constraints.accepts_all(block);
            findings.mark_failures(values, nulls, accepts_all, |units| constraints.accepts(units));
            replace_data_type(array, data_type)
        }
        Type::Temporal(constraints) => {
            if input_type != InputType::Temporal(constraints.kind) {
                return None;
            }
            match data_type {
                DataType::Date32 => check_temporal::<i32>(array, constraints, nulls, findings),
                _ => check_temporal::<i64>(array, constraints, nulls, findings),
            }
            replace_data_type(array, data_type)
        }
        Type::String(constraints) => {
            if input_type != InputType::String || !constraints.normalize.is_empty() {
                return None;
            }
            let views = expand_strings(array);
            strings::check_strings(&views, constraints, nulls, findings);
            Some(Arc::new(views))
        }
        Type::Enum(values) => (input_type == InputType::String)
            .then(|| strings::encode_enum(array, values, schema, nulls, findings)),
        Type::Binary(constraints) => {
            let values = array.as_binary_view_opt()?;
            let is_invalid = |row| !constraints.accepts(values.value(row));
            findings.mark_rows(&BooleanBuffer::collect_bool(values.len(), is_invalid), nulls);
            Some(array.clone())
        }
        Type::Json(_) | Type::Struct(_) | Type::List(_) | Type::Map(_) => None,
    }
}

fn check_integers(
    array: &ArrayRef,
    constraints: &IntConstraints,
    data_type: &DataType,
    nulls: Option<&NullBuffer>,
    findings: &mut Findings,
) -> Option<ArrayRef> {
    let has_column_type = array.data_type() == data_type;
    if !(has_column_type && constraints.is_unconstrained()) {
        downcast_integer_array!(
            array => findings.mark_failures(
                array.values(),
                nulls,
                |block| constraints.accepts_all(block),
                |value| constraints.accepts(value.into()),
            ),
            _ => return None,
        );
    }
    if has_column_type {
        return Some(array.clone());
    }
    Column::from(ColumnData::Int64(convert_integers(array, None))).into_array(data_type, array.len()).ok()
}

fn check_floats(
    array: &ArrayRef,
    constraints: &FloatConstraints,
    nulls: Option<&NullBuffer>,
    findings: &mut Findings,
) -> Option<ArrayRef> {
    // Every NaN is stored as the same one.
    let is_other_nan32 = |value: &f32| value.is_nan() && value.to_bits() != f32::NAN.to_bits();
    let is_other_nan64 = |value: &f64| value.is_nan() && value.to_bits() != f64::NAN.to_bits();
    if let Some(floats) = array.as_primitive_opt::<Float32Type>() {
        if !constraints.is_float32 {
            let widened: ArrayRef = Arc::new(floats.unary::<_, Float64Type>(f64::from));
            return check_floats(&widened, constraints, nulls, findings);
        }
        if constraints.non_finite && floats.values().iter().any(is_other_nan32) {
            return None;
        }
        check_float_values(floats.values(), constraints, nulls, findings);
    } else {
        let floats = array.as_primitive_opt::<Float64Type>().filter(|_| !constraints.is_float32)?;
        if constraints.non_finite && floats.values().iter().any(is_other_nan64) {
            return None;
        }
        check_float_values(floats.values(), constraints, nulls, findings);
    }
    Some(array.clone())
}

fn check_float_values<T: Copy + Into<f64>>(
    values: &[T],
    constraints: &FloatConstraints,
    nulls: Option<&NullBuffer>,
    findings: &mut Findings,
) {
    let accepts = |value: T| constraints.accepts(value.into());
    findings.mark_failures(values, nulls, |block| constraints.accepts_all(block), accepts);
}

fn check_temporal<T: ArrowNativeType + Ord + Into<i128>>(
    array: &ArrayRef,
    constraints: &TemporalConstraints,
    nulls: Option<&NullBuffer>,
    findings: &mut Findings,
) {
    let values = get_native_values::<T>(array);
    let accepts = |units: T| constraints.accepts(units.into());
    findings.mark_failures(&values, nulls, |block| constraints.accepts_all(block), accepts);
}

/// The same numbers with another precision or zone.
fn replace_data_type(array: &ArrayRef, data_type: DataType) -> Option<ArrayRef> {
    if *array.data_type() == data_type {
        return Some(array.clone());
    }
    array.to_data().into_builder().data_type(data_type).build().map(make_array).ok()
}
