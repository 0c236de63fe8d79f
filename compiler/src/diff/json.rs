//! Changes to the constraints of a `json` value, or of a struct's unknown fields.

use indenture_runtime::json::Document;
use indenture_runtime::model::{JsonConstraints, StructSchema};

use super::differ::{ContractDiffer, Location};
use super::rules::*;

impl ContractDiffer<'_> {
    /// The definitions inside the constraints are compared for equality only.
    pub fn compare_json(&mut self, location: &Location<'_>, old: &JsonConstraints, new: &JsonConstraints) {
        let old = old.to_document();
        let new = new.to_document();
        let added_entries = new.entries().iter().filter(|(key, _)| old.get(key).is_none());
        for (key, _) in old.entries().iter().chain(added_entries) {
            if let Some((rule, action)) = classify_change(key, old.get(key), new.get(key)) {
                self.report_with_witness(rule, location, format!("`{key}` {action}"));
            }
        }
    }

    pub fn compare_unknown_fields(
        &mut self,
        location: &Location<'_>,
        old: &StructSchema,
        new: &StructSchema,
    ) {
        let [old, new] = [old, new].map(|structure| {
            let constraints = structure.get_extra_constraints()?;
            constraints.to_document().get("all_of").cloned()
        });
        if let Some((rule, action)) = classify_change("unknown_fields", old.as_ref(), new.as_ref()) {
            self.report_with_witness(rule, location, format!("`unknown_fields` {action}"));
        }
    }
}

/// The rule for a change of `key` from `old` to `new`, and the predicate of its message.
fn classify_change(
    key: &str,
    old: Option<&Document>,
    new: Option<&Document>,
) -> Option<(&'static Rule, &'static str)> {
    let (old, new) = match (old, new) {
        _ if old == new => return None,
        (Some(old), Some(new)) => (old, new),
        (None, _) => return Some((&RULE_ADDED, "was added")),
        (_, None) => return Some((&RULE_REMOVED, "was removed")),
    };
    let is_subset =
        |left: &Document, right: &Document| left.items().iter().all(|item| right.items().contains(item));
    match (key, is_subset(old, new), is_subset(new, old)) {
        ("constants" | "any_of", true, false) => Some((&RULE_REMOVED, "has more entries")),
        ("constants" | "any_of", false, true) => Some((&RULE_ADDED, "has fewer entries")),
        ("all_of" | "none_of", true, false) => Some((&RULE_ADDED, "has more entries")),
        ("all_of" | "none_of", false, true) => Some((&RULE_REMOVED, "has fewer entries")),
        ("constants" | "any_of" | "all_of" | "none_of", true, true) => {
            Some((&DOCUMENTATION_CHANGED, "has the same entries in a different order"))
        }
        _ => Some((&RULE_CHANGED, "differs")),
    }
}
