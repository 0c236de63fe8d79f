//! A fast hash of a column of scalars, which is the same on every platform.

use xxhash_rust::xxh3::Xxh3;

use super::{ByteSlices, Column, ColumnData};

impl Column {
    pub fn update_hash(&self, hasher: &mut Xxh3) {
        let (pairs, remainder) = self.valid_indices.as_deref().unwrap_or_default().as_chunks();
        let pair_words = pairs.iter().map(|&[high, low]| u64::from(high) << 32 | u64::from(low));
        hash_words(pair_words.chain(remainder.iter().map(|&row| row.into())), hasher);
        self.data.update_hash(hasher);
    }
}

impl ColumnData {
    pub fn update_hash(&self, hasher: &mut Xxh3) {
        match self {
            Self::Bool(values) => hash_words(values.iter().map(u64::from), hasher),
            Self::Int64(values) => hash_words(values.iter().map(|value| value.cast_unsigned()), hasher),
            Self::Int128(values) => {
                hash_words(values.iter().flat_map(|&value| [value as u64, (value >> 64) as u64]), hasher)
            }
            Self::Float(values) => hash_words(values.iter().map(|value| value.to_bits()), hasher),
            Self::Dictionary { codes, .. } => hash_words(codes.iter().map(|&code| code.into()), hasher),
            Self::String(strings) => strings.as_slices().update_hash(hasher),
            Self::Binary(values) => values.as_slices().update_hash(hasher),
            Self::Struct { .. } | Self::List { .. } => unreachable!("only scalars are hashed"),
        }
    }
}

impl ByteSlices<'_> {
    pub fn update_hash(self, hasher: &mut Xxh3) {
        hash_words(self.ends.iter().map(|&end| end as u64), hasher);
        hasher.update(self.bytes);
    }
}

/// Hashes `words` in blocks, because the hasher is slow on short inputs.
pub(crate) fn hash_words(mut words: impl Iterator<Item = u64>, hasher: &mut Xxh3) {
    let mut block = [[0; 8]; 1024];
    loop {
        let mut word_count = 0_usize;
        for (slot, word) in block.iter_mut().zip(&mut words) {
            *slot = word.to_le_bytes();
            word_count += 1;
        }
        hasher.update(block[..word_count].as_flattened());
        if word_count < block.len() {
            return hasher.update(&word_count.to_le_bytes()[..2]);
        }
    }
}
