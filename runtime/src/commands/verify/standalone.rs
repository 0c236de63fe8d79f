//! Rejected records that can be admitted without the path of their source.
//!
//! A Hive `key=value` directory supplies fields that the text of a record lacks. They are inserted
//! before the record's own fields, where they are in the right column even if the record is malformed.

use super::{PublishedDataset, Quarantined};
use crate::formats::csv::{Cell, CsvHeader, HeaderColumn, split_cells};
use crate::formats::input::Partition;
use crate::json::{Cursor, write_string};
use crate::model::{DecimalMark, Field, Type};
use crate::storage::SourceEntry;
use crate::violation::path::PathSegment;
use crate::{Code, Error, Result, Violation};

/// A field that a partition directory supplies.
struct DirectoryField<'a> {
    index: usize,
    field: &'a Field,
    /// The value as JSON, whether or not it is valid for the field. `None` means absent.
    json: Option<String>,
}

/// Converts the rejected records of one source to standalone records.
pub struct StandaloneFormat<'a> {
    source_name: String,
    fields: Vec<DirectoryField<'a>>,
    is_csv: bool,
    header: Option<String>,
    /// Only for a CSV source with a header, whose directories supply fields.
    csv: Option<CsvColumns>,
}

/// A rejected record on one line, or as one CSV row.
#[derive(Debug)]
pub struct StandaloneRecord {
    /// The text, without a line ending.
    pub bytes: Vec<u8>,
    /// Whether a directory's value may be missing, since the record is malformed or contradicts it.
    pub may_lack_directory_value: bool,
}

struct CsvColumns {
    source_header: CsvHeader,
    /// The cells of the added columns, each followed by the separator.
    row_prefix: String,
    /// The cell text for each of the directory fields.
    cells: Vec<String>,
}

impl PublishedDataset {
    /// Returns the format of the standalone records of `source`.
    #[doc(hidden)]
    pub fn create_standalone_format(&self, source: &SourceEntry) -> Result<StandaloneFormat<'_>> {
        let partition = Partition::from_path(self.get_source_path(source));
        let record = self.contract().record();
        let fields = partition.list_json_values(record).into_iter();
        let mut format = StandaloneFormat {
            source_name: source.name.clone(),
            fields: fields
                .map(|(index, json)| DirectoryField { index, field: &record.fields()[index], json })
                .collect(),
            is_csv: source.is_csv(),
            header: source.header.clone(),
            csv: None,
        };
        if let Some(header) = &source.header
            && !format.fields.is_empty()
        {
            self.find_csv_header(source, header.as_bytes())
                .and_then(|header| format.add_csv_columns(header))
                .map_err(|problem| Error::Usage(format!("{}: {problem}", source.name)))?;
        }
        Ok(format)
    }
}

