//! The first rows of a file, as each separator splits them.

use super::dialect::SEPARATORS;
use super::split::{has_unquoted_line_break, is_spaced};
use super::{Cell, Dialect, RowScanner, split_cells};
use crate::json::BYTE_ORDER_MARK;
use crate::model::CsvOptions;

/// The number of rows from which a header or a separator is guessed.
const GUESS_ROW_COUNT: usize = 50;

/// What precedes the rows of a file: a byte-order mark, and Excel's `sep=` line.
#[derive(Clone, Copy)]
pub(super) struct FileStart {
    /// The offset after both.
    pub offset: usize,
    /// The character that a `sep=` line names.
    pub separator: Option<char>,
}

impl FileStart {
    pub fn parse(prefix: &[u8]) -> Self {
        let text = prefix.strip_prefix(BYTE_ORDER_MARK).unwrap_or(prefix);
        let declaration = match text {
            [b's', b'e', b'p', b'=', separator, rest @ ..]
            | [b'"', b's', b'e', b'p', b'=', separator, b'"', rest @ ..] => {
                let next_line =
                    [&b"\r\n"[..], b"\n", b"\r"].iter().find_map(|ending| rest.strip_prefix(*ending));
                Some(char::from(*separator)).filter(CsvOptions::is_delimiter).zip(next_line)
            }
            _ => None,
        };
        let (separator, rows) = declaration.unzip();
        Self { offset: prefix.len() - rows.unwrap_or(text).len(), separator }
    }

    pub fn count_rows(self) -> u64 {
        self.separator.is_some().into()
    }

    /// `options` with the declared separator as the delimiter, unless they have a delimiter or another use for it.
    pub fn apply_to(self, options: CsvOptions) -> CsvOptions {
        let declared = CsvOptions { delimiter: options.delimiter.or(self.separator), ..options };
        if declared.check_options().is_ok() { declared } else { options }
    }

    /// The `sep=` line, if a header can't be read without it.
    pub fn format_declaration(self) -> String {
        let unusual_separator = self.separator.filter(|&separator| !SEPARATORS.contains(&(separator as u8)));
        unusual_separator.map(|separator| format!("sep={separator}\n")).unwrap_or_default()
    }
}

/// A row near the start of the file, as one separator splits it.
pub(super) struct CandidateRow {
    pub text: String,
    pub names: Vec<String>,
    pub is_utf8: bool,
    /// A comment has no text, so that it counts as blank.
    pub is_comment: bool,
    /// Whether every cell is quoted.
    pub is_quoted: bool,
    /// Whether a space follows every separator.
    pub is_spaced: bool,
    pub has_unquoted_line_break: bool,
    /// The offset after its line ending.
    pub end: usize,
}

impl CandidateRow {
    fn new(bytes: &[u8], end: usize, dialect: Dialect) -> Self {
        let is_utf8 = str::from_utf8(bytes).is_ok();
        let line = String::from_utf8_lossy(bytes);
        let is_comment = dialect.is_comment(&line);
        let text = if is_comment { "" } else { line.trim_end_matches(['\r', '\n']) }.to_owned();
        let mut cells = Vec::new();
        let is_well_formed = split_cells(text.as_bytes(), dialect, &mut cells);
        let read_name = |cell: &Cell| {
            let name = cell.read_text(&text, &mut String::new()).trim().to_owned();
            // Padding before a quote hides it from the splitter.
            let quote = dialect.quote.filter(|_| !cell.quoted).map(char::from);
            quote.and_then(|quote| name.strip_circumfix(quote, quote)).map(str::to_owned).unwrap_or(name)
        };
        Self {
            names: if is_well_formed { cells.iter().map(read_name).collect() } else { vec![text.clone()] },
            is_utf8,
            is_comment,
            is_quoted: is_well_formed && cells.iter().all(|cell| cell.quoted),
            is_spaced: is_well_formed && is_spaced(&text, &cells),
            has_unquoted_line_break: is_well_formed && has_unquoted_line_break(&text, &cells),
            end,
            text,
        }
    }

    /// The number of cells that are not empty.
    pub fn count_names(&self) -> usize {
        self.names.iter().filter(|name| !name.is_empty()).count()
    }
}

/// Reads the first rows of a file with one separator.
pub(super) struct RowReader<'a> {
    prefix: &'a [u8],
    is_complete: bool,
    scanner: RowScanner,
    pub start: FileStart,
    pub dialect: Dialect,
    pub rows: Vec<CandidateRow>,
}

