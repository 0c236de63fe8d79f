//! Imports and exports tables through the Arrow C data interface, which copies no values.
//!
//! Polars departs from the interface in two ways that arrow-rs refuses: it has a 128-bit integer
//! type, and it gives a `Null` array a validity buffer. Both are handled here.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchOptions, make_array};
use arrow_data::ArrayData;
use arrow_schema::{ArrowError, DECIMAL128_MAX_PRECISION, DataType, Field, FieldRef, Fields, Schema};

use crate::columnar::ArrowTable;

type Result<T> = std::result::Result<T, ArrowError>;

impl ArrowTable {
    /// The batches as an Arrow C stream.
    pub fn into_c_stream(self) -> FFI_ArrowArrayStream {
        let batches = RecordBatchIterator::new(self.batches.into_iter().map(Ok), self.schema);
        FFI_ArrowArrayStream::new(Box::new(batches))
    }

    /// Reads all batches of an Arrow C stream, and validates their offsets, dictionary keys and UTF-8.
    pub fn from_c_stream(stream: FFI_ArrowArrayStream) -> Result<Self> {
        Self::read_c_stream(stream, ArrayData::validate_full)
    }

    /// [`Self::from_c_stream`] without the pass over every value.
    ///
    /// # Safety
    ///
    /// The offsets, dictionary keys and UTF-8 of every array in `stream` must be valid.
    pub unsafe fn from_c_stream_unchecked(stream: FFI_ArrowArrayStream) -> Result<Self> {
        Self::read_c_stream(stream, |_| Ok(()))
    }

    fn read_c_stream(
        mut stream: FFI_ArrowArrayStream,
        validate: fn(&ArrayData) -> Result<()>,
    ) -> Result<Self> {
        let (Some(get_schema), Some(get_next), Some(_)) =
            (stream.get_schema(), stream.get_next(), stream.release())
        else {
            return Err(build_error("the stream has been released"));
        };
        let mut c_schema = FFI_ArrowSchema::empty();
        // SAFETY: the callback is that of `stream`, which has not been released.
        let status = unsafe { get_schema(&raw mut stream, &raw mut c_schema) };
        check_status(&mut stream, status)?;
        let row_field = import_field(&c_schema)?;
        let DataType::Struct(fields) = row_field.data_type() else {
            return Err(build_error("it has no columns"));
        };
        let schema = Arc::new(Schema::new(fields.clone()));
        let mut batches = Vec::new();
        loop {
            let mut c_array = FFI_ArrowArray::empty();
            // SAFETY: as for `get_schema`.
            let status = unsafe { get_next(&raw mut stream, &raw mut c_array) };
            check_status(&mut stream, status)?;
            if c_array.is_released() {
                return Ok(Self::new(schema, batches));
            }
            // SAFETY: every array of a stream has the type of its schema.
            let rows = unsafe { import_array(c_array, row_field.data_type()) }?;
            if rows.null_count() > 0 {
                return Err(build_error("a whole row is null"));
            }
            validate(&rows)?;
            let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
            let columns = make_array(rows).as_struct().columns().to_vec();
            batches.push(RecordBatch::try_new_with_options(schema.clone(), columns, &options)?);
        }
    }
}

fn build_error(message: impl Into<String>) -> ArrowError {
    ArrowError::CDataInterface(message.into())
}

/// Returns the producer's error if the last call on `stream` returned a `status` other than 0.
fn check_status(stream: &mut FFI_ArrowArrayStream, status: c_int) -> Result<()> {
    if status == 0 {
        return Ok(());
    }
    // SAFETY: the callback is that of `stream`, whose last call failed.
    let message = stream.get_last_error().map(|get_last_error| unsafe { get_last_error(stream) });
    Err(match message {
        // SAFETY: a message is a C string that is valid until the next call on `stream`.
        Some(message) if !message.is_null() => {
            build_error(unsafe { CStr::from_ptr(message) }.to_string_lossy())
        }
        _ => build_error(format!("the stream failed with error code {status}")),
    })
}

