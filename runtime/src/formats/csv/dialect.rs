//! The characters that structure a CSV file.

use super::{RowScanner, escapes};
use crate::model::CsvOptions;

/// The separators that are found without an option, in order of preference.
pub(super) const SEPARATORS: [u8; 4] = *b",;\t|";

/// The bytes that end cells and rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Dialect {
    pub separator: u8,
    /// LF, which may follow a CR, or CR where the first row ends in that alone.
    pub newline: u8,
    /// Whether spaces at the start of a cell belong to the separator, as in `a, b, c`.
    pub spaced: bool,
    /// At the start of a cell, it opens a quoted cell.
    pub quote: Option<u8>,
    /// It starts an escape sequence inside quotes, or anywhere if there is no `quote`.
    pub escape: Option<u8>,
    /// At the start of a row, it makes the line a comment.
    pub comment: Option<u8>,
}

impl Dialect {
    /// The dialect of rows that end in LF. `options` must have been checked, so that its characters are ASCII.
    pub fn new(separator: u8, options: CsvOptions) -> Self {
        let to_byte = |character: char| character as u8;
        Self {
            separator,
            newline: b'\n',
            spaced: false,
            quote: options.get_quote().map(to_byte),
            escape: options.get_escape().map(to_byte),
            comment: options.get_comment().map(to_byte),
        }
    }

    /// The dialects that a file which starts with `text` may have, in order of preference. There is at least one.
    pub(super) fn list_candidates(text: &[u8], options: CsvOptions) -> Vec<Self> {
        let separators = match options.delimiter {
            Some(delimiter) => &[delimiter as u8][..],
            None => &SEPARATORS,
        };
        let dialects = separators.iter().map(|&separator| Self::new(separator, options));
        dialects
            .filter(|dialect| {
                ![dialect.quote, dialect.escape, dialect.comment].contains(&Some(dialect.separator))
            })
            .map(|dialect| dialect.detect_newline(text))
            .collect()
    }

    /// This dialect, with the ending that the first row of `text` has.
    fn detect_newline(self, text: &[u8]) -> Self {
        let carriage_return = Self { newline: b'\r', ..self };
        let line = &text[..RowScanner::new(self).find_row_end(text).unwrap_or(text.len())];
        let after_return = RowScanner::new(carriage_return).find_row_end(line).map(|end| &line[end..]);
        let has_text_after_return =
            after_return.is_some_and(|rest| rest.iter().any(|byte| !b"\r\n".contains(byte)));
        // MySQL does not escape a CR.
        if has_text_after_return && !self.is_dump() { carriage_return } else { self }
    }

    /// Whether cells are escaped and never quoted, as in the text dumps of PostgreSQL and MySQL.
    #[inline(always)]
    pub fn is_dump(self) -> bool {
        self.quote.is_none() && self.escape.is_some()
    }

    /// Whether `row` has only separators and white space.
    #[inline]
    pub fn is_blank(self, row: &str) -> bool {
        row.bytes().all(|byte| byte == self.separator || matches!(byte, b' ' | b'\t' | b'\r'))
    }

    #[inline]
    pub fn is_comment(self, row: &str) -> bool {
        self.comment.is_some_and(|comment| row.as_bytes().first() == Some(&comment))
    }

    #[inline(always)]
    pub(super) fn is_separator_padding(self, byte: u8) -> bool {
        self.spaced && byte == b' '
    }

    /// The cell that is read as null.
    pub fn format_null(self) -> String {
        self.escape.filter(|_| self.is_dump()).map(escapes::format_null_marker).unwrap_or_default()
    }

    /// The cell that is read as the string `text`, if there is one.
    pub fn format_cell(self, text: &str, always_quote: bool) -> Option<String> {
        let is_structural = |byte| [self.separator, b'\r', b'\n'].contains(&byte);
        let needs_quotes = text.is_empty()
            || text.bytes().any(is_structural)
            || text.bytes().next().is_some_and(|byte| self.is_separator_padding(byte))
            || self.is_comment(text);
        let escape_text = |escape: u8, is_special: &dyn Fn(u8) -> bool| {
            let mut escaped = String::new();
            for character in text.chars() {
                if u8::try_from(character).is_ok_and(|byte| byte == escape || is_special(byte)) {
                    escaped.push(escape.into());
                }
                escaped.push(character);
            }
            escaped
        };
        match (self.quote, self.escape) {
            (Some(quote), escape) if always_quote || needs_quotes || text.contains(char::from(quote)) => {
                let content = escape_text(escape.unwrap_or(quote), &|byte| byte == quote);
                Some(format!("{0}{content}{0}", char::from(quote)))
            }
            (None, Some(escape)) => {
                Some(escape_text(escape, &|byte| is_structural(byte) || Some(byte) == self.comment))
            }
            _ => (!needs_quotes).then(|| text.to_owned()),
        }
    }
}
