//! The encoded keys of a chunk of rows.

use super::interner::{ByteStrings, Interner, hash_bytes};
use super::keys::KeyEncoder;

/// How many keys ahead each step of a lookup is prefetched, which hides one access to main memory.
const PREFETCH_DISTANCE: usize = 8;

/// The encoded keys of consecutive rows.
#[derive(Debug)]
pub(crate) enum EncodedKeys {
    /// Keys that all have the same `length`, which is not 0, and so need no offsets.
    Uniform {
        bytes: Vec<u8>,
        length: usize,
    },
    Variable(ByteStrings),
}

impl Default for EncodedKeys {
    fn default() -> Self {
        Self::Variable(ByteStrings::default())
    }
}

/// A row, and the hash of its key.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct HashedRow {
    pub row: u32,
    pub hash: u32,
}

impl EncodedKeys {
    /// The keys that `encode_key` writes for each of `rows`.
    #[inline(always)]
    pub fn from_rows(
        rows: impl Iterator<Item = usize>,
        mut encode_key: impl FnMut(usize, &mut KeyEncoder<'_>),
    ) -> Self {
        let mut bytes = Vec::new();
        let encode_row = |row| {
            encode_key(row, &mut KeyEncoder(&mut bytes));
            bytes.len()
        };
        let ends: Vec<_> = rows.map(encode_row).collect();
        match ends.first() {
            Some(&length @ 1..) if ends.array_windows().all(|[start, end]| end - start == length) => {
                Self::Uniform { bytes, length }
            }
            _ => Self::Variable(ByteStrings { bytes, ends }),
        }
    }

    /// Keys of one field, each of which is written as [`KeyEncoder::write_int64`] writes it.
    pub fn from_integers(values: &[i64], is_signed: bool) -> Self {
        let keys: Vec<_> = values.iter().map(|&value| KeyEncoder::encode_int64(value, is_signed)).collect();
        Self::Uniform { bytes: keys.into_flattened(), length: size_of::<i64>() }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Uniform { bytes, length } => bytes.len() / length,
            Self::Variable(strings) => strings.ends.len(),
        }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> &[u8] {
        match self {
            Self::Uniform { bytes, length } => &bytes[row * length..][..*length],
            Self::Variable(strings) => strings.get(row),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|row| self.get(row))
    }

    /// The keys of `rows`.
    pub fn take_rows(&self, rows: &[u32]) -> Self {
        Self::from_rows(rows.iter().map(|&row| row as usize), |row, encoder| encoder.0.extend(self.get(row)))
    }

    /// Whether each key is greater than the one before it.
    pub(super) fn is_strictly_ascending(&self) -> bool {
        if let Self::Uniform { bytes, length: 8 } = self {
            let keys = bytes.as_chunks().0.iter().map(|&key| u64::from_be_bytes(key));
            return keys.is_sorted_by(|previous, key| previous < key);
        }
        self.iter().is_sorted_by(|previous, key| previous < key)
    }

    pub(super) fn shrink_to_fit(&mut self) {
        let (Self::Uniform { bytes, .. } | Self::Variable(ByteStrings { bytes, .. })) = self;
        bytes.shrink_to_fit();
    }

    pub(super) fn hash_rows(&self) -> Vec<HashedRow> {
        (0..self.len()).map(|row| HashedRow { row: row as u32, hash: hash_bytes(self.get(row)) }).collect()
    }

    /// Calls `visit` with each key and its hash, while prefetching the memory that later keys need in
    /// `interner`. With `expects_matches`, that includes the strings that they will be compared with.
    #[inline(always)]
    pub fn visit_with_prefetch(
        &self,
        interner: &mut Interner,
        expects_matches: bool,
        mut visit: impl FnMut(&mut Interner, &[u8], u32),
    ) {
        visit_rows_with_prefetch(
            &self.hash_rows(),
            interner,
            expects_matches,
            |interner, HashedRow { row, hash }| {
                visit(interner, self.get(row as usize), hash);
            },
        );
    }
}

/// [`EncodedKeys::visit_with_prefetch`] for `rows` that have been hashed.
#[inline(always)]
pub(super) fn visit_rows_with_prefetch(
    rows: &[HashedRow],
    interner: &mut Interner,
    expects_matches: bool,
    mut visit: impl FnMut(&mut Interner, HashedRow),
) {
    for row in rows.iter().take(3 * PREFETCH_DISTANCE) {
        interner.prefetch(row.hash);
    }
    for (index, &row) in rows.iter().enumerate() {
        if let Some(upcoming) = rows.get(index..=index + 3 * PREFETCH_DISTANCE) {
            interner.prefetch(upcoming[3 * PREFETCH_DISTANCE].hash);
            if expects_matches {
                interner.prefetch_match(upcoming[2 * PREFETCH_DISTANCE].hash, false);
                interner.prefetch_match(upcoming[PREFETCH_DISTANCE].hash, true);
            }
        }
        visit(interner, row);
    }
}
