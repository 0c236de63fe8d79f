//! Applies formulas to sparse columns, by copying their operands into dense ones.

use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};

use super::apply_formulas;
use crate::columnar::arrow::build_array;
use crate::columnar::column::{compose_indices, gather, iter_ranges, scatter};
use crate::columnar::schema::build_data_type;
use crate::columnar::{Bitmap, Column, ColumnData, DenseColumn, DenseData};
use crate::model::{Access, FieldRole, StructSchema, Type, ValueSchema};

impl Column {
    /// Replaces the computed members of each struct in this column of `schema`, at every depth, and
    /// returns the rows that a formula rejects, in ascending order. All other values must be valid.
    pub fn apply_formulas(&mut self, schema: &ValueSchema) -> Vec<u32> {
        let mut value_indices = match (&mut self.data, &schema.ty) {
            (ColumnData::Struct { len, members }, Type::Struct(structure)) => {
                apply_struct_formulas(structure, members, *len)
            }
            (ColumnData::List { ends, items }, Type::List(list)) => {
                find_parent_lists(ends, items.apply_formulas(&list.element))
            }
            (ColumnData::List { ends, items }, Type::Map(map)) => {
                let ColumnData::Struct { members, .. } = &mut items.data else { return Vec::new() };
                find_parent_lists(ends, members[1].apply_formulas(&map.value))
            }
            _ => Vec::new(),
        };
        value_indices.sort_unstable();
        value_indices.dedup();
        match &self.valid_indices {
            Some(rows) => gather(rows, &value_indices),
            None => value_indices,
        }
    }
}

/// The index of the list that holds each of `item_rows`.
fn find_parent_lists(ends: &[usize], item_rows: Vec<u32>) -> Vec<u32> {
    item_rows.into_iter().map(|row| ends.partition_point(|&end| end <= row as usize) as u32).collect()
}

/// Returns the rejected rows in any order.
fn apply_struct_formulas(structure: &StructSchema, members: &mut [Column], row_count: usize) -> Vec<u32> {
    let fields = structure.members();
    let mut suspect_rows = Vec::new();
    for (member, field) in members.iter_mut().zip(fields) {
        suspect_rows.extend(member.apply_formulas(&field.schema));
    }
    if !structure.has_formulas {
        return suspect_rows;
    }
    let mut operands = vec![DenseColumn::new_null(row_count); members.len()];
    for formula in structure.iter_formulas() {
        formula.expr.visit_paths(&mut |path| {
            if let [Access::Member(index), rest @ ..] = path
                && !matches!(fields[*index].role, FieldRole::Computed(_))
            {
                load_operand(&mut operands[*index], &members[*index], &fields[*index].schema, None, rest);
            }
        });
    }
    let mut dense = DenseColumn::new(row_count, None, DenseData::Struct(operands));
    suspect_rows.extend(apply_formulas(structure, &mut dense).set_indices_u32());
    for (index, field, _) in structure.computed() {
        members[index] = store_computed(dense.get_descendant(&[Access::Member(index)]), &field.schema);
    }
    suspect_rows
}

/// Copies the values at `path` in `column`, and their ancestors, to the parts of `dense` that are still
/// [`DenseData::Null`]. Inside a struct that has nulls, the rows of `column` are at `parent_indices`.
fn load_operand(
    dense: &mut DenseColumn,
    column: &Column,
    schema: &ValueSchema,
    parent_indices: Option<&[u32]>,
    path: &[Access],
) {
    let valid_indices = compose_indices(parent_indices, column.valid_indices.as_deref());
    let valid_indices = valid_indices.as_deref().filter(|indices| indices.len() < dense.row_count);
    if matches!(dense.data, DenseData::Null) {
        *dense = convert_without_children(&column.data, schema, valid_indices, dense.row_count);
        if let Some(null_indices) = &column.explicit_null_indices {
            let null_indices = compose_indices(parent_indices, Some(null_indices));
            let [has_value, is_null] = [valid_indices, null_indices.as_deref()]
                .map(|indices| BooleanBuffer::from(Bitmap::from_indices(indices, dense.row_count)));
            dense.presence = Some(&has_value | &is_null);
        }
    }
    match (path, &mut dense.data, &column.data, &schema.ty) {
        ([Access::Member(index), rest @ ..], DenseData::Struct(targets), _, Type::Struct(structure)) => {
            let member_schema = &structure.members()[*index].schema;
            load_operand(&mut targets[*index], &column.members()[*index], member_schema, valid_indices, rest);
        }
        (
            [Access::Element(_), rest @ ..],
            DenseData::List { items: target, .. },
            ColumnData::List { items, .. },
            Type::List(list),
        ) => load_operand(target, items, &list.element, None, rest),
        _ => {}
    }
}

/// A dense column of `row_count` rows with `data` at `valid_indices`. Its members or items are null.
fn convert_without_children(
    data: &ColumnData,
    schema: &ValueSchema,
    valid_indices: Option<&[u32]>,
    row_count: usize,
) -> DenseColumn {
    let dense_data = if let ColumnData::Struct { members, .. } = data {
        DenseData::Struct(vec![DenseColumn::new_null(row_count); members.len()])
    } else if let ColumnData::List { ends, .. } = data {
        let mut lengths: Vec<_> = iter_ranges(ends).map(|range| range.len()).collect();
        if let Some(valid_indices) = valid_indices {
            lengths = scatter(&lengths, valid_indices, row_count);
        }
        let items = Box::new(DenseColumn::new_null(ends.last().copied().unwrap_or(0)));
        DenseData::List { offsets: OffsetBuffer::from_lengths(lengths), items }
    } else {
        let data_type = build_data_type(&schema.ty.column_type());
        let array = build_array(data.clone().into(), &data_type, row_count, valid_indices);
        DenseData::Scalars(array.expect("a column has the representation of its field's type"))
    };
    let nulls =
        valid_indices.map(|indices| NullBuffer::new(Bitmap::from_indices(Some(indices), row_count).into()));
    DenseColumn::new(row_count, nulls, dense_data)
}

/// The `computed` column as the record validator would have built it.
fn store_computed(computed: &DenseColumn, schema: &ValueSchema) -> Column {
    let DenseData::Scalars(array) = &computed.data else { unreachable!("a computed column holds scalars") };
    let mut column = Column::from_array(array, schema, crate::columnar::StringStorage::Copied);
    if let Some(nulls) = &computed.nulls {
        let valid_indices: Vec<_> = nulls.inner().set_indices_u32().collect();
        column.data = column.data.take(&valid_indices);
        column.valid_indices = Some(valid_indices);
    } else if schema.nullable {
        column.valid_indices = Some((0..computed.row_count as u32).collect());
    }
    column
}
