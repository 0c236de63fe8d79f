//! Finds duplicate keys a chunk at a time, on every thread.
//!
//! A chunk's keys are first *interned* on any thread, in any order, which gives equal keys equal ids. They
//! are then *claimed* in input order, which takes one bit for each id. So the first row with a key keeps it,
//! whichever thread interned that key first.
//!
//! While the input is sorted by key, each key is only compared with the one before it, and nothing is hashed.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::encoded_keys::{EncodedKeys, HashedRow, visit_rows_with_prefetch};
use super::interner::Interner;
use super::parallel::lock;

/// With fewer, threads would wait for each other. With more, each gets too few of a chunk's keys to prefetch them.
const SHARD_COUNT: usize = 32;

/// A chunk's keys, ready to be claimed.
#[derive(Debug)]
pub(crate) enum PreparedKeys {
    /// No key is less than the one before it.
    Sorted { keys: Arc<EncodedKeys>, may_repeat: bool },
    /// The id of each key.
    Interned(Vec<usize>),
}

impl Default for PreparedKeys {
    fn default() -> Self {
        Self::Interned(Vec::new())
    }
}

impl PreparedKeys {
    /// The keys of `rows`, which are in ascending order. If it holds no keys, neither does the result.
    pub fn take_rows(&self, rows: &[u32]) -> Self {
        match self {
            Self::Sorted { keys, may_repeat } => {
                Self::Sorted { keys: Arc::new(keys.take_rows(rows)), may_repeat: *may_repeat }
            }
            Self::Interned(ids) if ids.is_empty() => Self::default(),
            Self::Interned(ids) => Self::Interned(rows.iter().map(|&row| ids[row as usize]).collect()),
        }
    }
}

/// The keys of one batch.
#[derive(Debug, Default)]
pub(crate) struct BatchKeyIndex {
    /// The low bits of a key's hash select its shard.
    shards: [Shard; SHARD_COUNT],
    /// Set once the input is known not to be sorted. It only saves work, so its timing changes no result.
    is_unsorted: AtomicBool,
    claims: Mutex<Claims>,
}

/// The alignment keeps two threads from writing to one cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
struct Shard(Mutex<Interner>);

/// The keys that earlier rows have.
#[derive(Debug)]
enum Claims {
    /// The keys themselves, in strictly ascending order. No chunk is empty.
    Sorted(Vec<Arc<EncodedKeys>>),
    /// A bit for each id.
    Interned(Vec<u64>),
}

impl Default for Claims {
    fn default() -> Self {
        Self::Sorted(Vec::new())
    }
}

impl BatchKeyIndex {
    /// The most distinct keys that it can hold.
    pub const MAX_KEYS: usize = u32::MAX as usize;

    /// Does the work on a chunk's `keys` that does not depend on the order of the chunks.
    pub fn prepare_keys(&self, mut keys: EncodedKeys) -> PreparedKeys {
        if !self.is_unsorted.load(Ordering::Relaxed) {
            let may_repeat = !keys.is_strictly_ascending();
            if !may_repeat || keys.iter().is_sorted() {
                keys.shrink_to_fit();
                return PreparedKeys::Sorted { keys: Arc::new(keys), may_repeat };
            }
            self.is_unsorted.store(true, Ordering::Relaxed);
        }
        PreparedKeys::Interned(self.intern_keys(&keys))
    }

    /// Claims the `keys` of the next chunk of the input, and returns the rows whose key an earlier row has.
    pub fn claim_keys(&self, keys: &PreparedKeys) -> Vec<u32> {
        let claims = &mut *lock(&self.claims);
        match keys {
            PreparedKeys::Interned(ids) if ids.is_empty() => Vec::new(),
            PreparedKeys::Interned(ids) => claim_ids(self.convert_to_bits(claims), ids),
            PreparedKeys::Sorted { keys, may_repeat } => {
                if let Claims::Sorted(chunks) = claims
                    && let Some(duplicate_rows) = extend_sorted_chunks(chunks, keys, *may_repeat)
                {
                    return duplicate_rows;
                }
                claim_ids(self.convert_to_bits(claims), &self.intern_keys(keys))
            }
        }
    }

    /// Returns the bits of `claims`, after interning their keys if they were sorted until now.
    fn convert_to_bits<'a>(&self, claims: &'a mut Claims) -> &'a mut Vec<u64> {
        match claims {
            Claims::Interned(bits) => bits,
            Claims::Sorted(chunks) => {
                self.is_unsorted.store(true, Ordering::Relaxed);
                let mut bits = Vec::new();
                for keys in std::mem::take(chunks) {
                    claim_ids(&mut bits, &self.intern_keys(&keys));
                }
                *claims = Claims::Interned(bits);
                self.convert_to_bits(claims)
            }
        }
    }

    /// Returns the id of each key. It is the key's index in its shard, followed by the bits of that shard's index.
    fn intern_keys(&self, keys: &EncodedKeys) -> Vec<usize> {
        let (rows, shard_starts) = partition_by_shard(&keys.hash_rows());
        let mut ids = vec![0; rows.len()];
        let mut intern_shard = |shard_index: usize, interner: &mut Interner| {
            let shard_rows = &rows[shard_starts[shard_index]..shard_starts[shard_index + 1]];
            visit_rows_with_prefetch(shard_rows, interner, false, |interner, HashedRow { row, hash }| {
                let (index, _) = interner.intern(keys.get(row as usize), hash);
                ids[row as usize] = index as usize * SHARD_COUNT + shard_index;
            });
        };
        // A shard that is growing stays locked for long, so it is left until the others are done.
        let mut locked_indices = Vec::new();
        for (shard_index, Shard(shard)) in self.shards.iter().enumerate() {
            match shard.try_lock() {
                Ok(mut interner) => intern_shard(shard_index, &mut interner),
                Err(_) => locked_indices.push(shard_index),
            }
        }
        for shard_index in locked_indices {
            intern_shard(shard_index, &mut lock(&self.shards[shard_index].0));
        }
        ids
    }
}

