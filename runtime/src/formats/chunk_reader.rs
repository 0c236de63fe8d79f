//! Reads the inputs in order, one chunk at a time. Small files share a chunk.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;

use super::input::{Input, Partition};
use super::source::open_source;
use super::{Chunk, ReadOptions, RecordSource, SourceContext, SourceState};
use crate::storage::SourceEntry;
use crate::{Contract, CsvOptions, Result};

/// The caller's options, with what the command decides about reading.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ReadContext<'a> {
    pub options: &'a ReadOptions,
    /// The contract whose field names identify a CSV header.
    pub contract: Option<&'a Contract>,
    /// Whether a CSV header is guessed when no row names the contract's fields.
    pub guesses_header: bool,
    /// Whether `key=value` directories supply fields.
    pub reads_partitions: bool,
    /// Whether a record longer than `max_record_bytes` is copied to a temporary file.
    pub saves_oversize_records: bool,
    /// Counts the bytes that have been read, as they are stored.
    pub bytes_read: &'a AtomicU64,
}

impl ReadContext<'_> {
    /// The caller's CSV options, with the contract's where they are not set.
    pub fn resolve_csv_options(&self) -> CsvOptions {
        self.options
            .csv
            .with_fallback(self.contract.map(|contract| contract.header().csv).unwrap_or_default())
    }

    /// A chunk ends at the last record that ends within this many bytes, if one does.
    pub(super) fn chunk_bytes(&self) -> usize {
        self.options.chunk_bytes.unwrap_or(Chunk::DEFAULT_BYTES).max(1)
    }
}

pub(crate) struct ChunkReader<'a> {
    unopened_inputs: VecDeque<Input<'a>>,
    source: Option<Box<dyn RecordSource + 'a>>,
    /// The partition of the input that was opened last.
    partition: Partition,
    context: ReadContext<'a>,
    /// An entry for each input that has been opened.
    entries: Vec<SourceEntry>,
}

impl<'a> ChunkReader<'a> {
    pub fn new(inputs: Vec<Input<'a>>, context: ReadContext<'a>) -> Self {
        Self {
            unopened_inputs: inputs.into(),
            source: None,
            partition: Partition::default(),
            context,
            entries: Vec::new(),
        }
    }

    /// Reads the next chunk into `buffer`, whose contents are overwritten. It returns `None` at the end.
    pub fn read_chunk(&mut self, buffer: Vec<u8>) -> Result<Option<Chunk>> {
        let max_record_bytes = self.context.options.max_record_bytes;
        let mut chunk = Chunk { buffer, max_record_bytes, ..Chunk::default() };
        while !chunk.is_full(self.context.chunk_bytes()) {
            let Some(source) = &mut self.source else {
                if self.open_next_input(&chunk)? {
                    continue;
                }
                break;
            };
            if source.fill_chunk(&mut chunk)? == SourceState::Open {
                break;
            }
            if let Some(entry) = self.entries.last_mut() {
                entry.lines = source.line_count();
            }
            self.source = None;
        }
        chunk.partition = self.partition.clone();
        Ok((!chunk.is_empty()).then_some(chunk))
    }

    /// What was found in each input.
    pub fn into_entries(self) -> Vec<SourceEntry> {
        self.entries
    }

    /// Returns false if no input is left, or if the next one is in another partition than the records of `chunk`.
    fn open_next_input(&mut self, chunk: &Chunk) -> Result<bool> {
        let Some(input) = self.unopened_inputs.pop_front() else { return Ok(false) };
        let name = input.name();
        let partition =
            if self.context.reads_partitions { Partition::from_path(&name) } else { Partition::default() };
        if partition != self.partition && !chunk.record_ends.is_empty() {
            self.unopened_inputs.push_front(input);
            return Ok(false);
        }
        self.partition = partition.clone();
        let source_index = self.entries.len() as u32;
        let context = SourceContext { name: name.clone(), source_index, partition, read: self.context };
        let format = context.resolve_format(&input)?;
        let source = open_source(input, format, context)?;
        let header = source.header_line().map(str::to_owned);
        let sheet = source.sheet_name().map(str::to_owned);
        self.entries.push(SourceEntry { name, format: format.name().to_owned(), lines: 0, header, sheet });
        self.source = Some(source);
        Ok(true)
    }
}
