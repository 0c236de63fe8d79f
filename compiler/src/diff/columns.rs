//! Table changes that no field change explains: `column`, `flatten`, `prefix`, `table` and `parent_key`.

use std::collections::{HashMap, HashSet};
use std::mem::discriminant;

use indenture_runtime::model::layout::{ColumnLayout, ColumnSource, ColumnType, TableLayout};
use indenture_runtime::violation::path::PathSegment;

use super::Change;
use super::differ::{ContractDiffer, is_within};
use super::rules::*;

/// A column, or a field inside one.
struct FlatColumn<'a> {
    name: String,
    layout: &'a ColumnLayout,
    /// The name of its type, or of the innermost element type of a list.
    type_name: String,
}

impl ContractDiffer<'_> {
    pub fn compare_tables(&mut self) {
        // A pivot's columns follow from its fields alone.
        if self.is_pivot() || self.new.pivot().is_some() {
            return;
        }
        for old in self.old.tables() {
            if let Some(new) =
                self.new.tables().iter().find(|new| new.name == old.name && new.path == old.path)
            {
                self.compare_table(old, new);
            } else if !self.has_consumer_break(&old.path) {
                self.report(&TABLE_REMOVED, &old.path, format!("the table `{}` was removed", old.name));
            }
        }
    }

    fn compare_table(&mut self, old: &TableLayout, new: &TableLayout) {
        let old_columns = flatten_columns(&old.columns, "");
        let new_columns = flatten_columns(&new.columns, "");
        let new_by_name: HashMap<_, _> = new_columns.iter().map(|column| (&column.name, column)).collect();
        for column in &old_columns {
            let description = match new_by_name.get(&column.name) {
                None => "was removed".to_owned(),
                Some(new_column) if !have_same_source(column.layout, new_column.layout) => {
                    format!("now holds `{}`", new_column.layout.path)
                }
                Some(new_column) if new_column.type_name != column.type_name => {
                    format!("is now {}", new_column.type_name)
                }
                Some(_) => continue,
            };
            let path = if column.layout.path.is_empty() { &old.path } else { &column.layout.path };
            if !self.has_consumer_break(path) {
                let message = format!("the column `{}` of `{}` {description}", column.name, old.name);
                self.report(&COLUMN_CHANGED, path, message);
            }
        }
        let old_names: HashSet<_> = old_columns.iter().map(|column| &column.name).collect();
        for column in new_columns.iter().filter(|column| !old_names.contains(&column.name)) {
            let path = &column.layout.path;
            if !self.list_enclosing_changes(path).any(|change| change.bump() > Bump::Patch) {
                self.report(
                    &COLUMN_ADDED,
                    path,
                    format!("`{}` has a new column `{}`", old.name, column.name),
                );
            }
        }
        if list_key_paths(old) != list_key_paths(new) && !self.has_consumer_break(&old.path) {
            self.report(
                &COLUMN_CHANGED,
                &old.path,
                format!("`{}` has different primary key columns", old.name),
            );
        }
    }

    /// Whether a change that breaks consumers is already reported for the field at `path` or an ancestor.
    fn has_consumer_break(&self, path: &str) -> bool {
        self.list_enclosing_changes(path).any(|change| change.breaks.consumers)
    }

    /// Returns the changes to the field at `path` and its ancestors, excluding the record itself.
    fn list_enclosing_changes(&self, path: &str) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(move |change| !change.path.is_empty() && is_within(path, &change.path))
    }
}

fn have_same_source(old: &ColumnLayout, new: &ColumnLayout) -> bool {
    old.path == new.path && discriminant(&old.source) == discriminant(&new.source)
}

fn list_key_paths(table: &TableLayout) -> Vec<&str> {
    let key_columns = table.columns.iter().filter(|column| matches!(column.source, ColumnSource::Key(_)));
    key_columns.map(|column| column.path.as_str()).collect()
}

/// Lists `columns` and the struct fields nested in them, in preorder.
fn flatten_columns<'a>(columns: &'a [ColumnLayout], parent_name: &str) -> Vec<FlatColumn<'a>> {
    let mut flat_columns = Vec::new();
    for layout in columns {
        let name = PathSegment::Key(&layout.name).append_to(parent_name);
        let mut ty = &layout.ty;
        while let ColumnType::List(element) = ty {
            ty = element;
        }
        flat_columns.push(FlatColumn { name: name.clone(), layout, type_name: ty.short_name() });
        if let ColumnType::Struct(fields) = ty {
            flat_columns.extend(flatten_columns(fields, &name));
        }
    }
    flat_columns
}
