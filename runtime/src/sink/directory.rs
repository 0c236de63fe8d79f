//! The sink that publishes a directory: the accepted records, the rejections and the manifest.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::rejects::{EncodedRejects, RejectFiles};
use super::row_groups::TableEncoders;
use super::{TableSink, ValidatedChunk};
use crate::columnar::{DecodedRows, RecordWriter, StringBuffer, StringStorage};
use crate::formats::parquet::{ParquetWriter, RowGroup, RowGroupEncoder};
use crate::storage::{
    FileAccess, FileEntry, Manifest, OutputFile, ProtectedFiles, Published, Storage, Transaction,
};
use crate::{Compression, Contract, Error, Result};

/// About the length of `source_file` and `source_line` in a line of `accepted.ndjson`.
const TYPICAL_LOCATION_BYTES: usize = 80;

/// The format of the accepted records in a published directory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// A Parquet file for each table.
    Parquet(Compression),
    /// `accepted.ndjson`.
    Ndjson,
}

/// How a directory is published.
pub(crate) struct DirectoryOptions {
    pub output: Output,
    /// Whether a column chunk that is copied from Parquet input may have another codec than `output` names.
    pub keeps_input_codec: bool,
    /// Whether a previous run may be replaced.
    pub overwrite: bool,
    /// Whether the rejected records themselves are saved in the directory. With `None`, they are
    /// saved beside it if `has_stream_input`.
    pub keep_rejected: Option<bool>,
    /// Whether an input can't be read again.
    pub has_stream_input: bool,
    /// The files that publishing must not replace, including the inputs.
    pub protected: ProtectedFiles,
}

/// Writes a run into a storage transaction, which [`TableSink::finish`] commits.
pub(crate) struct DirectorySink<'a> {
    directory: &'a Path,
    encoder: Arc<AcceptedEncoder<'a>>,
    /// One for each table, if the output is Parquet.
    table_writers: Vec<ParquetWriter<OutputFile>>,
    ndjson_file: Option<OutputFile>,
    reject_files: RejectFiles,
    /// Declared last, so that the files are closed before an abandoned transaction removes them.
    transaction: Box<dyn Transaction>,
}

/// A group of chunks, ready to append to each file.
pub(crate) struct EncodedGroup {
    accepted: EncodedRows,
    rejects: Vec<EncodedRejects>,
}

#[derive(Default)]
struct EncodedRows {
    /// Those of each table, if the output is Parquet.
    row_groups: Vec<Vec<RowGroup>>,
    /// Each chunk's lines, if the output is NDJSON.
    ndjson: Vec<String>,
}

impl<'a> DirectorySink<'a> {
    /// Refuses an unsuitable `directory` before any input is read.
    pub fn new(
        storage: &dyn Storage,
        directory: &'a Path,
        contract: &'a Contract,
        source_names: Arc<StringBuffer>,
        options: DirectoryOptions,
    ) -> Result<Self> {
        let to_error = Error::map_write_error(directory);
        let mut transaction = storage.begin_transaction(directory, options.overwrite, options.protected)?;
        let reject_files = RejectFiles::create(
            &mut *transaction,
            directory,
            options.keep_rejected,
            options.has_stream_input,
        )?;
        let mut table_encoders = Vec::new();
        let mut table_writers = Vec::new();
        let mut ndjson_file = None;
        let create_file = |name: &str| transaction.create_file(name, FileAccess::Default).map_err(&to_error);
        match options.output {
            Output::Parquet(compression) => {
                for table in contract.tables() {
                    let encoder = RowGroupEncoder::new(&table.columns, compression).map_err(&to_error)?;
                    let file = create_file(&Manifest::format_table_file_name(&table.name))?;
                    table_writers.push(ParquetWriter::new(file, &encoder).map_err(&to_error)?);
                    table_encoders.push(encoder);
                }
            }
            Output::Ndjson => ndjson_file = Some(create_file(Manifest::ACCEPTED)?),
        }
        let required_compression = match options.output {
            Output::Parquet(compression) if !options.keeps_input_codec => Some(compression),
            Output::Parquet(_) | Output::Ndjson => None,
        };
        let tables = TableEncoders {
            contract,
            source_names: source_names.clone(),
            encoders: table_encoders,
            required_compression,
        };
        let encoder = Arc::new(AcceptedEncoder { contract, source_names, output: options.output, tables });
        Ok(Self { directory, encoder, table_writers, ndjson_file, reject_files, transaction })
    }

