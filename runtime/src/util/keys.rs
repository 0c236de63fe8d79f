//! The byte encoding of keys, and the index that finds duplicates one key at a time.
//!
//! Two keys of the same types are equal exactly if their encodings are, and they sort as their
//! encodings do.

use super::interner::Interner;

/// Appends the fields of one key to a buffer.
pub(crate) struct KeyEncoder<'a>(pub &'a mut Vec<u8>);

impl KeyEncoder<'_> {
    #[inline(always)]
    pub fn write_bool(&mut self, value: bool) {
        self.0.push(value.into());
    }

    /// Unless `is_signed`, `value` holds the bits of a `u64`.
    #[inline(always)]
    pub fn write_int64(&mut self, value: i64, is_signed: bool) {
        self.0.extend(Self::encode_int64(value, is_signed));
    }

    #[inline(always)]
    pub(super) fn encode_int64(value: i64, is_signed: bool) -> [u8; 8] {
        (value ^ i64::from(is_signed) << 63).to_be_bytes()
    }

    #[inline(always)]
    pub fn write_int128(&mut self, value: i128) {
        self.0.extend((value ^ i128::MIN).to_be_bytes());
    }

    #[inline(always)]
    pub fn write_enum_index(&mut self, index: u32) {
        self.0.extend(index.to_be_bytes());
    }

    /// Appends the string at `range` in the UTF-8 `buffer`. The last field of a key needs no terminator.
    #[inline(always)]
    pub fn write_string(&mut self, buffer: &[u8], range: std::ops::Range<usize>, is_last_field: bool) {
        if is_last_field {
            return self.0.extend_from_slice(&buffer[range]);
        }
        // UTF-8 never contains 0xff, so adding one to each byte frees zero to be the terminator.
        let end = self.0.len() + range.len();
        match buffer[range.start..].first_chunk::<16>().filter(|_| range.len() <= 16) {
            // A block of fixed size is copied in one step, and the excess is truncated.
            Some(block) => self.0.extend(block.map(|byte| byte + 1)),
            None => self.0.extend(buffer[range].iter().map(|byte| byte + 1)),
        }
        self.0.truncate(end);
        self.0.push(0);
    }

    /// Appends any bytes. Unless they are the last field, 0 is escaped as 0, 1 and the terminator is 0, 0.
    pub fn write_binary(&mut self, bytes: &[u8], is_last_field: bool) {
        if is_last_field {
            return self.0.extend_from_slice(bytes);
        }
        for &byte in bytes {
            self.0.push(byte);
            if byte == 0 {
                self.0.push(1);
            }
        }
        self.0.extend([0, 0]);
    }
}

/// The primary keys seen so far. The first record with a key keeps it, and each later one is a duplicate.
#[derive(Debug, Default)]
pub(crate) struct DuplicateKeyIndex(Interner);

impl DuplicateKeyIndex {
    /// Adds an encoded `key`, and returns whether it is new.
    #[inline]
    pub fn insert_key(&mut self, key: &[u8]) -> bool {
        self.0.insert(key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encode_pair(first: &str, second: &str) -> Vec<u8> {
        let mut key = Vec::new();
        let buffer = format!("{first}{second} and enough text to fill a block");
        let mut encoder = KeyEncoder(&mut key);
        encoder.write_string(buffer.as_bytes(), 0..first.len(), false);
        encoder.write_string(buffer.as_bytes(), first.len()..first.len() + second.len(), true);
        key
    }

    #[test]
    fn encoded_string_pairs_compare_as_the_pairs_do() {
        let strings = ["", "\0", "a", "a\0", "ab", "b", "é", "a string longer than one block"];
        let pairs: Vec<_> = strings.iter().flat_map(|first| strings.map(|second| (*first, second))).collect();
        for left in &pairs {
            for right in &pairs {
                assert_eq!(encode_pair(left.0, left.1).cmp(&encode_pair(right.0, right.1)), left.cmp(right));
            }
        }
    }
}
