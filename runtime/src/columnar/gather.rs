//! Selecting values from columns.

use std::ops::Range;

use super::column::{gather, get_range};
use super::{ColumnData, StringBuffer};
use crate::util::name_table::ByteKey;

impl ColumnData {
    /// The values at `indices`, which must be in non-decreasing order unless the values are scalars.
    pub fn take(&self, indices: &[u32]) -> Self {
        match self {
            Self::Struct { members, .. } => Self::Struct {
                len: indices.len(),
                members: members.iter().map(|member| member.take(indices)).collect(),
            },
            Self::List { ends, items } => {
                let mut item_rows = Vec::new();
                let mut new_ends = Vec::with_capacity(indices.len());
                for &index in indices {
                    item_rows.extend(get_range(ends, index as usize).map(|row| row as u32));
                    new_ends.push(item_rows.len());
                }
                Self::List { ends: new_ends, items: Box::new(items.take(&item_rows)) }
            }
            Self::Int64(values) => Self::Int64(gather(values, indices)),
            Self::Float(values) => Self::Float(gather(values, indices)),
            Self::Bool(_) | Self::Int128(_) | Self::String(_) | Self::Binary(_) | Self::Dictionary { .. } => {
                self.interleave(&[self], indices.iter().map(|&index| (0, index)))
            }
        }
    }

    /// Appends a range of the scalars of `other`, which is the same variant.
    pub fn append(&mut self, other: &Self, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        match (self, other) {
            (Self::Bool(values), Self::Bool(other)) => values.append_range(other, range),
            (Self::Int64(values), Self::Int64(other)) => values.extend_from_slice(&other[range]),
            (Self::Int128(values), Self::Int128(other)) => values.extend_from_slice(&other[range]),
            (Self::Float(values), Self::Float(other)) => values.extend_from_slice(&other[range]),
            (Self::Dictionary { codes, .. }, Self::Dictionary { codes: other, .. }) => {
                codes.extend_from_slice(&other[range])
            }
            (Self::String(strings), Self::String(other)) => {
                let source_start = get_range(&other.ends, range.start).start;
                let target_start = strings.text.len();
                strings.text.push_str(&other.text[source_start..other.ends[range.end - 1]]);
                strings.ends.extend(other.ends[range].iter().map(|end| end - source_start + target_start));
            }
            (Self::Binary(values), Self::Binary(other)) => values.append_range(other, range),
            _ => unreachable!("only scalars of the same variant are appended"),
        }
    }

    /// Scalars from several `sources` of this variant. Each of `indices` is a source's index and an index into it.
    pub fn interleave(&self, sources: &[&Self], indices: impl Iterator<Item = (u32, u32)>) -> Self {
        /// Iterates over each selected value's buffer and its index in that buffer.
        macro_rules! locate_values {
            ($pattern:pat => $buffer:expr) => {{
                let buffers: Vec<_> = sources
                    .iter()
                    .filter_map(|source| if let $pattern = source { Some($buffer) } else { None })
                    .collect();
                indices.map(move |(source_index, index)| (buffers[source_index as usize], index as usize))
            }};
        }
        match self {
            Self::Bool(_) => {
                let locations = locate_values!(Self::Bool(values) => values);
                Self::Bool(locations.map(|(values, index)| values.get(index)).collect())
            }
            Self::Int64(_) => Self::Int64(copy_values(locate_values!(Self::Int64(values) => &values[..]))),
            Self::Int128(_) => Self::Int128(copy_values(locate_values!(Self::Int128(values) => &values[..]))),
            Self::Float(_) => Self::Float(copy_values(locate_values!(Self::Float(values) => &values[..]))),
            Self::Dictionary { values, .. } => Self::Dictionary {
                codes: copy_values(locate_values!(Self::Dictionary { codes, .. } => &codes[..])),
                values: values.clone(),
            },
            Self::String(_) => Self::String(copy_strings(locate_values!(Self::String(strings) => strings))),
            Self::Binary(_) => {
                let locations = locate_values!(Self::Binary(values) => values.as_slices());
                Self::Binary(locations.map(|(values, index)| values.get(index)).collect())
            }
            Self::Struct { .. } | Self::List { .. } => unreachable!("only scalars are interleaved"),
        }
    }

    /// Clears the flag of each scalar that differs from its predecessor.
    pub fn clear_changed_flags(&self, is_repeat: &mut [bool]) {
        fn clear_flags<T: PartialEq + Copy>(values: impl Iterator<Item = T>, is_repeat: &mut [bool]) {
            let mut previous = None;
            for (value, flag) in values.zip(is_repeat) {
                *flag &= previous.replace(value) == Some(value);
            }
        }
        match self {
            Self::Bool(values) => clear_flags(values.iter(), is_repeat),
            Self::Int64(values) => clear_flags(values.iter(), is_repeat),
            Self::Int128(values) => clear_flags(values.iter(), is_repeat),
            Self::Dictionary { codes, .. } => clear_flags(codes.iter(), is_repeat),
            Self::String(strings) => clear_flags(strings.iter_bytes().map(ByteKey), is_repeat),
            Self::Binary(values) => clear_flags(values.as_slices().iter().map(ByteKey), is_repeat),
            Self::Float(_) | Self::Struct { .. } | Self::List { .. } => is_repeat.fill(false),
        }
    }
}

#[inline]
fn copy_values<'a, T: Copy + 'a>(locations: impl Iterator<Item = (&'a [T], usize)>) -> Vec<T> {
    locations.map(|(values, index)| values[index]).collect()
}

#[inline]
fn copy_strings<'a>(locations: impl Iterator<Item = (&'a StringBuffer, usize)>) -> StringBuffer {
    // Reading every offset before copying any string lets the processor overlap the cache misses.
    let ranges: Vec<_> =
        locations.map(|(strings, index)| (strings, get_range(&strings.ends, index))).collect();
    let text = String::with_capacity(ranges.iter().map(|(_, range)| range.len()).sum());
    let mut copied = StringBuffer { text, ends: Vec::with_capacity(ranges.len()) };
    for (strings, range) in ranges {
        copied.push(&strings.text[range]);
    }
    copied
}
