//! Records as columns: builders, Arrow arrays, and the split into main and detail tables.

mod compare;
mod compare_by_key;
mod display;
mod from_array;
mod normalize;
mod profile;
mod schema;
mod table;

pub(crate) use compare::{compare_tables, find_differing_rows, get_element_range, list_schema_differences};
pub(crate) use compare_by_key::compare_tables_by_key;
pub(crate) use normalize::{
    ArrayNormalizer, UNSPECIFIED_UNIT_KEY, UNSPECIFIED_ZONE_KEY, normalize_batch, normalize_schema,
    normalize_schema_leniently,
};
pub(crate) use profile::declare_column_type;
pub(crate) use schema::{build_schema, get_enum_values};
pub use table::ArrowTable;

mod accepted;
mod arrow;
mod arrow_records;
mod bitmap;
mod bytes;
mod check;
mod column;
mod dense;
mod expressions;
mod fill;
mod gather;
mod hash;
mod keys;
mod record_writer;
mod records;
mod split;
mod validator;
mod view_cache;
mod views;

pub(crate) use accepted::{AcceptedRows, RowSet};
pub(crate) use arrow_records::{ArrowRecords, is_ignored_column};
pub(crate) use bitmap::Bitmap;
pub(crate) use bytes::{BinaryBuffer, ByteSlices};
pub(crate) use column::{Column, ColumnData, StringBuffer, gather, iter_ranges, narrow_float};
pub(crate) use dense::{DenseColumn, DenseData, DenseRows};
pub(crate) use expressions::apply_formulas;
pub(crate) use from_array::{StringStorage, convert_integers, get_native_values};
pub(crate) use hash::hash_words;
pub(crate) use record_writer::RecordWriter;
pub(crate) use records::ColumnValues;
pub(crate) use split::{ColumnTable, DecodedRows, split_into_tables};
pub(crate) use validator::ValidatedColumns;
