//! Encodes the strings or binary values of a column chunk, which are spread over several buffers.

use arrow_array::{Array, StringViewArray};
use arrow_data::MAX_INLINE_VIEW_LEN;

use super::dictionary::Dictionary;
use crate::columnar::{ByteSlices, StringBuffer, iter_ranges};
use crate::util::name_table::ByteKey;

/// A longer minimum or maximum is not recorded, since it would inflate the footer.
const MAX_STATISTIC_BYTES: usize = 64;

/// The minimum and the maximum.
pub type StringBounds = (Vec<u8>, Vec<u8>);

/// The dictionary of the strings in `buffers`, if they repeat enough.
pub fn build_dictionary<'a>(buffers: &[ByteSlices<'a>]) -> Option<Dictionary<ByteKey<'a>>> {
    let mut value_count = 0;
    let mut start_indices = Vec::with_capacity(buffers.len());
    for buffer in buffers {
        start_indices.push(value_count);
        value_count += buffer.ends.len();
    }
    let get_value = |index| {
        let buffer_index = start_indices.partition_point(|&start| start <= index) - 1;
        ByteKey(buffers[buffer_index].get(index - start_indices[buffer_index]))
    };
    let values = buffers.iter().flat_map(|buffer| buffer.iter().map(ByteKey));
    Dictionary::build_if_repetitive(values, value_count, get_value)
}

/// One dictionary for `parts`, each of which has codes into its own strings.
pub fn merge_dictionaries<'a>(
    parts: impl Iterator<Item = (&'a [u32], &'a StringBuffer)>,
) -> Dictionary<ByteKey<'a>> {
    const UNUSED: u32 = u32::MAX;
    // Each string of a part is hashed once, however many rows refer to it.
    let mut used_values = Vec::new();
    let mut indices = Vec::new();
    for (codes, values) in parts {
        let (Some(&min_code), Some(&max_code)) = (codes.iter().min(), codes.iter().max()) else { continue };
        let mut index_by_code = vec![UNUSED; (max_code - min_code) as usize + 1];
        indices.extend(codes.iter().map(|&code| {
            let index = &mut index_by_code[(code - min_code) as usize];
            if *index == UNUSED {
                *index = used_values.len() as u32;
                used_values.push(ByteKey(values.get_bytes(code as usize)));
            }
            *index
        }));
    }
    let used_count = used_values.len();
    let distinct = Dictionary::build_with_limit(used_values.into_iter(), used_count, used_count, usize::MAX)
        .unwrap_or_default();
    for index in &mut indices {
        *index = distinct.indices[*index as usize];
    }
    Dictionary { entries: distinct.entries, indices }
}

/// Appends the strings in the PLAIN encoding, and returns their bounds.
pub fn write_plain_buffers(buffers: &[ByteSlices<'_>], page: &mut Vec<u8>) -> Option<StringBounds> {
    let mut bounds = BoundsTracker::default();
    let get_encoded_size =
        |buffer: &ByteSlices<'_>| buffer.bytes.len() + size_of::<u32>() * buffer.ends.len();
    page.reserve_exact(buffers.iter().map(get_encoded_size).sum());
    for buffer in buffers {
        let bytes = buffer.bytes;
        for range in iter_ranges(buffer.ends) {
            let value = &bytes[range.clone()];
            let prefix = match bytes[range.start..].first_chunk() {
                Some(block) => {
                    u128::from_be_bytes(*block) & !u128::MAX.unbounded_shr(8 * value.len().min(16) as u32)
                }
                None => ByteKey(value).to_sort_prefix(),
            };
            bounds.add_value(prefix, value);
            write_plain(ByteKey(value), page);
        }
    }
    bounds.into_bounds()
}

/// Appends one string in the PLAIN encoding: its length, then its bytes.
#[inline(always)]
pub fn write_plain(ByteKey(value): ByteKey<'_>, page: &mut Vec<u8>) {
    page.extend((value.len() as u32).to_le_bytes());
    page.extend_from_slice(value);
}

pub fn find_bounds(values: &[ByteKey<'_>]) -> Option<StringBounds> {
    let mut bounds = BoundsTracker::default();
    for value in values {
        bounds.add_value(value.to_sort_prefix(), value.0);
    }
    bounds.into_bounds()
}

/// The bounds of the non-null strings of `array`.
pub fn find_view_bounds(array: &StringViewArray) -> Option<StringBounds> {
    let mut bounds = BoundsTracker::default();
    for (row, &view) in array.views().iter().enumerate() {
        // A view has all of a short string, padded with zeros, and the first four bytes of another.
        let is_inline = view as u32 <= MAX_INLINE_VIEW_LEN;
        let known_bits = std::hint::select_unpredictable(is_inline, u128::MAX, u128::from(u32::MAX) << 96);
        let min_prefix = (view >> 32).swap_bytes() & known_bits;
        if !bounds.surrounds(min_prefix, min_prefix | !known_bits) && array.is_valid(row) {
            let value = array.value(row).as_bytes();
            bounds.add_value(ByteKey(value).to_sort_prefix(), value);
        }
    }
    bounds.into_bounds()
}

/// The minimum and maximum so far. Each has its first 16 bytes as an integer, which decides most comparisons.
#[derive(Default)]
struct BoundsTracker<'a>(Option<[(u128, &'a [u8]); 2]>);

impl<'a> BoundsTracker<'a> {
    /// Whether no value whose prefix is in this range can be a new bound.
    #[inline(always)]
    fn surrounds(&self, min_prefix: u128, max_prefix: u128) -> bool {
        self.0.is_some_and(|[min, max]| (min.0 < min_prefix) & (max_prefix < max.0))
    }

    #[inline(always)]
    fn add_value(&mut self, prefix: u128, value: &'a [u8]) {
        let [min, max] = self.0.get_or_insert([(prefix, value); 2]);
        if prefix <= min.0 || prefix >= max.0 {
            *min = (prefix, value).min(*min);
            *max = (prefix, value).max(*max);
        }
    }

    fn into_bounds(self) -> Option<StringBounds> {
        let [(_, min), (_, max)] = self.0?;
        (min.len().max(max.len()) <= MAX_STATISTIC_BYTES).then(|| (min.to_vec(), max.to_vec()))
    }
}
