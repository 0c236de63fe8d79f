//! Compares validated columns with the tables that they were rejoined from.

use arrow_array::{Array, RecordBatch};

use super::{DenseColumn, DenseData};
use crate::columnar::compare::are_arrays_identical;
use crate::model::layout::{ColumnLayout, ColumnSource, TableLayout};

impl DenseColumn {
    /// Whether storing these records gives `batches`, which has the rows of each of `tables`. The columns that
    /// identify a row are not compared. It may return false for equal tables, but never true for different ones.
    ///
    /// A column that validation left unchanged shares its buffers with the table, so it is not read again.
    pub fn is_stored_as(&self, tables: &[TableLayout], batches: &[RecordBatch]) -> bool {
        // Each table's rows. A table that has none may lack a column for them, and so do those below it.
        let mut rows_by_table: Vec<Option<&Self>> = Vec::with_capacity(tables.len());
        for (table, batch) in tables.iter().zip(batches) {
            let rows = match table.parent {
                Some(parent_index) => rows_by_table[parent_index]
                    .and_then(|parent| parent.find_member(&table.field_indices).get_list_items()),
                None => Some(self),
            };
            let is_equal = rows.map_or(batch.num_rows() == 0, |rows| {
                let mut columns = table.columns.iter().zip(batch.columns());
                rows.row_count == batch.num_rows()
                    && columns.all(|(layout, array)| rows.has_column(layout, array))
            });
            if !is_equal {
                return false;
            }
            rows_by_table.push(rows);
        }
        true
    }

    fn get_list_items(&self) -> Option<&Self> {
        if let DenseData::List { items, .. } = &self.data { Some(items) } else { None }
    }

    /// Whether `array` is the column that `layout` describes in these rows.
    fn has_column(&self, layout: &ColumnLayout, array: &dyn Array) -> bool {
        if layout.source.identifies_row() {
            return true;
        }
        let member = self.find_member(&layout.field_indices);
        if layout.source == ColumnSource::Value && matches!(member.data, DenseData::Null) {
            return array.null_count() == array.len();
        }
        let expected = self.project_array(layout, array.data_type());
        expected.is_ok_and(|expected| are_arrays_identical(&expected, array))
    }
}
