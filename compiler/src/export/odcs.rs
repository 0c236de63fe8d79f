//! ODCS 3.1.
//!
//! Each definition is written with the standard's keys and imported again. Whatever then differs from the
//! contract is added as custom properties, so the round trip is exact by construction.

use indenture_runtime::Contract;
use indenture_runtime::constraints::TemporalKind;
use indenture_runtime::json::Document;
use indenture_runtime::model::Type;

use super::definition::{Definition, expand_shorthand};
use super::{Exported, Loss, format_generated_notice};
use crate::ecma;
use crate::import::Importer;
use crate::import::odcs::{self, CUSTOM_KEY_PREFIX, OMIT_KEY, PropertyRole};

type Entries = Vec<(&'static str, Document)>;

/// The keys other than constraints that affect validation or stored values. Other tools ignore them as
/// custom properties, so they are losses.
const BEHAVIOR_KEYS: &[&str] = &[
    "type",
    "unknown",
    "default",
    "normalize",
    "coerce",
    "null_values",
    "csv",
    "encoded",
    "unit",
    "computed",
    "pivot",
    "of",
    "nullable",
    "optional",
];

/// Generates an ODCS contract with one object: the record, or a pivot's long table.
pub fn to_odcs(contract: &Contract) -> Exported {
    let mut record = Definition::from_contract(contract);
    let mut losses = Vec::new();
    let primary_key = record.document.get_items("key");
    let is_top_level_field = |name: &Document| {
        record.document.get("fields").and_then(|fields| fields.get(name.as_str()?)).is_some()
    };
    // A primary key with a nested field becomes a custom property.
    let primary_key = if primary_key.iter().all(is_top_level_field) { primary_key } else { &[] };

    let mut object = vec![("name", contract.name().into()), ("logicalType", "object".into())];
    if let Some(description) = record.document.get("description") {
        object.push(("description", description.clone()));
    }
    object.push(("properties", build_properties(&record, primary_key, &mut losses)));

    // The default for `unknown` differs on import, so the policy must be explicit.
    if record.document.get("unknown").is_none()
        && let Document::Object(entries) = &mut record.document
    {
        entries.push(("unknown".to_owned(), "reject".into()));
    }
    let imported =
        odcs::import_contract(&mut Importer::default(), &build_contract(contract, object.clone()), None);
    add_custom_properties(&mut object, &record, &imported.unwrap_or_default().to_document(), &mut losses);
    losses.extend(contract.hooks().iter().map(|hook| Loss::new("", hook)));
    let yaml = build_contract(contract, object).to_yaml();
    Exported { text: format!("# {}\n{yaml}", format_generated_notice(contract)), losses }
}

fn build_contract(contract: &Contract, object: Entries) -> Document {
    Document::from_entries([
        ("apiVersion", "v3.1.0".into()),
        ("kind", "DataContract".into()),
        ("id", contract.name().into()),
        ("name", contract.name().into()),
        ("version", contract.header().version.as_str().into()),
        ("status", "active".into()),
        ("schema", Document::Array(vec![Document::from_entries(object)])),
    ])
}

fn build_properties(parent: &Definition<'_>, primary_key: &[Document], losses: &mut Vec<Loss>) -> Document {
    let mut properties = Vec::new();
    for (name, field) in parent.list_fields() {
        let mut entries = vec![("name", name.into())];
        if let Some(index) = primary_key.iter().position(|key_name| key_name.as_str() == Some(name)) {
            entries.push(("primaryKey", Document::Bool(true)));
            entries.push(("primaryKeyPosition", (index + 1).into()));
        }
        properties.push(build_property(entries, &field, PropertyRole::Field { is_required: false }, losses));
    }
    Document::Array(properties)
}

/// Builds the property for `definition`, starting with `entries`.
fn build_property(
    mut entries: Entries,
    definition: &Definition<'_>,
    role: PropertyRole,
    losses: &mut Vec<Loss>,
) -> Document {
    let document = &definition.document;
    let ty = &definition.schema.ty;
    if let Some(description) = document.get("description") {
        entries.push(("description", description.clone()));
    }
    if let Some(logical_type) = get_logical_type(ty) {
        entries.push(("logicalType", logical_type.into()));
    }
    if let Type::Decimal(decimal) = ty {
        entries.push((
            "physicalType",
            Document::String(format!("decimal({},{})", decimal.precision, decimal.scale)),
        ));
    }
    let is_required = ["optional", "nullable", "default"].iter().all(|key| document.get(key).is_none());
    entries.push(("required", Document::Bool(is_required)));
    let options = build_type_options(definition);
    if !options.is_empty() {
        entries.push(("logicalTypeOptions", Document::from_entries(options)));
    }
    match ty {
        Type::Struct(_) => entries.push(("properties", build_properties(definition, &[], losses))),
        Type::List(_) => {
            if let Some(element) = definition.get_element() {
                entries.push(("items", build_property(Vec::new(), &element, PropertyRole::Element, losses)));
            }
        }
        Type::Enum(enum_values) => {
            let valid_values = enum_values.values().iter().map(String::as_str).collect();
            let quality_rule = Document::from_entries([
                ("metric", "invalidValues".into()),
                ("arguments", Document::from_entries([("validValues", valid_values)])),
                ("mustBe", 0.into()),
            ]);
            entries.push(("quality", Document::Array(vec![quality_rule])));
        }
        Type::Bool { .. }
        | Type::Int(_)
        | Type::Float(_)
        | Type::Decimal(_)
        | Type::String(_)
        | Type::Binary(_)
        | Type::Temporal(_)
        | Type::Map(_)
        | Type::Json(_) => {}
    }
    let imported =
        odcs::import_property(&mut Importer::default(), &Document::from_entries(entries.clone()), "", role);
    let imported = imported.map_or(Document::Null, |property| property.draft.to_document());
    add_custom_properties(&mut entries, definition, &imported, losses);
    Document::from_entries(entries)
}

fn get_logical_type(ty: &Type) -> Option<&'static str> {
    Some(match ty {
        Type::Json(_) => return None,
        Type::Bool { .. } => "boolean",
        Type::Int(_) => "integer",
        Type::Float(_) | Type::Decimal(_) => "number",
        Type::String(_) | Type::Binary(_) | Type::Enum(_) => "string",
        Type::Temporal(temporal) => match temporal.kind {
            TemporalKind::Date => "date",
            TemporalKind::Time => "time",
            TemporalKind::Datetime { .. } => "timestamp",
            TemporalKind::Duration { .. } => "string",
        },
        Type::List(_) => "array",
        Type::Struct(_) | Type::Map(_) => "object",
    })
}

