//! Sorts keys by a fixed-size prefix, since each access to a key itself is a cache miss.
//!
//! Bytes that all keys share do not affect the order, so the prefix holds only the bytes that vary.
//! For most indexes these fit in one integer.

use rayon::prelude::*;

use crate::util::interner::ByteStrings;

/// Only this many leading bytes of a key are scanned for variation.
const MAX_SCANNED_BYTES: usize = 128;
/// The number of key bytes in a prefix.
const PREFIX_BYTES: usize = 15;
/// Keys are partitioned into `1 << BUCKET_BITS` buckets, which are sorted in cache and in parallel.
const BUCKET_BITS: u32 = 12;

/// A reference to one key of one thread.
#[derive(Clone, Copy, Default)]
pub(super) struct SortEntry {
    /// The first [`PREFIX_BYTES`] bytes that vary, and then the key's length.
    prefix: [u64; 2],
    pub thread_index: u32,
    pub id: u32,
}

/// The bytes that a prefix is made of.
struct PrefixLayout {
    /// The first [`PREFIX_BYTES`] offsets at which keys differ.
    offsets: Vec<usize>,
    /// Whether keys differ at no other offset, so that equal prefixes mean equal keys.
    is_complete: bool,
}

impl PrefixLayout {
    fn new(thread_keys: &[ByteStrings]) -> Self {
        let Some(first_key) = thread_keys.iter().find(|keys| !keys.ends.is_empty()).map(|keys| keys.get(0))
        else {
            return Self { offsets: Vec::new(), is_complete: true };
        };
        let variations: Vec<_> = thread_keys.par_iter().map(|keys| Variation::new(keys, first_key)).collect();
        let max_length = variations.iter().map(|variation| variation.max_length).max().unwrap_or(0);
        let mut offsets: Vec<_> = (0..max_length.min(MAX_SCANNED_BYTES))
            .filter(|&offset| variations.iter().any(|variation| variation.varies_at(offset)))
            .collect();
        let is_complete = offsets.len() <= PREFIX_BYTES && max_length <= MAX_SCANNED_BYTES;
        offsets.truncate(PREFIX_BYTES);
        Self { offsets, is_complete }
    }

    #[inline(always)]
    fn build_prefix(&self, key: &[u8]) -> [u64; 2] {
        let mut bytes = [0; PREFIX_BYTES + 1];
        for (byte, &offset) in bytes.iter_mut().zip(&self.offsets) {
            *byte = key.get(offset).copied().unwrap_or(0);
        }
        bytes[PREFIX_BYTES] = if self.is_complete { key.len() as u8 } else { 0 };
        let prefix = u128::from_be_bytes(bytes);
        [(prefix >> 64) as u64, prefix as u64]
    }
}

/// How some keys differ from a reference key.
struct Variation {
    differing_bits: [u8; MAX_SCANNED_BYTES],
    min_length: usize,
    max_length: usize,
}

impl Variation {
    fn new(keys: &ByteStrings, reference_key: &[u8]) -> Self {
        let mut differing_bits = [0; MAX_SCANNED_BYTES];
        let mut min_length = reference_key.len();
        let mut max_length = reference_key.len();
        for id in 0..keys.ends.len() {
            let key = keys.get(id);
            for (bits, (byte, reference_byte)) in differing_bits.iter_mut().zip(key.iter().zip(reference_key))
            {
                *bits |= byte ^ reference_byte;
            }
            min_length = min_length.min(key.len());
            max_length = max_length.max(key.len());
        }
        Self { differing_bits, min_length, max_length }
    }

    fn varies_at(&self, offset: usize) -> bool {
        offset >= self.min_length || self.differing_bits[offset] != 0
    }
}

