//! Changes to the names and types of the input columns that a struct accepts.

use std::collections::{BTreeMap, BTreeSet};

use indenture_runtime::model::{FieldRole, InputType, StructSchema, Type, UnknownPolicy, ValueSchema};
use indenture_runtime::violation::path::PathSegment;

use super::differ::{ContractDiffer, Location};
use super::rules::*;

/// For each input column name, the keys of the members that it can match.
type NameIndex<'a> = BTreeMap<String, BTreeSet<&'a str>>;

impl ContractDiffer<'_> {
    /// Reports the typed columns that a new type refuses, although it accepts every JSON value of the old type.
    pub fn compare_input_types(&mut self, location: &Location<'_>, old: &ValueSchema, new: &ValueSchema) {
        let message = match new.ty {
            Type::Json(_) if !new.encoded && InputType::String.can_fill(&old.ty) => {
                "a String input column must now hold JSON text".to_owned()
            }
            Type::Json(_) => return self.report_kept_columns(location, old),
            Type::Bool { .. }
            | Type::Int(_)
            | Type::Float(_)
            | Type::Decimal(_)
            | Type::String(_)
            | Type::Binary(_)
            | Type::Enum(_)
            | Type::Temporal(_)
            | Type::Struct(_)
            | Type::List(_)
            | Type::Map(_) => {
                let is_refused = |input_type: &InputType| {
                    // A String column for an encoded field is JSON text, whatever the field's type.
                    let is_json_text = new.encoded && *input_type == InputType::String;
                    !is_json_text && input_type.can_fill(&old.ty) && !input_type.can_fill(&new.ty)
                };
                let Some(input_type) = InputType::list_all().into_iter().find(is_refused) else { return };
                format!("an input column of type {input_type} is now refused")
            }
        };
        self.report(&INPUT_TYPE_REFUSED, &location.path, message);
    }

    /// Reports that a value with the schema `old`, now stored as untyped JSON, could contain columns of any type.
    pub fn report_kept_columns(&mut self, location: &Location<'_>, old: &ValueSchema) {
        if drops_unknown_keys(old) {
            self.report_unconvertible_columns(location);
        }
    }

    /// Reports that the unknown columns at `location` were dropped, and must now be convertible to JSON.
    pub fn report_unconvertible_columns(&mut self, location: &Location<'_>) {
        let message = "unknown input columns were dropped and are now kept as JSON, so an Interval or Union column is refused";
        self.report(&INPUT_TYPE_REFUSED, &location.path, message);
    }

    /// Reports the input column names that match other members of `new` than of `old`.
    pub fn compare_input_names(&mut self, location: &Location<'_>, old: &StructSchema, new: &StructSchema) {
        self.compare_name_indexes(location, [old, new], "the input column", index_typed_names);
        if location.is_csv_row() {
            self.compare_name_indexes(
                location,
                [old, new],
                "a CSV column with any letter case of",
                index_csv_names,
            );
        }
    }

    fn compare_name_indexes(
        &mut self,
        location: &Location<'_>,
        [old, new]: [&StructSchema; 2],
        subject: &str,
        build_index: fn(&StructSchema) -> NameIndex<'_>,
    ) {
        let (old_index, new_index) = (build_index(old), build_index(new));
        let no_keys = BTreeSet::new();
        let is_retained =
            |key: &str| old.find_field_index(key).is_some() && new.find_field_index(key).is_some();
        for name in old_index.keys().chain(new_index.keys()).collect::<BTreeSet<_>>() {
            let old_keys = old_index.get(name).unwrap_or(&no_keys);
            let new_keys = new_index.get(name).unwrap_or(&no_keys);
            if old_keys == new_keys || old_keys.is_empty() && old.unknown() == UnknownPolicy::Reject {
                continue;
            }
            // Added and removed fields have their own rules.
            let retained_key = old_keys.union(new_keys).find(|key| is_retained(key));
            let is_refused_computed = new_keys.is_empty()
                && new.unknown() == UnknownPolicy::Reject
                && old.computed().any(|(_, field, _)| field.name == *name);
            let Some(key) = retained_key.copied().or(is_refused_computed.then_some(name.as_str())) else {
                continue;
            };
            let path = PathSegment::Key(key).append_to(&location.path);
            if new_keys.is_empty() {
                self.report(&INPUT_NAME_REMOVED, &path, format!("{subject} `{name}` no longer matches it"));
            } else {
                let message = format!(
                    "{subject} `{name}` matched {}, and now matches {}",
                    format_keys(old_keys),
                    format_keys(new_keys)
                );
                self.report(&INPUT_NAME_REASSIGNED, &path, message);
            }
        }
    }
}

/// A typed column matches a member's key, its `column`, or its presence flag.
fn index_typed_names(structure: &StructSchema) -> NameIndex<'_> {
    let mut index = NameIndex::new();
    for field in structure.members().iter().filter(|field| !matches!(field.role, FieldRole::Extra)) {
        let mut names = vec![field.name.clone(), field.column_name().to_owned()];
        if field.track_presence {
            names.push(format!("{}_present", field.column_name()));
        }
        for name in names {
            index.entry(name).or_default().insert(&field.name);
        }
    }
    index
}

/// A CSV column matches a field's key regardless of letter case and padding.
fn index_csv_names(structure: &StructSchema) -> NameIndex<'_> {
    let mut index = NameIndex::new();
    for field in structure.fields() {
        index.entry(field.name.trim().to_lowercase()).or_default().insert(&field.name);
    }
    index
}

fn format_keys(keys: &BTreeSet<&str>) -> String {
    if keys.is_empty() {
        return "no field".to_owned();
    }
    keys.iter().map(|key| format!("`{key}`")).collect::<Vec<_>>().join(" or ")
}

/// Whether a struct at any depth of `schema` has `unknown: drop`.
fn drops_unknown_keys(schema: &ValueSchema) -> bool {
    match &schema.ty {
        Type::Struct(structure) => {
            structure.unknown() == UnknownPolicy::Drop
                || structure.members().iter().any(|field| drops_unknown_keys(&field.schema))
        }
        Type::List(list) => drops_unknown_keys(&list.element),
        Type::Map(map) => drops_unknown_keys(&map.value),
        Type::Bool { .. }
        | Type::Int(_)
        | Type::Float(_)
        | Type::Decimal(_)
        | Type::String(_)
        | Type::Binary(_)
        | Type::Enum(_)
        | Type::Temporal(_)
        | Type::Json(_) => false,
    }
}
