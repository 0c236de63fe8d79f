//! Options that several commands share.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indenture::pivot::Reshape;
use indenture::tooling::profile::InputScanner;
use indenture::{Admission, Compression, Contract, Format, Progress, ReadOptions};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::csv_flags::CsvFlags;
use crate::failure::Result;
use crate::inputs::{STDIN_NAME, is_stdin, open_stdin};
use crate::terminal::format_number;

/// A shorter run shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(200);

/// Returns a parser for the names of the variants of `T`.
pub fn make_variant_parser<T>() -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err = strum::ParseError>
        + strum::EnumMessage
        + strum::VariantArray
        + Clone
        + Send
        + Sync,
{
    let names = T::VARIANTS.iter().flat_map(T::get_serializations).copied();
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

/// How inputs are read.
#[derive(Args)]
pub struct FormatOptions {
    /// The format of the input [default: by its extension]
    #[arg(long, value_name = "FORMAT", value_parser = make_variant_parser::<Format>())]
    from: Option<Format>,
    /// The sheet to read in each workbook [default: the only one that fits]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    #[command(flatten)]
    csv: CsvFlags,
    #[command(flatten)]
    threads: ThreadOptions,
}

#[derive(Args)]
pub struct ThreadOptions {
    /// How many threads to use; it never changes the result [default: every core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl ThreadOptions {
    /// Returns 0 for one thread per core.
    pub fn get_count(&self) -> usize {
        self.threads.map_or(0, NonZeroUsize::get)
    }
}

/// How records are read.
#[derive(Args)]
pub struct RecordOptions {
    #[command(flatten)]
    reading: FormatOptions,
    /// The array of records inside a JSON wrapper, as a dotted path such as `page.data`
    #[arg(long = "records", value_name = "PATH")]
    records_path: Option<String>,
    /// Reject a record longer than this as `too_long` [default: 64 MiB]
    #[arg(long, value_name = "BYTES")]
    max_record_bytes: Option<usize>,
}

impl RecordOptions {
    /// Adds these options, `inputs` and a progress bar to `admission`.
    pub fn configure_admission<'a>(
        &self,
        mut admission: Admission<'a>,
        inputs: &[PathBuf],
    ) -> Result<Admission<'a>> {
        for input in inputs {
            admission = if is_stdin(input) {
                admission.reader(STDIN_NAME, open_stdin()?)
            } else {
                admission.file(input)
            };
        }
        if let Some(path) = &self.records_path {
            admission = admission.records(path);
        }
        if let Some(name) = &self.reading.sheet {
            admission = admission.sheet(name);
        }
        if let Some(bytes) = self.max_record_bytes {
            admission = admission.max_record_bytes(bytes);
        }
        Ok(admission
            .format(self.reading.from)
            .csv(self.reading.csv.0)
            .threads(self.reading.threads.get_count())
            .watch(create_progress_callback()))
    }

    /// Returns a scanner of `inputs` with these options.
    pub fn create_scanner(&self, inputs: &[PathBuf]) -> Result<InputScanner<'static>> {
        let mut scanner = InputScanner::default();
        for input in inputs {
            scanner =
                if is_stdin(input) { scanner.reader(STDIN_NAME, open_stdin()?) } else { scanner.file(input) };
        }
        let mut options = ReadOptions::default();
        options.format = self.reading.from;
        options.csv = self.reading.csv.0;
        options.sheet = self.reading.sheet.clone();
        options.records = self.records_path.clone();
        options.max_record_bytes = self.max_record_bytes.unwrap_or(options.max_record_bytes);
        options.threads = self.reading.threads.get_count();
        Ok(scanner.read_options(options))
    }
}

/// How a pivot's tables are read.
#[derive(Args)]
pub struct TableOptions {
    #[command(flatten)]
    reading: FormatOptions,
    /// Refuse a table whose rows times metrics is over this
    #[arg(long, value_name = "N", default_value_t = Reshape::MAX_CELLS)]
    max_cells: u64,
}

impl TableOptions {
    pub fn create_reshape<'a>(&'a self, contract: &'a Contract) -> indenture::Result<Reshape<'a>> {
        let reshape = contract.reshape()?.max_cells(self.max_cells).threads(self.reading.threads.get_count());
        Ok(reshape.format(self.reading.from).sheet(self.reading.sheet.as_deref()).csv(self.reading.csv.0))
    }
}

/// How a directory is published.
#[derive(Args)]
pub struct PublishOptions {
    /// Replace an earlier run's directory, atomically, if this run passes
    #[arg(long, requires = "out")]
    pub overwrite: bool,
    /// How Parquet is compressed [default: snappy, but a chunk copied from Parquet input keeps its codec]
    #[arg(long, value_name = "CODEC", value_parser = make_variant_parser::<Compression>())]
    pub compression: Option<Compression>,
}

/// Returns a callback that draws a progress bar, only on a terminal and after [`PROGRESS_DELAY`].
fn create_progress_callback() -> impl Fn(Progress) -> ControlFlow<()> + Send + Sync {
    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    let style_initialization = std::sync::Once::new();
    move |Progress { bytes, total_bytes, counts }| {
        if !bar.is_hidden() && bar.elapsed() > PROGRESS_DELAY {
            style_initialization.call_once(|| {
                let template = match total_bytes {
                    Some(_) => "{bar:24} {percent:>3}%  {bytes_per_sec}  {msg}",
                    None => "{bytes}  {bytes_per_sec}  {msg}",
                };
                bar.set_style(
                    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
                );
                bar.set_length(total_bytes.unwrap_or(u64::MAX));
            });
            bar.set_position(bytes);
            bar.set_message(format!(
                "{} accepted, {} rejected",
                format_number(counts.accepted),
                format_number(counts.rejected)
            ));
        }
        ControlFlow::Continue(())
    }
}
