//! The state of a comparison, and the ways to report a change.

use std::collections::HashSet;

use indenture_runtime::Contract;
use indenture_runtime::model::{Field, ValueSchema};
use indenture_runtime::violation::path::PathSegment;

use super::rules::DOCUMENTATION_CHANGED;
use super::{Change, Rule};
use crate::sample::{PathStep, ValueGenerator};

pub(super) struct ContractDiffer<'a> {
    pub old: &'a Contract,
    pub new: &'a Contract,
    pub changes: Vec<Change>,
    pub generator: ValueGenerator,
}

/// The location of a value in either contract or in both.
#[derive(Clone, Default)]
pub(super) struct Location<'a> {
    /// Its path in the contract, which includes the name of each variant.
    pub path: String,
    /// The path that its violations have, or are nested in.
    pub input_path: String,
    pub steps: Vec<PathStep>,
    /// The old and the new schema of the value.
    pub schemas: [Option<&'a ValueSchema>; 2],
    /// Whether a check, a formula, `unique` or the primary key reads the value, so that storing a
    /// different value can reject the record.
    pub is_read_by_rule: bool,
    /// Whether the value is part of an element of a list that is `unique` in both contracts.
    pub is_in_unique_list: bool,
}

impl<'a> Location<'a> {
    pub fn enter_field(&self, name: &str, schemas: [Option<&'a ValueSchema>; 2]) -> Self {
        self.enter(PathSegment::Key(name), PathStep::Key(name.to_owned()), schemas)
    }

    pub fn enter_element(&self, old: &'a ValueSchema, new: &'a ValueSchema) -> Self {
        self.enter(PathSegment::AnyIndex, PathStep::Element, [Some(old), Some(new)])
    }

    /// The location of `variant` in the union at `self`.
    pub fn enter_variant(&self, variant: &Field, schemas: [Option<&'a ValueSchema>; 2]) -> Self {
        let mut location =
            self.enter(PathSegment::Key(&variant.name), PathStep::Variant(variant.name.clone()), schemas);
        // A variant that one contract lacks is a violation of the union's.
        if variant.is_inline_variant() || schemas.iter().any(Option::is_none) {
            location.input_path.clone_from(&self.input_path);
        }
        location
    }

    /// Whether the value is the record or one of its variants, whose fields CSV input holds in columns.
    pub fn is_csv_row(&self) -> bool {
        matches!(self.steps[..], [] | [PathStep::Variant(_)])
    }

    /// Whether the value is a top-level field, which CSV input holds in one cell.
    pub fn is_csv_cell(&self) -> bool {
        matches!(self.steps[..], [_] | [PathStep::Variant(_), _])
    }

    fn enter(&self, segment: PathSegment<'_>, step: PathStep, schemas: [Option<&'a ValueSchema>; 2]) -> Self {
        let [_, new_schema] = schemas;
        Self {
            path: segment.append_to(&self.path),
            input_path: segment.append_to(&self.input_path),
            steps: [&self.steps[..], &[step]].concat(),
            schemas,
            is_read_by_rule: new_schema.is_some_and(ValueSchema::is_captured),
            is_in_unique_list: self.is_in_unique_list,
        }
    }
}

pub(super) fn list_changes(old: &Contract, new: &Contract) -> Vec<Change> {
    let mut differ = ContractDiffer { old, new, changes: Vec::new(), generator: ValueGenerator::new(0) };
    differ.compare_contracts();
    differ.compare_tables();
    differ.changes
}

impl ContractDiffer<'_> {
    /// Reports a change that no single record can demonstrate.
    pub fn report(&mut self, rule: &'static Rule, path: &str, message: impl Into<String>) -> &mut Change {
        self.changes.push_mut(Change::new(rule, path, message))
    }

    /// Reports a change, with a witness for the producers or consumers that `rule` breaks.
    pub fn report_with_witness(
        &mut self,
        rule: &'static Rule,
        location: &Location<'_>,
        message: impl Into<String>,
    ) -> &mut Change {
        let mut change = Change::new(rule, &location.path, message);
        if rule.breaks.producers {
            change.witness = self.find_witness(location, true);
        }
        if rule.breaks.consumers && change.witness.is_none() {
            change.witness = self.find_witness(location, false);
        }
        self.changes.push_mut(change)
    }

    /// Reports that the same input is stored as a different value, which a rule that reads it may reject.
    pub fn report_stored_value_change(
        &mut self,
        rule: &'static Rule,
        location: &Location<'_>,
        message: impl Into<String>,
    ) -> &mut Change {
        let newly_rejected = self.find_witness(location, true);
        let mut change = Change::new(rule, &location.path, message);
        change.breaks.producers = location.is_read_by_rule || newly_rejected.is_some();
        change.witness = newly_rejected.or_else(|| self.find_witness(location, false));
        self.changes.push_mut(change)
    }

    pub fn compare_descriptions(&mut self, path: &str, old: &Option<String>, new: &Option<String>) {
        if old != new {
            self.report(&DOCUMENTATION_CHANGED, path, "the description differs");
        }
    }

    /// A pivot's typed input must have exactly its columns, so any change to them breaks producers.
    pub fn is_pivot(&self) -> bool {
        self.old.pivot().is_some()
    }
}

/// Whether the names that `old` and `new` share are in the same order in both.
pub(super) fn have_same_order(old: &[&str], new: &[&str]) -> bool {
    let old_names: HashSet<_> = old.iter().collect();
    let new_names: HashSet<_> = new.iter().collect();
    old.iter().filter(|name| new_names.contains(name)).eq(new.iter().filter(|name| old_names.contains(name)))
}

/// Whether `path` is `ancestor` or is nested in it. The empty path is the record.
pub(super) fn is_within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor)
        .is_some_and(|rest| ancestor.is_empty() || rest.is_empty() || rest.starts_with(['.', '[']))
}
