//! Converts columns to Arrow arrays.

use std::sync::Arc;

use arrow_array::types::{
    ArrowDictionaryKeyType, Date32Type, Decimal128Type, DurationMicrosecondType, DurationMillisecondType,
    DurationNanosecondType, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type,
    Time64NanosecondType, TimestampMicrosecondType, TimestampMillisecondType, TimestampNanosecondType,
    UInt8Type, UInt16Type, UInt32Type, UInt64Type,
};
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, BinaryViewArray, BooleanArray, DictionaryArray, LargeListArray,
    PrimitiveArray, RecordBatch, RecordBatchOptions, StructArray,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, SchemaRef, TimeUnit};

use super::column::{compose_indices, iter_ranges, narrow_float, scatter};
use super::views::StringViews;
use super::{BinaryBuffer, Bitmap, Column, ColumnData, ColumnTable, StringBuffer};

type Result<T> = std::result::Result<T, ArrowError>;

impl ColumnTable {
    /// The rows as a record batch. `schema` is the [`build_schema`](super::build_schema) of the columns' layout.
    pub fn into_batch(self, schema: &SchemaRef) -> Result<RecordBatch> {
        let columns = self.columns.into_iter().zip(schema.fields());
        let arrays =
            columns.map(|(column, field)| build_array(column, field.data_type(), self.row_count, None));
        let options = RecordBatchOptions::new().with_row_count(Some(self.row_count));
        RecordBatch::try_new_with_options(schema.clone(), arrays.collect::<Result<_>>()?, &options)
    }
}

impl Column {
    /// Its `row_count` rows as an array. `data_type` is that of its column type.
    pub(super) fn into_array(self, data_type: &DataType, row_count: usize) -> Result<ArrayRef> {
        build_array(self, data_type, row_count, None)
    }
}

/// An array of `row_count` rows. Inside a struct that has nulls, the rows of `column` are at `parent_indices`.
pub(super) fn build_array(
    column: Column,
    data_type: &DataType,
    row_count: usize,
    parent_indices: Option<&[u32]>,
) -> Result<ArrayRef> {
    let valid_indices = compose_indices(parent_indices, column.valid_indices.as_deref());
    let valid_indices = valid_indices.as_deref().filter(|indices| indices.len() < row_count);
    let builder = ArrayBuilder { data_type, row_count, valid_indices };
    match column.data {
        ColumnData::Bool(values) => Ok(builder.build_booleans(values)),
        ColumnData::Int64(values) => builder.build_integers(values),
        ColumnData::Int128(values) => {
            Ok(builder.build_primitives::<Decimal128Type, _>(values, |value| value))
        }
        ColumnData::Float(values) if *data_type == DataType::Float32 => {
            Ok(builder.build_primitives::<Float32Type, _>(values, narrow_float))
        }
        ColumnData::Float(values) => Ok(builder.build_primitives::<Float64Type, _>(values, |value| value)),
        ColumnData::String(strings) => Ok(builder.build_strings(StringViews::new(strings))),
        ColumnData::Binary(values) => Ok(builder.build_binary(&values)),
        ColumnData::Dictionary { codes, values } => builder.build_from_codes(codes, &values),
        ColumnData::Struct { members, .. } => builder.build_structs(members),
        ColumnData::List { ends, items } => builder.build_lists(&ends, *items),
    }
}

/// Builds an array, which has a slot for every row, from the values of the non-null rows.
struct ArrayBuilder<'a> {
    data_type: &'a DataType,
    row_count: usize,
    /// The row of each value. `None` if no row is null.
    valid_indices: Option<&'a [u32]>,
}

