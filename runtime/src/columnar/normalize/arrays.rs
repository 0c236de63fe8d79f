//! Converts arrays of any layout to the types of a normalized schema.

use std::collections::HashMap;
use std::fmt::Display;
use std::io;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int16Type, Int32Type, Int64Type, RunEndIndexType};
use arrow_array::{
    Array, ArrayRef, GenericListViewArray, LargeListArray, NullArray, OffsetSizeTrait, RecordBatch,
    RecordBatchOptions, StructArray, UInt64Array,
};
use arrow_buffer::{ArrowNativeType, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Fields, SchemaRef};
use arrow_select::take::take;

use super::scalars::{convert_dictionary, convert_scalars};
use super::schema::rename_map_entry;
use crate::violation::path::PathSegment;

/// Converts `batch` to `schema`, which is normalized. Columns are matched by name.
pub(crate) fn normalize_batch(batch: &RecordBatch, schema: &SchemaRef) -> io::Result<RecordBatch> {
    let convert_columns = |clears_masked_values| {
        let normalizer =
            ArrayNormalizer { clears_masked_values, decode_scalars: &|array, _| Ok(array.clone()) };
        normalizer.convert_members(&batch.clone().into(), schema.fields(), "")
    };
    // Clearing copies the arrays, so it is done only after a failure.
    let columns = convert_columns(false).or_else(|_| convert_columns(true))?;
    let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    RecordBatch::try_new_with_options(schema.clone(), columns, &options).map_err(io::Error::other)
}

/// Converts arrays to normalized fields.
pub(crate) struct ArrayNormalizer<'a> {
    /// Whether to discard the values under a null struct or list, which are arbitrary in Arrow.
    pub clears_masked_values: bool,
    /// A format's own conversion, which is first applied to each array of scalars, with the target type.
    /// Its error completes the sentence "the column has".
    pub decode_scalars: &'a dyn Fn(&ArrayRef, &DataType) -> Result<ArrayRef, String>,
}

impl ArrayNormalizer<'_> {
    /// Converts `array` to the type of `target`. It fails, naming `path`, if a value would change.
    pub fn convert_array(&self, array: &ArrayRef, target: &Field, path: &str) -> io::Result<ArrayRef> {
        let map_arrow_error = |error| build_column_error(path, format_args!("invalid data: {error}"));
        let array = if self.clears_masked_values && target.data_type().is_nested() && array.null_count() > 0 {
            let indices = UInt64Array::new((0..array.len() as u64).collect(), array.nulls().cloned());
            &take(array, &indices, None).map_err(map_arrow_error)?
        } else {
            array
        };
        match (array.data_type(), target.data_type()) {
            (_, DataType::Null) => Ok(Arc::new(NullArray::new(array.len()))),
            (DataType::Dictionary(..), DataType::Dictionary(..)) => {
                convert_dictionary(array.as_any_dictionary(), target)
                    .map_err(|problem| build_column_error(path, problem))
            }
            (DataType::Dictionary(..) | DataType::RunEndEncoded(..), _) => {
                self.convert_array(&expand_encoded_array(array).map_err(map_arrow_error)?, target, path)
            }
            (_, DataType::Struct(fields)) => {
                let members = self.convert_members(array.as_struct(), fields, path)?;
                let nulls = array.nulls().cloned();
                let structs = StructArray::try_new_with_length(fields.clone(), members, nulls, array.len());
                Ok(Arc::new(structs.map_err(map_arrow_error)?))
            }
            (_, DataType::LargeList(item)) => {
                let (offsets, items) = split_lists(array).map_err(map_arrow_error)?;
                let items = self.convert_array(&items, item, &PathSegment::AnyIndex.append_to(path))?;
                let lists = LargeListArray::try_new(item.clone(), offsets, items, array.nulls().cloned());
                Ok(Arc::new(lists.map_err(map_arrow_error)?))
            }
            (_, target_type) => (self.decode_scalars)(array, target_type)
                .and_then(|array| convert_scalars(&array, target_type))
                .map_err(|problem| build_column_error(path, problem)),
        }
    }

    /// `structs` may lack the members whose target type is `Null`.
    fn convert_members(
        &self,
        structs: &StructArray,
        targets: &Fields,
        parent_path: &str,
    ) -> io::Result<Vec<ArrayRef>> {
        let names = structs.fields().iter().map(|field| field.name());
        let members: HashMap<_, _> = names.zip(structs.columns()).collect();
        let convert_member = |target: &FieldRef| -> io::Result<ArrayRef> {
            let path = PathSegment::Key(target.name()).append_to(parent_path);
            match members.get(target.name()) {
                Some(member) => self.convert_array(member, target, &path),
                None if target.data_type().is_null() => Ok(Arc::new(NullArray::new(structs.len()))),
                None => Err(build_column_error(&path, "no values in one batch")),
            }
        };
        targets.iter().map(convert_member).collect()
    }
}

