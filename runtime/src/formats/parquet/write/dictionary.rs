//! Decides whether a column's values repeat enough for dictionary encoding, and builds the dictionary.

use std::hash::Hash;

use foldhash::fast::RandomState;
use hashbrown::{HashMap, HashSet};

/// A column as its distinct values, and an index into them for each value.
#[derive(Default)]
pub struct Dictionary<T> {
    pub entries: Vec<T>,
    pub indices: Vec<u32>,
}

impl<T: Copy + Eq + Hash> Dictionary<T> {
    /// The dictionary of `value_count` values, unless more than about half of them are distinct.
    /// `get_value` gives random access to `values`.
    pub fn build_if_repetitive(
        values: impl Iterator<Item = T>,
        value_count: usize,
        get_value: impl Fn(usize) -> T,
    ) -> Option<Self> {
        let expected_entry_count = estimate_distinct_count(value_count, get_value)?;
        Self::build_with_limit(values, value_count, expected_entry_count, value_count * 3 / 4)
    }

    /// The dictionary of `value_count` values, unless it would have more than `max_entry_count` entries.
    pub fn build_with_limit(
        mut values: impl Iterator<Item = T>,
        value_count: usize,
        expected_entry_count: usize,
        max_entry_count: usize,
    ) -> Option<Self> {
        let mut index_by_value =
            HashMap::with_capacity_and_hasher(expected_entry_count, RandomState::default());
        let mut entries = Vec::new();
        let mut indices = Vec::with_capacity(value_count);
        // Internal iteration compiles a flattened iterator to nested loops.
        values.try_for_each(|value| {
            let index = index_by_value.get(&value).copied().unwrap_or_else(|| {
                index_by_value.insert(value, entries.len() as u32);
                entries.push(value);
                entries.len() as u32 - 1
            });
            indices.push(index);
            (entries.len() <= max_entry_count).then_some(())
        })?;
        Some(Self { entries, indices })
    }
}

/// Estimates from a sample, because building a dictionary and then discarding it is the slowest case.
/// Returns `None` if more than half of the values appear to be distinct.
///
/// Among `m` of `n` values drawn from `d` distinct ones, about `m²/2 × (1/d - 1/n)` are repeats.
/// With `m = 8√n`, that is 32 if half of the values are distinct.
fn estimate_distinct_count<T: Copy + Eq + Hash>(
    value_count: usize,
    get_value: impl Fn(usize) -> T,
) -> Option<usize> {
    let stride = value_count.isqrt() / 8;
    if stride < 4 {
        return (value_count > 1).then_some(value_count);
    }
    let sample_size = value_count / stride;
    let mut sample = HashSet::with_capacity_and_hasher(sample_size, RandomState::default());
    for sample_index in 0..sample_size {
        sample.insert(get_value(sample_index * stride + compute_jitter(sample_index, stride)));
    }
    let repeat_count = sample_size - sample.len();
    if repeat_count <= 32 {
        None
    } else if repeat_count > sample_size * 3 / 4 {
        Some(2 * sample.len())
    } else {
        Some((sample_size * sample_size / 2 / repeat_count).min(value_count / 2))
    }
}

/// A pseudorandom offset below `stride`, so that periodic data is sampled without bias. It has no
/// seed, so the same input gives the same file.
fn compute_jitter(sample_index: usize, stride: usize) -> usize {
    let hash = (sample_index as u32).wrapping_mul(0x9e37_79b9);
    let hash = (hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b);
    ((u64::from(hash) * stride as u64) >> 32) as usize
}
