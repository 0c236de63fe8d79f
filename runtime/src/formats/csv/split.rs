//! Where the cells of one row end, and what text they hold.

use std::ops::Range;

use memchr::memchr2;

use super::Dialect;
use super::escapes::{Escaping, is_null_marker, iter_sequences};

/// One cell of a row.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Cell {
    /// Where it is in the row, inside any quotes.
    pub range: Range<usize>,
    pub quoted: bool,
    /// Whether empty text is the empty string and not null: in quotes, or in a dump, whose null is `\N`.
    pub is_explicit: bool,
    /// Set if its text differs from its bytes.
    escaping: Option<Escaping>,
}

impl Cell {
    /// A cell that is all of `text`.
    pub(super) fn from_text(text: &str, is_explicit: bool) -> Self {
        Self { range: 0..text.len(), quoted: false, is_explicit, escaping: None }
    }

    /// The cell that is written at `bounds` in `bytes`, with any padding and quotes. It must be well-formed.
    #[inline(always)]
    pub(super) fn from_bounds(bytes: &[u8], bounds: Range<usize>, dialect: Dialect) -> Self {
        let Range { mut start, end } = bounds;
        if dialect.spaced {
            start += bytes[start..end].iter().take_while(|&&byte| dialect.is_separator_padding(byte)).count();
        }
        if let Some(quote) = dialect.quote
            && start < end
            && bytes[start] == quote
        {
            let range = start + 1..end - 1;
            let has_escapes = contains_byte(quote, bytes, range.clone())
                || matches!(dialect.escape, Some(escape) if contains_byte(escape, bytes, range.clone()));
            return Self::new_quoted(range, has_escapes, dialect);
        }
        Self::new_unquoted(bytes, start..end, dialect)
    }

    #[inline(always)]
    fn new_quoted(range: Range<usize>, has_escapes: bool, dialect: Dialect) -> Self {
        let escaping = has_escapes.then_some(Escaping { quote: dialect.quote, escape: dialect.escape });
        Self { range, quoted: true, is_explicit: true, escaping }
    }

    #[inline(always)]
    fn new_unquoted(bytes: &[u8], range: Range<usize>, dialect: Dialect) -> Self {
        let Some(escape) = dialect.escape else {
            return Self { range, quoted: false, is_explicit: false, escaping: None };
        };
        let is_null = is_null_marker(&bytes[range.clone()], escape);
        let has_escapes = is_null || dialect.is_dump() && contains_byte(escape, bytes, range.clone());
        let escaping = has_escapes.then_some(Escaping { quote: None, escape: Some(escape) });
        Self { range, quoted: false, is_explicit: dialect.is_dump() && !is_null, escaping }
    }

    /// Its text, which for `\N` is empty. Only a cell with doubled quotes or escapes is copied, to `buffer`.
    #[inline(always)]
    pub fn read_text<'a>(&self, row: &'a str, buffer: &'a mut String) -> &'a str {
        let text = &row[self.range.clone()];
        let Some(escaping) = self.escaping else { return text };
        buffer.clear();
        escaping.unescape_text(text, buffer);
        buffer
    }

    /// Whether its text differs from its bytes.
    #[inline(always)]
    pub(super) fn has_escapes(&self) -> bool {
        self.escaping.is_some()
    }

    /// Whether it is `\N`.
    pub fn is_null_marker(&self) -> bool {
        self.escaping.is_some() && !self.is_explicit
    }

    /// The character after each escape character in it. It is `None` if the cell ends there.
    pub(super) fn iter_sequences(&self, row: &str) -> impl Iterator<Item = Option<char>> {
        let escape = self.escaping.and_then(|escaping| escaping.escape).filter(|_| self.is_explicit);
        escape.into_iter().flat_map(|escape| iter_sequences(&row[self.range.clone()], escape))
    }

    /// The offset after it and its closing quote.
    #[inline(always)]
    pub(super) fn get_end(&self) -> usize {
        self.range.end + usize::from(self.quoted)
    }
}

/// Splits a row, without its line ending, into `cells`. It is false if text follows a closing quote.
#[inline]
pub(crate) fn split_cells(row: &[u8], dialect: Dialect, cells: &mut Vec<Cell>) -> bool {
    cells.clear();
    let mut offset = 0;
    loop {
        offset += row[offset..].iter().take_while(|&&byte| dialect.is_separator_padding(byte)).count();
        let cell = match dialect.quote {
            Some(quote) if row.get(offset) == Some(&quote) => {
                split_quoted_cell(row, offset + 1, quote, dialect)
            }
            _ => {
                let escape = dialect.escape.filter(|_| dialect.is_dump());
                let (end, _) = find_unescaped_byte(dialect.separator, escape, row, offset);
                Cell::new_unquoted(row, offset..end, dialect)
            }
        };
        offset = cell.get_end();
        cells.push(cell);
        match row.get(offset) {
            Some(&byte) if byte == dialect.separator => offset += 1,
            _ => return offset == row.len(),
        }
    }
}

/// The quoted cell whose content begins at `start`.
#[inline(always)]
fn split_quoted_cell(row: &[u8], start: usize, quote: u8, dialect: Dialect) -> Cell {
    let (mut end, mut has_escapes) = find_unescaped_byte(quote, dialect.escape, row, start);
    while row.get(end + 1) == Some(&quote) {
        (end, _) = find_unescaped_byte(quote, dialect.escape, row, end + 2);
        has_escapes = true;
    }
    Cell::new_quoted(start..end, has_escapes, dialect)
}

