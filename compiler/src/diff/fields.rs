//! Changes to a struct: its fields and its policy for unknown fields.

use std::collections::BTreeSet;

use indenture_runtime::model::{Field, StructSchema, Type, UnknownPolicy, ValueSchema};
use indenture_runtime::validate::StoredRecord;

use super::differ::{ContractDiffer, Location, have_same_order};
use super::rules::*;
use super::unions::get_effective_policy;
use crate::rust::names;

impl<'a> ContractDiffer<'a> {
    /// `parent_policies` are the old and the new policy of the enclosing struct, which have been compared.
    pub fn compare_structs(
        &mut self,
        location: &Location<'a>,
        old: &'a StructSchema,
        new: &'a StructSchema,
        parent_policies: [UnknownPolicy; 2],
    ) {
        if self.compare_tagging(location, old, new) {
            return;
        }
        // A union's policy takes effect, and is compared, in its variants and nested structs.
        let policies = if old.is_union() { parent_policies } else { [old.unknown(), new.unknown()] };
        if policies != parent_policies {
            self.compare_unknown_policies(location, old, new);
        }
        for old_field in old.as_union().map_or(old.fields(), |union| union.shared) {
            let new_field = new.find_field_index(&old_field.name).map(|index| &new.fields()[index]);
            let schemas = [Some(&old_field.schema), new_field.map(|field| &field.schema)];
            let mut location = location.enter_field(&old_field.name, schemas);
            location.is_read_by_rule |= self.new.key_paths().contains(&location.path);
            match new_field {
                Some(new_field) => self.compare_fields(&location, old_field, new_field, policies),
                None => self.report_removed_field(
                    &location,
                    old_field,
                    get_effective_policy(new, UnknownPolicy::Reject),
                ),
            }
        }
        for field in new.fields().iter().filter(|field| old.find_field_index(&field.name).is_none()) {
            let location = location.enter_field(&field.name, [None, Some(&field.schema)]);
            self.report_added_field(&location, field, get_effective_policy(old, UnknownPolicy::Drop));
        }
        if let (Some(old), Some(new)) = (old.as_union(), new.as_union()) {
            self.compare_variants(location, old, new, parent_policies);
        }
        let [old_names, new_names] = [old, new]
            .map(|structure| structure.members().iter().map(|field| field.name.as_str()).collect::<Vec<_>>());
        if !have_same_order(&old_names, &new_names) {
            let is_pivot = self.is_pivot();
            let change =
                self.report(&FIELDS_REORDERED, &location.path, "the columns are in a different order");
            change.breaks.producers = is_pivot;
        }
        self.compare_unknown_fields(location, old, new);
        self.compare_input_names(location, old, new);
        self.compare_computed(location, old, new);
        self.compare_checks(location, old.checks(), new.checks());
    }

    fn compare_unknown_policies(&mut self, location: &Location<'a>, old: &StructSchema, new: &StructSchema) {
        use UnknownPolicy::{Drop, Keep, Reject};
        let (rule, message) = match (old.unknown(), new.unknown()) {
            (Drop | Keep, Reject) => (&UNKNOWN_KEYS_REJECTED, "unknown fields are now rejected"),
            (Reject, Drop | Keep) => (&UNKNOWN_KEYS_ALLOWED, "unknown fields are no longer rejected"),
            (Drop, Keep) => return self.report_unconvertible_columns(location),
            (Keep, Drop) => {
                if location.is_read_by_rule && location.path.contains("[]") {
                    let message =
                        "under `unique`, elements that differ only in unknown fields are now duplicates";
                    self.report(&RULE_ADDED, &location.path, message);
                }
                return;
            }
            (Reject, Reject) | (Drop, Drop) | (Keep, Keep) => return,
        };
        // The witness needs a field that neither struct declares.
        let mut unknown_name = "other".to_owned();
        while old.declares_key(&unknown_name) || new.declares_key(&unknown_name) {
            unknown_name.push('_');
        }
        let change =
            self.report_with_witness(rule, &location.enter_field(&unknown_name, [None, None]), message);
        change.path.clone_from(&location.path);
    }

    fn report_removed_field(&mut self, location: &Location<'a>, field: &Field, new_policy: UnknownPolicy) {
        let change = self.report_stored_value_change(&FIELD_REMOVED, location, "the field was removed");
        change.breaks.producers |= new_policy == UnknownPolicy::Reject;
        if new_policy == UnknownPolicy::Keep {
            self.report_kept_columns(location, &field.schema);
        }
    }

