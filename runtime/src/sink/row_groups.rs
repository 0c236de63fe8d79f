//! Turns a group of chunks into row groups of every table.

use std::io;
use std::sync::Arc;

use rayon::prelude::*;

use super::ValidatedChunk;
use crate::columnar::{AcceptedRows, ColumnTable, DenseRows, StringBuffer, StringStorage, split_into_tables};
use crate::formats::parquet::{CopiedChunk, RowGroup, RowGroupEncoder};
use crate::model::layout::{ColumnLayout, ColumnSource};
use crate::{Compression, Contract};

/// A group of more chunks than this has input row groups so small that merging them is better than copying them.
const MAX_COPIED_CHUNKS: usize = 64;

/// Encodes accepted records as Parquet.
pub(super) struct TableEncoders<'a> {
    pub contract: &'a Contract,
    pub source_names: Arc<StringBuffer>,
    /// One for each table.
    pub encoders: Vec<RowGroupEncoder<'a>>,
    /// The only codec that a copied column chunk may have, if the caller chose one.
    pub required_compression: Option<Compression>,
}

/// One chunk's rows of each table.
struct ChunkTables {
    tables: Vec<ColumnTable>,
    /// For each column of the main table, its chunks if they are copied. It is empty if none is.
    copied_columns: Vec<Option<Vec<CopiedChunk>>>,
}

impl TableEncoders<'_> {
    /// Returns each table's row groups. A chunk whose columns are copied has its own, and the others share one.
    pub fn encode_chunks(&self, chunks: Vec<ValidatedChunk>) -> io::Result<Vec<Vec<RowGroup>>> {
        let allows_copies = chunks.len() <= MAX_COPIED_CHUNKS;
        let chunks: Vec<_> =
            chunks.into_par_iter().map(|chunk| self.split_chunk(chunk, allows_copies)).collect();
        let encode_table = |(table_index, encoder): (usize, &RowGroupEncoder<'_>)| {
            let is_main = table_index == 0;
            let can_merge = |left: &ChunkTables, right: &ChunkTables| {
                !is_main || left.copied_columns.is_empty() && right.copied_columns.is_empty()
            };
            let encode_run = |run: &[ChunkTables]| {
                let parts: Vec<_> = run.iter().map(|chunk| &chunk.tables[table_index]).collect();
                encoder.encode_rows(&parts, if is_main { &run[0].copied_columns } else { &[] })
            };
            chunks.par_chunk_by(can_merge).map(encode_run).collect()
        };
        self.encoders.par_iter().enumerate().map(encode_table).collect()
    }

    fn split_chunk(&self, chunk: ValidatedChunk, allows_copies: bool) -> ChunkTables {
        let mut copied_columns = Vec::new();
        let rows = match &chunk.rows {
            AcceptedRows::Dense(rows) if allows_copies && !chunk.stored_columns.is_empty() => {
                let layouts = &self.contract.tables()[0].columns;
                let mut is_copied = vec![false; self.contract.record().members().len()];
                copied_columns = self.encoders[0].copy_columns(
                    &chunk.stored_columns,
                    self.required_compression,
                    |layout| self.find_copyable_member(rows, layout),
                );
                for (layout, _) in layouts.iter().zip(&copied_columns).filter(|(_, chunks)| chunks.is_some())
                {
                    is_copied[layout.field_indices[0]] = true;
                }
                if !is_copied.contains(&true) {
                    copied_columns.clear();
                }
                for key in self.contract.key().iter().filter(|_| self.encoders.len() > 1) {
                    // The detail tables repeat the primary key.
                    is_copied[key.field_indices[0]] = false;
                }
                rows.to_sparse(self.contract, StringStorage::Shared, |index| is_copied[index])
            }
            AcceptedRows::Dense(_) | AcceptedRows::Sparse(_) => {
                chunk.rows.into_sparse(self.contract, StringStorage::Shared)
            }
        };
        ChunkTables { tables: split_into_tables(self.contract, rows, &self.source_names), copied_columns }
    }

    /// The member of the record that the column `layout` holds, if no other column depends on it.
    fn find_copyable_member<'r>(
        &self,
        rows: &'r DenseRows,
        layout: &ColumnLayout,
    ) -> Option<&'r crate::columnar::DenseColumn> {
        let (ColumnSource::Value, &[index]) = (layout.source, &layout.field_indices[..]) else { return None };
        (!self.contract.record().members()[index].track_presence).then(|| rows.records.find_member(&[index]))
    }
}
