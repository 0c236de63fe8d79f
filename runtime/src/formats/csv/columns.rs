//! Matches the names in a header with the fields of a contract.

use std::collections::HashMap;

use crate::model::{Field, StructSchema};

/// What a column holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum HeaderColumn {
    /// The field at this index in the record.
    Field(usize),
    Unknown(String),
    /// Spreadsheets save empty columns beside a table. It is ignored where its cell is empty.
    Unnamed,
}

impl HeaderColumn {
    /// The name of its field among `fields`, or else its own.
    pub fn get_name<'a>(&'a self, fields: &'a [Field]) -> &'a str {
        match self {
            Self::Field(index) => &fields[*index].name,
            Self::Unknown(name) => name,
            Self::Unnamed => "",
        }
    }
}

/// Matches names with fields: exactly, or else ignoring letter case and padding.
pub(super) struct ColumnMatcher<'a> {
    record: &'a StructSchema,
    /// Each field's index, by its trimmed lower-case name. It is `None` where two fields share that name.
    normalized_indices: HashMap<String, Option<usize>>,
}

impl<'a> ColumnMatcher<'a> {
    pub fn new(record: &'a StructSchema) -> Self {
        let mut normalized_indices = HashMap::new();
        for (index, field) in record.fields().iter().enumerate() {
            normalized_indices
                .entry(field.name.trim().to_lowercase())
                .and_modify(|existing| *existing = None)
                .or_insert(Some(index));
        }
        Self { record, normalized_indices }
    }

    pub fn find_field_index(&self, name: &str) -> Option<usize> {
        self.record.find_field_index(name).or_else(|| *self.normalized_indices.get(&name.to_lowercase())?)
    }

    pub fn match_columns(&self, names: &[String]) -> Vec<HeaderColumn> {
        // A field named "" takes the first column with no name. Spreadsheets add more beside a table.
        let mut has_unnamed = false;
        let match_column = |name: &String| {
            if name.is_empty() && std::mem::replace(&mut has_unnamed, true) {
                return HeaderColumn::Unnamed;
            }
            match self.find_field_index(name) {
                Some(index) => HeaderColumn::Field(index),
                None if name.is_empty() => HeaderColumn::Unnamed,
                None => HeaderColumn::Unknown(name.clone()),
            }
        };
        names.iter().map(match_column).collect()
    }
}

/// The indices of the fields among `columns`, in ascending order.
pub(super) fn list_field_indices(columns: &[HeaderColumn]) -> Vec<usize> {
    let mut field_indices = Vec::new();
    for column in columns {
        if let HeaderColumn::Field(index) = column {
            field_indices.push(*index);
        }
    }
    field_indices.sort_unstable();
    field_indices
}

/// The names of the required fields of `record` that are not among the sorted `field_indices`.
pub(super) fn list_missing_fields<'a>(record: &'a StructSchema, field_indices: &[usize]) -> Vec<&'a str> {
    let is_missing =
        |index: usize| record.requires_input(index) && field_indices.binary_search(&index).is_err();
    let fields = record.fields().iter().enumerate();
    fields.filter(|(index, _)| is_missing(*index)).map(|(_, field)| field.name.as_str()).collect()
}
