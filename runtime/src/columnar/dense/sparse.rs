//! Copies rows of dense columns into sparse ones.

use super::{DenseColumn, DenseData};
use crate::columnar::from_array::StringStorage;
use crate::columnar::{Column, ColumnData};

impl Column {
    /// Appends `rows` of `dense`, which are ascending and not suspect, to this column of `row_count` rows.
    ///
    /// [`StringStorage::Shared`] requires `row_count` to be 0, and nothing can be appended afterwards.
    pub fn append_dense(
        &mut self,
        row_count: usize,
        dense: &DenseColumn,
        rows: &[u32],
        storage: StringStorage,
    ) {
        let numbered_rows = || (row_count as u32..).zip(rows.iter().copied());
        if let (Some(null_indices), Some(presence), Some(nulls)) =
            (&mut self.explicit_null_indices, &dense.presence, &dense.nulls)
        {
            let is_explicit_null =
                |&(_, row): &(u32, u32)| presence.value(row as usize) && nulls.is_null(row as usize);
            null_indices.extend(numbered_rows().filter(is_explicit_null).map(|(new_row, _)| new_row));
        }
        if matches!(dense.data, DenseData::Null) {
            return;
        }
        let mut valid_rows = Vec::new();
        let value_rows = match (&mut self.valid_indices, &dense.nulls) {
            (Some(valid_indices), Some(nulls)) => {
                // Each row is written, and then kept or overwritten, so that no branch depends on the nulls.
                let first_index = valid_indices.len();
                valid_indices.resize(first_index + rows.len(), 0);
                valid_rows.resize(rows.len(), 0);
                let mut valid_count = 0;
                for (new_row, row) in numbered_rows() {
                    valid_indices[first_index + valid_count] = new_row;
                    valid_rows[valid_count] = row;
                    valid_count += usize::from(nulls.is_valid(row as usize));
                }
                valid_indices.truncate(first_index + valid_count);
                &valid_rows[..valid_count]
            }
            (Some(valid_indices), None) => {
                valid_indices.extend(row_count as u32..(row_count + rows.len()) as u32);
                rows
            }
            (None, _) => rows,
        };
        self.data.append_dense(&dense.data, value_rows, storage);
    }
}

impl ColumnData {
    /// Appends the values at `rows`, none of which is null.
    fn append_dense(&mut self, dense: &DenseData, rows: &[u32], storage: StringStorage) {
        match (self, dense) {
            _ if rows.is_empty() => {}
            (Self::Struct { len, members }, DenseData::Struct(dense_members)) => {
                for (member, dense_member) in members.iter_mut().zip(dense_members) {
                    member.append_dense(*len, dense_member, rows, storage);
                }
                *len += rows.len();
            }
            (Self::List { ends, items }, DenseData::List { offsets, items: dense_items }) => {
                let item_count = ends.last().copied().unwrap_or(0);
                let mut item_rows = Vec::new();
                for &row in rows {
                    item_rows.extend(offsets[row as usize] as u32..offsets[row as usize + 1] as u32);
                    ends.push(item_count + item_rows.len());
                }
                items.append_dense(item_count, dense_items, &item_rows, storage);
            }
            (data, DenseData::Scalars(array)) => {
                let selection = Some(rows).filter(|rows| rows.len() < array.len());
                let values = data.convert_array(array, selection, storage);
                if data.len() == 0 {
                    *data = values;
                } else {
                    data.append(&values, 0..rows.len());
                }
            }
            _ => unreachable!("a dense and a sparse column of one field are nested in the same way"),
        }
    }
}
