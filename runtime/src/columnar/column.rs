//! A sparse column, which stores only its non-null values.
//!
//! An absent field or a null struct takes no memory, and a Parquet page holds exactly these values.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::{BinaryBuffer, Bitmap};

/// One field's values. Its parent knows its row count.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Column {
    /// The rows that have a value, in ascending order. `None` if all do.
    pub valid_indices: Option<Vec<u32>>,
    /// The rows that were given as null, if presence is tracked.
    pub explicit_null_indices: Option<Vec<u32>>,
    pub data: ColumnData,
}

/// The values of a column's non-null rows.
#[derive(Debug, Clone, PartialEq)]
#[repr(u8)]
pub(crate) enum ColumnData {
    Bool(Bitmap),
    /// Integers (`uint64` by its bits), temporal values, and decimals of up to 18 digits.
    Int64(Vec<i64>),
    /// Decimals of more than 18 digits.
    Int128(Vec<i128>),
    Float(Vec<f64>),
    String(StringBuffer),
    Binary(BinaryBuffer),
    /// Indices into shared strings: an enum's values, or the names of the input files.
    Dictionary {
        codes: Vec<u32>,
        values: Arc<StringBuffer>,
    },
    Struct {
        len: usize,
        members: Vec<Column>,
    },
    /// A list, or a map as a list of key-value structs.
    List {
        ends: Vec<usize>,
        items: Box<Column>,
    },
}

impl Default for ColumnData {
    fn default() -> Self {
        Self::Int64(Vec::new())
    }
}

/// Concatenated strings, with the end offset of each.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct StringBuffer {
    pub text: String,
    pub ends: Vec<usize>,
}

impl StringBuffer {
    #[inline(always)]
    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.ends.push(self.text.len());
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.text[get_range(&self.ends, index)]
    }

    #[inline(always)]
    pub fn get_bytes(&self, index: usize) -> &[u8] {
        self.as_slices().get(index)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        iter_ranges(&self.ends).map(|range| &self.text[range])
    }

    pub fn iter_bytes(&self) -> impl Iterator<Item = &[u8]> {
        self.as_slices().iter()
    }
}

impl<S: AsRef<str>> FromIterator<S> for StringBuffer {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut buffer = Self::default();
        for string in strings {
            buffer.push(string.as_ref());
        }
        buffer
    }
}

/// The range of the item at `index`, given the end offset of each item.
#[inline]
pub(crate) fn get_range(ends: &[usize], index: usize) -> Range<usize> {
    index.checked_sub(1).map_or(0, |previous| ends[previous])..ends[index]
}

/// The range of each item, given their end offsets.
pub(crate) fn iter_ranges(ends: &[usize]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    ends.iter().map(move |&end| std::mem::replace(&mut start, end)..end)
}

/// The rows of a struct column in which a member has a value, given the valid indices of both. `None` is all rows.
pub(super) fn compose_indices<'a>(
    parent: Option<&'a [u32]>,
    member: Option<&'a [u32]>,
) -> Option<Cow<'a, [u32]>> {
    match (parent, member) {
        (Some(parent), Some(member)) => Some(gather(parent, member).into()),
        _ => parent.or(member).map(Cow::Borrowed),
    }
}

/// The values at `indices`.
pub(crate) fn gather<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().map(|&index| values[index as usize]).collect()
}

/// `len` slots, with `values` at `indices` and the default elsewhere.
pub(super) fn scatter<T: Copy + Default>(values: &[T], indices: &[u32], len: usize) -> Vec<T> {
    let mut slots = vec![T::default(); len];
    for (&index, &value) in indices.iter().zip(values) {
        slots[index as usize] = value;
    }
    slots
}

/// The `f64` that represents a `float32` in a column. A plain cast could change the bits of a NaN.
pub(crate) fn widen_float(value: f32) -> f64 {
    let bits = u64::from(value.to_bits());
    if value.is_nan() {
        f64::from_bits(bits >> 31 << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29)
    } else {
        value.into()
    }
}

/// The inverse of [`widen_float`].
pub(crate) fn narrow_float(value: f64) -> f32 {
    let bits = value.to_bits();
    if value.is_nan() {
        f32::from_bits((bits >> 63 << 31 | 0xff << 23 | bits >> 29 & 0x7f_ffff) as u32)
    } else {
        value as f32
    }
}

