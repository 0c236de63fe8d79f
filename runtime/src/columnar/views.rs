//! Builds Arrow string views over text that is known to be UTF-8, without validating or copying it.
#![allow(unsafe_code)]

use std::sync::Arc;

use arrow_array::builder::make_view;
use arrow_array::{ArrayRef, StringViewArray};
use arrow_buffer::{Buffer, NullBuffer};

use super::column::gather;
use super::{StringBuffer, iter_ranges};

/// A view's offset has 32 bits, so a longer text is exposed as several buffers that start this far apart.
const BUFFER_STRIDE: usize = 1 << 30;

/// A string of up to this many bytes is stored in its view.
pub(super) const MAX_INLINE_BYTES: usize = 12;

/// Invariant: each view is empty, or refers to complete characters of the text in `buffers`.
pub(super) struct StringViews {
    views: Vec<u128>,
    buffers: Vec<Buffer>,
}

impl StringViews {
    pub fn new(StringBuffer { text, ends }: StringBuffer) -> Self {
        let mut max_length = 0;
        let views = iter_ranges(&ends).map(|range| {
            let start = range.start;
            // Slicing the `str` checks the character boundaries.
            let string = &text[range];
            max_length = max_length.max(string.len());
            build_view(string, start, text.as_bytes())
        });
        let views = views.collect();
        assert!(u32::try_from(max_length).is_ok(), "a string is at most as long as a record");
        if max_length <= MAX_INLINE_BYTES {
            return Self { views, buffers: Vec::new() };
        }
        let bytes = Buffer::from_vec(text.into_bytes());
        let buffers = (0..bytes.len()).step_by(BUFFER_STRIDE).map(|start| bytes.slice(start)).collect();
        Self { views, buffers }
    }

    /// The strings at `indices`.
    pub fn take(self, indices: &[u32]) -> Self {
        Self { views: gather(&self.views, indices), ..self }
    }

    /// Moves the strings to `valid_indices` among `row_count` rows. The other rows are empty.
    pub fn scatter(self, valid_indices: &[u32], row_count: usize) -> Self {
        Self { views: super::column::scatter(&self.views, valid_indices, row_count), ..self }
    }

    pub fn into_array(self, nulls: Option<NullBuffer>) -> StringViewArray {
        assert!(nulls.as_ref().is_none_or(|nulls| nulls.len() == self.views.len()));
        // SAFETY: by the invariant of this type, every view is in bounds and valid UTF-8.
        unsafe { StringViewArray::new_unchecked(self.views.into(), self.buffers.into(), nulls) }
    }
}

/// An array of `row_count` views of one copy of `string`.
pub(super) fn repeat_string(string: &str, row_count: usize) -> ArrayRef {
    let StringViews { views, buffers } = StringViews::new([string].into_iter().collect());
    Arc::new(StringViews { views: vec![views[0]; row_count], buffers }.into_array(None))
}

/// The view of `string`, which is at the offset `start` of `text`.
#[inline(always)]
fn build_view(string: &str, start: usize, text: &[u8]) -> u128 {
    let buffer_index = (start / BUFFER_STRIDE) as u32;
    let offset = (start % BUFFER_STRIDE) as u32;
    let Some(head) = text[start..].first_chunk::<16>().filter(|_| cfg!(target_endian = "little")) else {
        return make_view(string.as_bytes(), buffer_index, offset);
    };
    // Masking one load is faster than a short copy, and has no branch to mispredict.
    let head = u128::from_le_bytes(*head);
    let inline = head & !(u128::MAX << (8 * string.len().min(MAX_INLINE_BYTES)));
    let reference = u128::from(head as u32) | u128::from(buffer_index) << 32 | u128::from(offset) << 64;
    let payload = std::hint::select_unpredictable(string.len() <= MAX_INLINE_BYTES, inline, reference);
    payload << 32 | u128::from(string.len() as u32)
}

#[cfg(test)]
mod tests {
    use arrow_array::Array;

    use super::*;

    #[test]
    fn views_of_every_length_pass_arrow_validation() {
        for max_length in [12, 40] {
            let strings: Vec<_> = (0..=max_length)
                .rev()
                .map(|length| "é".repeat(length / 2) + &"x".repeat(length % 2))
                .collect();
            let array = StringViews::new(strings.iter().collect()).into_array(None);
            array.to_data().validate_full().unwrap();
            assert_eq!(array.iter().flatten().collect::<Vec<_>>(), strings);
        }
    }
}
