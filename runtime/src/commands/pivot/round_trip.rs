//! Reshapes a table to its other form and back, and compares the result with the input.

use super::read::TableSpec;
use super::{Matrix, Reshape};
use crate::columnar::{ArrowTable, compare_tables, compare_tables_by_key};
use crate::formats::table::OpenedTable;
use crate::storage::Cells;
use crate::util::parallel;
use crate::{Code, Error, Refusal, RefusalCode, Result, TableSource};

/// The two forms of a pivot's table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// A row for each cell.
    Long,
    /// A row for each index value.
    Wide,
}

/// The summary of a round trip that reproduced its input exactly.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct RoundTrip {
    /// The form of the input.
    pub side: Side,
    /// The number of rows in the wide form.
    pub rows: usize,
    /// The counts of its cells.
    pub cells: Cells,
    /// The columns that `unknown: drop` left out, which were neither reshaped nor compared.
    pub dropped_columns: Vec<String>,
}

impl RoundTrip {
    fn new(side: Side, matrix: Matrix<'_>) -> Self {
        Self { side, rows: matrix.row_count, cells: matrix.cells(), dropped_columns: matrix.dropped_columns }
    }
}

impl Reshape<'_> {
    /// Reshapes a table to its other form and back, and compares the two exactly. Its columns
    /// determine whether it is long or wide. A difference is [`Error::RoundTrip`].
    pub fn round_trip<'s>(
        &self,
        table: impl Into<TableSource<'s>>,
        present: Option<TableSource<'s>>,
    ) -> Result<RoundTrip> {
        let table = self.open_table(table)?;
        let present = present.map(|source| self.open_table(source)).transpose()?;
        parallel::run_in_pool(self.threads, || {
            if present.is_some() {
                return self.check_wide_round_trip(&table, present.as_ref());
            }
            let long_refusal = match self.check_long_round_trip(&table) {
                Err(Error::Refused(refusal)) if is_column_mismatch(&refusal) => refusal,
                result => return result,
            };
            match self.check_wide_round_trip(&table, None) {
                Err(Error::Refused(wide_refusal)) if is_column_mismatch(&wide_refusal) => {
                    let message = format!("as a long table, {long_refusal}. As a wide table, {wide_refusal}");
                    Err(Refusal::for_table(long_refusal.code, message).into())
                }
                result => result,
            }
        })?
    }

    /// Compares two long tables or two wide ones. Row order counts only for long tables under `keep_order`.
    pub(crate) fn compare_tables(&self, expected: &ArrowTable, actual: &ArrowTable) -> Result<()> {
        let column_names = expected.schema.fields().iter().map(|field| field.name());
        let is_long = column_names.eq(self.fields.build_long_fields().iter().map(|field| &field.name));
        if is_long && self.fields.options.keep_order {
            return Ok(compare_tables(expected, actual)?);
        }
        let mut key_names: Vec<_> = self.fields.index.iter().map(|field| field.name.as_str()).collect();
        if is_long {
            key_names.push(&self.fields.names.name);
        }
        compare_tables_by_key(expected, actual, &key_names)
    }

    fn check_long_round_trip(&self, long: &OpenedTable) -> Result<RoundTrip> {
        let matrix = self.read_long(long, None)?;
        let values = matrix.to_value_table()?;
        let present = matrix.to_presence_table()?;
        let actual = self.wide(&values, Some((&present).into()))?.to_long_table()?;
        self.compare_tables(&self.build_long_spec().read_table(long)?, &actual)?;
        Ok(RoundTrip::new(Side::Long, matrix))
    }

    fn check_wide_round_trip(
        &self,
        values: &OpenedTable,
        present: Option<&OpenedTable>,
    ) -> Result<RoundTrip> {
        let matrix = self.read_wide(values, present)?;
        let long = matrix.to_long_table()?;
        let repacked = if self.fields.options.roster {
            self.long_with_roster(&long, &matrix.to_roster_table()?)?
        } else {
            self.long(&long)?
        };
        drop(long);
        let value_spec =
            TableSpec { has_optional_values: true, ..self.build_spec(self.fields.build_wide_fields()) };
        self.compare_tables(&value_spec.read_table(values)?, &repacked.to_value_table()?)?;
        if let Some(present) = present {
            let expected = self.build_spec(self.fields.build_presence_fields()).read_table(present)?;
            self.compare_tables(&expected, &repacked.to_presence_table()?)?;
        }
        Ok(RoundTrip::new(Side::Wide, matrix))
    }
}

/// Whether the table's columns are not the expected ones. NDJSON has no schema, so there the
/// mismatch is a violation in each record.
fn is_column_mismatch(refusal: &Refusal) -> bool {
    matches!(refusal.code, RefusalCode::Schema | RefusalCode::Violation(Code::ExtraKey | Code::Missing))
}