impl StandaloneFormat<'_> {
    /// The `source_file` of the records.
    pub fn source_name(&self) -> &str {
        &self.source_name
    }

    /// The header row of a CSV source, with a column for each field that its directories supply.
    pub fn header(&self) -> Option<&str> {
        self.header.as_deref()
    }

    /// Returns `record` with the fields that its directories supplied.
    pub fn convert_record(&self, record: &Quarantined<'_>) -> StandaloneRecord {
        let body = record.body();
        let has_code = |code| record.reject.violations().any(|violation| violation.code == code);
        let completed = match &self.csv {
            _ if self.fields.is_empty() => Some(body.to_vec()),
            Some(columns) => self.complete_csv_row(body, columns, has_code(Code::CsvSyntax)),
            None if self.is_csv => None,
            None => self.complete_json_object(body),
        };
        let may_lack_directory_value = completed.is_none()
            || has_code(Code::Partition)
            || record.reject.violations().any(|violation| self.is_in_directory_field(violation));
        let mut bytes = completed.unwrap_or_else(|| body.to_vec());
        if !self.is_csv {
            for byte in bytes.iter_mut().filter(|byte| **byte == b'\n') {
                *byte = b' ';
            }
        }
        StandaloneRecord { bytes, may_lack_directory_value }
    }

    /// Whether `violation` is about a record's own value of a directory field. Such a value is not compared
    /// with the directory's, so it has no `partition` violation.
    fn is_in_directory_field(&self, violation: &Violation) -> bool {
        let contains_path = |directory_field: &DirectoryField<'_>| {
            let field_path = PathSegment::Key(&directory_field.field.name).append_to("");
            let remainder = violation.path.strip_prefix(&field_path);
            remainder.is_some_and(|remainder| remainder.is_empty() || remainder.starts_with(['.', '[']))
        };
        !matches!(violation.code, Code::Check | Code::DuplicateKey) && self.fields.iter().any(contains_path)
    }

    /// Returns `None` if `body` does not start as an object.
    fn complete_json_object(&self, body: &[u8]) -> Option<Vec<u8>> {
        let members = body.trim_ascii_start().strip_prefix(b"{")?;
        let own_keys = list_keys(&String::from_utf8_lossy(body));
        let mut added_members = Vec::new();
        for DirectoryField { field, json, .. } in &self.fields {
            if let Some(json) = json
                && !own_keys.contains(&field.name)
            {
                let mut key = String::new();
                write_string(&field.name, &mut key);
                added_members.push(format!("{key}:{json}"));
            }
        }
        let needs_comma = !added_members.is_empty() && !members.trim_ascii_start().starts_with(b"}");
        let start = format!("{{{}{}", added_members.join(","), if needs_comma { "," } else { "" });
        Some([start.as_bytes(), members].concat())
    }

    fn add_csv_columns(&mut self, source_header: CsvHeader) -> Result<(), String> {
        let dialect = source_header.dialect;
        let separator = format!("{}{}", char::from(dialect.separator), if dialect.spaced { " " } else { "" });
        let mut header_prefix = String::new();
        let mut row_prefix = String::new();
        let mut cells = Vec::new();
        for directory_field in &self.fields {
            let cell = format_cell(directory_field, &source_header)?;
            if !source_header.columns.contains(&HeaderColumn::Field(directory_field.index)) {
                let name = quote_cell(&directory_field.field.name, source_header.is_quoted, &source_header)?;
                header_prefix.extend([name.as_str(), &separator]);
                row_prefix.extend([cell.as_str(), &separator]);
            }
            cells.push(cell);
        }
        self.header = self.header.take().map(|text| {
            let names = source_header.get_text();
            let declaration = text.strip_suffix(names).unwrap_or_default().trim_start_matches('\u{feff}');
            [declaration, &header_prefix, names].concat()
        });
        self.csv = Some(CsvColumns { source_header, row_prefix, cells });
        Ok(())
    }

    /// Returns `None` for an ambiguous row, such as a repeated header, which added cells would make valid.
    fn complete_csv_row(&self, row: &[u8], columns: &CsvColumns, has_syntax_error: bool) -> Option<Vec<u8>> {
        let header = &columns.source_header;
        let mut cells = Vec::new();
        let is_aligned = split_cells(row, header.dialect, &mut cells) && cells.len() == header.columns.len();
        if is_aligned && has_syntax_error && str::from_utf8(row).is_ok() {
            return None;
        }
        let mut completed = columns.row_prefix.clone().into_bytes();
        let mut copied_count = 0;
        for (cell, column) in cells.iter().zip(&header.columns).filter(|_| is_aligned) {
            let mut directory_cells = self.fields.iter().zip(&columns.cells);
            if let Some((DirectoryField { field, .. }, text)) =
                directory_cells.find(|(field, _)| *column == HeaderColumn::Field(field.index))
                && is_absent_cell(row, cell, field, header)
            {
                let quote_count = usize::from(cell.quoted);
                completed.extend(&row[copied_count..cell.range.start - quote_count]);
                completed.extend(text.as_bytes());
                copied_count = cell.range.end + quote_count;
            }
        }
        completed.extend(&row[copied_count..]);
        Some(completed)
    }
}

/// Lists the keys of a JSON object, up to its first syntax error.
fn list_keys(json: &str) -> Vec<String> {
    let mut cursor = Cursor::new(json);
    let mut buffer = String::new();
    let mut keys = Vec::new();
    let mut has_member = cursor.peek() == b'{' && cursor.open_container(b'}') == Ok(true);
    while has_member && let Ok(key) = cursor.read_key(&mut buffer) {
        keys.push(key.to_owned());
        has_member =
            cursor.skip_lenient_value(&mut buffer).is_ok() && cursor.has_next_member(b'}') == Ok(true);
    }
    keys
}

/// Whether `cell` leaves `field` without a value, so that the directory supplied it.
fn is_absent_cell(row: &[u8], cell: &Cell, field: &Field, header: &CsvHeader) -> bool {
    let schema = &field.schema;
    let text = String::from_utf8_lossy(&row[cell.range.clone()]);
    let means_null = if matches!(schema.ty, Type::String(_)) && !schema.encoded {
        (text.is_empty() && !cell.is_explicit) || schema.cell_means_null(&text)
    } else {
        let text = text.trim();
        (text.is_empty() && (!cell.is_explicit || header.has_explicit_empty_cells()))
            || header.null_values.iter().any(|null| null == text)
            || schema.cell_means_null(text)
    };
    (means_null || cell.is_null_marker()) && !schema.nullable
}

/// Returns the CSV cell that is read as the value of `directory_field`.
fn format_cell(directory_field: &DirectoryField<'_>, header: &CsvHeader) -> Result<String, String> {
    let schema = &directory_field.field.schema;
    let Some(json) = directory_field.json.as_deref().filter(|json| *json != "null") else {
        return Ok(header.dialect.format_null());
    };
    if !schema.ty.is_scalar() && !schema.encoded {
        return quote_cell(json, false, header);
    }
    match serde_json::from_str::<String>(json) {
        Ok(text) => quote_cell(&text, false, header),
        Err(_) if header.decimal_mark == DecimalMark::Comma => {
            quote_cell(&json.replace('.', ","), false, header)
        }
        Err(_) => Ok(json.to_owned()),
    }
}

fn quote_cell(text: &str, always_quote: bool, header: &CsvHeader) -> Result<String, String> {
    header.dialect.format_cell(text, always_quote).ok_or_else(|| {
        format!("the partition value {text:?} can't be written as a cell under `csv: {{ quote: none }}`")
    })
}
