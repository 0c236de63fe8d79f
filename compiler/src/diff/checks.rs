//! Changes to a struct's computed columns and checks.

use indenture_runtime::model::{Check, StructSchema};
use indenture_runtime::violation::path::PathSegment;

use super::differ::{ContractDiffer, Location};
use super::formulas::are_equivalent;
use super::rules::*;

impl ContractDiffer<'_> {
    pub fn compare_computed(&mut self, location: &Location<'_>, old: &StructSchema, new: &StructSchema) {
        for (_, old_field, old_formula) in old.computed() {
            let path = PathSegment::Key(&old_field.name).append_to(&location.path);
            let Some((_, new_field, new_formula)) =
                new.computed().find(|(_, field, _)| field.name == old_field.name)
            else {
                self.report(&COMPUTED_CHANGED, &path, "the computed column was removed");
                continue;
            };
            if !are_equivalent(&old_formula.source, &new_formula.source) {
                let input_path = PathSegment::Key(&old_field.name).append_to(&location.input_path);
                let location = Location {
                    path,
                    input_path,
                    is_read_by_rule: new_field.schema.is_captured(),
                    ..location.clone()
                };
                let message = format!("it was `{}`, and is now `{}`", old_formula.source, new_formula.source);
                self.report_stored_value_change(&COMPUTED_CHANGED, &location, message);
            }
        }
        for (_, new_field, _) in new.computed() {
            if !old.computed().any(|(_, field, _)| field.name == new_field.name) {
                let path = PathSegment::Key(&new_field.name).append_to(&location.path);
                let message =
                    "a new computed column; a record for which it overflows or divides by zero is rejected";
                self.report(&COMPUTED_ADDED, &path, message);
            }
        }
    }

    /// Matches checks by their conditions first, and then by name.
    pub fn compare_checks(&mut self, location: &Location<'_>, old: &[Check], new: &[Check]) {
        let locate_check = |check: &Check| Location {
            path: PathSegment::Key(&check.name).append_to(&location.path),
            input_path: PathSegment::Key(&check.name).append_to(&location.input_path),
            ..location.clone()
        };
        for old_check in old {
            let location = locate_check(old_check);
            let source = &old_check.formula.source;
            let same_name = find_by_name(new, &old_check.name);
            if has_equivalent(new, old_check) {
                if same_name.is_none() {
                    self.report(&DOCUMENTATION_CHANGED, &location.path, "the check was renamed");
                }
            } else if let Some(new_check) = same_name
                && !has_equivalent(old, new_check)
            {
                let message = format!("it was `{source}`, and is now `{}`", new_check.formula.source);
                self.report_with_witness(&CHECK_CHANGED, &location, message);
            } else {
                self.report_with_witness(
                    &CHECK_REMOVED,
                    &location,
                    format!("`{source}` need no longer hold"),
                );
            }
        }
        for new_check in new {
            let is_reported_as_changed =
                find_by_name(old, &new_check.name).is_some_and(|old_check| !has_equivalent(new, old_check));
            if !has_equivalent(old, new_check) && !is_reported_as_changed {
                let message = format!("`{}` must now hold", new_check.formula.source);
                self.report_with_witness(&CHECK_ADDED, &locate_check(new_check), message);
            }
        }
    }
}

fn find_by_name<'a>(checks: &'a [Check], name: &str) -> Option<&'a Check> {
    checks.iter().find(|check| check.name == name)
}

/// Whether one of `checks` has the same condition as `check`.
fn has_equivalent(checks: &[Check], check: &Check) -> bool {
    checks.iter().any(|other| are_equivalent(&other.formula.source, &check.formula.source))
}