fn build_column_error(path: &str, problem: impl Display) -> io::Error {
    io::Error::other(format!("the column `{path}` has {problem}"))
}

/// One value for each row of a dictionary-encoded or run-end-encoded array.
fn expand_encoded_array(array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    fn expand_runs<R: RunEndIndexType>(array: &ArrayRef) -> Option<Result<ArrayRef, ArrowError>> {
        let runs = array.as_run_opt::<R>()?;
        let indices = (0..runs.len()).map(|row| runs.get_physical_index(row) as u64);
        Some(take(runs.values(), &UInt64Array::from_iter_values(indices), None))
    }
    expand_runs::<Int16Type>(array)
        .or_else(|| expand_runs::<Int32Type>(array))
        .or_else(|| expand_runs::<Int64Type>(array))
        .unwrap_or_else(|| {
            let dictionary = array.as_any_dictionary();
            take(dictionary.values(), dictionary.keys(), None)
        })
}

/// The offsets of a list or map array, from 0, and only the items that they span.
fn split_lists(array: &ArrayRef) -> Result<(OffsetBuffer<i64>, ArrayRef), ArrowError> {
    match array.data_type() {
        DataType::List(_) => {
            Ok(trim_items(array.as_list::<i32>().offsets(), array.as_list::<i32>().values()))
        }
        DataType::LargeList(_) => {
            Ok(trim_items(array.as_list::<i64>().offsets(), array.as_list::<i64>().values()))
        }
        DataType::ListView(_) => gather_items(array.as_list_view::<i32>()),
        DataType::LargeListView(_) => gather_items(array.as_list_view::<i64>()),
        DataType::FixedSizeList(_, size) => {
            let offsets = OffsetBuffer::from_lengths(std::iter::repeat_n(size.as_usize(), array.len()));
            Ok((offsets, array.as_fixed_size_list().values().clone()))
        }
        DataType::Map(entry, _) if let DataType::Struct(members) = rename_map_entry(entry).data_type() => {
            let maps = array.as_map();
            let entries = StructArray::try_new(members.clone(), maps.entries().columns().to_vec(), None)?;
            Ok(trim_items(maps.offsets(), &entries))
        }
        other => Err(ArrowError::SchemaError(format!("expected a list, found {other}"))),
    }
}

/// A slice of a list array still holds the items of the entire array.
fn trim_items<O: OffsetSizeTrait>(offsets: &[O], items: &dyn Array) -> (OffsetBuffer<i64>, ArrayRef) {
    let start = offsets[0].as_usize();
    let end = offsets[offsets.len() - 1].as_usize();
    let offsets = offsets.iter().map(|offset| (offset.as_usize() - start) as i64);
    (OffsetBuffer::new(offsets.collect()), items.slice(start, end - start))
}

/// The items of list views may overlap and be in any order.
fn gather_items<O: OffsetSizeTrait>(
    lists: &GenericListViewArray<O>,
) -> Result<(OffsetBuffer<i64>, ArrayRef), ArrowError> {
    let mut offsets = vec![0];
    let mut item_indices = Vec::new();
    for row in 0..lists.len() {
        if lists.is_valid(row) {
            let start = lists.value_offset(row).as_usize() as u64;
            item_indices.extend(start..start + lists.value_size(row).as_usize() as u64);
        }
        offsets.push(item_indices.len() as i64);
    }
    Ok((OffsetBuffer::new(offsets.into()), take(lists.values(), &UInt64Array::from(item_indices), None)?))
}
