//! The `logicalTypeOptions` of a property.

use indenture_runtime::json::Document;

use super::to_text;
use crate::draft::Draft;
use crate::import::importer::{Definition, Importer, join_pointer};
use crate::import::{BOUND_KEYWORDS, Bound, list_bounds};

/// Each option is removed when it is used, so that the remaining ones can be reported.
pub(super) struct TypeOptions<'a> {
    unused: Vec<&'a (String, Document)>,
    pub pointer: String,
}

impl<'a> TypeOptions<'a> {
    pub fn new(property: &'a Document, pointer: &str) -> Self {
        let entries = property.get("logicalTypeOptions").map_or(&[][..], Document::entries);
        Self { unused: entries.iter().collect(), pointer: join_pointer(pointer, "logicalTypeOptions") }
    }

    pub fn get(&self, key: &str) -> Option<&'a Document> {
        self.unused.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// Removes the option `key`, and returns its value and its pointer.
    pub fn take(&mut self, key: &str) -> Option<(&'a Document, String)> {
        let index = self.unused.iter().position(|(name, _)| name == key)?;
        Some((&self.unused.remove(index).1, join_pointer(&self.pointer, key)))
    }

    /// [`Self::take`], if the option is a boolean.
    pub fn take_bool(&mut self, key: &str) -> Option<(bool, String)> {
        let &Document::Bool(value) = self.get(key)? else { return None };
        self.take(key).map(|(_, pointer)| (value, pointer))
    }

    /// Removes `required`, if every name in it is one of `fields`.
    pub fn consume_required(&mut self, fields: &[(String, Definition)]) {
        let is_field = |required: &Document| fields.iter().any(|(name, _)| *name == to_text(required));
        if matches!(self.get("required"), Some(Document::Array(names)) if names.iter().all(is_field)) {
            self.take("required");
        }
    }

    /// Moves the options `min{suffix}` and `max{suffix}` to `draft`.
    pub fn apply_length_bounds(&mut self, importer: &mut Importer, draft: &mut Draft, suffix: &str) {
        if let Some((length, pointer)) = self.take(&format!("min{suffix}"))
            && to_text(length) != "0"
        {
            importer.add_bound(draft, "min_length", length, &pointer);
        }
        if let Some((length, pointer)) = self.take(&format!("max{suffix}")) {
            importer.add_bound(draft, "max_length", length, &pointer);
        }
    }

    /// Moves the bounds of a number or a temporal value to `draft`.
    pub fn apply_bounds(&mut self, importer: &mut Importer, draft: &mut Draft) {
        for Bound { keyword, key, value } in list_bounds(|keyword| self.get(keyword)) {
            importer.add_bound(draft, key, value, &join_pointer(&self.pointer, keyword));
        }
        self.unused.retain(|(key, _)| !BOUND_KEYWORDS.contains(&key.as_str()));
    }

    pub fn report_unused(self, importer: &mut Importer, draft: &mut Draft) {
        for (key, value) in self.unused {
            importer.report_unenforced(draft, &join_pointer(&self.pointer, key), value);
        }
    }
}
