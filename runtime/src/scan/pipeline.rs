//! The schedule of a scan.

use crate::Result;
use crate::util::parallel::{GroupItem, map_in_groups};

/// Decoding pauses once this many chunks, or two for each thread, wait for a slower one.
const MIN_PENDING_LIMIT: usize = 32;

/// Runs a scan on the current thread pool.
///
/// `decode` receives each of `chunks` on the thread that read it. `check` receives the results in
/// input order and divides them into groups. While one group is decoded, the previous one is passed to
/// `encode` and the one before that to `write`, and idle threads take work from any stage. So about
/// three groups are in memory, and nothing that is written depends on the number of threads.
///
/// `chunks` and `check` run under a lock, so they must not wait on the thread pool.
pub(crate) fn run_pipeline<Chunk, Decoded: Send, Checked: Send, Encoded: Send>(
    chunks: impl Iterator<Item = Result<Chunk>> + Send,
    decode: impl Fn(Chunk) -> Result<Decoded> + Sync,
    check: impl FnMut(Decoded) -> Result<GroupItem<Checked>> + Send,
    encode: impl Fn(Vec<Checked>) -> Result<Encoded> + Sync,
    mut write: impl FnMut(Encoded) -> Result<()> + Send,
) -> Result<()> {
    let max_pending = MIN_PENDING_LIMIT.max(2 * rayon::current_num_threads());
    let mut unwritten_group = None;
    map_in_groups(chunks, max_pending, decode, check, |group| {
        let previous_group = unwritten_group.take();
        let (written, encoded) = rayon::join(|| previous_group.map_or(Ok(()), &mut write), || encode(group));
        written?;
        unwritten_group = Some(encoded?);
        Ok(())
    })?;
    unwritten_group.map_or(Ok(()), write)
}
