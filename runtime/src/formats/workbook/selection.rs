//! Selects the sheet of a workbook, and finds its header.

use std::io;
use std::ops::{ControlFlow, Range};

use super::file::Workbook;
use super::{SheetHeader, SheetRow};
use crate::error::format_name_list;
use crate::formats::SourceContext;
use crate::formats::csv::{CsvHeader, MAX_ROWS_ABOVE, NameMatch};
use crate::model::CsvOptions;
use crate::util::parameter::Parameter;
use crate::{Contract, Error, Refusal, RefusalCode, Result};

/// The rows that are searched: those that may precede the header, the header, and one record.
const SEARCHED_ROW_COUNT: u64 = MAX_ROWS_ABOVE as u64 + 2;

/// Returns the name of the sheet to read, and its header.
pub(super) fn select_sheet(
    workbook: &mut Workbook,
    context: &SourceContext<'_>,
) -> Result<(String, SheetHeader)> {
    let options = context.read.resolve_csv_options();
    options.to_sheet_options().check_options().map_err(Error::Usage)?;
    let contract = context.read.contract.map(|contract| context.partition.apply_to(contract));
    let selector = SheetSelector { context, contract: contract.as_deref(), options };
    let mut best_sheets: Vec<String> = Vec::new();
    let mut best: Option<(SheetRank, SheetStart)> = None;
    for name in selector.list_candidates(workbook)? {
        let start = SheetStart::read(workbook, &name).map_err(Error::map_read_error(&context.name))?;
        let rank = selector.rank_sheet(&start);
        if best.as_ref().is_none_or(|(best_rank, _)| rank > *best_rank) {
            best = Some((rank, start));
            best_sheets = vec![name];
        } else if best.as_ref().is_some_and(|(best_rank, _)| rank == *best_rank) {
            best_sheets.push(name);
        }
    }
    let Some((rank, start)) = best else { return Err(selector.refuse("it has no worksheet")) };
    if best_sheets.len() > 1 && selector.is_readable(rank) {
        let names = format_name_list(&best_sheets);
        return Err(Error::Usage(format!(
            "{}: the sheets {names} all fit; select one with {}",
            context.name,
            Parameter::Sheet
        )));
    }
    let name = best_sheets.swap_remove(0);
    match selector.find_header(start) {
        Ok(header) => Ok((name, header)),
        Err(problem) => Err(selector.refuse(&format!("sheet `{name}`: {problem}"))),
    }
}

/// The first rows of a sheet.
struct SheetStart {
    /// The rows that have a value.
    rows: Vec<SheetRow>,
    /// The columns in which they have one.
    columns: Range<usize>,
    /// The trimmed text of those columns, in each row from the first of the sheet.
    names: Vec<Vec<String>>,
}

impl SheetStart {
    fn read(workbook: &mut Workbook, sheet_name: &str) -> io::Result<Self> {
        let mut rows = Vec::new();
        let mut byte_count = 0;
        let mut end_column = 0;
        workbook.visit_rows(sheet_name, CsvHeader::SEARCHED_BYTES, &mut |row| {
            byte_count += row.text_bytes;
            let row_end = row.cells.last().map_or(0, |(column, _)| column + 1).max(end_column);
            // As in CSV, each empty cell counts as one byte.
            if row.number > SEARCHED_ROW_COUNT
                || byte_count + row_end * row.number as usize > CsvHeader::SEARCHED_BYTES
            {
                return ControlFlow::Break(());
            }
            if !row.is_blank() {
                end_column = row_end;
                rows.push(row);
            }
            ControlFlow::Continue(())
        })?;
        let first_column = rows.iter().map(|row| row.cells[0].0).min().unwrap_or(0);
        let columns = first_column..end_column;
        let mut names = Vec::new();
        let mut buffer = String::new();
        for row in &rows {
            names.resize(row.number as usize - 1, vec![String::new(); columns.len()]);
            let cells = row.iter_cells(columns.clone());
            names.push(
                cells
                    .map(|cell| cell.map_or("", |cell| cell.format_text(&mut buffer)).trim().to_owned())
                    .collect(),
            );
        }
        Ok(Self { rows, columns, names })
    }
}

