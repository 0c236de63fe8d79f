//! The columnar validator: it finds the rows of typed input that may have a violation.
//!
//! Only those rows go through the record validator, which alone decides and produces violations. A row
//! that is wrongly suspect costs time. A row that is wrongly clean is a bug, which the parity tests look for.

mod decoded;
mod findings;
mod lists;
mod scalars;
mod strings;
mod structs;
mod unions;

use arrow_buffer::{BooleanBuffer, NullBuffer};

use self::findings::Findings;
use super::arrow_records::{ArrayData, ArrayValues};
use super::{ArrowRecords, DenseColumn};
use crate::json::Document;
use crate::model::{Type, ValueSchema};
use crate::validate::ValidationContext;

/// A batch of records as the contract stores them.
pub(crate) struct ValidatedColumns {
    /// A struct column of the records, with their defaults and computed columns.
    pub records: DenseColumn,
    /// The rows that the record validator must decide. Every other row is valid.
    pub suspects: BooleanBuffer,
    /// How many fields `unknown: drop` discards from each row. It is empty if there are none.
    pub dropped_field_counts: Vec<u32>,
}

impl ArrowRecords<'_> {
    /// Validates the `row_count` records, which were matched with the struct `root`, a column at a time.
    pub fn validate_columns(
        &self,
        root: &ValueSchema,
        row_count: usize,
        context: &mut ValidationContext,
    ) -> ValidatedColumns {
        let record = root.ty.as_struct().expect("a record is a struct");
        let mut validator = ColumnValidator { context, depth: 0 };
        let mut findings = Findings::new(row_count);
        let records = validator.validate_struct(self.members(), record, None, &mut findings);
        ValidatedColumns {
            records,
            dropped_field_counts: std::mem::take(&mut findings.dropped_field_counts),
            suspects: findings.into_suspects(),
        }
    }
}

struct ColumnValidator<'a> {
    context: &'a mut ValidationContext,
    /// The number of structs, lists and maps around the current column.
    depth: usize,
}

impl ColumnValidator<'_> {
    /// Validates the non-null values of a column. Whether its nulls are allowed is for the caller to check.
    ///
    /// The values in the rows that `parent_nulls` marks as null are arbitrary, and are ignored.
    fn validate_values(
        &mut self,
        values: &ArrayValues<'_>,
        schema: &ValueSchema,
        parent_nulls: Option<&NullBuffer>,
        findings: &mut Findings,
    ) -> DenseColumn {
        let row_count = findings.row_count();
        let nulls = NullBuffer::union(parent_nulls, values.nulls.as_ref());
        let nulls = nulls.filter(|nulls| nulls.null_count() > 0);
        let mut column = match (&schema.ty, &values.data) {
            (_, ArrayData::Null) => DenseColumn::new_null(row_count),
            _ if schema.ty.is_scalar() || matches!(schema.ty, Type::Json(_)) => {
                return self.validate_scalars(values, schema, nulls, findings);
            }
            (Type::Struct(structure), ArrayData::Struct(members)) if !may_list_container_as_null(schema) => {
                self.validate_struct(members, structure, nulls, findings)
            }
            (Type::List(list), ArrayData::List(items)) => {
                let column = self.validate_list(items, list, nulls, findings);
                self.check_unique_elements(values, schema, &column, findings);
                column
            }
            (Type::Map(map), ArrayData::List(entries)) => self.validate_map(entries, map, nulls, findings),
            // JSON text for an `encoded` field, or a struct that may mean null.
            _ => {
                findings.mark_valid_rows(nulls.as_ref());
                return DenseColumn::new_null(row_count);
            }
        };
        if may_list_container_as_null(schema) {
            lists::mark_possible_nulls(&column, schema, findings);
        }
        column.input_index = values.column_index;
        column
    }
}

/// Whether `null_values` may list a struct, list or map.
fn may_list_container_as_null(schema: &ValueSchema) -> bool {
    let is_container = |value| matches!(value, &Document::Array(_) | &Document::Object(_));
    schema.null_values.iter().any(|value| schema.encoded || is_container(value))
}
