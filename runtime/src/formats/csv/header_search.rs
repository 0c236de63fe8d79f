//! Finds the header and the separator in a prefix of a file.

use super::CsvHeader;
use super::columns::{ColumnMatcher, list_field_indices, list_missing_fields};
use super::header::{ENCODING_HINT, HeaderMatch};
use super::headerless::resembles_record;
use super::prefix::{CandidateRow, RowReader, select_best_reader};
use super::unions::VariantMatcher;
use crate::Contract;
use crate::json::Number;
use crate::model::{CsvOptions, StructSchema};
use crate::util::parameter::Parameter;

/// The most rows that may precede the header.
pub(in crate::formats) const MAX_ROWS_ABOVE: usize = 1000;
const EMPTY_FILE_MESSAGE: &str = "the file is empty, so it has no header";

impl CsvHeader {
    /// Finds the columns of `contract` in a `prefix` of a file, which `is_complete` if it is the entire file.
    pub fn find_columns(
        prefix: &[u8],
        is_complete: bool,
        contract: &Contract,
        options: CsvOptions,
    ) -> Result<HeaderMatch, String> {
        let record = contract.record();
        if options.has_header() && record.fields().is_empty() && !record.is_union() {
            Self::guess_from_rows(prefix, is_complete, Some(contract), options)
        } else if options.has_header() {
            Self::find_by_names(prefix, is_complete, contract, options)
        } else {
            Self::assign_by_position(prefix, is_complete, Some(contract), options)
        }
    }

    /// Finds the first row that names every required field of `contract`.
    fn find_by_names(
        prefix: &[u8],
        is_complete: bool,
        contract: &Contract,
        options: CsvOptions,
    ) -> Result<HeaderMatch, String> {
        let record = contract.record();
        let matcher = ColumnMatcher::new(record);
        let variant_matcher = VariantMatcher::new(record);
        let mut readers = RowReader::for_each_separator(prefix, is_complete, options)?;
        let mut nearest_fields = Vec::new();
        for _ in 0..=MAX_ROWS_ABOVE {
            let mut best_match = None;
            let mut best_field_count = 0;
            for reader in &mut readers {
                let Some(row) = reader.read_row().filter(|row| !row.is_comment) else { continue };
                let columns = matcher.match_columns(&row.names);
                let field_indices = list_field_indices(&columns);
                let field_count = field_indices.len() + variant_matcher.count_columns(&columns);
                if field_count > best_field_count && list_missing_fields(record, &field_indices).is_empty() {
                    best_field_count = field_count;
                    best_match = Some((reader, columns));
                } else if field_indices.len() > nearest_fields.len() {
                    nearest_fields = field_indices;
                }
            }
            if let Some((reader, columns)) = best_match {
                return HeaderMatch::from_row(
                    reader,
                    reader.rows.len() - 1,
                    columns,
                    Some(contract),
                    options,
                );
            }
        }
        Err(describe_missing_header(prefix, &readers, record, &nearest_fields))
    }

    /// Finds a header without knowing its names: the first row that is not a title, under the
    /// separator that most rows agree on. Its names are matched with the fields of any `contract`.
    pub fn guess_from_rows(
        prefix: &[u8],
        is_complete: bool,
        contract: Option<&Contract>,
        options: CsvOptions,
    ) -> Result<HeaderMatch, String> {
        let readers = RowReader::read_first_rows(prefix, is_complete, options)?;
        let best_reader = select_best_reader(&readers);
        let index = guess_header_index(&best_reader.rows, best_reader.rank_best_width().width)?;
        let names = &best_reader.rows[index].names;
        // A single name is read alike under several separators, and `find` then takes the first of them.
        let has_same_names =
            |reader: &&RowReader<'_>| reader.rows.get(index).is_some_and(|row| row.names == *names);
        let reader = readers.iter().find(has_same_names).unwrap_or(best_reader);
        let empty_record = StructSchema::new(Vec::new(), Default::default());
        let columns =
            ColumnMatcher::new(contract.map_or(&empty_record, Contract::record)).match_columns(names);
        let may_be_record = options.header.is_none()
            && list_field_indices(&columns).is_empty()
            && resembles_rows_below(&reader.rows[index..]);
        if may_be_record && contract.is_some() {
            return Err(Self::describe_ambiguous_header());
        }
        let mut found = HeaderMatch::from_row(reader, index, columns, contract, options)?;
        found.header.may_be_record = may_be_record;
        Ok(found)
    }

