//! Detail tables: their names, their nesting, and the key columns copied from the parent.

use std::collections::HashMap;

use indenture_runtime::model::layout::{SOURCE_FILE, SOURCE_LINE};
use indenture_runtime::model::{ListSchema, VariantTable};

use super::Lowering;
use super::context::LoweringContext;
use super::mapping::{Entry, Mapping};
use crate::Diagnostic;
use crate::limits::MAX_TABLES;
use crate::node::Span;

#[derive(Default)]
pub(super) struct TableRegistry {
    /// Where each name was given, and the path of its list. The main table's path is empty.
    names: HashMap<String, (Span, String)>,
    /// The span and the name count of each `parent_key`.
    parent_keys: Vec<(Span, usize)>,
    /// Whether a diagnostic leaves the set of columns undetermined.
    pub is_unresolved: bool,
    /// Whether a diagnostic leaves the key columns of the detail tables undetermined.
    pub is_key_unresolved: bool,
}

impl<'a> Lowering<'a> {
    /// Applies the `table` and `parent_key` entries of `mapping` to `list`.
    pub(super) fn lower_detail_table(
        &mut self,
        list: &mut ListSchema,
        mapping: &Mapping<'a>,
        context: &LoweringContext,
    ) {
        let previous_failure_count = self.failure_count;
        if let Some(entry) = mapping.get("table") {
            self.check_table_nesting(entry, context);
            self.check_table_element(entry, list);
            list.table = self.register_table_name(entry, &context.path);
        }
        if let Some(entry) = mapping.get("parent_key") {
            list.parent_key = self.lower_parent_key(entry, mapping).unwrap_or_default();
        }
        self.tables.is_unresolved |= self.failure_count != previous_failure_count;
    }

    /// Returns the detail table of the variant that `mapping` defines, if it has one.
    pub(super) fn lower_variant_table(
        &mut self,
        mapping: &Mapping<'a>,
        context: &LoweringContext,
    ) -> Option<VariantTable> {
        let previous_failure_count = self.failure_count;
        let name = mapping.get("table").and_then(|entry| {
            self.check_table_nesting(entry, context);
            self.register_table_name(entry, &context.path)
        });
        let parent_key = mapping.get("parent_key").and_then(|entry| self.lower_parent_key(entry, mapping));
        self.tables.is_unresolved |= self.failure_count != previous_failure_count;
        Some(VariantTable { name: name?, parent_key: parent_key.unwrap_or_default() })
    }

    /// Validates and reserves the name of the table for the list or variant at `path`.
    pub(super) fn register_table_name(&mut self, entry: Entry<'a>, path: &str) -> Option<String> {
        let name = self.read_text(entry)?;
        let span = entry.value.span;
        if !name.starts_with(|character: char| character.is_ascii_lowercase())
            || !name.chars().all(|character| matches!(character, 'a'..='z' | '0'..='9' | '_'))
        {
            let diagnostic = Diagnostic::new(span, format!("`{name}` can't name a {}", entry.key));
            return self.fail(diagnostic.hint("start with a-z, and continue with a-z, 0-9 or `_`"));
        }
        if let Some((first, first_path)) = self.tables.names.get(name) {
            return self.fail(diagnose_duplicate_table(name, (*first, first_path), (span, path)));
        }
        // A variant may have the name of a shared field, and tables are identified by their paths.
        if let Some((first, _)) = self.tables.names.values().find(|(_, first_path)| first_path == path) {
            let diagnostic = Diagnostic::new(span, format!("two tables would have the path `{path}`"));
            return self.fail(diagnostic.related(*first, "the other").hint("remove one `table`"));
        }
        if self.tables.names.len() > MAX_TABLES {
            return self
                .stop_at_limit(span, format!("a contract may have at most {MAX_TABLES} detail tables"));
        }
        self.tables.names.insert(name.to_owned(), (span, path.to_owned()));
        Some(name.to_owned())
    }

    fn check_table_nesting(&mut self, entry: Entry<'a>, context: &LoweringContext) {
        if let Some((span, ty)) = context.enclosing_collection {
            let (message, hint) = match ty {
                "list" => {
                    ("a table can't be inside a list that is not a table", "give that list a `table` too")
                }
                "json" => ("a table can't be inside a `json` value", "remove `table`"),
                _ => ("a table can't be inside a map", "remove `table`, which leaves the list in its column"),
            };
            self.report(
                Diagnostic::new(entry.span, message).related(span, format!("inside this {ty}")).hint(hint),
            );
        }
    }

    fn check_table_element(&mut self, entry: Entry<'a>, list: &ListSchema) {
        if list.element.nullable && list.element.ty.as_struct().is_some() {
            let diagnostic = Diagnostic::new(entry.span, "a table's struct elements can't be nullable");
            self.report(
                diagnostic.hint("a null element would look like a row of nulls; remove `nullable` from `of`"),
            );
        }
    }

    fn lower_parent_key(&mut self, entry: Entry<'a>, mapping: &Mapping<'a>) -> Option<Vec<String>> {
        if !mapping.contains_key("table") {
            let diagnostic = Diagnostic::new(entry.span, "`parent_key` needs `table`");
            return self
                .fail(diagnostic.hint("it renames the key columns that are copied into a detail table"));
        }
        let previous_failure_count = self.failure_count;
        let names = self.read_names(entry)?;
        if self.failure_count == previous_failure_count {
            self.tables.parent_keys.push((entry.span, names.len()));
        }
        for name in &names {
            self.check_column_name(name.key, name.span, "remove the NUL character");
        }
        Some(names.iter().map(|name| name.key.to_owned()).collect())
    }

    /// Checks that every `parent_key` has a name for each column of `key`.
    pub(super) fn check_parent_keys(&mut self, key: &[Entry<'a>]) {
        let key_columns = match key {
            [] => vec![SOURCE_FILE, SOURCE_LINE],
            _ => key.iter().map(|name| name.key).collect(),
        };
        for (span, count) in std::mem::take(&mut self.tables.parent_keys) {
            if count != key_columns.len() {
                self.tables.is_unresolved = true;
                let message = format!(
                    "`parent_key` needs a name for each key column: {}, not {count}",
                    key_columns.len()
                );
                self.report(
                    Diagnostic::new(span, message)
                        .hint(format!("the key columns are `{}`", key_columns.join("`, `"))),
                );
            }
        }
    }

    /// Arrow's C interface ends a name at NUL.
    pub(super) fn check_column_name(&mut self, name: &str, span: Span, hint: &str) {
        if name.contains('\0') {
            self.report(Diagnostic::new(span, "a column's name can't hold NUL").hint(hint));
        }
    }
}

fn diagnose_duplicate_table(
    name: &str,
    (first, first_path): (Span, &str),
    (second, path): (Span, &str),
) -> Diagnostic {
    let diagnostic = Diagnostic::new(second, format!("two tables are named `{name}`"));
    if first == second {
        return diagnostic.hint(format!(
            "both `{first_path}` and `{path}` use this definition; write it out for each, with its own `table`"
        ));
    }
    let label = if first_path.is_empty() { "the main table has this name" } else { "first here" };
    diagnostic.related(first, label).hint("give `table` another name")
}
