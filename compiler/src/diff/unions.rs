//! Changes to a union's tag and variants.

use indenture_runtime::model::{StructSchema, UnionFields, UnknownPolicy};

use super::differ::{ContractDiffer, Location};
use super::rules::*;
use crate::rust::names;

impl<'a> ContractDiffer<'a> {
    /// Reports a change to how the variant is identified, and returns whether there is one.
    pub fn compare_tagging(
        &mut self,
        location: &Location<'a>,
        old: &StructSchema,
        new: &StructSchema,
    ) -> bool {
        let [old_tagging, new_tagging] = [old, new].map(describe_tagging);
        let is_changed = old_tagging != new_tagging;
        if is_changed {
            self.report_with_witness(
                &TAG_CHANGED,
                location,
                format!("it was {old_tagging}, and is now {new_tagging}"),
            );
        }
        is_changed
    }

    /// `parent_policies` are those of the struct that encloses the union.
    pub fn compare_variants(
        &mut self,
        location: &Location<'a>,
        old: UnionFields<'a>,
        new: UnionFields<'a>,
        parent_policies: [UnknownPolicy; 2],
    ) {
        for old_variant in old.variants {
            let name = &old_variant.name;
            let Some((new_variant, _)) = new.find_variant(name) else {
                let location = location.enter_variant(old_variant, [Some(&old_variant.schema), None]);
                self.report_with_witness(&VARIANT_REMOVED, &location, "the variant was removed");
                continue;
            };
            let location =
                location.enter_variant(old_variant, [Some(&old_variant.schema), Some(&new_variant.schema)]);
            let rust_names = [old_variant, new_variant]
                .map(|variant| variant.rust.clone().or_else(|| names::to_type_name(name)));
            self.compare_rust_names(&location.path, rust_names);
            self.compare_schemas(&location, &old_variant.schema, &new_variant.schema, parent_policies);
            if old_variant.is_empty_variant() != new_variant.is_empty_variant() {
                self.report(
                    &RUST_CHANGED,
                    &location.path,
                    "the variant has data in only one of the Rust enums",
                );
            }
            // `compare_tables` sees any other new table by the column that it replaces.
            if let (None, Some(table)) = (old_variant.variant_table(), new_variant.variant_table())
                && old_variant.is_empty_variant()
            {
                self.report(&COLUMN_ADDED, &location.path, format!("the table `{}` is new", table.name));
            }
        }
        for variant in new.variants.iter().filter(|variant| old.find_variant(&variant.name).is_none()) {
            let location = location.enter_variant(variant, [None, Some(&variant.schema)]);
            self.report_with_witness(&VARIANT_ADDED, &location, "a new variant");
        }
        if old.shared.is_empty() != new.shared.is_empty() {
            self.report(
                &RUST_CHANGED,
                &location.path,
                "a union is an enum in Rust, and a struct if it has shared fields",
            );
        }
    }
}

fn describe_tagging(structure: &StructSchema) -> String {
    match structure.as_union() {
        None => "a struct".to_owned(),
        Some(union) if union.is_external() => "an externally tagged union".to_owned(),
        Some(union) => format!("a union with the tag `{}`", union.tag.name),
    }
}

/// The policy for a key that `structure` doesn't declare. That of a union is `preferred` if any variant has
/// it, and otherwise that of its first variant.
pub(super) fn get_effective_policy(structure: &StructSchema, preferred: UnknownPolicy) -> UnknownPolicy {
    match structure.as_union() {
        None => structure.unknown(),
        Some(union) if union.iter_variants().any(|(_, variant)| variant.unknown() == preferred) => preferred,
        Some(union) => union.get_variant(0).unknown(),
    }
}