    /// Whether a file starts with a record and not with a title or a header. It takes two rows to tell.
    pub(super) fn starts_with_record(prefix: &[u8], is_complete: bool, options: CsvOptions) -> Option<bool> {
        let readers = RowReader::read_first_rows(prefix, is_complete, options).ok()?;
        let reader = select_best_reader(&readers);
        let width = reader.rank_best_width().width;
        let first_index = reader.find_first_row().filter(|_| reader.count_rows_of_width(width) > 1)?;
        let header_index = guess_header_index(&reader.rows, width).unwrap_or(first_index);
        let is_record = |index: usize| {
            reader.rows[index].names.len() == width && resembles_rows_below(&reader.rows[index..])
        };
        Some(is_record(first_index) && is_record(header_index))
    }

    /// The error for a first row that [`Self::may_be_record`].
    pub fn describe_ambiguous_header() -> String {
        format!(
            "the first row resembles the rows below it, so it may be a record and not a header; \
            pass {} if it is a record, or {} if it names the columns",
            Parameter::Header.format_assignment("false"),
            Parameter::Header.format_assignment("true")
        )
    }
}

/// Whether the first of `rows` resembles the others.
fn resembles_rows_below(rows: &[CandidateRow]) -> bool {
    let rows_below: Vec<_> = rows[1..].iter().map(|row| &row.names[..]).collect();
    resembles_record(&rows[0].names, &rows_below)
}

/// The index of the first of `rows` that is not a title, in a table of `width` columns.
fn guess_header_index(rows: &[CandidateRow], width: usize) -> Result<usize, String> {
    // A row is skipped only if it can't be the header, or else a row of data would be taken for the header.
    let is_title = |row: &CandidateRow| {
        row.count_names() == 0
            || width > 1 && (row.names[1..].iter().all(String::is_empty) || 2 * row.names.len() <= width)
    };
    let preamble_length = rows
        .iter()
        .position(|row| row.count_names() == 0)
        .filter(|&blank_index| rows[..blank_index].iter().all(|row| 2 * row.count_names() <= width))
        .unwrap_or(0);
    let index = (preamble_length..rows.len())
        .find(|&index| !is_title(&rows[index]))
        .or_else(|| rows.iter().position(|row| row.count_names() > 0))
        .ok_or(EMPTY_FILE_MESSAGE)?;
    if index > 0
        && rows[index - 1].count_names() > 0
        && rows[index].names.iter().all(|name| name.is_empty() || Number::is_valid(name))
    {
        return Err(format!(
            "row {index} may be a title or the header, since the next has only numbers; \
             name every column, or remove the title"
        ));
    }
    Ok(index)
}

/// `nearest_fields` are the fields of the row that named the most.
fn describe_missing_header(
    prefix: &[u8],
    readers: &[RowReader<'_>],
    record: &StructSchema,
    nearest_fields: &[usize],
) -> String {
    if prefix.is_empty() {
        return EMPTY_FILE_MESSAGE.to_owned();
    }
    if let Err(error) = str::from_utf8(&prefix[..prefix.len().min(4096)])
        && error.error_len().is_some()
    {
        return format!(
            "no header was found, and the file is not UTF-8 at byte {}; {ENCODING_HINT}",
            error.valid_up_to() + 1
        );
    }
    let separators = match readers {
        [reader] => format!("{:?}", char::from(reader.dialect.separator)),
        _ => "`,`, `;`, `|` or a tab".to_owned(),
    };
    let missing_fields = list_missing_fields(record, nearest_fields);
    let mut message = if missing_fields.is_empty() {
        format!("no row names any of the contract's fields, with {separators} between")
    } else {
        let names = crate::error::format_name_list(&missing_fields);
        format!("no header was found, with {separators} between names; the nearest row lacks {names}")
    };
    if nearest_fields.is_empty() {
        message += "; set `csv: { header: false }` in the contract if the file has no header, \
            or `csv: { delimiter: .. }` if it has another separator";
    }
    message
}
