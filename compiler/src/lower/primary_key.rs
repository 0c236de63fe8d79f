//! The primary key.

use indenture_runtime::model::{KeyField, StructSchema, Type};
use indenture_runtime::violation::path::PathSegment;

use super::mapping::{Entry, Mapping};
use super::{Lowering, suggest};
use crate::Diagnostic;
use crate::limits::MAX_KEY_FIELDS;

impl<'a> Lowering<'a> {
    pub(super) fn lower_primary_key(
        &mut self,
        mapping: &Mapping<'a>,
        record: &StructSchema,
    ) -> Vec<KeyField> {
        let previous_failure_count = self.failure_count;
        let names = mapping.get("key").and_then(|entry| self.read_names(entry)).unwrap_or_default();
        if let Some(name) = names.get(MAX_KEY_FIELDS) {
            self.stop_at_limit::<()>(
                name.span,
                format!("a primary key may have at most {MAX_KEY_FIELDS} fields"),
            );
            return Vec::new();
        }
        if self.failure_count == previous_failure_count {
            self.check_parent_keys(&names);
        }
        let key = names.iter().filter_map(|name| self.lower_key_field(*name, record)).collect();
        self.tables.is_key_unresolved = self.failure_count != previous_failure_count;
        key
    }

    fn lower_key_field(&mut self, name: Entry<'a>, record: &StructSchema) -> Option<KeyField> {
        let Some(field_indices) = self.resolve_dotted_name(name.key, record, "") else {
            let known = list_dotted_names(record);
            let diagnostic = Diagnostic::new(
                name.span,
                format!("the primary key names `{}`, which is not a field", name.key),
            );
            return self.fail(
                diagnostic.hint(suggest::format_suggestion(name.key, known.iter().map(String::as_str))),
            );
        };
        let key = KeyField { field_indices };
        let mut path = String::new();
        for (level, field) in key.fields(record).enumerate() {
            path = PathSegment::Key(&field.name).append_to(&path);
            let (reason, hint) = match &field.schema.ty {
                _ if field.schema.nullable => ("can be null".to_owned(), "remove `nullable`"),
                _ if field.optional => {
                    ("can be absent".to_owned(), "remove `optional`, or give it a `default`")
                }
                _ if self.source_map.placeholders.contains(&path) => {
                    self.failure_count += 1;
                    return None;
                }
                _ if level + 1 < key.field_indices.len() => continue,
                Type::Bool { .. }
                | Type::Int(_)
                | Type::Decimal(_)
                | Type::String(_)
                | Type::Binary(_)
                | Type::Enum(_)
                | Type::Temporal(_) => continue,
                Type::Float(_) => {
                    ("is a float".to_owned(), "floats are rounded; use an integer, a decimal or a string")
                }
                ty @ (Type::Struct(_) | Type::List(_) | Type::Map(_) | Type::Json(_)) => (
                    format!("is of type `{}`", ty.name()),
                    "a primary key consists of scalar fields; `a.b` selects a field of a struct",
                ),
            };
            let diagnostic =
                Diagnostic::new(name.span, format!("`{}` can't be in the primary key", name.key));
            return self.fail(
                diagnostic
                    .related(self.source_map.get_field_span(&path), format!("this {reason}"))
                    .hint(hint),
            );
        }
        Some(key)
    }

    /// Returns the field indices of a dotted `name`, stopping at a placeholder. A field whose own name
    /// contains the dots takes precedence.
    fn resolve_dotted_name(&self, name: &str, structure: &StructSchema, path: &str) -> Option<Vec<usize>> {
        if let Some(index) = structure.find_field_index(name) {
            return Some(vec![index]);
        }
        structure.fields().iter().enumerate().find_map(|(index, field)| {
            let rest = name.strip_prefix(&field.name)?.strip_prefix('.')?;
            let path = PathSegment::Key(&field.name).append_to(path);
            let nested_indices = match self.source_map.placeholders.contains(&path) {
                true => Vec::new(),
                false => self.resolve_dotted_name(rest, field.schema.ty.as_struct()?, &path)?,
            };
            Some([vec![index], nested_indices].concat())
        })
    }
}

/// Lists the dotted name of every field that is not a struct.
fn list_dotted_names(structure: &StructSchema) -> Vec<String> {
    let names = structure.fields().iter().flat_map(|field| match field.schema.ty.as_struct() {
        Some(inner) => list_dotted_names(inner).iter().map(|name| format!("{}.{name}", field.name)).collect(),
        None => vec![field.name.clone()],
    });
    names.collect()
}
