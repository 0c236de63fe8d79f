//! Encodes keys whose fields are columns.

use super::ColumnData;
use super::column::get_range;
use crate::util::encoded_keys::EncodedKeys;
use crate::util::keys::KeyEncoder;

impl EncodedKeys {
    /// The key of each of `row_count` rows. Each of `columns` is a key field, with whether its integers are signed.
    pub fn new(columns: &[(&ColumnData, bool)], row_count: usize) -> Self {
        if let &[(ColumnData::Int64(values), is_signed)] = columns {
            return Self::from_integers(&values[..row_count], is_signed);
        }
        let Some((&(last_column, is_last_signed), leading_columns)) = columns.split_last() else {
            return Self::default();
        };
        Self::from_rows(0..row_count, |row, encoder| {
            for &(column, is_signed) in leading_columns {
                write_key_field(column, row, is_signed, false, encoder);
            }
            write_key_field(last_column, row, is_last_signed, true, encoder);
        })
    }
}

#[inline(always)]
fn write_key_field(
    column: &ColumnData,
    row: usize,
    is_signed: bool,
    is_last_field: bool,
    encoder: &mut KeyEncoder<'_>,
) {
    match column {
        ColumnData::Bool(values) => encoder.write_bool(values.get(row)),
        ColumnData::Int64(values) => encoder.write_int64(values[row], is_signed),
        ColumnData::Int128(values) => encoder.write_int128(values[row]),
        ColumnData::Dictionary { codes, .. } => encoder.write_enum_index(codes[row]),
        ColumnData::String(strings) => {
            encoder.write_string(strings.text.as_bytes(), get_range(&strings.ends, row), is_last_field);
        }
        ColumnData::Binary(values) => encoder.write_binary(values.as_slices().get(row), is_last_field),
        ColumnData::Float(_) | ColumnData::Struct { .. } | ColumnData::List { .. } => {
            unreachable!("the compiler refuses a key field of this type")
        }
    }
}
