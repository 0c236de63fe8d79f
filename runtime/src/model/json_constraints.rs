//! The constraints of a `json` value, which are stated with other schemas.

use std::sync::{Arc, Weak};

use super::ValueSchema;
use crate::constraints::Pattern;
use crate::json::Document;

/// What a non-null `json` value must satisfy. An empty list is no constraint. The value is stored as its
/// source text, so nothing that these schemas would convert or supply is stored.
#[derive(Debug, Clone, Default)]
pub struct JsonConstraints {
    /// The value must equal one of these. The order of keys and the notation of numbers make no difference.
    pub constants: Vec<Document>,
    /// The value must match each of these.
    pub all_of: Vec<ValueSchema>,
    /// The value must match at least one of these.
    pub any_of: Vec<ValueSchema>,
    /// The value must match exactly one of these.
    pub one_of: Vec<ValueSchema>,
    /// The value must match none of these.
    pub none_of: Vec<ValueSchema>,
    /// The value must be an array, and each element must match the schema that has its index.
    pub prefix_items: Vec<ValueSchema>,
    /// The value must be an object, and each member must match the schema of every pattern that its key matches.
    pub key_patterns: Vec<(Pattern, ValueSchema)>,
    /// The schema of the elements after `prefix_items`, or of the members that match no pattern.
    pub rest: Option<ValueSchema>,
    /// The value must match this definition of an enclosing `json` value, or of its own.
    pub reference: Option<JsonReference>,
    /// The schemas that the references inside these constraints name.
    pub definitions: Option<Arc<JsonDefinitions>>,
}

/// Named schemas, which may refer to themselves and to each other.
pub type JsonDefinitions = Vec<(String, ValueSchema)>;

/// One entry of [`JsonConstraints::definitions`].
#[derive(Debug, Clone)]
pub struct JsonReference {
    /// The entry's name.
    pub name: String,
    /// The entry's index.
    pub index: usize,
    /// The list of entries. It is weak, because an entry may contain this reference.
    pub definitions: Weak<JsonDefinitions>,
}

impl JsonConstraints {
    /// The schemas that the whole value is compared with.
    pub fn iter_alternatives(&self) -> impl Iterator<Item = &ValueSchema> {
        [&self.all_of, &self.any_of, &self.one_of, &self.none_of].into_iter().flatten()
    }

    /// Whether every JSON value is valid, so that a column of JSON text needs no other test.
    #[inline]
    pub fn is_unconstrained(&self) -> bool {
        let Self {
            constants,
            all_of,
            any_of,
            one_of,
            none_of,
            prefix_items,
            key_patterns,
            rest: _,
            reference,
            definitions: _,
        } = self;
        constants.is_empty()
            && reference.is_none()
            && key_patterns.is_empty()
            && [all_of, any_of, one_of, none_of, prefix_items].iter().all(|schemas| schemas.is_empty())
    }
}
