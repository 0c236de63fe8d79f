//! Assigns the `column`, `table` and `rust` names that a draft needs in order to compile, and no others.

use std::collections::HashSet;

use heck::{ToSnakeCase, ToUpperCamelCase};
use indenture_runtime::json::Document;
use indenture_runtime::model::StructSchema;
use indenture_runtime::model::layout::{SOURCE_FILE, SOURCE_LINE};

use super::Draft;
use crate::rust::names::{self, NameConverter};

/// Converts `text` to a valid name for a contract or a table.
pub fn to_contract_name(text: &str) -> String {
    let ascii: String = text.to_snake_case().chars().filter(char::is_ascii).take(60).collect();
    match ascii.trim_matches('_') {
        "" => "records".to_owned(),
        name if name.starts_with(|first: char| first.is_ascii_digit()) => format!("records_{name}"),
        name => name.to_owned(),
    }
}

impl Draft {
    /// Resolves every name collision in a contract, and names each list whose `table` is empty.
    pub fn assign_names(&mut self) {
        let contract_name = self.get_str("contract").unwrap_or_default().to_owned();
        let mut allocator = NameAllocator {
            table_names: HashSet::from([contract_name.clone()]),
            type_names: HashSet::new(),
            record_name: contract_name.to_upper_camel_case(),
        };
        let inherited_columns = &[SOURCE_FILE, SOURCE_LINE].map(str::to_owned);
        let root = Scope { inherited_columns, is_row: true, type_name: "", field_name: &contract_name };
        allocator.assign_definition_names(self, root);

        let Some(pivot) = self.get_nested_mut("pivot") else { return };
        let index = pivot.get_nested_mut("index");
        let index_names = index.map(|index| allocator.assign_rust_names(index, "")).unwrap_or_default();
        if let Some(values) = pivot.get_nested_mut("values") {
            allocator.assign_rust_names(values, "Cell");
        }
        let used_names = index_names.iter().map(|name| name.to_upper_camel_case()).collect();
        assign_variant_names(pivot, "metrics", names::to_field_name, used_names);
    }

    /// Gives a valid `column` to each field inside a definition for JSON text, although none is stored.
    fn assign_inner_columns(&mut self) {
        if let Some(fields) = self.get_nested_mut("fields").filter(|fields| fields.get("type").is_none()) {
            assign_column_names(
                fields,
                Scope { inherited_columns: &[], is_row: false, type_name: "", field_name: "inner" },
            );
        }
        for child in self.iter_children_mut() {
            child.assign_inner_columns();
        }
    }

    /// Gives these fields the names that they need in a struct that also has the fields `siblings`.
    pub fn with_names_distinct_from(self, siblings: &[&str]) -> Self {
        let mut fields: Self = siblings.iter().map(|name| (name, Self::from_type("json"))).collect();
        fields.entries.extend(self.entries);
        let mut record = Self::default().with_nested("fields", fields);
        record.assign_names();
        let entries = record.get_nested_mut("fields").map(|fields| fields.entries.split_off(siblings.len()));
        Self { entries: entries.unwrap_or_default(), comments: Vec::new() }
    }
}

/// The names that must be unique across a contract.
pub(super) struct NameAllocator {
    table_names: HashSet<String>,
    type_names: HashSet<String>,
    record_name: String,
}

/// The context of a definition.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    /// The columns that a table at this depth inherits from its ancestors.
    pub inherited_columns: &'a [String],
    /// Whether the definition is the row of a table.
    pub is_row: bool,
    /// The name of its Rust type, which prefixes those of nested types.
    pub type_name: &'a str,
    pub field_name: &'a str,
}

impl NameAllocator {
    pub(super) fn assign_definition_names(&mut self, definition: &mut Draft, scope: Scope<'_>) {
        let is_row = definition.get("table").is_some();
        assign_variant_names(definition, "values", names::to_type_name, HashSet::new());
        if let Some(element) = definition.get_nested_mut("of") {
            self.assign_definition_names(element, Scope { is_row, ..scope });
        }
        for inner in definition.iter_json_definitions_mut() {
            inner.assign_inner_columns();
        }
        if definition.get_nested_mut("variants").is_some() {
            self.assign_union_names(definition, scope);
        } else if let Some(fields) = definition.get_nested_mut("fields") {
            assign_column_names(fields, scope);
            self.assign_field_names(fields, scope);
        }
    }

    /// Assigns every name but the `column` of each of `fields`.
    pub(super) fn assign_field_names(&mut self, fields: &mut Draft, scope: Scope<'_>) {
        self.assign_rust_names(fields, scope.type_name);
        for (name, field) in fields.iter_nested_mut() {
            let mut inherited_columns = scope.inherited_columns.to_vec();
            if self.assign_table_name(field, name, scope) {
                inherited_columns.push(format!("{}_index", field.get_str("column").unwrap_or(name)));
            }
            let rust_name = field.get_str("rust").map(str::to_owned).or_else(|| names::to_field_name(name));
            let type_name = scope.type_name.to_owned() + &rust_name.unwrap_or_default().to_upper_camel_case();
            let field_scope = Scope {
                inherited_columns: &inherited_columns,
                is_row: false,
                type_name: &type_name,
                field_name: name,
            };
            self.assign_definition_names(field, field_scope);
        }
    }

    /// Names the table of the list or variant `name` if its `table` is empty, and returns whether it was.
    pub(super) fn assign_table_name(&mut self, definition: &mut Draft, name: &str, scope: Scope<'_>) -> bool {
        let is_unnamed = definition.get_str("table") == Some("");
        if is_unnamed {
            let qualified_name = to_contract_name(&format!("{}_{name}", scope.field_name));
            let candidates = [to_contract_name(name), qualified_name];
            let table = allocate_name(&candidates, |table| self.table_names.insert(table.to_owned()));
            definition.set("table", table.as_str());
        }
        is_unnamed
    }