/// How well a sheet fits. A greater rank is a better fit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SheetRank {
    Empty,
    /// It has values, and no row names every required field.
    Partial {
        field_count: usize,
        has_records: bool,
    },
    /// A row names every required field.
    Complete,
}

struct SheetSelector<'a> {
    context: &'a SourceContext<'a>,
    contract: Option<&'a Contract>,
    options: CsvOptions,
}

impl SheetSelector<'_> {
    /// The sheet that the caller named, or else all of them. As in Excel, letter case makes no difference.
    fn list_candidates(&self, workbook: &Workbook) -> Result<Vec<String>> {
        let names = workbook.list_sheet_names();
        let Some(requested) = &self.context.read.options.sheet else { return Ok(names) };
        match names.iter().find(|name| name.to_lowercase() == requested.to_lowercase()) {
            Some(name) => Ok(vec![name.clone()]),
            None => Err(Error::Usage(format!(
                "{} has no sheet `{requested}`, which {} names; it has {}",
                self.context.name,
                Parameter::Sheet,
                format_name_list(&names)
            ))),
        }
    }

    fn rank_sheet(&self, start: &SheetStart) -> SheetRank {
        match self.match_names(start) {
            _ if start.rows.is_empty() => SheetRank::Empty,
            _ if !self.options.has_header() => SheetRank::Complete,
            Some(names) if names.is_complete() => SheetRank::Complete,
            names => SheetRank::Partial {
                field_count: names.map_or(0, |names| names.field_count),
                has_records: start.rows.len() > 1,
            },
        }
    }

    fn match_names(&self, start: &SheetStart) -> Option<NameMatch<'_>> {
        let record = self.contract?.record();
        Some(NameMatch::find_best(&start.names, record))
    }

    fn is_readable(&self, rank: SheetRank) -> bool {
        match rank {
            SheetRank::Empty => false,
            SheetRank::Partial { .. } => self.context.read.guesses_header,
            SheetRank::Complete => true,
        }
    }

    fn find_header(&self, start: SheetStart) -> Result<SheetHeader, String> {
        let max_row_bytes = self.context.read.options.max_record_bytes;
        if !self.options.has_header() {
            let csv = CsvHeader::assign_in_sheet(start.columns.end, self.contract, self.options);
            return Ok(SheetHeader { csv, first_column: 0, row: SheetRow::default(), max_row_bytes });
        }
        let rank = self.rank_sheet(&start);
        if !self.is_readable(rank) {
            return Err(self.describe_missing_header(&start));
        }
        let (csv, row_number) =
            CsvHeader::find_in_sheet(&start.names, self.contract, rank != SheetRank::Complete, self.options)?;
        let row = start.rows.into_iter().find(|row| row.number == row_number);
        let row = row.unwrap_or(SheetRow { number: row_number, ..SheetRow::default() });
        Ok(SheetHeader { csv, first_column: start.columns.start, row, max_row_bytes })
    }

    fn describe_missing_header(&self, start: &SheetStart) -> String {
        match self.match_names(start).filter(|_| !start.rows.is_empty()) {
            None => format!("its first {MAX_ROWS_ABOVE} rows are empty, so it has no header"),
            Some(names) if names.field_count == 0 => {
                format!(
                    "no row names any of the contract's fields; pass {} if it has no header",
                    Parameter::Header.format_assignment("false")
                )
            }
            Some(names) => format!(
                "no header was found; the nearest row lacks {}",
                format_name_list(&names.missing_fields)
            ),
        }
    }

    fn refuse(&self, problem: &str) -> Error {
        Refusal::for_table(RefusalCode::Schema, format!("{}: {problem}", self.context.name)).into()
    }
}
