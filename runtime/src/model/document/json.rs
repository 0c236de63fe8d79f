//! Serializes the constraints of a `json` value.

use super::{Detail, MappingBuilder};
use crate::json::Document;
use crate::model::{JsonConstraints, UnknownPolicy};

impl JsonConstraints {
    /// The constraints in the contract language, without descriptions and Rust names.
    pub fn to_document(&self) -> Document {
        let mut mapping = MappingBuilder::new(Detail::Fingerprint);
        mapping.write_json_constraints(self, UnknownPolicy::default());
        mapping.into_document()
    }
}

impl MappingBuilder {
    pub(super) fn write_json_constraints(&mut self, constraints: &JsonConstraints, unknown: UnknownPolicy) {
        let JsonConstraints {
            constants,
            all_of,
            any_of,
            one_of,
            none_of,
            prefix_items,
            key_patterns,
            rest,
            reference,
            definitions,
        } = constraints;
        self.insert_optional("reference", reference.as_ref().map(|reference| reference.name.as_str()));
        self.insert_list("constants", constants.iter().cloned());
        for (key, schemas) in [
            ("all_of", all_of),
            ("any_of", any_of),
            ("one_of", one_of),
            ("none_of", none_of),
            ("prefix_items", prefix_items),
        ] {
            let definitions: Vec<_> =
                schemas.iter().map(|schema| self.build_element(schema, unknown)).collect();
            self.insert_list(key, definitions.into_iter());
        }
        if !key_patterns.is_empty() {
            let entries = key_patterns
                .iter()
                .map(|(pattern, schema)| (pattern.as_str(), self.build_element(schema, unknown)));
            self.insert("key_patterns", Document::from_entries(entries));
        }
        self.insert_optional("rest", rest.as_ref().map(|schema| self.build_element(schema, unknown)));
        if let Some(definitions) = definitions {
            let entries =
                definitions.iter().map(|(name, schema)| (name.as_str(), self.build_element(schema, unknown)));
            self.insert("definitions", Document::from_entries(entries));
        }
    }
}
