//! The builder of an admission.

use std::io::Read;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use arrow_array::cast::AsArray;
use arrow_array::{RecordBatch, StringViewArray};
use arrow_schema::DataType;

use crate::checks::MaxRejects;
use crate::columnar::ArrowTable;
use crate::commands::admit::partitions::parse_duplicate_rows;
use crate::commands::admit::{AdmitOptions, AdmitRun, Progress};
use crate::formats::input::{FileVersion, Input, LineRange};
use crate::formats::table::TypedTable;
use crate::formats::{Format, ReadOptions};
use crate::sink::{AdmittedTables, Output};
use crate::storage::{Manifest, ProtectedFiles, Published};
use crate::{Contract, CsvOptions, DecimalMark, Error, Rejection, Result};

/// A run being configured. Add the inputs, then call `collect`, `stream`, their Arrow forms
/// [`collect_arrow`](Self::collect_arrow) and [`stream_arrow`](Self::stream_arrow), [`publish`](Self::publish) or [`report`](Self::report).
#[must_use = "nothing is read until `collect`, `stream`, `publish` or `report`"]
pub struct Admission<'a> {
    pub(super) contract: &'a Contract,
    inputs: Vec<Input<'a>>,
    /// The error of the first input that could not be added, which is returned when the run starts.
    input_error: Option<Error>,
    pub(super) options: AdmitOptions<'a>,
}

impl Contract {
    /// Starts configuring a run.
    pub fn admit(&self) -> Admission<'_> {
        Admission { contract: self, inputs: Vec::new(), input_error: None, options: AdmitOptions::default() }
    }
}

impl<'a> Admission<'a> {
    /// Adds a file, or a directory's data files in name order. `.gz` and `.zst` are decompressed as they are read.
    pub fn file(self, path: impl Into<PathBuf>) -> Self {
        self.add_input(Input::Path(path.into()))
    }

    /// Adds a stream. `name` is its `source_file`, and its extension is interpreted as a file's is.
    pub fn reader(self, name: impl Into<String>, reader: impl Read + Send + 'a) -> Self {
        self.add_input(Input::Stream { name: name.into(), stream: Box::new(reader) })
    }

    /// Adds a table's rows. `name` is their `source_file`. Columns are matched by name, and judged by their values.
    pub fn table(self, name: impl Into<String>, table: ArrowTable) -> Self {
        self.add_input(Input::Table { name: name.into(), table })
    }

    /// Adds a table of one string column, whose values are each one record's JSON. Their line numbers
    /// follow `lines_before`.
    pub fn json_table(self, name: impl Into<String>, table: ArrowTable, lines_before: u64) -> Self {
        let name = name.into();
        match read_string_arrays(&name, table) {
            Ok(arrays) => self.add_input(Input::JsonColumn { name, arrays, lines_before }),
            Err(error) => self.defer_error(error),
        }
    }

    /// Adds the file at `path` under another `name`. `lines` restricts it to the lines that start in a
    /// range of bytes, and gives the number of lines before them.
    #[doc(hidden)]
    pub fn input_partition(
        self,
        name: String,
        path: PathBuf,
        version: Option<FileVersion>,
        lines: Option<(Range<u64>, u64)>,
    ) -> Self {
        let line_range = lines.map(|(bytes, lines_before)| LineRange { bytes, lines_before });
        self.add_input(Input::File { name, path, version, line_range })
    }

    /// Replaces every option for reading the inputs.
    pub fn read_options(mut self, options: ReadOptions) -> Self {
        self.options.read = options;
        self
    }

    /// The format of every input. By default, each one's extension decides.
    pub fn format(mut self, format: impl Into<Option<Format>>) -> Self {
        self.options.read.format = format.into();
        self
    }

    /// The dotted path of the array of records inside a JSON wrapper, such as `page.data`.
    pub fn records(mut self, path: impl Into<String>) -> Self {
        self.options.read.records = Some(path.into());
        self
    }

    /// The sheet to read in each workbook. By default it is the only one whose header fits the contract.
    pub fn sheet(mut self, name: impl Into<String>) -> Self {
        self.options.read.sheet = Some(name.into());
        self
    }

    /// Overrides the contract's `csv` block with the `options` that are set.
    pub fn csv(mut self, options: CsvOptions) -> Self {
        self.options.read.csv = options.with_fallback(self.options.read.csv);
        self
    }

    /// The decimal mark of CSV numbers. By default it is a comma where `;` separates, and otherwise a point.
    pub fn decimal_mark(mut self, mark: impl Into<Option<DecimalMark>>) -> Self {
        self.options.read.csv.decimal_mark = mark.into();
        self
    }

    /// A longer record is rejected as `too_long`. The default is 64 MiB.
    pub fn max_record_bytes(mut self, bytes: usize) -> Self {
        self.options.read.max_record_bytes = bytes;
        self
    }