/// The field that `c_schema` describes. A 128-bit integer becomes a decimal with scale 0.
pub(super) fn import_field(c_schema: &FFI_ArrowSchema) -> Result<Field> {
    let data_type = match c_schema.format() {
        "_pli128" => DataType::Decimal128(DECIMAL128_MAX_PRECISION, 0),
        "+s" => DataType::Struct(c_schema.children().map(import_field).collect::<Result<_>>()?),
        "+L" => DataType::LargeList(import_field(c_schema.child(0))?.into()),
        _ => return Field::try_from(c_schema),
    };
    let field = Field::new(c_schema.name().unwrap_or_default(), data_type, c_schema.nullable());
    Ok(field.with_metadata(c_schema.metadata()?))
}

/// The array that `c_array` describes. Its values are not validated.
///
/// # Safety
///
/// `c_array` must follow the C data interface, and `data_type` must be from [`import_field`] of its schema.
pub(super) unsafe fn import_array(c_array: FFI_ArrowArray, data_type: &DataType) -> Result<ArrayData> {
    // SAFETY: by the caller's guarantee. An empty struct has the layout of Polars' `Null` array.
    let data = unsafe { from_ffi_and_data_type(c_array, replace_null_types(data_type)) }?;
    restore_null_types(data, data_type)
}

/// `data_type` with an empty struct in place of each `Null`.
fn replace_null_types(data_type: &DataType) -> DataType {
    let replace_in_field = |field: &FieldRef| {
        Arc::new(field.as_ref().clone().with_data_type(replace_null_types(field.data_type())))
    };
    match data_type {
        DataType::Null => DataType::Struct(Fields::empty()),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(replace_in_field).collect()),
        DataType::LargeList(element) => DataType::LargeList(replace_in_field(element)),
        other => other.clone(),
    }
}

/// The inverse of [`replace_null_types`], for an array.
fn restore_null_types(data: ArrayData, data_type: &DataType) -> Result<ArrayData> {
    let child_fields = match data_type {
        _ if data.data_type() == data_type => return Ok(data),
        DataType::Struct(fields) => &fields[..],
        DataType::LargeList(element) => std::slice::from_ref(element),
        _ => return Ok(ArrayData::new_null(data_type, data.len())),
    };
    let children = data.child_data().iter().zip(child_fields);
    let children = children.map(|(child, field)| restore_null_types(child.clone(), field.data_type()));
    let children = children.collect::<Result<_>>()?;
    data.into_builder().data_type(data_type.clone()).child_data(children).build()
}

#[cfg(test)]
mod tests {
    use arrow_array::types::Int64Type;
    use arrow_array::{ArrayRef, BinaryArray, Int64Array, ListArray, NullArray, StringArray, StructArray};

    use super::*;

    fn pass_through_stream(column: ArrayRef) -> Result<ArrowTable> {
        let table = ArrowTable::from(RecordBatch::try_from_iter([("a", column)])?);
        let imported = ArrowTable::from_c_stream(table.clone().into_c_stream())?;
        assert_eq!(imported, table);
        Ok(imported)
    }

    #[test]
    fn stream_preserves_sliced_and_null_typed_columns() {
        let members: Vec<(_, ArrayRef)> = vec![
            ("number", Arc::new(Int64Array::from(vec![1, 2, 3]))),
            ("null", Arc::new(NullArray::new(3))),
        ];
        let lists = ListArray::from_iter_primitive::<Int64Type, _, _>([Some([Some(1)]), None, Some([None])]);
        pass_through_stream(Arc::new(NullArray::new(2))).unwrap();
        pass_through_stream(Arc::new(StructArray::try_from(members).unwrap().slice(1, 2))).unwrap();
        pass_through_stream(Arc::new(lists.slice(1, 2))).unwrap();
    }

    #[test]
    fn stream_with_invalid_utf8_is_refused() {
        let (offsets, bytes, _) = BinaryArray::from_vec(vec![b"\xff"]).into_parts();
        // SAFETY: the array is only exported, and never read as a string.
        let strings = unsafe { StringArray::new_unchecked(offsets, bytes, None) };
        let error = pass_through_stream(Arc::new(strings)).unwrap_err();
        assert!(error.to_string().contains("UTF8"), "{error}");
    }

    #[test]
    fn released_stream_is_refused() {
        assert!(ArrowTable::from_c_stream(FFI_ArrowArrayStream::empty()).is_err());
    }
}
