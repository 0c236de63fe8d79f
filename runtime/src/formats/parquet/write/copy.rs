//! Copies the column chunks of Parquet input whose values are stored unchanged, with new statistics.

use arrow_array::Array;
use arrow_array::cast::AsArray;
use parquet::basic::Encoding;
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::statistics::Statistics;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::statistics::{ValueBounds, find_range};
use super::{Compression, strings};
use crate::columnar::{DenseColumn, DenseData, convert_integers, get_native_values};
use crate::formats::parquet::read::{StoredChunk, StoredColumn};
use crate::model::layout::{ColumnSource, ColumnType};

/// A chunk of an input file, as a chunk of the output.
#[derive(Clone)]
pub(crate) struct CopiedChunk {
    pub(super) stored: StoredChunk,
    statistics: Statistics,
}

impl CopiedChunk {
    /// Its metadata as the leaf `descriptor`, at `offset` in the output.
    pub(super) fn build_metadata(
        &self,
        descriptor: ColumnDescPtr,
        offset: usize,
    ) -> Result<ColumnChunkMetaData, ParquetError> {
        let input = &self.stored.metadata;
        let shift = offset as i64 - self.stored.file_offset.cast_signed();
        let has_dictionary_offset = input.dictionary_page_offset().is_some_and(|offset| offset > 0);
        let mut encodings: Vec<_> = input.encodings().collect();
        encodings.push(Encoding::RLE);
        ColumnChunkMetaData::builder(descriptor)
            .set_compression(input.compression())
            .set_encodings(encodings)
            .set_num_values(input.num_values())
            .set_statistics(self.statistics.clone())
            .set_dictionary_page_offset(has_dictionary_offset.then_some(offset as i64))
            .set_data_page_offset(input.data_page_offset() + shift)
            .set_total_compressed_size(input.compressed_size())
            .set_total_uncompressed_size(input.uncompressed_size())
            .build()
    }
}

/// Finds the chunks of one output column among those of the input.
pub(super) struct ChunkCopier<'a> {
    /// The output's leaves that remain.
    pub leaves: std::slice::Iter<'a, ColumnDescPtr>,
    /// The only codec that may be copied, if the caller chose one.
    pub required_compression: Option<Compression>,
    pub chunks: Vec<CopiedChunk>,
}

impl ChunkCopier<'_> {
    /// Adds a chunk for each leaf of `column`, or returns `None` if one must be encoded. `siblings` are the
    /// stored columns that its `input_index` refers to.
    pub fn copy_column(
        &mut self,
        column: &DenseColumn,
        column_type: &ColumnType,
        siblings: &[StoredColumn],
    ) -> Option<()> {
        match (siblings.get(column.input_index?)?, &column.data, column_type) {
            (StoredColumn::Struct(stored), DenseData::Struct(members), ColumnType::Struct(layouts)) => {
                for layout in layouts {
                    let (ColumnSource::Value, &[index]) = (layout.source, &layout.field_indices[..]) else {
                        return None;
                    };
                    self.copy_column(&members[index], &layout.ty, stored)?;
                }
                Some(())
            }
            (StoredColumn::List(stored), DenseData::List { items, .. }, ColumnType::List(item_type)) => {
                self.copy_column(items, item_type, std::slice::from_ref(stored))
            }
            // Some readers take an enum's categories from the dictionary, so it must have all of them.
            (_, _, ColumnType::Enum(_)) => None,
            (StoredColumn::Leaf(chunk), DenseData::Scalars(_), _) => {
                let descriptor = self.leaves.next()?;
                if !self.is_compatible(chunk, descriptor) {
                    return None;
                }
                let array = column.to_scalar_array()?;
                let value_count = (array.len() - array.null_count()) as u64;
                let null_count = chunk.metadata.num_values().cast_unsigned().checked_sub(value_count)?;
                let statistics =
                    find_bounds(&array, column_type).into_statistics(descriptor.physical_type(), null_count);
                self.chunks.push(CopiedChunk { stored: (**chunk).clone(), statistics });
                Some(())
            }
            _ => None,
        }
    }

    /// Every level of the output is optional, so equal maximum levels imply the same levels throughout.
    fn is_compatible(&self, chunk: &StoredChunk, output: &ColumnDescriptor) -> bool {
        let get_layout = |leaf: &ColumnDescriptor| {
            let is_fixed_length = leaf.physical_type() == parquet::basic::Type::FIXED_LEN_BYTE_ARRAY;
            (
                leaf.physical_type(),
                is_fixed_length.then(|| leaf.type_length()),
                leaf.max_def_level(),
                leaf.max_rep_level(),
            )
        };
        let compression = Compression::from_codec(chunk.metadata.compression());
        let data_offset = chunk.metadata.data_page_offset().cast_unsigned().wrapping_sub(chunk.file_offset);
        get_layout(chunk.metadata.column_descr()) == get_layout(output)
            && compression.is_some_and(|compression| {
                self.required_compression.is_none_or(|required| required == compression)
            })
            && data_offset < chunk.bytes.len() as u64
            && chunk.has_portable_pages()
    }
}

fn find_bounds(array: &dyn Array, column_type: &ColumnType) -> ValueBounds {
    if *column_type == ColumnType::String {
        return ValueBounds::from_strings(strings::find_view_bounds(array.as_string_view()));
    }
    if !matches!(column_type, ColumnType::Int(_) | ColumnType::Temporal(_)) {
        return ValueBounds::Unknown;
    }
    let range = match array.nulls() {
        Some(nulls) => {
            let valid_rows: Vec<_> = nulls.inner().set_indices_u32().collect();
            find_range(&convert_integers(array, Some(&valid_rows)))
        }
        None if array.data_type().primitive_width() == Some(size_of::<i64>()) => {
            find_range(&get_native_values(array))
        }
        None => find_range(&convert_integers(array, None)),
    };
    range.map_or(ValueBounds::Unknown, |range| ValueBounds::from_integers(range, column_type))
}
