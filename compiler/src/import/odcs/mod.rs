//! Imports the Open Data Contract Standard, versions 3.0 to 3.2.

mod java_dates;
mod options;
mod quality;
mod types;

use indenture_runtime::json::Document;
use indenture_runtime::model::PivotOptions;
use indenture_runtime::util::parameter::Parameter;

use self::options::TypeOptions;
use super::importer::{Definition, Importer, join_pointer};
use crate::draft::{Draft, to_contract_name};

/// The prefix of a contract key in `customProperties`.
pub(crate) const CUSTOM_KEY_PREFIX: &str = "indenture.";
/// The custom key that lists the keys to remove from an imported definition.
pub(crate) const OMIT_KEY: &str = "omit";

/// The types that can't be in a primary key, or be restricted to a list of values.
const NESTED_TYPES: &[&str] = &["struct", "list", "map", "json"];

/// What a property describes.
#[derive(Clone, Copy)]
pub(crate) enum PropertyRole {
    Field { is_required: bool },
    Element,
}

/// Imports the object called `object_name`, or else the first.
pub(crate) fn import_contract(
    importer: &mut Importer,
    document: &Document,
    object_name: Option<&str>,
) -> Result<Draft, String> {
    let objects = document.get_items("schema");
    let names: Vec<_> = objects.iter().map(get_name).collect();
    let index = match object_name {
        Some(object_name) => names
            .iter()
            .position(|name| name == object_name)
            .ok_or_else(|| format!("it has no object `{object_name}`, only: {}", names.join(", ")))?,
        None if names.is_empty() => return Err("it has no object under `schema`".to_owned()),
        None => 0,
    };
    let object = &objects[index];
    let mut draft = build_header(document, object);
    if object_name.is_none() {
        for (index, name) in names.iter().enumerate().skip(1) {
            let assignment = Parameter::Object.format_assignment(name);
            let message = format!("a contract has one object; import this one with {assignment}");
            importer.report_gap(&mut draft, &join_pointer("#/schema", index), message);
        }
    }
    let mut draft = import_record(importer, draft, object, &join_pointer("#/schema", index))?;
    apply_custom_properties(&mut draft, object);
    Ok(if draft.get("pivot").is_some() { convert_to_pivot(draft) } else { draft })
}

fn build_header(document: &Document, object: &Document) -> Draft {
    let declared_version = document.get("version").map(to_text).unwrap_or_default();
    let candidates =
        ["", ".0", ".0.0"].map(|suffix| declared_version.trim_start_matches('v').to_owned() + suffix);
    let version = candidates.iter().find(|version| semver::Version::parse(version).is_ok());
    let mut draft =
        Draft::new_contract(&to_contract_name(&get_name(object)), version.map_or("1.0.0", String::as_str));
    if version.is_none() {
        draft.add_comment(format!("The version was `{declared_version}`, which is not a semantic version."));
    }
    if let Some(description) = object.get("description") {
        draft.set("description", description.clone());
    }
    // The standard allows unknown fields.
    draft.with("unknown", "keep")
}

fn import_record(
    importer: &mut Importer,
    mut draft: Draft,
    object: &Document,
    pointer: &str,
) -> Result<Draft, String> {
    check_value_types(object, pointer)?;
    let mut fields = import_fields(importer, object, pointer)?;
    // Of a record's options, only `required` has an equivalent.
    let mut options = TypeOptions::new(object, pointer);
    options.consume_required(&fields);
    options.report_unused(importer, &mut draft);
    import_primary_key(importer, &mut draft, &mut fields, object, pointer);
    quality::report_unenforced_rules(importer, &mut draft, object, pointer, &[]);
    Ok(importer.finish_struct(draft, fields))
}

/// Sets `key` to the properties marked `primaryKey`, or else to the first that is required and unique.
fn import_primary_key(
    importer: &mut Importer,
    draft: &mut Draft,
    fields: &mut [(String, Definition)],
    object: &Document,
    pointer: &str,
) {
    let properties = object.get_items("properties");
    let pointer = join_pointer(pointer, "properties");
    let mut key_indices: Vec<_> =
        (0..properties.len()).filter(|&index| properties[index].is_set("primaryKey")).collect();
    key_indices.sort_by_key(|&index| {
        let rank = properties[index].get("primaryKeyPosition");
        rank.and_then(|rank| to_text(rank).parse().ok()).unwrap_or(u32::MAX)
    });
    for (index, property) in properties.iter().enumerate() {
        if !quality::is_unique(property) || key_indices == [index] {
            continue;
        }
        if key_indices.is_empty() && property.is_set("required") {
            key_indices.push(index);
        } else {
            let message = "uniqueness is enforced only for the primary key";
            importer.report_gap(&mut fields[index].1.draft, &join_pointer(&pointer, index), message);
        }
    }
    let is_unsupported =
        |field: &Draft| field.has_any_type(NESTED_TYPES) || field.has_any_type(&["float32", "float64"]);
    if key_indices.iter().any(|&index| is_unsupported(&fields[index].1.draft)) {
        importer.report_gap(
            draft,
            &pointer,
            "a primary key can't be a float or nested, so it is not enforced",
        );
    } else if !key_indices.is_empty() {
        draft.set("key", key_indices.iter().map(|&index| fields[index].0.as_str()).collect::<Document>());
        for index in key_indices {
            quality::make_required(&mut fields[index].1.draft);
        }
    }
}

