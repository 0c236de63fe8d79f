//! Joins the tables of a contract back into the records that they were split from.

use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_buffer::{NullBuffer, OffsetBuffer};

use super::ArrowRecords;
use super::matching::{build_member, match_decoded_array, slice_items, split_entries};
use super::mismatch::Mismatches;
use super::unions::Selection;
use super::values::{ArrayData, ArrayValues, Items, Member, Members};
use crate::model::layout::{self, ColumnLayout, ColumnSource, ColumnType, TableLayout};
use crate::model::{Contract, FieldRole, StructSchema, Type, UnionFields, ValueSchema};
use crate::violation::path::PathSegment;
use crate::{Error, Result};

impl<'a> ArrowRecords<'a> {
    /// The records in `batches`, which has the columns of each of the contract's tables. A detail table's
    /// batch has exactly the rows that its parent's count column counts, in the same order.
    pub fn rejoin(contract: &'a Contract, batches: &[RecordBatch]) -> Result<Self> {
        let tables = contract.tables();
        let stored = StoredColumns { layouts: &tables[0].columns, arrays: batches[0].columns() };
        TableJoiner { tables, batches }.join_struct(contract.record(), stored, &[], "").map(Self)
    }

    /// The records of a batch that has exactly the contract's nested schema, and values as they are stored.
    pub fn from_stored(contract: &'a Contract, batch: &RecordBatch) -> Result<Self> {
        let layouts = layout::build_nested_layout(contract.record());
        let stored = StoredColumns { layouts: &layouts, arrays: batch.columns() };
        TableJoiner { tables: &[], batches: &[] }.join_struct(contract.record(), stored, &[], "").map(Self)
    }
}

/// The columns of a table, or the members of a struct column.
#[derive(Clone, Copy)]
struct StoredColumns<'a> {
    layouts: &'a [ColumnLayout],
    arrays: &'a [ArrayRef],
}

impl<'a> StoredColumns<'a> {
    /// The column from `source` for the value at `field_indices`.
    fn find(self, field_indices: &[usize], source: ColumnSource) -> Option<(&'a ArrayRef, &'a ColumnType)> {
        // The columns that identify the row come first. The others are sorted by their field indices, except
        // that the presence flag of a flattened struct follows its members.
        let identifier_count =
            self.layouts.iter().take_while(|layout| layout.source.identifies_row()).count();
        let is_before = |layout: &ColumnLayout| {
            *layout.field_indices < *field_indices
                && !(layout.source == ColumnSource::Present
                    && field_indices.starts_with(&layout.field_indices))
        };
        let start = identifier_count + self.layouts[identifier_count..].partition_point(is_before);
        self.layouts[start..]
            .iter()
            .zip(self.arrays.get(start..)?)
            .take_while(|(layout, _)| layout.field_indices.starts_with(field_indices))
            .find(|(layout, _)| layout.field_indices == field_indices && layout.source == source)
            .map(|(layout, array)| (array, &layout.ty))
    }
}

struct TableJoiner<'a> {
    tables: &'a [TableLayout],
    batches: &'a [RecordBatch],
}

