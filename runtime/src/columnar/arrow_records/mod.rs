//! Arrow rows as records, which the record validator checks by the same rules as any other input.

mod matching;
mod mismatch;
mod rejoin;
mod scalars;
mod types;
mod unions;
mod values;

use arrow_array::RecordBatch;

pub(super) use self::matching::expand_strings;
pub(crate) use self::matching::is_ignored_column;
use self::matching::match_struct;
pub(super) use self::types::get_input_type;
pub(super) use self::values::{ArrayData, ArrayValues, Items, Member, MemberKey, Members, NullMeaning};
use crate::Result;
use crate::model::{StructSchema, Value};

/// The rows of a batch whose columns have been matched with the fields of a record.
pub(crate) struct ArrowRecords<'a>(Members<'a>);

impl<'a> ArrowRecords<'a> {
    /// Matches columns with fields by name, and refuses all whose types their fields do not accept.
    pub fn new(batch: &RecordBatch, record: &'a StructSchema) -> Result<Self> {
        Ok(Self(match_struct(batch.schema_ref().fields(), batch.columns(), Some(record), "")?))
    }

    /// Takes each column under its own name, with its own type.
    pub fn without_contract(batch: &RecordBatch) -> Result<Self> {
        Ok(Self(match_struct(batch.schema_ref().fields(), batch.columns(), None, "")?))
    }

    pub(super) fn members(&self) -> &Members<'a> {
        &self.0
    }

    /// The record at `row`, for `ValidationContext::validate_input` or [`Value::write_json`].
    pub fn get(&self, row: usize) -> Value<'_> {
        Value::Object(&self.0, row)
    }
}
