//! Rows that have two valid readings. Each is rejected unless the contract selects one.

use super::{CellDecoder, CsvHeader};
use crate::constraints::CheckResult;
use crate::model::{EmptyRows, ValueSchema};
use crate::validate::ValidationContext;
use crate::{Code, Violation};

impl CsvHeader {
    /// Whether `row` has the header's cell count and only white space in its cells.
    #[inline]
    pub fn is_empty_row(&self, row: &str) -> bool {
        self.dialect.is_blank(row) && self.has_cell_count(row)
    }

    /// Whether `row` counts as blank. A valid record does so only under `empty_rows: skip`.
    #[inline]
    pub fn skips_row(&self, row: &str) -> bool {
        self.dialect.is_comment(row)
            || self.dialect.is_blank(row)
                && (self.options.empty_rows == Some(EmptyRows::Skip) || !self.accepts_empty_row(row))
    }

    /// Whether `row` is the header, or under `header: false` the names of the fields.
    #[inline]
    pub(super) fn is_repeated_by(&self, row: &str) -> bool {
        self.columns.len() > 1 && row.trim_start_matches('\u{feff}') == self.text
    }

    /// Rejects an empty row that is a valid record, and a repeat of the header.
    #[inline]
    pub fn check_ambiguity(&self, row: &str) -> CheckResult<()> {
        if self.options.empty_rows.is_none() && self.dialect.is_blank(row) && self.accepts_empty_row(row) {
            let message = "every cell is empty, so the row is either padding or a valid record; \
                set `csv: { empty_rows: keep }` or `csv: { empty_rows: skip }` in the contract";
            return Err(Violation::new(Code::CsvSyntax, message));
        }
        if self.is_repeated_by(row) {
            let message = if self.options.has_header() {
                "the row repeats the header, as in concatenated files; \
                remove it, or quote it differently if it is a record"
            } else {
                "the row names the fields, although `header` is false"
            };
            return Err(Violation::new(Code::CsvSyntax, message));
        }
        Ok(())
    }

    /// Rejects a `row` of several lines if each would be a complete row with its quotes read as text.
    pub fn check_merged_lines(&self, row: &str) -> CheckResult<()> {
        // A quoted header shows that quotes enclose cells.
        if self.options.quote.is_some()
            || self.dialect.escape.is_some()
            || self.is_quoted
            || self.columns.len() < 2
        {
            return Ok(());
        }
        let dialect = self.dialect;
        // A comma or semicolon before a space is punctuation, unless the header is spaced too.
        let may_be_punctuation = dialect.separator != b'\t' && !dialect.spaced;
        let mut line_count = 0;
        for line in row.split(char::from(dialect.newline)) {
            let is_spaced =
                || line.split(char::from(dialect.separator)).skip(1).all(|cell| cell.starts_with(' '));
            if self.has_cell_count(line) && !(may_be_punctuation && is_spaced()) {
                line_count += 1;
            } else if !dialect.is_blank(line) {
                return Ok(());
            }
        }
        if line_count < 2 {
            return Ok(());
        }
        let message = format!(
            "a quoted cell joins {line_count} lines that would each be a whole row; set `csv: {{ quote: none }}` \
            in the contract if quotes are ordinary text, or `csv: {{ quote: '\"' }}` if they enclose cells"
        );
        Err(Violation::new(Code::CsvSyntax, message))
    }

    /// Whether `line` has the header's cell count, if it has no quotes.
    fn has_cell_count(&self, line: &str) -> bool {
        memchr::memchr_iter(self.dialect.separator, line.as_bytes()).count() + 1 == self.columns.len()
    }

    #[cold]
    fn accepts_empty_row(&self, blank_row: &str) -> bool {
        let Some(root) = self.root.as_ref().filter(|_| self.has_cell_count(blank_row)) else {
            return false;
        };
        let has_only_separators = blank_row.len() + 1 == self.columns.len();
        if has_only_separators {
            *self.accepts_separators.get_or_init(|| self.is_valid_record(blank_row, root))
        } else {
            self.is_valid_record(blank_row, root)
        }
    }

    fn is_valid_record(&self, row: &str, root: &ValueSchema) -> bool {
        let mut cells = CellDecoder::default();
        if cells.split_syntax(row, self).is_err() {
            return false;
        }
        let verdict = ValidationContext::default().validate_value("", |reader| {
            cells.read_split_row(row, self, reader, root, |reader, _, member| reader.validate_value(member))
        });
        verdict.is_ok()
    }
}