    /// Returns false if `name` is in use. Like the generator, it prefixes a reserved name with the record's.
    pub(super) fn reserve_type_name(&mut self, name: String) -> bool {
        let is_reserved = name == self.record_name || names::RESERVED_TYPE_NAMES.contains(&name.as_str());
        self.type_names.insert(if is_reserved { self.record_name.clone() + &name } else { name })
    }

    /// Makes the Rust names of `fields`, and those of their types, unique. Returns the field names.
    fn assign_rust_names(&mut self, fields: &mut Draft, type_prefix: &str) -> HashSet<String> {
        let mut used_names = HashSet::new();
        let mut fields: Vec<_> = fields.iter_nested_mut().collect();
        // A field whose name is already valid in Rust has priority.
        fields.sort_by_key(|(name, _)| names::to_field_name(name).as_deref() != Some(name));
        for (name, field) in fields {
            let needs_type_name = defines_type(field);
            let rust_name = allocate_name(&[suggest_rust_name(name, names::to_field_name)], |candidate| {
                let type_name = type_prefix.to_owned() + &candidate.to_upper_camel_case();
                !used_names.contains(candidate) && (!needs_type_name || self.reserve_type_name(type_name))
            });
            if Some(&rust_name) != names::to_field_name(name).as_ref() {
                field.set("rust", rust_name.as_str());
            }
            used_names.insert(rust_name);
        }
        used_names
    }
}

fn defines_type(field: &mut Draft) -> bool {
    field.has_any_type(&["struct", "union", "enum"]) || field.get_nested_mut("of").is_some_and(defines_type)
}

/// Sets `column` on each field whose own column, or a column that it adds, would collide.
pub(super) fn assign_column_names(fields: &mut Draft, scope: Scope<'_>) {
    let mut used_names = HashSet::from([String::new(), StructSchema::EXTRA.to_owned()]);
    if scope.is_row {
        used_names.extend(scope.inherited_columns.iter().cloned());
    }
    // Field names are reserved first, so that they have priority over added columns.
    let reservations: Vec<_> = fields
        .iter_nested_mut()
        .map(|(name, _)| !name.contains('\0') && used_names.insert(name.to_owned()))
        .collect();
    for ((name, field), is_reserved) in fields.iter_nested_mut().zip(reservations) {
        let is_table = field.get("table").is_some();
        let tracks_presence = field.get("track_presence").is_some();
        let mut base_name = name.replace('\0', "");
        if base_name.is_empty() {
            base_name.push_str("unnamed");
        }
        let qualified_name =
            format!("{}_{}", to_contract_name(scope.field_name), base_name.trim_start_matches('_'));
        let column = allocate_name(&[base_name, qualified_name], |column| {
            let mut new_columns = Vec::new();
            if !is_reserved || column != name {
                new_columns.push(column.to_owned());
            }
            if is_table {
                new_columns.push(format!("{column}_count"));
            }
            if tracks_presence {
                new_columns.push(format!("{column}_present"));
            }
            let collides = new_columns.iter().any(|column| used_names.contains(column))
                || is_table && scope.inherited_columns.contains(&format!("{column}_index"));
            if !collides {
                used_names.extend(new_columns);
            }
            !collides
        });
        if column != name {
            field.set("column", column.as_str());
        }
    }
}

/// Converts the list under `key` to a mapping if any of its values needs an explicit `rust` name.
fn assign_variant_names(
    draft: &mut Draft,
    key: &str,
    convert: NameConverter,
    mut used_names: HashSet<String>,
) {
    let Some(Document::Array(values)) = draft.get(key) else { return };
    let mut variants = Vec::new();
    for value in values.iter().filter_map(Document::as_str) {
        let rust_name = allocate_name(&[suggest_rust_name(value, convert)], |candidate| {
            used_names.insert(candidate.to_upper_camel_case())
        });
        let mut metadata = Vec::new();
        if Some(&rust_name) != convert(value).as_ref() {
            metadata.push(("rust".to_owned(), rust_name.as_str().into()));
        }
        variants.push((value.to_owned(), Document::Object(metadata)));
    }
    if variants.iter().any(|(_, metadata)| metadata.get("rust").is_some()) {
        draft.set(key, Document::Object(variants));
    }
}

/// The preferred Rust name for `name`. A sign becomes a word, since `+1` and `-1` would both be `_1`.
pub(super) fn suggest_rust_name(name: &str, convert: NameConverter) -> String {
    [("+", "plus"), ("-", "minus")]
        .iter()
        .find_map(|(sign, word)| convert(&format!("{word} {}", name.strip_prefix(sign)?)))
        .or_else(|| convert(name))
        .or_else(|| convert("unnamed"))
        .unwrap_or_default()
}

/// The first name that `try_reserve` accepts: one of `candidates`, or the last with a numeric suffix.
pub(super) fn allocate_name(candidates: &[String], mut try_reserve: impl FnMut(&str) -> bool) -> String {
    let stem = candidates.last().map_or("", |last| last.trim_end_matches('_'));
    let separator = if stem.starts_with(char::is_uppercase) { "" } else { "_" };
    let numbered = (2..).map(|number: u64| format!("{stem}{separator}{number}"));
    candidates.iter().cloned().chain(numbered).find(|name| try_reserve(name)).unwrap_or_default()
}
