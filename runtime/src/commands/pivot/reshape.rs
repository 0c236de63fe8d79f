//! The options for reshaping, and the calls that read a table into a [`Matrix`].

use std::collections::BTreeSet;
use std::mem;

use super::Matrix;
use super::index::Index;
use super::matrix::Metric;
use super::read::TableSpec;
use crate::error::refusal::RefusalCollector;
use crate::formats::table::OpenedTable;
use crate::model::{Field, PivotFields};
use crate::storage::{ProtectedFiles, SourceEntry};
use crate::util::parallel;
use crate::util::parameter::Parameter;
use crate::{Contract, CsvOptions, DecimalMark, Error, Format, Refusal, RefusalCode, Result, TableSource};

/// A pivot contract, with options for reading its tables.
#[derive(Debug, Clone, Copy)]
pub struct Reshape<'a> {
    pub(super) contract: &'a Contract,
    pub(super) fields: PivotFields<'a>,
    pub(super) threads: usize,
    max_cells: u64,
    format: Option<Format>,
    sheet: Option<&'a str>,
    csv: CsvOptions,
}

impl Contract {
    /// Starts reshaping. It fails unless this is a pivot contract.
    pub fn reshape(&self) -> Result<Reshape<'_>> {
        let fields = self.pivot().ok_or_else(|| {
            Error::Usage(format!("{} has `fields`, so it is not a pivot contract", self.name()))
        })?;
        Ok(Reshape {
            contract: self,
            fields,
            threads: 0,
            max_cells: Reshape::MAX_CELLS,
            format: None,
            sheet: None,
            csv: CsvOptions::default(),
        })
    }
}

impl<'a> Reshape<'a> {
    /// The default limit on a wide table's rows times its metrics.
    pub const MAX_CELLS: u64 = 1_000_000_000;

    /// The number of threads, which does not affect the result. The default, 0, is one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// A table whose rows times metrics exceeds `max_cells` is refused as `too_large`.
    pub fn max_cells(self, max_cells: u64) -> Self {
        Self { max_cells, ..self }
    }

    /// The format of every file. By default, each file's extension decides.
    pub fn format(self, format: impl Into<Option<Format>>) -> Self {
        Self { format: format.into(), ..self }
    }

    /// The sheet to read in each workbook. By default it is the only one whose header fits the table.
    pub fn sheet(self, name: impl Into<Option<&'a str>>) -> Self {
        Self { sheet: name.into(), ..self }
    }

    /// Overrides the contract's `csv` block with the `options` that are set.
    pub fn csv(self, options: CsvOptions) -> Self {
        Self { csv: options.with_fallback(self.csv), ..self }
    }

    /// The decimal mark of CSV numbers. By default it is a comma where `;` separates, and otherwise a point.
    pub fn decimal_mark(self, mark: impl Into<Option<DecimalMark>>) -> Self {
        Self { csv: CsvOptions { decimal_mark: mark.into(), ..self.csv }, ..self }
    }