    fn append_to_files(&mut self, group: EncodedGroup) -> io::Result<()> {
        for (writer, row_groups) in self.table_writers.iter_mut().zip(group.accepted.row_groups) {
            for row_group in row_groups {
                writer.write_row_group(row_group)?;
            }
        }
        if let Some(file) = &mut self.ndjson_file {
            for lines in group.accepted.ndjson {
                file.write_all(lines.as_bytes())?;
            }
        }
        for rejects in group.rejects {
            self.reject_files.write_rejects(rejects)?;
        }
        Ok(())
    }
}

impl<'a> TableSink for DirectorySink<'a> {
    type Encoded = EncodedGroup;
    type Output = Published;

    fn needs_raw_records(&self) -> bool {
        self.reject_files.has_raw_file()
    }

    fn create_encoder(&self) -> impl Fn(Vec<ValidatedChunk>) -> Result<EncodedGroup> + use<'a> {
        let encoder = self.encoder.clone();
        let directory = self.directory;
        move |mut chunks| {
            let rejects = chunks
                .par_iter_mut()
                .map(|chunk| EncodedRejects::new(std::mem::take(&mut chunk.rejected)))
                .collect();
            let accepted = encoder.encode_rows(chunks).map_err(Error::map_write_error(directory))?;
            Ok(EncodedGroup { accepted, rejects })
        }
    }

    fn write_group(&mut self, group: EncodedGroup) -> Result<()> {
        self.append_to_files(group).map_err(Error::map_write_error(self.directory))
    }

    fn finish(self, mut manifest: Manifest) -> Result<Published> {
        let to_error = Error::map_write_error(self.directory);
        for writer in self.table_writers {
            manifest.files.push(finish_table(writer).map_err(&to_error)?);
        }
        if let Some(file) = self.ndjson_file {
            manifest.files.push(file.finish(manifest.counts.accepted).map_err(&to_error)?);
        }
        self.reject_files.finish(&mut manifest).map_err(&to_error)?;
        // A run that failed or accepted nothing must not replace the previous output directory.
        let may_replace = manifest.passed && manifest.counts.accepted > 0;
        self.transaction.commit(manifest, may_replace)
    }
}

fn finish_table(writer: ParquetWriter<OutputFile>) -> io::Result<FileEntry> {
    let row_count = writer.row_count();
    writer.finish()?.finish(row_count)
}

/// Encodes accepted records in the output format.
struct AcceptedEncoder<'a> {
    contract: &'a Contract,
    source_names: Arc<StringBuffer>,
    output: Output,
    tables: TableEncoders<'a>,
}

impl AcceptedEncoder<'_> {
    fn encode_rows(&self, chunks: Vec<ValidatedChunk>) -> io::Result<EncodedRows> {
        let mut encoded = EncodedRows::default();
        match self.output {
            Output::Parquet(_) => encoded.row_groups = self.tables.encode_chunks(chunks)?,
            Output::Ndjson => {
                let format_chunk = |chunk: ValidatedChunk| {
                    self.format_lines(&chunk.rows.into_sparse(self.contract, StringStorage::Copied))
                };
                encoded.ndjson = chunks.into_par_iter().map(format_chunk).collect();
            }
        }
        Ok(encoded)
    }

    fn format_lines(&self, rows: &DecodedRows) -> String {
        let mut writer = RecordWriter::annotated(&rows.records, self.contract.root());
        let mut lines = String::with_capacity(writer.estimate_size() + TYPICAL_LOCATION_BYTES * rows.len());
        for (&source_index, &line) in rows.source_indices.iter().zip(&rows.lines) {
            writer.write_line(self.source_names.get(source_index as usize), line, &mut lines);
        }
        lines
    }
}
