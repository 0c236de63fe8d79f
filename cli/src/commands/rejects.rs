use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indenture::tooling::dataset::{Quarantined, Reject, StandaloneFormat};
use indenture::{Code, CsvOptions, Error, Format, PublishedDataset, TextEncoding, Violation, Violations};
use serde_json::json;

use crate::failure::{Failure, Outcome, Result};
use crate::terminal::{
    check_stdout_write, escape_control_chars, escape_control_chars_in_json, format_count, print_stderr,
};

/// Show a published directory's rejected records, read from their source
#[derive(Args)]
#[command(after_help = "Examples:\n  indenture rejects out --code type --path 'items[].qty'\n  \
    indenture rejects out --raw > again.ndjson")]
pub struct Rejects {
    /// The directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Only records with a violation of this code; repeatable
    #[arg(long, value_parser = create_code_parser(), hide_possible_values = true)]
    code: Vec<Code>,
    /// Only records with a violation at or below this path, where `[]` is any index; repeatable
    #[arg(long)]
    path: Vec<String>,
    /// Only records from this input, as source_file names it
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// Print only the records, with the fields of their partition directories, ready to admit again
    #[arg(long)]
    raw: bool,
    /// Print the records and their violations as JSON
    #[arg(long, conflicts_with = "raw")]
    json: bool,
}

fn create_code_parser() -> impl TypedValueParser<Value = Code> {
    PossibleValuesParser::new(Code::ALL.iter().map(|code| code.as_str()))
        .try_map(|word| Code::ALL.iter().copied().find(|code| code.as_str() == word).ok_or("not listed"))
}

impl Rejects {
    pub fn run(self) -> Result {
        let dataset = indenture::open(&self.directory).map_err(Failure::from_check_error)?;
        let has_color = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        let renderer = if has_color { Renderer::styled() } else { Renderer::plain() };
        let mut raw_formatter =
            RawFormatter { dataset: &dataset, format: None, incomplete_count: 0, has_csv_rows: false };
        let mut stdout = BufWriter::new(io::stdout());
        let mut record_count = 0_u64;
        let result = dataset.visit_quarantined(&|reject| self.is_selected(reject), &mut |record| {
            let bytes = if self.raw {
                raw_formatter.format_record(&record)?
            } else if self.json {
                let prefix = if record_count == 0 { "[" } else { "," };
                format!("{prefix}\n  {}", format_json(&record)).into_bytes()
            } else {
                format!("{}\n\n", format_annotated(&record, &renderer)).into_bytes()
            };
            record_count += 1;
            stdout.write_all(&bytes).map_err(|cause| Error::Write { path: "standard output".into(), cause })
        });
        let source_errors = match result {
            Err(Error::Write { cause, .. }) => {
                return check_stdout_write(Err(cause)).map(|()| Outcome::Success);
            }
            result => result?,
        };
        let suffix = match (self.json, record_count) {
            (false, _) => "",
            (true, 0) => "[]\n",
            (true, _) => "\n]\n",
        };
        check_stdout_write(stdout.write_all(suffix.as_bytes()).and_then(|()| stdout.flush()))?;
        if raw_formatter.incomplete_count > 0 {
            print_stderr(&format!(
                "warning: {} may lack the value of a partition directory, since a record that is malformed \
                 or has a value of its own keeps its text; check the output before you admit it",
                format_count(raw_formatter.incomplete_count, "record")
            ));
        }
        if raw_formatter.has_csv_rows {
            print_csv_overrides(dataset.resolve_csv_options());
        }
        if !source_errors.is_empty() {
            return Err(Failure::Message(source_errors.join("; ")));
        }
        if record_count == 0 {
            print_stderr("No rejected record matches.");
        }
        Ok(Outcome::Success)
    }

    fn is_selected(&self, reject: &Reject) -> bool {
        let matches_filters = |violation: &Violation| {
            (self.code.is_empty() || self.code.contains(&violation.code))
                && (self.path.is_empty() || self.path.iter().any(|path| violation.is_within(path)))
        };
        self.source.as_ref().is_none_or(|source| *source == reject.source)
            && reject.violations().any(matches_filters)
    }
}

/// Formats the output of `--raw`, which is one NDJSON or CSV file.
struct RawFormatter<'a> {
    dataset: &'a PublishedDataset,
    /// The format of the previous record's source.
    format: Option<StandaloneFormat<'a>>,
    /// The number of records that may lack the value of a partition directory.
    incomplete_count: u64,
    has_csv_rows: bool,
}