impl TableJoiner<'_> {
    fn join_struct<'s>(
        &self,
        structure: &'s StructSchema,
        stored: StoredColumns<'_>,
        parent_indices: &[usize],
        parent_path: &str,
    ) -> Result<Members<'s>> {
        let mut members = Vec::new();
        for (index, field) in structure.members().iter().enumerate() {
            if matches!(field.role, FieldRole::Computed(_) | FieldRole::ExternalTag | FieldRole::Variant(_)) {
                continue;
            }
            let field_indices = [parent_indices, &[index]].concat();
            let path = PathSegment::Key(&field.name).append_to(parent_path);
            let values = self.join_value(&field.schema, stored, &field_indices, &path)?;
            let flags = stored.find(&field_indices, ColumnSource::Present).map(|(flags, _)| flags);
            members.push(build_member(structure, index, values, flags)?);
        }
        if let Some(union) = structure.as_union() {
            members.extend(self.join_variants(union, stored, parent_indices, parent_path)?);
        }
        Ok(Members(members))
    }

    fn join_variants<'s>(
        &self,
        union: UnionFields<'s>,
        stored: StoredColumns<'_>,
        parent_indices: &[usize],
        parent_path: &str,
    ) -> Result<Vec<Member<'s>>> {
        let tag_indices = [parent_indices, &[union.tag_index()]].concat();
        let (tags, _) =
            stored.find(&tag_indices, ColumnSource::Value).ok_or_else(|| make_layout_error(parent_path))?;
        let selection = Selection::from_tags(union, tags);
        let mut members = Vec::new();
        for (variant_index, variant) in union.variants.iter().enumerate() {
            let path = PathSegment::Key(&variant.name).append_to(parent_path);
            let table_index =
                variant.variant_table().and_then(|_| self.tables.iter().position(|table| table.path == path));
            if let Some(table_index) = table_index {
                let rows = selection.number_rows(variant_index);
                let batch = &self.batches[table_index];
                let detail =
                    StoredColumns { layouts: &self.tables[table_index].columns, arrays: batch.columns() };
                let fields = self.join_struct(union.get_variant(variant_index), detail, &[], &path)?;
                members.push(selection.select_variant(variant_index, ArrayData::VariantTable(fields, rows)));
            } else if variant.is_empty_variant() {
                members.push(selection.select_empty_variant(variant_index));
            } else {
                let field_indices = [parent_indices, &[union.get_member_index(variant_index)]].concat();
                let values = self.join_value(&variant.schema, stored, &field_indices, &path)?;
                members.push(selection.match_variant_column(variant_index, values));
            }
        }
        Ok(members)
    }

    /// Joins a value that is a column, a detail table, or a struct whose members are in `stored`.
    fn join_value<'s>(
        &self,
        schema: &'s ValueSchema,
        stored: StoredColumns<'_>,
        field_indices: &[usize],
        path: &str,
    ) -> Result<ArrayValues<'s>> {
        if let Some((array, column_type)) = stored.find(field_indices, ColumnSource::Value) {
            return self.join_column(schema, array, column_type, path);
        }
        let values = if let Type::List(list) = &schema.ty
            && let Some((counts, _)) = stored.find(field_indices, ColumnSource::Count)
        {
            self.join_detail_table(&list.element, counts, path)?
        } else {
            let structure = schema.ty.as_struct().ok_or_else(|| make_layout_error(path))?;
            let mut nulls = None;
            if let Some((flags, _)) = stored.find(field_indices, ColumnSource::Has) {
                let flags = flags.as_boolean_opt().ok_or_else(|| make_layout_error(path))?;
                nulls = Some(NullBuffer::new(flags.values().clone()));
            }
            ArrayValues::new(
                nulls,
                ArrayData::Struct(self.join_struct(structure, stored, field_indices, path)?),
            )
        };
        Ok(values.mark_decoded(schema))
    }

    fn join_detail_table<'s>(
        &self,
        element: &'s ValueSchema,
        counts: &ArrayRef,
        path: &str,
    ) -> Result<ArrayValues<'s>> {
        let counts = counts.as_primitive_opt::<UInt32Type>().ok_or_else(|| make_layout_error(path))?;
        let offsets =
            OffsetBuffer::<i64>::from_lengths(counts.iter().map(|count| count.unwrap_or(0) as usize));
        let table_index =
            self.tables.iter().position(|table| table.path == path).ok_or_else(|| make_layout_error(path))?;
        let batch = &self.batches[table_index];
        let stored = StoredColumns { layouts: &self.tables[table_index].columns, arrays: batch.columns() };
        let values = self.join_value(element, stored, &[], &PathSegment::AnyIndex.append_to(path))?;
        let items = Items { offsets, keys: None, values };
        Ok(ArrayValues::new(counts.nulls().cloned(), ArrayData::List(Box::new(items))))
    }

    /// Joins a value that is one column. A struct inside it may still be flattened or have a detail table.
    fn join_column<'s>(
        &self,
        schema: &'s ValueSchema,
        array: &ArrayRef,
        column_type: &ColumnType,
        path: &str,
    ) -> Result<ArrayValues<'s>> {
        let data = if let (Type::Struct(structure), ColumnType::Struct(layouts)) = (&schema.ty, column_type) {
            let arrays = array.as_struct_opt().ok_or_else(|| make_layout_error(path))?.columns();
            ArrayData::Struct(self.join_struct(structure, StoredColumns { layouts, arrays }, &[], path)?)
        } else if let ColumnType::List(item_type) = column_type {
            ArrayData::List(Box::new(self.join_items(schema, array, item_type, path)?))
        } else {
            return Ok(match_decoded_array(array, Some(schema), path)?.mark_decoded(schema));
        };
        Ok(ArrayValues::new(array.nulls().cloned(), data).mark_decoded(schema))
    }

    /// Joins the elements of a list column, or the entries of a map column.
    fn join_items<'s>(
        &self,
        schema: &'s ValueSchema,
        array: &ArrayRef,
        item_type: &ColumnType,
        path: &str,
    ) -> Result<Items<'s>> {
        let lists = array.as_list_opt::<i64>().ok_or_else(|| make_layout_error(path))?;
        let offsets = lists.offsets().clone();
        let items = slice_items(lists);
        let item_path = PathSegment::AnyIndex.append_to(path);
        if let Type::List(list) = &schema.ty {
            let values = self.join_column(&list.element, &items, item_type, &item_path)?;
            return Ok(Items { offsets, keys: None, values });
        }
        let (Type::Map(map), ColumnType::Struct(layouts), Some((keys, values))) =
            (&schema.ty, item_type, split_entries(&items))
        else {
            return Err(make_layout_error(path));
        };
        let values = self.join_column(&map.value, values, &layouts[1].ty, &item_path)?;
        Ok(Items { offsets, keys: Some(keys), values })
    }
}

fn make_layout_error(path: &str) -> Error {
    Mismatches::new(format!("`{path}` is not stored as the contract's table layout specifies")).into()
}
