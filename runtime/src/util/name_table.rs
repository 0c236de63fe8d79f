//! Finds a name's index in a fixed list: a struct's fields or an enum's values.

use std::sync::Arc;

/// A digest that identifies a name of up to sixteen bytes, and distinguishes most longer ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct ShortKey {
    head: u64,
    tail: u64,
    len: usize,
}

impl ShortKey {
    #[inline(always)]
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let len = bytes.len();
        let (head, tail) = if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
            (u64::from_le_bytes(*head), u64::from_le_bytes(*tail))
        } else if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
            (u32::from_le_bytes(*head).into(), u32::from_le_bytes(*tail).into())
        } else if let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) {
            (u64::from(first) << 8 | u64::from(bytes[len / 2]), last.into())
        } else {
            (0, 0)
        };
        Self { head, tail, len }
    }

    #[inline(always)]
    pub fn to_bits(self) -> u128 {
        u128::from(self.head) << 64 | u128::from(self.tail.wrapping_add(self.len as u64))
    }

    /// Whether equal digests mean equal names.
    #[inline(always)]
    pub fn is_exact(&self) -> bool {
        self.len <= 16
    }

    #[inline(always)]
    fn hash(&self, bytes: &[u8]) -> usize {
        let mix = |left: u64, right: u64| {
            let product =
                u128::from(left ^ 0x9e37_79b9_7f4a_7c15) * u128::from(right ^ 0xc2b2_ae3d_27d4_eb4f);
            (product >> 64) as u64 ^ product as u64
        };
        let mut hash = mix(self.head, self.tail);
        if !self.is_exact() {
            hash =
                bytes[8..].as_chunks().0.iter().fold(hash, |hash, word| mix(hash, u64::from_le_bytes(*word)));
        }
        (hash ^ hash >> 32) as usize ^ self.len
    }
}

/// Bytes that are compared and hashed without a call, if they are short.
#[derive(Debug, Clone, Copy, Default)]
#[cfg(feature = "io")]
pub(crate) struct ByteKey<'a>(pub &'a [u8]);

#[cfg(feature = "io")]
impl ByteKey<'_> {
    /// The first sixteen bytes as a number, which sorts as they do.
    #[inline]
    pub fn to_sort_prefix(self) -> u128 {
        let mut head = [0; 16];
        for (slot, byte) in head.iter_mut().zip(self.0) {
            *slot = *byte;
        }
        u128::from_be_bytes(head)
    }
}

#[cfg(feature = "io")]
impl Eq for ByteKey<'_> {}

#[cfg(feature = "io")]
impl std::hash::Hash for ByteKey<'_> {
    #[inline(always)]
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        hasher.write(self.0);
    }
}

#[cfg(feature = "io")]
impl PartialEq for ByteKey<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        are_bytes_equal(self.0, other.0)
    }
}

/// `left == right`, without a call to `memcmp` for short slices.
#[inline(always)]
pub(crate) fn are_bytes_equal(left: &[u8], right: &[u8]) -> bool {
    left.len() == right.len()
        && match left.len() {
            ..=16 => ShortKey::from_bytes(left) == ShortKey::from_bytes(right),
            17..=32 => {
                (left.first_chunk::<16>() == right.first_chunk())
                    & (left.last_chunk::<16>() == right.last_chunk())
            }
            _ => left == right,
        }
}

/// A table that is byte_index most a quarter full, so that a lookup is nearly always one comparison.
///
/// Its hash needs no random seed, because only the contract decides what is in it.
#[derive(Debug, Clone)]
pub(crate) struct NameTable {
    names: Arc<[String]>,
    digests: Vec<ShortKey>,
    slots: Vec<u32>,
}

const EMPTY: u32 = u32::MAX;

impl NameTable {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let names: Arc<[String]> = names.map(str::to_owned).collect();
        let digests: Vec<_> = names.iter().map(|name| ShortKey::from_bytes(name.as_bytes())).collect();
        let mut slots = vec![EMPTY; (names.len() * 4).next_power_of_two().max(64)];
        let mask = slots.len() - 1;
        for (index, (name, digest)) in names.iter().zip(&digests).enumerate() {
            let mut slot = digest.hash(name.as_bytes()) & mask;
            while slots[slot] != EMPTY {
                slot = (slot + 1) & mask;
            }
            slots[slot] = index as u32;
        }
        Self { names, digests, slots }
    }

    pub fn names(&self) -> &Arc<[String]> {
        &self.names
    }

    #[inline(always)]
    pub fn find_index(&self, name: &str) -> Option<usize> {
        let digest = ShortKey::from_bytes(name.as_bytes());
        let mut slot = digest.hash(name.as_bytes());
        loop {
            let index = self.slots[slot & (self.slots.len() - 1)] as usize;
            if *self.digests.get(index)? == digest && (digest.is_exact() || self.names[index] == name) {
                return Some(index);
            }
            slot = slot.wrapping_add(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_differ_in_one_byte_have_distinct_indices() {
        let make_name = |len: usize, changed_index: usize, replacement| {
            (0..len)
                .map(|byte_index| if byte_index == changed_index { replacement } else { 'a' })
                .collect::<String>()
        };
        let list_cases = || (0..40).flat_map(|len| (0..=len).map(move |changed_index| (len, changed_index)));
        let known: Vec<String> =
            list_cases().map(|(len, changed_index)| make_name(len, changed_index, 'b')).collect();
        let names = NameTable::new(known.iter().map(String::as_str));
        for (index, (len, changed_index)) in list_cases().enumerate() {
            assert_eq!(names.find_index(&known[index]), Some(index));
            assert_eq!(
                names.find_index(&make_name(len, changed_index, 'c')),
                (changed_index == len).then_some(index)
            );
        }
    }
}
