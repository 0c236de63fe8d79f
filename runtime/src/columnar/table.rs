//! A table in memory.

use arrow_array::{Array, ArrayRef, RecordBatch, make_array};
use arrow_data::ArrayData;
use arrow_schema::{ArrowError, DataType, SchemaRef};
use arrow_select::concat::concat;

/// Arrow record batches that share a schema.
#[derive(Debug, Clone, PartialEq)]
pub struct ArrowTable {
    /// The schema of every batch.
    pub schema: SchemaRef,
    /// The rows, in order.
    pub batches: Vec<RecordBatch>,
}

impl ArrowTable {
    /// A table of `batches`, less those that have no rows.
    pub fn new(schema: SchemaRef, batches: impl IntoIterator<Item = RecordBatch>) -> Self {
        let batches = batches.into_iter().filter(|batch| batch.num_rows() > 0).collect();
        Self { schema, batches }
    }

    /// The number of rows in all batches.
    pub fn row_count(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    /// The column at `column_index` of each batch.
    pub(crate) fn iter_column(&self, column_index: usize) -> impl Iterator<Item = &ArrayRef> {
        self.batches.iter().map(move |batch| batch.column(column_index))
    }

    /// All rows as one batch. They are copied only if there are several batches.
    pub(crate) fn concat_batches(&self) -> Result<RecordBatch, ArrowError> {
        let first_batch = match &self.batches[..] {
            [] => return Ok(RecordBatch::new_empty(self.schema.clone())),
            [batch] => return Ok(batch.clone()),
            [first_batch, ..] => first_batch,
        };
        let mut columns = Vec::with_capacity(first_batch.num_columns());
        for (column_index, first_array) in first_batch.columns().iter().enumerate() {
            let first_data = first_array.to_data();
            let share = |array: &ArrayRef| share_dictionaries(array.to_data(), &first_data).map(make_array);
            let arrays = self.iter_column(column_index).map(share).collect::<Result<Vec<_>, _>>()?;
            columns.push(concat(&arrays.iter().map(AsRef::as_ref).collect::<Vec<_>>())?);
        }
        RecordBatch::try_new(self.schema.clone(), columns)
    }
}

/// Makes each dictionary in `data` use the buffers of its equal in `reference`. Otherwise Arrow
/// concatenates the two, which can overflow an enum's keys.
fn share_dictionaries(data: ArrayData, reference: &ArrayData) -> Result<ArrayData, ArrowError> {
    let children = match data.data_type() {
        DataType::Dictionary(..) if data.child_data() == reference.child_data() => {
            reference.child_data().to_vec()
        }
        DataType::Struct(_) | DataType::LargeList(_) => {
            let pairs = data.child_data().iter().zip(reference.child_data());
            pairs
                .map(|(child, reference)| share_dictionaries(child.clone(), reference))
                .collect::<Result<_, _>>()?
        }
        _ => return Ok(data),
    };
    data.into_builder().child_data(children).build()
}

impl From<RecordBatch> for ArrowTable {
    fn from(batch: RecordBatch) -> Self {
        Self::new(batch.schema(), [batch])
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_array::{DictionaryArray, StringViewArray, StructArray, UInt8Array};

    use super::*;

    #[test]
    fn concat_batches_does_not_overflow_enum_keys() {
        let build_batch = |keys: Vec<u8>| {
            let values = StringViewArray::from_iter_values((0..200).map(|value| value.to_string()));
            let member: ArrayRef = Arc::new(DictionaryArray::new(UInt8Array::from(keys), Arc::new(values)));
            let column: ArrayRef = Arc::new(StructArray::try_from(vec![("member", member)]).unwrap());
            RecordBatch::try_from_iter([("column", column)]).unwrap()
        };
        let expected = build_batch(vec![199, 3, 150]);
        let table = ArrowTable::new(expected.schema(), [build_batch(vec![199]), build_batch(vec![3, 150])]);
        assert_eq!(table.concat_batches().unwrap(), expected);
    }
}
