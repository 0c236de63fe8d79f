//! Finds the value that a violation's path names, in the text of a record.

use std::ops::Range;

use crate::formats::csv::{CsvHeader, HeaderColumn, split_cells};
use crate::json::Cursor;
use crate::model::Field;
use crate::violation::path::PathSegment;
use crate::{Code, Violation};

/// The range of `record` that `violation` is about. The path is followed as far as it exists, so a missing
/// field gives its object. A CSV row has a `header`, whose columns are among `fields`.
pub(super) fn locate_violation(
    record: &[u8],
    header: Option<&CsvHeader>,
    fields: &[Field],
    violation: &Violation,
) -> Range<usize> {
    match (str::from_utf8(record), header) {
        (Err(error), _) => error.valid_up_to()..error.valid_up_to() + 1,
        (Ok(row), Some(header)) => locate_cell(row, header, fields, &violation.path).unwrap_or(0..row.len()),
        (Ok(json), None) => {
            let mut cursor = Cursor::new(json);
            let is_syntax_error = violation.code == Code::JsonSyntax && violation.path.is_empty();
            let skip_value = if is_syntax_error { Cursor::skip_value } else { Cursor::skip_lenient_value };
            match skip_value(&mut cursor, &mut String::new()).and_then(|_| cursor.expect_end()) {
                Ok(()) => locate_value(json, 0..json.len(), &violation.path, violation.code),
                Err(_) => cursor.offset()..json.ceil_char_boundary(cursor.offset() + 1),
            }
        }
    }
}

/// The rest of `path`, if it starts with `segment`.
fn strip_segment<'a>(path: &'a str, segment: PathSegment<'_>) -> Option<&'a str> {
    let rest = path.strip_prefix(&segment.append_to(""))?;
    rest.strip_prefix('.').or((rest.is_empty() || rest.starts_with('[')).then_some(rest))
}

/// Follows `path` from the value at `range` in `json`.
fn locate_value(json: &str, range: Range<usize>, path: &str, code: Code) -> Range<usize> {
    let mut cursor = Cursor::new(&json[range.clone()]);
    let closing_bracket = match cursor.peek() {
        b'[' => b']',
        b'{' => b'}',
        _ => return range,
    };
    let mut buffer = String::new();
    let mut last_match = None;
    let mut index = 0;
    let mut has_member = !path.is_empty() && cursor.open_container(closing_bracket) == Ok(true);
    while has_member {
        // This skips the white space before the member.
        cursor.peek();
        let start = range.start + cursor.offset();
        let name = if closing_bracket == b'}' { cursor.read_key(&mut buffer).ok() } else { None };
        let rest_after_name = name.and_then(|name| {
            strip_segment(path, PathSegment::from_unknown_name(name))
                .or(strip_segment(path, PathSegment::Key(name)))
        });
        let value_length = cursor.skip_lenient_value(&mut buffer).map_or(0, str::len);
        let end = range.start + cursor.offset();
        match rest_after_name.or(strip_segment(path, PathSegment::Index(index))) {
            // The last occurrence of a repeated field is the one to show.
            Some("") if code == Code::RepeatedKey => last_match = Some(start..end),
            Some("") if code == Code::ExtraKey => return start..end,
            Some(rest) => return locate_value(json, end - value_length..end, rest, code),
            None => {}
        }
        has_member = cursor.has_next_member(closing_bracket) == Ok(true);
        index += 1;
    }
    last_match.unwrap_or(range)
}

fn locate_cell(row: &str, header: &CsvHeader, fields: &[Field], path: &str) -> Option<Range<usize>> {
    let mut cells = Vec::new();
    split_cells(row.as_bytes(), header.dialect, &mut cells);
    let matches_path =
        |column: &HeaderColumn| strip_segment(path, PathSegment::Key(column.get_name(fields))).is_some();
    Some(cells.get(header.columns.iter().position(matches_path)?)?.range.clone())
}
