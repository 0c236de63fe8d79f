//! Finds, a column at a time, the typed rows that two contracts both accept and store alike.

use arrow_buffer::BooleanBuffer;

use crate::columnar::{ArrowRecords, DenseRows, ValidatedColumns};
use crate::formats::Chunk;
use crate::formats::table::TableSlice;
use crate::validate::ValidationContext;
use crate::{Contract, Result};

/// The rows of a slice that a contract change affects only through their primary keys.
pub(super) struct UnaffectedRows {
    /// A bit for each row of the slice.
    pub mask: BooleanBuffer,
    /// Those rows under each contract.
    pub rows: [DenseRows; 2],
}

impl UnaffectedRows {
    /// Returns `None` if every record of `chunk` must be compared on its own.
    pub fn find(chunk: &Chunk, [old, new]: [&Contract; 2]) -> Result<Option<Self>> {
        let Some(slice) = &chunk.slice else { return Ok(None) };
        let old = chunk.partition.apply_to(old);
        let new = chunk.partition.apply_to(new);
        let (Some(old_columns), Some(new_columns)) =
            (validate_slice(slice, &old)?, validate_slice(slice, &new)?)
        else {
            return Ok(None);
        };
        if !old_columns.records.agrees_with(old.root(), &new_columns.records, new.root()) {
            return Ok(None);
        }
        let mask = !&(&old_columns.suspects | &new_columns.suspects);
        let rows = [old_columns, new_columns].map(|columns| DenseRows {
            records: columns.records,
            selection: Some(mask.set_indices_u32().collect()),
            source_index: slice.source_index,
            first_line: slice.rows.start.cast_signed() + 1,
            input_bytes: slice.estimated_bytes,
        });
        Ok(Some(Self { mask, rows }))
    }
}

/// Returns `None` if `contract` refuses the columns of `slice`, or has check functions.
fn validate_slice(slice: &TableSlice, contract: &Contract) -> Result<Option<ValidatedColumns>> {
    let batch = slice.read_rows(Some(contract.record()))?;
    let records =
        ArrowRecords::new(&batch, contract.record()).ok().filter(|_| contract.record_validator().is_none());
    let mut context = ValidationContext::default();
    Ok(records.map(|records| records.validate_columns(contract.root(), batch.num_rows(), &mut context)))
}
