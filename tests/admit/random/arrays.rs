//! The same rows in other Arrow layouts.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type, UInt16Type, UInt32Type};
use arrow_array::{
    Array, ArrayRef, BooleanArray, DictionaryArray, LargeListArray, LargeStringArray, RecordBatch,
    StringArray, StructArray, UInt32Array,
};
use arrow_schema::{DataType, Field};
use arrow_select::nullif::nullif;
use arrow_select::take::{take, take_record_batch};
use fastrand::Rng;
use indenture::ArrowTable;

/// The rows of `batch` in several batches, which are slices of longer ones. The arrays have random
/// encodings and wider integers, and every null hides another row's value.
pub fn disguise_batch(batch: &RecordBatch, rng: &mut Rng) -> ArrowTable {
    let row_count = batch.num_rows();
    let padding = rng.usize(0..70);
    let leading_rows = (0..padding).map(|_| rng.u32(0..row_count as u32));
    let padded = take_record_batch(
        batch,
        &leading_rows.chain(0..row_count as u32).chain([0]).collect::<UInt32Array>(),
    )
    .unwrap();
    let padded = RecordBatch::from(disguise_struct(&padded.into(), rng));
    let boundary = rng.usize(0..=row_count);
    let batches = [padded.slice(padding, boundary), padded.slice(padding + boundary, row_count - boundary)];
    ArrowTable::new(padded.schema(), batches)
}

fn disguise_struct(structs: &StructArray, rng: &mut Rng) -> StructArray {
    let arrays: Vec<_> = structs.columns().iter().map(|array| disguise_array(array, rng)).collect();
    let fields = structs.fields().iter().zip(&arrays).map(|(field, array)| retype_field(field, array));
    StructArray::try_new_with_length(fields.collect(), arrays, structs.nulls().cloned(), structs.len())
        .unwrap()
}

fn retype_field(field: &Field, array: &ArrayRef) -> Field {
    if field.data_type() == array.data_type() {
        field.clone()
    } else {
        Field::new(field.name(), array.data_type().clone(), true)
    }
}

fn disguise_array(array: &ArrayRef, rng: &mut Rng) -> ArrayRef {
    let array = hide_values_under_nulls(array, rng);
    match array.data_type() {
        DataType::Struct(_) => Arc::new(disguise_struct(array.as_struct(), rng)),
        DataType::LargeList(field) => {
            let lists = array.as_list::<i64>();
            let items = disguise_array(lists.values(), rng);
            let field = retype_field(field, &items).into();
            Arc::new(LargeListArray::new(field, lists.offsets().clone(), items, lists.nulls().cloned()))
        }
        DataType::Utf8View => match rng.u8(0..4) {
            0 => Arc::new(array.as_string_view().iter().collect::<StringArray>()),
            1 => Arc::new(array.as_string_view().iter().collect::<LargeStringArray>()),
            2 => Arc::new(array.as_string_view().iter().collect::<DictionaryArray<Int16Type>>()),
            _ => array,
        },
        _ if rng.bool() => array,
        DataType::Int8 => Arc::new(array.as_primitive::<Int8Type>().unary::<_, Int64Type>(Into::into)),
        DataType::Int16 => Arc::new(array.as_primitive::<Int16Type>().unary::<_, Int32Type>(Into::into)),
        DataType::Int32 => Arc::new(array.as_primitive::<Int32Type>().unary::<_, Int64Type>(Into::into)),
        DataType::UInt8 => Arc::new(array.as_primitive::<UInt8Type>().unary::<_, Int16Type>(Into::into)),
        DataType::UInt16 => Arc::new(array.as_primitive::<UInt16Type>().unary::<_, Int64Type>(Into::into)),
        DataType::UInt32 => Arc::new(array.as_primitive::<UInt32Type>().unary::<_, Int64Type>(Into::into)),
        _ => array,
    }
}

/// The same values and nulls, with a random row's value, members or items in the slot of each null.
fn hide_values_under_nulls(array: &ArrayRef, rng: &mut Rng) -> ArrayRef {
    let Some(nulls) = array.nulls() else { return array.clone() };
    let choose_row =
        |row: usize| if nulls.is_valid(row) { row as u32 } else { rng.u32(0..array.len() as u32) };
    let filled = take(array, &UInt32Array::from_iter_values((0..array.len()).map(choose_row)), None).unwrap();
    nullif(&filled, &BooleanArray::new(!nulls.inner(), None)).unwrap()
}
