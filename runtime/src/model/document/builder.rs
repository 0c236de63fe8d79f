//! Builds one mapping of a contract document.

use crate::json::Document;

/// The parts of a contract that a document includes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::model) enum Detail {
    /// Everything.
    Full,
    /// Everything but Rust names and examples.
    Review,
    /// Only what affects verdicts and tables.
    Fingerprint,
}

pub(super) struct MappingBuilder {
    entries: Vec<(String, Document)>,
    pub detail: Detail,
}

impl MappingBuilder {
    pub fn new(detail: Detail) -> Self {
        Self { entries: Vec::new(), detail }
    }

    /// Returns the mapping that `write` builds, with the same detail as this one.
    pub fn build_nested(&self, write: impl FnOnce(&mut Self)) -> Document {
        let mut nested = Self::new(self.detail);
        write(&mut nested);
        nested.into_document()
    }

    pub fn into_document(self) -> Document {
        Document::Object(self.entries)
    }

    pub fn insert(&mut self, key: &str, value: impl Into<Document>) {
        self.entries.push((key.to_owned(), value.into()));
    }

    pub fn insert_optional(&mut self, key: &str, value: Option<impl Into<Document>>) {
        if let Some(value) = value {
            self.insert(key, value);
        }
    }

    /// Inserts `true`, and omits `false`.
    pub fn insert_flag(&mut self, key: &str, is_set: bool) {
        if is_set {
            self.insert(key, Document::Bool(true));
        }
    }

    /// Inserts `items`, unless there are none.
    pub fn insert_list(&mut self, key: &str, items: impl ExactSizeIterator<Item = impl Into<Document>>) {
        if items.len() > 0 {
            self.insert(key, items.collect::<Document>());
        }
    }

    pub fn insert_description(&mut self, description: &Option<String>) {
        if self.detail != Detail::Fingerprint {
            self.insert_optional("description", description.as_deref());
        }
    }

    pub fn insert_rust_name(&mut self, key: &str, name: &Option<String>) {
        if self.detail == Detail::Full {
            self.insert_optional(key, name.as_deref());
        }
    }
}
