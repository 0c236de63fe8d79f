//! Encodes row groups, with one task for each column.

use std::io;

use arrow_schema::Schema;
use parquet::schema::types::{ColumnDescPtr, SchemaDescPtr};
use rayon::prelude::*;

use super::Compression;
use super::copy::{ChunkCopier, CopiedChunk};
use super::levels::{ColumnPart, Levels};
use super::pages::{EncodedPages, encode_column_chunk};
use super::schema::{build_arrow_schema, build_parquet_schema};
use crate::columnar::{ColumnData, ColumnTable, DenseColumn, iter_ranges};
use crate::formats::parquet::StoredColumn;
use crate::model::layout::{ColumnLayout, ColumnType};

/// Encoded rows that are ready to append to a file.
pub(crate) struct RowGroup {
    pub(super) row_count: usize,
    /// One for each leaf column, unless there are no rows.
    pub(super) column_chunks: Vec<ColumnChunk>,
}

/// One leaf column of a row group.
pub(super) enum ColumnChunk {
    Encoded(Box<EncodedPages>),
    Copied(Box<CopiedChunk>),
}

/// Encodes the row groups of one table. The result does not depend on the number of threads.
pub(crate) struct RowGroupEncoder<'a> {
    columns: &'a [ColumnLayout],
    pub(super) arrow_schema: Schema,
    pub(super) parquet_schema: SchemaDescPtr,
    pub(super) compression: Compression,
}

impl<'a> RowGroupEncoder<'a> {
    pub fn new(columns: &'a [ColumnLayout], compression: Compression) -> io::Result<Self> {
        let arrow_schema = build_arrow_schema(columns);
        let parquet_schema = build_parquet_schema(&arrow_schema)?.into();
        Ok(Self { columns, arrow_schema, parquet_schema, compression })
    }

    /// Encodes the rows of all `tables` as one row group. A column that `copied_columns` has is not read.
    pub fn encode_rows(
        &self,
        tables: &[&ColumnTable],
        copied_columns: &[Option<Vec<CopiedChunk>>],
    ) -> io::Result<RowGroup> {
        let row_count = tables.iter().map(|table| table.row_count).sum();
        if row_count == 0 {
            return Ok(RowGroup { row_count, column_chunks: Vec::new() });
        }
        let get_parts = |index: usize| {
            let parts = tables.iter();
            parts
                .map(|table| ColumnPart { column: &table.columns[index], row_count: table.row_count })
                .collect()
        };
        let levels = Levels { entry_count: row_count, ..Levels::default() };
        let column_chunks = self.encode_members(
            self.columns,
            &get_parts,
            copied_columns,
            levels,
            self.parquet_schema.columns(),
        )?;
        Ok(RowGroup { row_count, column_chunks })
    }