impl From<ColumnData> for Column {
    fn from(data: ColumnData) -> Self {
        Self { valid_indices: None, explicit_null_indices: None, data }
    }
}

impl Column {
    /// Keeps the first `row_count` rows. This also removes the values of a partly decoded row.
    pub fn truncate(&mut self, row_count: usize) {
        let truncate_indices = |indices: &mut Vec<u32>| {
            while indices.pop_if(|row| *row as usize >= row_count).is_some() {}
            indices.len()
        };
        if let Some(null_indices) = &mut self.explicit_null_indices {
            truncate_indices(null_indices);
        }
        let value_count = self.valid_indices.as_mut().map_or(row_count, truncate_indices);
        match &mut self.data {
            ColumnData::Bool(values) => values.truncate(value_count),
            ColumnData::Int64(values) => values.truncate(value_count),
            ColumnData::Int128(values) => values.truncate(value_count),
            ColumnData::Float(values) => values.truncate(value_count),
            ColumnData::Dictionary { codes, .. } => codes.truncate(value_count),
            ColumnData::String(StringBuffer { text, ends }) => {
                ends.truncate(value_count);
                text.truncate(ends.last().copied().unwrap_or(0));
            }
            ColumnData::Binary(values) => values.truncate(value_count),
            ColumnData::Struct { len, members } => {
                *len = value_count;
                for member in members {
                    member.truncate(value_count);
                }
            }
            ColumnData::List { ends, items } => {
                ends.truncate(value_count);
                items.truncate(ends.last().copied().unwrap_or(0));
            }
        }
    }

    /// A column of `rows`, which are in non-decreasing order.
    pub fn take(&self, rows: &[u32]) -> Self {
        let explicit_null_indices =
            self.explicit_null_indices.as_ref().map(|null_indices| intersect_sorted(rows, null_indices).0);
        let Some(valid_indices) = &self.valid_indices else {
            return Self { valid_indices: None, explicit_null_indices, data: self.data.take(rows) };
        };
        let (valid_indices, value_indices) = intersect_sorted(rows, valid_indices);
        Self {
            valid_indices: Some(valid_indices),
            explicit_null_indices,
            data: self.data.take(&value_indices),
        }
    }