/// Returns the keys of all threads in ascending order, and for each whether it equals the previous one.
pub(super) fn sort_keys(thread_keys: &[ByteStrings]) -> (Vec<SortEntry>, Vec<bool>) {
    let layout = PrefixLayout::new(thread_keys);
    let get_key = |entry: &SortEntry| thread_keys[entry.thread_index as usize].get(entry.id as usize);
    let mut entries = Vec::with_capacity(thread_keys.iter().map(|keys| keys.ends.len()).sum());
    for (thread_index, keys) in (0..).zip(thread_keys) {
        let build_entry =
            |id| SortEntry { prefix: layout.build_prefix(keys.get(id as usize)), thread_index, id };
        entries.par_extend((0..keys.ends.len() as u32).into_par_iter().map(build_entry));
    }
    let (mut entries, bucket_sizes) = partition_entries(entries);
    let mut remaining = &mut entries[..];
    let buckets: Vec<_> =
        bucket_sizes.into_iter().filter_map(|size| remaining.split_off_mut(..size)).collect();
    buckets.into_par_iter().for_each(|bucket| {
        bucket.sort_unstable_by_key(|entry| u128::from(entry.prefix[0]) << 64 | u128::from(entry.prefix[1]));
        if layout.is_complete {
            return;
        }
        for ties in bucket.chunk_by_mut(|left, right| left.prefix == right.prefix) {
            if ties.len() > 1 {
                ties.par_sort_unstable_by_key(get_key);
            }
        }
    });
    let is_duplicate = |index: usize| {
        index > 0
            && entries[index].prefix == entries[index - 1].prefix
            && (layout.is_complete || get_key(&entries[index]) == get_key(&entries[index - 1]))
    };
    let duplicate_flags = (0..entries.len()).into_par_iter().map(is_duplicate).collect();
    (entries, duplicate_flags)
}

/// Groups `entries` by the high bits of their prefix, and returns them with each bucket's size.
fn partition_entries(entries: Vec<SortEntry>) -> (Vec<SortEntry>, Vec<usize>) {
    let mut min = u64::MAX;
    let mut max = 0;
    for entry in &entries {
        min = min.min(entry.prefix[0]);
        max = max.max(entry.prefix[0]);
    }
    let shift = (u64::BITS - max.saturating_sub(min).leading_zeros()).saturating_sub(BUCKET_BITS);
    let find_bucket = |entry: &SortEntry| ((entry.prefix[0] - min) >> shift) as usize;
    let mut bucket_sizes = vec![0; 1 << BUCKET_BITS];
    for entry in &entries {
        bucket_sizes[find_bucket(entry)] += 1;
    }
    let mut next_indices = vec![0; bucket_sizes.len()];
    for bucket in 1..bucket_sizes.len() {
        next_indices[bucket] = next_indices[bucket - 1] + bucket_sizes[bucket - 1];
    }
    let mut partitioned = vec![SortEntry::default(); entries.len()];
    for entry in entries {
        let next_index = &mut next_indices[find_bucket(&entry)];
        partitioned[*next_index] = entry;
        *next_index += 1;
    }
    (partitioned, bucket_sizes)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::util::interner::Interner;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn sort_keys_matches_standard_sort(
            suffixes in prop::collection::vec(prop::collection::vec(0..2_u8, 0..24), 0..60),
            common_length in prop::sample::select(vec![0, 9, 120, 200]),
            max_suffix_length in 0..24_usize,
        ) {
            let mut keys = Vec::new();
            let mut interners = [Interner::default(), Interner::default()];
            for (index, suffix) in suffixes.iter().enumerate() {
                let key = [&vec![7; common_length], &suffix[..suffix.len().min(max_suffix_length)]].concat();
                interners[index % 2].append(&key);
                keys.push(key);
            }
            let thread_keys = interners.map(Interner::into_strings);
            let (entries, duplicate_flags) = sort_keys(&thread_keys);
            keys.sort();
            let get_key = |entry: &SortEntry| thread_keys[entry.thread_index as usize].get(entry.id as usize);
            let is_duplicate = |index: usize| index > 0 && keys[index] == keys[index - 1];
            prop_assert_eq!(duplicate_flags, (0..keys.len()).map(is_duplicate).collect::<Vec<_>>());
            prop_assert_eq!(entries.iter().map(get_key).collect::<Vec<_>>(), keys);
        }
    }
}
