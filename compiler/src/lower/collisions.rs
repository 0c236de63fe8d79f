//! Detection of duplicate column names in a table or a struct column.

use std::collections::{HashMap, HashSet};

use indenture_runtime::Contract;
use indenture_runtime::model::StructSchema;
use indenture_runtime::model::layout::{self, ColumnLayout, ColumnSource, ColumnType};

use super::Lowering;
use crate::Diagnostic;
use crate::node::Span;

/// Two columns with the same name.
struct Collision<'c> {
    first: &'c ColumnLayout,
    second: &'c ColumnLayout,
    /// `None` if they are fields of a struct column.
    table_index: Option<usize>,
}

impl Lowering<'_> {
    pub(super) fn check_columns(&mut self, contract: &Contract) {
        let mut collisions = Vec::new();
        for (index, table) in contract.tables().iter().enumerate() {
            find_collisions(&table.columns, Some(index), &mut collisions);
        }
        collisions.retain(|collision| {
            [collision.first, collision.second]
                .iter()
                .all(|column| self.is_resolved(column, collision.table_index))
        });
        if collisions.is_empty() {
            self.check_nested_columns(contract.record());
        }
        self.report_collisions(&collisions, |table| &contract.tables()[table].name);
    }

    /// Checks the nested layout of `record`, in which nothing is flattened or moved to a detail table.
    pub(super) fn check_nested_columns(&mut self, record: &StructSchema) {
        let columns = layout::build_nested_layout(record);
        let mut collisions = Vec::new();
        find_collisions(&columns, None, &mut collisions);
        self.report_collisions(&collisions, |_| "");
    }

    /// Whether `column` exists regardless of how placeholders and an invalid primary key are resolved.
    fn is_resolved(&self, column: &ColumnLayout, table_index: Option<usize>) -> bool {
        match column.source {
            ColumnSource::File | ColumnSource::Line => {
                table_index == Some(0) || !self.tables.is_key_unresolved
            }
            ColumnSource::Value => !self.source_map.placeholders.contains(&column.path),
            ColumnSource::Key(_)
            | ColumnSource::Index(_)
            | ColumnSource::Present
            | ColumnSource::Has
            | ColumnSource::Count => true,
        }
    }

    fn report_collisions<'t>(
        &mut self,
        collisions: &[Collision<'_>],
        get_table_name: impl Fn(usize) -> &'t str,
    ) {
        if self.tables.is_unresolved {
            return;
        }
        // A collision of key columns recurs in every detail table, and one in a named type at every use.
        let mut reported_spans = HashSet::new();
        for &Collision { first, second, table_index } in collisions {
            let (first_span, first_label) = self.locate_column(first, false);
            let (second_span, second_label) = self.locate_column(second, first.path == second.path);
            if !reported_spans.insert((first_span, second_span)) {
                continue;
            }
            let container = match table_index {
                Some(index) => format!("the table `{}`", get_table_name(index)),
                None => "a struct".to_owned(),
            };
            let message = format!("two columns of {container} would be named `{}`", second.name);
            let mut diagnostic =
                Diagnostic::new(second_span, message).hint(suggest_collision_fix(first, table_index));
            for (span, label) in [(first_span, first_label), (second_span, second_label)] {
                if let Some(label) = label {
                    diagnostic = diagnostic.related(span, label);
                }
            }
            self.report(diagnostic);
        }
    }

    /// Returns the span that defines `column`, and a label for it. The `_extra` column comes after a field
    /// of that name, so `prefer_extra` selects it for the second column of a collision.
    fn locate_column(&self, column: &ColumnLayout, prefer_extra: bool) -> (Span, Option<String>) {
        let path = &column.path;
        let is_declared = self.source_map.fields.contains_key(path);
        if let Some(&span) = self.source_map.extras.get(path).filter(|_| prefer_extra || !is_declared) {
            return (span, Some("this adds a column for the unknown fields that it keeps".to_owned()));
        }
        let label = match column.source {
            ColumnSource::File | ColumnSource::Line => None,
            ColumnSource::Key(_) => Some(format!("the primary key field `{path}` is copied into the table")),
            ColumnSource::Index(_) => Some(format!("each row has its index in `{path}`")),
            ColumnSource::Present => Some(format!("`track_presence` adds a column for `{path}`")),
            ColumnSource::Has => Some(format!("`flatten` adds a column that says whether `{path}` is there")),
            ColumnSource::Count => Some(format!("`table` leaves a column with the length of `{path}`")),
            ColumnSource::Value => Some(format!("the column of `{path}`")),
        };
        (self.source_map.get_field_span(path), label)
    }
}

fn find_collisions<'c>(
    columns: &'c [ColumnLayout],
    table_index: Option<usize>,
    collisions: &mut Vec<Collision<'c>>,
) {
    let mut first_by_name = HashMap::new();
    for column in columns {
        let first = *first_by_name.entry(&column.name).or_insert(column);
        if !std::ptr::eq(first, column) {
            collisions.push(Collision { first, second: column, table_index });
        }
        let mut ty = &column.ty;
        while let ColumnType::List(element) = ty {
            ty = element;
        }
        if let ColumnType::Struct(fields) = ty {
            find_collisions(fields, None, collisions);
        }
    }
}

/// Generated columns come first in a table, so the source of `first` determines the fix.
fn suggest_collision_fix(first: &ColumnLayout, table_index: Option<usize>) -> String {
    const PARENT_KEY_HINT: &str =
        "rename the copied key column with `parent_key` on the list, or the field with `column`";
    match first.source {
        ColumnSource::File | ColumnSource::Line if table_index == Some(0) => {
            format!("every main table has `{}`; rename the field's column with `column`", first.name)
        }
        ColumnSource::File | ColumnSource::Line => {
            format!("with no `key`, `{}` is copied into the table; {PARENT_KEY_HINT}", first.name)
        }
        ColumnSource::Key(_) => PARENT_KEY_HINT.to_owned(),
        ColumnSource::Index(_)
        | ColumnSource::Value
        | ColumnSource::Present
        | ColumnSource::Has
        | ColumnSource::Count => "rename one of them with `column`".to_owned(),
    }
}