/// Builds `logicalTypeOptions`. A constraint that is not written here becomes a custom property.
fn build_type_options(definition: &Definition<'_>) -> Entries {
    let copy_keys = |key_pairs: &[(&str, &'static str)]| -> Entries {
        let copy_key = |&(key, odcs_key)| Some((odcs_key, definition.document.get(key)?.clone()));
        key_pairs.iter().filter_map(copy_key).collect()
    };
    let mut options = copy_keys(&[
        ("min", "minimum"),
        ("max", "maximum"),
        ("exclusive_min", "exclusiveMinimum"),
        ("exclusive_max", "exclusiveMaximum"),
        ("multiple_of", "multipleOf"),
    ]);
    match &definition.schema.ty {
        Type::Int(int) => {
            let prefix = if int.width.signed { 'i' } else { 'u' };
            options.push(("format", Document::String(format!("{prefix}{}", int.width.bits))));
        }
        Type::Float(float) => options.push(("format", if float.is_float32 { "f32" } else { "f64" }.into())),
        Type::Temporal(temporal) => match temporal.kind {
            TemporalKind::Datetime { utc, .. } => options.push(("timezone", Document::Bool(utc))),
            // A duration is a string, which has no bounds in ODCS.
            TemporalKind::Duration { .. } => options.clear(),
            TemporalKind::Date | TemporalKind::Time => {}
        },
        // The constraints apply to the normalized value, which ODCS can't express.
        Type::String(string) if !string.normalize.is_empty() => {}
        Type::String(string) => {
            options.extend(copy_keys(&[
                ("min_length", "minLength"),
                ("max_length", "maxLength"),
                ("format", "format"),
            ]));
            if let Some(pattern) =
                string.pattern.as_ref().and_then(|pattern| ecma::convert_to_ecma(pattern.as_str()))
            {
                options.push(("pattern", Document::String(pattern)));
            }
        }
        Type::List(_) => {
            options.extend(copy_keys(&[
                ("min_length", "minItems"),
                ("max_length", "maxItems"),
                ("unique", "uniqueItems"),
            ]));
        }
        Type::Map(_) => {
            options.extend(copy_keys(&[("min_length", "minProperties"), ("max_length", "maxProperties")]))
        }
        Type::Bool { .. }
        | Type::Decimal(_)
        | Type::Binary(_)
        | Type::Enum(_)
        | Type::Struct(_)
        | Type::Json(_) => {}
    }
    options
}

/// Appends to `entries` the custom properties that turn the `imported` definition into the `expected` one.
fn add_custom_properties(
    entries: &mut Entries,
    expected: &Definition<'_>,
    imported: &Document,
    losses: &mut Vec<Loss>,
) {
    let imported = expand_shorthand(imported);
    let is_list = imported.get("type") == Some(&"list".into());
    let mut overrides = Vec::new();
    for (key, value) in expected.document.entries() {
        // Fields and list elements are nested properties, with custom properties of their own.
        let is_nested = key == "fields" || key == "of" && is_list;
        if !is_nested && imported.get(key) != Some(value) {
            overrides.push((key.as_str(), value.clone()));
        }
    }
    let imported_keys = imported.entries().iter().map(|(key, _)| key.as_str());
    let omitted_keys: Vec<_> = imported_keys.filter(|key| expected.document.get(key).is_none()).collect();

    for &key in overrides.iter().map(|(key, _)| key).chain(&omitted_keys) {
        // An imported pattern can have different text with the same meaning.
        let is_equivalent_pattern = key == "pattern" && imported.get(key).is_some();
        if !is_equivalent_pattern && (expected.is_constraint_key(key) || BEHAVIOR_KEYS.contains(&key)) {
            losses.push(Loss::new(&expected.path, key));
        }
    }
    if !omitted_keys.is_empty() {
        overrides.push((OMIT_KEY, omitted_keys.into_iter().collect()));
    }
    if !overrides.is_empty() {
        let properties = overrides.into_iter().map(|(key, value)| {
            Document::from_entries([
                ("property", Document::String(format!("{CUSTOM_KEY_PREFIX}{key}"))),
                ("value", value),
            ])
        });
        entries.push(("customProperties", properties.collect()));
    }
}
