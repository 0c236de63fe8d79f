//! Compares what two contracts make of the same typed rows.

use super::{DenseColumn, DenseData};
use crate::columnar::compare::are_arrays_identical;
use crate::model::{StructSchema, Type, ValueSchema};

impl DenseColumn {
    /// Whether every field that both schemas have has the same values in this column and in `other`.
    /// It may return false for equal values, but never true for different ones.
    pub fn agrees_with(&self, schema: &ValueSchema, other: &Self, other_schema: &ValueSchema) -> bool {
        if self.nulls != other.nulls {
            return false;
        }
        match ((&self.data, &schema.ty), (&other.data, &other_schema.ty)) {
            ((DenseData::Null, _), (DenseData::Null, _)) => true,
            ((DenseData::Scalars(array), _), (DenseData::Scalars(other_array), _)) => {
                let has_same_input = self.input_index.is_some() && self.input_index == other.input_index;
                has_same_input || are_arrays_identical(array, other_array)
            }
            (
                (DenseData::Struct(members), Type::Struct(fields)),
                (DenseData::Struct(other_members), Type::Struct(other_fields)),
            ) => {
                self.input_index == other.input_index
                    && do_members_agree((members, fields), (other_members, other_fields))
            }
            (
                (DenseData::List { items, .. }, ty),
                (DenseData::List { items: other_items, .. }, other_type),
            ) => {
                self.input_index.is_some()
                    && self.input_index == other.input_index
                    && do_items_agree((items, ty), (other_items, other_type))
            }
            _ => false,
        }
    }
}

fn do_members_agree(
    (columns, structure): (&[DenseColumn], &StructSchema),
    (other_columns, other_structure): (&[DenseColumn], &StructSchema),
) -> bool {
    let other_members = other_structure.members().iter().zip(other_columns);
    let other_members: hashbrown::HashMap<_, _> =
        other_members.map(|member| (&member.0.name, member)).collect();
    structure.members().iter().zip(columns).all(|(field, column)| {
        other_members.get(&field.name).is_none_or(|(other_field, other_column)| {
            let is_tracked = field.track_presence && other_field.track_presence;
            (!is_tracked || column.presence == other_column.presence)
                && column.agrees_with(&field.schema, other_column, &other_field.schema)
        })
    })
}

/// Compares the items of two lists or maps that come from one input column.
fn do_items_agree(
    (items, ty): (&DenseColumn, &Type),
    (other_items, other_type): (&DenseColumn, &Type),
) -> bool {
    if let (Type::List(list), Type::List(other_list)) = (ty, other_type) {
        return items.agrees_with(&list.element, other_items, &other_list.element);
    }
    // A key that a normalizer changes is suspect, so only the values can differ.
    matches!((ty, other_type), (Type::Map(map), Type::Map(other_map))
        if items.find_member(&[1]).agrees_with(&map.value, other_items.find_member(&[1]), &other_map.value))
}
