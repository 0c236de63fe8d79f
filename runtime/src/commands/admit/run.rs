//! One admission: the inputs, the batch checks and a sink, combined into a scan.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arrow_array::RecordBatch;
use rayon::prelude::*;

use super::{AdmitOptions, Progress};
use crate::checks::{BatchCheck, PrimaryKeyCheck};
use crate::columnar::{AcceptedRows, StringBuffer};
use crate::formats::input::{Input, ResolvedInputs};
use crate::formats::{Chunk, ReadContext};
use crate::scan::{InputScan, ValidationScan};
use crate::sink::{
    AdmittedTables, DirectoryOptions, DirectorySink, MemorySink, Output, StreamSink, TableSink,
    ValidatedChunk,
};
use crate::storage::{LocalStorage, Manifest, Published};
use crate::util::parallel::run_in_pool;
use crate::{Compression, Contract, Error, Rejection, Result};

/// The upper bound on `max_record_bytes`, so that a record fits in a Parquet page.
const RECORD_BYTES_LIMIT: usize = 1 << 30;
/// The input bytes for each column in a chunk that becomes a record batch, and the most in all.
const BATCH_BYTES_PER_COLUMN: usize = 32 << 10;
const MAX_BATCH_CHUNK_BYTES: usize = 16 << 20;

/// An admission whose inputs have been listed.
pub(crate) struct AdmitRun<'a> {
    pub contract: &'a Contract,
    options: AdmitOptions<'a>,
    sources: ResolvedInputs<'a>,
    /// The `source_file` of each input.
    source_names: Arc<StringBuffer>,
    pub(super) checks_primary_key: bool,
    required_field_count: Option<usize>,
}

impl<'a> AdmitRun<'a> {
    pub fn new(contract: &'a Contract, inputs: Vec<Input<'a>>, options: AdmitOptions<'a>) -> Result<Self> {
        if contract.pivot().is_some() {
            let name = contract.name();
            return Err(Error::Usage(format!(
                "{name} is a pivot contract, so its tables are packed, not admitted"
            )));
        }
        if options.read.max_record_bytes > RECORD_BYTES_LIMIT {
            return Err(Error::Usage(format!(
                "`max_record_bytes` can be at most {RECORD_BYTES_LIMIT} bytes"
            )));
        }
        let sources = ResolvedInputs::resolve(inputs, options.read.format)?;
        let prefix = options.batch_id.as_ref().map(|batch_id| format!("{batch_id}/")).unwrap_or_default();
        let source_names =
            Arc::new(sources.inputs.iter().map(|input| prefix.clone() + &input.name()).collect());
        Ok(Self {
            contract,
            options,
            sources,
            source_names,
            checks_primary_key: true,
            required_field_count: None,
        })
    }

    /// Uses larger chunks for a wide contract. Each chunk becomes an array for each column, and each
    /// array takes time to build and to export.
    pub fn with_batch_sized_chunks(mut self) -> Self {
        let chunk_bytes = self.contract.root().count_nodes() * BATCH_BYTES_PER_COLUMN;
        self.options
            .read
            .chunk_bytes
            .get_or_insert(chunk_bytes.clamp(Chunk::DEFAULT_BYTES, MAX_BATCH_CHUNK_BYTES));
        self
    }

    /// Reads a pivot's table, whose first `key_count` fields identify a row. A record with other
    /// invalid values also gets a row, and directories supply no fields.
    pub fn with_pivot_keys(self, key_count: usize) -> Self {
        Self { required_field_count: Some(key_count), ..self }
    }

    /// Admits the records into `directory`, which is published atomically.
    pub fn publish_directory(self, directory: &Path) -> Result<Published> {
        let mut protected = self.options.protected.clone();
        for input in &self.sources.inputs {
            if let Input::Path(path) | Input::File { path, .. } = input {
                protected.add_input(path);
            }
        }
        let options = DirectoryOptions {
            output: self.options.output.unwrap_or(Output::Parquet(Compression::default())),
            keeps_input_codec: self.options.output.is_none(),
            overwrite: self.options.overwrite,
            keep_rejected: self.options.keep_rejected,
            has_stream_input: self.sources.has_stream,
            protected,
        };
        let sink =
            DirectorySink::new(&LocalStorage, directory, self.contract, self.source_names.clone(), options)?;
        self.write_to_sink(sink)
    }

