//! Converts dense columns to the Arrow arrays of a table layout, without copying their values.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, BooleanArray, LargeListArray, StructArray, UInt32Array, new_null_array};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_schema::{ArrowError, DataType};
use arrow_select::nullif::nullif;

use super::{DenseColumn, DenseData};
use crate::model::layout::{ColumnLayout, ColumnSource, ColumnType};

type Result<T> = std::result::Result<T, ArrowError>;

impl DenseColumn {
    /// The array of a column of scalars, with the column's nulls.
    pub fn to_scalar_array(&self) -> Option<ArrayRef> {
        let DenseData::Scalars(array) = &self.data else { return None };
        match &self.nulls {
            Some(nulls) if nulls.null_count() > array.null_count() => {
                nullif(array, &BooleanArray::new(!nulls.inner(), None)).ok()
            }
            _ => Some(array.clone()),
        }
    }

    /// The column that `layout` describes in this struct column. It must not be one that identifies a row.
    pub(super) fn project_array(&self, layout: &ColumnLayout, data_type: &DataType) -> Result<ArrayRef> {
        let member = self.find_member(&layout.field_indices);
        let build_flags = |flags: Option<BooleanBuffer>| -> ArrayRef {
            let flags = flags.unwrap_or_else(|| BooleanBuffer::new_unset(self.row_count));
            Arc::new(BooleanArray::new(flags, self.nulls.clone()))
        };
        match layout.source {
            ColumnSource::Value => member.to_array(&layout.ty, data_type),
            ColumnSource::Present if matches!(self.find_parent(layout).data, DenseData::Null) => {
                Ok(build_flags(None))
            }
            ColumnSource::Present => Ok(build_flags(member.presence.clone())),
            ColumnSource::Has => {
                let validity = member.nulls.clone().map(NullBuffer::into_inner);
                Ok(build_flags(validity.or_else(|| Some(BooleanBuffer::new_set(self.row_count)))))
            }
            ColumnSource::Count => Ok(member.count_items()),
            ColumnSource::File | ColumnSource::Line | ColumnSource::Key(_) | ColumnSource::Index(_) => {
                unreachable!("the column `{}` is not a member of the struct", layout.name)
            }
        }
    }

    /// The length of each list.
    fn count_items(&self) -> ArrayRef {
        let DenseData::List { offsets, .. } = &self.data else {
            return Arc::new(UInt32Array::new_null(self.row_count));
        };
        Arc::new(UInt32Array::new(
            offsets.lengths().map(|length| length as u32).collect(),
            self.nulls.clone(),
        ))
    }

    fn find_parent(&self, layout: &ColumnLayout) -> &Self {
        self.find_member(layout.field_indices.split_last().map_or(&[], |(_, parent_indices)| parent_indices))
    }

    fn to_array(&self, column_type: &ColumnType, data_type: &DataType) -> Result<ArrayRef> {
        if let (DenseData::Struct(_), ColumnType::Struct(layouts), DataType::Struct(fields)) =
            (&self.data, column_type, data_type)
        {
            let members = layouts.iter().zip(fields);
            let arrays = members.map(|(layout, field)| self.project_array(layout, field.data_type()));
            let arrays = arrays.collect::<Result<_>>()?;
            let structs =
                StructArray::try_new_with_length(fields.clone(), arrays, self.nulls.clone(), self.row_count);
            return Ok(Arc::new(structs?));
        }
        if let (DenseData::List { offsets, items }, ColumnType::List(item_type), DataType::LargeList(field)) =
            (&self.data, column_type, data_type)
        {
            let items = items.to_array(item_type, field.data_type())?;
            return Ok(Arc::new(LargeListArray::try_new(
                field.clone(),
                offsets.clone(),
                items,
                self.nulls.clone(),
            )?));
        }
        Ok(self.to_scalar_array().unwrap_or_else(|| new_null_array(data_type, self.row_count)))
    }
}
