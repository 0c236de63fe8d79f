//! Detects the options that a file needs, where there is no contract to declare them yet.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicU64;

use super::prefix::FileStart;
use super::source::open_rows;
use super::{CsvHeader, Dialect, RowScanner, split_cells};
use crate::formats::input::{Input, Partition};
use crate::formats::{Format, ReadContext, ReadOptions, SourceContext};
use crate::json::find_line_body;
use crate::model::{CsvOptions, CsvSymbol};
use crate::{Error, Result};

/// The number of inputs that are examined.
const MAX_INPUT_COUNT: usize = 16;
/// The bytes of a stream that are kept in memory to be examined, which decode to more than is searched.
const STREAM_PREFIX_BYTES: usize = 4 * CsvHeader::SEARCHED_BYTES;
const BACKSLASH: Option<CsvSymbol> = Some(CsvSymbol::Char('\\'));
/// What follows a backslash in the text dumps of PostgreSQL and MySQL.
const DUMP_SEQUENCES: &str = "\\0bfnrtv\t\n";
/// What follows a backslash inside quotes, as Spark writes them.
const QUOTED_SEQUENCES: &str = "\\\"";

/// The start of one input.
struct Sample {
    name: String,
    prefix: Vec<u8>,
    is_complete: bool,
}

/// The CSV options that the start of `inputs` needs, besides those in `options`: a backslash as the escape
/// character or else an explicit `quote`, and for a dump or Spark's output, if `detects_header`, `header: false`.
pub(crate) fn detect_options(
    inputs: &mut [Input<'_>],
    options: &ReadOptions,
    detects_header: bool,
) -> Result<CsvOptions> {
    options.csv.check_options().map_err(Error::Usage)?;
    let mut samples = Vec::new();
    for input in inputs {
        if samples.len() == MAX_INPUT_COUNT {
            break;
        }
        samples.extend(read_sample(input, options)?);
    }
    let lacks_header = |csv: CsvOptions| match csv.header {
        Some(has_header) => !has_header,
        None => detects_header && starts_with_record(&samples, csv),
    };
    let mut detected = CsvOptions::default();
    if options.csv.escape.is_none() {
        let detect = |sample| detect_escape(sample, options.csv, &lacks_header);
        detected = samples.iter().find_map(detect).unwrap_or_default();
    }
    if options.csv.quote.is_none() && detected.is_empty() && needs_explicit_quote(&samples, options.csv) {
        detected.quote = Some(CsvSymbol::Char('"'));
    }
    // Without evidence of a program that writes no header, a first row that resembles a record is ambiguous.
    let is_dump_or_spark = detected.escape.is_some();
    if options.csv.header.is_none() && is_dump_or_spark && lacks_header(options.csv.with_fallback(detected)) {
        detected.header = Some(false);
    }
    Ok(detected)
}

/// Returns `None` unless `input` is CSV. An error in its content is left to the scan that follows.
fn read_sample(input: &mut Input<'_>, options: &ReadOptions) -> Result<Option<Sample>> {
    let name = input.name();
    let read = ReadContext {
        options,
        contract: None,
        guesses_header: true,
        reads_partitions: false,
        saves_oversize_records: false,
        bytes_read: &AtomicU64::new(0),
    };
    let context =
        SourceContext { name: name.clone(), source_index: 0, partition: Partition::default(), read };
    if context.resolve_format(input)? != Format::Csv {
        return Ok(None);
    }
    let Some(copy) = input.copy_start(STREAM_PREFIX_BYTES).map_err(Error::map_read_error(&name))? else {
        return Ok(None);
    };
    let mut text = open_rows(copy, &context, Default::default())?;
    let Ok((prefix, is_complete)) = text.peek_bytes(CsvHeader::SEARCHED_BYTES) else { return Ok(None) };
    Ok(Some(Sample { name, prefix: prefix.to_vec(), is_complete }))
}

/// Whether the first row is a record. The first file with several rows decides, or else all of them together,
/// since Spark spreads a small table over files of one row.
fn starts_with_record(samples: &[Sample], options: CsvOptions) -> bool {
    let classify = |prefix: &[u8], is_complete| CsvHeader::starts_with_record(prefix, is_complete, options);
    let classify_together = || {
        let rows: Vec<_> = samples.iter().map(|sample| sample.prefix.trim_ascii_end()).collect();
        classify(&rows.join(&b'\n'), true)
    };
    samples.iter().find_map(|sample| classify(&sample.prefix, sample.is_complete)).or_else(classify_together)
        == Some(true)
}

/// The options of a database dump or of Spark's output, if `sample` is one and has evidence of it.
fn detect_escape(
    sample: &Sample,
    given: CsvOptions,
    lacks_header: &dyn Fn(CsvOptions) -> bool,
) -> Option<CsvOptions> {
    let survey_rows = |options: CsvOptions| RowSurvey::new(sample, given.with_fallback(options));

    let tabs = CsvOptions { delimiter: Some('\t'), ..CsvOptions::default() };
    let dump = CsvOptions { quote: Some(CsvSymbol::None), escape: BACKSLASH, ..tabs };
    if let Some(survey) = survey_rows(dump).filter(|survey| survey.has_only_sequences(DUMP_SEQUENCES))
        && matches!(given.quote, None | Some(CsvSymbol::None))
    {
        // A dump has no header by default, and another file may have `\n` for other reasons.
        let has_weak_evidence = !survey.sequences.is_empty() || survey_rows(tabs).is_none();
        if survey.has_null_marker
            || survey.width > 1 && survey.sequences.contains(&Some('\\'))
            || survey.width > 1 && has_weak_evidence && lacks_header(given.with_fallback(dump))
        {
            return Some(dump);
        }
    }

    let escaped = CsvOptions { escape: BACKSLASH, ..CsvOptions::default() };
    let survey = survey_rows(escaped).filter(|survey| survey.has_only_sequences(QUOTED_SEQUENCES))?;
    let needs_escape = || survey_rows(CsvOptions::default()).is_none_or(|plain| plain.width < survey.width);
    let has_evidence = survey.has_null_marker
        || is_spark_file(&sample.name)
        || !survey.sequences.is_empty() && needs_escape();
    (has_evidence && !survey.has_doubled_quote).then_some(escaped)
}

/// Whether a quoted line break is ambiguous by itself, and other rows show that quotes enclose cells.
fn needs_explicit_quote(samples: &[Sample], options: CsvOptions) -> bool {
    let quoting_samples = samples.iter().filter(|sample| sample.prefix.contains(&b'"'));
    let surveys: Vec<_> = quoting_samples.filter_map(|sample| RowSurvey::new(sample, options)).collect();
    surveys.iter().any(|survey| survey.has_merged_lines)
        && surveys.iter().any(|survey| survey.has_required_quotes)
}

/// Whether `name` is like `part-00000-3fe20422-1247-48ce-89b4-c410e8a55e16-c000.csv`.
fn is_spark_file(name: &str) -> bool {
    let file_name = name.rsplit('/').next().unwrap_or(name);
    file_name.starts_with("part-") && (file_name.contains("-c000.") || file_name.contains(".c000."))
}

/// What the rows of a sample hold, if all are well-formed and have one width.
#[derive(Default)]
struct RowSurvey {
    width: usize,
    /// The characters that follow the escape character.
    sequences: BTreeSet<Option<char>>,
    has_null_marker: bool,
    has_doubled_quote: bool,
    /// Whether a row has several lines that would each be a row if quotes were text.
    has_merged_lines: bool,
    /// Whether a row would have another width if quotes were text.
    has_required_quotes: bool,
}

impl RowSurvey {
    /// Surveys `sample` with the separator that gives its rows the most cells.
    fn new(sample: &Sample, options: CsvOptions) -> Option<Self> {
        options.check_options().ok()?;
        let start = FileStart::parse(&sample.prefix);
        let bytes = &sample.prefix[start.offset..];
        let dialects = Dialect::list_candidates(bytes, start.apply_to(options));
        let surveys =
            dialects.into_iter().filter_map(|dialect| Self::from_rows(bytes, sample.is_complete, dialect));
        surveys.max_by_key(|survey| survey.width)
    }

    fn from_rows(bytes: &[u8], is_complete: bool, dialect: Dialect) -> Option<Self> {
        let mut bounds = vec![0];
        RowScanner::new(dialect).visit_row_ends(bytes, |end| bounds.push(end));
        bounds.extend(is_complete.then_some(bytes.len()));
        let mut survey = Self::default();
        let mut cells = Vec::new();
        for &[start, end] in bounds.array_windows() {
            let line = &bytes[start..end];
            let row = String::from_utf8_lossy(&line[find_line_body(line, false)]);
            if row.is_empty() || dialect.is_comment(&row) {
                continue;
            }
            if !split_cells(row.as_bytes(), dialect, &mut cells) || ![0, cells.len()].contains(&survey.width)
            {
                return None;
            }
            survey.width = cells.len();
            let has_width = |line: &str| line.split(char::from(dialect.separator)).count() == cells.len();
            let is_valid_unquoted = row.lines().filter(|line| !dialect.is_blank(line)).all(has_width);
            survey.has_merged_lines |= is_valid_unquoted && cells.len() > 1 && row.contains('\n');
            survey.has_required_quotes |= !is_valid_unquoted;
            for cell in &cells {
                survey.sequences.extend(cell.iter_sequences(&row));
                survey.has_null_marker |= cell.is_null_marker();
                let escaped_count =
                    cell.iter_sequences(&row).filter(|&sequence| sequence == Some('"')).count();
                survey.has_doubled_quote |=
                    cell.quoted && row[cell.range.clone()].matches('"').count() > escaped_count;
            }
        }
        (survey.width > 0).then_some(survey)
    }

    fn has_only_sequences(&self, allowed: &str) -> bool {
        self.sequences.iter().all(|sequence| sequence.is_some_and(|character| allowed.contains(character)))
    }
}
