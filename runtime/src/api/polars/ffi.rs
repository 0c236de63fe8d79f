//! Converts between Polars frames and Arrow tables through the Arrow C data interface, which copies no values.
#![allow(unsafe_code)]

use std::mem::transmute;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_array::types::UInt8Type;
use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions, make_array};
use arrow_schema::{Field, Schema};
use polars::prelude::{
    ArrowDataType, ArrowField, Categorical8Chunked, CategoricalPhysical, CompatLevel, DataFrame, DataType,
    IntoColumn, IntoSeries, Schema as PolarsSchema, SchemaExt, Series,
};
use polars_arrow::array::Array;
use polars_arrow::ffi;
use rayon::prelude::*;

use crate::api::c_data;
use crate::columnar::ArrowTable;
use crate::util::parallel::run_in_pool;
use crate::{Error, Result};

/// The rows of `frame` as an Arrow table.
pub(super) fn export_frame(frame: &DataFrame) -> Result<ArrowTable> {
    let polars_schema = frame.schema().to_arrow(CompatLevel::newest());
    let fields = polars_schema.iter_values().map(export_field).collect::<Result<Vec<_>>>()?;
    let schema = Arc::new(Schema::new(fields));
    let mut frame = frame.clone();
    let mut batches = Vec::new();
    for chunk in frame.align_chunks().iter_chunks(CompatLevel::newest(), false) {
        let options = RecordBatchOptions::new().with_row_count(Some(chunk.height()));
        let arrays = chunk.into_arrays().into_iter().zip(schema.fields());
        let columns = arrays.map(|(array, field)| export_array(array, field)).collect::<Result<_>>()?;
        batches.push(RecordBatch::try_new_with_options(schema.clone(), columns, &options)?);
    }
    Ok(ArrowTable::new(schema, batches))
}

/// The rows of `table` as a frame, with one chunk for each batch.
pub(super) fn import_table(table: &ArrowTable) -> Result<DataFrame> {
    let fields = table.schema.fields().iter().map(|field| import_field(field)).collect::<Result<Vec<_>>>()?;
    let import = |batch| import_batch(batch, &fields);
    let (first_batch, other_batches) = match &table.batches[..] {
        [] => return import(&RecordBatch::new_empty(table.schema.clone())),
        [batch] => return import(batch),
        [first_batch, other_batches @ ..] => (first_batch, other_batches),
    };
    // Polars looks up the value of an enum in every row, which is worth doing in parallel.
    let other_frames = run_in_pool(0, || other_batches.par_iter().map(import).collect::<Result<Vec<_>>>())??;
    let mut frame = import(first_batch)?;
    for other_frame in other_frames {
        frame.vstack_mut_owned(other_frame)?;
    }
    Ok(frame)
}

/// The Polars version of a contract's `schema`.
pub(super) fn import_schema(schema: &Schema) -> PolarsSchema {
    // The compiler refuses a column name with NUL, which is the only thing that the interface can't carry.
    let import = |field| import_field(field).expect("a contract's columns have Polars types");
    schema.fields().iter().map(|field| polars::prelude::Field::from(&import(field))).collect()
}

fn import_batch(batch: &RecordBatch, fields: &[ArrowField]) -> Result<DataFrame> {
    let mut columns = Vec::with_capacity(fields.len());
    for (array, field) in batch.columns().iter().zip(fields) {
        columns.push(import_series(array, field)?.into_column());
    }
    Ok(DataFrame::new(batch.num_rows(), columns)?)
}

fn import_series(array: &ArrayRef, field: &ArrowField) -> Result<Series> {
    // Polars would look up the value of an enum in every row, although the keys are its codes already.
    if let Some(dictionary) = array.as_dictionary_opt::<UInt8Type>()
        && let DataType::Enum(categories, mapping) = DataType::from_arrow_field(field)
        && categories.physical() == CategoricalPhysical::U8
        && dictionary.values().as_string_view().iter().eq(categories.categories().iter())
    {
        let key_field = ArrowField::new(field.name.clone(), ArrowDataType::UInt8, true);
        let keys = Series::try_from((&key_field, import_array(dictionary.keys(), &key_field)?))?;
        let dtype = DataType::Enum(categories, mapping);
        // SAFETY: every key that is not null is an index into the dictionary, which equals the categories.
        return Ok(unsafe { Categorical8Chunked::from_cats_and_dtype_unchecked(keys.u8()?.clone(), dtype) }
            .into_series());
    }
    Ok(Series::try_from((field, import_array(array, field)?))?)
}

fn export_field(field: &ArrowField) -> Result<Field> {
    if has_nul_in_name(field) {
        return Err(Error::Usage("a column's name can't hold NUL".to_owned()));
    }
    // SAFETY: both types are `#[repr(C)]` definitions of the interface's `ArrowSchema`, and release it on drop.
    let c_schema = unsafe { transmute::<ffi::ArrowSchema, FFI_ArrowSchema>(ffi::export_field_to_c(field)) };
    Ok(c_data::import_field(&c_schema)?)
}

/// Whether the name of `field`, or of a field nested in it, would make Polars' export panic.
fn has_nul_in_name(field: &ArrowField) -> bool {
    field.name.contains('\0')
        || match &field.dtype {
            ArrowDataType::Struct(members) => members.iter().any(has_nul_in_name),
            ArrowDataType::LargeList(element) | ArrowDataType::FixedSizeList(element, _) => {
                has_nul_in_name(element)
            }
            _ => false,
        }
}

fn export_array(array: Box<dyn Array>, field: &Field) -> Result<ArrayRef> {
    // SAFETY: both types are `#[repr(C)]` definitions of the interface's `ArrowArray`, and release it on drop.
    let c_array = unsafe { transmute::<ffi::ArrowArray, FFI_ArrowArray>(ffi::export_array_to_c(array)) };
    // SAFETY: `field` was exported from the type of this array.
    Ok(make_array(unsafe { c_data::import_array(c_array, field.data_type()) }?))
}

fn import_field(field: &Field) -> Result<ArrowField> {
    // SAFETY: as in `export_field`.
    let c_schema = unsafe { transmute::<FFI_ArrowSchema, ffi::ArrowSchema>(field.try_into()?) };
    // SAFETY: `c_schema` was just exported from a valid field.
    Ok(unsafe { ffi::import_field_from_c(&c_schema) }?)
}

fn import_array(array: &dyn arrow_array::Array, field: &ArrowField) -> Result<Box<dyn Array>> {
    // SAFETY: as in `export_array`.
    let c_array =
        unsafe { transmute::<FFI_ArrowArray, ffi::ArrowArray>(FFI_ArrowArray::new(&array.to_data())) };
    // SAFETY: `field` was imported from the type of this array.
    Ok(unsafe { ffi::import_array_from_c(c_array, field.dtype.clone()) }?)
}
