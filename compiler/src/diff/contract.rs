//! Changes to a contract as a whole.

use std::collections::{BTreeSet, HashMap};

use indenture_runtime::model::{ContractHeader, PivotOptions, UnknownPolicy};

use super::differ::{ContractDiffer, Location, is_within};
use super::rules::*;
use crate::rust::{list_allocated_names, names};

impl ContractDiffer<'_> {
    pub fn compare_contracts(&mut self) {
        let Self { old, new, .. } = *self;
        self.compare_headers(old.header(), new.header());
        match (old.pivot(), new.pivot()) {
            (Some(old_pivot), Some(new_pivot)) => {
                self.compare_pivot_options(old_pivot.options, new_pivot.options)
            }
            (None, None) => self.compare_primary_keys(),
            _ => {
                self.report(&PIVOT_CHANGED, "", "one describes records, and the other a pivot");
                return;
            }
        }
        if old.hooks() != new.hooks() {
            self.report(&UNRECOGNISED, "", "the check functions differ");
        }
        let location = Location { schemas: [Some(old.root()), Some(new.root())], ..Location::default() };
        self.compare_structs(&location, old.record(), new.record(), [UnknownPolicy::Reject; 2]);
        self.compare_csv_headers();
        self.compare_csv_options();
        if old.to_document() != new.to_document() {
            self.compare_generated_names();
        }
    }

    /// Reports the unchanged fields and types whose Rust name is now taken by a new one.
    fn compare_generated_names(&mut self) {
        let Ok(old_names) = list_allocated_names(self.old) else { return };
        let new_names = match list_allocated_names(self.new) {
            Ok(names) => names,
            Err(diagnostics) => {
                self.report(&RUST_CHANGED, "", &diagnostics[0].message);
                return;
            }
        };
        let new_by_path: HashMap<_, _> = new_names.iter().map(|name| (&name.path, name)).collect();
        let pairs: Vec<_> =
            old_names.iter().filter_map(|old| Some((old, *new_by_path.get(&old.path)?))).collect();
        // An explicit name has already been compared, and the names nested in it are derived from it.
        let rust_changes = self.changes.iter().filter(|change| change.rule.id == RUST_CHANGED.id);
        let mut compared_paths: Vec<_> = rust_changes.map(|change| change.path.clone()).collect();
        compared_paths.extend(
            pairs
                .iter()
                .filter(|(old, new)| old.declared_name != new.declared_name)
                .map(|(old, _)| old.path.clone()),
        );
        for (old, new) in pairs {
            if !compared_paths.iter().any(|ancestor| is_within(&old.path, ancestor)) {
                self.compare_rust_names(&old.path, [Some(old.name.clone()), Some(new.name.clone())]);
            }
        }
    }

    fn compare_headers(&mut self, old: &ContractHeader, new: &ContractHeader) {
        // `compare_csv_options` compares `csv`.
        let ContractHeader { name, version: _, description, record, null_values, csv: _, examples } = old;
        self.compare_descriptions("", description, &new.description);
        if *examples != new.examples {
            self.report(&DOCUMENTATION_CHANGED, "", "the examples differ");
        }
        let record_names = [(record, name), (&new.record, &new.name)]
            .map(|(record, name)| record.clone().or_else(|| names::to_type_name(name)));
        self.compare_rust_names("", [Some(name.clone()), Some(new.name.clone())]);
        self.compare_rust_names("", record_names);
        if BTreeSet::from_iter(null_values) != BTreeSet::from_iter(&new.null_values) {
            self.report(&NULL_VALUES_CHANGED, "", "different CSV cells mean null").breaks.producers = true;
        }
    }

    pub fn compare_rust_names(&mut self, path: &str, names: [Option<String>; 2]) {
        if let [Some(old), Some(new)] = names
            && old != new
        {
            self.report(&RUST_CHANGED, path, format!("`{old}` is now `{new}` in Rust"));
        }
    }

    fn compare_primary_keys(&mut self) {
        let old_key = self.old.key_paths();
        let new_key = self.new.key_paths();
        let format_key = |key: &[String]| if key.is_empty() { "none".to_owned() } else { key.join(", ") };
        let message =
            format!("the primary key was {} and is now {}", format_key(&old_key), format_key(&new_key));
        if !implies_uniqueness(&old_key, &new_key) {
            self.report(&KEY_TIGHTENED, "", &message);
        }
        if !implies_uniqueness(&new_key, &old_key) {
            self.report(&KEY_LOOSENED, "", &message);
        }
    }

    fn compare_pivot_options(&mut self, old: PivotOptions, new: PivotOptions) {
        let PivotOptions { index_field_count: _, sparse, keep_order, roster, allow_empty } = old;
        for (key, old_flag, new_flag, disabled_rule, enabled_rule) in [
            ("sparse", sparse, new.sparse, &PIVOT_CHANGED, &PIVOT_CHANGED),
            ("keep_order", keep_order, new.keep_order, &PIVOT_CHANGED, &PIVOT_CHANGED),
            ("roster", roster, new.roster, &RULE_ADDED, &RULE_REMOVED),
            ("allow_empty", allow_empty, new.allow_empty, &RULE_ADDED, &RULE_REMOVED),
        ] {
            if old_flag != new_flag {
                let rule = if new_flag { enabled_rule } else { disabled_rule };
                self.report(rule, "", format!("`{key}` is now {new_flag}"));
            }
        }
    }
}

/// Whether records that are unique by `key` are also unique by `other_key`. An empty key means none.
fn implies_uniqueness(key: &[String], other_key: &[String]) -> bool {
    other_key.is_empty() || !key.is_empty() && key.iter().all(|path| other_key.contains(path))
}