    /// For each column, the chunks that can be copied from `stored_columns`, if `find_values` has its values.
    pub fn copy_columns<'d>(
        &self,
        stored_columns: &[StoredColumn],
        required_compression: Option<Compression>,
        find_values: impl Fn(&ColumnLayout) -> Option<&'d DenseColumn> + Sync,
    ) -> Vec<Option<Vec<CopiedChunk>>> {
        let copy_column = |(layout, leaves): (&ColumnLayout, &[ColumnDescPtr])| {
            let mut copier = ChunkCopier { leaves: leaves.iter(), required_compression, chunks: Vec::new() };
            copier.copy_column(find_values(layout)?, &layout.ty, stored_columns)?;
            Some(copier.chunks)
        };
        self.columns
            .par_iter()
            .zip(split_leaves(self.columns, self.parquet_schema.columns()))
            .map(copy_column)
            .collect()
    }

    /// Encodes the columns of a table or the members of a struct, whose leaf columns are `leaves`.
    fn encode_members<'p>(
        &self,
        layouts: &[ColumnLayout],
        get_parts: &(dyn Fn(usize) -> Vec<ColumnPart<'p>> + Sync),
        copied_columns: &[Option<Vec<CopiedChunk>>],
        levels: Levels<'_>,
        leaves: &[ColumnDescPtr],
    ) -> io::Result<Vec<ColumnChunk>> {
        let members = layouts.par_iter().zip(split_leaves(layouts, leaves)).enumerate().with_max_len(1);
        let chunks = members
            .map(|(index, (layout, leaves))| match copied_columns.get(index) {
                Some(Some(chunks)) => {
                    Ok(chunks.iter().cloned().map(|chunk| ColumnChunk::Copied(chunk.into())).collect())
                }
                _ => self.encode_column(&get_parts(index), &layout.ty, levels, leaves),
            })
            .collect::<io::Result<Vec<_>>>()?;
        Ok(chunks.into_iter().flatten().collect())
    }

    fn encode_column(
        &self,
        parts: &[ColumnPart<'_>],
        column_type: &ColumnType,
        parent_levels: Levels<'_>,
        leaves: &[ColumnDescPtr],
    ) -> io::Result<Vec<ColumnChunk>> {
        let definitions = parent_levels.mark_nulls(parts);
        let levels = Levels {
            definitions: definitions.as_deref().or(parent_levels.definitions),
            depth: parent_levels.depth + 1,
            ..parent_levels
        };
        match column_type {
            ColumnType::Struct(layouts) => {
                let get_parts = |index: usize| parts.iter().map(|part| get_member(part, index)).collect();
                self.encode_members(layouts, &get_parts, &[], levels, leaves)
            }
            ColumnType::List(element_type) => self.encode_list_elements(parts, element_type, levels, leaves),
            ColumnType::Bool
            | ColumnType::Int(_)
            | ColumnType::Float { .. }
            | ColumnType::Decimal { .. }
            | ColumnType::String
            | ColumnType::Binary
            | ColumnType::Enum(_)
            | ColumnType::Temporal(_) => {
                let pages = encode_column_chunk(parts, column_type, levels, &leaves[0], self.compression)?;
                Ok(vec![ColumnChunk::Encoded(pages.into())])
            }
        }
    }

    fn encode_list_elements(
        &self,
        parts: &[ColumnPart<'_>],
        element_type: &ColumnType,
        list_levels: Levels<'_>,
        leaves: &[ColumnDescPtr],
    ) -> io::Result<Vec<ColumnChunk>> {
        let mut list_ends = Vec::with_capacity(parts.len());
        let mut element_parts = Vec::with_capacity(parts.len());
        for part in parts {
            if let ColumnData::List { ends, items } = &part.column.data {
                list_ends.push(ends);
                element_parts
                    .push(ColumnPart { column: items, row_count: ends.last().copied().unwrap_or(0) });
            }
        }
        let list_lengths = list_ends.into_iter().flat_map(|ends| iter_ranges(ends)).map(|range| range.len());
        let element_count = element_parts.iter().map(|part| part.row_count).sum();
        let (definitions, repetitions) = list_levels.expand_lists(list_lengths, element_count);
        let levels = Levels {
            entry_count: definitions.len(),
            definitions: Some(&definitions),
            repetitions: Some(&repetitions),
            depth: list_levels.depth + 1,
            list_depth: list_levels.list_depth + 1,
        };
        self.encode_column(&element_parts, element_type, levels, leaves)
    }
}

/// A member of a struct column, which has a row for each non-null struct.
fn get_member<'a>(part: &ColumnPart<'a>, index: usize) -> ColumnPart<'a> {
    ColumnPart { column: &part.column.members()[index], row_count: part.column.data.len() }
}

/// Divides `leaves` among the columns `layouts`.
fn split_leaves<'a>(layouts: &[ColumnLayout], mut leaves: &'a [ColumnDescPtr]) -> Vec<&'a [ColumnDescPtr]> {
    layouts.iter().filter_map(|layout| leaves.split_off(..count_leaves(&layout.ty))).collect()
}

fn count_leaves(column_type: &ColumnType) -> usize {
    match column_type {
        ColumnType::Struct(members) => members.iter().map(|member| count_leaves(&member.ty)).sum(),
        ColumnType::List(element_type) => count_leaves(element_type),
        ColumnType::Bool
        | ColumnType::Int(_)
        | ColumnType::Float { .. }
        | ColumnType::Decimal { .. }
        | ColumnType::String
        | ColumnType::Binary
        | ColumnType::Enum(_)
        | ColumnType::Temporal(_) => 1,
    }
}
