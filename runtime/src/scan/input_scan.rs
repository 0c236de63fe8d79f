//! A scan over the inputs that a caller named.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

use super::run_pipeline;
use crate::formats::input::{Input, ResolvedInputs};
use crate::formats::{Chunk, ChunkReader, ReadContext, ReadOptions};
use crate::storage::SourceEntry;
use crate::util::parallel::{GroupCounter, GroupItem, lock, run_in_pool};
use crate::{Contract, Result};

/// How many chunks each thread inspects in a group. Results are small, so this only limits synchronization.
const INSPECTED_CHUNKS_PER_THREAD: usize = 8;

/// Listed inputs, and how to read them.
pub(crate) struct InputScan<'a> {
    pub inputs: Vec<Input<'a>>,
    pub context: ReadContext<'a>,
}

impl InputScan<'_> {
    /// Calls [`run_pipeline`] with the chunks of the inputs, and returns what was found in each input.
    /// A chunk is kept until `check` has seen it, and then its buffer is reused.
    pub fn run_stages<Decoded: Send, Checked: Send, Encoded: Send>(
        self,
        decode: impl Fn(&mut Chunk) -> Result<Decoded> + Sync,
        mut check: impl FnMut(&Chunk, Decoded) -> Result<GroupItem<Checked>> + Send,
        encode: impl Fn(Vec<Checked>) -> Result<Encoded> + Sync,
        write: impl FnMut(Encoded) -> Result<()> + Send,
    ) -> Result<Vec<SourceEntry>> {
        let mut reader = ChunkReader::new(self.inputs, self.context);
        let free_buffers = Mutex::new(Vec::new());
        let read_chunk = || {
            let buffer = lock(&free_buffers).pop().unwrap_or_default();
            reader.read_chunk(buffer).transpose()
        };
        let decode_chunk = |mut chunk| decode(&mut chunk).map(|decoded| (chunk, decoded));
        let check_chunk = |(chunk, decoded): (Chunk, Decoded)| {
            let checked = check(&chunk, decoded);
            lock(&free_buffers).push(chunk.buffer);
            checked
        };
        run_pipeline(std::iter::from_fn(read_chunk), decode_chunk, check_chunk, encode, write)?;
        Ok(reader.into_entries())
    }

    /// Reads `inputs` without validating them. `inspect` receives each chunk and the inputs' names on
    /// any thread, and `merge` receives its results in order. `contract` only helps to find a CSV header.
    pub fn inspect_chunks<T: Send>(
        inputs: Vec<Input<'_>>,
        options: &ReadOptions,
        contract: Option<&Contract>,
        inspect: impl Fn(&Chunk, &[String]) -> Result<T> + Send + Sync,
        mut merge: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<Vec<SourceEntry>> {
        let inputs = ResolvedInputs::resolve(inputs, options.format)?.inputs;
        let source_names: Vec<_> = inputs.iter().map(Input::name).collect();
        let context = ReadContext {
            options,
            contract,
            guesses_header: true,
            reads_partitions: true,
            saves_oversize_records: false,
            bytes_read: &AtomicU64::new(0),
        };
        run_in_pool(options.threads, || {
            let mut groups = GroupCounter::new(INSPECTED_CHUNKS_PER_THREAD);
            InputScan { inputs, context }.run_stages(
                |chunk| match &chunk.fatal_error {
                    Some(error) => Err(error.to_error(&source_names)),
                    None => inspect(chunk, &source_names),
                },
                |_, result| Ok(groups.add_item(result)),
                Ok,
                |results| results.into_iter().try_for_each(&mut merge),
            )
        })?
    }
}
