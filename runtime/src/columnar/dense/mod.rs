//! A dense column, which has a slot for every row and shares the buffers of Arrow arrays.

mod agreement;
mod arrays;
mod rows;
mod sparse;
mod stored;

use arrow_array::ArrayRef;
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
pub(crate) use rows::DenseRows;

/// One field's values in the types that the contract stores, nested as its [`Column`](super::Column) is.
///
/// A slot holds an arbitrary value of its type if it is null, or if its record is suspect.
#[derive(Debug, Clone)]
pub(crate) struct DenseColumn {
    pub row_count: usize,
    /// `None` if no row is null. The members of a null struct are null too.
    pub nulls: Option<NullBuffer>,
    /// Whether the field is present in each row, null or not, if presence is tracked.
    pub presence: Option<BooleanBuffer>,
    /// The index of the input column or struct member that it has the values of, if none of them changed.
    pub input_index: Option<usize>,
    pub data: DenseData,
}

/// The slots of a [`DenseColumn`].
#[derive(Debug, Clone)]
pub(crate) enum DenseData {
    /// Every row is null.
    Null,
    /// An array with the data type of the field's column type. It may lack some of the column's nulls.
    Scalars(ArrayRef),
    /// A column for each of the struct's members.
    Struct(Vec<DenseColumn>),
    /// A list, or a map as a list of key-value structs. The offsets start at 0. Any item of a null list is null.
    List { offsets: OffsetBuffer<i64>, items: Box<DenseColumn> },
}

impl DenseColumn {
    /// A column whose presence is not tracked.
    pub fn new(row_count: usize, nulls: Option<NullBuffer>, data: DenseData) -> Self {
        Self { row_count, nulls, presence: None, input_index: None, data }
    }

    /// A column of `row_count` nulls.
    pub fn new_null(row_count: usize) -> Self {
        Self::new(row_count, Some(NullBuffer::new_null(row_count)), DenseData::Null)
    }

    /// The nested member at `field_indices`, or the enclosing struct that is null in every row.
    pub fn find_member(&self, field_indices: &[usize]) -> &Self {
        match (&self.data, field_indices) {
            (DenseData::Struct(members), [index, remaining @ ..]) => members[*index].find_member(remaining),
            _ => self,
        }
    }
}
