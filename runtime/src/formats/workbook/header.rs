//! The header of a sheet, which assigns each cell of a row to a column.

use super::{SheetCell, SheetRow};
use crate::constraints::CheckResult;
use crate::formats::csv::{CsvHeader, HeaderColumn};
use crate::model::CsvOptions;
use crate::validate::make_too_long_violation;
use crate::{Code, Contract, Violation, Violations};

#[derive(Debug)]
pub(crate) struct SheetHeader {
    pub csv: CsvHeader,
    /// The index in the sheet of the first of its columns.
    pub(super) first_column: usize,
    /// The row itself. In a sheet without a header, it has the number 0 and no cell.
    pub(super) row: SheetRow,
    pub(super) max_row_bytes: usize,
}

impl SheetHeader {
    /// The header of the same sheet under another `contract` and its `options`. The error names an option
    /// under which the sheet has other rows.
    pub fn match_contract(&self, contract: &Contract, options: CsvOptions) -> Result<Self, &'static str> {
        let csv = self.csv.match_contract(contract, options.to_sheet_options())?;
        Ok(Self { csv, row: self.row.clone(), ..*self })
    }

    /// Each column with its cell in `row`.
    pub fn iter_columns<'a>(
        &'a self,
        row: &'a SheetRow,
    ) -> impl Iterator<Item = (&'a HeaderColumn, Option<&'a SheetCell>)> {
        let columns = &self.csv.columns;
        columns.iter().zip(row.iter_cells(self.first_column..self.first_column + columns.len()))
    }

    /// The cells of `row` that have a value and are in a column with no name, each with that column's index.
    pub fn iter_unnamed_cells<'a>(
        &'a self,
        row: &'a SheetRow,
    ) -> impl Iterator<Item = &'a (usize, SheetCell)> {
        row.cells.iter().filter(|(index, cell)| {
            let column = index.checked_sub(self.first_column).and_then(|index| self.csv.columns.get(index));
            matches!(column, None | Some(HeaderColumn::Unnamed)) && !cell.is_blank()
        })
    }

    /// The index in the sheet of the column that a field named `""` would take.
    pub fn find_first_unnamed_column(&self) -> Option<usize> {
        let index = self.csv.columns.iter().position(|column| *column == HeaderColumn::Unnamed)?;
        Some(self.first_column + index)
    }

    /// The name that stands for the unnamed column at `index`, such as `column AB`.
    pub fn format_column_name(index: usize) -> String {
        let indices = std::iter::successors(Some(index), |index| (index / 26).checked_sub(1));
        let mut letters: Vec<_> = indices.map(|index| char::from(b'A' + (index % 26) as u8)).collect();
        letters.reverse();
        format!("column {}", String::from_iter(letters))
    }

    /// Whether `row` counts as blank. A valid record does so only under `empty_rows: skip`.
    pub fn skips_row(&self, row: &SheetRow) -> bool {
        self.format_if_blank(row).is_some_and(|text| self.csv.skips_row(&text))
    }

    /// Rejects a row that is too long, an empty row that is a valid record, and a repeat of the header.
    pub fn check_row(&self, row: &SheetRow) -> Result<(), Violations> {
        if row.text_bytes > self.max_row_bytes {
            return Err(make_too_long_violation(self.max_row_bytes));
        }
        Ok(self.check_ambiguity(row)?)
    }

    fn check_ambiguity(&self, row: &SheetRow) -> CheckResult<()> {
        if self.row.cells.len() > 1 && row.cells == self.row.cells {
            return Err(Violation::new(Code::CsvSyntax, "the row repeats the header; remove it"));
        }
        self.format_if_blank(row).map_or(Ok(()), |text| self.csv.check_ambiguity(&text))
    }

    /// The CSV text of `row`, if none of its cells has a value.
    fn format_if_blank(&self, row: &SheetRow) -> Option<String> {
        if !row.is_blank() || row.text_bytes > self.max_row_bytes {
            return None;
        }
        let cells = self
            .iter_columns(row)
            .map(|(_, cell)| if let Some(SheetCell::Text(spaces)) = cell { spaces.as_str() } else { "" });
        Some(CsvHeader::format_blank_row(cells))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_have_the_letters_that_excel_shows() {
        let names = [0, 25, 26, 701, 702, 16_383].map(SheetHeader::format_column_name);
        assert_eq!(names, ["A", "Z", "AA", "ZZ", "AAA", "XFD"].map(|letters| format!("column {letters}")));
    }
}