/// The first `byte` from `start` on that does not follow `escape`, or the row's length, and whether an
/// escape precedes it.
#[inline(always)]
fn find_unescaped_byte(byte: u8, escape: Option<u8>, row: &[u8], start: usize) -> (usize, bool) {
    let mut end = find_byte(byte, row, start, row.len());
    let Some(escape) = escape else { return (end, false) };
    let mut unescaped_start = start;
    loop {
        let escape_offset = find_byte(escape, row, unescaped_start, end);
        if escape_offset == end {
            return (end, unescaped_start > start);
        }
        unescaped_start = row.len().min(escape_offset + 2);
        if unescaped_start > end {
            end = find_byte(byte, row, unescaped_start, row.len());
        }
    }
}

#[inline(always)]
fn contains_byte(byte: u8, bytes: &[u8], range: Range<usize>) -> bool {
    find_byte(byte, bytes, range.start, range.end) < range.end
}

/// The first `byte` from `start` up to `end`, or `end`. Most cells are too short to justify a call to `memchr`.
#[inline(always)]
fn find_byte(byte: u8, bytes: &[u8], mut start: usize, end: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    while start < end {
        let Some(word) = bytes[start..].first_chunk() else {
            return start + bytes[start..end].iter().take_while(|&&other| other != byte).count();
        };
        let word = u64::from_le_bytes(*word) ^ (ONES * u64::from(byte));
        let zeros = word.wrapping_sub(ONES) & !word & (ONES << 7);
        if zeros != 0 {
            return end.min(start + zeros.trailing_zeros() as usize / 8);
        }
        start += 8;
    }
    end
}

/// Whether `text` contains a CR or an LF.
#[inline]
pub(super) fn has_line_break(text: &str) -> bool {
    memchr2(b'\r', b'\n', text.as_bytes()).is_some()
}

/// Whether a row has a line ending outside quotes, of another kind than the file's, and so may be several rows.
/// In a dump, a cell with an escape may have line endings of its own.
#[inline]
pub(super) fn has_unquoted_line_break(row: &str, cells: &[Cell]) -> bool {
    cells.iter().any(|cell| !cell.quoted && !cell.has_escapes() && has_line_break(&row[cell.range.clone()]))
}

/// Whether a space follows every separator of a row.
pub(super) fn is_spaced(row: &str, cells: &[Cell]) -> bool {
    cells.len() > 1 && cells[1..].iter().all(|cell| !cell.quoted && row[cell.range.clone()].starts_with(' '))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::RowScanner;
    use super::super::test_support::{create_config, generate_dialect};
    use super::*;
    use crate::model::CsvOptions;

    /// The text of each cell of each row, where the scanner receives `text` in parts of `part_length` bytes.
    fn split_text(text: &str, dialect: Dialect, part_length: usize) -> Vec<Vec<String>> {
        let mut scanner = RowScanner::new(dialect);
        let mut ends = vec![0];
        for (part_index, part) in text.as_bytes().chunks(part_length).enumerate() {
            scanner.visit_row_ends(part, |end| ends.push(part_index * part_length + end));
        }
        let split_row = |&[start, end]: &[usize; 2]| {
            let row = &text[start..end - 1];
            let mut cells = Vec::new();
            assert!(split_cells(row.as_bytes(), dialect, &mut cells));
            cells.iter().map(|cell| cell.read_text(row, &mut String::new()).to_owned()).collect()
        };
        ends.array_windows().map(split_row).collect()
    }

    fn generate_rows() -> impl Strategy<Value = Vec<Vec<String>>> {
        prop::collection::vec(prop::collection::vec("[an,\"\\\\# \né;]{0,12}", 2..5), 1..5)
    }

    proptest! {
        #![proptest_config(create_config())]

        #[test]
        fn splitting_matches_the_csv_crate_for_any_part_length(
            rows in generate_rows(),
            quote_all: bool,
            part_length in 1..100_usize,
        ) {
            let style = if quote_all { ::csv::QuoteStyle::Always } else { ::csv::QuoteStyle::Necessary };
            let mut writer = ::csv::WriterBuilder::new().flexible(true).quote_style(style).from_writer(Vec::new());
            for row in &rows {
                writer.write_record(row)?;
            }
            let text = String::from_utf8(writer.into_inner()?)?;
            prop_assert_eq!(split_text(&text, Dialect::new(b',', CsvOptions::default()), part_length), rows);
        }

        #[test]
        fn formatted_cells_are_read_back(rows in generate_rows(), dialect in generate_dialect(), always_quote: bool) {
            // A dump has no way to keep a space that follows a spaced separator.
            let dialect = Dialect { spaced: dialect.spaced && !dialect.is_dump(), ..dialect };
            let format_row = |row: &Vec<String>| {
                let cells: Option<Vec<_>> = row.iter().map(|text| dialect.format_cell(text, always_quote)).collect();
                Some(cells?.join(",") + "\n")
            };
            if let Some(text) = rows.iter().map(format_row).collect::<Option<String>>() {
                prop_assert_eq!(split_text(&text, dialect, 100), rows);
            }
        }
    }

    #[test]
    fn quote_inside_a_cell_is_literal() {
        let dialect = Dialect::new(b',', CsvOptions::default());
        let mut ends = Vec::new();
        RowScanner::new(dialect).visit_row_ends(b"5\" nail,x\"\"\n\"a\"b\",c\n", |end| ends.push(end));
        assert_eq!(ends, [12, 20]);
        assert!(!split_cells(b"\"a\"b,c", dialect, &mut Vec::new()));
    }
}