impl RawFormatter<'_> {
    /// Formats a record with its line ending. The first CSV row follows its header, which all sources must share.
    fn format_record(&mut self, record: &Quarantined<'_>) -> indenture::Result<Vec<u8>> {
        let Reject { source, line, .. } = record.reject;
        let mut bytes = Vec::new();
        let format = match self.format.take() {
            Some(format) if format.source_name() == source => format,
            previous => {
                let format = self.dataset.create_standalone_format(record.source)?;
                if previous.is_none() && self.needs_byte_order_mark(&record.source.format) {
                    bytes.extend("\u{feff}".bytes());
                }
                match (previous, format.header()) {
                    (None, Some(header)) => bytes.extend(format!("{header}\n").bytes()),
                    (Some(previous), header) if previous.header() != header => {
                        return Err(Error::Usage(format!(
                            "{source} has other columns than the inputs before it; select one with --source"
                        )));
                    }
                    _ => {}
                }
                format
            }
        };
        if record.bytes.is_empty() && record.reject.first.code == Code::TooLong {
            return Err(Error::Usage(format!("{source}:{line} is too long to load; exclude it with --code")));
        }
        let standalone = self.format.insert(format).convert_record(record);
        self.incomplete_count += u64::from(standalone.may_lack_directory_value);
        self.has_csv_rows |= record.source.is_csv();
        bytes.extend(standalone.bytes);
        bytes.push(b'\n');
        Ok(bytes)
    }

    /// The output is UTF-8, so it needs a byte-order mark to override the `encoding` that its source was read in.
    fn needs_byte_order_mark(&self, source_format: &str) -> bool {
        let options = self.dataset.manifest().csv.with_fallback(self.dataset.contract().header().csv);
        let is_utf8 =
            options.encoding.is_none_or(|encoding| Some(encoding) == TextEncoding::from_label("utf-8"));
        source_format.parse() == Ok(Format::Csv) && !is_utf8
    }
}

/// Warns of the `options` of a run that would misread its rejected rows.
fn print_csv_overrides(options: CsvOptions) {
    if options.skip_footer.is_some_and(|line_count| line_count > 0) {
        print_stderr("warning: the output has no footer, so admit it with --skip-footer 0");
    }
    if options.encoding.is_some_and(|encoding| encoding.to_string() != "utf-8") {
        print_stderr("warning: the output is UTF-8, so admit it with --encoding utf-8");
    }
}

fn format_json(record: &Quarantined<'_>) -> String {
    let reject = record.reject;
    let json = json!({
        "source": reject.source,
        "line": reject.line,
        "violations": reject.violations().collect::<Vec<_>>(),
        "truncated": reject.truncated,
        "record": String::from_utf8_lossy(record.body()),
    });
    escape_control_chars_in_json(&json.to_string())
}

/// Formats the record as a compiler shows source code, with each violation marked.
fn format_annotated(record: &Quarantined<'_>, renderer: &Renderer) -> String {
    let reject = record.reject;
    let body = record.body();
    let annotations = reject.violations().enumerate().map(|(index, violation)| {
        let range = record.locate_violation(violation);
        let [start, end] =
            [range.start, range.end].map(|offset| escape_lines(&body[..offset.min(body.len())]).len());
        match index {
            0 => AnnotationKind::Primary.span(start..end),
            _ => AnnotationKind::Context.span(start..end).label(escape_control_chars(&violation.to_string())),
        }
    });
    let Violation { code, path, message, .. } = &reject.first;
    let title = if path.is_empty() { message.to_string() } else { format!("{path}: {message}") };
    let snippet = Snippet::source(escape_lines(body))
        .path(escape_control_chars(&reject.source))
        .line_start(reject.line as usize);
    let mut group =
        Group::with_title(Level::ERROR.primary_title(escape_control_chars(&title)).id(code.as_str()))
            .element(snippet.annotations(annotations));
    if reject.truncated {
        let note = format!("only the first {} violations are listed", Violations::MAX);
        group = group.element(Level::NOTE.message(note));
    }
    renderer.render(&[group])
}

/// Escapes control characters, except that line feeds remain and tabs and carriage returns become spaces.
fn escape_lines(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes).replace(['\t', '\r'], " ");
    text.split('\n').map(escape_control_chars).collect::<Vec<_>>().join("\n")
}