    /// The number of threads, which does not affect the result. The default, 0, is one for each core.
    pub fn threads(mut self, threads: usize) -> Self {
        self.options.read.threads = threads;
        self
    }

    /// The number of input bytes that a thread decodes at a time, which does not affect any row.
    #[doc(hidden)]
    pub fn chunk_bytes(mut self, bytes: usize) -> Self {
        self.options.read.chunk_bytes = Some(bytes);
        self
    }

    /// Puts `id` and a slash before each `source_file`, so that rows from different runs stay distinct.
    pub fn batch(mut self, id: impl Into<String>) -> Self {
        self.options.batch_id = Some(id.into());
        self
    }

    /// How many rejects the run may have and still pass. The default is none.
    pub fn max_rejects(mut self, limit: MaxRejects) -> Self {
        self.options.max_rejects = limit;
        self
    }

    /// The format of the published records. The default is Snappy Parquet, in which a column chunk that
    /// is copied from Parquet input keeps its codec.
    pub fn output(mut self, output: impl Into<Option<Output>>) -> Self {
        self.options.output = output.into();
        self
    }

    /// Lets a run that passes replace an earlier run's directory.
    pub fn overwrite(mut self, overwrite: bool) -> Self {
        self.options.overwrite = overwrite;
        self
    }

    /// Whether the rejected records themselves are published, as `rejected.raw`. By default only
    /// those of a stream, which has no other copy, are saved: outside the directory, as `<directory>.rejected.raw`.
    pub fn keep_rejected(mut self, keep: bool) -> Self {
        self.options.keep_rejected = Some(keep);
        self
    }

    /// Files that publishing must not replace, besides the inputs that were added by path.
    #[doc(hidden)]
    pub fn protect_files(mut self, files: ProtectedFiles) -> Self {
        self.options.protected = files;
        self
    }

    /// Rejects these records of a partition as `duplicate_key`. They come from `find_duplicate_rows`.
    #[doc(hidden)]
    pub fn reject_duplicate_rows(mut self, duplicate_rows: &[u8]) -> Self {
        self.options.known_duplicates = parse_duplicate_rows(duplicate_rows);
        self
    }

    /// Calls `watcher` as the run progresses. If it breaks, the run ends as
    /// [`Error::Interrupted`](crate::Error::Interrupted).
    pub fn watch(mut self, watcher: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'a) -> Self {
        self.options.on_progress = Some(Box::new(watcher));
        self
    }

    /// Admits the records into Arrow tables.
    pub fn collect_arrow(self) -> Result<AdmittedTables> {
        self.start_run()?.collect_tables()
    }

    /// Passes `callback` one chunk of input after another, so that memory stays bounded: a batch of
    /// each table, the main one first, and the chunk's rejections.
    pub fn stream_arrow(
        self,
        callback: impl FnMut(Vec<RecordBatch>, Vec<Rejection>) -> Result<()> + Send,
    ) -> Result<Manifest> {
        self.start_run()?.stream_tables(callback)
    }

    /// Admits the records into `directory`, which is published atomically.
    pub fn publish(self, directory: impl AsRef<Path>) -> Result<Published> {
        self.start_run()?.publish_directory(directory.as_ref())
    }

    /// Validates the records, and keeps only the counts.
    pub fn report(self) -> Result<Manifest> {
        self.start_run()?.count_verdicts()
    }

    /// Hashes the primary keys of a partition's valid records into `bucket_count` buckets.
    #[doc(hidden)]
    pub fn partition_keys(self, partition_index: u32, bucket_count: usize) -> Result<Vec<Vec<u8>>> {
        self.start_run()?.partition_keys(partition_index, bucket_count)
    }

    pub(crate) fn add_input(mut self, input: Input<'a>) -> Self {
        self.inputs.push(input);
        self
    }

    pub(super) fn defer_error(mut self, error: Error) -> Self {
        self.input_error.get_or_insert(error);
        self
    }

    pub(crate) fn start_run(self) -> Result<AdmitRun<'a>> {
        if let Some(error) = self.input_error {
            return Err(error);
        }
        AdmitRun::new(self.contract, self.inputs, self.options)
    }
}

/// The arrays of the only column of `table`, which must hold strings.
fn read_string_arrays(name: &str, table: ArrowTable) -> Result<Vec<StringViewArray>> {
    let table = TypedTable::from_table(name.to_owned(), table)?;
    if !matches!(&table.schema.fields()[..], [field] if *field.data_type() == DataType::Utf8View) {
        return Err(Error::Usage("a column of JSON must hold strings".to_owned()));
    }
    let read_array = |batch_index| Ok(table.read_batch(batch_index)?.column(0).as_string_view().clone());
    (0..table.batch_count()).map(read_array).collect()
}
