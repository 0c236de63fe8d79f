//! Imports the `logicalType` of a property.

use indenture_runtime::json::Document;

use super::java_dates::convert_to_strftime;
use super::options::TypeOptions;
use super::{PropertyRole, import_fields, import_property, to_text};
use crate::draft::Draft;
use crate::import::importer::{Importer, join_pointer};

/// The keys that describe nested values, each with the logical type and the contract type that it implies.
const NESTING_KEYS: [(&str, &str, &str); 3] =
    [("properties", "object", "struct"), ("items", "array", "list"), ("map", "map", "map")];

pub(super) fn import_type(
    importer: &mut Importer,
    property: &Document,
    pointer: &str,
) -> Result<Draft, String> {
    let mut options = TypeOptions::new(property, pointer);
    let nesting_keys: Vec<_> = NESTING_KEYS
        .into_iter()
        .filter(|(key, ..)| property.get(key).is_some_and(|nested| *nested != Document::Array(Vec::new())))
        .collect();
    let declared_type = property.get("logicalType").map(to_text);
    let implied_type = nesting_keys.first().map(|&(_, logical_type, _)| logical_type);
    let physical_type = property.get("physicalType").map(to_text).unwrap_or_default().to_lowercase();
    let mut draft = match declared_type.as_deref().or(implied_type) {
        None if matches!(physical_type.as_str(), "" | "json" | "jsonb" | "variant") => {
            Draft::from_type("json")
        }
        None => {
            fall_back_to_json(importer, &join_pointer(pointer, "physicalType"), "there is no `logicalType`")
        }
        Some("boolean") => Draft::from_type("bool"),
        Some("string") => import_string(importer, &mut options, &physical_type),
        Some("integer") => import_number(importer, &mut options, true, &physical_type, pointer),
        Some("number") => import_number(importer, &mut options, false, &physical_type, pointer),
        Some(logical_type @ ("date" | "time" | "timestamp")) => {
            import_temporal(importer, &mut options, logical_type)
        }
        Some("array") => {
            let mut list = Draft::from_type("list");
            options.apply_length_bounds(importer, &mut list, "Items");
            list.set_flag_if("unique", matches!(options.take_bool("uniqueItems"), Some((true, _))));
            list.with_nested("of", import_element(importer, property, "items", pointer)?)
        }
        Some("object") if !property.get_items("properties").is_empty() => {
            let fields = import_fields(importer, property, pointer)?;
            options.consume_required(&fields);
            importer.finish_struct(Draft::from_type("struct"), fields)
        }
        Some("object" | "map") => {
            let map = property.get("map").unwrap_or(&Document::Null);
            import_map(importer, &mut options, map, &join_pointer(pointer, "map"))?
        }
        Some(unknown) => fall_back_to_json(
            importer,
            &join_pointer(pointer, "logicalType"),
            &format!("`{unknown}` is unknown"),
        ),
    };
    for (key, _, contract_type) in nesting_keys {
        if !draft.has_type(contract_type) {
            let message = "it doesn't apply to the `logicalType`, and is not enforced";
            importer.report_gap(&mut draft, &join_pointer(pointer, key), message);
        }
    }
    options.report_unused(importer, &mut draft);
    Ok(draft)
}

fn fall_back_to_json(importer: &mut Importer, pointer: &str, reason: &str) -> Draft {
    let mut draft = Draft::from_type("json");
    importer.report_gap(&mut draft, pointer, format!("{reason}, so any value is accepted"));
    draft
}

/// Imports the element under `key` in `parent`, which is at `pointer`. An absent one accepts any value.
fn import_element(
    importer: &mut Importer,
    parent: &Document,
    key: &str,
    pointer: &str,
) -> Result<Draft, String> {
    let property = parent.get(key).unwrap_or(&Document::Null);
    let definition = import_property(importer, property, &join_pointer(pointer, key), PropertyRole::Element)?;
    Ok(importer.finish_element(definition))
}

fn import_map(
    importer: &mut Importer,
    options: &mut TypeOptions<'_>,
    map: &Document,
    pointer: &str,
) -> Result<Draft, String> {
    let mut draft = Draft::from_type("map");
    options.apply_length_bounds(importer, &mut draft, "Properties");
    if map.get("key").is_some() {
        let keys = import_element(importer, map, "key", pointer)?;
        if keys.has_type("string") {
            draft.set_key_constraints(keys);
        } else {
            importer.report_gap(
                &mut draft,
                &join_pointer(pointer, "key"),
                "a map key can have only string constraints",
            );
        }
    }
    Ok(draft.with_nested("of", import_element(importer, map, "value", pointer)?))
}

/// The parameters of a physical type such as `decimal(10, 2)`, if its name is one of `type_names`.
fn parse_type_parameters(physical_type: &str, type_names: &[&str]) -> Option<Vec<usize>> {
    let (name, parameters) = physical_type.strip_suffix(')')?.split_once('(')?;
    if !type_names.contains(&name.trim()) {
        return None;
    }
    parameters.split(',').map(|parameter| parameter.trim().parse().ok()).collect()
}