    /// Reads and validates a long table.
    pub fn long<'s>(&self, long: impl Into<TableSource<'s>>) -> Result<Matrix<'a>> {
        let long = self.open_table(long)?;
        let matrix = parallel::run_in_pool(self.threads, || self.read_long(&long, None))??;
        Ok(matrix.protect_inputs(&[Some(&long)]))
    }

    /// Reads a long table, and a table of index values that get a row even if they have no cells.
    pub fn long_with_roster<'s>(
        &self,
        long: impl Into<TableSource<'s>>,
        roster: impl Into<TableSource<'s>>,
    ) -> Result<Matrix<'a>> {
        if !self.fields.options.roster {
            return Err(Error::Usage(
                "a roster needs `roster: true` under `pivot` in the contract".to_owned(),
            ));
        }
        let long = self.open_table(long)?;
        let roster = self.open_table(roster)?;
        let matrix = parallel::run_in_pool(self.threads, || self.read_long(&long, Some(&roster)))??;
        Ok(matrix.protect_inputs(&[Some(&long), Some(&roster)]))
    }

    /// Reads and validates a wide table. Without a presence matrix every cell is present, or under
    /// `sparse` every cell that is not null.
    pub fn wide<'s>(
        &self,
        values: impl Into<TableSource<'s>>,
        present: Option<TableSource<'s>>,
    ) -> Result<Matrix<'a>> {
        let values = self.open_table(values)?;
        let present = present.map(|source| self.open_table(source)).transpose()?;
        let matrix = parallel::run_in_pool(self.threads, || self.read_wide(&values, present.as_ref()))??;
        Ok(matrix.protect_inputs(&[Some(&values), present.as_ref()]))
    }

    pub(super) fn open_table<'s>(&self, source: impl Into<TableSource<'s>>) -> Result<OpenedTable> {
        source.into().open(self.format)
    }

    /// The specification of a table of `fields`, whose rows are identified by the index.
    pub(super) fn build_spec(&self, fields: Vec<Field>) -> TableSpec<'a> {
        TableSpec {
            contract: self.contract,
            fields,
            key_count: self.fields.index.len(),
            has_optional_values: false,
            csv: self.csv,
            sheet: self.sheet,
        }
    }

    /// The specification of the long table, whose rows are identified by the index and the metric name.
    pub(super) fn build_long_spec(&self) -> TableSpec<'a> {
        TableSpec {
            key_count: self.fields.index.len() + 1,
            ..self.build_spec(self.fields.build_long_fields())
        }
    }

    /// Refuses an input that is empty or whose wide form is too large, unless one of `refusals` ranks first.
    pub(super) fn check_size(
        &self,
        input_row_count: usize,
        wide_row_count: usize,
        refusals: &mut RefusalCollector,
    ) -> Result<(), Refusal> {
        let metric_count = self.fields.metrics.len();
        let max_cells = self.max_cells.min(u32::MAX.into());
        let refusal = if input_row_count == 0 && refusals.is_empty() && !self.fields.options.allow_empty {
            let message = "the table has no rows; `allow_empty: true` would allow that";
            Refusal::for_table(RefusalCode::EmptyInput, message)
        } else if wide_row_count as u64 * metric_count as u64 > max_cells {
            let message = format!(
                "{wide_row_count} rows times {metric_count} metrics is over the limit of {max_cells} cells ({})",
                Parameter::MaxCells
            );
            Refusal::for_table(RefusalCode::TooLarge, message)
        } else {
            return Ok(());
        };
        refusals.add_table_refusal(refusal);
        mem::take(refusals).into_result()
    }

    /// The manifest's entry for an input `table`, which no later output may replace.
    pub(super) fn describe_source(&self, table: &OpenedTable, row_count: usize) -> SourceEntry {
        let format = match table {
            OpenedTable::Text(table) => table.format,
            // The name of a table in memory has no extension.
            OpenedTable::Typed(table) => {
                self.format.or(Format::from_path(&table.name)).unwrap_or(Format::Arrow)
            }
        };
        SourceEntry {
            name: table.name().to_owned(),
            format: format.name().to_owned(),
            lines: row_count as u64,
            header: None,
            sheet: if let OpenedTable::Text(table) = table { table.sheet.get().cloned() } else { None },
        }
    }

    pub(super) fn build_matrix(
        &self,
        index: Index,
        metrics: Vec<Metric>,
        sources: Vec<SourceEntry>,
        dropped_columns: BTreeSet<String>,
    ) -> Matrix<'a> {
        Matrix {
            contract: self.contract,
            fields: self.fields,
            threads: self.threads,
            inputs: ProtectedFiles::default(),
            sources,
            row_count: index.row_count,
            index: index.columns,
            metrics,
            dropped_columns: dropped_columns.into_iter().collect(),
        }
    }
}