impl ArrayBuilder<'_> {
    fn build_nulls(&self) -> Option<NullBuffer> {
        let validity = Bitmap::from_indices(Some(self.valid_indices?), self.row_count);
        Some(NullBuffer::new(validity.into()))
    }

    /// A value for every row, with the default in the null rows.
    fn scatter_values<T: Copy + Default>(&self, values: Vec<T>) -> Vec<T> {
        match self.valid_indices {
            Some(valid_indices) => scatter(&values, valid_indices, self.row_count),
            None => values,
        }
    }

    fn build_booleans(&self, mut values: Bitmap) -> ArrayRef {
        if let Some(valid_indices) = self.valid_indices {
            let mut scattered = Bitmap::from_indices(Some(&[]), self.row_count);
            for (&row, value) in valid_indices.iter().zip(values.iter()) {
                if value {
                    scattered.set(row as usize);
                }
            }
            values = scattered;
        }
        Arc::new(BooleanArray::new(values.into(), self.build_nulls()))
    }

    /// Validation has shown that every value fits `T`. The allocation is reused if `T` has the size of `S`.
    fn convert_values<T: ArrowPrimitiveType, S>(
        &self,
        values: Vec<S>,
        convert: impl Fn(S) -> T::Native,
    ) -> PrimitiveArray<T> {
        let values = self.scatter_values(values.into_iter().map(convert).collect());
        PrimitiveArray::new(values.into(), self.build_nulls())
    }

    fn build_primitives<T: ArrowPrimitiveType, S>(
        &self,
        values: Vec<S>,
        convert: impl Fn(S) -> T::Native,
    ) -> ArrayRef {
        Arc::new(self.convert_values::<T, S>(values, convert).with_data_type(self.data_type.clone()))
    }

    fn build_integers(&self, values: Vec<i64>) -> Result<ArrayRef> {
        macro_rules! cast_to {
            ($arrow_type:ty) => {
                self.build_primitives::<$arrow_type, _>(values, |value| value as _)
            };
        }
        Ok(match self.data_type {
            DataType::Int8 => cast_to!(Int8Type),
            DataType::Int16 => cast_to!(Int16Type),
            DataType::Int32 => cast_to!(Int32Type),
            DataType::Int64 => cast_to!(Int64Type),
            DataType::UInt8 => cast_to!(UInt8Type),
            DataType::UInt16 => cast_to!(UInt16Type),
            DataType::UInt32 => cast_to!(UInt32Type),
            DataType::UInt64 => cast_to!(UInt64Type),
            DataType::Decimal128(..) => cast_to!(Decimal128Type),
            DataType::Date32 => cast_to!(Date32Type),
            DataType::Time64(TimeUnit::Nanosecond) => cast_to!(Time64NanosecondType),
            DataType::Timestamp(TimeUnit::Millisecond, _) => cast_to!(TimestampMillisecondType),
            DataType::Timestamp(TimeUnit::Microsecond, _) => cast_to!(TimestampMicrosecondType),
            DataType::Timestamp(TimeUnit::Nanosecond, _) => cast_to!(TimestampNanosecondType),
            DataType::Duration(TimeUnit::Millisecond) => cast_to!(DurationMillisecondType),
            DataType::Duration(TimeUnit::Microsecond) => cast_to!(DurationMicrosecondType),
            DataType::Duration(TimeUnit::Nanosecond) => cast_to!(DurationNanosecondType),
            _ => return Err(self.make_type_error("integers")),
        })
    }

    fn build_strings(&self, mut views: StringViews) -> ArrayRef {
        if let Some(valid_indices) = self.valid_indices {
            views = views.scatter(valid_indices, self.row_count);
        }
        Arc::new(views.into_array(self.build_nulls()))
    }

    fn build_binary(&self, values: &BinaryBuffer) -> ArrayRef {
        let rows = self.scatter_values(values.as_slices().iter().map(Some).collect());
        Arc::new(BinaryViewArray::from(rows))
    }

    /// A dictionary array for an enum, and otherwise views that share each string.
    fn build_from_codes(&self, mut codes: Vec<u32>, values: &StringBuffer) -> Result<ArrayRef> {
        if let DataType::Dictionary(key_type, _) = self.data_type {
            return match **key_type {
                DataType::UInt8 => self.build_dictionary::<UInt8Type>(codes, values, |code| code as u8),
                DataType::UInt16 => self.build_dictionary::<UInt16Type>(codes, values, |code| code as u16),
                _ => self.build_dictionary::<UInt32Type>(codes, values, |code| code),
            };
        }
        // Only the range of values that the codes refer to is copied.
        let first_code = codes.iter().copied().min().unwrap_or(0);
        let end_code = codes.iter().max().map_or(0, |last_code| last_code + 1);
        let used_values = (first_code..end_code).map(|code| values.get(code as usize)).collect();
        for code in &mut codes {
            *code -= first_code;
        }
        Ok(self.build_strings(StringViews::new(used_values).take(&codes)))
    }

    fn build_dictionary<K: ArrowDictionaryKeyType>(
        &self,
        codes: Vec<u32>,
        values: &StringBuffer,
        convert: impl Fn(u32) -> K::Native,
    ) -> Result<ArrayRef> {
        let keys = self.convert_values::<K, _>(codes, convert);
        let values = StringViews::new(values.clone()).into_array(None);
        Ok(Arc::new(DictionaryArray::try_new(keys, Arc::new(values))?))
    }

    fn build_structs(&self, members: Vec<Column>) -> Result<ArrayRef> {
        let DataType::Struct(fields) = self.data_type else { return Err(self.make_type_error("structs")) };
        let arrays = members
            .into_iter()
            .zip(fields)
            .map(|(member, field)| build_array(member, field.data_type(), self.row_count, self.valid_indices))
            .collect::<Result<_>>()?;
        let nulls = self.build_nulls();
        Ok(Arc::new(StructArray::try_new_with_length(fields.clone(), arrays, nulls, self.row_count)?))
    }

    fn build_lists(&self, ends: &[usize], items: Column) -> Result<ArrayRef> {
        let DataType::LargeList(field) = self.data_type else { return Err(self.make_type_error("lists")) };
        let items = build_array(items, field.data_type(), ends.last().copied().unwrap_or(0), None)?;
        let lengths = self.scatter_values(iter_ranges(ends).map(|range| range.len()).collect());
        let offsets = OffsetBuffer::from_lengths(lengths);
        Ok(Arc::new(LargeListArray::try_new(field.clone(), offsets, items, self.build_nulls())?))
    }

    fn make_type_error(&self, value_kind: &str) -> ArrowError {
        ArrowError::SchemaError(format!("a column of {value_kind} can't have the type {}", self.data_type))
    }
}