/// Sorts `rows` by shard. Also returns the index at which each shard's rows start, and then their number.
fn partition_by_shard(rows: &[HashedRow]) -> (Vec<HashedRow>, [usize; SHARD_COUNT + 1]) {
    let get_shard_index = |row: &HashedRow| row.hash as usize % SHARD_COUNT;
    let mut starts = [0; SHARD_COUNT + 1];
    for row in rows {
        starts[get_shard_index(row) + 1] += 1;
    }
    for shard_index in 0..SHARD_COUNT {
        starts[shard_index + 1] += starts[shard_index];
    }
    let mut next_indices = starts;
    let mut sorted_rows = vec![HashedRow::default(); rows.len()];
    for row in rows {
        let next_index = &mut next_indices[get_shard_index(row)];
        sorted_rows[*next_index] = *row;
        *next_index += 1;
    }
    (sorted_rows, starts)
}

/// Sets the bit of each of `ids`, and returns the rows whose bit was set already.
fn claim_ids(bits: &mut Vec<u64>, ids: &[usize]) -> Vec<u32> {
    let mut duplicate_rows = Vec::new();
    for (row, &id) in (0..).zip(ids) {
        if id / 64 >= bits.len() {
            bits.resize(id / 64 + 1, 0);
        }
        let bit = 1 << (id % 64);
        if bits[id / 64] & bit != 0 {
            duplicate_rows.push(row);
        }
        bits[id / 64] |= bit;
    }
    duplicate_rows
}

/// Appends the new ones of the sorted `keys` to `chunks`, and returns the rows of the others. Returns `None`
/// if the first of `keys` is less than the last key in `chunks`.
fn extend_sorted_chunks(
    chunks: &mut Vec<Arc<EncodedKeys>>,
    keys: &Arc<EncodedKeys>,
    may_repeat: bool,
) -> Option<Vec<u32>> {
    let Some(first_key) = keys.iter().next() else { return Some(Vec::new()) };
    let mut previous_key = chunks.last().map(|chunk| chunk.get(chunk.len() - 1));
    if previous_key > Some(first_key) {
        return None;
    }
    if !may_repeat && previous_key != Some(first_key) {
        chunks.push(Arc::clone(keys));
        return Some(Vec::new());
    }
    let is_duplicate =
        |&row: &u32| previous_key.replace(keys.get(row as usize)) == Some(keys.get(row as usize));
    let (duplicate_rows, new_rows): (Vec<_>, Vec<_>) = (0..keys.len() as u32).partition(is_duplicate);
    if !new_rows.is_empty() {
        chunks.push(Arc::new(keys.take_rows(&new_rows)));
    }
    Some(duplicate_rows)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn encode_keys(numbers: &[i64], as_text: bool) -> EncodedKeys {
        if !as_text {
            return EncodedKeys::from_integers(numbers, true);
        }
        // The strings have different lengths, and sort as the numbers do.
        EncodedKeys::from_rows(0..numbers.len(), |row, encoder| {
            encoder.0.extend(std::iter::repeat_n(b'a', numbers[row] as usize));
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn first_row_keeps_its_key_in_any_order_of_preparation(
            mut numbers in vec(0..200_i64, 0..150),
            sorted_count in 0..200_usize,
            chunk_size in 1..40_usize,
            priorities in vec(any::<u8>(), 150),
            as_text: bool,
        ) {
            let sorted_count = sorted_count.min(numbers.len());
            numbers[..sorted_count].sort_unstable();
            let index = BatchKeyIndex::default();
            let mut chunks: Vec<_> = numbers.chunks(chunk_size).enumerate().collect();
            chunks.sort_by_key(|&(chunk_index, _)| priorities[chunk_index]);
            let prepare = |(chunk_index, chunk)| (chunk_index, chunk, index.prepare_keys(encode_keys(chunk, as_text)));
            let mut prepared: Vec<_> = chunks.into_iter().map(prepare).collect();
            prepared.sort_by_key(|(chunk_index, ..)| *chunk_index);

            let mut seen = HashSet::new();
            for (chunk_index, chunk, keys) in prepared {
                // A row that an earlier check rejects does not claim its key.
                let is_kept = |row: &u32| *row != u32::from(priorities[chunk_index]) % 64;
                let kept_rows: Vec<u32> = (0..chunk.len() as u32).filter(is_kept).collect();
                let is_duplicate = |index: &u32| !seen.insert(chunk[kept_rows[*index as usize] as usize]);
                let expected_rows: Vec<u32> = (0..kept_rows.len() as u32).filter(is_duplicate).collect();
                prop_assert_eq!(index.claim_keys(&keys.take_rows(&kept_rows)), expected_rows);
            }
        }
    }

    #[test]
    fn threads_give_equal_keys_equal_ids() {
        let numbers: Vec<i64> = (0..5000).rev().collect();
        let index = BatchKeyIndex::default();
        let intern_numbers = || index.intern_keys(&encode_keys(&numbers, false));
        let results = std::thread::scope(|scope| {
            [(); 4].map(|()| scope.spawn(intern_numbers)).map(|thread| thread.join().unwrap())
        });
        assert!(results.iter().all(|ids| *ids == results[0]));
        assert_eq!(results[0].iter().collect::<HashSet<_>>().len(), numbers.len());
    }
}
