//! Imports enums, and the quality rules that allow no exception and therefore apply to each record.

use indenture_runtime::json::Document;

use super::{NESTED_TYPES, to_text};
use crate::draft::Draft;
use crate::import::importer::{Definition, Importer, build_value_test, join_pointer};

/// The metric of `rule`, under its version 3.1 name, if its threshold is zero and no argument qualifies it.
fn get_strict_metric(rule: &Document) -> Option<&str> {
    let arguments = rule.get("arguments").map_or(&[][..], Document::entries);
    if arguments.iter().any(|(key, _)| key != "validValues" && key != "pattern") {
        return None;
    }
    let thresholds: Vec<_> = rule.entries().iter().filter(|(key, _)| key.starts_with("must")).collect();
    let are_all_zero = thresholds.iter().all(|(key, threshold)| {
        matches!(key.as_str(), "mustBe" | "mustBeLessOrEqualTo") && to_text(threshold) == "0"
    });
    if !are_all_zero {
        return None;
    }
    match rule.get("metric").or(rule.get("rule"))?.as_str()? {
        "validValues" => Some("invalidValues"),
        _ if thresholds.is_empty() => None,
        "duplicateCount" => Some("duplicateValues"),
        metric => Some(metric),
    }
}

pub(super) fn is_unique(property: &Document) -> bool {
    property.is_set("unique")
        || property.get_items("quality").iter().any(|rule| get_strict_metric(rule) == Some("duplicateValues"))
}

pub(super) fn make_required(draft: &mut Draft) {
    draft.remove("optional");
    draft.remove("nullable");
}

/// Applies the `enum` and the `quality` rules of `property`.
pub(super) fn apply_rules(
    importer: &mut Importer,
    mut draft: Draft,
    property: &Document,
    pointer: &str,
) -> Definition {
    let mut value_list = property.get("enum").map(|entries| {
        let values: Vec<_> =
            entries.items().iter().map(|entry| entry.get("value").unwrap_or(entry)).collect();
        (join_pointer(pointer, "enum"), values)
    });
    let mut enforced_indices = Vec::new();
    for (index, rule) in property.get_items("quality").iter().enumerate() {
        let arguments = rule.get("arguments").unwrap_or(rule);
        let rule_pointer = join_pointer(&join_pointer(pointer, "quality"), index);
        match (get_strict_metric(rule), arguments.get("validValues"), arguments.get("pattern")) {
            (Some("nullValues"), ..) => make_required(&mut draft),
            // This becomes the primary key, or is reported with the other uniqueness constraints.
            (Some("duplicateValues"), ..) => {}
            (Some("invalidValues"), Some(Document::Array(values)), None) if value_list.is_none() => {
                value_list = Some((rule_pointer, values.iter().collect()));
            }
            (Some("invalidValues"), None, Some(pattern)) => {
                importer.add_pattern(&mut draft, pattern, &rule_pointer)
            }
            _ => continue,
        }
        enforced_indices.push(index);
    }
    report_unenforced_rules(importer, &mut draft, property, pointer, &enforced_indices);
    match value_list {
        Some((pointer, values)) => apply_value_list(importer, draft, &values, &pointer),
        None => draft.into(),
    }
}

fn apply_value_list(
    importer: &mut Importer,
    mut draft: Draft,
    values: &[&Document],
    pointer: &str,
) -> Definition {
    let mut values: Vec<_> = values.iter().copied().cloned().collect();
    if draft.has_any_type(NESTED_TYPES) {
        importer.report_unenforced(&mut draft, pointer, &Document::Array(values));
        return draft.into();
    }
    values.retain(|value| *value != Document::Null);
    if draft.has_type("string") {
        // In YAML, an unquoted string such as `1` is parsed as another type.
        values = values.iter().map(|value| Document::String(to_text(value))).collect();
    }
    let accepts = build_value_test(&draft);
    if let Some(value) = values.iter().find(|value| !accepts(value)) {
        importer.report_gap(&mut draft, pointer, format!("it lists {value}, which its type rejects"));
    }
    importer.restrict_values(draft, &values.iter().collect::<Vec<_>>(), pointer)
}

/// Reports every relationship of `property`, and its quality rules other than those at `enforced_indices`.
pub(super) fn report_unenforced_rules(
    importer: &mut Importer,
    draft: &mut Draft,
    property: &Document,
    pointer: &str,
    enforced_indices: &[usize],
) {
    for key in ["quality", "relationships"] {
        for (index, rule) in property.get_items(key).iter().enumerate() {
            if key != "quality" || !enforced_indices.contains(&index) {
                importer.report_unenforced(draft, &join_pointer(&join_pointer(pointer, key), index), rule);
            }
        }
    }
}
