//! Tagged unions.
//!
//! A union is a [`StructSchema`] whose members are the shared fields, the tag, a struct for each variant
//! and the computed columns. It differs from other structs in two ways: exactly the variant that the tag
//! names is not null, and the input has a variant's fields beside the tag or under the variant's name.

use std::sync::Arc;

use super::{
    ChildKey, ChildVisitor, Field, FieldRole, PartitionValue, StructSchema, Type, UnknownPolicy, Value,
    ValueSchema,
};
use crate::constraints::{EnumValue, EnumValues};
use crate::json::Cursor;
use crate::util::name_table::NameTable;

/// The detail table that stores a variant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct VariantTable {
    /// The table's name.
    pub name: String,
    /// Overrides the names of the primary key's columns in the table, unless it is empty.
    pub parent_key: Vec<String>,
}

/// A union's members, grouped by role.
#[derive(Debug, Clone, Copy)]
pub struct UnionFields<'a> {
    /// The fields that every variant has.
    pub shared: &'a [Field],
    /// The enum of the variants' names. It is an input field unless the union [`Self::is_external`].
    pub tag: &'a Field,
    /// The values of `tag`.
    pub names: &'a EnumValues,
    /// A nullable struct for each of `names`.
    pub variants: &'a [Field],
}

impl<'a> UnionFields<'a> {
    /// The name of the tag column of an externally tagged union.
    pub const EXTERNAL_TAG: &'static str = "variant";

    /// Whether the input is an object whose only key names the variant.
    pub fn is_external(&self) -> bool {
        matches!(self.tag.role, FieldRole::ExternalTag)
    }

    /// The index of the tag in [`StructSchema::members`].
    pub fn tag_index(&self) -> usize {
        self.shared.len()
    }

    /// The index in [`StructSchema::members`] of the variant with `variant_index` in [`Self::variants`].
    pub fn get_member_index(&self, variant_index: usize) -> usize {
        self.tag_index() + 1 + variant_index
    }

    /// The fields of the variant with `variant_index` in [`Self::variants`].
    pub fn get_variant(&self, variant_index: usize) -> &'a StructSchema {
        self.variants[variant_index].schema.ty.as_struct().expect("a variant is a struct")
    }

    /// The variant called `name`, and its fields.
    pub fn find_variant(&self, name: &str) -> Option<(&'a Field, &'a StructSchema)> {
        self.names.find_index(name).map(|index| (&self.variants[index], self.get_variant(index)))
    }

    /// The variant that the internal tag of the JSON object at `cursor` names, and its fields.
    pub fn find_inline_variant(&self, cursor: Cursor<'_>) -> Option<(&'a Field, &'a StructSchema)> {
        if self.is_external() {
            return None;
        }
        self.find_variant(cursor.find_string_member(&self.tag.name, &mut String::new())?)
    }

    /// Each variant, and its fields.
    pub fn iter_variants(self) -> impl Iterator<Item = (&'a Field, &'a StructSchema)> + Clone {
        self.variants.iter().enumerate().map(move |(index, variant)| (variant, self.get_variant(index)))
    }
}

/// The keys in the object of an internally tagged variant that belong to its union.
#[derive(Debug)]
pub(crate) struct SharedKeys {
    /// The shared fields and the tag.
    input_keys: NameTable,
    /// The keys that only `accepted.ndjson` has: computed columns and the columns of reserved names.
    annotated_keys: Vec<String>,
}

impl SharedKeys {
    /// Whether `key` is one of them. `is_annotated` is whether the object is from `accepted.ndjson`.
    pub fn contains(&self, key: &str, is_annotated: bool) -> bool {
        self.input_keys.find_index(key).is_some()
            || is_annotated && self.annotated_keys.iter().any(|name| name == key)
    }
}

impl Field {
    /// A variant of a union. `schema` is a struct.
    pub fn new_variant(name: &str, schema: ValueSchema, table: Option<VariantTable>) -> Self {
        Self { role: FieldRole::Variant(table.map(Box::new)), optional: true, ..Self::new(name, schema) }
    }

    /// Whether it is a variant of a union.
    pub fn is_variant(&self) -> bool {
        matches!(self.role, FieldRole::Variant(_))
    }

    /// Whether it is a variant without members, which has no column because the tag says everything.
    pub fn is_empty_variant(&self) -> bool {
        self.is_variant() && self.schema.ty.as_struct().is_some_and(|fields| fields.members().is_empty())
    }