impl<'a> RowReader<'a> {
    /// A reader for each separator, in order of preference. `prefix` `is_complete` if it is the entire file.
    pub fn for_each_separator(
        prefix: &'a [u8],
        is_complete: bool,
        options: CsvOptions,
    ) -> Result<Vec<Self>, String> {
        refuse_utf16(prefix)?;
        let start = FileStart::parse(prefix);
        let create_reader = |dialect| {
            let rows = Vec::from_iter(start.separator.map(|_| CandidateRow::new(b"", start.offset, dialect)));
            Self { prefix, is_complete, scanner: RowScanner::new(dialect), start, dialect, rows }
        };
        let dialects = Dialect::list_candidates(&prefix[start.offset..], start.apply_to(options));
        Ok(dialects.into_iter().map(create_reader).collect())
    }

    /// [`Self::for_each_separator`], with enough rows read for a guess.
    pub fn read_first_rows(
        prefix: &'a [u8],
        is_complete: bool,
        options: CsvOptions,
    ) -> Result<Vec<Self>, String> {
        let mut readers = Self::for_each_separator(prefix, is_complete, options)?;
        for reader in &mut readers {
            let mut row_count = 0;
            while row_count < GUESS_ROW_COUNT
                && let Some(row) = reader.read_row()
            {
                row_count += usize::from(!row.is_comment);
            }
        }
        Ok(readers)
    }

    /// Appends the next row to `rows`, unless the prefix ends before that row does.
    pub fn read_row(&mut self) -> Option<&CandidateRow> {
        if self.scanner.is_quoted() {
            return None;
        }
        let start = self.rows.last().map_or(self.start.offset, |row| row.end);
        let rest = &self.prefix[start..];
        let terminated_length = self.scanner.find_row_end(rest);
        let has_last_row = self.is_complete && !rest.is_empty() && !self.scanner.is_quoted();
        let length = terminated_length.or(has_last_row.then_some(rest.len()))?;
        self.rows.push(CandidateRow::new(&rest[..length], start + length, self.dialect));
        self.rows.last()
    }

    /// The index of the first row that is not blank.
    pub fn find_first_row(&self) -> Option<usize> {
        self.rows.iter().position(|row| row.count_names() > 0)
    }

    /// The number of rows that are not blank and have `width` cells.
    pub fn count_rows_of_width(&self, width: usize) -> usize {
        self.rows.iter().filter(|row| row.count_names() > 0 && row.names.len() == width).count()
    }

    /// The rank of the cell count that best fits the rows.
    pub fn rank_best_width(&self) -> WidthRank {
        let rank_width = |width| WidthRank {
            has_several_columns: width > 1,
            row_count: self.count_rows_of_width(width),
            width,
        };
        let rows = self.rows.iter().filter(|row| !row.is_comment);
        rows.map(|row| rank_width(row.names.len())).max().unwrap_or_default()
    }
}

/// How well a cell count fits some rows. A greater rank is a better fit.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct WidthRank {
    has_several_columns: bool,
    row_count: usize,
    pub width: usize,
}

/// The reader whose separator most rows agree on.
pub(super) fn select_best_reader<'a>(readers: &'a [RowReader<'a>]) -> &'a RowReader<'a> {
    let mut best_reader = &readers[0];
    for reader in &readers[1..] {
        let best_rank = best_reader.rank_best_width();
        let mut rank = reader.rank_best_width();
        // A pipe often separates the items of a list in one cell, so it must be in the first row and in more rows.
        if reader.dialect.separator == b'|' {
            if reader.find_first_row().is_none_or(|index| reader.rows[index].names.len() == 1) {
                continue;
            }
            rank.width = 0;
        }
        if rank > best_rank {
            best_reader = reader;
        }
    }
    best_reader
}

/// UTF-16 without a byte-order mark starts with an ASCII character that has a zero byte.
fn refuse_utf16(prefix: &[u8]) -> Result<(), String> {
    match prefix {
        [0, _, 0, ..] | [_, 0, _, 0, ..] => {
            Err("the file is not UTF-8; if it is UTF-16 without a byte-order mark, \
                set `csv: { encoding: utf-16le }` or `utf-16be` in the contract"
                .to_owned())
        }
        _ => Ok(()),
    }
}
