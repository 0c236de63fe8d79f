//! Assigns key ids to the rows of a value matrix and of its presence matrix.
//!
//! Matrices that were packed together have the same index in the same chunks, and comparing two
//! chunks is much faster than looking up the keys of the second.

use std::collections::HashMap;
use std::sync::Mutex;

use super::index::{IndexBuilder, KeyIds, NO_ROW};
use super::read::TableChunk;
use crate::columnar::Column;
use crate::util::parallel::lock;

pub(super) struct PairedIndexBuilder<'a> {
    builder: &'a IndexBuilder<'a>,
    /// The index columns and ids of the value matrix's chunks, by their first row number.
    value_chunks: Mutex<HashMap<u64, (Vec<Column>, KeyIds)>>,
}

impl<'a> PairedIndexBuilder<'a> {
    pub fn new(builder: &'a IndexBuilder<'a>) -> Self {
        Self { builder, value_chunks: Mutex::default() }
    }

    /// [`IndexBuilder::assign_ids`] for a chunk of the value matrix.
    pub fn assign_value_ids(&self, chunk: &mut TableChunk) -> KeyIds {
        let index_columns = chunk.columns[..self.builder.column_count()].to_vec();
        let key_ids = self.builder.assign_ids(chunk);
        // A null in the index must be recorded for both tables, so such a chunk is not reused.
        if let Some(row_number) = get_first_row_number(chunk)
            && !key_ids.ids.contains(&NO_ROW)
        {
            let entry = (index_columns, key_ids.clone());
            lock(&self.value_chunks).insert(row_number, entry);
        }
        key_ids
    }

    /// [`IndexBuilder::assign_ids`] for a chunk of the presence matrix.
    pub fn assign_presence_ids(&self, chunk: &mut TableChunk) -> KeyIds {
        let column_count = self.builder.column_count();
        let entry =
            get_first_row_number(chunk).and_then(|row_number| lock(&self.value_chunks).remove(&row_number));
        if let Some((index_columns, key_ids)) = entry
            && key_ids.ids.len() == chunk.row_count
            && chunk.columns[..column_count] == index_columns
        {
            chunk.columns.drain(..column_count);
            return key_ids;
        }
        self.builder.assign_ids(chunk)
    }
}

fn get_first_row_number(chunk: &TableChunk) -> Option<u64> {
    (chunk.row_count > 0).then(|| chunk.row_numbers.get(0))
}
