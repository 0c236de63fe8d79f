//! Decoded columns as input values.

use std::cell::Cell;

use super::column::get_range;
use super::{Column, ColumnData};
use crate::model::{
    ChildKey, ChildVisitor, Container, FieldRole, StructSchema, Type, Value, ValueSchema, visit_variant,
};

/// The values of a column by row index. Access is fastest in ascending order.
pub(crate) struct ColumnValues<'a> {
    column: &'a Column,
    schema: &'a ValueSchema,
    /// The members of a struct, the element of a list, or the value of a map.
    children: Vec<ColumnValues<'a>>,
    /// Where the next row is expected in `valid_indices`.
    next_valid_index: Cell<usize>,
    /// Where the next row is expected in `explicit_null_indices`.
    next_null_index: Cell<usize>,
}

impl<'a> ColumnValues<'a> {
    /// The values of `column`, which was decoded with `schema`, in the form that the contract accepts.
    pub fn new(column: &'a Column, schema: &'a ValueSchema) -> Self {
        let mut children = Vec::new();
        if let Type::Struct(structure) = &schema.ty {
            for (member, field) in column.members().iter().zip(structure.members()) {
                children.push(Self::new(member, &field.schema));
            }
        } else if let (ColumnData::List { items, .. }, Type::List(list)) = (&column.data, &schema.ty) {
            children.push(Self::new(items, &list.element));
        } else if let (ColumnData::List { items, .. }, Type::Map(map)) = (&column.data, &schema.ty) {
            children.push(Self::new(&items.members()[1], &map.value));
        }
        Self { column, schema, children, next_valid_index: Cell::new(0), next_null_index: Cell::new(0) }
    }

    /// The value at `row`. That of an `encoded` column is decoded.
    pub fn get(&self, row: usize) -> Value<'_> {
        self.find_value_index(row).map_or(Value::Null, |index| self.get_stored(index))
    }

    #[inline(always)]
    fn find_value_index(&self, row: usize) -> Option<usize> {
        match &self.column.valid_indices {
            Some(rows) => find_row(rows, row, &self.next_valid_index),
            None => Some(row),
        }
    }

    fn is_explicit_null(&self, row: usize) -> bool {
        let rows = self.column.explicit_null_indices.as_deref().unwrap_or_default();
        find_row(rows, row, &self.next_null_index).is_some()
    }

    /// The value with this index among the non-null values.
    #[inline(always)]
    pub(super) fn get_stored(&self, index: usize) -> Value<'_> {
        let field_type = &self.schema.ty;
        match &self.column.data {
            ColumnData::Bool(values) => Value::Bool(values.get(index)),
            ColumnData::Int64(values) if matches!(field_type, Type::Int(integer) if !integer.width.signed) => {
                Value::Scaled { units: values[index].cast_unsigned().into(), scale: 0 }
            }
            ColumnData::Int64(values) => Value::from_units(values[index].into(), field_type),
            ColumnData::Int128(values) => Value::from_units(values[index], field_type),
            ColumnData::Float(values) => {
                let Type::Float(constraints) = field_type else {
                    unreachable!("a column matches its schema")
                };
                Value::Float(values[index], constraints)
            }
            ColumnData::String(strings) if matches!(field_type, Type::Json(_)) => {
                Value::Json(strings.get(index))
            }
            ColumnData::String(strings) => Value::String(strings.get(index)),
            ColumnData::Binary(values) => Value::Binary(values.as_slices().get(index)),
            ColumnData::Dictionary { codes, values } => Value::String(values.get(codes[index] as usize)),
            ColumnData::List { .. } if matches!(field_type, Type::List(_)) => Value::Array(self, index),
            ColumnData::List { .. } | ColumnData::Struct { .. } => Value::Object(self, index),
        }
    }

    /// Visits the value with this index among the non-null values, or null, as a child.
    #[inline(always)]
    fn visit_as_child(&self, key: ChildKey<'_>, index: Option<usize>, visit: &mut ChildVisitor<'_>) {
        let Some(index) = index else { return visit(key, Value::Null) };
        let value = self.get_stored(index);
        visit(key, if self.schema.encoded { Value::Decoded(&value) } else { value });
    }

    fn visit_members(&self, structure: &StructSchema, row: usize, visit: &mut ChildVisitor<'_>) {
        for (index, (member, field)) in self.children.iter().zip(structure.members()).enumerate() {
            let value_index = member.find_value_index(row);
            if value_index.is_none() {
                let is_null =
                    if field.track_presence { member.is_explicit_null(row) } else { field.schema.nullable };
                if !is_null {
                    continue;
                }
            }
            let key = match &field.role {
                FieldRole::Declared => ChildKey::Field(structure, index),
                FieldRole::Variant(_) if let Some(index) = value_index => {
                    visit_variant(field, member.get_stored(index), visit);
                    continue;
                }
                FieldRole::Computed(_) | FieldRole::ExternalTag | FieldRole::Variant(_) => continue,
                FieldRole::Extra => ChildKey::Extra,
            };
            member.visit_as_child(key, value_index, visit);
        }
    }
}

impl Container for ColumnValues<'_> {
    fn visit_children(&self, row: usize, visit: &mut ChildVisitor<'_>) {
        if let Type::Struct(structure) = &self.schema.ty {
            return self.visit_members(structure, row, visit);
        }
        let ColumnData::List { ends, items } = &self.column.data else { return };
        let keys = items.members().first().filter(|_| matches!(self.schema.ty, Type::Map(_)));
        let values = &self.children[0];
        for index in get_range(ends, row) {
            let key = if let Some(Column { data: ColumnData::String(keys), .. }) = keys {
                ChildKey::Entry(Some(keys.get(index)))
            } else {
                ChildKey::Element
            };
            values.visit_as_child(key, values.find_value_index(index), visit);
        }
    }
}

/// The index of `row` in the sorted `rows`. `hint` is tried before a binary search, and is then advanced.
#[inline(always)]
fn find_row(rows: &[u32], row: usize, hint: &Cell<usize>) -> Option<usize> {
    let row = row as u32;
    let mut index = hint.get();
    if rows.get(index) != Some(&row) {
        let is_in_gap =
            rows.get(index).is_none_or(|&next| next > row) && (index == 0 || rows[index - 1] < row);
        if is_in_gap {
            return None;
        }
        index = rows.binary_search(&row).inspect_err(|&next_index| hint.set(next_index)).ok()?;
    }
    hint.set(index + 1);
    Some(index)
}

impl Column {
    /// The same column of scalars, with null in place of each value that `schema.null_values` lists.
    pub fn apply_null_values(self, schema: &ValueSchema) -> Self {
        let values = ColumnValues::new(&self, schema);
        let mut buffer = String::new();
        let mut is_null = |index: u32| match values.get_stored(index as usize) {
            Value::Float(value, _) if schema.is_non_finite_null(value) => true,
            value => schema.is_null_value(value, &mut buffer),
        };
        let (rows, indices): (Vec<u32>, Vec<u32>) =
            self.iter_valid_rows().filter(|&(_, index)| !is_null(index)).unzip();
        Self { valid_indices: Some(rows), explicit_null_indices: None, data: self.data.take(&indices) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_row_agrees_with_binary_search_for_every_hint() {
        let rows = [1, 2, 5, 9];
        for initial_hint in 0..=rows.len() {
            for row in 0..11 {
                let hint = Cell::new(initial_hint);
                assert_eq!(find_row(&rows, row as usize, &hint), rows.binary_search(&row).ok());
                assert!(hint.get() <= rows.len());
            }
        }
    }
}