    /// Whether it is a variant whose fields are in the same object as its union's tag.
    pub fn is_inline_variant(&self) -> bool {
        self.schema.ty.as_struct().is_some_and(StructSchema::is_inline_variant)
    }

    /// The detail table of a variant.
    pub fn variant_table(&self) -> Option<&VariantTable> {
        if let FieldRole::Variant(table) = &self.role { table.as_deref() } else { None }
    }
}

impl StructSchema {
    /// A union of `variants`, which are from [`Field::new_variant`]. Without a `tag` it is externally tagged,
    /// and `shared` must be empty. `unknown` is the policy that the variants inherit.
    pub fn new_union(
        shared: Vec<Field>,
        tag: Option<&str>,
        variants: Vec<Field>,
        unknown: UnknownPolicy,
    ) -> Self {
        let names =
            variants.iter().map(|variant| EnumValue { value: variant.name.clone(), ..Default::default() });
        let tag_schema = ValueSchema::new(Type::Enum(EnumValues::new(names.collect())));
        let tag_index = shared.len();
        let mut fields = shared;
        let mut other_members = Vec::new();
        match tag {
            Some(name) => fields.push(Field::new(name, tag_schema)),
            None => other_members.push(Field {
                role: FieldRole::ExternalTag,
                ..Field::new(UnionFields::EXTERNAL_TAG, tag_schema)
            }),
        }
        other_members.extend(variants);
        // Unknown fields belong to the selected variant, so the union has no `_extra`.
        let mut union = Self::new(fields, UnknownPolicy::Reject);
        union.unknown = unknown;
        union.members.extend(other_members);
        union.tag_index = Some(tag_index);
        union.share_keys_with_variants();
        union
    }

    /// Whether it is a union.
    #[inline(always)]
    pub fn is_union(&self) -> bool {
        self.tag_index.is_some()
    }

    /// Its tag and variants, if it is a union.
    #[inline]
    pub fn as_union(&self) -> Option<UnionFields<'_>> {
        let (shared, rest) = self.members.split_at(self.tag_index?);
        let [tag @ Field { schema: ValueSchema { ty: Type::Enum(names), .. }, .. }, rest @ ..] = rest else {
            unreachable!("a union's tag is an enum")
        };
        Some(UnionFields { shared, tag, names, variants: &rest[..names.len()] })
    }

    /// Whether it is a variant whose fields are in the same object as its union's tag.
    #[inline(always)]
    pub fn is_inline_variant(&self) -> bool {
        self.shared_keys.is_some()
    }

    /// Whether `key` names one of its fields or, in an inline variant, one of its union's.
    pub fn declares_key(&self, key: &str) -> bool {
        self.find_field_index(key).is_some()
            || self.shared_keys.as_ref().is_some_and(|keys| keys.contains(key, false))
    }

    /// The index of the variant that a partition directory selects.
    pub(crate) fn find_partition_variant(&self) -> Option<usize> {
        let field = self.partition_fields.iter().find(|field| Some(field.index) == self.tag_index)?;
        let PartitionValue::String(name) = &field.value else { return None };
        self.as_union()?.names.find_index(name)
    }

    /// Gives each inline variant the union's current keys.
    pub(super) fn share_keys_with_variants(&mut self) {
        if self.as_union().is_none_or(|union| union.is_external()) {
            return;
        }
        let reserved_names = [super::layout::SOURCE_FILE, super::layout::SOURCE_LINE];
        let reserved = self.fields().iter().filter(|field| reserved_names.contains(&field.name.as_str()));
        let annotated = reserved.chain(self.computed().map(|(_, field, _)| field));
        let keys = Arc::new(SharedKeys {
            input_keys: self.names.clone(),
            annotated_keys: annotated.map(|field| field.column_name().to_owned()).collect(),
        });
        for variant in self.members.iter_mut().filter(|member| member.is_variant()) {
            if let Type::Struct(fields) = &mut variant.schema.ty {
                fields.shared_keys = Some(Arc::clone(&keys));
            }
        }
    }
}

/// Visits the struct `value` of the selected `variant` as the input has it: its fields as children of the
/// union, or in an externally tagged union as one child.
pub(crate) fn visit_variant(variant: &Field, value: Value<'_>, visit: &mut ChildVisitor<'_>) {
    match value {
        Value::Object(fields, row) if variant.is_inline_variant() => {
            fields.visit_children(row, visit);
        }
        _ => visit(ChildKey::Name(&variant.name), value),
    }
}
