//! The layout of a `.json` file, and the text that surrounds its array of records.

use crate::formats::text::MAX_WRAPPER_BYTES;
use crate::json::BYTE_ORDER_MARK;
use crate::json::{Cursor, Document, SyntaxError};
use crate::util::parameter::Parameter;

/// An error this close to the end of a prefix may be due to a truncated token or character.
const TRUNCATION_MARGIN_BYTES: usize = 16;

/// How a `.json` file holds its records. `start` is the offset at which they begin.
pub(super) enum JsonLayout {
    Lines,
    /// Consecutive records that are pretty-printed, or have no line ending between them.
    Values {
        start: usize,
    },
    Array {
        start: usize,
        wrapper: Wrapper,
    },
}

/// The text before an array of records, and the field names that lead to the array.
#[derive(Debug)]
pub(super) struct Wrapper {
    prefix: String,
    field_names: Vec<String>,
}

/// Why a dotted path can't be followed.
enum PathError {
    NotFound,
    Syntax(SyntaxError),
}

impl From<SyntaxError> for PathError {
    fn from(error: SyntaxError) -> Self {
        Self::Syntax(error)
    }
}

/// Detects the layout from a `prefix` of the file, which `is_complete` if it is the entire file.
/// It returns `None` if it needs a longer prefix.
pub(super) fn detect_layout(
    prefix: &[u8],
    is_complete: bool,
    records_path: Option<&str>,
) -> Result<Option<JsonLayout>, String> {
    let mark_length = if prefix.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let text = prefix[mark_length..].utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let mut cursor = Cursor::new(text);
    let may_be_truncated = |cursor: &Cursor<'_>| {
        !is_complete && mark_length + cursor.offset() + TRUNCATION_MARGIN_BYTES >= prefix.len()
    };
    let mut field_names = Vec::new();
    if let Some(path) = records_path {
        field_names = match follow_path(&mut cursor, path) {
            Ok(field_names) => field_names,
            Err(_) if may_be_truncated(&cursor) => return Ok(None),
            Err(PathError::Syntax(error)) => {
                return Err(format!("it is not JSON: {}", cursor.describe_error(error)));
            }
            Err(PathError::NotFound) => {
                return Err(format!("it has nothing at `{path}`, which {} names", Parameter::Records));
            }
        };
    }
    let first_byte = cursor.peek();
    let offset = cursor.offset();
    Ok(Some(match (first_byte, records_path) {
        (0, _) if may_be_truncated(&cursor) => return Ok(None),
        (b'[', _) => JsonLayout::Array {
            start: mark_length + offset + 1,
            wrapper: Wrapper { prefix: text[..offset].to_owned(), field_names },
        },
        (_, Some(path)) => {
            return Err(format!("`{path}`, which {} names, is not an array", Parameter::Records));
        }
        (_, None) if is_value_stream(&mut cursor, text) => JsonLayout::Values { start: mark_length },
        // The first line must be complete, since another record may follow on it.
        (_, None) if !is_complete && prefix.len() < MAX_WRAPPER_BYTES && !text[offset..].contains('\n') => {
            return Ok(None);
        }
        (_, None) => JsonLayout::Lines,
    }))
}

/// Whether the value at `cursor`, which reads `text`, spans several lines or has an object after it on its line.
fn is_value_stream(cursor: &mut Cursor<'_>, text: &str) -> bool {
    let start = cursor.offset();
    if let Ok(value) = cursor.skip_lenient_value(&mut String::new()) {
        let rest = text[cursor.offset()..].trim_start_matches([' ', '\t']);
        return value.contains('\n') || rest.starts_with('{');
    }
    // If a malformed record were read as lines, one of its nested objects could be taken for a record.
    let mut lines = text[start..].lines();
    lines.next().is_some_and(|line| line.trim_end() == "{")
        || lines.next().is_some_and(|line| line.starts_with([' ', '\t']))
        || cursor.text_since(start).trim_end().contains('\n')
}

/// Moves `cursor` to the value at a dotted `path`, and returns the field names on the way. A field name
/// may contain dots.
fn follow_path(cursor: &mut Cursor<'_>, path: &str) -> Result<Vec<String>, PathError> {
    let mut field_names = Vec::new();
    let mut remaining_path = Some(path);
    while let Some(path) = remaining_path {
        let name = find_leading_field(cursor, path)?;
        remaining_path = path[name.len()..].strip_prefix('.');
        field_names.push(name);
    }
    Ok(field_names)
}

/// Moves `cursor` to the first field of its object that `path` starts with, and returns that field's name.
fn find_leading_field(cursor: &mut Cursor<'_>, path: &str) -> Result<String, PathError> {
    let mut buffer = String::new();
    let mut has_member = cursor.peek() == b'{' && cursor.open_container(b'}')?;
    while has_member {
        let name = cursor.read_key(&mut buffer)?;
        if path.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')) {
            return Ok(name.to_owned());
        }
        cursor.skip_value(&mut buffer)?;
        has_member = cursor.has_next_member(b'}')?;
    }
    Err(PathError::NotFound)
}

impl Wrapper {
    /// Checks that the file is one JSON value with one array at the path, given the `suffix` after the array.
    pub fn check_suffix(&self, suffix: &[u8]) -> Result<(), String> {
        let suffix = str::from_utf8(suffix).map_err(|_| "the text after the array is not UTF-8")?;
        let document = Document::parse(&[&self.prefix, "[]", suffix].concat())
            .map_err(|error| format!("after the array, {error}"))?;
        let mut value = &document;
        for field_name in &self.field_names {
            let Document::Object(members) = value else { break };
            let mut matches = members.iter().filter(|(name, _)| name == field_name);
            value = matches.next().map_or(value, |(_, member)| member);
            if matches.next().is_some() {
                return Err(format!(
                    "the field {field_name:?} occurs twice, so it is ambiguous which one holds the records"
                ));
            }
        }
        Ok(())
    }
}