    /// A range of the rows of a column of scalars.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        let value_range = self.get_value_range(rows.clone());
        let valid_indices = self
            .valid_indices
            .as_ref()
            .map(|indices| indices[value_range.clone()].iter().map(|row| row - rows.start as u32).collect());
        let mut data = self.data.take(&[]);
        data.append(&self.data, value_range);
        Self { valid_indices, explicit_null_indices: None, data }
    }

    /// The indices of the values in a range of rows.
    pub fn get_value_range(&self, rows: Range<usize>) -> Range<usize> {
        let Some(valid_indices) = &self.valid_indices else { return rows };
        let count_values_before = |bound| valid_indices.partition_point(|&row| (row as usize) < bound);
        count_values_before(rows.start)..count_values_before(rows.end)
    }

    /// The rows at `order`, in that order, of a column of `row_count` scalars.
    pub fn permute(&self, row_count: usize, order: &[u32]) -> Self {
        const NO_VALUE: u32 = u32::MAX;
        if self.data.len() == row_count {
            return self.data.take(order).into();
        }
        let mut value_index_by_row = vec![NO_VALUE; row_count];
        for (row, value_index) in self.iter_valid_rows() {
            value_index_by_row[row as usize] = value_index;
        }
        let mut valid_indices = Vec::with_capacity(self.data.len());
        let mut value_indices = Vec::with_capacity(self.data.len());
        for (new_row, &row) in (0..).zip(order) {
            let value_index = value_index_by_row[row as usize];
            if value_index != NO_VALUE {
                valid_indices.push(new_row);
                value_indices.push(value_index);
            }
        }
        let data = self.data.take(&value_indices);
        Self { valid_indices: Some(valid_indices), explicit_null_indices: None, data }
    }

    /// Each row that has a value, with the index of that value.
    pub fn iter_valid_rows(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.data.len() as u32).map(|value_index| {
            let row = self.valid_indices.as_ref().map_or(value_index, |rows| rows[value_index as usize]);
            (row, value_index)
        })
    }

    /// The rows that have no value, in a column of `row_count` rows.
    pub fn iter_null_rows(&self, row_count: usize) -> impl Iterator<Item = u32> {
        let mut valid_rows = self.valid_indices.as_deref().unwrap_or_default().iter().peekable();
        let has_nulls = self.data.len() < row_count;
        let candidates = if has_nulls { 0..row_count as u32 } else { 0..0 };
        candidates.filter(move |row| valid_rows.next_if_eq(&row).is_none())
    }

    /// An empty column with slightly more capacity than this one uses, since consecutive chunks
    /// of input usually have similar sizes.
    pub fn clone_empty(&self) -> Self {
        fn allocate_like<T>(values: &[T]) -> Vec<T> {
            Vec::with_capacity(values.len() + values.len() / 8)
        }
        let data = match &self.data {
            ColumnData::Bool(values) => ColumnData::Bool(Bitmap::with_capacity(values.len() + 64)),
            ColumnData::Int64(values) => ColumnData::Int64(allocate_like(values)),
            ColumnData::Int128(values) => ColumnData::Int128(allocate_like(values)),
            ColumnData::Float(values) => ColumnData::Float(allocate_like(values)),
            ColumnData::Dictionary { codes, values } => {
                ColumnData::Dictionary { codes: allocate_like(codes), values: values.clone() }
            }
            ColumnData::String(StringBuffer { text, ends }) => ColumnData::String(StringBuffer {
                text: String::with_capacity(text.len() + text.len() / 8),
                ends: allocate_like(ends),
            }),
            ColumnData::Binary(BinaryBuffer { bytes, ends }) => {
                ColumnData::Binary(BinaryBuffer { bytes: allocate_like(bytes), ends: allocate_like(ends) })
            }
            ColumnData::Struct { members, .. } => {
                ColumnData::Struct { len: 0, members: members.iter().map(Self::clone_empty).collect() }
            }
            ColumnData::List { ends, items } => {
                ColumnData::List { ends: allocate_like(ends), items: Box::new(items.clone_empty()) }
            }
        };
        Self {
            valid_indices: self.valid_indices.as_deref().map(allocate_like),
            explicit_null_indices: self.explicit_null_indices.as_deref().map(allocate_like),
            data,
        }
    }

    /// The size of its values and indices in bytes.
    pub fn memory_size(&self) -> usize {
        let data_size = match &self.data {
            ColumnData::Bool(values) => values.len() / 8,
            ColumnData::Int64(values) => size_of_val(&values[..]),
            ColumnData::Int128(values) => size_of_val(&values[..]),
            ColumnData::Float(values) => size_of_val(&values[..]),
            ColumnData::Dictionary { codes, .. } => size_of_val(&codes[..]),
            ColumnData::String(StringBuffer { text, ends }) => text.len() + size_of_val(&ends[..]),
            ColumnData::Binary(BinaryBuffer { bytes, ends }) => bytes.len() + size_of_val(&ends[..]),
            ColumnData::Struct { members, .. } => {
                members.iter().map(|member| size_of::<Self>() + member.memory_size()).sum()
            }
            ColumnData::List { ends, items } => size_of_val(&ends[..]) + items.memory_size(),
        };
        data_size + self.valid_indices.as_deref().map_or(0, size_of_val)
    }

    /// The members of a struct column. Any other column has none.
    pub fn members(&self) -> &[Column] {
        if let ColumnData::Struct { members, .. } = &self.data { members } else { &[] }
    }
}

/// For each item of `left` that is also in `right`, its index in `left` and its index in `right`. Both are sorted.
fn intersect_sorted(left: &[u32], right: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let mut right_index = 0;
    let matches = (0..).zip(left).filter_map(|(left_index, item)| {
        right_index += right[right_index..].iter().take_while(|&other| other < item).count();
        (right.get(right_index) == Some(item)).then_some((left_index, right_index as u32))
    });
    matches.unzip()
}

impl ColumnData {
    /// The number of values.
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Bool(values) => values.len(),
            Self::Int64(values) => values.len(),
            Self::Int128(values) => values.len(),
            Self::Float(values) => values.len(),
            Self::Dictionary { codes, .. } => codes.len(),
            Self::String(StringBuffer { ends, .. })
            | Self::Binary(BinaryBuffer { ends, .. })
            | Self::List { ends, .. } => ends.len(),
            Self::Struct { len, .. } => *len,
        }
    }
}
