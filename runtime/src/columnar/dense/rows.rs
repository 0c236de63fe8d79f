//! The accepted rows of a batch of typed input.

use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::{BooleanArray, Int64Array, RecordBatch, RecordBatchOptions};
use arrow_schema::{ArrowError, SchemaRef};
use arrow_select::filter::FilterBuilder;

use super::{DenseColumn, DenseData};
use crate::Contract;
use crate::columnar::column::gather;
use crate::columnar::from_array::StringStorage;
use crate::columnar::views::repeat_string;
use crate::columnar::{Bitmap, Column, ColumnData, DecodedRows};
use crate::model::layout::{ColumnLayout, ColumnSource};
use crate::util::encoded_keys::EncodedKeys;

/// Accepted records that are still in the buffers of their input.
#[derive(Debug, Clone)]
pub(crate) struct DenseRows {
    /// A struct column of every row of the batch, accepted or not.
    pub records: DenseColumn,
    /// The accepted rows of `records`, in ascending order. `None` if all are.
    pub selection: Option<Vec<u32>>,
    /// The index of the input among the run's sources.
    pub source_index: u32,
    /// The line of the first row of `records`.
    pub first_line: i64,
    /// About how many bytes the batch takes.
    pub input_bytes: usize,
}

impl DenseRows {
    pub fn len(&self) -> usize {
        self.selection.as_ref().map_or(self.records.row_count, Vec::len)
    }

    /// The line of the accepted record at `index`.
    pub fn get_line(&self, index: usize) -> i64 {
        self.first_line + self.selection.as_ref().map_or(index as i64, |rows| rows[index].into())
    }

    pub fn list_lines(&self) -> Vec<i64> {
        (0..self.len()).map(|index| self.get_line(index)).collect()
    }

    fn list_rows(&self) -> Cow<'_, [u32]> {
        self.selection.as_deref().map_or_else(|| (0..self.len() as u32).collect(), Cow::Borrowed)
    }

    /// Keeps the accepted records at `indices`, which are in ascending order.
    pub fn retain_rows(&mut self, indices: &[u32]) {
        self.selection =
            Some(self.selection.as_ref().map_or_else(|| indices.to_vec(), |rows| gather(rows, indices)));
    }

    pub fn encode_keys(&self, contract: &Contract) -> EncodedKeys {
        let rows = self.list_rows();
        let mut columns = Vec::new();
        for key in contract.key() {
            let field = key.fields(contract.record()).last().expect("a key's path is not empty");
            let mut column = Column::new(&field.schema);
            column.append_dense(
                0,
                self.records.find_member(&key.field_indices),
                &rows,
                StringStorage::Copied,
            );
            columns.push(column.data);
        }
        let columns: Vec<_> = columns.iter().map(|data| (data, true)).collect();
        EncodedKeys::new(&columns, self.len())
    }

    /// Copies the records into sparse columns. The members for which `is_skipped` holds are left empty.
    pub fn to_sparse(
        &self,
        contract: &Contract,
        storage: StringStorage,
        is_skipped: impl Fn(usize) -> bool,
    ) -> DecodedRows {
        let rows = self.list_rows();
        let mut records = Column::new(contract.root());
        if let (ColumnData::Struct { len, members }, DenseData::Struct(dense_members)) =
            (&mut records.data, &self.records.data)
        {
            *len = rows.len();
            for (index, (member, dense_member)) in members.iter_mut().zip(dense_members).enumerate() {
                if !is_skipped(index) {
                    member.append_dense(0, dense_member, &rows, storage);
                }
            }
        }
        DecodedRows { records, source_indices: vec![self.source_index; rows.len()], lines: self.list_lines() }
    }

    /// The records as the columns `layouts`, which involve no detail table and have this `schema`. Values are
    /// copied only if some rows are rejected. `source_name` is their `source_file`.
    pub fn to_batch(
        &self,
        layouts: &[ColumnLayout],
        schema: &SchemaRef,
        source_name: &str,
    ) -> Result<RecordBatch, ArrowError> {
        let filter = self.selection.as_deref().map(|rows| {
            let mask =
                BooleanArray::new(Bitmap::from_indices(Some(rows), self.records.row_count).into(), None);
            FilterBuilder::new(&mask).optimize().build()
        });
        let mut arrays = Vec::with_capacity(layouts.len());
        for (layout, field) in layouts.iter().zip(schema.fields()) {
            arrays.push(match layout.source {
                ColumnSource::File => repeat_string(source_name, self.len()),
                ColumnSource::Line => Arc::new(Int64Array::from(self.list_lines())),
                _ => {
                    let array = self.records.project_array(layout, field.data_type())?;
                    filter.as_ref().map_or_else(|| Ok(array.clone()), |filter| filter.filter(&array))?
                }
            });
        }
        let options = RecordBatchOptions::new().with_row_count(Some(self.len()));
        RecordBatch::try_new_with_options(schema.clone(), arrays, &options)
    }
}
