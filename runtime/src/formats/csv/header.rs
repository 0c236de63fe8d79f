//! A CSV header, which also determines the dialect of its file.

use std::collections::HashSet;
use std::sync::OnceLock;

use super::columns::{ColumnMatcher, HeaderColumn};
use super::positional::list_column_layouts;
use super::prefix::{CandidateRow, RowReader};
use super::unions::{VariantFieldIndices, VariantMatcher};
use super::{DecimalMark, Dialect};
use crate::Contract;
use crate::model::{CsvOptions, ValueSchema};

pub(super) const ENCODING_HINT: &str = "if it is Windows-1252, set `csv: { encoding: windows-1252 }` in the contract, or name its encoding there";

/// How to read the rows of one file.
#[derive(Debug)]
pub(crate) struct CsvHeader {
    pub dialect: Dialect,
    pub columns: Vec<HeaderColumn>,
    /// What each of `columns` is to the variants of a union, if any of them declares it.
    pub(super) variant_columns: Vec<Option<VariantFieldIndices>>,
    pub(super) names: Vec<String>,
    pub decimal_mark: DecimalMark,
    /// Whether the mark was given, rather than assumed from the separator.
    pub mark_is_given: bool,
    pub null_values: Vec<String>,
    /// Whether every name is quoted. A writer that quotes every cell has only `""` for an empty one.
    pub is_quoted: bool,
    /// Whether the row was guessed to be the header, but resembles the rows below it.
    pub may_be_record: bool,
    /// The row as written, without its line ending.
    pub(super) text: String,
    pub(super) options: CsvOptions,
    /// The contract's record type, which decides whether an empty row is a valid record.
    pub(super) root: Option<ValueSchema>,
    /// The cached verdict on a row that has only separators.
    pub(super) accepts_separators: OnceLock<bool>,
}

/// A header and its location.
pub(crate) struct HeaderMatch {
    pub header: CsvHeader,
    /// The text from which it can be found again, unless the file has no header.
    pub line: Option<String>,
    /// The offset at which the row after it starts.
    pub end: usize,
    pub rows_above: u64,
}

impl HeaderMatch {
    /// Takes the row at `index` as the header, unless that is ambiguous given the rows above it.
    pub(super) fn from_row(
        reader: &RowReader<'_>,
        index: usize,
        columns: Vec<HeaderColumn>,
        contract: Option<&Contract>,
        options: CsvOptions,
    ) -> Result<Self, String> {
        let row = &reader.rows[index];
        check_header_row(row, &reader.rows[..index])?;
        check_unique_columns(&columns, contract)?;
        let dialect = Dialect { spaced: row.is_spaced, ..reader.dialect };
        let header = CsvHeader {
            names: row.names.clone(),
            is_quoted: row.is_quoted,
            text: row.text.clone(),
            ..CsvHeader::new(dialect, columns, contract, options)
        };
        let line = reader.start.format_declaration() + &row.text;
        Ok(Self { header, line: Some(line), end: row.end, rows_above: index as u64 })
    }
}

impl CsvHeader {
    /// The header must be within this many bytes of the start of a file.
    pub const SEARCHED_BYTES: usize = 1 << 20;

    /// A header that has no names or text yet.
    pub(super) fn new(
        dialect: Dialect,
        columns: Vec<HeaderColumn>,
        contract: Option<&Contract>,
        options: CsvOptions,
    ) -> Self {
        let assumed_mark = if dialect.separator == b';' { DecimalMark::Comma } else { DecimalMark::Point };
        let matcher = contract.map(|contract| VariantMatcher::new(contract.record()));
        Self {
            dialect,
            variant_columns: columns.iter().map(|column| matcher.as_ref()?.match_column(column)).collect(),
            columns,
            names: Vec::new(),
            decimal_mark: options.get_decimal_mark().unwrap_or(assumed_mark),
            mark_is_given: options.get_decimal_mark().is_some(),
            null_values: contract.map(|contract| contract.header().null_values.clone()).unwrap_or_default(),
            is_quoted: false,
            may_be_record: false,
            text: String::new(),
            options,
            root: contract.map(|contract| contract.root().clone()),
            accepts_separators: OnceLock::new(),
        }
    }

    /// The row as written, without its line ending.
    pub fn get_text(&self) -> &str {
        &self.text
    }

    /// Whether the writer has no other way to leave a cell empty than as the empty string.
    #[inline]
    pub fn has_explicit_empty_cells(&self) -> bool {
        self.is_quoted || self.dialect.is_dump()
    }

    /// The header of the same file under another `contract` and its `options`. The error names an option
    /// under which the file has other rows or cells. Without quoting, the rows are the lines of these.
    pub fn match_contract(&self, contract: &Contract, options: CsvOptions) -> Result<Self, &'static str> {
        let own = self.options;
        let quote = options.get_quote();
        let differences = [
            ("delimiter", options.delimiter.is_some_and(|other| other != self.dialect.separator.into())),
            ("header", options.has_header() != own.has_header()),
            ("quote", quote != own.get_quote() && (quote.is_some() || options.get_escape().is_some())),
            ("escape", options.get_escape() != own.get_escape()),
            ("comment", options.get_comment() != own.get_comment()),
            ("skip_footer", options.skip_footer.unwrap_or(0) != own.skip_footer.unwrap_or(0)),
            ("encoding", options.encoding != own.encoding),
        ];
        if let Some((key, _)) = differences.into_iter().find(|(_, differs)| *differs) {
            return Err(key);
        }
        let dialect = Dialect { quote: quote.and(self.dialect.quote), ..self.dialect };
        if !options.has_header() {
            let [partial, full] = list_column_layouts(contract.record());
            let columns = if partial.len() == self.columns.len() { partial } else { full };
            return Ok(Self::from_columns(dialect, columns, Some(contract), options));
        }
        let columns = ColumnMatcher::new(contract.record()).match_columns(&self.names);
        Ok(Self {
            names: self.names.clone(),
            is_quoted: self.is_quoted,
            text: self.text.clone(),
            ..Self::new(dialect, columns, Some(contract), options)
        })
    }
}

fn check_header_row(row: &CandidateRow, rows_above: &[CandidateRow]) -> Result<(), String> {
    let row_number = rows_above.len() + 1;
    if !row.is_utf8 {
        return Err(format!("the header (row {row_number}) is not UTF-8; {ENCODING_HINT}"));
    }
    if let Some(index) = rows_above.iter().chain([row]).position(|row| row.has_unquoted_line_break) {
        return Err(format!("some lines end in CR and others in LF, from row {} on", index + 1));
    }
    if let Some(index) = rows_above.iter().position(|above| above.count_names() >= row.count_names()) {
        return Err(format!(
            "row {} is above the header (row {row_number}) but as full as it, so it may be data",
            index + 1
        ));
    }
    Ok(())
}

fn check_unique_columns(columns: &[HeaderColumn], contract: Option<&Contract>) -> Result<(), String> {
    let fields = contract.map_or(&[][..], |contract| contract.record().fields());
    let mut names = HashSet::new();
    for column in columns.iter().filter(|column| **column != HeaderColumn::Unnamed) {
        let name = column.get_name(fields);
        if !names.insert(name) {
            return Err(format!("the header names {name:?} twice"));
        }
    }
    Ok(())
}
