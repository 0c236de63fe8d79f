//! Assigns the names that the variants of a union need.

use std::collections::HashSet;

use heck::ToUpperCamelCase;
use indenture_runtime::model::UnionFields;

use super::Draft;
use super::names::{NameAllocator, Scope, allocate_name, assign_column_names, suggest_rust_name};
use crate::rust::names;

impl NameAllocator {
    /// Assigns the names of the shared fields and the variants of `union`.
    pub(super) fn assign_union_names(&mut self, union: &mut Draft, scope: Scope<'_>) {
        let tag = union.get_str("tag").unwrap_or(UnionFields::EXTERNAL_TAG).to_owned();
        assign_member_columns(union, &tag, scope);
        if let Some(fields) = union.get_nested_mut("fields") {
            // The struct of the shared fields has an enum that is named after the tag.
            self.reserve_type_name(scope.type_name.to_owned() + &tag.to_upper_camel_case());
            self.assign_field_names(fields, scope);
        }
        let mut used_names = HashSet::new();
        for (name, variant) in union.get_nested_mut("variants").into_iter().flat_map(Draft::iter_nested_mut) {
            let get_type_name =
                |rust_name: &str| scope.type_name.to_owned() + &rust_name.to_upper_camel_case();
            let rust_name = allocate_name(&[suggest_rust_name(name, names::to_type_name)], |candidate| {
                !used_names.contains(candidate)
                    && (variant.is_empty() || self.reserve_type_name(get_type_name(candidate)))
            });
            if Some(&rust_name) != names::to_type_name(name).as_ref() {
                variant.set("rust", rust_name.as_str());
            }
            let is_table = variant.get("table").is_some();
            self.assign_table_name(variant, name, scope);
            let type_name = &get_type_name(&rust_name);
            let variant_scope =
                Scope { is_row: is_table || scope.is_row, type_name, field_name: name, ..scope };
            self.assign_definition_names(variant, variant_scope);
            used_names.insert(rust_name);
        }
    }
}

/// Makes the columns of the `tag`, the shared fields and the variants of `union` distinct.
fn assign_member_columns(union: &mut Draft, tag: &str, scope: Scope<'_>) {
    const SECTIONS: [&str; 2] = ["fields", "variants"];
    let mut members = Draft::from_iter([(tag, Draft::default())]);
    let starts = SECTIONS.map(|key| {
        let start = members.entries.len();
        if let Some(section) = union.get_nested_mut(key) {
            members.entries.append(&mut section.entries);
        }
        start
    });
    assign_column_names(&mut members, scope);
    for (key, start) in SECTIONS.into_iter().zip(starts).rev() {
        if let Some(section) = union.get_nested_mut(key) {
            section.entries = members.entries.split_off(start);
        }
    }
}