fn import_fields(
    importer: &mut Importer,
    parent: &Document,
    pointer: &str,
) -> Result<Vec<(String, Definition)>, String> {
    let required_names =
        parent.get("logicalTypeOptions").map_or(&[][..], |options| options.get_items("required"));
    let pointer = join_pointer(pointer, "properties");
    let mut fields = Vec::new();
    for (index, property) in parent.get_items("properties").iter().enumerate() {
        let name = get_name(property);
        let role = PropertyRole::Field {
            is_required: required_names.iter().any(|required| to_text(required) == name),
        };
        fields.push((name, import_property(importer, property, &join_pointer(&pointer, index), role)?));
    }
    Ok(fields)
}

pub(crate) fn import_property(
    importer: &mut Importer,
    property: &Document,
    pointer: &str,
    role: PropertyRole,
) -> Result<Definition, String> {
    importer.count_definition()?;
    check_value_types(property, pointer)?;
    let mut draft = types::import_type(importer, property, pointer)?;
    let is_element = matches!(role, PropertyRole::Element);
    if !property.is_set("required") && !matches!(role, PropertyRole::Field { is_required: true }) {
        draft.set_flag_if("optional", !is_element);
        draft.set("nullable", Document::Bool(true));
    }
    // Only top-level fields can be in the primary key.
    let is_nested = is_element || pointer.matches("/properties/").count() > 1;
    if is_nested && (quality::is_unique(property) || property.is_set("primaryKey")) {
        importer.report_gap(&mut draft, pointer, "uniqueness is not enforced for a nested value");
    }
    let mut definition = quality::apply_rules(importer, draft, property, pointer);
    if let Some(description) = property.get("description") {
        definition.draft.set("description", description.clone());
    }
    apply_custom_properties(&mut definition.draft, property);
    Ok(definition)
}

/// A constraint whose value has the wrong type would otherwise be ignored.
fn check_value_types(property: &Document, pointer: &str) -> Result<(), String> {
    for (key, value) in property.entries() {
        let (is_valid, expected) = match key.as_str() {
            "required" | "unique" | "primaryKey" => (matches!(value, Document::Bool(_)), "true or false"),
            "enum" => (matches!(value, Document::Array(_)), "a list"),
            "properties" | "quality" | "relationships" => {
                (matches!(value, Document::Array(_) | Document::Null), "a list")
            }
            "logicalTypeOptions" | "items" | "map" => {
                (matches!(value, Document::Object(_) | Document::Null), "a mapping")
            }
            _ => continue,
        };
        if !is_valid {
            return Err(format!("{} must be {expected}", join_pointer(pointer, key)));
        }
    }
    Ok(())
}

/// Applies the contract keys that the standard has no equivalent for.
fn apply_custom_properties(draft: &mut Draft, property: &Document) {
    for custom in property.get_items("customProperties") {
        let key = custom.get("property").and_then(|name| name.as_str()?.strip_prefix(CUSTOM_KEY_PREFIX));
        match (key, custom.get("value")) {
            (Some(OMIT_KEY), Some(keys)) => {
                for key in keys.items().iter().filter_map(Document::as_str) {
                    draft.remove(key);
                }
            }
            (Some(key), Some(value)) => draft.set(key, value.clone()),
            _ => {}
        }
    }
}

/// A pivot is exported as its long table, whose primary key is the index followed by the metric name.
fn convert_to_pivot(mut long_table: Draft) -> Draft {
    let document = long_table.to_document();
    let fields = document.get("fields").map_or(&[][..], Document::entries);
    let Some(([index @ .., (names_column, metrics)], values)) =
        fields.split_at_checked(document.get_items("key").len())
    else {
        return long_table;
    };
    let mut pivot = Draft::default().with("index", Document::Object(index.to_vec()));
    if names_column != PivotOptions::DEFAULT_NAMES_COLUMN {
        pivot.push("names", names_column.as_str());
    }
    pivot.push("metrics", metrics.get("values").cloned().unwrap_or(Document::Null));
    pivot.push("values", Document::Object(values.to_vec()));
    for (key, value) in document.get("pivot").map_or(&[][..], Document::entries) {
        pivot.push(key, value.clone());
    }
    for key in ["key", "fields", "pivot"] {
        long_table.remove(key);
    }
    long_table.with_nested("pivot", pivot)
}

fn get_name(property: &Document) -> String {
    property.get("name").map(to_text).unwrap_or_default()
}

/// The source text of a scalar, since YAML parses `1.0` and `true` as other types than string.
fn to_text(value: &Document) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
