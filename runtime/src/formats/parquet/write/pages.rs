//! Encodes the pages of one column chunk, in the encoding that suits its values.
//!
//! A column chunk has a single data page, so its statistics are never merged from several.
//! Only PLAIN, RLE and RLE_DICTIONARY are used, since some readers refuse or misread the other encodings.

use std::hash::Hash;
use std::io;

use parquet::basic::{Encoding, Type as PhysicalType};
use parquet::column::page::{CompressedPage, Page};
use parquet::schema::types::ColumnDescriptor;

use super::dictionary::Dictionary;
use super::levels::{ColumnPart, Levels};
use super::statistics::{ValueBounds, find_range};
use super::{Compression, rle, strings};
use crate::columnar::{Bitmap, ByteSlices, ColumnData, narrow_float};
use crate::model::layout::ColumnType;
use crate::util::name_table::ByteKey;

/// Integers in a smaller range than this get dictionary indices by subtraction, without hashing.
const MAX_DENSE_RANGE: u64 = 4096;

/// Iterates over `$value` for each of `$parts` whose data matches `$pattern`.
macro_rules! iter_parts {
    ($parts:expr, $pattern:pat => $value:expr) => {
        $parts.iter().filter_map(|part| if let $pattern = &part.column.data { Some($value) } else { None })
    };
}

/// Concatenates the `$values` of all `$parts`.
macro_rules! concat_parts {
    ($parts:expr, $pattern:pat => $values:expr) => {{
        let mut all_values = Vec::with_capacity(count_values($parts));
        for values in iter_parts!($parts, $pattern => $values) {
            all_values.extend(values);
        }
        all_values
    }};
}

/// The compressed pages of one leaf column in one row group.
pub struct EncodedPages {
    pub dictionary_page: Option<CompressedPage>,
    pub data_page: CompressedPage,
}