    /// Admits the records into memory.
    pub fn collect_tables(self) -> Result<AdmittedTables> {
        let sink = MemorySink::new(self.contract, self.source_names.clone());
        self.with_batch_sized_chunks().write_to_sink(sink)
    }

    /// Passes `callback` each chunk's batch of every table, and its rejections.
    pub fn stream_tables(
        self,
        callback: impl FnMut(Vec<RecordBatch>, Vec<Rejection>) -> Result<()> + Send,
    ) -> Result<Manifest> {
        let sink = StreamSink::new(self.contract, self.source_names.clone(), callback);
        self.with_batch_sized_chunks().write_to_sink(sink)
    }

    fn write_to_sink<Sink: TableSink>(self, mut sink: Sink) -> Result<Sink::Output> {
        let encode_group = sink.create_encoder();
        let manifest =
            self.run_stages(sink.needs_raw_records(), encode_group, |group| sink.write_group(group))?;
        sink.finish(manifest)
    }

    /// Validates the records, and keeps only the counts.
    pub fn count_verdicts(self) -> Result<Manifest> {
        self.run_stages(false, |_| Ok(()), Ok)
    }

    /// Calls `map` with the rows and rejections of each chunk on any thread, and returns its results in order.
    pub fn map_chunks<T: Send>(
        self,
        map: impl Fn(AcceptedRows, Vec<Rejection>) -> T + Send + Sync,
    ) -> Result<(Vec<T>, Manifest)> {
        let map_chunk = |chunk: ValidatedChunk| {
            map(chunk.rows, chunk.rejected.into_iter().map(|record| record.rejection).collect())
        };
        let mut results = Vec::new();
        let manifest = self.run_stages(
            false,
            |chunks| Ok(chunks.into_par_iter().map(map_chunk).collect::<Vec<_>>()),
            |group| {
                results.extend(group);
                Ok(())
            },
        )?;
        Ok((results, manifest))
    }

    /// Passes each group of chunks to `encode` on any thread, and the result to `write` in order.
    pub(super) fn run_stages<Encoded: Send>(
        self,
        keeps_raw_records: bool,
        encode: impl Fn(Vec<ValidatedChunk>) -> Result<Encoded> + Send + Sync,
        write: impl FnMut(Encoded) -> Result<()> + Send,
    ) -> Result<Manifest> {
        let Self { contract, options, sources, required_field_count, .. } = self;
        let mut checks: Vec<Box<dyn BatchCheck>> = vec![Box::new(options.max_rejects)];
        if self.checks_primary_key
            && let Some(check) = PrimaryKeyCheck::new(contract)
        {
            checks.push(Box::new(check.with_known_duplicates(options.known_duplicates)));
        }
        let bytes_read = AtomicU64::new(0);
        let total_bytes = (!sources.has_stream).then_some(sources.total_bytes);
        let report_progress = |counts| {
            let progress = Progress { bytes: bytes_read.load(Ordering::Relaxed), total_bytes, counts };
            let is_interrupted =
                options.on_progress.as_ref().is_some_and(|callback| callback(progress).is_break());
            if is_interrupted { Err(Error::Interrupted) } else { Ok(()) }
        };
        let context = ReadContext {
            options: &options.read,
            contract: Some(contract),
            guesses_header: false,
            // A pivot's table is one file that holds all of its columns.
            reads_partitions: required_field_count.is_none(),
            saves_oversize_records: keeps_raw_records,
            bytes_read: &bytes_read,
        };
        let scan = ValidationScan {
            input: InputScan { inputs: sources.inputs, context },
            contract,
            source_names: self.source_names.iter().map(Arc::from).collect(),
            checks,
            keeps_raw_records,
            required_field_count,
            report_progress: &report_progress,
        };
        let manifest = run_in_pool(options.read.threads, || scan.run_stages(encode, write))??;
        Ok(Manifest {
            batch: options.batch_id,
            records: options.read.records,
            csv: options.read.csv,
            skipped: sources.skipped,
            ..manifest
        })
    }
}