    fn report_added_field(&mut self, location: &Location<'a>, field: &Field, old_policy: UnknownPolicy) {
        if field.is_required() {
            self.report_with_witness(&REQUIRED_FIELD_ADDED, location, "the new field is required");
            return;
        }
        let mut message = "a new field; upgrade the validators before producers send it".to_owned();
        if old_policy != UnknownPolicy::Reject {
            message += ", and check that no producer already uses its name";
        }
        self.report(&OPTIONAL_FIELD_ADDED, &location.path, message);
        // Under `unknown: keep`, elements could already differ in nothing but an undeclared field.
        if location.is_in_unique_list && old_policy != UnknownPolicy::Keep {
            let message =
                "under `unique`, elements may now differ only in this field, so the other fields can repeat";
            self.report(&RULE_REMOVED, &location.path, message);
        }
    }

    fn compare_fields(
        &mut self,
        location: &Location<'a>,
        old: &'a Field,
        new: &'a Field,
        parent_policies: [UnknownPolicy; 2],
    ) {
        // `compare_tables` compares `column`.
        let Field {
            name,
            schema,
            role: _,
            optional: _,
            default,
            default_function: _,
            track_presence,
            column: _,
            rust,
        } = old;
        match (old.is_required(), new.is_required()) {
            (false, true) => {
                _ = self.report_with_witness(&MADE_REQUIRED, location, "the field is now required")
            }
            (true, false) => {
                _ = self.report_with_witness(&MADE_OPTIONAL, location, "the field may now be absent")
            }
            _ if *default != new.default
                && !StoredRecord::from_default(old).agrees_with(&StoredRecord::from_default(new)) =>
            {
                let [old_default, new_default] = [default, &new.default]
                    .map(|default| default.as_ref().map_or_else(|| "null".to_owned(), ToString::to_string));
                self.report_stored_value_change(
                    &DEFAULT_CHANGED,
                    location,
                    format!("an absent field was stored as {old_default}, and is now {new_default}"),
                );
            }
            _ => {}
        }
        if *track_presence != new.track_presence && !old.is_required() && !new.is_required() {
            self.report_stored_value_change(
                &RUST_CHANGED,
                location,
                "`track_presence` differs, and with it the Rust type",
            );
        }
        self.compare_rust_names(
            &location.path,
            [rust, &new.rust].map(|rust| rust.clone().or_else(|| names::to_field_name(name))),
        );
        if location.is_read_by_rule && default.is_some() && !schema.nullable && new.schema.nullable {
            let message = "an empty CSV cell or a null in an input column no longer takes the default, \
                so a rule that reads the field can reject the record";
            self.report(&NULL_REPLACES_DEFAULT, &location.path, message);
        }
        self.compare_schemas(location, schema, &new.schema, parent_policies);
    }

    pub fn compare_schemas(
        &mut self,
        location: &Location<'a>,
        old: &'a ValueSchema,
        new: &'a ValueSchema,
        parent_policies: [UnknownPolicy; 2],
    ) {
        self.compare_descriptions(&location.path, &old.description, &new.description);
        if matches!(old.ty, Type::Struct(_) | Type::Enum(_)) {
            self.compare_rust_names(
                &location.path,
                [old, new].map(|schema| names::to_type_name(schema.type_name.as_ref()?)),
            );
        }
        match (old.nullable, new.nullable) {
            (true, false) => _ = self.report_with_witness(&NULL_FORBIDDEN, location, "null is now rejected"),
            (false, true) => _ = self.report_with_witness(&NULL_ALLOWED, location, "it may now be null"),
            _ => {}
        }
        if list_null_values(old) != list_null_values(new) {
            self.report_stored_value_change(&NULL_VALUES_CHANGED, location, "different values mean null");
            self.compare_null_cells(location, old, new);
        }
        if old.encoded != new.encoded {
            self.report_with_witness(
                &RULE_CHANGED,
                location,
                if new.encoded { "it is now `encoded`" } else { "it is no longer `encoded`" },
            );
        }
        self.compare_types(location, &old.ty, &new.ty, parent_policies);
    }
}

/// Returns the `null_values` of `schema` in the form in which they are matched.
fn list_null_values(schema: &ValueSchema) -> BTreeSet<String> {
    // A string field compares a number by its text, so `1` and `1.0` differ.
    let is_string = matches!(schema.ty, Type::String(_));
    let values = schema.null_values.iter().cloned();
    values.map(|value| if is_string { value } else { value.canonical() }.to_string()).collect()
}