/// Encodes the values of `parts`, which is not empty, as the leaf column `descriptor`.
pub fn encode_column_chunk(
    parts: &[ColumnPart<'_>],
    column_type: &ColumnType,
    levels: Levels<'_>,
    descriptor: &ColumnDescriptor,
    compression: Compression,
) -> io::Result<EncodedPages> {
    let mut encoder = PageEncoder::new(descriptor);
    levels.write_to(&mut encoder.data_page);
    match &parts[0].column.data {
        ColumnData::Bool(_) => encoder.encode_booleans(parts),
        ColumnData::Int64(_) => encoder.encode_integers(parts, column_type),
        ColumnData::Int128(_) => encoder.encode_wide_decimals(parts),
        ColumnData::Float(_) => encoder.encode_floats(parts),
        ColumnData::String(_) | ColumnData::Dictionary { .. }
            if *column_type == ColumnType::String && has_shared_strings(parts) =>
        {
            encoder.encode_shared_strings(parts);
        }
        ColumnData::String(_) => {
            encoder.encode_byte_arrays(iter_parts!(parts, ColumnData::String(buffer) => buffer.as_slices()));
        }
        ColumnData::Binary(_) => {
            encoder.encode_byte_arrays(iter_parts!(parts, ColumnData::Binary(buffer) => buffer.as_slices()));
        }
        ColumnData::Dictionary { values, .. } => {
            // Some readers take an enum's categories from the dictionary, so it has all of them.
            let entries = values.iter_bytes().map(ByteKey).collect();
            let indices = concat_parts!(parts, ColumnData::Dictionary { codes, .. } => codes);
            encoder.write_dictionary(Dictionary { entries, indices }, strings::write_plain);
        }
        ColumnData::Struct { .. } | ColumnData::List { .. } => unreachable!("a leaf column holds scalars"),
    }
    encoder.finish(levels.entry_count, levels.entry_count - count_values(parts), compression)
}

fn has_shared_strings(parts: &[ColumnPart<'_>]) -> bool {
    parts.iter().any(|part| matches!(part.column.data, ColumnData::Dictionary { .. }))
}

fn count_values(parts: &[ColumnPart<'_>]) -> usize {
    parts.iter().map(|part| part.column.data.len()).sum()
}

struct PageEncoder {
    physical_type: PhysicalType,
    /// The size of a fixed-width value in bytes.
    value_size: usize,
    data_page: Vec<u8>,
    /// The dictionary page and its entry count.
    dictionary_page: Option<(Vec<u8>, usize)>,
    bounds: ValueBounds,
}

impl PageEncoder {
    fn new(descriptor: &ColumnDescriptor) -> Self {
        let physical_type = descriptor.physical_type();
        let value_size = match physical_type {
            PhysicalType::INT32 | PhysicalType::FLOAT => 4,
            PhysicalType::FIXED_LEN_BYTE_ARRAY => descriptor.type_length() as usize,
            _ => 8,
        };
        Self {
            physical_type,
            value_size,
            data_page: Vec::new(),
            dictionary_page: None,
            bounds: ValueBounds::Unknown,
        }
    }

    fn encode_booleans(&mut self, parts: &[ColumnPart<'_>]) {
        let mut all_values = Bitmap::with_capacity(count_values(parts));
        for values in iter_parts!(parts, ColumnData::Bool(values) => values) {
            all_values.append_range(values, 0..values.len());
        }
        self.data_page.extend_from_slice(all_values.as_bytes());
    }

    fn encode_integers(&mut self, parts: &[ColumnPart<'_>], column_type: &ColumnType) {
        let values: Vec<i64> = concat_parts!(parts, ColumnData::Int64(values) => values);
        let Some((min, max)) = find_range(&values) else { return };
        self.bounds = ValueBounds::from_integers((min, max), column_type);
        let write_value = make_little_endian_writer(self.value_size);
        if max.abs_diff(min) < MAX_DENSE_RANGE.min(values.len() as u64 / 4) {
            let indices = values.iter().map(|value| (value - min) as u32).collect();
            self.write_dictionary(Dictionary { entries: (min..=max).collect(), indices }, write_value);
        } else {
            self.write_fixed_width(&values, write_value);
        }
    }

    fn encode_wide_decimals(&mut self, parts: &[ColumnPart<'_>]) {
        let values: Vec<i128> = concat_parts!(parts, ColumnData::Int128(values) => values);
        let skipped_bytes = size_of::<i128>() - self.value_size;
        self.write_fixed_width(&values, |value, page| page.extend(&value.to_be_bytes()[skipped_bytes..]));
    }

    fn encode_floats(&mut self, parts: &[ColumnPart<'_>]) {
        let is_single = self.physical_type == PhysicalType::FLOAT;
        let to_bits = |value: &f64| {
            if is_single { narrow_float(*value).to_bits().into() } else { value.to_bits().cast_signed() }
        };
        let values: Vec<i64> = concat_parts!(parts, ColumnData::Float(values) => values.iter().map(to_bits));
        self.write_fixed_width(&values, make_little_endian_writer(self.value_size));
    }

    fn encode_byte_arrays<'a>(&mut self, buffers: impl Iterator<Item = ByteSlices<'a>>) {
        let buffers: Vec<_> = buffers.collect();
        match strings::build_dictionary(&buffers) {
            Some(dictionary) => self.write_string_dictionary(dictionary),
            None => {
                self.bounds =
                    ValueBounds::from_strings(strings::write_plain_buffers(&buffers, &mut self.data_page))
            }
        }
    }

    fn encode_shared_strings(&mut self, parts: &[ColumnPart<'_>]) {
        // A part whose strings are not shared refers to each of them once.
        let max_count =
            iter_parts!(parts, ColumnData::String(buffer) => buffer.ends.len()).max().unwrap_or(0);
        let ascending_codes: Vec<_> = (0..max_count as u32).collect();
        let parts = parts.iter().map(|part| match &part.column.data {
            ColumnData::Dictionary { codes, values } => (&codes[..], &**values),
            ColumnData::String(buffer) => (&ascending_codes[..buffer.ends.len()], buffer),
            _ => unreachable!("a string column holds strings"),
        });
        let dictionary = strings::merge_dictionaries(parts);
        if !dictionary.entries.is_empty() {
            self.write_string_dictionary(dictionary);
        }
    }

    fn write_string_dictionary(&mut self, dictionary: Dictionary<ByteKey<'_>>) {
        self.bounds = ValueBounds::from_strings(strings::find_bounds(&dictionary.entries));
        self.write_dictionary(dictionary, strings::write_plain);
    }

    fn write_fixed_width<T: Copy + Eq + Hash>(
        &mut self,
        values: &[T],
        write_value: impl Fn(T, &mut Vec<u8>),
    ) {
        let get_value = |index: usize| values[index];
        if let Some(dictionary) =
            Dictionary::build_if_repetitive(values.iter().copied(), values.len(), get_value)
        {
            return self.write_dictionary(dictionary, write_value);
        }
        self.data_page.reserve(self.value_size * values.len());
        for &value in values {
            write_value(value, &mut self.data_page);
        }
    }

    fn write_dictionary<T: Copy>(
        &mut self,
        dictionary: Dictionary<T>,
        write_value: impl Fn(T, &mut Vec<u8>),
    ) {
        let Dictionary { entries, indices } = dictionary;
        let mut page = Vec::new();
        for &entry in &entries {
            write_value(entry, &mut page);
        }
        self.dictionary_page = Some((page, entries.len()));
        let bit_width = rle::get_bit_width(entries.len() as u64 - 1).max(1);
        self.data_page.push(bit_width as u8);
        rle::write_hybrid(&indices, bit_width, &mut self.data_page);
    }

    fn finish(
        self,
        entry_count: usize,
        null_count: usize,
        compression: Compression,
    ) -> io::Result<EncodedPages> {
        let Ok(entry_count) = i32::try_from(entry_count) else {
            return Err(io::Error::other(format!(
                "one column of a row group has {entry_count} values, which exceeds the limit of {}",
                i32::MAX
            )));
        };
        let statistics = self.bounds.into_statistics(self.physical_type, null_count as u64);
        let mut dictionary_page = None;
        if let Some((bytes, value_count)) = self.dictionary_page {
            let uncompressed_size = bytes.len();
            let page = Page::DictionaryPage {
                buf: compression.compress_page(bytes)?,
                num_values: value_count as u32,
                encoding: Encoding::PLAIN,
                is_sorted: false,
            };
            dictionary_page = Some(CompressedPage::new(page, uncompressed_size));
        }
        let uncompressed_size = self.data_page.len();
        let page = Page::DataPage {
            buf: compression.compress_page(self.data_page)?,
            num_values: entry_count.cast_unsigned(),
            encoding: if dictionary_page.is_some() { Encoding::RLE_DICTIONARY } else { Encoding::PLAIN },
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: Some(statistics),
        };
        Ok(EncodedPages { dictionary_page, data_page: CompressedPage::new(page, uncompressed_size) })
    }
}

/// A function that appends an integer in `value_size` bytes, which is 4 or 8.
fn make_little_endian_writer(value_size: usize) -> impl Fn(i64, &mut Vec<u8>) {
    move |value, page| {
        if value_size == 4 {
            page.extend((value as i32).to_le_bytes());
        } else {
            page.extend(value.to_le_bytes());
        }
    }
}