fn import_string(importer: &mut Importer, options: &mut TypeOptions<'_>, physical_type: &str) -> Draft {
    let mut draft = Draft::from_type("string");
    options.apply_length_bounds(importer, &mut draft, "Length");
    if let Some(&[length]) =
        parse_type_parameters(physical_type, &["varchar", "nvarchar", "varchar2", "char"]).as_deref()
    {
        importer.add_bound(&mut draft, "max_length", &length.into(), &options.pointer);
    }
    if let Some((pattern, pointer)) = options.take("pattern") {
        importer.add_pattern(&mut draft, pattern, &pointer);
    }
    if let Some((format, pointer)) = options.take("format") {
        importer.add_constraint(&mut draft, "format", format.clone(), &pointer);
    }
    draft
}

fn import_number(
    importer: &mut Importer,
    options: &mut TypeOptions<'_>,
    is_integer: bool,
    physical_type: &str,
    pointer: &str,
) -> Draft {
    let build_decimal = |precision: usize, scale: usize| {
        Draft::from_type("decimal").with("precision", precision).with("scale", scale)
    };
    let mut fall_back_to_widest = |pointer: &str, type_name: &str| {
        let mut widest = if is_integer { build_decimal(38, 0) } else { Draft::from_type("float64") };
        importer.report_gap(&mut widest, pointer, format!("no type is exactly `{type_name}`"));
        widest
    };
    let physical_pointer = join_pointer(pointer, "physicalType");
    let name = physical_type.split(['(', ' ']).next().unwrap_or_default();
    let is_decimal = matches!(name, "decimal" | "numeric" | "dec" | "bignumeric" | "bigdecimal")
        || name == "number" && (is_integer || physical_type != name);
    // With a decimal, an integer format is an additional limit, which stays unused and is reported.
    let uses_format =
        !is_decimal || options.get("format").is_some_and(|format| to_text(format).starts_with('f'));
    let format = if uses_format { options.take("format") } else { None };
    let (format, format_pointer) =
        format.map(|(format, pointer)| (to_text(format), pointer)).unwrap_or_default();
    let needs_64_bits = matches!(name, "bigint" | "bigserial" | "long" | "int64" | "int8" | "uint32");
    let is_unsigned = physical_type.ends_with("unsigned");

    let mut draft = match format.split_at_checked(1) {
        _ if is_decimal => match parse_type_parameters(physical_type, &[name]).as_deref() {
            Some(&[precision @ 1..=38] | &[precision @ 1..=38, 0]) => build_decimal(precision, 0),
            Some(&[precision @ 1..=38, scale]) if scale <= precision && !is_integer => {
                build_decimal(precision, scale)
            }
            _ => fall_back_to_widest(&physical_pointer, physical_type),
        },
        // These are decimal types whose precision and scale depend on the database.
        None if !is_integer && (name.ends_with("money") || name.starts_with("decimal")) => {
            fall_back_to_widest(&physical_pointer, physical_type)
        }
        None | Some(("f", "64")) if !is_integer => Draft::from_type("float64"),
        Some(("f", "32")) if !is_integer => Draft::from_type("float32"),
        None if name == "uint64" || needs_64_bits && is_unsigned => Draft::from_type("uint64"),
        None if needs_64_bits || is_unsigned => Draft::from_type("int64"),
        None => Draft::from_type("int32"),
        Some(("i", bits @ ("8" | "16" | "32" | "64"))) => Draft::from_type(&format!("int{bits}")),
        Some(("u", bits @ ("8" | "16" | "32" | "64"))) => Draft::from_type(&format!("uint{bits}")),
        Some(_) => fall_back_to_widest(&format_pointer, &format),
    };
    options.apply_bounds(importer, &mut draft);
    if let Some((divisor, pointer)) = options.take("multipleOf") {
        importer.add_constraint(&mut draft, "multiple_of", divisor.clone(), &pointer);
    }
    draft
}

fn import_temporal(importer: &mut Importer, options: &mut TypeOptions<'_>, logical_type: &str) -> Draft {
    let java_format = options.take("format");
    let format = java_format.as_ref().and_then(|(format, _)| convert_to_strftime(format.as_str()?));
    let timezone = options.take_bool("timezone");
    let has_specifier = |specifier| format.as_ref().is_some_and(|format| format.contains(specifier));
    let has_offset = match &format {
        Some(_) => Some(has_specifier("%z") || has_specifier("%#z")),
        None => timezone.as_ref().map(|(has_timezone, _)| *has_timezone),
    };
    // Before version 3.1, `date` was the only temporal type.
    let is_datetime = logical_type == "timestamp" || logical_type == "date" && has_specifier("%M");
    let mut draft = Draft::from_type(if is_datetime { "datetime" } else { logical_type });
    if is_datetime && has_offset == Some(false) {
        draft.set("zone", "none");
    }
    if is_datetime && has_specifier("%.9f") {
        draft.set("unit", "ns");
    }
    if let Some((has_timezone, pointer)) = timezone
        && has_timezone != (is_datetime && has_offset == Some(true))
    {
        importer.report_unenforced(&mut draft, &pointer, &Document::Bool(has_timezone));
    }
    if has_offset == Some(true) {
        // A default time zone applies only to values without an offset.
        options.take("defaultTimezone");
    }
    if let Some((java_format, pointer)) = java_format {
        match format.as_deref() {
            Some("%Y-%m-%d") if draft.has_type("date") => {}
            Some(format) => importer.add_constraint(&mut draft, "format", format.into(), &pointer),
            None => {
                let message = format!("{java_format} has no strftime equivalent, so ISO 8601 is expected");
                importer.report_gap(&mut draft, &pointer, message);
            }
        }
    }
    options.apply_bounds(importer, &mut draft);
    draft
}
