//! An exact set of byte strings, numbered in order of first appearance.

use std::hash::{BuildHasher, Hasher};
use std::sync::LazyLock;

use foldhash::fast::RandomState;

use crate::util::name_table::{ShortKey, are_bytes_equal};

/// One seed for the process, so that a thread can hash what another will look up.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);

/// Finds duplicates among a map's keys, a list's elements, a batch's keys or a column's values.
///
/// It has its own hash table because a library's can't prefetch a slot, and cache misses are most of
/// the cost of a large set.
#[derive(Debug, Default, Clone)]
pub(crate) struct Interner {
    /// The hash in the high 32 bits and the index plus one in the low, or 0 if empty. Growing reads no string.
    slots: Vec<u64>,
    strings: ByteStrings,
}

/// Concatenated byte strings.
#[derive(Debug, Default, Clone)]
pub(crate) struct ByteStrings {
    pub bytes: Vec<u8>,
    pub ends: Vec<usize>,
}

impl ByteStrings {
    #[inline(always)]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[index.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[index]]
    }
}

#[inline(always)]
pub(crate) fn hash_bytes(value: &[u8]) -> u32 {
    let mut hasher = HASHER.build_hasher();
    if value.len() <= 16 {
        hasher.write_u128(ShortKey::from_bytes(value).to_bits())
    } else {
        hasher.write(value)
    }
    (hasher.finish() >> 32) as u32
}

impl Interner {
    /// Adds `value`, and returns whether it is new.
    #[inline]
    pub fn insert(&mut self, value: &[u8]) -> bool {
        self.intern(value, hash_bytes(value)).1
    }

    /// Returns the index of `value`, whose [`hash_bytes`] is `hash`, and whether it is new.
    #[inline(always)]
    pub fn intern(&mut self, value: &[u8], hash: u32) -> (u32, bool) {
        if self.len() * 2 >= self.slots.len() {
            self.grow_table();
        }
        let mut slot_index = self.get_home_slot(hash);
        loop {
            let slot = self.slots[slot_index];
            if slot == 0 {
                self.slots[slot_index] = u64::from(hash) << 32 | (self.len() as u64 + 1);
                return (self.append(value), true);
            }
            if (slot >> 32) as u32 == hash && are_bytes_equal(self.get(slot as u32 - 1), value) {
                return (slot as u32 - 1, false);
            }
            slot_index = (slot_index + 1) & (self.slots.len() - 1);
        }
    }

    /// Prefetches the slot for `hash`.
    #[cfg(feature = "io")]
    #[inline(always)]
    pub fn prefetch(&self, hash: u32) {
        if let Some(slot) = self.slots.get(self.get_home_slot(hash)) {
            crate::util::simd::prefetch(slot);
        }
    }

    /// Prefetches the string that is likely to match `hash`, once its slot is cached. The first call
    /// prefetches its offsets, and a second, with `are_offsets_cached`, its bytes.
    #[cfg(feature = "io")]
    #[inline(always)]
    pub fn prefetch_match(&self, hash: u32, are_offsets_cached: bool) {
        let home = self.get_home_slot(hash);
        let Some(nearby) = self.slots.get(home..home + 4) else { return };
        let index = nearby.iter().fold(0, |index, &slot| {
            std::hint::select_unpredictable((slot >> 32) as u32 == hash, slot as u32 as usize, index)
        });
        let previous_index = index.saturating_sub(2);
        let Some([start, end]) = self.strings.ends.get(previous_index..previous_index + 2) else { return };
        // Either pair may lie across two cache lines.
        if are_offsets_cached {
            for offset in [*start, end.saturating_sub(1)] {
                if let Some(byte) = self.strings.bytes.get(offset) {
                    crate::util::simd::prefetch(byte);
                }
            }
        } else {
            crate::util::simd::prefetch(start);
            crate::util::simd::prefetch(end);
        }
    }

    /// Assigns an index to `value` without adding it to the hash table.
    #[inline(always)]
    pub fn append(&mut self, value: &[u8]) -> u32 {
        self.strings.bytes.extend_from_slice(value);
        self.strings.ends.push(self.strings.bytes.len());
        self.len() as u32 - 1
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> &[u8] {
        self.strings.get(index as usize)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.strings.ends.len()
    }

    /// The values in the order of their indices, without the hash table.
    #[cfg(feature = "io")]
    pub fn into_strings(self) -> ByteStrings {
        self.strings
    }

    pub fn clear(&mut self) {
        // Clearing takes time in proportion to capacity, so one large set must not slow all later uses.
        self.slots.truncate((self.len() * 4).next_power_of_two().max(16));
        self.slots.fill(0);
        self.strings.bytes.clear();
        self.strings.ends.clear();
    }

    /// Slots are in the order of their hashes, so that growing moves through memory in order.
    #[inline(always)]
    fn get_home_slot(&self, hash: u32) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 32) as usize
    }

    #[cold]
    fn grow_table(&mut self) {
        let larger = vec![0; (self.len() * 2 + 1).next_power_of_two().max(16)];
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|&slot| slot != 0) {
            let mut slot_index = self.get_home_slot((slot >> 32) as u32);
            while self.slots[slot_index] != 0 {
                slot_index = (slot_index + 1) & (self.slots.len() - 1);
            }
            self.slots[slot_index] = slot;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_with_equal_hashes_get_distinct_indices() {
        let mut set = Interner::default();
        for is_new in [true, false] {
            for index in 0..300_u32 {
                assert_eq!(set.intern(index.to_string().as_bytes(), u32::MAX), (index, is_new));
            }
        }
    }
}
